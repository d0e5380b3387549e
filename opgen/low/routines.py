"""Functions and intrinsics as Python callables. A function is specialised when first needed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from opgen.low import tree, words
from opgen.low.emitter import Emitter, current, emitting, error
from opgen.low.secrecy import check_secrecy
from opgen.low.tidy import tidy
from opgen.low.tree import Expression, Function, Inlining, Intrinsic, Variable
from opgen.low.types import Array, InPlace, Public, Struct, Type, Vector, Word, is_aggregate, size
from opgen.low.values import Value, bounded, check_writable, coerce, operand

Annotation = Type | Public | InPlace


class Operator:
    """A callable that `overload` can give to an operator."""

    def operand_types(self) -> Sequence[object]:
        raise NotImplementedError

    def __call__(self, *arguments: object) -> Any:
        raise NotImplementedError


def overload(symbol: str, meaning: Operator) -> None:
    types = meaning.operand_types()
    owner = next(of for of in types if isinstance(of, Struct | Vector))
    owner.operators[symbol, *types] = meaning


def bare(annotation: Annotation) -> Type:
    return annotation.type if isinstance(annotation, Public | InPlace) else annotation


@dataclass(eq=False)
class Routine(Operator):
    name: str
    parameters: Mapping[str, Annotation]
    body: Callable[..., object]
    results: Sequence[Annotation] | None = None  # None takes them from what `body` returns
    doc: str = ""
    inlining: Inlining = Inlining.FREE
    is_fallible: bool = False  # whatever its body does
    _started: bool = field(default=False, init=False)

    def operand_types(self) -> Sequence[object]:
        return [bare(annotation) for annotation in self.parameters.values()]

    def __call__(self, *arguments: object) -> Any:
        return emit_call(self.function, arguments)

    @cached_property
    def function(self) -> Function:
        if self._started:
            raise error(f"`{self.name}` calls itself", "only a macro can recurse")
        self._started = True
        results = None if self.results is None else tuple(map(bare, self.results))
        emitter = Emitter(results, self.name.endswith("_vartime"))
        marked = {
            Variable(bare(of), (), name, reassigned=isinstance(of, InPlace)): of
            for name, of in self.parameters.items()
        }
        emitter.parameters = tuple(v for v in marked if not v.reassigned)
        changed = [v for v in marked if v.reassigned]
        if changed and (
            changed != [*marked][:1] or results != () or not is_aggregate(changed[0].type)
        ):
            cause = f"`{self.name}` cannot work in place"
            raise error(cause, "mark only a first array or struct, and give no results")
        with emitting(emitter):
            returned = self.body(*map(Value, marked))
            if returned is not None:
                emit_return(returned)
        body = tuple(emitter.block)
        function = Function(
            self.name,
            tuple(marked),
            emitter.results or (),
            body,
            self.doc,
            self.inlining,
            fallible=self.is_fallible or any(map(_may_fail, tree.statements(body))),
            public_parameters=frozenset(v for v, of in marked.items() if _is_public(of)),
            public_result=all(map(_is_public, self.results)) if self.results else False,
            stores=bool(changed),
        )
        check_secrecy(function)
        return replace(function, body=tidy(function))


def define(
    name: str,
    parameters: Mapping[str, Annotation],
    body: Callable[..., object],
    *,
    doc: str = "",
    inline: bool = False,
) -> Routine:
    """A function whose body is Python that works on run-time values and returns the results."""
    inlining = Inlining.ALWAYS if inline else Inlining.FREE
    return Routine(name, parameters, body, doc=doc, inlining=inlining)


def _is_public(annotation: Annotation) -> bool:
    return isinstance(annotation, Public) or annotation is size


def _may_fail(statement: tree.Statement) -> bool:
    return isinstance(statement, tree.Fail) or any(map(tree.may_fail, statement.reads))


def emit_return(returned: Any) -> None:
    emitter = current()
    several = isinstance(returned, tuple | list)
    if emitter.results is None:
        emitter.results = tuple(value.type for value in (returned if several else [returned]))
    if len(emitter.results) == 1 and not (several and len(returned) == 1):
        given = [returned]
    else:
        given = list(returned) if several else [] if returned is None else [returned]
    if len(given) != len(emitter.results):
        raise error(f"expected {len(emitter.results)} results, found {len(given)}")
    emitter.emit(tree.Return, tuple(map(coerce, given, emitter.results)))


def emit_call(callee: Function | Intrinsic, arguments: Sequence[object]) -> Any:
    """The call's result, or a tuple of its results."""
    if len(arguments) != len(callee.parameters):
        expected = len(callee.parameters)
        raise error(f"`{callee.name}` takes {expected} arguments, not {len(arguments)}")
    call = tree.call(callee, list(map(_argument, arguments, callee.parameters)))
    if tree.returns_directly(callee):
        return bounded(call)
    if callee.stores:
        changed, *others = map(tree.root, call.operands)
        check_writable(changed)
        if any(
            x is changed and is_aggregate(y.type)
            for x, y in zip(others, call.operands[1:], strict=True)
        ):
            raise error(
                f"`{callee.name}` is also given a part of what it changes", "copy that first"
            )
        return current().emit(tree.Store, (call,), (call.operands[0],))
    results = tuple(Variable(of, (), "") for of in callee.results)
    current().emit(tree.Assign, (call,), results)
    return Value(results[0]) if len(results) == 1 else tuple(map(Value, results))


def _argument(given: object, parameter: Variable) -> Expression:
    if parameter.type is tree.IMMEDIATE:
        if not isinstance(given, int):
            raise error(f"expected an integer known at generation time, found {given!r}")
        return words.literal(size, given)
    if parameter.type is tree.WORD_ARRAY:
        of = given.type if isinstance(given, Value) else None
        if not (isinstance(of, Array) and isinstance(of.element, Word)):
            raise error(f"expected an array of words, found {given!r}")
        return operand(Value(coerce(given, of)))
    return operand(Value(coerce(given, parameter.type)))


@dataclass(frozen=True)
class Primitive(Operator):
    intrinsic: Intrinsic

    def operand_types(self) -> Sequence[object]:
        return [int if p.type is tree.IMMEDIATE else p.type for p in self.intrinsic.parameters]

    def __call__(self, *arguments: object) -> Any:
        return emit_call(self.intrinsic, arguments)


def parameters_of(types: Mapping[str, Type]) -> tuple[Variable, ...]:
    return tuple(Variable(of, (), name) for name, of in types.items())
