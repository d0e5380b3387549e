"""Loads `.low` files: their functions, macros, structs and constants."""

import ast
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from opgen.errors import InputError, Location
from opgen.low import primitives, types, values
from opgen.low.emitter import Emitter, current, emitting, error
from opgen.low.routines import Operator, Routine, bare, emit_return, overload
from opgen.low.scope import Scope, settled
from opgen.low.specialiser import Source, Specialiser, as_type, unroll
from opgen.low.syntax import CONNECTIVES, bound_names, compiled, parse
from opgen.low.tree import Failure, Inlining, Variable

_BUILTINS: dict[str, object] = {
    **CONNECTIVES,
    **Failure.__members__,
    **{name: of for name, of in vars(types).items() if isinstance(of, types.Word | types.Vector)},
    **{name: getattr(primitives, name) for name in primitives.__all__},
    **{name: getattr(values, name) for name in ("let", "member", "part", "table")},
    "Public": types.Public,
    "Struct": types.Struct,
    "overload": overload,
    "static": object,
    "unroll": unroll,
}
_INLINING = {"inline": Inlining.ALWAYS, "noinline": Inlining.NEVER}


@dataclass(eq=False)
class Definition(Operator):
    """A `def`. Its annotations are read at first use, so they may name later definitions."""

    node: ast.FunctionDef
    source: Source
    names: dict[str, Any]
    prefix: str
    decorators: list[str]
    _specialised: dict[object, Routine] = field(default_factory=dict)

    def _evaluate(self, node: ast.expr, known: dict[str, Any]) -> Any:
        try:
            return eval(compiled(node), self.names | known if known else self.names)
        except NameError as cause:
            location = self.source.locate(self.node)
            raise InputError(f"`{cause.name}` is not defined", "", location) from cause

    @cached_property
    def _parameters(self) -> list[str]:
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
        given = dict(zip(self._parameters, arguments, strict=False)) | keywords
        defaults = self.node.args.defaults
        for name, default in zip(reversed(self._parameters), reversed(defaults), strict=False):
            given.setdefault(name, self._evaluate(default, {}))
        if len(arguments) > len(self._parameters) or sorted(given) != sorted(self._parameters):
            raise error(f"`{self.node.name}` takes ({', '.join(self._parameters)})")
        if "macro" in self.decorators:
            return self._expand(given)
        routine = self.specialise(*(given[name] for name in self._statics))
        return routine(*(given[name] for name in routine.parameters))

    def _specialiser(self, given: dict[str, Any]) -> Specialiser:
        is_macro = "macro" in self.decorators
        bindings = bound_names(self.node) + Counter(self._parameters)
        return Specialiser(self.source, Scope(self.names | given, bindings, is_macro), is_macro)

    @property
    def _statements(self) -> list[ast.stmt]:
        return self.node.body[ast.get_docstring(self.node) is not None :]

    def _expand(self, given: dict[str, Any]) -> Any:
        location = current().location
        specialiser = self._specialiser({name: _passed(name, x) for name, x in given.items()})
        specialiser.run(self._statements)
        current().location = location
        return specialiser.returned

    def specialise(self, *statics: object) -> Routine:
        """The function for these values of its generation-time parameters."""
        if "macro" in self.decorators or len(statics) != len(self._statics):
            raise error(f"`{self.node.name}` is not one function", "call it from a function")
        if any(isinstance(static, values.Value) for static in statics):
            raise error(f"`{self.node.name}` needs {', '.join(self._statics)} at generation time")
        key = tuple(static if static.__hash__ is not None else repr(static) for static in statics)
        if key not in self._specialised:
            self._specialised[key] = self._routine(dict(zip(self._statics, statics, strict=True)))
        return self._specialised[key]

    def _routine(self, known: dict[str, Any]) -> Routine:
        parameters = {n: of for n, of in self._annotations(known).items() if n not in known}
        declared = self._evaluate(self.node.returns, known) if self.node.returns else None
        results = declared if isinstance(declared, tuple) else (declared,) if declared else ()

        def body(*arguments: values.Value) -> None:
            specialiser = self._specialiser(known | dict(zip(parameters, arguments, strict=True)))
            if not specialiser.run(self._statements):
                current().location = self.source.locate(self.node)
                emit_return(None)

        stem = self.node.name.removesuffix("_vartime")
        labels = [_label(x) for x in known.values() if isinstance(x, int | str)]
        name = "_".join([self.prefix + stem, *labels]) + self.node.name[len(stem) :]
        inlining = next((_INLINING[d] for d in self.decorators if d in _INLINING), Inlining.FREE)
        doc = _documentation(self.node, self.names | known)
        return Routine(name, parameters, body, [as_type(of) for of in results], doc, inlining)


def _label(static: int | str) -> str:
    text = str(static).replace("-", "minus_").lower()
    return text if len(text) <= 16 else "k"


def _documentation(node: ast.FunctionDef | ast.ClassDef, names: dict[str, Any]) -> str:
    text = ast.get_docstring(node) or ""
    return str(eval("f" + repr(text), names)) if "{" in text else text


def _passed(name: str, given: Any) -> Any:
    """A macro's argument: variables and arrays as they are, other values computed once."""
    if isinstance(given, values.Value):
        if isinstance(given.expression, Variable):
            return given
        if types.is_aggregate(given.type):
            return values.Value(values.operand(given))
    return settled(name, given)


class _TopLevel(Specialiser):
    prefix = ""

    def run_Expr(self, node: ast.Expr) -> None:
        self.scope.evaluate(node.value)

    def run_FunctionDef(self, node: ast.FunctionDef) -> None:
        decorators = [
            ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
            for decorator in node.decorator_list
            if not isinstance(decorator, ast.Call) or self.scope.evaluate(decorator.args[0])
        ]
        for unknown in sorted(set(decorators) - {"macro", "default", *_INLINING}):
            raise error(f"there is no decorator `{unknown}`")
        names = self.scope.names
        if "default" not in decorators or node.name not in names:
            names[node.name] = Definition(node, self.source, names, self.prefix, decorators)

    def run_ClassDef(self, node: ast.ClassDef) -> None:
        members = {
            ast.unparse(line.target): as_type(self.scope.evaluate(line.annotation))
            for line in node.body
            if isinstance(line, ast.AnnAssign)
        }
        doc = _documentation(node, self.scope.names)
        self.scope.names[node.name] = types.Struct(node.name, members, doc)

    def run_Assign(self, node: ast.Assign) -> None:
        given = self.scope.evaluate(node.value)
        for target in node.targets:
            self.scope.alias(target, given)


class Module:
    """The names that the files and their plan define, as attributes."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the module defines no `{name}`")


def load(*files: Path, prefix: str = "", **plan: object) -> Module:
    """Read the files into one namespace. `prefix` begins the printed name of each function."""
    scope = Scope(_BUILTINS | plan, Counter(), is_macro=False)
    for file in files:
        source = Source(str(file), file.read_text(encoding="utf-8"))
        try:
            body = parse(source.text, source.path).body
        except SyntaxError as cause:
            line = (cause.text or "").rstrip()
            place = Location(source.path, cause.lineno or 0, cause.offset or 0, line)
            raise InputError(cause.msg, "", place) from cause
        with emitting(Emitter(())):
            top_level = _TopLevel(source, scope, is_macro=False)
            top_level.prefix = prefix
            top_level.run(body)
    return Module(scope.names)
