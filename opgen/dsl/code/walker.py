"""Follows a function statement by statement, with symbols for its field elements.

This much is the same in C and Rust; `c.py` and `rust.py` add each language's own syntax.
"""

import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from tree_sitter import Node

from opgen.dsl.assignments import MAX_STEPS
from opgen.dsl.code import memory
from opgen.dsl.code.memory import (
    Element,
    Initial,
    NoSuchPartError,
    Place,
    Pointer,
    Record,
    Unreadable,
    Value,
    Variable,
)
from opgen.dsl.code.source import Source, children, descendants, first_line, last_line, text_of
from opgen.dsl.code.trace import Trace
from opgen.errors import InputError
from opgen.ir.expression import Expression

MAX_STATEMENTS = 100_000
LEAVE_OUT = "give the lines of plain arithmetic alone, as in `--lines 10-42`"
_TWO_LEVELS = (
    "give `--inline NAME` for a call on whole structures, or `--op` for one that opens them"
)
_INTEGER_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BRANCHES = ("compound_statement", "block", "else_clause", "preproc_else", "preproc_elif")


@dataclass
class Frame:
    function: Node
    scopes: list[dict[str, Variable]] = field(default_factory=lambda: [{}])


class Returned(Exception):
    def __init__(self, value: Value | None) -> None:
        self.value = value


class _PastLastLine(Exception):
    pass


class Walker(ABC):
    def __init__(self, source: Source, lines: Sequence[range]) -> None:
        self.source, self.lines, self.trace = source, lines, Trace()
        self.frames: list[Frame] = []
        self.arguments: list[Variable] = []  # what the function's caller sees
        self.last_stores: dict[Place, Node] = {}
        self._globals: dict[str, Variable] = {}
        self._statements = 0

    @abstractmethod
    def bind_parameters(self, function: Node, arguments: Sequence[Node] | None) -> Frame:
        """A frame for a call on `arguments`, or for the outermost function."""

    @abstractmethod
    def execute(self, node: Node) -> None: ...

    @abstractmethod
    def declare_unread(self, node: Node) -> None:
        """If `--lines` leaves out a declaration, its variables become inputs."""

    @abstractmethod
    def value(self, node: Node) -> Value: ...

    @abstractmethod
    def place(self, node: Node) -> Place: ...

    def walk(self, function: Node) -> Value | None:
        """What it returns. Its frame stays, as it was after the last line."""
        self.frames.append(self.bind_parameters(function, None))
        with suppress(_PastLastLine):
            return self.run_body(function)
        return None

    def run_body(self, function: Node) -> Value | None:
        body = function.child_by_field_name("body")
        try:
            self.run_all(children(body) if body else [])
        except Returned as returned:
            return returned.value
        return None

    def run_all(self, statements: Sequence[Node]) -> None:
        for statement in statements:
            self._statements += 1
            if self._statements > MAX_STATEMENTS or len(self.trace) > MAX_STEPS:
                cause = f"the function runs over {MAX_STATEMENTS} statements or {MAX_STEPS} steps"
                raise self.source.error(statement, cause, "import a smaller one")
            if self._is_chosen(statement):
                self._run(statement)
            else:
                self._pass_over(statement)

    def _is_chosen(self, node: Node) -> bool:
        if not self.lines or len(self.frames) > 1:
            return True
        return any(first_line(node) in span and last_line(node) in span for span in self.lines)

    def _run(self, statement: Node) -> None:
        if statement.has_error:
            broken = next((x for x in descendants(statement) if x.is_error or x.is_missing), None)
            remedy = f"if it is a macro's, import the output of `cc -E`; or {LEAVE_OUT}"
            raise self.source.error(broken or statement, "this does not parse", remedy)
        try:
            self.execute(statement)
        except NoSuchPartError:
            cause = "this takes a member of a field element, or one that was never set"
            raise self.source.error(statement, cause, _TWO_LEVELS) from None

    def _pass_over(self, node: Node) -> None:
        """Chosen lines may stand inside a branch, which is then taken."""
        if first_line(node) >= max(span.stop for span in self.lines):
            raise _PastLastLine
        if not any(first_line(node) < s.stop and s.start <= last_line(node) for s in self.lines):
            self.declare_unread(node)
        elif node.type in _BRANCHES or node.type.startswith("preproc_if"):
            guard = [node.child_by_field_name(name) for name in ("name", "condition")]
            self.run_all([child for child in children(node) if child not in guard])
        elif blocks := [x for x in descendants(node, _BRANCHES) if x.type in _BRANCHES]:
            self.run_all(blocks)
        else:
            remedy = f"give all of lines {first_line(node)}-{last_line(node)}, or none"
            raise self.source.error(node, "`--lines` cuts this statement in two", remedy)

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.frames[-1].scopes.append({})
        yield
        self.frames[-1].scopes.pop()  # not after a `return`, whose variables may be needed

    def declare(self, variable: Variable) -> Place:
        self.frames[-1].scopes[-1][variable.name] = variable
        return Place(variable)

    def is_local(self, name: str) -> bool:
        return any(name in scope for scope in self.frames[-1].scopes)

    def named(self, name: str) -> Place:
        for scope in reversed(self.frames[-1].scopes):
            if name in scope:
                return Place(scope[name])
        if name not in self._globals:
            self._globals[name] = Variable(name, is_given=True, is_constant=True)
            if (number := self.source.integer(name)) is not None:
                self._globals[name].value = number
        return Place(self._globals[name])

    def holding(self, value: Value) -> Place:
        """A place for a value that stands in none."""
        variable = Variable("t")
        variable.value = self.trace.computed(value)
        return Place(variable)

    def assign(self, place: Place, value: Value, node: Node) -> None:
        if place.variable.is_constant:
            cause = f"this writes to `{place.variable.name}`, which is a global or `const`"
            raise self.source.error(node, cause, "if the result is not first, say so with `--op`")
        memory.store(place, self.trace.computed(value, place))
        self.last_stores[place] = node
        if isinstance(value, Element):
            self.trace.results[place] = None

    def element(self, value: Value, node: Node) -> Expression:
        match value:
            case Element(expression):
                return expression
            case Pointer(place):
                return self.element(memory.load(memory.pointed_to(place)), node)
            case Unreadable(error):
                raise error
            case Initial(place) if place.variable.is_given and not place.variable.is_integer:
                if any(place.holds(other) or other.holds(place) for other in self.trace.inputs):
                    cause = f"`{place.variable.name}` is used both whole and by its members"
                    raise self.source.error(node, cause, _TWO_LEVELS)
                return self.trace.input(place)
            case Initial(place) if not place.variable.is_given:
                remedy = "if a call's result is not its first argument, say so with `--op`"
                raise self.source.error(node, f"`{text_of(node)}` is read before it is set", remedy)
            case Record():
                cause = f"`{text_of(node)}` is used whole, but was set member by member"
                raise self.source.error(node, cause, _TWO_LEVELS)
        remedy = f"give `--op` for the call that takes it, or {LEAVE_OUT}"
        raise self.source.error(node, f"`{text_of(node)}` is an integer, not an element", remedy)

    def integer(self, node: Node) -> int:
        if isinstance(value := self.value(node), int):
            return value
        cause = f"`{text_of(node)}` is not known before the function runs"
        raise self.source.error(node, cause, LEAVE_OUT)

    def number(self, node: Node) -> Value:
        found = re.fullmatch(r"(-?(?:0x[0-9a-f]+|[1-9][0-9]*|0))(?:[ul]*|[iu]\w+)", _digits(node))
        return int(found[1], 0) if found and len(found[1]) < 40 else self.unreadable(node)

    def integer_operation(self, symbol: str, left: Value, right: Value) -> int | None:
        if isinstance(left, int) and isinstance(right, int) and symbol in _INTEGER_OPERATORS:
            result = int(_INTEGER_OPERATORS[symbol](left, right))
            return result if abs(result) < 1 << 31 else None
        return None

    def unreadable(self, node: Node) -> Unreadable:
        """Only what can change nothing may be put off until it is used."""
        changes = ("call_expression", "assignment_expression", "update_expression", "block")
        if any(part.type in changes for part in (node, *descendants(node))):
            raise self.refusal(node)
        return Unreadable(self.refusal(node))

    def refusal(self, node: Node) -> InputError:
        shown = text_of(node).partition("\n")[0][:40]
        return self.source.error(node, f"`{shown}` is not straight-line arithmetic", LEAVE_OUT)


def _digits(node: Node) -> str:
    return text_of(node).lower().replace("_", "")
