"""Loads `points.low` and `ladder.low`, where the path has wide elements and they save time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from math import fsum
from pathlib import Path
from typing import Any

from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.points import load_points, overload_sum
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.coordinates import is_projective
from opgen.codegen.selection.derived import differences
from opgen.codegen.selection.jobs import Job, NoFormula, Operation
from opgen.codegen.selection.models import library_formulas
from opgen.codegen.selection.pins import coordinates_key
from opgen.codegen.selection.zeros import Family
from opgen.codegen.spread.context import WideContext, wide_of
from opgen.codegen.spread.functions import is_faster, plan_of, spread_function
from opgen.ir.model import Coordinates
from opgen.ir.roles import role_of
from opgen.kernels.wide import Wide
from opgen.kernels.wide.limbs import LANES
from opgen.low import Module, Routine

POINTS = Path(__file__).with_suffix(".low")
LADDER = POINTS.with_name("ladder.low")

_COUNTS: dict[Operation, float] = {"double": 1, "add": 0.25}  # for a bit of the scalar
_CASES = (Family.EQUAL, Family.OPPOSITE, Family.FIRST_NEUTRAL, Family.SECOND_NEUTRAL)


def spread_points(context: Context, map_: Chosen | None = None) -> Module | None:
    """Its `apply` takes the place of the context's. It must also have the role of this map."""
    if not isinstance(context, WideContext) or (space := _coordinates(context)) is None:
        return None
    selector = context.selector
    add, double = (selector.get(_job(context, x, space)) for x in ("add", "double"))
    W = _narrowest(context, [add, double])
    if map_:
        job = _job(context, role_of(map_.formula), space)
        if not (
            selector.has(job) and map_.constants.items() <= selector.get(job).constants.items()
        ):
            return None

    @cache
    def function(operation: Operation) -> Routine:
        chosen = selector.get(_job(context, operation, space))
        operands = [port.variables for port in chosen.formula.inputs]
        plan = plan_of(context, W, chosen)
        # The sum is right in either order, and the first round had better not wait for the first.
        early = plan.inputs_of(plan.rounds()[0]) if len(operands) == 2 else set()
        operands = operands[::-1] if early and early <= set(operands[0]) else operands
        return spread_function(W, chosen, plan, operands, inline=len(operands) == 1)

    scalar = fsum(n * context.price(x, context.points()) for x, n in _COUNTS.items())
    if not is_faster(W, [(n, function(x)) for x, n in _COUNTS.items()], scalar):
        return None

    def load(_: Context) -> Module:
        module = context.load(
            POINTS,
            prefix="spread_",
            offered={"apply": lambda operation, *points: function(operation)(*points)},
            W=W,
            G=context.points(space.name)
            if space.name in selector.systems
            else load_points(context.functions, space),
            IS_COMPLETE=all(map(add.handles, _CASES)) and double.handles(Family.FIRST_NEUTRAL),
        )
        if not module.IS_COMPLETE:
            overload_sum(module, "+", "add")
        return module

    return context.shared(load, POINTS)


def _narrowest(context: WideContext, formulas: Sequence[Chosen]) -> Wide:
    """Half the lanes, where that takes no more rounds. Some CPUs need two passes for 512 bits."""

    def rounds(W: Wide) -> list[int]:
        return [len(plan_of(context, W, chosen).rounds()) for chosen in formulas]

    whole, half = context.wide, context.half_wide
    fits = all(len(chosen.formula.program.outputs) <= half.count for chosen in formulas)
    return half if fits and rounds(half) == rounds(whole) else whole


def _job(context: Context, operation: Operation, space: Coordinates) -> Job:
    return replace(context.selector.job(operation, space), lanes=LANES)


def _coordinates(context: Context) -> Coordinates | None:
    """Those in which the formulas take the fewest rounds."""
    selector = context.selector
    # Beside the model's, those that exist for their formulas alone, if they carry a constant.
    others = (formula.space for formula in library_formulas(context.curve))
    systems = {x.name: x for x in others if isinstance(x, Coordinates) and _carries_constant(x)}
    systems |= selector.systems

    def is_usable(name: str) -> bool:
        space = systems.get(name)
        if (
            not (space and is_projective(space) and differences(space))
            or len(space.variables) > LANES
        ):
            return False
        try:
            for operation in (*_COUNTS, "negate"):
                selector.get(_job(context, operation, space))
            for operation in ("from-affine", "to-affine"):
                selector.get(selector.job(operation, space))
        except NoFormula:
            return False
        return True

    def search() -> str:
        prices = {}
        for name, space in systems.items():
            jobs = [_job(context, x, space) for x in _COUNTS] if is_projective(space) else []
            each = [selector.estimate(job) for job in jobs]
            if each and None not in each:
                prices[name] = round(
                    fsum(n * (x or 0) for n, x in zip(_COUNTS.values(), each, strict=True)), 9
                )
        return next(filter(is_usable, sorted(prices, key=prices.__getitem__)), "")

    name = selector.pins.decide(coordinates_key("spread windows"), search, is_usable)
    return systems.get(name)


def _carries_constant(space: Coordinates) -> bool:
    named = {name for relation in space.relations for name in relation.names}
    return not space.own_constants.names and not named.isdisjoint(space.constants.names)


def spread_ladder(context: Context, job: Job) -> dict[str, Any] | None:
    """The parameters of `ladder.low`."""
    if (W := wide_of(context)) is None:
        return None
    chosen = context.selector.get(replace(job, lanes=LANES))
    difference, *points = chosen.formula.inputs
    state = [name for port in points for name in port.variables]
    read = plan_of(context, W, chosen).inputs.intersection(difference.variables)
    if len(read) != 1 or 2 * len(state) != LANES:
        return None
    carried = read.pop()
    plan, names = plan_of(context, W, chosen, carried), [*state, *(f"{carried}*{x}" for x in state)]
    if not plan.inputs <= set(names):
        return None
    step = spread_function(W, chosen, plan, [names], inline=True)
    if not is_faster(W, [(1, step)], context.selector.price(job)):
        return None
    place = difference.variables.index(carried)
    return {"W": W, "CARRIED": place, "step": step}
