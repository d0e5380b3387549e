"""Finds the values that a repeated operation should pass on to its next run, such as a*Z^4.

A short search on each candidate shows whether updating it is cheaper than computing it afresh.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from opgen.errors import InputError
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.expression import Equation
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates
from opgen.search.absorbing import absorbing_variants, repeated_inputs
from opgen.search.enlarging import conversion, enlarged_variants
from opgen.search.optimize import Result, optimize
from opgen.search.options import Options
from opgen.search.polish import polish
from opgen.search.walk import Budget
from opgen.verify import require_proof, verify

_MAX_CANDIDATES, _MAX_CARRIED = 10, 2
_MAX_ABSORBING, _POLISHING_MOVES = 2, 3000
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
    space = _repeatable_space(formula, model)
    options = (options or Options()).shared_among(2 + _MAX_CARRIED)
    best = plain = optimize(formula, model, options, progress)
    is_absorbed = False
    for _ in range(_MAX_CARRIED):
        if best.was_interrupted:
            break
        starts = [best.original, best.formula] if best is plain else [best.formula]
        trial = _best_absorbing(starts, best, options, progress) if model.lanes > 1 else best
        if trial.price < best.price or trial.was_interrupted:
            best, is_absorbed = trial, True
            continue
        if is_absorbed or len(formula.outputs) > 1:
            break
        trial = _best_trial(starts, best, options, progress)
        if trial.price >= best.price:
            best = replace(best, was_interrupted=trial.was_interrupted)
            break
        best = trial
        if not trial.was_interrupted:
            final = optimize(trial.formula, model, options, progress)
            best = replace(final, original=trial.original, before=trial.before)
    wide = best.formula.outputs[0].coordinates
    if wide == space:
        beside = (x for x in best.formula.conditions if x.left in best.formula.scalars)
        return Carried(best, plain, tuple(x for x in beside if x not in formula.conditions))
    conversions = conversion(space, wide, best.formula), conversion(wide, space, best.formula)
    for each in conversions:
        require_proof(each)
    return Carried(best, plain, wide.relations[len(space.relations) :], conversions)


def _repeatable_space(formula: Formula, model: CostModel) -> Coordinates:
    if model.lanes > 1 and len(repeated := repeated_inputs(formula)) > 1:
        spaces = {port.space for port in (*repeated, *formula.outputs)}
        if len(spaces) == 1:
            return repeated[0].coordinates
    space = formula.inputs[0].coordinates if formula.model and formula.inputs else None
    ends = [port.space for port in formula.outputs]
    if space and ends == [space] and not (formula.givens or formula.scalar_outputs):
        first = set(formula.inputs[0].variables)
        if all(first.isdisjoint(condition.names) for condition in formula.conditions):
            return space
    cause = f"`{formula.name}` cannot take its own result as its first input"
    remedy = "give a formula such as a doubling, which assumes nothing of that input"
    raise InputError(cause, remedy, formula.location)


def _best_absorbing(
    starts: list[Formula], best: Result, options: Options, progress: Callable[[str], None]
) -> Result:
    """The walk would see that c*Z is a multiple of Z, and drop it; so these are only polished."""
    model, seed = best.model, options.seed
    # Polishing seldom shortens the longest chain, but often saves a product that overfills a round.
    roomier = replace(model, lanes=model.lanes + 1)
    try:
        variants = [x for start in starts for x in absorbing_variants(start, model, seed)]
        if options.curve:
            variants = [variant for variant in variants if options.curve.admits(variant)]
        variants.sort(key=lambda variant: roomier.price(cost_of(variant)))
        progress(f"absorbing a factor into the coordinates of {best.original.name}")
        trials = [polish(x, model, _POLISHING_MOVES, seed=seed) for x in variants[:_MAX_ABSORBING]]
    except ArithmeticError:  # a constant is beyond polishing
        return best
    except KeyboardInterrupt:
        return replace(best, was_interrupted=True)
    trial = min([best.formula, *trials], key=lambda formula: model.price(cost_of(formula)))
    # A claim such as `unified` may not survive, since only the first operand is enlarged.
    if trial is best.formula or not verify(trial, cases=False).is_proved:
        return best
    as_it_is = replace(options, without=options.without | {"walk", "polish"})
    result = optimize(trial, model, as_it_is, progress)
    first = variants[trials.index(trial)]
    return replace(result, original=first, before=require_proof(first))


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
