"""Formulas that a careless prover accepts. Each must fail the proof itself, not only a trial."""

import pytest

from opgen.errors import InputError, UndecidedError
from opgen.ir.expression import Apply, Equation
from opgen.ir.notation import format_expression
from opgen.ir.operations import Op
from opgen.library import format_op, library, parse
from opgen.verify import DEFAULT_LIMIT, Status, prove_identity, verify
from opgen.verify.polynomials import Undecided
from opgen.verify.proof import NotShown, prove
from opgen.verify.side_conditions import side_conditions


def edited(name, *lines, replace=("", "")):
    text = format_op([library().formula(name)]).replace(*replace)
    kept = [line for line in text.splitlines() if not line.startswith("    cost")]
    return parse("\n".join([*kept, *("    " + line for line in lines)])).formulas()[0]


def scaled(factor):
    return f"k = {factor}", "X3 = k^2*X3", "Y3 = k^3*Y3", "Z3 = k*Z3"


def assert_false(formula):
    with pytest.raises(NotShown):
        prove(formula, DEFAULT_LIMIT)
    verdict = verify(formula)
    assert verdict.status is Status.REFUTED
    return verdict.counterexample


@pytest.mark.parametrize("factor", ["0", "Y1^2 - X1^3 - a*X1*Z1^4 - b*Z1^6"])
def test_zero_outputs(factor):
    assert_false(edited("shortw/jacobian/double", *scaled(factor)))


def test_zero_outputs_where_the_relations_do_not_divide():
    text = """use shortw
coordinates crossed (X, Y, Z):
    x*Z = X; y*Z = Y
formula copy on crossed:
    claim P3 = P1
    X3 = k*X1; Y3 = k*Y1; Z3 = k*Z1"""
    assert verify(parse(text.replace("k", "2")).formulas()[0]).is_proved
    assert_false(parse(text.replace("k", "0")).formulas()[0])


def test_a_wrong_cached_coordinate():
    assert "T3" in assert_false(edited("shortw/modified/double", "T3 = 2*T3")).statement


def test_a_mixed_addition_is_not_a_general_one():
    assert_false(edited("shortw/jacobian/mixed-add", replace=("assume Z2 = 1", "")))


def test_a_doubling_that_forgets_a():
    assert_false(edited("shortw/jacobian/double-a-minus-3", replace=("assume a = -3", "")))


@pytest.mark.parametrize(
    "assumptions",
    [
        ("assume a = 1", "assume a = 2"),
        ("assume a = 0", "assume b = 0"),
        ("assume Z1 = 0",),
        ("parameters k", "assume k*(a - 1) = 1", "assume a = 1"),
    ],
)
def test_contradictory_assumptions_prove_nothing(assumptions):
    formula = edited("shortw/jacobian/double", *assumptions)
    assert prove(formula, DEFAULT_LIMIT) == []
    with pytest.raises(InputError, match="assumptions agree"):
        verify(formula)


@pytest.mark.parametrize("factor", ["s - 1", "s + 1"])
def test_a_factor_that_vanishes_on_one_component(factor):
    formula = edited("shortw/jacobian/double", "parameters s", "assume s^2 = 1", *scaled(factor))
    assert verify(formula).status is Status.REFUTED


@pytest.mark.parametrize("factor", ["5", "5*X1 + Y1^2 - X1^3 - a*X1*Z1^4 - b*Z1^6"])
def test_bad_primes(factor):
    verdict = verify(edited("shortw/jacobian/double", *scaled(factor)))
    assert verdict.status is Status.REFUTED
    assert "characteristic 5" in verdict.reason
    assert set(verdict.counterexample.outputs.values()) == {0}
    excluded = verify(edited("shortw/jacobian/double", "nonzero 5", *scaled(factor)))
    assert excluded.is_proved and 5 in excluded.nonzero


def test_an_error_that_the_trial_field_hides_is_not_proved():
    formula = edited("shortw/jacobian/double", f"X3 = X3 + {2**61 - 1351}*Z1")
    assert not verify(formula).is_proved


def test_generic_equality_does_not_keep_unification():
    lines = "k = X1*Z2 - X2*Z1", "X3 = k*X3", "Y3 = k*Y3", "Z3 = k*Z3"
    verdict = verify(edited("shortw/projective/complete-add", *lines))
    assert verdict.status is Status.REFUTED and "P2 = P1" in verdict.reason
    assert verdict.counterexample


def test_the_wrong_half_is_caught_by_a_test_and_called_so():
    right = verify(library().formula("binary/lambda-affine/halve"))
    assert right.is_proved and "subgroup" in right.tested[0]
    assert any("halftrace(z)^2" in fact for fact in right.relies_on)
    wrong = verify(edited("binary/lambda-affine/halve", replace=("trace(w + a)", "trace(w)")))
    assert wrong.status is Status.REFUTED and "subgroup" in wrong.reason


def test_a_half_trace_needs_its_trace_condition():
    assert_false(edited("binary/lambda-affine/halve", replace=("assume trace(x1 + a) = 0", "")))


def test_a_wrong_cost_line():
    assert "costs" in verify(edited("shortw/jacobian/double", "cost 1M + 1S")).reason


def formula_of(text):
    return parse(text).formulas()[0]


def mixed_addition(*assumptions):
    return edited("shortw/jacobian/mixed-add", *assumptions, replace=("assume Z2 = 1", ""))


@pytest.mark.parametrize("assumption", ["a*Z2 = a", "a*Z2 + Z2 = a + 1", "5*Z2 = 5"])
def test_what_is_cancelled_from_an_assumption_is_listed(assumption):
    verdict = verify(mixed_addition(f"assume {assumption}"))
    assert assumption.rpartition("= ")[2] in map(format_expression, verdict.nonzero)


def test_an_either_or_assumption_lists_the_case_that_was_not_proved():
    branches = prove(mixed_addition("assume (Z1 - 1)*(Z2 - 1) = 0"), DEFAULT_LIMIT)
    assert "Z1 - 1" in map(format_expression, side_conditions(branches).vanishing)


def test_a_case_that_holds_for_special_inputs_only_is_not_dropped():
    formula = mixed_addition("assume (Z2 - 1)*(Z2 - 2) = 0", "assume (Z1 - 1)*(Z2 - 1) = 0")
    with pytest.raises(Undecided, match="special cases"):
        prove(formula, DEFAULT_LIMIT)


def test_an_exceptional_case_has_side_conditions_of_its_own():
    def unified(constant):
        lines = f"k = X1*Z2 - X2*Z1 + {constant}*Z1*Z2", "X3 = k*X3", "Y3 = k*Y3", "Z3 = k*Z3"
        claim = "claim complete", "claim unified"
        return verify(edited("shortw/projective/complete-add", *lines, replace=claim))

    assert unified("5").status is Status.REFUTED
    assert unified("a").is_unified and "a" in unified("a").nonzero


def test_a_map_that_is_no_homomorphism_is_not_read_as_one():
    head = "use edwards\nmap swap on edwards:\n image (y, x)\nformula f on affine:\n"
    alone = verify(formula_of(head + " claim P3 = swap(P1)\n x3 = y1; y3 = x1"))
    assert alone.is_proved and alone.handles("first-neutral")
    with pytest.raises(InputError, match="does not respect the group law"):
        verify(formula_of(head + " claim P3 = swap(-P1)\n x3 = -y1; y3 = x1"))


def test_a_point_of_another_model_is_not_taken_for_one_of_this():
    text = "use montgomery\nformula f on affine:\n P1 in shortw/affine\n claim P3 = P1\n"
    with pytest.raises(InputError, match="`P1` lies in `shortw`"):
        formula_of(text + " x3 = x1; y3 = y1")


@pytest.mark.parametrize("n", range(4))
def test_an_input_without_a_root_refutes_nothing(n):
    text = "use shortw\nformula f on jacobian:\n claim P3 = P1\n"
    text += f" k = sqrt(Z1 + {n}); X3 = (Z1 + {n})*X1; Y3 = k^3*Y1; Z3 = k*Z1"
    verdict = verify(formula_of(text))
    assert verdict.is_proved and set(verdict.vanishing) == {"k", "Z1"}
    assert verify(formula_of(text.replace("k^3", "k^2"))).status is Status.REFUTED


def tower_copy(equation="i^2 = -1", basis="1, i", claim="C = A"):
    tower = f"tower t (i):\n characteristic large\n {equation}\n basis {basis}\n"
    return formula_of(f"{tower}formula f on t:\n claim {claim}\n c0 = a0; c1 = a1")


@pytest.mark.parametrize("claim", ["0*C = A - A", "C - C + A = A", "C = sqrt(A^2)"])
def test_tower_claims_that_do_not_settle_the_output(claim):
    assert verify(tower_copy(claim=claim)).status is Status.UNDECIDED


@pytest.mark.parametrize(
    ("equation", "basis"),
    [("i = i", "1, i"), ("i^2 = 1/0", "1, i"), ("1 = 2", "1, i"), ("i^2 = 2", "1, 1")],
)
def test_a_tower_that_is_none_gets_a_located_error(equation, basis):
    assert verify(tower_copy("i^2 = 1/3")).is_proved
    with pytest.raises(InputError) as caught:
        verify(tower_copy(equation, basis))
    assert caught.value.location.line == 3


def test_a_select_is_not_one_of_its_branches():
    with pytest.raises(UndecidedError):
        prove_identity(Equation(Apply(Op.SELECT, ("c", "x", "y")), "y"), 0)


def test_a_claim_in_which_the_output_cancels_is_not_proved():
    text = "use shortw\nformula f on affine:\n claim P3 - P3 = P1 - P1\n x3 = x1; y3 = y1"
    assert verify(formula_of(text)).status is Status.UNDECIDED


def test_a_neutral_element_that_is_not_stated_is_worked_out():
    text = """use shortw
coordinates skew (X, Y, Z):
    x = (X - 2*Y)/Z; y = Y/Z
formula copy on skew:
    claim P3 = P1
    X3 = X1; Y3 = Y1; Z3 = Z1"""
    assert verify(formula_of(text)).cases["first-neutral"].outcome == "correct"
    stated = text.replace("Y/Z", "Y/Z; neutral (2, 1, 0)")
    assert verify(formula_of(stated)).handles("first-neutral")
