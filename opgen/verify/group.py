"""A model's group law on symbolic points."""

from collections.abc import Mapping
from dataclasses import dataclass

from opgen.ir.claim import combination
from opgen.ir.expression import Expression, value_of
from opgen.ir.model import Map, Model
from opgen.ir.program import Program, evaluate
from opgen.verify.assumptions import Values
from opgen.verify.fractions import Value
from opgen.verify.neutral import affine_neutral
from opgen.verify.polynomials import Undecided
from opgen.verify.symbols import Symbols

# Affine coordinates, or None for a neutral element that has none.
Point = tuple[Value, ...] | None


@dataclass(frozen=True)
class Group:
    ring: Symbols
    model: Model
    constants: Values

    @property
    def neutral(self) -> Point:
        stated = affine_neutral(self.model)
        return tuple(value_of(x, self.ring, self.constants) for x in stated) if stated else None

    def named(self, point: tuple[Value, ...]) -> Values:
        return self.constants | dict(zip(self.model.coordinates, point, strict=True))

    def equal(self, p: Point, q: Point) -> bool:
        return p is q if p is None or q is None else all(map(self.ring.equal, p, q))

    def contains(self, point: Point) -> bool:
        values = self.named(point) if point else {}
        differences = (value_of(e.difference, self.ring, values) for e in self.model.equations)
        return point is None or all(map(self.ring.field.is_zero, differences))

    def negate(self, point: Point) -> Point:
        try:
            return point and self._run(self.model.negation, point)
        except ZeroDivisionError:
            raise Undecided("the model's negation divides by zero here") from None

    def add(self, p: Point, q: Point) -> Point:
        if p is None or q is None:
            return p or q
        try:
            return self._run(self.model.addition, p + q) if p is not q else self._double(p)
        except ZeroDivisionError:
            pass
        if self.equal(p, self.negate(q)):
            return self.neutral
        if self.equal(p, self.neutral) or self.equal(q, self.neutral):
            return q if self.equal(p, self.neutral) else p
        if p is not q and self.equal(p, q):
            return self.add(p, p)
        raise Undecided("the model's law divides by zero on the claimed sum")

    def _double(self, point: tuple[Value, ...]) -> Point:
        return self._run(self.model.doubling, point)

    def multiply(self, scalar: int, point: Point) -> Point:
        if scalar < 0:
            return self.negate(self.multiply(-scalar, point))
        if scalar <= 1:
            return point if scalar else self.neutral
        if scalar % 2:
            # Neighbouring multiples keep the degrees lower than (n - 1)P + P would.
            half = self.multiply(scalar // 2, point)
            return self.add(self.multiply(scalar // 2 + 1, point), half)
        half = self.multiply(scalar // 2, point)
        return self.add(half, half)

    def image(self, named_map: Map, point: Point) -> tuple["Group", Point]:
        target = self
        assert isinstance(named_map.target, Model)
        if named_map.target_parameters or named_map.target.name != self.model.name:
            values = {
                n: value_of(x, self.ring, self.constants) for n, x in named_map.target_parameters
            }
            target = Group(self.ring, named_map.target, values)
        if point is None:
            return target, target.neutral
        try:
            image = tuple(value_of(x, self.ring, self.named(point)) for x in named_map.images)
        except ZeroDivisionError:
            if self.equal(point, self.neutral):
                return target, target.neutral
            raise Undecided(f"the map `{named_map.name}` divides by zero here") from None
        if not target.contains(image):
            raise Undecided(f"the map `{named_map.name}` leaves the curve")
        return target, image

    def evaluate(
        self, side: Expression, points: Mapping[str, Point], maps: Mapping[str, Map]
    ) -> tuple["Group", Point]:
        """One side of a claim, and the group in which it lies."""
        terms = []
        for term, multiple in combination(side).items():
            group, point = self, points[term.point]
            for name in reversed(term.maps):
                group, point = group.image(maps[name], point)
            for sign in term.signs:
                multiple *= 1 if self.constants[sign].coefficient == 1 else -1
            terms.append((group, group.multiply(multiple, point)))
        group, total = terms[0] if terms else (self, self.neutral)
        for other, point in terms[1:]:
            if other.model.name != group.model.name:
                raise Undecided("the claim adds points of different curves")
            total = group.add(total, point)
        return group, total

    def _run(self, law: Program, operands: tuple[Value, ...]) -> tuple[Value, ...]:
        values = evaluate(
            law, self.ring, self.constants | dict(zip(law.inputs, operands, strict=True))
        )
        return tuple(values[name] for name in law.outputs)
