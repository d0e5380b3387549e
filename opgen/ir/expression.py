"""Expressions and equations: how models, coordinates, assumptions and claims are stated."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from opgen.errors import Location
from opgen.ir.operations import Op, Ring, T, apply


@dataclass(frozen=True)
class Apply:
    op: Op
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Call:
    """A map, a coordinate or a program, applied to its operands. Only claims hold these."""

    name: str
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Vector:
    """`(a, b)`, or with `weights` the ratio `(a : b)`. Only claims hold these.

    A ratio stays the same when each entry is multiplied by t^weight, for any t but zero.
    """

    operands: tuple["Expression", ...]
    weights: tuple[int, ...] = ()


# A str is a name and an int is a literal.
Expression = str | int | Apply | Call | Vector


@dataclass(frozen=True)
class Equation:
    left: Expression
    right: Expression
    location: Location | None = field(default=None, compare=False)

    @property
    def difference(self) -> Expression:
        return Apply(Op.SUB, (self.left, self.right))

    @property
    def names(self) -> tuple[str, ...]:
        return names_in(self.difference)

    def renamed(self, rename: Callable[[str], Expression]) -> "Equation":
        return Equation(renamed(self.left, rename), renamed(self.right, rename), self.location)


def parts_of(expression: Expression) -> Iterator[Expression]:
    """The expression and everything inside it, left to right."""
    pending = [expression]
    while pending:
        part = pending.pop()
        yield part
        if isinstance(part, Apply | Call | Vector):
            pending.extend(reversed(part.operands))


def names_in(expression: Expression) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part for part in parts_of(expression) if isinstance(part, str)))


def entries(expression: Expression) -> tuple[Expression, ...]:
    """What stands in a vector, or in vectors inside it. Anything else is its own entry."""
    if isinstance(expression, Vector):
        return tuple(entry for operand in expression.operands for entry in entries(operand))
    return (expression,)


def ratios_and_values(side: Expression) -> Iterator[Expression]:
    """`(X : Z)` and `t`, of `((X : Z), t)`."""
    if isinstance(side, Vector) and not side.weights:
        for operand in side.operands:
            yield from ratios_and_values(operand)
    else:
        yield side


def renamed(expression: Expression, rename: Callable[[str], Expression]) -> Expression:
    match expression:
        case str():
            return rename(expression)
        case Apply(op, operands):
            return Apply(op, tuple(renamed(operand, rename) for operand in operands))
        case Call(name, operands):
            return Call(name, tuple(renamed(operand, rename) for operand in operands))
        case Vector(operands, weights):
            return Vector(tuple(renamed(operand, rename) for operand in operands), weights)
        case _:
            return expression


def value_of(expression: Expression, ring: Ring[T], values: Mapping[str, T]) -> T:
    if isinstance(expression, str):
        return values[expression]
    if isinstance(expression, int):
        return ring.integer(expression)
    assert isinstance(expression, Apply), "only claims call maps"
    operands = [x if isinstance(x, int) else value_of(x, ring, values) for x in expression.operands]
    return apply(ring, expression.op, operands)
