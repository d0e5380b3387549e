"""The Montgomery ladder on x alone, with y recovered at the end."""

from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.lanes import Contents, in_vectors
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.selection.coordinates import is_projective as is_projective
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.jobs import NoFormula as NoFormula
from opgen.codegen.selection.models import library_coordinates, library_formulas
from opgen.codegen.selection.selector import Selector as Selector
from opgen.ir.expression import value_of as value_of
from opgen.ir.formula import Formula, Port
from opgen.ir.model import Coordinates
from opgen.ir.roles import CONVERT as CONVERT
from opgen.ir.roles import DOUBLE as DOUBLE
from opgen.ir.roles import HALVE as HALVE
from opgen.ir.roles import (
    LADDER_STEP,
    RECOVER,
    role_of,
)
from opgen.ir.roles import TRIPLE as TRIPLE
from opgen.ir.roles import Role as Role
from opgen.ir.roles import multiple_by as multiple_by
from opgen.library import library as library
from opgen.low import Module, Value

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


def ladder_job(context: Context) -> Job:
    line = _line(context.curve)
    assert line
    return Job(LADDER_STEP, (context.selector.affine, line, line), line)


def load_ladder(context: Context, bits: int) -> Module:
    """Its `multiply(k, P)` takes a k of at most this many bits."""
    job = ladder_job(context)
    step = context.selector.get(job)
    lowering = Lowering(context.F, step.formula.program, step.constants)
    load = partial(context.load, prefix="ladder_", Line=context.structs.of(job.output), BITS=bits)
    if not (context.F.lanes and lowering.suits_lanes) or context.F.lanes.count % 2:
        return load(_SOURCE)
    return load(_SOURCE, _IN_LANES, step_in_lanes=partial(_step_in_lanes, step.formula, lowering))


def _step_in_lanes(formula: Formula, lowering: Lowering, P: Value, R: Value) -> Value:
    """R holds each variable of the first point in a lane, and that of the second in the next."""
    assert lowering.F.lanes
    count = lowering.F.lanes.count

    def vectors(first: Port, second: Port) -> tuple[Contents, ...]:
        return in_vectors(list(chain(*zip(first.variables, second.variables, strict=True))), count)

    difference, *points = formula.inputs
    given = dict(zip(difference.variables, P, strict=False))
    state = dict(zip(vectors(*points), R, strict=True))
    stepped: Value = R.type(*lowering.run_on_vectors(given, state, vectors(*formula.outputs)))
    return stepped


def _build(context: Context, options: Options) -> Built:
    module = load_ladder(context, context.curve.order.bit_length())
    return Built(module.multiply, "a Montgomery ladder on x, with y recovered at the end")


ALGORITHMS = [
    Algorithm(
        name="ladder",
        summary="Montgomery ladder on x alone, with recovery of y and one inversion",
        source="Montgomery, Math. Comp. 1987; López and Dahab, CHES 1999",
        constant_time=True,
        build=_build,
        unmet=_unmet,
    )
]
