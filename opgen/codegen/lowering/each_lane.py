"""Runs formulas on points that lie side by side, one in each lane."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.coordinates import is_affine
from opgen.codegen.selection.jobs import Job, role_named
from opgen.ir.model import Coordinates
from opgen.ir.operations import Op
from opgen.ir.roles import Role
from opgen.kernels.interface import Kernels, Lanes
from opgen.kernels.wide import Wide
from opgen.low import Module, Routine, Struct, Value, define

_IN_ANY_LANES = {Op.COPY, Op.ADD, Op.SUB, Op.NEG, Op.MUL, Op.SQUARE}


class _AsKernels:
    """Lanes in the place of a field's kernels, with each constant in every lane."""

    lanes = None

    def __init__(self, F: Kernels, lanes: Lanes | Wide) -> None:
        self._F, self._lanes = F, lanes

    def __getattr__(self, name: str) -> Any:
        if name in ("ZERO", "ONE"):
            return self.everywhere(getattr(self._F, name))
        return getattr(self._lanes if hasattr(self._lanes, name) else self._F, name)

    def everywhere(self, element: Value) -> Value:
        return self._lanes.pack(*[element] * self._lanes.count)

    def constant(self, name: str, value: int) -> Value:
        return self.everywhere(self._F.constant(name, value))

    def times_constant(self, a: Value, name: str, value: int) -> Value:
        return self._lanes.mul(a, self.constant(name, value))


class EachLane:
    """As `apply`, on structs whose members are lanes. They have no flag for infinity."""

    def __init__(self, context: Context, lanes: Lanes | Wide) -> None:
        self.count, self.percent = lanes.count, lanes.PERCENT
        self._context, self._lanes, self._F = context, lanes, _AsKernels(context.F, lanes)
        self._spaces: dict[Struct, Coordinates] = {}
        self._functions: dict[Chosen, Routine] = {}

    def struct(self, space: Coordinates) -> Struct:
        if space not in self._spaces.values():
            members = dict.fromkeys(space.variables, self._lanes.Element)
            name = f"{self._context.structs.of(space).name}Lanes"
            self._spaces[Struct(name, members, "One point in each lane.")] = space
        return next(struct for struct, own in self._spaces.items() if own == space)

    def everywhere(self, point: Value, space: Coordinates) -> Any:
        return self.struct(space)(*map(self._F.everywhere, list(point)[: len(space.variables)]))

    def packed(self, points: Sequence[Value], space: Coordinates) -> Any:
        columns = list(zip(*points, strict=True))[: len(space.variables)]
        return self.struct(space)(*(self._lanes.pack(*column) for column in columns))

    def unpacked(self, P: Value, to: Struct) -> list[Any]:
        return [to(*lane) for lane in zip(*map(self._lanes.unpack, P), strict=True)]

    def first(self, P: Value, to: Struct) -> Any:
        return self.unpacked(P, to)[0]

    def exchanged(self, P: Value, distance: int) -> Any:
        """Lane i takes the point of lane i ^ distance."""
        assert isinstance(P.type, Struct)
        return P.type(*(self._lanes.exchanged(x, distance) for x in P))

    def select(self, bits: Value, P: Value, Q: Value) -> Any:
        """P in each lane whose bit is 1, and Q in the others."""
        assert self._lanes.select_each and isinstance(P.type, Struct)
        return P.type(*(self._lanes.select_each(bits, a, b) for a, b in zip(P, Q, strict=True)))

    def can(self, role: Role | str, *inputs: Coordinates, to: Coordinates | None = None) -> bool:
        known = _IN_ANY_LANES | ({Op.CUBE} if self._lanes.cube else set())
        chosen = self._context.selector.get(_job(role, inputs, to))
        return all(step.op in known for step in self._lowering(chosen).steps)

    def apply(self, role: Role | str, *points: Value, to: Coordinates | None = None) -> Any:
        spaces = tuple(self._spaces[cast(Struct, point.type)] for point in points)
        chosen = self._context.selector.get(job := _job(role, spaces, to))
        if chosen not in self._functions:
            names = (port.name for port in chosen.formula.inputs)
            parameters = dict(zip(names, map(self.struct, spaces), strict=True))
            body = partial(self._body, chosen, self.struct(job.output))
            doc = f"`{chosen.formula.full_name}`, in each lane."
            self._functions[chosen] = define(
                f"each_lane_{chosen.formula.name}", dict(parameters), body, doc=doc
            )
        return self._functions[chosen](*points)

    def _lowering(self, chosen: Chosen) -> Lowering:
        return Lowering(cast(Kernels, self._F), chosen.formula.program, chosen.constants)

    def _body(self, chosen: Chosen, result: Struct, *points: Value) -> Any:
        program = chosen.formula.program
        given = dict(zip(program.inputs, (x for point in points for x in point), strict=True))
        return result(*self._lowering(chosen).run(given, program.outputs))


def each_lane(context: Context, G: Module) -> EachLane | None:
    """If the path has lanes that can hold these points."""
    lanes = context.F.lanes
    return EachLane(context, lanes) if lanes and lanes.select_each and not G.IS_FLAGGED else None


def _job(role: Role | str, inputs: tuple[Coordinates, ...], to: Coordinates | None) -> Job:
    output = next((space for space in inputs if not is_affine(space)), inputs[0])
    return Job(role_named(role), inputs, to or output)
