"""Runs the statements of a `.low` file: what is known is done now, and the rest is emitted."""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from functools import cache
from typing import Any

from opgen.errors import InputError, OpgenError
from opgen.low import tree, words
from opgen.low.emitter import current, error
from opgen.low.routines import emit_return
from opgen.low.scope import Scope, settled
from opgen.low.source import Source
from opgen.low.syntax import filled_in, truth
from opgen.low.types import Type, boolean, size
from opgen.low.values import Value, coerce, comment

_AUGMENTED: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}


class Exit(Enum):
    """How a block ended early."""

    BREAK = "break"  # of an unrolled loop
    CONTINUE = "continue"
    RETURN = "return"  # of a macro
    LEFT = "left"  # the emitted code never reaches the block's end


class Unrolled(tuple[Any, ...]):
    """The items of a loop that runs at generation time."""


def unroll(items: Iterable[Any], limit: int | None = None) -> Unrolled | range:
    """A range of more than `limit` items is left as a run-time loop."""
    if isinstance(items, range) and limit is not None and len(items) > limit:
        return items
    return Unrolled(items)


def as_type(annotation: Any) -> Any:
    return boolean if annotation is bool else annotation


class Specialiser:
    def __init__(self, source: Source, scope: Scope, is_macro: bool) -> None:
        self.source = source
        self.scope = scope
        self.returned: Any = None
        self._macro_depth = current().depth if is_macro else None
        caller = current().location if is_macro else None
        self._callers = tree.with_callers(caller) if caller else ()
        self._loops: list[int | None] = []  # for an unrolled loop, the depth of its block

    def run(self, block: Sequence[ast.stmt]) -> Exit | None:
        emitter = current()
        for node in block:
            location = self.source.locate(node)
            if self._callers:
                location = tree.InMacro(**vars(location), callers=self._callers)
            emitter.location = location
            try:
                run_statement = getattr(self, f"run_{type(node).__name__}", _refuse)
                ending: Exit | None = run_statement(node)
            except OpgenError:
                raise
            except NameError as cause:
                remedy = "a variable that a run-time loop or branch changes needs a type before it"
                raise InputError(f"`{cause.name}` is not defined here", remedy, location) from cause
            except Exception as cause:
                raise InputError(f"{type(cause).__name__}: {cause}", "", location) from cause
            if ending:
                return ending
        return None

    def run_Pass(self, node: ast.Pass) -> None:
        pass

    def run_Assert(self, node: ast.Assert) -> None:
        if not self.scope.evaluate(node.test):
            raise error(self.scope.evaluate(node.msg) if node.msg else "the assertion fails")

    def run_Expr(self, node: ast.Expr) -> None:
        match node.value:
            case ast.Constant(str(text)):
                comment(filled_in(text, self.scope.names))
            case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" as method), [item]):
                given = self.scope.evaluate(item)
                parts = [given] if method == "append" else list(given)
                self.scope.names[name].extend([settled(name, part) for part in parts])
            case _:
                self.scope.evaluate(node.value)

    def run_Assign(self, node: ast.Assign) -> None:
        given = self.scope.evaluate(node.value)
        if len(node.targets) > 1:
            given = settled("", given)
        for target in node.targets:
            self.scope.store(target, given)

    def run_AugAssign(self, node: ast.AugAssign) -> None:
        old = self.scope.evaluate(_as_read(node.target))
        new = _AUGMENTED[type(node.op)](old, self.scope.evaluate(node.value))
        self.scope.store(node.target, new)

    def run_AnnAssign(self, node: ast.AnnAssign) -> None:
        of = as_type(self.scope.evaluate(node.annotation))
        if not (isinstance(node.target, ast.Name) and isinstance(of, Type) and node.value):
            raise error("a declaration is `name: type = value`", "`name = type()` starts as zero")
        given = self.scope.evaluate(node.value)
        self.scope.declare(node.target.id, Value(coerce(given, of)))

    def run_Return(self, node: ast.Return) -> Exit:
        self.returned = self.scope.evaluate(node.value) if node.value else None
        if self._macro_depth is None:
            emit_return(self.returned)
            return Exit.LEFT
        if self._macro_depth != current().depth:
            raise error("a macro cannot return from a run-time loop or branch")
        return Exit.RETURN

    def run_Raise(self, node: ast.Raise) -> Exit:
        failure = self.scope.evaluate(node.exc) if node.exc else None
        if isinstance(failure, OpgenError):
            raise failure
        if not isinstance(failure, tree.Failure):
            raise error(f"only {', '.join(f.name for f in tree.Failure)} can be raised")
        current().emit(tree.Fail, failure=failure)
        return Exit.LEFT

    def run_Break(self, node: ast.Break) -> Exit:
        return self._jump(Exit.BREAK)

    def run_Continue(self, node: ast.Continue) -> Exit:
        return self._jump(Exit.CONTINUE)

    def _jump(self, kind: Exit) -> Exit:
        if self._loops[-1] is None:
            current().emit(tree.Jump, keyword=kind.value)
            return Exit.LEFT
        if self._loops[-1] != current().depth:
            raise error(f"a run-time condition cannot `{kind.value}` an unrolled loop")
        return kind

    def run_If(self, node: ast.If) -> Exit | None:
        condition = truth(self.scope.evaluate(node.test))
        if isinstance(condition, bool):
            return self.run(node.body if condition else node.orelse)
        names = self.scope.names
        with self.scope.carrying(node) as local:
            before = {name: names[name] for name in local if name in names}
            with current().nested() as then:
                first = self.run(node.body)
            after_then = {name: names.get(name) for name in local}
            names.update(before)
            with current().nested() as otherwise:
                second = self.run(node.orelse)
            assigned = {place for s in tree.statements(tuple(otherwise)) for place in s.writes}
            shared = [
                name
                for name, held in after_then.items()
                if held is names.get(name)
                and (held.expression in assigned if isinstance(held, Value) else name in before)
            ]
            self.scope.forget([name for name in local if name not in shared])
        current().emit(tree.If, (condition,), (), then, otherwise)
        return second if first else None  # the block ends early only if both arms do

    def run_While(self, node: ast.While) -> Exit | None:
        with current().nested():  # only to learn its stage
            known = not isinstance(self.scope.evaluate(node.test), Value)
        if known and not isinstance(node.test, ast.Constant):
            return self._unrolled(node, self._while_true(node.test))
        with self.scope.carrying(node) as local, current().nested() as body:
            self.scope.forget(local)
            condition = truth(self.scope.evaluate(node.test))
            if condition is not True:
                holds = words.literal(boolean, 0) if condition is False else condition
                leave = tree.Jump(keyword="break")
                current().emit(tree.If, (words.negation(holds),), (), [leave], [])
            self._run_loop_body(node, local)
        current().emit(tree.Loop, (), (), body)
        return None if _breaks(tuple(body)) else Exit.LEFT

    def _while_true(self, test: ast.expr) -> Iterator[None]:
        while self.scope.evaluate(test):
            yield

    def run_For(self, node: ast.For) -> Exit | None:
        match node.iter:
            case ast.Call(ast.Name("reversed"), [ast.Call(ast.Name("range"), bounds)]):
                self._counted(node, list(map(self.scope.evaluate, bounds)), descending=True)
            case ast.Call(ast.Name("range"), bounds):
                self._counted(node, list(map(self.scope.evaluate, bounds)), descending=False)
            case _:
                items = self.scope.evaluate(node.iter)
                if isinstance(items, Unrolled):
                    return self._unrolled(node, items)
                if not isinstance(items, range):
                    raise error("a loop is over a `range`, a reversed one, or `unroll(...)`")
                self._counted(node, [items.start, items.stop, items.step], descending=False)
        return None

    def _unrolled(self, node: ast.For | ast.While, items: Any) -> Exit | None:
        self._loops.append(current().depth)
        ending = None
        for item in items:
            if isinstance(node, ast.For):
                self.scope.alias(node.target, item)
            ending = self.run(node.body)
            if ending not in (None, Exit.CONTINUE):
                break
        self._loops.pop()
        return None if ending in (Exit.BREAK, Exit.CONTINUE) else ending

    def _counted(self, node: ast.For, given: list[Any], descending: bool) -> None:
        start, stop = (0, given[0]) if len(given) == 1 else given[:2]
        step = given[2] if len(given) == 3 else 1
        if isinstance(step, int) and step == -1:
            start, stop, step, descending = stop + 1, start + 1, 1, not descending
        if not isinstance(step, int) or step < 1 or (descending and step > 1):
            raise error("a loop's step is a known positive integer, or -1")
        if isinstance(start, int) and isinstance(stop, int) and start >= stop:
            return
        if not isinstance(node.target, ast.Name):
            raise error("a loop's counter is one name")
        limits = tuple(settled("", size(bound)).expression for bound in (start, stop))
        counter = tree.Variable(size, (), node.target.id)
        with self.scope.carrying(node) as local, current().nested() as body:
            self.scope.forget(local)
            self.scope.names[counter.name] = Value(counter)
            self._run_loop_body(node, local)
        current().emit(tree.For, limits, (counter,), body, step=step, descending=descending)

    def _run_loop_body(self, node: ast.For | ast.While, local: list[str]) -> None:
        self._loops.append(None)
        self.run(node.body)
        self._loops.pop()
        self.scope.forget(local)


def _breaks(block: tree.Block) -> bool:
    """Whether the block can break out of the loop whose body it is."""
    for statement in block:
        if isinstance(statement, tree.Jump) and statement.keyword == "break":
            return True
        if isinstance(statement, tree.If) and any(map(_breaks, statement.blocks)):
            return True
    return False


def _refuse(node: ast.stmt) -> None:
    raise error("the low-level form has no such statement")


@cache
def _as_read(target: ast.expr) -> ast.expr:
    parts = {**dict(ast.iter_fields(target)), "ctx": ast.Load()}
    return ast.copy_location(type(target)(**parts), target)
