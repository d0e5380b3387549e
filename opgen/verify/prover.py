"""Weighs proofs and trials into a verdict."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from opgen.algebra.claims.isogenies import may_be_twisted
from opgen.algebra.fields import finite_field
from opgen.algebra.instances import NoInstance, sample_fields
from opgen.algebra.judge import Mismatch
from opgen.algebra.primes import is_prime
from opgen.algebra.subgroup import subgroup_trials
from opgen.errors import CheckError, InputError, UndecidedError
from opgen.ir.cost import cost_of, has_stated_cost
from opgen.ir.expression import Apply, Equation, parts_of, value_of
from opgen.ir.formula import Formula
from opgen.ir.operations import Op
from opgen.ir.unused import unused_value_warnings
from opgen.verify.branch import Branch
from opgen.verify.definitions import prove_premises
from opgen.verify.exceptional import special_inputs, with_cases
from opgen.verify.polynomials import Polynomials, Undecided
from opgen.verify.proof import NotShown, prove
from opgen.verify.side_conditions import side_conditions
from opgen.verify.symbols import Choices, NeedsDeeperRoots, Symbols
from opgen.verify.trials import (
    counterexample,
    counterexample_in_extension,
    find_counterexample,
    run_trials,
    undetermined_output,
)
from opgen.verify.verdict import Outcome, Status, Verdict

DEFAULT_LIMIT = 30_000_000  # products of two terms
_TRIALS = 40
_CASES_NEEDED = {
    "unified": ("equal",),
    "complete": ("equal", "opposite", "first-neutral", "second-neutral"),
}


def verify(formula: Formula, limit: int = DEFAULT_LIMIT, cases: bool = True) -> Verdict:
    """Prove or refute all that the formula claims.

    Without `cases`, exceptional inputs are examined only if a claim is about them.
    Raises InputError if no curve meets the assumptions, they leave a claim no input, or a
    model or map is wrong.
    """
    unproved = prove_premises(formula)
    verdict = _verify(formula, limit, cases)
    tested, relies_on = verdict.tested + unproved.tested, verdict.relies_on + unproved.assumed
    warnings = unused_value_warnings(formula)
    if any(reference.program == formula.program for reference in formula.references):
        warnings += ("it is its own specification, so this shows only that it is defined",)
    return replace(verdict, tested=tested, relies_on=relies_on, warnings=warnings)


def _verify(formula: Formula, limit: int, cases: bool) -> Verdict:
    witness = run_trials(formula, 1)
    if witness.counterexample:
        return Verdict(Status.REFUTED, "the claim is false", witness.counterexample)
    try:
        branches = prove(formula, limit)
        if not branches:
            raise Undecided("the assumptions hold only in special cases")
        verdict = _with_side_conditions(formula, branches)
    except NotShown as obstacle:
        if obstacle.characteristic:
            return _in_one_characteristic(formula, obstacle.characteristic, str(obstacle))
        return _by_trials(formula, str(obstacle))
    except Undecided as obstacle:
        return _by_trials(formula, str(obstacle))
    if loose := undetermined_output(formula):
        return Verdict(Status.UNDECIDED, f"the claims hold for other values of {loose} too")
    if not witness.passed or _may_have_components(branches):
        trials = _by_trials(formula, "no input was found on which the claim can be tested")
        if trials.counterexample or not trials.tested:
            return trials
    if verdict.is_proved and (cases or formula.properties.intersection(_CASES_NEEDED)):
        verdict = _with_properties(formula, with_cases(formula, verdict, limit))
    if verdict.is_proved and "subgroup" in formula.properties:
        verdict = _with_subgroup_test(formula, verdict)
    return _with_stated_cost(formula, verdict) if verdict.is_proved else verdict


def _may_have_components(branches: list[Branch]) -> bool:
    """k^2 = 1 has two, and a divisor may vanish on the one that the witness missed."""
    for branch in branches:
        ring, factors = branch.ring, [f for value in branch.divisors for f in value.numerator]
        mains = {u for u, _ in ring.field.triangular_set if u < branch.parameter_unknowns}
        if any(ring.field.side_relations or mains & factor.unknowns for factor in factors):
            return True
        with suppress(Undecided):
            if any(ring.roots & f.unknowns and ring.field.shared_part(f) for f in factors):
                return True
    return False


def _in_one_characteristic(formula: Formula, prime: int, obstacle: str) -> Verdict:
    remedy = f"an assumption says less there; cancel its factor {prime}, or add `nonzero {prime}`"
    for field in sample_fields(prime):
        if example := find_counterexample(formula, 8, field=field):
            return Verdict(Status.REFUTED, f"it fails in characteristic {prime}: {remedy}", example)
    return Verdict(Status.UNDECIDED, f"in characteristic {prime}, {obstacle}")


def _by_trials(formula: Formula, obstacle: str) -> Verdict:
    trials = run_trials(formula, _TRIALS)
    if example := trials.counterexample or counterexample_in_extension(formula, _TRIALS):
        return Verdict(Status.REFUTED, "the claim is false", example)
    tested = (f"the claim held in {trials.passed} random tests",) if trials.passed else ()
    return Verdict(Status.UNDECIDED, obstacle, tested=tested)


def _with_side_conditions(formula: Formula, branches: list[Branch]) -> Verdict:
    found = side_conditions(branches)
    if found.bad_primes:
        prime = found.bad_primes[0]
        example = (
            find_counterexample(formula, 8, field=finite_field(prime)) if is_prime(prime) else None
        )
        reason = f"it fails in characteristic {prime}; remove that factor, or add `nonzero {prime}`"
        return Verdict(Status.REFUTED, reason, example)
    facts = dict.fromkeys(fact for branch in branches for fact in branch.ring.relies_on)
    if may_be_twisted(formula):
        facts["the codomain is fixed only up to a twist, since no image has a y"] = None
    return Verdict(
        Status.PROVED, vanishing=found.vanishing, nonzero=found.nonzero, relies_on=tuple(facts)
    )


def _with_properties(formula: Formula, verdict: Verdict) -> Verdict:
    for name in sorted(formula.properties.intersection(_CASES_NEEDED)):
        _refuse_vacuous(formula, name, verdict)
        for key in _CASES_NEEDED[name]:
            case = verdict.cases.get(key)
            if case is None and name == "unified":
                return Verdict(Status.REFUTED, "only a formula on two points can be unified")
            if case and case.outcome is Outcome.UNDECIDED:
                return replace(verdict, status=Status.UNDECIDED, reason=f"{case.inputs} is open")
            if case and case.outcome is Outcome.FAILS:
                example = find_counterexample(formula, 2, [special_inputs(formula)[key]])
                reason = f"it is not {name}: it fails for {case.inputs}"
                return replace(
                    verdict, status=Status.REFUTED, reason=reason, counterexample=example
                )
    return verdict


def _refuse_vacuous(formula: Formula, name: str, verdict: Verdict) -> None:
    """An operand in affine coordinates cannot be neutral, but the rest must be possible."""
    cases = [verdict.cases[key] for key in _CASES_NEEDED[name] if key in verdict.cases]
    excluded = [case for case in cases if case.outcome is Outcome.EXCLUDED]
    needed = (verdict.cases.get(key) for key in ("equal", "opposite"))
    if name == "complete" and not cases:
        cause = "`claim complete` says nothing here: there is no point whose cases could be proved"
    elif excluded and (excluded == cases or any(case in excluded for case in needed)):
        cause = f"`claim {name}` says nothing here: {excluded[0].inputs} is ruled out beforehand"
    else:
        return
    raise InputError(
        cause, "remove the claim, or the assumption that excludes it", formula.location
    )


def _with_subgroup_test(formula: Formula, verdict: Verdict) -> Verdict:
    """No identity expresses a point's order, so this can only be tested."""
    try:
        passed, failure = subgroup_trials(formula) if formula.model else (0, None)
    except NoInstance:
        passed, failure = 0, None
    if failure:
        mismatch = Mismatch(formula.output_names[0], "it has the subgroup's order")
        example = counterexample(failure, mismatch)
        return Verdict(Status.REFUTED, "an output leaves the prime-order subgroup", example)
    if not passed:
        reason = "the claim is proved, but no curve was found to test `claim subgroup` on"
        return replace(verdict, status=Status.UNDECIDED, reason=reason)
    tested = f"outputs stayed in the prime-order subgroup in {passed} trials on small curves"
    return replace(verdict, tested=(tested,))


def _with_stated_cost(formula: Formula, verdict: Verdict) -> Verdict:
    if formula.stated_cost and not has_stated_cost(formula):
        reason = f"the values are right, but it costs {cost_of(formula)}, not {formula.stated_cost}"
        return replace(verdict, status=Status.REFUTED, reason=reason)
    return verdict


@lru_cache(maxsize=256)
def require_proof(formula: Formula) -> Verdict:
    """The verdict of a proved formula. Raises CheckError or UndecidedError for any other."""
    verdict = verify(formula)
    if verdict.is_proved:
        return verdict
    error = CheckError if verdict.status is Status.REFUTED else UndecidedError
    cause = f"`{formula.name}` is {verdict.status}: {verdict.reason}"
    raise error(cause, "run `opgen verify` on it for the details", formula.location)


def prove_identity(equation: Equation, characteristic: int) -> bool:
    """Whether both sides are one rational function of their names. Raises UndecidedError."""
    ring = Symbols(Polynomials(characteristic, DEFAULT_LIMIT), Choices())
    try:
        values = {name: ring.free(name) for name in equation.names}
        holds = ring.field.is_zero(value_of(equation.difference, ring, values))
    except ArithmeticError:
        return False
    except (Undecided, NeedsDeeperRoots):
        holds = None
    selects = (isinstance(x, Apply) and x.op is Op.SELECT for x in parts_of(equation.difference))
    if holds is None or ring.relies_on or any(selects):
        remedy = "state a small identity in sums, products and quotients"
        raise UndecidedError("this identity could not be decided", remedy, equation.location)
    return holds
