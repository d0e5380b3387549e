"""The domain in which claims are proved."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

from opgen.ir.expression import Equation, Expression
from opgen.ir.formula import Formula
from opgen.verify.assumptions import Values, solve
from opgen.verify.fractions import Value
from opgen.verify.group import Group, Point
from opgen.verify.symbols import Symbols


class Unknowns:
    """A `Domain` of rational functions. `divisors` are those that the verdict will list."""

    def __init__(self, formula: Formula, ring: Symbols, constants: Values) -> None:
        self.formula, self.ring, self.constants = formula, ring, constants
        self.maps = {named_map.name: named_map for named_map in formula.maps}
        self.divisors: list[Value] = []

    @cached_property
    def group(self) -> Group:
        assert self.formula.model
        return Group(self.ring, self.formula.model, self.constants)

    def is_zero(self, x: Value) -> bool:
        return self.ring.field.is_zero(x)

    def free(self, name: str) -> Value:
        return self.ring.free(name)

    def solve(
        self, known: Mapping[str, Value], new: Sequence[str], equations: Sequence[Equation]
    ) -> Values:
        """Raises Unmet."""
        return solve(self.ring, known, {name: name for name in new}, conditions=equations)

    def point(self, expression: Expression, points: Mapping[str, Point]) -> Point:
        return self.group.evaluate(expression, points, self.maps)[1]

    @contextmanager
    def listing_divisors(self) -> Iterator[None]:
        recorded = len(self.ring.divisors)
        yield
        self.divisors += self.ring.divisors[recorded:]
