"""Each chosen formula as a function on structs."""

from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any, Generic, TypeVar

from opgen.codegen.lowering.description import describe
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.lowering.structs import FLAG, PlainStructs, Structs
from opgen.codegen.selection.chosen import Proved
from opgen.codegen.selection.coordinates import is_affine
from opgen.codegen.selection.jobs import Job, role_named
from opgen.codegen.selection.selector import Selector
from opgen.ir.formula import Formula, Port
from opgen.ir.operations import Op
from opgen.ir.roles import Role
from opgen.kernels.interface import Kernels
from opgen.low import Routine, Struct, Type, Value, define, member
from opgen.low.emitter import current

_Structs = TypeVar("_Structs", bound=PlainStructs)


class Functions(Generic[_Structs]):
    """On one path's kernels. `defined` has those that were asked for so far."""

    def __init__(self, F: Kernels, structs: _Structs) -> None:
        self.F, self.structs = F, structs
        self.defined: dict[Proved, Routine] = {}

    def of(self, chosen: Proved) -> Routine:
        """From a struct for each input, and then the formula's scalars, to structs."""
        if chosen not in self.defined:
            formula = chosen.formula
            parameters: dict[str, Type] = {p.name: self.structs.of(p.space) for p in formula.inputs}
            parameters |= dict.fromkeys(formula.scalars, self.F.Element)
            name = "_".join(filter(None, ["formula", self.structs.qualifier.lower(), formula.name]))
            self.defined[chosen] = define(
                name.replace("vartime", "vt"),
                parameters,
                lambda *arguments: self.inline(chosen, *arguments),
                doc=describe(chosen),
            )
        return self.defined[chosen]

    def inline(self, chosen: Proved, *arguments: Value) -> Any:
        """The body of `of(chosen)`. A flagged result is infinity where it divides by zero."""
        formula = chosen.formula
        points, scalars = arguments[: len(formula.inputs)], arguments[len(formula.inputs) :]
        given = dict(zip(formula.scalars, scalars, strict=True))
        for port, point in zip(formula.inputs, points, strict=True):
            given |= zip(port.variables, point, strict=False)
        structs = [self._output_struct(formula, port) for port in formula.outputs]
        is_flagged = any(FLAG in struct.members for struct in structs)
        lowering = Lowering(self.F, formula.program, chosen.constants)
        divisors = [step.reads[0] for step in lowering.inversions] if is_flagged else []
        wanted = [*formula.program.outputs, *divisors]
        values = dict(zip(wanted, lowering.run(given, wanted), strict=True))
        flag = self._is_at_infinity(points, [values[x] for x in divisors]) if is_flagged else 0
        results = []
        for struct, port in zip(structs, formula.outputs, strict=True):
            members = [values[name] for name in port.variables]
            results.append(struct(*members, flag) if FLAG in struct.members else struct(*members))
        results += [values[name] for name in formula.scalar_outputs]
        return results[0] if len(results) == 1 else tuple(results)

    def _is_at_infinity(self, points: tuple[Value, ...], divisors: list[Value]) -> Value | int:
        flagged = (p for p in points if isinstance(p.type, Struct) and FLAG in p.type.members)
        bits = [member(point, FLAG) for point in flagged]
        bits += [self.F.is_zero(divisor) for divisor in divisors]
        return reduce(or_, bits) if bits else 0

    def _output_struct(self, formula: Formula, port: Port) -> Struct:
        if formula.shares_model_with(port):
            return self.structs.of(port.space)
        return self.structs.on_other_curve(port.coordinates)


class FormulaFunctions(Functions[Structs]):
    """On a curve, where a formula can be asked for by its role."""

    def __init__(self, selector: Selector, F: Kernels) -> None:
        super().__init__(F, Structs(selector, F))
        self.selector = selector
        self._in_variable_time: dict[Proved, Routine] = {}
        self.machines: dict[Proved, list[Routine]] = {}  # that run a formula from a table

    def run_by(self, machine: Routine, chosen: Proved) -> None:
        self.of(chosen)
        self.machines.setdefault(chosen, []).append(machine)

    @property
    def parameters(self) -> dict[str, object]:
        """What any `.low` file on points may declare."""
        return {
            "F": self.F,
            "Element": self.F.Element,
            "Affine": self.structs.Affine,
            "apply": self.apply,
            "curve": self.selector.curve,
        }

    def apply(self, role: Role | str, *points: Value, to: Struct | None = None) -> Any:
        """The bare formula for a role, on these points. It handles no exceptions.

        The results have the type `to`, or else that of the first operand that is not affine.
        """
        inputs = tuple(self.structs.coordinates_of(point.type) for point in points)
        output = next((space for space in inputs if not is_affine(space)), inputs[0])
        job = Job(role_named(role), inputs, self.structs.coordinates_of(to) if to else output)
        chosen = self.selector.get(job)
        has_table = any(step.op is Op.HALF_TRACE for step in chosen.formula.program.steps)
        if has_table and self.F.half_trace_vartime and current().variable_time:
            return self._with_table(chosen)(*points)
        return self.of(chosen)(*points)

    def _with_table(self, chosen: Proved) -> Routine:
        """In a `_vartime` function, lowering reads a half-trace from a table."""
        if chosen not in self._in_variable_time:
            routine = self.of(chosen)
            self._in_variable_time[chosen] = replace(routine, name=f"{routine.name}_vartime")
            self.run_by(self._in_variable_time[chosen], chosen)
        return self._in_variable_time[chosen]
