"""Random curves in a small field, with inputs and true outputs of a claim on each."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from random import Random

from opgen.algebra.field import Element, Field
from opgen.algebra.group import Point
from opgen.algebra.instances import NoInstance, Sampler
from opgen.ir.expression import Expression, value_of
from opgen.ir.formula import Formula
from opgen.search.walk.samples import fingerprint_fields, is_curve

_FAILURES_ALLOWED = 40


@dataclass(frozen=True)
class Function:
    """A rational function of one point, in its model's `coordinates`. It counts as this degree."""

    point: str
    coordinates: tuple[str, ...]
    expression: Expression
    degree: int = 1

    def __hash__(self) -> int:
        return hash(self.point)  # the expression is slow to hash, and a point has few functions


class Curves:
    """`curves[i]` is drawn when it is first asked for. The signs take all their values in turn."""

    def __init__(self, formula: Formula, functions: list[Function]) -> None:
        self._formula, self._functions = replace(formula, conditions=()), functions
        self._rng = Random(0)
        self._curves: list[Curve] = []
        self._choices = count()
        for self._field in fingerprint_fields(formula.characteristic):
            with suppress(ArithmeticError):
                self[0]
                return
        raise ArithmeticError("no curve in a small field meets its assumptions")

    def __getitem__(self, index: int) -> "Curve":
        while len(self._curves) <= index:
            self._curves.append(Curve(self._sampler(self._field), self._functions, self._rng))
        return self._curves[index]

    def _sampler(self, field: Field) -> Sampler:
        names = self._formula.constants.signs
        for _ in range(2 ** len(names)):
            bits = next(self._choices)
            signs = {name: field.integer((-1) ** (bits >> i & 1)) for i, name in enumerate(names)}
            with suppress(NoInstance):
                return Sampler(self._formula, self._rng, field, signs)
        raise ArithmeticError("no curve meets its assumptions")


class Curve:
    def __init__(self, sampler: Sampler, functions: list[Function], rng: Random) -> None:
        self.field, self.constants = sampler.field, sampler.constants
        self._sampler, self._rng = sampler, rng
        self._values: dict[Function, list[Element]] = {function: [] for function in functions}
        self._size = 0
        self._recent: dict[str, list[Point]] = {}

    def values(self, function: Function, size: int) -> list[Element]:
        """At the first `size` inputs."""
        failures = 0
        while self._size < size:
            try:
                self._add_input()
            except ArithmeticError:
                self._recent.clear()
                failures += 1
                if failures > _FAILURES_ALLOWED:
                    raise ArithmeticError("its result is seldom an affine point") from None
        return self._values[function][:size]

    def _add_input(self) -> None:
        formula = self._sampler.formula
        definitions = {str(e.left): e for e in (*formula.givens, *formula.claims)}
        names = dict.fromkeys(name for e in definitions.values() for name in e.names)
        free = [x for x in names if x not in definitions and x not in self.constants]
        points = {name: self._next_point(name) for name in free}
        for _ in definitions:
            for name, equation in definitions.items():
                if set(equation.names) - {*points, *self.constants} == {name}:
                    points[name] = self._sampler.domain.point(equation.right, points)
        lane = [self._value(function, points.get(function.point)) for function in self._values]
        for values, value in zip(self._values.values(), lane, strict=True):
            values.append(value)
        self._size += 1

    def _next_point(self, name: str) -> Point:
        """Adding the last two points is much quicker than solving the curve's equation."""
        group, recent = self._sampler.group, self._recent.setdefault(name, [])
        may_add = len(recent) > 1 and is_curve(group.model)
        recent.append(group.add(*recent[-2:]) if may_add else group.random_point(self._rng))
        return recent[-1]

    def _value(self, function: Function, point: Point) -> Element:
        if point is None:
            raise ZeroDivisionError
        named = dict(zip(function.coordinates, point, strict=True))
        return value_of(function.expression, self.field, self.constants | named)
