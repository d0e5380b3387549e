from random import Random

import pytest

from opgen.algebra.fields import finite_field
from opgen.algebra.instances import Sampler
from opgen.algebra.judge import judge
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.notation import format_equation
from opgen.library import format_op, library, parse
from opgen.library.curves import load_curve
from opgen.passes import clean_up
from opgen.passes.ordering import count_registers, order_for_registers
from opgen.passes.specialise import specialise
from opgen.search.fusion import compose
from opgen.verify import verify

DOUBLING = """
    YY = Y1^2
    S = 4*X1*YY
    M = 3*X1^2 + a*Z1^4
    X3 = M^2 - 2*S
    Y3 = M*(S - X3) - 8*YY^2
    Z3 = 2*Y1*Z1
"""
PLAIN = CostModel.parse("S=1,A=0.01")


def doubling(body, header=""):
    text = f"use shortw\nformula f on jacobian:\n    claim P3 = 2*P1\n    {header}\n{body}"
    return parse(text).formulas()[-1]


def cleaned(formula, model=PLAIN, **options):
    result = clean_up(formula, model, **options)
    assert verify(result, cases=False).is_proved
    return result


def names(formula):
    return {step.target for step in formula.program.steps}


@pytest.mark.parametrize(
    "old, new",
    [
        ("Z3 = 2*Y1*Z1", "Z3 = 2*Y1*Z1; unused = X3*Y3^2"),
        ("8*YY^2", "8*(((Y1 + Z1)*(Y1 - Z1) + Z1^2)*YY)"),
        ("M^2", "(-3*X1^2 - a*(Z1^2*Z1^2))^2"),
        ("8*YY^2", "8*(X1^3 + a*X1*Z1^4 + b*Z1^6)^2"),
    ],
    ids=["dead code", "algebraically equal", "up to sign", "modulo the curve"],
)
def test_waste_is_removed(old, new):
    wasteful = doubling(DOUBLING.replace(old, new))
    assert cost_of(wasteful) != cost_of(doubling(DOUBLING))
    assert cost_of(cleaned(wasteful)) == cost_of(doubling(DOUBLING))


def test_the_cost_model_decides_between_products_and_squares():
    squares = cleaned(doubling(DOUBLING), CostModel.parse("efd"))
    assert (cost_of(squares)["M"], cost_of(squares)["S"]) == (1, 8)
    assert {"YY", "S", "M"} <= names(squares)
    assert cost_of(cleaned(squares))["M"] == 3


def test_a_pass_can_be_switched_off():
    formula = doubling(DOUBLING)
    result = cleaned(formula, CostModel.parse("efd"), without=frozenset({"squares"}))
    assert cost_of(result) == cost_of(formula)


@pytest.mark.parametrize("a, cost", [(0, "3M + 4S + 3A + 5K"), (-3, "3M + 6S + 4A + 6K")])
def test_assumed_constants_are_folded(a, cost):
    assert str(cost_of(cleaned(doubling(DOUBLING, f"assume a = {a}")))) == cost


def test_a_curve_s_small_parameters_become_assumptions():
    formula = doubling(DOUBLING)
    special = specialise(formula, load_curve("secp256k1").constants_for(formula))
    assert list(map(format_equation, special.own_constants.assumptions)) == ["a = 0"]
    assert cost_of(special)["D"] == 0 and verify(special).is_proved


def test_what_is_small_only_in_a_tiny_field_is_not_assumed():
    body = DOUBLING.replace("2*Y1*Z1", "4*half*Y1*Z1")
    formula = doubling(body, "parameters half; assume 2*half = 1")
    assert specialise(formula, {"half": finite_field(11)(6)}) == formula


def test_ordering_saves_registers():
    text = "; ".join(f"u{n} = X1 + {n}*Z1" for n in range(2, 8))
    body = f"    {text}\n    X3 = u2*u3 + u4*u5 + u6*u7; Y3 = Y1; Z3 = Z1"
    program = doubling(body).program
    ordered = order_for_registers(program)
    assert (count_registers(program), count_registers(ordered)) == (9, 6)
    assert set(ordered.steps) == set(program.steps)


def test_a_long_formula_is_cleaned_like_its_parts():
    double, model = library().formula("shortw/jacobian/double"), CostModel.parse("efd")
    long = clean_up(compose([double] * 10), model)
    assert model.price(cost_of(long)) <= 10 * 7.4 + 1e-9
    assert judge(Sampler(long, Random(1)).instance()) is None


@pytest.mark.parametrize("name", library().formula_names()[::6])
def test_library_formulas_stay_right_and_get_no_dearer(name):
    formula = library().formula(name)
    model = CostModel.parse("small-constants", formula.characteristic)
    result = parse(format_op([clean_up(formula, model)])).formulas()[-1]
    assert model.price(cost_of(result)) <= model.price(cost_of(formula))
    assert verify(result, cases=False).is_proved
