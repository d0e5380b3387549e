"""The Montgomery ladder on x alone, with y recovered at the end."""

from functools import partial
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.lanes import Lanes
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.selection.book import Job, NoFormula
from opgen.ir.claim import role
from opgen.ir.expression import value_of
from opgen.ir.formula import Formula
from opgen.library import library
from opgen.low import Module, Value

_SOURCE = Path(__file__).with_name("ladder.low")
_IN_LANES = Path(__file__).with_name("ladder_in_lanes.low")


def _unmet(curve: Curve) -> str | None:
    formulas = library().formulas(f"{curve.model.name}/xz/")
    roles = {role(f) for f in formulas if f.model == curve.model}
    if {"ladder-step", "recover"} <= roles:
        return None
    return f"a ladder step and a recovery of y, which {curve.model.name} curves lack"


def load_ladder(context: Context, bits: int) -> Module:
    """Its `multiply(k, P)` takes a k of at most this many bits."""
    book, curve = context.book, context.curve
    line = book.coordinates("xz")
    step = book.get(Job("ladder-step", (book.affine, line, line), line))
    if not line.neutral:
        cause = f"the coordinates of `{step.formula.name}` have no neutral element to start from"
        raise NoFormula(cause, "leave it out, or choose another algorithm", step.formula.location)
    neutral = [int(value_of(x, curve.field, step.constants)) for x in line.neutral]
    lowering = Lowering(context.F, step.formula.program, step.constants)
    load = partial(
        context.load, prefix="ladder_", Line=context.type_of(line), neutral=neutral, BITS=bits
    )
    if not lowering.suits_lanes:
        return load(_SOURCE)
    return load(_SOURCE, _IN_LANES, step_on_pairs=partial(_step_on_pairs, step.formula, lowering))


def _step_on_pairs(formula: Formula, lowering: Lowering, P: Value, R: Value) -> Value:
    difference, R0, R1 = (port.variables for port in formula.inputs)
    double, total = (port.variables for port in formula.outputs)
    pairs: dict[Lanes, Value] = dict(zip(zip(R0, R1, strict=True), R, strict=True))
    given = dict(zip(difference, P, strict=False))
    results = lowering.run_on_pairs(given, pairs, list(zip(double, total, strict=True)))
    stepped: Value = R.type(*results)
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
