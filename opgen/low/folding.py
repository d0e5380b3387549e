"""Shortens straight-line code: a value that is only passed on is written where it is read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from opgen.low import tree
from opgen.low.tree import Assign, Expression, Statement, Variable
from opgen.low.types import Vector, is_aggregate

_MOST_CALLS = 3  # in one statement; more would not fit a line


def renewed(block: Iterable[Statement], mentions: Counter[Variable]) -> list[Statement]:
    """A vector that no other block mentions becomes a new variable with each new value."""
    statements = list(block)
    flat = (s for s in statements if not s.blocks)
    here = Counter(v for s in flat for v in tree.variables(*s.reads, *s.writes))
    own = {
        v for v in here if v.reassigned and isinstance(v.type, Vector) and here[v] == mentions[v]
    }
    names: dict[Expression, Expression] = {}
    for i, statement in enumerate(statements if own else ()):
        # One that is read before it is written comes from the last pass of a loop.
        own -= {v for v in tree.variables(*statement.reads) if v not in names}
        reads = tuple(substituted(x, names) for x in statement.reads)
        names |= {v: Variable(v.type, (), v.name) for v in own.intersection(statement.writes)}
        writes = tuple(substituted(x, names) for x in statement.writes)
        statements[i] = replace(statement, reads=reads, writes=writes)
    return statements


def folded(block: Iterable[Statement], reads: Counter[Variable]) -> list[Statement]:
    """`reads` counts those of each variable that is written once, in the whole function."""
    result: dict[Statement, None] = {}
    waiting: dict[Expression, Statement] = {}
    readers: dict[Expression, list[Expression]] = {}  # the waiting values that a write spoils
    for statement in block:
        if statement.blocks:
            waiting.clear()
        room, values = _MOST_CALLS - _calls(*statement.reads), dict[Expression, Expression]()
        for variable, count in Counter(tree.variables(*statement.reads)).items():
            if definition := waiting.get(variable):
                (value,) = definition.reads
                if (calls := _calls(value)) <= max(room, 0):
                    room, values[variable] = room - calls, value
                    reads[variable] -= count
                    if not reads[variable]:
                        del result[definition]
        if values:
            statement = replace(
                statement, reads=tuple(substituted(x, values) for x in statement.reads)
            )
        for place in statement.writes:
            for spoilt in readers.pop(tree.root(place), ()):
                waiting.pop(spoilt, None)
        if _is_passed_on(statement, reads):
            waiting[statement.writes[0]] = statement
            for variable in tree.variables(*statement.reads):
                readers.setdefault(variable, []).append(statement.writes[0])
        result[statement] = None
    return list(result)


def _is_passed_on(statement: Statement, reads: Counter[Variable]) -> bool:
    """A vector or a stored word that is read once, or a stored vector however often."""
    match statement:
        case Assign((value,), (Variable() as x,)) if reads[x] and not is_aggregate(x.type):
            is_stored = isinstance(value, tree.Member | tree.Index) and not _calls(value)
            if isinstance(x.type, Vector) and not isinstance(value, tree.Aggregate):
                return is_stored or (reads[x] == 1 and not tree.may_fail(value))
            return is_stored and reads[x] == 1
    return False


def _calls(*expressions: Expression) -> int:
    return sum(isinstance(x, tree.Call) for x in tree.subexpressions(*expressions))


def substituted(expression: Expression, values: Mapping[Expression, Expression]) -> Expression:
    if expression in values:
        return substituted(values[expression], values)
    operands = tuple(substituted(x, values) for x in expression.operands)
    return (
        expression if operands == expression.operands else tree.with_operands(expression, operands)
    )
