"""The domain in which claims are tested."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from random import Random

from opgen.algebra.field import Element, Field
from opgen.algebra.group import Group, Point
from opgen.algebra.solver import System, Values
from opgen.ir.claim import combination
from opgen.ir.expression import Equation, Expression
from opgen.ir.formula import Formula


class Numbers:
    """A `Domain` of the elements of one finite field."""

    def __init__(self, formula: Formula, field: Field, constants: Values, rng: Random) -> None:
        self.formula, self.ring, self.constants, self.rng = formula, field, constants, rng
        self.maps = {named_map.name: named_map for named_map in formula.maps}

    @cached_property
    def group(self) -> Group:
        assert self.formula.model
        return Group(self.formula.model, self.ring, self.constants)

    def is_zero(self, x: Element) -> bool:
        return not x

    def free(self, name: str) -> Element:
        return self.ring.random(self.rng)

    def solve(
        self, known: Mapping[str, Element], new: Sequence[str], equations: Sequence[Equation]
    ) -> Values:
        """Raises Unsolved."""
        return System(new, equations).solve(self.ring, known, self.rng, attempts=16)

    def point(self, expression: Expression, points: Mapping[str, Point]) -> Point:
        return self.group_and_point(expression, points)[1]

    def group_and_point(
        self, expression: Expression, points: Mapping[str, Point], source: Group | None = None
    ) -> tuple[Group, Point]:
        """One side of a claim, with the group that it lies in; may raise ArithmeticError."""
        group = source = source or self.group
        total = source.neutral
        for index, (term, multiple) in enumerate(combination(expression).items()):
            group, point = source, points[term.point]
            for name in reversed(term.maps):
                group, point = group.image(self.maps[name], point, self.constants)
            for sign in term.signs:
                multiple *= 1 if self.constants[sign] == 1 else -1
            point = group.multiply(multiple, point)
            total = group.add(total, point) if index else point
        return group, total

    def listing_divisors(self) -> AbstractContextManager[None]:
        return nullcontext()
