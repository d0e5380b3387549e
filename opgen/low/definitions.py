"""A `def` of a `.low` file: a macro, or a function for each value of its known parameters."""

import ast
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from opgen.errors import InputError
from opgen.low.declarations import Decorator
from opgen.low.emitter import current, error, in_function_or_not
from opgen.low.routines import Operator, Routine, bare, emit_return
from opgen.low.scope import Scope, settled
from opgen.low.source import Source
from opgen.low.specialiser import Specialiser, as_type
from opgen.low.syntax import bound_names, compiled, filled_in, without_docstring
from opgen.low.tree import Inlining, Variable
from opgen.low.types import is_aggregate
from opgen.low.values import Value, is_writable, operand


@dataclass(eq=False)
class Definition(Operator):
    """A `def`. Its annotations are read at first use, so they may name later definitions."""

    node: ast.FunctionDef
    source: Source
    names: dict[str, Any]
    prefix: str
    decorators: set[Decorator]
    expansions: set[tuple[int, ...]] = field(default_factory=set)  # a macro's integer arguments
    _specialised: dict[object, Routine] = field(default_factory=dict)

    def _evaluate(self, node: ast.expr, known: dict[str, Any]) -> Any:
        try:
            return eval(compiled(node), self.names | known if known else self.names)
        except NameError as cause:
            location = self.source.locate(self.node)
            raise InputError(f"`{cause.name}` is not defined", "", location) from cause

    @property
    def is_macro(self) -> bool:
        return Decorator.MACRO in self.decorators

    @cached_property
    def parameters(self) -> list[str]:
        return [parameter.arg for parameter in self.node.args.args]

    @cached_property
    def _statics(self) -> list[str]:
        return [
            parameter.arg
            for parameter in self.node.args.args
            if isinstance(parameter.annotation, ast.Name)
            and parameter.annotation.id in ("int", "static")
        ]

    def _annotations(self, known: dict[str, Any]) -> dict[str, Any]:
        found = {}
        for parameter in self.node.args.args:
            if parameter.annotation is None:
                location = self.source.locate(self.node)
                raise InputError(f"the parameter `{parameter.arg}` has no type", "", location)
            found[parameter.arg] = as_type(self._evaluate(parameter.annotation, known))
        return found

    def operand_types(self) -> Sequence[object]:
        return [bare(annotation) for annotation in self._annotations({}).values()]

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        given = dict(zip(self.parameters, arguments, strict=False)) | keywords
        defaults = self.node.args.defaults
        for name, default in zip(reversed(self.parameters), reversed(defaults), strict=False):
            given.setdefault(name, self._evaluate(default, {}))
        if len(arguments) > len(self.parameters) or sorted(given) != sorted(self.parameters):
            raise error(f"`{self.node.name}` takes ({', '.join(self.parameters)})")
        if self.is_macro:
            return self._expand(given)
        routine = self.specialise(*(given[name] for name in self._statics))
        return routine(*(given[name] for name in routine.parameters))

    def _specialiser(self, given: dict[str, Any]) -> Specialiser:
        bindings = bound_names(self.node) + Counter(self.parameters)
        scope = Scope(self.names | given, bindings, self.is_macro)
        return Specialiser(self.source, scope, self.is_macro)

    @property
    def _statements(self) -> list[ast.stmt]:
        return without_docstring(self.node)

    def _expand(self, given: dict[str, Any]) -> Any:
        self.expansions.add(tuple(x for x in given.values() if isinstance(x, int)))
        with in_function_or_not() as emitter:
            location = emitter.location
            specialiser = self._specialiser({name: _passed(name, x) for name, x in given.items()})
            specialiser.run(self._statements)
            emitter.location = location
        return specialiser.returned

    def specialise(self, *statics: object) -> Routine:
        """The function for these values of its generation-time parameters."""
        if self.is_macro or len(statics) != len(self._statics):
            raise error(f"`{self.node.name}` is not one function", "call it from a function")
        if any(isinstance(static, Value) for static in statics):
            raise error(f"`{self.node.name}` needs {', '.join(self._statics)} at generation time")
        key = tuple(static if static.__hash__ is not None else repr(static) for static in statics)
        if key not in self._specialised:
            self._specialised[key] = self._routine(dict(zip(self._statics, statics, strict=True)))
        return self._specialised[key]

    @property
    def _inlining(self) -> Inlining:
        if Decorator.INLINE in self.decorators:
            return Inlining.ALWAYS
        return Inlining.NEVER if Decorator.NOINLINE in self.decorators else Inlining.FREE

    def _routine(self, known: dict[str, Any]) -> Routine:
        parameters = {n: of for n, of in self._annotations(known).items() if n not in known}
        results = self._evaluate(self.node.returns, known) if self.node.returns else ()
        if not isinstance(results, tuple):
            results = (results,)

        def body(*arguments: Value) -> None:
            specialiser = self._specialiser(known | dict(zip(parameters, arguments, strict=True)))
            if arguments and is_writable(arguments[0].expression):
                specialiser.scope.adopt(arguments[0])
            if not specialiser.run(self._statements):
                current().location = self.source.locate(self.node)
                emit_return(None)

        stem = self.node.name.removesuffix("_vartime")
        suffix = self.node.name.removeprefix(stem)
        labels = [_label(*x) for x in known.items() if isinstance(x[1], int | str)]
        name = "_".join([self.prefix + stem, *filter(None, labels)]) + suffix
        doc = documentation(self.node, self.names | known)
        types, is_fallible = list(map(as_type, results)), Decorator.FALLIBLE in self.decorators
        return Routine(name, parameters, body, types, doc, self._inlining, is_fallible)


def _label(parameter: str, static: int | str) -> str:
    if isinstance(static, bool):
        return parameter.lower() if static else ""
    text = str(static).replace("-", "minus_").lower()
    return text if len(text) <= 16 else "k"


def documentation(node: ast.FunctionDef | ast.ClassDef, names: dict[str, Any]) -> str:
    return filled_in(ast.get_docstring(node) or "", names)


def _passed(name: str, given: Any) -> Any:
    """A macro's argument: variables and arrays as they are, other values computed once."""
    if isinstance(given, Value):
        if isinstance(given.expression, Variable):
            return given
        if is_aggregate(given.type):
            return Value(operand(given))
    return settled(name, given)
