"""The plan of `points.low`: the group's functions in one system of coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgen.codegen.lowering.program import Lowering
from opgen.codegen.selection.book import is_projective
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.derived import differences, is_affine, representation
from opgen.codegen.selection.workload import job
from opgen.ir.expression import value_of
from opgen.ir.model import Coordinates
from opgen.ir.operations import Op
from opgen.ir.program import evaluate
from opgen.low import Module, Routine, Value, load, overload, table
from opgen.low.emitter import current

if TYPE_CHECKING:
    from opgen.codegen.lowering.context import Context


@dataclass(eq=False)
class _Operation(Routine):
    """A constant-time function that gives way to a cheaper one inside `_vartime` functions."""

    cheaper: Any = None

    def __call__(self, *arguments: object) -> Any:
        return self.cheaper(*arguments) if current().variable_time else super().__call__(*arguments)


def load_points(context: "Context", space: Coordinates) -> Module:
    Point = context.type_of(space)
    plan = PointFormulas(context, space)
    module = load(
        Path(__file__).with_name("points.low"),
        prefix=f"{Point.name.lower()}_",
        offered=context.basic_plan,
        Point=Point,
        space=space,
        plan=plan,
        NEUTRAL=plan.neutral(),
        IS_AFFINE=is_affine(space),
        IS_FLAGGED=len(Point.members) > len(space.variables),
        AFFINE_NEUTRAL=context.constant("AFFINE_NEUTRAL", context.curve.group.neutral),
    )
    operators = [("+", "add"), ("-", "subtract")]
    if not is_affine(space):
        operators += [("+", "add_affine"), ("-", "subtract_affine")]
    for symbol, name in operators:
        routine = getattr(module, name).specialise()
        parts = {
            field.name: getattr(routine, field.name) for field in fields(Routine) if field.init
        }
        operation = _Operation(**parts, cheaper=getattr(module, f"{name}_vartime"))
        setattr(module, name, operation)
        overload(symbol, operation)
    return module


class PointFormulas:
    def __init__(self, context: "Context", space: Coordinates) -> None:
        self.context, self.space = context, space

    def _chosen(self, operation: str) -> Chosen:
        return self.context.book.get(job(self.context.book, operation, self.space))

    def has(self, operation: str) -> bool:
        return self.context.book.has(job(self.context.book, operation, self.space))

    def handles(self, operation: str, case: str) -> bool:
        return self._chosen(operation).verdict.handles(case)

    def neutral(self) -> Value:
        """Where the coordinates name none at infinity, all zeros stand for it."""
        context, space, curve = self.context, self.space, self.context.curve
        if is_affine(space):
            return context.constant("AFFINE_NEUTRAL", curve.group.neutral)
        struct, conversion = context.type_of(space), representation(space)
        constants = self._chosen("from-affine").constants
        values = [curve.field.zero] * len(space.variables)
        if space.neutral and is_projective(space):
            values = [value_of(x, curve.field, constants) for x in space.neutral]
        elif curve.group.neutral and conversion:
            given = dict(zip(conversion.inputs, curve.group.neutral, strict=True))
            results = evaluate(conversion, curve.field, constants | given)
            values = [results[name] for name in conversion.outputs]
        flag = [1] * (len(struct.members) - len(values))
        data = [*(context.F.encode(int(x)) for x in values), *flag]
        return table(f"{struct.name}_NEUTRAL", struct, data)

    def differences(self, p: Value, q: Value) -> Sequence[Value]:
        program = differences(self.space)
        assert program
        count = len(self.space.variables)
        given = dict(zip(program.inputs, [*list(p)[:count], *list(q)[:count]], strict=True))
        constants = {} if is_affine(self.space) else self._chosen("to-affine").constants
        return Lowering(self.context.F, program, constants).run(given, program.outputs)

    @cached_property
    def _to_affine(self) -> Lowering:
        chosen = self._chosen("to-affine")
        return Lowering(self.context.F, chosen.formula.program, chosen.constants)

    @property
    def has_denominator(self) -> bool:
        return is_projective(self.space) and len(self._to_affine.inversions) == 1

    def denominator(self, p: Value) -> Value:
        """What the conversion to affine coordinates inverts."""
        lowering = self._to_affine
        given = dict(zip(lowering.program.inputs, p, strict=False))
        return lowering.run(given, lowering.inversions[0].reads)[0]

    def scale(self, p: Value) -> Value:
        """The denominator without its constant factors, for testing whether it is zero."""
        lowering = self._to_affine
        name = lowering.inversions[0].reads[0]
        for step in reversed(lowering.steps):
            varying = [x for x in step.reads if x not in lowering.constants]
            if step.target == name and step.op is Op.MUL and len(varying) == 1:
                (name,) = varying
        return lowering.run(dict(zip(lowering.program.inputs, p, strict=False)), [name])[0]

    def scaled(self, p: Value, inverse: Value) -> Sequence[Value]:
        """The rest of that conversion."""
        lowering = self._to_affine
        given = dict(zip(lowering.program.inputs, p, strict=False))
        return lowering.run(
            given | {lowering.inversions[0].target: inverse}, lowering.program.outputs
        )
