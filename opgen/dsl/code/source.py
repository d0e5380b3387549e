"""A C or Rust file as tree-sitter parses it, and the functions in it."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import tree_sitter_c
import tree_sitter_rust
from tree_sitter import Language, Node, Parser

from opgen.errors import InputError, Location, suggest
from opgen.files import read_text

_LANGUAGES = {".c": "c", ".h": "c", ".i": "c", ".inc": "c", ".rs": "rust"}
_BODIES = ("compound_statement", "function_definition", "function_item")


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def field(node: Node, name: str) -> Node:
    """A part that the grammar always gives a node without errors."""
    child = node.child_by_field_name(name)
    assert child, f"a {node.type} has no {name}"
    return child


def children(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.type.endswith("comment")]


def descendants(node: Node, skipping: tuple[str, ...] = ()) -> Iterator[Node]:
    """In the order of the text, without the insides of the kinds in `skipping`."""
    pending = list(reversed(node.children))
    while pending:
        yield (inner := pending.pop())
        if inner.type not in skipping:
            pending.extend(reversed(inner.children))


def first_line(node: Node) -> int:
    return node.start_point.row + 1


def last_line(node: Node) -> int:
    return node.end_point.row + 1


def declared_name(node: Node) -> str:
    """The name inside C's nested declarators, or Rust's plain one."""
    while inner := node.child_by_field_name("declarator") or node.child_by_field_name("name"):
        node = inner
    return text_of(node)


def owner_of(function: Node) -> str:
    """The type whose `impl` holds a Rust function."""
    block = function.parent.parent if function.parent else None
    is_method = block is not None and block.type == "impl_item"
    return text_of(field(block, "type")).partition("<")[0] if block and is_method else ""


class Source:
    def __init__(self, path: Path) -> None:
        if path.suffix not in _LANGUAGES:
            remedy = f"give a file that ends in {', '.join(_LANGUAGES)}"
            raise InputError("this is neither C nor Rust", remedy, Location(str(path)))
        self.path, self.language = path, _LANGUAGES[path.suffix]
        text = read_text(path)
        self._lines = text.split("\n")
        grammar = (tree_sitter_c if self.language == "c" else tree_sitter_rust).language()
        self._root = Parser(Language(grammar)).parse(text.encode()).root_node

    def location(self, node: Node) -> Location:
        line = self._lines[node.start_point.row]
        column = len(line.encode()[: node.start_point.column].decode()) + 1
        return Location(str(self.path), first_line(node), column, line)

    def error(self, node: Node, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, self.location(node))

    @cached_property
    def _items(self) -> list[Node]:
        return list(descendants(self._root, skipping=_BODIES))

    @cached_property
    def _functions(self) -> dict[str, list[Node]]:
        functions: dict[str, list[Node]] = {}
        for item in self._items:
            if item.type in ("function_definition", "function_item"):
                functions.setdefault(declared_name(item), []).append(item)
        return functions

    def integer(self, name: str) -> int | None:
        """A `#define` or a `const` that is given once, as a plain number."""
        items = (x for x in self._items if x.type in ("preproc_def", "const_item"))
        values = [x.child_by_field_name("value") for x in items if declared_name(x) == name]
        text = text_of(values[0]).partition("/")[0].strip() if len(values) == 1 else ""
        return int(text) if text.isdecimal() and len(text) < 10 and str(int(text)) == text else None

    def prototype(self, name: str) -> Node | None:
        found = (x for x in self._items if x.type in ("declaration", "function_definition"))
        return next((x for x in found if declared_name(x) == name), None)

    def function(self, wanted: str) -> Node:
        """`NAME`, `TYPE::NAME`, or either with `:LINE` for any line of its definition."""
        head, _, line = wanted.rpartition(":")
        if not (line.isdecimal() and len(line) < 10):
            head, line = wanted, ""
        owner, _, name = head.rpartition("::")
        found = [
            function
            for function in self._functions.get(name, ())
            if owner in ("", owner_of(function))
            and (not line or first_line(function) <= int(line) <= last_line(function))
        ]
        if len(found) == 1:
            return found[0]
        if others := found or self._functions.get(name):
            choices = ", ".join(f"`{name}:{first_line(function)}`" for function in others)
            cause = f"`{wanted}` names {len(found)} functions"
            raise self.error(others[0], cause, f"choose one by its line: {choices}")
        usual = "check the name; if a macro defines it, import the output of `cc -E`"
        place = Location(str(self.path), 1)
        cause = f"there is no function `{wanted}` here"
        raise InputError(cause, suggest(name, self._functions, usual), place)

    def helpers(self, name: str, owner: str | None, caller: Node) -> list[Node]:
        """Those that a call may mean: in the caller's own `#if` branch, or else anywhere."""
        found = [f for f in self._functions.get(name, ()) if owner in (None, owner_of(f))]
        return [function for function in found if function.parent == caller.parent] or found
