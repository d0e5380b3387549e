"""The tables of register indices, against the graph's own values."""

from dataclasses import replace
from random import Random

import pytest

from opgen.algebra.fields import finite_field
from opgen.codegen.small.assembler import assemble, require_computes
from opgen.codegen.small.values import CONSTANT, COORDINATE, Graph
from opgen.errors import CheckError
from opgen.ir.operations import Op, apply

FIELDS = [finite_field(1009), finite_field(2, 11), finite_field(3, 7)]


def run(instructions, field, registers, point):
    held = dict(enumerate(registers))
    for each in instructions:
        if each.op in (CONSTANT, COORDINATE):
            held[each.register] = field(each.number) if each.op == CONSTANT else point[each.number]
        else:
            held[each.register] = apply(field, each.op, [held[x] for x in each.operands])
    return held


@pytest.mark.parametrize("field", FIELDS, ids=str)
def test_random_routines_leave_their_results_in_order(field):
    """Results may repeat, be constants, or be the inputs in another order."""
    for seed in range(60):
        rng, graph = Random(seed), Graph(field, has_square=seed % 2 == 0)
        values = [field.random(rng) for _ in range(6)]
        pairs = list(zip([*graph.registers(4), *graph.point(2)], values, strict=True))
        constants = (field.zero, field.integer(rng.randrange(-20, 20)), field.random(rng))
        pairs += [(graph.constant(x), x) for x in constants]
        for _ in range(rng.randrange(12)):
            op = rng.choice([Op.ADD, Op.SUB, Op.MUL, Op.MUL, Op.SQUARE, Op.NEG, Op.CUBE])
            nodes, numbers = zip(rng.choice(pairs), rng.choice(pairs), strict=True)
            pairs.append((apply(graph, op, nodes), apply(field, op, numbers)))
        results, wanted = zip(*rng.choices(pairs, k=4), strict=True)
        held = run(assemble(results), field, values[:4], values[4:])
        assert tuple(held[i] for i in range(4)) == wanted, seed


def test_a_sum_of_products_takes_the_fewest_registers():
    graph = Graph(FIELDS[0], has_square=False)
    (a,) = graph.registers(1)
    products = [a * graph.integer(k) for k in range(100, 106)]
    total = products[5] + (
        products[4] + (products[3] + (products[2] + (products[1] + products[0])))
    )
    assert max(each.register for each in assemble([total])) == 2


def test_a_table_that_overwrites_a_value_too_soon_is_refused():
    graph = Graph(FIELDS[0], has_square=False)
    a, b = graph.registers(2)
    results = [a * b, a - b]
    first, *rest = assemble(results)
    with pytest.raises(CheckError, match="does not compute its formula"):
        require_computes([replace(first, register=0), *rest], results)
