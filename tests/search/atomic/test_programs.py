"""Plans whose operations call programs."""

from dataclasses import replace

import pytest

from opgen.errors import CheckError, InputError
from opgen.ir.operations import Op
from opgen.library.plans import format_op_plan, parse_plan
from opgen.report.atomic_formats import format_blocks
from opgen.search.atomic.limits import Limits
from opgen.search.atomic.search import pack
from opgen.verify.tables import find_faults

POWER = """
program square(a0, a1) -> (c0 : c1):
    c0, c1 = (a0 + a1)*(a0 - a1), 2*a0*a1

program multiply(a0, a1, b0, b1) -> (c0 : c1):
    c0, c1 = a0*b0 - a1*b1, a0*b1 + a1*b0

program karatsuba(x, y, u, v) -> (r, s):
    k = u*(x + y)
    r, s = k - y*(u + v), k + x*(v - u)

plan power:
    subtraction merged
    operation squaring: A = square(A)
        runs 1
    operation product: A = multiply(A, B)
        runs 1/2
        formulas karatsuba
"""
QUICK = Limits(patterns=1, ahead=0)


def test_programs_are_packed_printed_and_checked():
    given = parse_plan(POWER)
    assert parse_plan(format_op_plan(given)).operations[1].formulas[1].name == "karatsuba"
    packed = pack(given, QUICK)
    plan = parse_plan(format_op_plan(packed.plan))
    assert plan.tables == packed.plan.tables and not find_faults(plan)
    product = plan.table("product", 0)
    real = [i for i in product.instructions if i.op is Op.MUL and not i.is_dummy]
    assert len(real) == 3
    assert all(format_blocks(plan, packed, name) for name in ("text", "json", "latex"))

    steps = tuple(
        replace(i, operands=(i.operands[0],) * 2) if i is real[0] else i
        for i in product.instructions
    )
    wrong = replace(plan, tables=(plan.table("squaring", 0), replace(product, instructions=steps)))
    assert "value" in {fault.kind for fault in find_faults(wrong)}


def test_a_formula_must_equal_the_operations_program():
    with pytest.raises(CheckError, match="karatsuba"):
        pack(parse_plan(POWER.replace("v - u", "v + u")), QUICK)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("multiply(A, B)", "multiply(A, B, C)", "do not split"),
        ("multiply(A, B)", "multiply(A)", "do not split"),
        ("multiply(A, B)", "multiply(B, C)", "must take `A`"),
        ("multiply(A, B)", "mixed-add(A, B)", "several formulas"),
        ("formulas karatsuba", "formulas square", "does not take and give"),
        ("square(A)\n", "2*A\n", "both programs and points"),
    ],
)
def test_mistakes_are_named(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_plan(POWER.replace(old, new))
