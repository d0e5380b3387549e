"""Loads `points.low`: the group's functions in one system of coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from opgen.backends.names import snake_case
from opgen.codegen.lowering.functions import FormulaFunctions
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.lowering.structs import FLAG
from opgen.codegen.selection.chosen import Chosen, constants_of
from opgen.codegen.selection.coordinates import is_affine, is_projective
from opgen.codegen.selection.derived import differences, representation
from opgen.codegen.selection.jobs import Operation
from opgen.codegen.selection.zeros import Family
from opgen.ir.expression import value_of
from opgen.ir.model import Coordinates
from opgen.ir.operations import Op
from opgen.ir.program import evaluate
from opgen.low import Module, Routine, Value, load, overload, table
from opgen.low.emitter import current


@dataclass(eq=False)
class _WithVariableTimeForm(Routine):
    """A constant-time function that gives way to a cheaper one inside `_vartime` functions."""

    cheaper: Any = None

    def __call__(self, *arguments: object) -> Any:
        return self.cheaper(*arguments) if current().variable_time else super().__call__(*arguments)


def overload_sum(module: Module, symbol: str, name: str) -> None:
    """Gives the operator to this function, and to its `_vartime` form where that may be called."""
    routine = getattr(module, name).specialise()
    parts = {field.name: getattr(routine, field.name) for field in fields(Routine) if field.init}
    operation = _WithVariableTimeForm(**parts, cheaper=getattr(module, f"{name}_vartime"))
    setattr(module, name, operation)
    overload(symbol, operation)


def load_points(functions: FormulaFunctions, space: Coordinates) -> Module:
    structs, curve = functions.structs, functions.selector.curve
    Point, formulas = structs.of(space), PointFormulas(functions, space)
    module = load(
        Path(__file__).with_suffix(".low"),
        prefix=f"{snake_case(Point.name)}_",
        offered=functions.parameters,
        Point=Point,
        space=space,
        formulas=formulas,
        NEUTRAL=formulas.neutral(),
        IS_AFFINE=is_affine(space),
        IS_FLAGGED=FLAG in Point.members,
        AFFINE_NEUTRAL=structs.constant("AFFINE_NEUTRAL", curve.group.neutral),
    )
    operators = [("+", "add"), ("-", "subtract")]
    if not is_affine(space):
        operators += [("+", "add_affine"), ("-", "subtract_affine")]
    for symbol, name in operators:
        overload_sum(module, symbol, name)
    return module


class PointFormulas:
    """What `points.low` needs to know of the coordinates, and of the formulas chosen for them."""

    def __init__(self, functions: FormulaFunctions, space: Coordinates) -> None:
        self._selector, self._structs, self._F = functions.selector, functions.structs, functions.F
        self._space = space
        self.constants = constants_of(self._selector.curve, space)

    def chosen(self, operation: Operation) -> Chosen:
        return self._selector.get(self._selector.job(operation, self._space))

    def has(self, operation: Operation) -> bool:
        return self._selector.has(self._selector.job(operation, self._space))

    def handles(self, operation: Operation, case: str) -> bool:
        return self.chosen(operation).handles(Family(case))

    def neutral(self) -> Value:
        """Where the coordinates name none at infinity, all zeros stand for it."""
        space, curve = self._space, self._selector.curve
        if is_affine(space):
            return self._structs.constant("AFFINE_NEUTRAL", curve.group.neutral)
        struct, conversion = self._structs.of(space), representation(space)
        values = [curve.field.zero] * len(space.variables)
        if space.neutral and is_projective(space):
            values = [value_of(x, curve.field, self.constants) for x in space.neutral]
        elif curve.group.neutral and conversion:
            given = dict(zip(conversion.inputs, curve.group.neutral, strict=True))
            results = evaluate(conversion, curve.field, self.constants | given)
            values = [results[name] for name in conversion.outputs]
        data = [self._F.encode(int(x)) for x in values]
        if FLAG in struct.members:
            data.append(1)
        return table(f"{struct.name}_NEUTRAL", struct, data)

    def differences(self, p: Value, q: Value) -> Sequence[Value]:
        program = differences(self._space)
        assert program
        count = len(self._space.variables)
        given = dict(zip(program.inputs, [*list(p)[:count], *list(q)[:count]], strict=True))
        return Lowering(self._F, program, self.constants).run(given, program.outputs)

    @cached_property
    def _to_affine(self) -> Lowering:
        chosen = self.chosen("to-affine")
        return Lowering(self._F, chosen.formula.program, chosen.constants)

    @property
    def has_denominator(self) -> bool:
        return is_projective(self._space)

    def denominator(self, p: Value) -> Value:
        """What the conversion to affine coordinates inverts."""
        lowering = self._to_affine
        given = dict(zip(lowering.program.inputs, p, strict=False))
        return lowering.run(given, lowering.inversions[0].reads)[0]

    @property
    def _scale_name(self) -> str:
        lowering = self._to_affine
        name = lowering.inversions[0].reads[0]
        for step in reversed(lowering.steps):
            varying = [x for x in step.reads if x not in lowering.constants]
            if step.target == name and step.op is Op.MUL and len(varying) == 1:
                (name,) = varying
        return name

    def scale(self, p: Value) -> Value:
        """The denominator without its constant factors, for testing whether it is zero."""
        given = dict(zip(self._to_affine.program.inputs, p, strict=False))
        return self._to_affine.run(given, [self._scale_name])[0]

    @property
    def scale_place(self) -> int | None:
        """Among a point's variables, if it is one of them."""
        names = self._to_affine.program.inputs
        is_variable = self.has_denominator and self._scale_name in names
        return names.index(self._scale_name) if is_variable else None

    def scaled(self, p: Value, inverse: Value) -> Sequence[Value]:
        """The rest of that conversion."""
        lowering = self._to_affine
        given = dict(zip(lowering.program.inputs, p, strict=False))
        return lowering.run(
            given | {lowering.inversions[0].target: inverse}, lowering.program.outputs
        )
