from random import Random

import pytest

from opgen.ir.cost import CostModel, cost_of
from opgen.ir.notation import format_expression
from opgen.library import format_op, library, parse
from opgen.search.exceptions import same_up_to_constants
from opgen.search.front import pareto_front
from opgen.search.naming import named
from opgen.search.parameters import declare_constants
from opgen.search.polish import polish
from opgen.search.polish.scalars import Scalars
from opgen.verify import verify

MODEL = CostModel.parse("small-constants")

# The 1M + 8S doubling, with every value scaled at random and every sum spelt out.
SCRAMBLED = """use shortw
formula f on jacobian:
    claim P3 = 2*P1
    nonzero a
    XX = (3*X1)^2; YY = Y1^2; Y4 = (a*YY)^2; ZZ = Z1^2; Z4 = ZZ^2
    W = (X1/2 + YY/2)^2
    MM = (XX/6 + a/2*Z4)^2
    X3 = 4*MM - 16*W + 4/9*XX + 4/a^2*Y4
    Y3 = (XX + 3*a*Z4)*(8*W - 2/9*XX - 2/a^2*Y4 - 4/3*MM) - 8/a^2*Y4
    Z3 = YY + ZZ - (Y1 - Z1)^2
"""


def polished(formula, moves, model=MODEL, **options):
    result = named(polish(formula, model, moves, **options), formula)
    result = parse(format_op([result])).formulas()[-1]
    assert verify(result, cases=False).is_proved
    return result


def test_a_sum_that_two_constants_contain_is_written_once():
    text = "use shortw\nformula f on jacobian:\n    claim P3 = -P1\n"
    text += "    T = a*(a^2 - b)*X1 + b*(a^2 - b)*Y1^2 + Z1^2\n"
    text += "    X3 = X1*T^2; Y3 = -Y1*T^3; Z3 = Z1*T\n"
    formula = parse(text).formulas()[-1]
    written = format_op([polished(formula, 0)])
    assert written.count("a^2 - b") == 1


def test_a_scrambled_formula_comes_back_as_published():
    formula = parse(SCRAMBLED).formulas()[-1]
    result = polished(formula, 1500)
    cost = cost_of(result)
    assert cost_of(formula)["D"] > 8
    assert (cost["M"], cost["S"], cost["D"]) == (1, 8, 1)
    assert cost["A"] + cost["K"] + cost["N"] <= 16
    assert "/" not in format_op([result])
    assert same_up_to_constants(formula, result)


def test_terms_that_cancel_are_dropped():
    junk = "Z3 = (Y1 + 3*Z1)*(2*Y1) - 2*Y1^2 - 4*Y1*Z1"
    formula = parse(SCRAMBLED.replace("Z3 = YY + ZZ - (Y1 - Z1)^2", junk)).formulas()[-1]
    cost = cost_of(polished(formula, 1500))
    assert (cost["M"], cost["S"], cost["A"]) == (1, 8, 10)


def test_squares_replace_products_only_if_allowed():
    formula = library().formula("shortw/jacobian/double")
    assert cost_of(polished(formula, 1500))["M"] == 1
    assert cost_of(polished(formula, 600, squares=False))["M"] == 3


def test_a_seed_fixes_the_result():
    formula = parse(SCRAMBLED).formulas()[-1]
    assert polish(formula, MODEL, 300, seed=5) == polish(formula, MODEL, 300, seed=5)


def test_a_division_by_a_parameter_is_stated():
    text = "use shortw\nformula f on affine:\n claim P3 = P1\n x3 = (y1^2 - x1^3 - b)/a; y3 = y1"
    result = polish(parse(text).formulas()[-1], MODEL, 100)
    assert list(map(format_expression, result.own_constants.nonzero)) == ["a"]


def test_values_are_named_after_their_author_or_their_shape():
    result = polished(library().formula("edwards/projective/add"), 0)
    assert {"W", "WW", "minus", "plus"} <= {step.target for step in result.program.steps}
    result = polish(library().formula("edwards/projective/double"), MODEL, 0)
    assert "    XX = X1^2\n" in format_op([named(result, result)])


def test_derived_constants_become_parameters():
    formula = declare_constants(parse(SCRAMBLED).formulas()[-1])
    assert formula.program.constant_names() == set(formula.program.constants)
    assert len(formula.own_constants.parameters) == len(formula.own_constants.assumptions) > 3
    assert verify(formula).is_proved


def test_the_front_keeps_what_no_other_formula_matches():
    names = ["double", "double-halved", "double-a-minus-3", "triple"]
    formulas = [library().formula(f"shortw/jacobian/{name}") for name in names]
    front = pareto_front(formulas, lambda x: (cost_of(x)["M"], cost_of(x)["S"]))
    assert [formula.name for formula in front] == ["double", "double-a-minus-3"]


@pytest.mark.parametrize("p", [0, 2, 3])
def test_scalars_obey_the_ring_laws(p):
    scalars, rng = Scalars(p, 2), Random(p)
    pool = [scalars.symbol(0), scalars.symbol(1), scalars.one, scalars.integer(5)]
    for _ in range(40):
        x, y, z = (rng.choice(pool) for _ in range(3))
        assert (x + y) * z - x * z - y * z is scalars.zero
        assert x * y / y is x and (x * x).root(2) in (x, -x)
        if len(pool) < 12 and x + y is not scalars.zero:
            pool.append((x + y) / z)


def library_sample():
    for index, name in enumerate(library().formula_names()):
        yield pytest.param(name, marks=[pytest.mark.full] if index % 8 else [])


@pytest.mark.parametrize("name", list(library_sample()))
def test_library_formulas_stay_right(name):
    formula = library().formula(name)
    result = polished(formula, 200, CostModel.parse("", formula.characteristic))
    assert same_up_to_constants(formula, result)
