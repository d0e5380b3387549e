"""A curve's Weierstrass form, with the arithmetic that deriving a subgroup test needs."""

from dataclasses import dataclass
from random import Random

from opgen.algebra.curve import Curve
from opgen.algebra.field import Element, Field
from opgen.algebra.group import Group
from opgen.algebra.polynomials import roots
from opgen.codegen.selection.models import in_library_model
from opgen.ir.expression import value_of
from opgen.ir.model import Map, Model
from opgen.library import library

Point = tuple[Element, Element] | None

_POINTS_DRAWN = 64


@dataclass(frozen=True)
class Weierstrass:
    """y^2 + a1*x*y + a3*y = x^3 + a2*x^2 + a4*x + a6."""

    a1: Element
    a2: Element
    a3: Element
    a4: Element
    a6: Element

    @property
    def field(self) -> Field:
        return self.a1.field

    def slope(self, p: tuple[Element, Element], q: tuple[Element, Element]) -> Element | None:
        """Of the chord or the tangent; None if that is vertical."""
        (x1, y1), (x2, y2) = p, q
        if x1 != x2:
            return (y2 - y1) / (x2 - x1)
        if bottom := y1 + y2 + self.a1 * x1 + self.a3:
            return (3 * x1 * x1 + 2 * self.a2 * x1 + self.a4 - self.a1 * y1) / bottom
        return None

    def add(self, p: Point, q: Point) -> Point:
        if p is None or q is None:
            return p or q
        if (slope := self.slope(p, q)) is None:
            return None
        x = slope * (slope + self.a1) - self.a2 - p[0] - q[0]
        return x, slope * (p[0] - x) - p[1] - self.a1 * x - self.a3

    def multiply(self, k: int, point: Point) -> Point:
        total = None
        for bit in f"{k:b}":
            total = self.add(total, total)
            total = self.add(total, point) if bit == "1" else total
        return total

    def multiples(self, point: Point) -> list[Point]:
        """All of them, starting with the neutral element."""
        found: list[Point] = [None]
        while following := self.add(found[-1], point):
            found.append(following)
        return found

    def part(self, size: int, count: int) -> tuple[list[Point], Point]:
        """Of `count` points, the subgroup whose `size` is prime to its index.

        With it comes a point that is not neutral, and whose order is prime to `size`.
        """
        rng, other = Random(0), None
        subgroup: list[Point] = [None]
        for _ in range(_POINTS_DRAWN):
            x = self.field.random(rng)
            right = ((x + self.a2) * x + self.a4) * x + self.a6
            for y in roots([-right, self.a1 * x + self.a3, self.field.one])[:1]:
                other = other or self.multiply(size, (x, y))
                line = self.multiples(self.multiply(count // size, (x, y)))
                subgroup = list(dict.fromkeys(self.add(p, q) for q in line for p in subgroup))
            if other and len(subgroup) == size:
                return subgroup, other
        raise ArithmeticError("the points drawn do not generate the group")


def weierstrass_form(curve: Curve) -> tuple[list[tuple[Map, Group]], Weierstrass]:
    """With the library's maps that lead to it, each with the group it starts in.

    Raises ArithmeticError if there are none.
    """
    known = None if curve.weierstrass else in_library_model(curve)
    group, path = (known or curve).group, list[tuple[Map, Group]]()
    maps = [x for x in library().all_definitions() if isinstance(x, Map)]
    while group.model.weierstrass is None:
        visited = [group.model, *(earlier.model for _, earlier in path)]
        onward = (x for x in maps if x.source == group.model and x.target not in visited)
        step = next((x for x in onward if not x.own_constants.names), None)
        if step is None or not isinstance(step.target, Model):
            raise ArithmeticError("no map leads to a Weierstrass curve")
        path.append((step, group))
        group = group.image(step, None, {})[0]
    coefficients = (value_of(a, curve.field, group.parameters) for a in group.model.weierstrass)
    return path, Weierstrass(*coefficients)
