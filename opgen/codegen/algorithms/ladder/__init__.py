"""The Montgomery ladder on x alone, with y recovered at the end."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.models import library_coordinates, library_formulas
from opgen.codegen.spread.points import LADDER, spread_ladder
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.formula import Port
from opgen.ir.model import Coordinates
from opgen.ir.roles import ADD, DOUBLE, LADDER_STEP, RECOVER, role_of
from opgen.low import Module

_BITS_PER_ADDITION = 5
_SOURCE = Path(__file__).with_name("ladder.low")
_IN_LANES = Path(__file__).with_name("ladder_in_lanes.low")


@lru_cache(maxsize=8)
def _line(curve: Curve) -> Coordinates | None:
    """Coordinates without y for which the library has a ladder step and a recovery of y."""
    formulas = library_formulas(curve)
    steps, recoveries = (
        {f.space for f in formulas if role_of(f) == x} for x in (LADDER_STEP, RECOVER)
    )
    able = (x for x in library_coordinates(curve) if x in steps and x in recoveries)
    return next((space for space in able if space.neutral == (1, 0)), None)


def _unmet(curve: Curve) -> str | None:
    if _line(curve):
        return None
    return f"a ladder step and a recovery of y, which {curve.model.name} curves lack"


@lru_cache(maxsize=8)
def is_cheaper(curve: Curve) -> bool:
    """Than windows, for a bit of the scalar, by the written costs of the library's formulas."""
    model, prices = CostModel.parse("", curve.field.p), defaultdict(list)
    for formula in library_formulas(curve) if _line(curve) else ():
        prices[role_of(formula), formula.space].append(model.price(cost_of(formula)))
    windows = [
        min(prices[DOUBLE, space]) + min(prices[ADD, space]) / _BITS_PER_ADDITION
        for role, space in list(prices)
        if role == ADD and prices[DOUBLE, space]
    ]
    steps = [min(x) for (role, _), x in prices.items() if role == LADDER_STEP]
    return bool(steps) and all(min(steps) < price for price in windows)


def ladder_job(context: Context) -> Job:
    line = _line(context.curve)
    assert line
    return Job(LADDER_STEP, (context.selector.affine, line, line), line)


def load_ladder(context: Context, bits: int) -> Module:
    """Its `multiply(k, P)` takes a k of at most this many bits."""
    job = ladder_job(context)
    load = partial(context.load, prefix="ladder_", Line=context.structs.of(job.output), BITS=bits)
    if parameters := spread_ladder(context, job):
        return load(_SOURCE, LADDER, **parameters)
    F = context.F.narrow or context.F
    if not F.lanes:
        return load(_SOURCE)
    step = context.selector.get(replace(job, lanes=F.lanes.count))
    lowering = Lowering(F, step.formula.program, step.constants)
    if not lowering.suits_lanes:
        return load(_SOURCE)
    difference, *points = step.formula.inputs
    state = dict(zip(_interleaved(points), _interleaved(step.formula.outputs), strict=True))
    first, second = (port.variables for port in points)
    partners = dict(zip(first + second, second + first, strict=True))
    loop = lowering.loop_in_lanes(state, partners)
    return load(_SOURCE, _IN_LANES, loop=loop, DIFFERENCE=difference.variables)


def _interleaved(points: Sequence[Port]) -> list[str]:
    return list(chain(*zip(*(port.variables for port in points), strict=True)))


def _build(context: Context, options: Options) -> Built:
    module = load_ladder(context, context.curve.order.bit_length())
    return Built(module.multiply, "a Montgomery ladder on x, with y recovered at the end")


ALGORITHMS = [
    Algorithm(
        name="ladder",
        summary="Montgomery ladder on x alone, with recovery of y and one inversion",
        source="Montgomery, Math. Comp. 1987; López and Dahab, CHES 1999",
        constant_time=True,
        is_provable=True,
        build=_build,
        unmet=_unmet,
    )
]
