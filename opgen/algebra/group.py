"""The group of points of one curve, from its model's affine law."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from operator import not_
from random import Random

from opgen.algebra.field import Element, Field
from opgen.algebra.laws import Laws
from opgen.algebra.solver import System, Unsolved, holds
from opgen.ir.expression import value_of
from opgen.ir.model import Map, Model

# Affine coordinates, or None for a neutral element that has none.
Point = tuple[Element, ...] | None

_TRANSLATIONS = 20
_REMEMBERED_POINTS = 8


class Group:
    """A model with values for its parameters. The law is complete.

    Only a result that is neither affine nor neutral, as some models have, raises ArithmeticError.
    """

    def __init__(self, model: Model, field: Field, constants: Mapping[str, Element]) -> None:
        self.model = model
        self.field = field
        self.parameters = {name: constants[name] for name in model.constants.names}
        # P, 2P, 4P, ... as far as they were needed: the same few points are multiplied often.
        self._doublings = lru_cache(_REMEMBERED_POINTS)(lambda point: [point])
        self._laws = Laws(model, field, not_, self.parameters)

    @cached_property
    def neutral(self) -> Point:
        """As the model states it, or else as its law gives it."""
        if self.model.neutral or self.model.weierstrass:
            return self._laws.values(self.model.neutral or ()) or None
        rng = Random(0)
        with suppress(Unsolved):
            for _ in range(_TRANSLATIONS):
                with suppress(ArithmeticError):
                    return self._laws.neutral(self.random_point(rng))
        return None

    def named(self, point: tuple[Element, ...]) -> dict[str, Element]:
        """The parameters and the point's coordinates, by the model's names."""
        return self.parameters | dict(zip(self.model.coordinates, point, strict=True))

    def contains(self, point: Point) -> bool:
        if point is None:
            return self.neutral is None
        return all(holds(e, self.field, self.named(point)) for e in self.model.equations)

    def random_point(self, rng: Random) -> tuple[Element, ...]:
        system = System(self.model.coordinates, self.model.equations)
        values = system.solve(self.field, self.parameters, rng)
        return tuple(values[name] for name in self.model.coordinates)

    def negate(self, point: Point) -> Point:
        return point and self._laws.negate(point)

    def add(self, p: Point, q: Point) -> Point:
        try:
            return self._add_directly(p, q)
        except ZeroDivisionError:
            return self._add_by_translation(p, q)

    def subtract(self, p: Point, q: Point) -> Point:
        return self.add(p, self.negate(q))

    def multiply(self, scalar: int, point: Point) -> Point:
        if scalar <= 0:
            return self.multiply(-scalar, self.negate(point)) if scalar else self.neutral
        doublings, total = self._doublings(point), self.neutral
        for position, digit in enumerate(_non_adjacent_form(scalar)):
            if position == len(doublings):
                doublings.append(self.add(doublings[-1], doublings[-1]))
            if digit:
                total = (self.add if digit > 0 else self.subtract)(total, doublings[position])
        return total

    def image(
        self, named_map: Map, point: Point, constants: Mapping[str, Element]
    ) -> tuple["Group", Point]:
        """The map's target, and the point's image there. `constants` hold the map's own."""
        known, target = {**constants, **self.parameters}, self
        assert isinstance(named_map.target, Model)
        if named_map.target_parameters or named_map.target.name != self.model.name:
            values = {n: value_of(x, self.field, known) for n, x in named_map.target_parameters}
            target = Group(named_map.target, self.field, values)
        if point is None or point == self.neutral:
            return target, target.neutral
        known |= self.named(point)
        return target, tuple(value_of(x, self.field, known) for x in named_map.images)

    def _add_directly(self, p: Point, q: Point) -> Point:
        if p is None or p == self.neutral:
            return q
        if q is None or q == self.neutral:
            return p
        try:
            return self._laws.double(p) if p == q else self._laws.add(p, q)
        except ZeroDivisionError:
            if q != self.negate(p):
                raise
            return self.neutral

    def _add_by_translation(self, p: Point, q: Point) -> Point:
        """(p + r) + (q - r) avoids the pairs on which the law is silent."""
        rng = Random(0)
        for _ in range(_TRANSLATIONS):
            r = self.random_point(rng)
            try:
                left, right = self._add_directly(p, r), self._add_directly(q, self.negate(r))
                return self._add_directly(left, right)
            except ZeroDivisionError:
                continue
        raise ZeroDivisionError("the sum is not an affine point")


def _non_adjacent_form(scalar: int) -> Iterator[int]:
    """Digits from -1 to 1, lowest first, of which about a third are not 0."""
    while scalar:
        digit = 2 - scalar % 4 if scalar % 2 else 0
        yield digit
        scalar = (scalar - digit) // 2
