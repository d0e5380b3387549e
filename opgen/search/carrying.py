"""Finds the values that a repeated operation should pass on to its next run, such as a*Z^4.

A short search on each candidate shows whether updating it is cheaper than computing it afresh.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from opgen.errors import InputError
from opgen.ir.cost import CostModel
from opgen.ir.expression import Equation
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates
from opgen.search.enlarging import conversion, enlarged_variants
from opgen.search.optimize import Result, optimize
from opgen.search.options import Options
from opgen.search.walk import Budget
from opgen.verify import require_proof

_MAX_CANDIDATES, _MAX_CARRIED = 10, 2
_TRIAL_SHARE = 8  # a trial gets this fraction of the budget


@dataclass(frozen=True)
class Carried:
    """`best` is `plain`, on the old coordinates, unless there are `relations`. All is proved."""

    best: Result
    plain: Result
    relations: tuple[Equation, ...] = ()
    conversions: tuple[Formula, ...] = ()  # into the enlarged coordinates, and out of them


def carry(
    formula: Formula,
    model: CostModel,
    options: Options | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Carried:
    """For a formula whose result is its own next first input."""
    space = _repeatable_space(formula)
    options = (options or Options()).shared_among(2 + _MAX_CARRIED)
    best = plain = optimize(formula, model, options, progress)
    for _ in range(_MAX_CARRIED):
        if best.was_interrupted:
            break
        starts = [best.original, best.formula] if best is plain else [best.formula]
        trial = _best_trial(starts, best, options, progress)
        if trial.price >= best.price:
            best = replace(best, was_interrupted=trial.was_interrupted)
            break
        best = trial
        if not trial.was_interrupted:
            final = optimize(trial.formula, model, options, progress)
            best = replace(final, original=trial.original, before=trial.before)
    wide = best.formula.inputs[0].coordinates
    if wide == space:
        return Carried(best, plain)
    conversions = conversion(space, wide, best.formula), conversion(wide, space, best.formula)
    for each in conversions:
        require_proof(each)
    return Carried(best, plain, wide.relations[len(space.relations) :], conversions)


def _repeatable_space(formula: Formula) -> Coordinates:
    space = formula.inputs[0].coordinates if formula.model and formula.inputs else None
    ends = [port.space for port in formula.outputs]
    if space and ends == [space] and not (formula.givens or formula.scalar_outputs):
        first = set(formula.inputs[0].variables)
        if all(first.isdisjoint(condition.names) for condition in formula.conditions):
            return space
    cause = f"`{formula.name}` cannot take its own result as its first input"
    remedy = "give a formula such as a doubling, which assumes nothing of that input"
    raise InputError(cause, remedy, formula.location)


def _best_trial(
    starts: list[Formula], best: Result, options: Options, progress: Callable[[str], None]
) -> Result:
    variants = {x.space: x for start in starts for x in enlarged_variants(start)}
    moves, seconds = options.budget.move_limit, options.budget.seconds
    budget = Budget(moves and moves // _TRIAL_SHARE, seconds and seconds / _MAX_CANDIDATES)
    brief = replace(options, budget=budget, without=options.without | {"polish"})
    with suppress(KeyboardInterrupt):
        for variant in list(variants.values())[:_MAX_CANDIDATES]:
            trial = optimize(variant, best.model, brief, progress)
            best = min(best, trial, key=lambda result: result.price)
            if trial.was_interrupted:
                break
        else:
            return best
    return replace(best, was_interrupted=True)
