"""What is left of a `.low` file once it is specialised: typed expressions, statements, functions.

Expressions have no effects. A call that returns an array, a struct or several results, or that may
fail, is the whole right side of an assignment or a return; so is an `Aggregate`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import TypeAlias

from opgen.errors import Location
from opgen.low.types import NOTHING, Type, is_aggregate

Data: TypeAlias = int | Sequence["Data"]

COMPARISONS = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}  # to opposites


@dataclass(frozen=True, eq=False, slots=True)
class Expression:
    type: Type
    operands: tuple["Expression", ...]


@dataclass(frozen=True, eq=False, slots=True)
class Variable(Expression):
    name: str  # any text; empty for a temporary
    reassigned: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Literal(Expression):
    value: int


@dataclass(frozen=True, eq=False, slots=True)
class Table(Expression):
    name: str
    data: Data
    doc: str


@dataclass(frozen=True, eq=False, slots=True)
class Index(Expression):
    """operands[0][operands[1]]"""


@dataclass(frozen=True, eq=False, slots=True)
class Member(Expression):
    name: str


@dataclass(frozen=True, eq=False, slots=True)
class Operation(Expression):
    """An operator on one or two words, with C's symbol."""

    symbol: str


@dataclass(frozen=True, eq=False, slots=True)
class Cast(Expression):
    pass


@dataclass(frozen=True, eq=False, slots=True)
class Aggregate(Expression):
    """An array or a struct from its parts. With no parts, the zero of any type."""


@dataclass(frozen=True, eq=False, slots=True)
class Call(Expression):
    callee: "Function | Intrinsic"


class Failure(Enum):
    NotCanonical = "an encoding is malformed or out of range"
    NotOnCurve = "a point is not on the curve"
    NotInSubgroup = "a point is outside the subgroup of prime order"
    NoSolution = "the equation has no solution"


@dataclass(frozen=True)
class InMacro(Location):
    """A line of a macro, with the lines that expand it, outermost first."""

    callers: tuple[Location, ...] = ()


def with_callers(location: Location) -> tuple[Location, ...]:
    return (*location.callers, location) if isinstance(location, InMacro) else (location,)


Block: TypeAlias = tuple["Statement", ...]


@dataclass(frozen=True, eq=False, slots=True)
class Statement:
    reads: tuple[Expression, ...] = ()
    writes: tuple[Expression, ...] = ()
    blocks: tuple[Block, ...] = ()
    location: Location | None = None


class Assign(Statement):
    """writes = reads[0]"""


class Store(Statement):
    """reads[0] calls a function or an intrinsic that writes into its first operand."""


class If(Statement):
    """blocks[0] if reads[0], else blocks[1]."""


class Loop(Statement):
    """blocks[0], until it leaves."""


class Return(Statement):
    """Returns `reads`, or all the results of the one call there."""


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class For(Statement):
    """blocks[0] for writes[0] from reads[0] up to reads[1], or over the same values downwards."""

    step: int = 1
    descending: bool = False


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Jump(Statement):
    keyword: str


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Fail(Statement):
    failure: Failure


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Comment(Statement):
    text: str


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Declare(Statement):
    """Comes just before the statement that first assigns the whole variable."""

    variable: Variable
    mutable: bool


class Inlining(Enum):
    FREE = "free"
    ALWAYS = "always"
    NEVER = "never"


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    parameters: tuple[Variable, ...]
    results: tuple[Type, ...]
    body: Block = field(repr=False)
    doc: str = ""
    inlining: Inlining = Inlining.FREE
    fallible: bool = False
    public_parameters: frozenset[Variable] = frozenset()
    public_result: bool = False
    stores: bool = False  # into its first parameter; it then has no results

    @property
    def variable_time(self) -> bool:
        return self.name.endswith("_vartime")


# Parameter types that only intrinsics have.
IMMEDIATE = Type()
WORD_ARRAY = Type()


@dataclass(frozen=True, eq=False)
class Intrinsic:
    """A primitive, which printers spell and the evaluator runs by its meaning.

    `meaning` takes the operands' types, and gives a function that computes the same. There a vector
    is the array of its lanes, an immediate is a `size`, and a store returns the changed array.
    """

    name: str
    parameters: tuple[Variable, ...]
    results: tuple[Type, ...]
    meaning: Callable[[tuple[Type, ...]], Function] = field(repr=False)
    doc: str = ""
    stores: bool = False
    public_result: bool = False
    fallible: bool = False
    needs: tuple["Intrinsic", ...] = ()  # those that its printed body calls


def returns_directly(callee: Function | Intrinsic) -> bool:
    """Whether a call to it may stand inside an expression."""
    results = callee.results
    return len(results) == 1 and not is_aggregate(results[0]) and not callee.fallible


def call(callee: Function | Intrinsic, arguments: Sequence[Expression]) -> Call:
    result = callee.results[0] if len(callee.results) == 1 else NOTHING
    return Call(result, tuple(arguments), callee)


def may_fail(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.callee.fallible


def root(place: Expression) -> Expression:
    """The variable or table of which this is an element or a member."""
    while isinstance(place, Index | Member):
        place = place.operands[0]
    return place


def subexpressions(*expressions: Expression) -> list[Expression]:
    found = list(expressions)
    for expression in found:
        found += expression.operands
    return found


def variables(*expressions: Expression) -> list[Variable]:
    return [e for e in subexpressions(*expressions) if isinstance(e, Variable)]


def statements(block: Block) -> Iterator[Statement]:
    """Every statement, nested ones included, in the order of the text."""
    for statement in block:
        yield statement
        for inner in statement.blocks:
            yield from statements(inner)


def with_operands(expression: Expression, operands: Sequence[Expression]) -> Expression:
    return replace(expression, operands=tuple(operands))
