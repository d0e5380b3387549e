"""Formulas that are large, invert, lie on no curve, or have constants that differ in price."""

import pytest

from opgen.errors import InputError
from opgen.ir.cost import KINDS, CostModel, cost_of
from opgen.library import library, parse
from opgen.library.inputs import load_formulas
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.polish import polish
from opgen.search.walk import Budget
from opgen.verify import verify

CUBIC = """
tower cubic (v):
    characteristic large
    parameters xi
    nonzero xi
    v^3 = xi
    basis 1, v, v^2

formula schoolbook on cubic:
    claim C = A*B
    c0 = a0*b0 + xi*(a1*b2 + a2*b1)
    c1 = a0*b1 + a1*b0 + xi*(a2*b2)
    c2 = a0*b2 + a1*b1 + a2*b0
"""


def formula(text):
    return parse(text).formulas()[-1]


def program(inputs, outputs, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    return formula(f"program example({inputs}) -> ({outputs}):\n{body}")


def searched(start, weights, moves, target=None):
    model = CostModel.parse(weights, start.characteristic, constants=start.constants.names)
    return optimize(start, model, Options(Budget(moves), target=target))


@pytest.mark.parametrize(
    ("weights", "product", "price"),
    [
        ("", "8*x", 0.05),
        ("", "x/(xi + 2)", 0.5),
        ("by-value", "8*x", 0.15),
        ("by-value", "x/4", 0.1),
        ("by-value", "x/3", 1),
        ("by-value", "xi*x", 1),
        ("by-value,K=0.01", "15*x", 0.05),
        ("xi=0.1", "xi*x", 0.1),
        ("xi=0.1", "(xi + 2)*x", 0.2),
        ("xi=0.1", "xi^2*x", 0.2),
        ("xi=0.1", "triple*x", 0.2),
        ("xi=0.1", "x/(xi + 2)", 1),
        ("xi=0.1", "quarter*x", 1),
        ("quarter=0.3", "quarter*x", 0.3),
    ],
)
def test_a_constant_is_priced_by_what_it_is(weights, product, price):
    declared = "parameters xi, triple, quarter", "assume triple = 3*xi", "assume 4*quarter = xi + 2"
    start = program("x", "y", *declared, f"y = {product}")
    model = CostModel.parse(weights, constants=start.constants.names)
    assert model.price(cost_of(start)) == price


def test_a_weight_for_no_constant_is_refused(opgen):
    with pytest.raises(InputError, match="`s` is not an operation or a constant"):
        CostModel.parse("s=0.8", constants=["xi"])
    assert opgen("cost", "shortw/jacobian/double", "--cost", "a=0.1").returncode == 0
    assert opgen("cost", "shortw/jacobian/double", "--cost", "xi=0.1").returncode == 2


@pytest.mark.parametrize("weights", ["xi=0.05", pytest.param("D=0.05", marks=pytest.mark.full)])
def test_the_cubic_product_comes_to_karatsuba_s_price(weights):
    assert searched(formula(CUBIC), f"S=0.67,A=0.02,{weights}", 20_000, 6.4).price <= 6.4


def test_inversions_are_merged_where_that_pays():
    start = program("a, b, c", "x, y, z", "x = 1/a", "y = 1/b", "z = 1/c")
    assert str(cost_of(searched(start, "", 0).formula)) == "1I + 6M"
    assert cost_of(searched(start, "I=2", 0).formula)["I"] == 3


def test_an_inversion_that_waits_for_another_is_merged():
    start = program("a, b", "x, y", "x = 1/a", "y = 1/(x + b)")
    assert cost_of(searched(start, "", 0).formula)["I"] == 1


def test_a_large_formula_is_searched_in_windows():
    lines = ["u0, v0 = x, y"]
    for n in range(18):  # complex products, in four real ones each
        u, v = f"(u{n} + p{n})", f"v{n}"
        lines.append(f"u{n + 1}, v{n + 1} = {u}*x - {v}*y, {u}*y + {v}*x")
    inputs = ", ".join(["x", "y", *(f"p{n}" for n in range(18))])
    start = program(inputs, "u18, v18", *lines)
    result = searched(start, "efd", 3000, target=70)
    assert result.price <= 70 and not result.warnings and verify(result.formula).is_proved


def test_a_term_that_is_taken_off_and_added_again_goes():
    start = program("q, m, l", "r", "r = q*(m - 1 - l) + q")
    cost = cost_of(polish(start, CostModel.parse(), 1))
    assert (cost["M"], cost["A"]) == (1, 1)


def test_no_temporary_is_named_like_a_cost():
    result = searched(formula(CUBIC), "efd", 1000, target=6)
    assert {step.target for step in result.formula.program.steps}.isdisjoint(KINDS)


@pytest.mark.full
def test_a_doubling_with_five_parameters_keeps_its_finds():
    start = library().formula("weierstrass/jacobian/double")
    assert searched(start, "efd", 6000, target=12).price <= 12


@pytest.mark.full
def test_maps_on_no_curve_keep_their_finds(reference):
    for start in load_formulas([reference / "faults/search"]):
        assert not searched(start, "efd", 400).warnings
