"""Finds the misspelt names in `.low` files that ruff cannot: members, imports and externals.

Usage: python tools/lint_low.py FOLDER...

A member of an import or of a parameter is looked up in its declared type. The type of any other
value is known only for one curve, so its member need only be one that some class or struct has.
"""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from inspect import get_annotations
from pathlib import Path
from types import ModuleType, NoneType, UnionType
from typing import get_args

import opgen
from opgen.errors import InputError, suggest
from opgen.low import Signature
from opgen.low.source import Source, read, top_level_names

PACKAGE = Path(opgen.__file__).parent
# Points get their members from the coordinates in `formulas/`.
COORDINATES = {"x", "y", "X", "Y", "Z", "infinity"}
BUILT_IN = {name for of in (int, str, list, dict, set, range) for name in dir(of)}

Members = dict[str, object]  # each with its own type, or None if that is not known


def main(folders: list[Path]) -> int:
    problems: list[InputError] = []
    sources = []
    for path in sorted(path for folder in folders for path in folder.rglob("*.low")):
        try:
            sources.append(read(path))
        except InputError as problem:
            problems.append(problem)
    everything = {*sources, *map(read, readable(PACKAGE))}
    defined = {name for source in everything for name in top_level_names(source.body)}
    any_member = set(COORDINATES | BUILT_IN)
    for path in [*PACKAGE.rglob("*.py"), *(source.path for source in everything)]:
        any_member.update(declared_members(ast.parse(path.read_bytes())))
    for source in sources:
        try:
            problems += check_members(source, header_types(source, defined), any_member)
        except InputError as problem:
            problems.append(problem)
    for problem in problems:
        print(problem)
    return 1 if problems else 0


def readable(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*.low"):
        try:
            read(path)
        except InputError:
            continue
        yield path


def declared_members(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        match node:
            case ast.ClassDef(body=body):
                yield from top_level_names(body)
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                yield name
            case ast.Call(ast.Name("Struct"), [_, ast.Dict(keys), *_]):
                yield from (str(key.value) for key in keys if isinstance(key, ast.Constant))


def header_types(source: Source, defined: set[str]) -> Members:
    """A module stands for itself, and another import or a parameter for its type."""
    imported: dict[str, object] = {}
    types: Members = {}
    for node in source.header:
        place = source.locate(node)
        match node:
            case ast.ImportFrom(level=level, names=aliases) if level:
                theirs = set(top_level_names(read(source.imported_file(node)).body))
                for name in {alias.name for alias in aliases} - theirs:
                    raise InputError(f"there is no `{name}`", suggest(name, theirs, ""), place)
            case ast.Import() | ast.ImportFrom():
                try:
                    exec(ast.unparse(node), imported)
                except ImportError as cause:
                    raise InputError(str(cause), "", place) from cause
            case ast.AnnAssign(ast.Name(name), annotation, value):
                if value and ast.unparse(value) == "external()" and name not in defined:
                    raise InputError(f"no file defines `{name}`", suggest(name, defined, ""), place)
                types[name] = eval(ast.unparse(annotation), imported)
    for name, value in imported.items():
        types[name] = value if isinstance(value, ModuleType | type) else type(value)
    return types


@cache
def members_of(of: object) -> Members | None:
    if isinstance(of, UnionType):
        options = [option for option in get_args(of) if option is not NoneType]
        return members_of(options[0]) if len(options) == 1 else None
    if isinstance(of, ModuleType):
        return dict.fromkeys(dir(of))
    if isinstance(of, Signature):
        return signature_members(of)
    if not isinstance(of, type) or not of.__module__.startswith("opgen."):
        return None
    if hasattr(of, "__getattr__"):
        return None
    members: Members = {}
    for related in [*of.__subclasses__(), *reversed(of.__mro__)]:
        members |= dict.fromkeys(vars(related)) | get_annotations(related)
        members = dict.fromkeys(assigned_to_self(related)) | members
    return members


def assigned_to_self(of: type) -> set[str]:
    code = getattr(vars(of).get("__init__"), "__code__", None)
    return set(code.co_names) if code else set()


def signature_members(signature: Signature) -> Members:
    members: Members = {}
    for source in map(read, signature.files):
        declared = [node for node in source.header if isinstance(node, ast.AnnAssign)]
        names = set(top_level_names(declared))
        types = header_types(source, names)
        members |= dict.fromkeys(top_level_names(source.body))
        members |= {name: types[name] for name in names}
    return members


def check_members(source: Source, types: Members, any_member: set[str]) -> Iterator[InputError]:
    aliases = {}  # such as `H` after `H = R.H`
    for statement in source.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Attribute() as value):
                aliases[name] = type_of(value, types)
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                for target, part in zip(names, values, strict=False):
                    aliases[ast.unparse(target)] = type_of(part, types)
    for statement in source.body:
        nodes = list(source.nodes(statement))
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        if isinstance(statement, ast.FunctionDef):
            names = [node for node in nodes if isinstance(node, ast.Name)]
            local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        visible = {name: of for name, of in (types | aliases).items() if name not in local}
        for node in nodes:
            if isinstance(node, ast.Attribute):
                known = members_of(type_of(node.value, visible)) or any_member
                if node.attr not in known:
                    cause = f"`{ast.unparse(node.value)}` has no member `{node.attr}`"
                    yield InputError(cause, suggest(node.attr, known, ""), source.locate(node))


def type_of(node: ast.expr, types: Members) -> object:
    if isinstance(node, ast.Attribute):
        return (members_of(type_of(node.value, types)) or {}).get(node.attr)
    return types.get(node.id) if isinstance(node, ast.Name) else None


if __name__ == "__main__":
    sys.exit(main([Path(folder) for folder in sys.argv[1:]]))
