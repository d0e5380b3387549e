"""Field values beside points, inputs that are defined, and nested towers."""

from random import Random

import pytest

from opgen import api
from opgen.algebra.instances import Sampler
from opgen.api.commands.cost import cost_inputs
from opgen.errors import InputError
from opgen.ir.cost import cost_of
from opgen.library import format_op, library, parse
from opgen.progress import silent
from opgen.verify import Status, verify


def last(text):
    return parse(text).formulas()[-1]


def status(text):
    return verify(last(text)).status


@pytest.mark.parametrize(
    ("model", "gradient"),
    [
        ("shortw", "3*x1^2 + a, -2*y1"),
        ("montgomery", "3*x1^2 + 2*a*x1 + 1, -2*b*y1"),
        ("binary", "x1^2 + y1, x1"),
        ("ternary", "a*x1, -y1"),
        ("twisted-edwards", "x1*(a - d*y1^2), y1*(1 - d*x1^2)"),
    ],
)
def test_tangents(model, gradient):
    text = f"""use {model}
formula f on affine:
    outputs l0, l1, l2; claim (l0 : l1 : l2) = tangent({{}})
    l1, l2 = {gradient}; l0 = -(l1*x1 + l2*y1)"""
    assert status(text.format("P1")) is Status.PROVED
    assert status(text.format("-P1")) is Status.REFUTED


def test_the_chord_meets_the_negative_of_the_sum():
    text = """use binary
formula f on affine:
    outputs l0, l1, l2; claim (l0 : l1 : l2) = line(P1, {})
    l0, l1, l2 = x1*y2 + x2*y1, y1 + y2, x1 + x2"""
    assert status(text.format("-P1 - P2")) is Status.PROVED
    assert status(text.format("P1 + P2")) is Status.REFUTED


def test_a_curve_that_is_an_input_is_no_constant():
    formula = library().formula("montgomery/xz/double-any-curve")
    assert formula.varying == ("a",) and "a" not in formula.program.constants
    sampler = Sampler(formula, Random(0))
    first, second = (sampler.instance().values for _ in range(2))
    assert first["A24"] / first["C24"] != second["A24"] / second["C24"]


@pytest.mark.parametrize(
    ("name", "products"),
    [("montgomery/xz/double-any-curve", 6), ("isogeny-3-image", 6), ("double-and-tangent", 9)],
)
def test_a_search_keeps_every_claim(name, products):
    start = library().formula(name)
    found = last(
        format_op([api.optimize(start, moves=300, cost="D=0", without=["polish"]).formula])
    )
    assert found.guarantees == start.guarantees and found.definitions == start.definitions
    assert found.varying == start.varying and found.program.outputs == start.program.outputs
    assert cost_of(found)["M"] + cost_of(found)["S"] <= products and verify(found).is_proved


BINARY_TOWERS = """
tower gf4 (u):
    characteristic 2
    u^2 = u + 1
    basis 1, u
tower gf16 (z) over gf4:
    z^2 = z + u
    basis 1, z
map conj on gf16:
    image (z + 1)
subgroup unitary (A) on gf16:
    A*conj(A) = 1
formula f on gf16:
    {}
"""


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("claim C = A^2; c0, c1 = a0^2 + u*a1^2, a1^2", Status.PROVED),
        ("claim C = A^2; c0, c1 = a0^2 + a1^2, a1^2", Status.REFUTED),
        ("given A in unitary; claim C = A^2; c0, c1 = a0*a1 + 1, a1^2", Status.PROVED),
        ("claim C = A^2; c0, c1 = a0*a1 + 1, a1^2", Status.REFUTED),
        ("outputs n; claim n = A*conj(A); n = a0^2 + a0*a1 + u*a1^2", Status.PROVED),
        ("outputs n; claim n = A^2; n = a0^2 + u*a1^2", Status.REFUTED),
        ("inputs a1; outputs c1; claim C = A^2; c1 = a1^2", Status.PROVED),
        ("inputs a0; outputs c0; claim C = A^2; c0 = a0^2", Status.REFUTED),
    ],
)
def test_nested_towers(lines, expected):
    formula = last(BINARY_TOWERS.format(lines))
    assert verify(formula).status is expected
    assert last(format_op([formula])) == formula
    if expected is Status.PROVED:
        lower = api.descend(formula, "ground")
        assert len(lower.program.inputs) == 2 * len(formula.program.inputs)
        assert last(format_op([lower])) == lower


@pytest.mark.parametrize(
    ("name", "field", "products"),
    [("fp6/mul", "ground", 18), ("fp12/mul", "fp2", 18), ("fp12/mul", "ground", 54)],
)
def test_counting_in_a_lower_field(name, field, products):
    assert cost_of(api.descend(library().formula(name), field))["M"] == products


def test_the_groebner_basis_keeps_to_the_work_limit():
    verdict = verify(library().formula("cyclotomic-square"), limit=8_000)
    assert verdict.status is Status.UNDECIDED and "limit" in verdict.reason and verdict.tested


def test_a_square_is_cheaper_only_in_the_cyclotomic_subgroup():
    text = format_op([library().formula("cyclotomic-square")])
    assert status(text.replace("A in cyclotomic", "A*conj(A) = 1")) is Status.REFUTED


@pytest.mark.parametrize("name", ["cyclotomic", "isogeny", "input-tied-to-constant"])
def test_reported_files(reference, name):
    assert status((reference / "faults" / "language" / f"{name}.op").read_text()) is Status.PROVED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "shortw; formula f on affine:; outputs u, v; claim u = x1",
            "no claim names the output `v`",
        ),
        (
            "shortw; formula f on affine:; outputs u; claim u = tangent(P1)",
            "1 value, and the right",
        ),
        ("shortw; formula f on affine:; outputs u; claim u = x(x1)", "takes a point"),
        ("shortw; formula f on affine:; outputs u; claim u = x(P1*P2)", "cannot be multiplied"),
        ("shortw; formula f on affine:; outputs u; claim u = 2*tangent(P1)", "several values"),
        ("shortw; formula f on affine:; outputs u, v; claim (u : v) = line(P1)", "takes 4 values"),
        ("shortw; formula f on affine:; inputs 2*r = a; claim P3 = P1", "must list new inputs"),
        ("shortw; formula f on affine over fp2:; claim P3 = P1", "only a tower"),
        ("fp12; formula f on fp12 over fp4:; claim C = A", "choose from fp6, fp2, ground"),
        ("fp12; formula f on fp12:; given A in cyclotomic; claim C = A", "on fp12 over fp2"),
        ("fp12; formula f on fp12:; given A in cyclic; claim C = A", "no subgroup"),
        ("fp12; formula f on fp12:; given A = conj(A); claim C = A", "not yet known"),
        ("fp12; formula f on fp12:; outputs c0; claim C*A = 1", "only some coefficients"),
        ("fp12; formula f on fp12:; claim C = conj(A, B)", "takes 1 argument"),
        ("fp12; subgroup s (A) on fp12:; A + conj(A) = 0", "does not describe a subgroup"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        last("use " + text.replace("; ", "\n") + "\nu = 1" * ("formula" in text))


def test_cost_counts_in_every_field():
    ((_, entry),) = cost_inputs(["fp12/mul"], "", False, silent)
    assert {field: x["counts"]["M"] for field, x in entry["over"].items()} == {
        "fp2": 18,
        "ground": 54,
    }
