"""The struct that holds a point in each system of coordinates, or an element of a tower."""

import re
from functools import cached_property

from opgen.algebra.group import Point
from opgen.codegen.selection.coordinates import is_affine, is_projective, same_coordinates
from opgen.codegen.selection.selector import Selector
from opgen.codegen.selection.workload import WINDOWED, best_coordinates
from opgen.ir.formula import PortSpace
from opgen.ir.model import Coordinates, Tower
from opgen.ir.notation import format_equation
from opgen.kernels.interface import Kernels
from opgen.low import Data, Struct, Type, Value, table, u32

FLAG = "infinity"  # the member that marks a neutral element which the coordinates cannot hold


class PlainStructs:
    """Each has the variables of its coordinates or its tower, and no flag."""

    def __init__(self, F: Kernels) -> None:
        self._F = F
        self.qualifier = F.Element.name.removesuffix("Element")  # such as Lazy
        self._plain: dict[PortSpace, Struct] = {}

    def of(self, space: PortSpace) -> Struct:
        return self._plain_struct(space, _type_name(space.name))

    def on_other_curve(self, space: Coordinates) -> Struct:
        """For the result of a map to another model."""
        return self._plain_struct(space, _type_name(f"{space.model.name} {space.name}"))

    def _plain_struct(self, space: PortSpace, name: str) -> Struct:
        if isinstance(space, Tower):
            variables, doc = space.variables_of("C"), f"An element of {space.title or space.name}."
        else:
            variables, doc = space.variables, _description(space)
        struct = Struct(name, dict.fromkeys(variables, self._F.Element), doc)
        return self._plain.setdefault(space, struct)


class Structs(PlainStructs):
    """One struct serves all coordinates that represent points alike."""

    def __init__(self, selector: Selector, F: Kernels) -> None:
        super().__init__(F)
        self._selector = selector
        self._spaces: dict[Struct, PortSpace] = {}
        self.Affine = self.of(selector.affine)

    @cached_property
    def main(self) -> Coordinates:
        """The coordinates of the public type `Point`."""
        return best_coordinates(self._selector, WINDOWED)

    @cached_property
    def generator(self) -> Value:
        doc = "The generator of the subgroup of prime order."
        return self.constant("GENERATOR", self._selector.curve.generator, doc)

    def of(self, space: PortSpace, tower_name: str = "") -> Struct:
        for struct, known in self._spaces.items():
            if same_coordinates(known, space):
                return struct
        if isinstance(space, Tower):
            struct = self._plain_struct(space, tower_name or _type_name(space.name))
        elif is_affine(space):
            struct = self._for_points(space, "Affine")
        elif same_coordinates(space, self.main):
            struct = self._for_points(self.main, "Point")
        else:
            struct = self._for_points(space, _type_name(space.name))
        alike = (x for x in self._selector.systems.values() if same_coordinates(x, space))
        self._spaces[struct] = next(alike, space)
        return struct

    def coordinates_of(self, struct: Type) -> Coordinates:
        space = self._spaces.get(struct) if isinstance(struct, Struct) else None
        assert isinstance(space, Coordinates), f"`{struct}` holds no point"
        return space

    def constant(self, name: str, point: Point, doc: str = "") -> Value:
        """An affine point as a named constant."""
        return table(name, self.Affine, self.affine_data(point), doc)

    def affine_data(self, point: Point) -> list[Data]:
        integers = map(int, point) if point else [0] * len(self._selector.affine.variables)
        data = [self._F.encode(x) for x in integers]
        return [*data, int(point is None)] if FLAG in self.Affine.members else data

    def _for_points(self, space: Coordinates, name: str) -> Struct:
        members: dict[str, Type] = dict.fromkeys(space.variables, self._F.Element)
        doc = _description(space)
        if self._selector.curve.group.neutral is None and not is_projective(space):
            members[FLAG] = u32
            doc += f" `{FLAG}` is 1 for the point at infinity, and else 0."
        return Struct(self.qualifier + name, members, doc)


def _type_name(words: str) -> str:
    return "".join(word.capitalize() for word in re.split(r"\W+", words))


def _description(space: Coordinates) -> str:
    relations = ", ".join(map(format_equation, space.relations))
    text = f"A point in {space.name} coordinates"
    return f"{text}: {relations}." if relations else f"{text}."
