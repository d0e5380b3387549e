"""Collects the statements of the function that is being specialised."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from opgen.errors import InputError, Location
from opgen.low.tree import Assign, Expression, Statement, Variable
from opgen.low.types import Type

_OUTSIDE = "run-time values are computed only inside a function"


class Emitter:
    def __init__(self, results: tuple[Type, ...] | None, variable_time: bool = False) -> None:
        self.variable_time = variable_time
        self.results = results  # None until a return settles them
        self.parameters: tuple[Variable, ...] = ()
        self.location: Location | None = None
        self.block: list[Statement] = []
        self.depth = 0

    def emit(
        self,
        kind: type[Statement],
        reads: tuple[Expression, ...] = (),
        writes: tuple[Expression, ...] = (),
        *blocks: list[Statement],
        **details: object,
    ) -> None:
        self.block.append(kind(reads, writes, tuple(map(tuple, blocks)), self.location, **details))

    def declare(self, name: str, value: Expression, reassigned: bool = False) -> Variable:
        variable = Variable(value.type, (), name, reassigned)
        self.emit(Assign, (value,), (variable,))
        return variable

    @contextmanager
    def nested(self) -> Iterator[list[Statement]]:
        """Divert statements into a new block."""
        outer, location = self.block, self.location
        self.block = []
        self.depth += 1
        try:
            yield self.block
        finally:
            self.block, self.location = outer, location
            self.depth -= 1


# Operators on values have no other way to reach the function that they add to.
_active: ContextVar[Emitter | None] = ContextVar("emitter", default=None)


@contextmanager
def emitting(emitter: Emitter) -> Iterator[Emitter]:
    token = _active.set(emitter)
    try:
        yield emitter
    finally:
        _active.reset(token)


@contextmanager
def in_function_or_not() -> Iterator[Emitter]:
    """The current emitter. Outside a function, one that must be given nothing to emit."""
    outer = _active.get()
    with emitting(outer or Emitter(())) as emitter:
        yield emitter
    if outer is None and emitter.block:
        raise InputError(_OUTSIDE, "", emitter.block[0].location)


def current() -> Emitter:
    emitter = _active.get()
    if emitter is None:
        raise InputError(_OUTSIDE)
    return emitter


def error(cause: str, remedy: str = "") -> InputError:
    """An error at the statement that is being specialised."""
    emitter = _active.get()
    return InputError(cause, remedy, emitter.location if emitter else None)
