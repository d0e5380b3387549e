"""All that an algorithm sees of one curve on one CPU path."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from operator import or_
from pathlib import Path
from typing import Any

from opgen.algebra.group import Point
from opgen.codegen.lowering.description import describe
from opgen.codegen.lowering.encoding import load_encoding
from opgen.codegen.lowering.points import load_points
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.selection.book import FormulaBook, Job, is_projective
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.derived import is_affine, same_coordinates
from opgen.codegen.selection.workload import WINDOWED, Workload, best_coordinates, job
from opgen.ir.formula import Port, PortSpace
from opgen.ir.model import Coordinates, Tower
from opgen.ir.notation import format_equation
from opgen.low import Module, Routine, Struct, Type, Value, define, load, member, table, u32

FLAG = "infinity"


class Context:
    """`F` is the field's kernels. docs/adding-an-algorithm.md explains the rest."""

    def __init__(self, book: FormulaBook, F: Any) -> None:
        self.book = book
        self.curve = book.curve
        self.F = F
        self.functions: dict[Chosen, Routine] = {}
        self._spaces: dict[Struct, PortSpace] = {}
        self._foreign: dict[PortSpace, Struct] = {}
        self._points: dict[Struct, Module] = {}

    def load(
        self,
        *files: Path,
        prefix: str = "",
        offered: Mapping[str, object] | None = None,
        **parameters: object,
    ) -> Module:
        """`.low` files that may declare F, Element, S, Scalar, A, Affine, apply and curve."""
        shared = {"S": self.scalars, "Scalar": self.scalars.Scalar, "A": self.points("affine")}
        offered = {**self.basic_plan, **shared, **(offered or {})}
        return load(*files, prefix=prefix, offered=offered, **parameters)

    @cached_property
    def basic_plan(self) -> dict[str, object]:
        Affine = self.type_of(self.book.affine)
        names = {"F": self.F, "Element": self.F.Element, "Affine": Affine}
        return names | {"apply": self.apply, "curve": self.curve}

    @cached_property
    def scalars(self) -> Module:
        return load(Path(__file__).with_name("scalar.low"), prefix="scalar_", n=self.curve.order)

    @cached_property
    def encoding(self) -> Module:
        return load_encoding(self)

    @cached_property
    def main(self) -> Coordinates:
        """The coordinates of the public type `Point`."""
        return best_coordinates(self.book, WINDOWED)

    def points(self, wanted: str | Workload = WINDOWED) -> Module:
        """The functions of `points.low`, in named coordinates or in the best for a workload."""
        book = self.book
        space = (
            book.coordinates(wanted) if isinstance(wanted, str) else best_coordinates(book, wanted)
        )
        struct = self.type_of(space)
        if struct not in self._points:
            self._points[struct] = load_points(self, space)
        return self._points[struct]

    def price(self, operation: str, points: Module) -> float:
        """Of one operation of a workload, in products."""
        return self.book.price(job(self.book, operation, points.space))

    def apply(self, role: str, *points: Value, to: Struct | None = None) -> Any:
        """The bare formula for a role or signature, on these points. It handles no exceptions.

        The results have the type `to`, or else that of the first operand that is not affine.
        """
        return self.function(self.book.get(self.job(role, [p.type for p in points], to)))(*points)

    def job(self, role: str, operands: Sequence[Struct], to: Struct | None = None) -> Job:
        inputs = tuple(map(self.space_of, operands))
        output = next((space for space in inputs if not is_affine(space)), inputs[0])
        return Job(role, inputs, self.space_of(to) if to else output)

    def space_of(self, struct: Struct) -> Coordinates:
        space = self._spaces[struct]
        assert isinstance(space, Coordinates)
        return space

    def type_of(self, space: PortSpace, tower_name: str = "") -> Struct:
        """One struct serves all coordinates that represent points alike."""
        for struct, known in self._spaces.items():
            if same_coordinates(known, space):
                return struct
        if isinstance(space, Coordinates) and not is_affine(space):
            is_main = same_coordinates(space, self.main)
            struct = self._struct(self.main if is_main else space, "Point" if is_main else "")
        else:
            struct = self._struct(space, "Affine" if space.model else tower_name)
        twins = (x for x in self.book.systems.values() if same_coordinates(x, space))
        self._spaces[struct] = next(twins, space)
        return struct

    def _struct(self, space: PortSpace, name: str, may_flag: bool = True) -> Struct:
        name = name or "".join(map(str.capitalize, re.split(r"\W+", space.name)))
        if isinstance(space, Tower):
            parts = dict.fromkeys(space.variables_of("C"), self.F.Element)
            return Struct(name, parts, f"An element of {space.title or space.name}.")
        members: dict[str, Type] = dict.fromkeys(space.variables, self.F.Element)
        relations = ", ".join(map(format_equation, space.relations))
        doc = f"A point in {space.name} coordinates{': ' * bool(relations)}{relations}."
        if may_flag and self.curve.group.neutral is None and not is_projective(space):
            members[FLAG] = u32
            doc += f" `{FLAG}` is 1 for the point at infinity, and else 0."
        return Struct(name, members, doc)

    def constant(self, name: str, point: Point, doc: str = "") -> Value:
        """An affine point as a named constant."""
        Affine = self.type_of(self.book.affine)
        coordinates = map(int, point) if point else [0] * len(self.book.affine.variables)
        flag = [int(point is None)] * (FLAG in Affine.members)
        return table(name, Affine, [*map(self.F.encode, coordinates), *flag], doc)

    def function(self, chosen: Chosen) -> Routine:
        """The formula as a function from a struct for each input, then its scalars, to structs."""
        if chosen not in self.functions:
            formula = chosen.formula
            parameters: dict[str, Type] = {p.name: self.type_of(p.space) for p in formula.inputs}
            parameters |= dict.fromkeys(formula.scalars, self.F.Element)
            self.functions[chosen] = define(
                f"formula_{formula.name}".replace("vartime", "vt"),
                parameters,
                lambda *arguments: self.inline(chosen, *arguments),
                doc=describe(chosen),
            )
        return self.functions[chosen]

    def inline(self, chosen: Chosen, *arguments: Value) -> Any:
        """The body of `function(chosen)`. A flagged result is infinity where it divides by zero."""
        formula = chosen.formula
        points, scalars = arguments[: len(formula.inputs)], arguments[len(formula.inputs) :]
        given = dict(zip(formula.scalars, scalars, strict=True))
        for port, point in zip(formula.inputs, points, strict=True):
            given |= zip(port.variables, point, strict=False)
        structs = [self._output_type(chosen, port) for port in formula.outputs]
        is_flagged = any(FLAG in struct.members for struct in structs)
        lowering = Lowering(self.F, formula.program, chosen.constants)
        divisors = [step.reads[0] for step in lowering.inversions] if is_flagged else []
        wanted = [*formula.program.outputs, *divisors]
        values = dict(zip(wanted, lowering.run(given, wanted), strict=True))
        flags = [member(point, FLAG) for point in points if FLAG in point.type.members]
        flags += [self.F.is_zero(values[name]) for name in divisors]
        flag = [reduce(or_, flags) if flags and is_flagged else 0]
        results = [
            struct(*(values[name] for name in port.variables), *flag * (FLAG in struct.members))
            for struct, port in zip(structs, formula.outputs, strict=True)
        ]
        return results[0] if len(results) == 1 else tuple(results)

    def _output_type(self, chosen: Chosen, port: Port) -> Struct:
        space = port.space
        if chosen.formula.shares_model_with(port):
            return self.type_of(space)
        if space not in self._foreign:
            name = "".join(
                map(str.capitalize, re.split(r"\W+", f"{space.family.name} {space.name}"))
            )
            self._foreign[space] = self._struct(space, name, may_flag=False)
        return self._foreign[space]
