"""Each family of exceptional inputs is a theorem of its own."""

from dataclasses import replace

from opgen.ir.expression import Apply, Equation, Expression
from opgen.ir.formula import Formula
from opgen.ir.notation import format_equation
from opgen.ir.operations import Op
from opgen.verify.polynomials import Undecided
from opgen.verify.proof import NotShown, prove
from opgen.verify.side_conditions import side_conditions
from opgen.verify.verdict import Case, Outcome, Verdict

_NEUTRAL = Apply(Op.MUL, (0, "P0"))


def special_inputs(formula: Formula) -> dict[str, Equation]:
    """The cases that the formula's first two independent points can form."""
    defined = {given.left for given in formula.givens} | {known.point for known in formula.torsion}
    free = [port.name for port in formula.inputs if port.name not in defined]
    if not formula.model or not free or formula.isogeny:
        return {}
    if len(free) == 1:
        return {"first-neutral": Equation(free[0], _NEUTRAL)}
    first, second = free[:2]
    return {
        "equal": Equation(second, first),
        "opposite": Equation(second, Apply(Op.NEG, (first,))),
        "first-neutral": Equation(first, _NEUTRAL),
        "second-neutral": Equation(second, _NEUTRAL),
    }


def with_cases(formula: Formula, verdict: Verdict, limit: int) -> Verdict:
    """The verdict with each case, and with the constants that the correct ones divide by."""
    cases, nonzero = {}, verdict.nonzero
    for key, given in special_inputs(formula).items():
        outcome, needed = _outcome(formula, given, limit)
        cases[key] = Case(format_equation(given).replace("0*P0", "O"), outcome)
        nonzero += needed
    return replace(verdict, cases=cases, nonzero=tuple(dict.fromkeys(nonzero)))


def _outcome(
    formula: Formula, given: Equation, limit: int
) -> tuple[Outcome, tuple[Expression, ...]]:
    try:
        branches = prove(formula, limit, [given])
        needs = side_conditions(branches, on_inputs=False)
    except NotShown:
        return Outcome.FAILS, ()
    except Undecided:
        return Outcome.UNDECIDED, ()
    if needs.bad_primes:
        return Outcome.FAILS, ()
    return Outcome.CORRECT if branches else Outcome.EXCLUDED, needs.nonzero
