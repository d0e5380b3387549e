"""A `.low` file as it is written: its header, its body, and whether each name is declared."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path

from opgen.errors import InputError, Location, suggest
from opgen.low.syntax import CONNECTIVES, as_f_string, parse, without_docstring

_ALWAYS_DECLARED = {*vars(builtins), *CONNECTIVES}


class Source:
    """The header is the imports and the annotated names with which the file begins."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self._name = str(path)
        self._lines = text.split("\n")
        try:
            statements = without_docstring(parse(text, self._name))
        except SyntaxError as cause:
            line = (cause.text or "").rstrip()
            place = Location(self._name, cause.lineno or 0, cause.offset or 0, line)
            raise InputError(cause.msg, "", place) from cause
        self.header = list(takewhile(_belongs_in_header, statements))
        self.body = statements[len(self.header) :]
        self.start = Location(self._name, 1, 1, self._lines[0])
        self._check_names()

    def locate(self, node: ast.stmt | ast.expr) -> Location:
        return Location(self._name, node.lineno, node.col_offset + 1, self._lines[node.lineno - 1])

    def imported_file(self, node: ast.ImportFrom) -> Path:
        """A relative import names another `.low` file."""
        folder = self.path.parents[node.level - 1]
        path = folder / f"{(node.module or '').replace('.', '/')}.low"
        if not path.is_file():
            remedy = "a relative import names a `.low` file; import Python by its full name"
            raise InputError(f"there is no file {path}", remedy, self.locate(node))
        return path

    def _check_names(self) -> None:
        """In every branch, whether or not some curve takes it."""
        statements = [*self.header, *self.body]
        declared = set(top_level_names(statements))
        for statement in statements:
            nodes = list(self.nodes(statement))
            local = {node.arg for node in nodes if isinstance(node, ast.arg)}
            names = [node for node in nodes if isinstance(node, ast.Name)]
            local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
            known = declared | local | _ALWAYS_DECLARED
            for name in names:
                if name.id not in known:
                    otherwise = "import it, or declare it in the header with `parameter()`"
                    remedy = suggest(name.id, sorted(declared | local), otherwise)
                    raise InputError(f"`{name.id}` is not declared", remedy, self.locate(name))

    def nodes(self, statement: ast.stmt) -> Iterator[ast.AST]:
        """Every node, with those in the braces of docstrings and comments."""
        for node in ast.walk(statement):
            yield node
            match node:
                case ast.Expr(ast.Constant(str(text))) if "{" in text:
                    try:
                        template = ast.parse(as_f_string(text))
                    except SyntaxError as cause:
                        raise InputError(cause.msg, "", self.locate(node)) from cause
                    yield from (ast.copy_location(inner, node) for inner in ast.walk(template))


def read(path: Path) -> Source:
    return _source(path.absolute(), path.read_text(encoding="utf-8"))


_source = cache(Source)


def _belongs_in_header(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom | ast.AnnAssign)


def top_level_names(statements: Iterable[ast.stmt]) -> Iterator[str]:
    """The names that these statements of a file bind, in any branch."""
    for statement in statements:
        match statement:
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                yield from (alias.asname or alias.name.partition(".")[0] for alias in aliases)
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
                yield name
            case ast.Assign(targets):
                nodes = (node for target in targets for node in ast.walk(target))
                yield from (node.id for node in nodes if isinstance(node, ast.Name))
            case ast.If(_, then, otherwise):
                yield from top_level_names([*then, *otherwise])
