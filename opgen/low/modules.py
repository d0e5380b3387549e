"""Loads `.low` files. Each has its own names: those that it imports, declares or defines."""

import ast
import reprlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from types import UnionType
from typing import Any

from opgen.errors import InputError, suggest
from opgen.low.declarations import REQUIRED, Decorator, External, Parameter, Static
from opgen.low.definitions import Definition, documentation
from opgen.low.emitter import Emitter, emitting, error
from opgen.low.scope import Scope
from opgen.low.source import Source, read, top_level_names
from opgen.low.specialiser import Specialiser, as_type
from opgen.low.syntax import CONNECTIVES
from opgen.low.types import Struct


class Module:
    """The definitions and parameters of the files that were loaded together, as attributes."""

    def __init__(self, files: list[Path], names: Mapping[str, object]) -> None:
        self._files = files
        vars(self).update(names)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"`{name}` is not defined in {self!r}")

    def __repr__(self) -> str:
        return ", ".join(file.name for file in self._files)


class Signature:
    """The type of a parameter that is a module: of the first file or a namesake, and of others."""

    def __init__(self, *files: Path) -> None:
        self.files = files

    def __instancecheck__(self, given: object) -> bool:
        return isinstance(given, Module) and any(x.name == self.files[0].name for x in given._files)


def load(
    *files: Path, prefix: str = "", offered: Mapping[str, object] | None = None, **given: object
) -> Module:
    """Read the files, in order, as one module. `prefix` begins the printed name of each function.

    Each keyword is a parameter of some file, or replaces a `@default` function. The files may also
    declare parameters from `offered`, but need not.
    """
    loader = _Loader([file.absolute() for file in files], prefix, {**(offered or {}), **given})
    with emitting(Emitter(())):
        for file in loader.members:
            loader.file(file)
    loader.check_externals()
    for name in given.keys() - loader.declared:
        cause = f"`{name}` is no parameter of {', '.join(file.name for file in files)}"
        remedy = suggest(name, sorted(loader.declared), "leave it out, or declare it in the header")
        raise InputError(cause, remedy, loader.file(loader.members[-1]).source.start)
    return Module(loader.members, loader.parameters | loader.definitions)


class _Loader:
    """`members` are the files of the module. The others are read because those import them."""

    def __init__(self, members: list[Path], prefix: str, arguments: Mapping[str, object]) -> None:
        self.members = members
        self.prefix = prefix
        self.arguments = arguments
        self.declared: set[str] = set()  # the keywords that some file takes
        self.parameters: dict[str, object] = {}
        self.definitions: dict[str, object] = {}
        self._definers: dict[str, _File] = {}
        self._files: dict[Path, _File] = {}

    def file(self, path: Path) -> "_File":
        if path not in self._files:
            self._files[path] = _File(read(path), self)
            self._files[path].load()
        if not self._files[path].is_loaded:
            raise error(f"{path.name} imports itself, through this line", "use `external()`")
        return self._files[path]

    def define(self, name: str, value: object, definer: "_File") -> None:
        """Add a member's definition to the module, and give it to the files that wait for it."""
        earlier = self.definitions.get(name)
        gives_way = _is_default(earlier) and not _is_default(value)
        if self._definers.setdefault(name, definer) is not definer and not gives_way:
            if _is_default(value):
                definer.names[name] = earlier
                return
            cause = f"`{name}` is already defined in {self._definers[name].source.path.name}"
            raise error(cause, "rename one, or mark the one that gives way `@default`")
        self.definitions[name], self._definers[name] = value, definer
        for file in self._files.values():
            if name in file.externals or (_is_default(earlier) and file.names.get(name) is earlier):
                file.names[name] = value

    def check_externals(self) -> None:
        for file in self._files.values():
            for name, node in file.externals.items():
                if name not in self.definitions:
                    cause = f"no file of this module defines `{name}`"
                    remedy = suggest(name, self.definitions, "load a file that does with this one")
                    raise InputError(cause, remedy, file.source.locate(node))
                file.check_type(node, self.definitions[name])


class _File(Specialiser):
    """Runs the top level of one file."""

    def __init__(self, source: Source, loader: _Loader) -> None:
        self.names: dict[str, Any] = dict(CONNECTIVES)
        super().__init__(source, Scope(self.names, Counter(), is_macro=False), is_macro=False)
        self.externals: dict[str, ast.AnnAssign] = {}
        self.is_loaded = False
        self._loader = loader
        self._is_member = source.path in loader.members
        self._defined: set[str] = set()

    def load(self) -> None:
        self.run([*self.source.header, *self.source.body])
        self.is_loaded = True

    def _require_in_header(self, node: ast.stmt) -> None:
        if node not in self.source.header:
            raise error("imports and parameters come first in a file", "move this line up")

    def run_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        self._require_in_header(node)
        exec(compile(ast.Module([node], []), self.source.path, "exec"), self.names)

    def run_ImportFrom(self, node: ast.ImportFrom) -> None:
        if not node.level:
            self.run_Import(node)
            return
        self._require_in_header(node)
        other = self._loader.file(self.source.imported_file(node))
        for alias in node.names:
            if alias.name not in other._defined:
                cause = f"{other.source.path.name} does not define `{alias.name}`"
                remedy = suggest(alias.name, sorted(other._defined), "")
                raise InputError(cause, remedy, self.source.locate(node))
            self.names[alias.asname or alias.name] = other.names[alias.name]

    def run_AnnAssign(self, node: ast.AnnAssign) -> None:
        self._require_in_header(node)
        name = ast.unparse(node.target)
        match self.scope.evaluate(node.value) if node.value else None:
            case Parameter(default):
                self._take(name, node, default)
            case External():
                self.externals[name] = node
                if name in self._loader.definitions:
                    self.names[name] = self._loader.definitions[name]
            case _:
                raise error(f"`{name}` is declared as neither `parameter()` nor `external()`")

    def _take(self, name: str, node: ast.AnnAssign, default: object) -> None:
        value = self._loader.arguments.get(name, default)
        if value is REQUIRED:
            raise error(f"the parameter `{name}` is not given", f"pass `{name}=...` to `load`")
        self.check_type(node, value)
        self.names[name] = value
        self._loader.declared.add(name)
        if self._is_member:
            self._loader.parameters[name] = value

    def check_type(self, node: ast.AnnAssign, value: object) -> None:
        wanted = self.scope.evaluate(node.annotation)
        if not isinstance(wanted, UnionType):  # from Python 3.14, that has an origin too
            wanted = getattr(wanted, "__origin__", wanted)  # `list[int]` as `list`
        if not isinstance(value, wanted):
            name, annotation = ast.unparse(node.target), ast.unparse(node.annotation)
            cause = f"`{name}` is declared as {annotation}, and is {reprlib.repr(value)}"
            raise InputError(cause, "", self.source.locate(node))

    def _define(self, name: str, value: object) -> None:
        self.names[name] = value
        self._defined.add(name)
        if self._is_member:
            self._loader.define(name, value, self)

    def run_Expr(self, node: ast.Expr) -> None:
        self.scope.evaluate(node.value)

    def run_Assign(self, node: ast.Assign) -> None:
        given = self.scope.evaluate(node.value)
        for target in node.targets:
            self.scope.alias(target, given)
        if not isinstance(given, Static):
            for name in top_level_names([node]):
                self._define(name, self.names[name])

    def run_FunctionDef(self, node: ast.FunctionDef) -> None:
        decorators = set(map(self.scope.evaluate, node.decorator_list)) - {None}
        if not all(isinstance(decorator, Decorator) for decorator in decorators):
            raise error(f"the decorators are {', '.join(known.value for known in Decorator)}")
        if Decorator.DEFAULT in decorators and node.name in self._loader.arguments:
            self._loader.declared.add(node.name)
            self._define(node.name, self._loader.arguments[node.name])
        else:
            definition = Definition(node, self.source, self.names, self._loader.prefix, decorators)
            self._define(node.name, definition)

    def run_ClassDef(self, node: ast.ClassDef) -> None:
        members = {
            ast.unparse(line.target): as_type(self.scope.evaluate(line.annotation))
            for line in node.body
            if isinstance(line, ast.AnnAssign)
        }
        self._define(node.name, Struct(node.name, members, documentation(node, self.names)))


def _is_default(value: object) -> bool:
    return isinstance(value, Definition) and Decorator.DEFAULT in value.decorators
