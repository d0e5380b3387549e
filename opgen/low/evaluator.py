"""Runs functions of the low-level form in any domain: for tests, for counts and for proofs.

Each function is turned into closures once. Values are immutable, so passing one never copies it.
"""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from opgen.errors import Location
from opgen.low import tree
from opgen.low.arithmetic import known_operation
from opgen.low.catching import ReturnWithStatus
from opgen.low.domain import Domain, Failed, Stuck
from opgen.low.tree import Expression, Function, Intrinsic, Statement, Variable
from opgen.low.types import Struct, Type, Vector, Word, boolean, part_types, size
from opgen.low.words import word_type

Frame = dict[Variable, Any]
Reader = Callable[[Frame], Any]
Writer = Callable[[Frame, Any], None]
# A statement gives None to go on, the keyword of a jump, or a tuple of the one returned value.
Step = Callable[[Frame], str | tuple[Any] | None]


class Evaluator:
    def __init__(self, domain: Domain | None = None) -> None:
        self.domain = domain or Domain()
        self.statements = 0  # a measure of the work done: the lengths of the blocks entered
        self._callables: dict[Function, Callable[..., Any]] = {}
        self._tables: dict[tree.Table, Any] = {}
        self._running: list[Location | None] = []  # a statement for each call under way

    @property
    def trace(self) -> list[Location]:
        """The `.low` statements that are running, outermost first."""
        return [line for place in self._running if place for line in tree.with_callers(place)]

    def call(self, callee: Function | Intrinsic, *arguments: Any) -> Any:
        """The result, or a tuple of none or several. Raises `Failed` or `Stuck`."""
        return self._guarded(self._callable(callee), arguments)

    def body(self, function: Function) -> Callable[..., Any]:
        """Like `call`, but it runs the function's own statements even if it has a replacement."""
        run = self._function(function)
        return lambda *arguments: self._guarded(run, arguments)

    def constant(self, of: Type, data: tree.Data | None = None) -> Any:
        """The value of a table's data, or else the type's zero."""
        if isinstance(of, Word):
            return data or 0
        types = part_types(of.lanes if isinstance(of, Vector) else of)
        given = data if isinstance(data, Sequence) else [None] * len(types)
        parts = tuple(map(self.constant, types, given))
        return self.domain.compose(of, parts) if isinstance(of, Struct) else parts

    def _guarded(self, run: Callable[..., Any], arguments: Sequence[Any]) -> Any:
        depth = len(self._running)
        try:
            return run(*arguments)
        except Stuck as stuck:
            stuck.trace = stuck.trace or self.trace
            raise
        finally:
            del self._running[depth:]

    def _callable(
        self, callee: Function | Intrinsic, operands: Sequence[Expression] = ()
    ) -> Callable[..., Any]:
        if isinstance(callee, Intrinsic):
            types = tuple(operand.type for operand in operands or callee.parameters)
            return self.domain.replacement(callee) or self._callable(callee.meaning(types))
        if callee not in self._callables:
            self._callables[callee] = self.domain.replacement(callee) or self._function(callee)
        return self._callables[callee]

    def _function(self, function: Function) -> Callable[..., Any]:
        parameters, body, running = function.parameters, self._block(function.body), self._running
        stores = function.stores

        def run(*arguments: Any) -> Any:
            running.append(None)
            frame = dict(zip(parameters, arguments, strict=True))
            returned = body(frame)
            running.pop()
            if stores:
                return frame[parameters[0]]
            return returned[0] if returned else ()

        return run

    def _block(self, block: tree.Block) -> Step:
        active = [s for s in block if not isinstance(s, tree.Declare | tree.Comment)]
        steps, running = [(s.location, self._statement(s)) for s in active], self._running

        def run(frame: Frame) -> Any:
            self.statements += len(steps)
            for location, step in steps:
                running[-1] = location
                if ending := step(frame):
                    return ending
            return None

        return run

    def _statement(self, statement: Statement) -> Step:
        reads = [self._reader(expression) for expression in statement.reads]
        blocks = [self._block(block) for block in statement.blocks]
        match statement:
            case tree.Assign() | tree.Store():
                read, write = reads[0], self._writer_of_all(statement.writes)
                return lambda frame: write(frame, read(frame))
            case ReturnWithStatus():
                return self._caught(reads[0], self.constant(statement.reads[0].type))
            case tree.Return() if len(reads) == 1:
                return lambda frame: (reads[0](frame),)
            case tree.Return():
                return lambda frame: (tuple([read(frame) for read in reads]),)
            case tree.If():
                holds, (then, otherwise) = self._decided(reads[0], boolean), blocks
                return lambda frame: then(frame) if holds(frame) else otherwise(frame)
            case tree.For():
                return _counted_loop(statement, [self._decided(r, size) for r in reads], blocks[0])
            case tree.Loop():
                return _endless_loop(blocks[0])
            case tree.Jump(keyword=keyword):
                return lambda _: keyword
            case tree.Fail(failure=failure):
                return _failing(failure)
        raise TypeError(f"no statement: {statement}")

    def _caught(self, read: Reader, zero: Any) -> Step:
        def run(frame: Frame) -> tuple[Any]:
            try:
                return ((self._guarded(read, [frame]), 0),)
            except Failed as failed:
                return ((zero, 1 + list(tree.Failure).index(failed.failure)),)

        return run

    def _decided(self, read: Reader, of: Word) -> Reader:
        decide = self.domain.decide
        return lambda frame: word if type(word := read(frame)) is int else decide(word, of)

    def _reader(self, expression: Expression) -> Reader:
        of = expression.type
        match expression:
            case Variable():
                return itemgetter(expression)
            case tree.Literal(value=value):
                return lambda _: value
            case tree.Table(data=data):
                if expression not in self._tables:
                    self._tables[expression] = self.constant(of, data)
                table = self._tables[expression]
                return lambda _: table
            case tree.Aggregate(operands=()):
                zero = self.constant(of)
                return lambda _: zero
            case tree.Aggregate():
                return self._aggregate(expression)
            case tree.Member(operands=(owner,)):
                members, position = self._members(owner), _position(expression)
                return lambda frame: members(frame)[position]
            case tree.Index():
                return self._index(expression)
            case tree.Cast():
                return self._cast(expression)
            case tree.Operation():
                return self._operation(expression)
            case tree.Call(callee=callee):
                run = self._callable(callee, expression.operands)
                reads = list(map(self._reader, expression.operands))
                return lambda frame: run(*[read(frame) for read in reads])
        raise TypeError(f"no expression: {expression}")

    def _aggregate(self, expression: tree.Aggregate) -> Reader:
        of, reads = expression.type, list(map(self._reader, expression.operands))
        if isinstance(of, Struct):
            compose = self.domain.compose
            return lambda frame: compose(of, tuple([read(frame) for read in reads]))
        return lambda frame: tuple([read(frame) for read in reads])

    def _members(self, struct: Expression) -> Reader:
        read, of, decompose = self._reader(struct), _struct_type(struct), self.domain.decompose
        return lambda frame: value if type(value := read(frame)) is tuple else decompose(of, value)

    def _index(self, expression: tree.Index) -> Reader:
        read_items, read_index = map(self._reader, expression.operands)
        look_up = self.domain.look_up

        def read(frame: Frame) -> Any:
            items, index = read_items(frame), read_index(frame)
            if type(index) is not int:
                return look_up(items, index, expression.type)
            if index >= len(items):
                raise _outside(index, items)
            return items[index]

        return read

    def _cast(self, expression: tree.Cast) -> Reader:
        (operand,) = expression.operands
        source, target = word_type(operand.type), word_type(expression.type)
        read, wrap, convert = self._reader(operand), target.wrap, self.domain.convert
        return lambda frame: (
            wrap(word) if type(word := read(frame)) is int else convert(word, source, target)
        )

    def _operation(self, expression: tree.Operation) -> Reader:
        symbol, of = expression.symbol, word_type(expression.operands[0].type)
        left, *others = map(self._reader, expression.operands)
        known, operate = known_operation(symbol, of, 1 + len(others)), self.domain.operate
        if not others:
            return lambda frame: (
                known(a) if type(a := left(frame)) is int else operate(symbol, of, a)
            )
        right = others[0]

        def read(frame: Frame) -> Any:
            a, b = left(frame), right(frame)
            return known(a, b) if type(a) is int is type(b) else operate(symbol, of, a, b)

        return read

    def _writer_of_all(self, places: Sequence[Expression]) -> Writer:
        writers = list(map(self._writer, places))

        def write_each(frame: Frame, values: Sequence[Any]) -> None:
            for write, value in zip(writers, values, strict=True):
                write(frame, value)

        return writers[0] if len(writers) == 1 else write_each

    def _writer(self, place: Expression) -> Writer:
        """Storing into a part gives its owner a new value."""
        if isinstance(place, Variable):
            return lambda frame, value: frame.__setitem__(place, value)
        owner = place.operands[0]
        write = self._writer(owner)
        if isinstance(place, tree.Member):
            of, members, position = _struct_type(owner), self._members(owner), _position(place)
            compose = self.domain.compose
            return lambda frame, value: write(
                frame, compose(of, _replaced(members(frame), position, value))
            )
        items, index = self._reader(owner), self._decided(self._reader(place.operands[1]), size)
        return lambda frame, value: write(frame, _replaced(items(frame), index(frame), value))


def _counted_loop(loop: tree.For, bounds: Sequence[Reader], body: Step) -> Step:
    (counter,), (start, stop) = loop.writes, bounds

    def run(frame: dict[Any, Any]) -> Any:
        values = range(start(frame), stop(frame), loop.step)
        for value in reversed(values) if loop.descending else values:
            frame[counter] = value
            ending = body(frame)
            if ending and ending != "continue":
                return None if ending == "break" else ending
        return None

    return run


def _endless_loop(body: Step) -> Step:
    def run(frame: Frame) -> Any:
        while True:
            ending = body(frame)
            if ending and ending != "continue":
                return None if ending == "break" else ending

    return run


def _failing(failure: tree.Failure) -> Step:
    def run(_: Frame) -> None:
        raise Failed(failure)

    return run


def _replaced(items: tuple[Any, ...], index: int, item: Any) -> tuple[Any, ...]:
    if index >= len(items):
        raise _outside(index, items)
    changed = list(items)
    changed[index] = item
    return tuple(changed)


def _outside(index: int, items: Sequence[Any]) -> Stuck:
    return Stuck(f"index {index} is outside an array of {len(items)}")


def _struct_type(expression: Expression) -> Struct:
    assert isinstance(expression.type, Struct)
    return expression.type


def _position(member: tree.Member) -> int:
    return list(_struct_type(member.operands[0]).members).index(member.name)
