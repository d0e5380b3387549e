"""A whole `.op` file. Definitions are read at once, and each formula when it is first asked for."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from opgen.dsl.blocks import Block, Statement, split_blocks
from opgen.dsl.definitions import (
    read_coordinates,
    read_header,
    read_map,
    read_model,
    read_subgroup,
    read_tower,
)
from opgen.dsl.dialects import with_dialect
from opgen.dsl.directives import read_string
from opgen.dsl.formulas import formula_space, read_formula
from opgen.dsl.programs import read_program
from opgen.dsl.scope import Definition, Scope
from opgen.dsl.syntax import parse_block, parse_heading
from opgen.files import read_text
from opgen.ir.formula import Formula, Space, qualified_name
from opgen.ir.model import Coordinates, Map, PlainField, Subgroup

MAX_USE_DEPTH = 16
MAX_CALL_DEPTH = 32


class Library(Protocol):
    """Where a file finds what it does not define."""

    def definitions(self, name: Statement) -> list[Definition]: ...

    def find_formula(self, name: str) -> Formula | None: ...


@dataclass(frozen=True)
class _Entry:
    name: str
    space: Space
    block: Block
    scope: Scope


class Document:
    def __init__(self, text: str, path: str, library: Library, depth: int = 0) -> None:
        self.path = path
        self.scope = Scope()
        self.blocks = split_blocks(text, path)
        self._library = library
        self._used: dict[Path, Document] = {}
        self._entries: dict[str, _Entry] = {}
        self._formulas: dict[str, Formula] = {}
        self._being_read: list[str] = []
        self._defined: dict[tuple[object, ...], tuple[Block, Definition]] = {}
        for block in self.blocks:
            self._add(block, depth)

    @property
    def formula_names(self) -> list[str]:
        """The full names of the file's own formulas, in order."""
        return list(self._entries)

    def formulas(self) -> list[Formula]:
        return [self.formula(name) for name in self._entries]

    def formula(self, full_name: str) -> Formula:
        if full_name not in self._formulas:
            entry = self._entries[full_name]
            if full_name in self._being_read or len(self._being_read) > MAX_CALL_DEPTH:
                cause = f"`{entry.name}` calls itself, or calls go over {MAX_CALL_DEPTH} deep"
                raise entry.block.header.error(cause, "a formula is a straight-line program")
            self._being_read.append(full_name)
            try:
                block, find = parse_block(entry.block), partial(self.find, near=entry.space)
                formula = (
                    read_program(block, find, self.find_exactly)
                    if block.rule == "program"
                    else read_formula(block, entry.scope, find, self.find_exactly)
                )
                self._formulas[full_name] = with_dialect(formula, block, find)
            finally:
                self._being_read.pop()
        return self._formulas[full_name]

    def find(self, name: str, near: Space | None = None) -> Formula | None:
        """A formula of this file, of a file that it uses, or of the library.

        A short name prefers the coordinates `near`, and reaches the library only there.
        """
        names = [qualified_name(near, name), name] if near else [name]
        for document in (self, *self._used.values()):
            for candidate in names:
                if candidate in document._entries:
                    return document.formula(candidate)
            for full_name in document._entries:
                if full_name.endswith(f"/{name}"):
                    return document.formula(full_name)
        return next(filter(None, map(self.find_exactly, names)), None)

    def find_exactly(self, name: str) -> Formula | None:
        """By its full name, as a claim names a program. Those of the library have a hyphen."""
        for document in (self, *self._used.values()):
            if name in document._entries:
                return document.formula(name)
        return self._library.find_formula(name) if "/" in name or "-" in name else None

    def _add(self, block: Block, depth: int) -> None:
        match block.kind:
            case "use":
                self.scope.definitions.extend(self._use(parse_block(block).part("TEXT"), depth))
            case "model":
                self._define(block, read_model(parse_block(block)))
            case "coordinates":
                self._define(block, read_coordinates(parse_block(block), self.scope))
            case "tower":
                self._define(block, read_tower(parse_block(block), self.scope))
            case "subgroup":
                self._define(block, read_subgroup(parse_block(block), self.scope))
            case "map":
                self._define(block, read_map(parse_block(block), self.scope))
            case "formula" | "program":
                self._add_formula(block)

    def _define(self, block: Block, definition: Definition) -> None:
        lines = {"": block.header.location}
        for line in block.body:
            lines.setdefault(line.keyword, line.location)
        key = _identity(definition)
        if key in self._defined:
            earlier, old = self._defined[key]
            if old == definition or not self._both_have_formulas(earlier, block):
                cause = f"`{definition.name}` is defined twice"
                remedy = f"remove this, or the one on line {earlier.header.location.line}"
                raise block.header.error(cause, remedy)
        self._defined[key] = block, definition
        self.scope.definitions.append(replace(definition, lines=lines))

    def _both_have_formulas(self, first: Block, second: Block) -> bool:
        """So it is in a file that joins the formulas of different sources, as opgen writes them."""
        start, middle = self.blocks.index(first), self.blocks.index(second)
        parts = self.blocks[start:middle], self.blocks[middle:]
        return all(any(block.kind in ("formula", "plan") for block in part) for part in parts)

    def _add_formula(self, block: Block) -> None:
        heading = parse_heading(block)
        name = read_header(heading).name
        space = PlainField() if block.kind == "program" else formula_space(heading, self.scope)
        if (full_name := qualified_name(space, name)) in self._entries:
            raise block.header.error(f"there is already a {block.kind} `{name}`", "rename one")
        self._entries[full_name] = _Entry(name, space, block, Scope(list(self.scope.definitions)))

    def _use(self, name: Statement, depth: int) -> list[Definition]:
        if not name.text.startswith('"'):
            return self._library.definitions(name)
        path = Path(self.path).parent / read_string(name).replace("\0", "")
        if depth >= MAX_USE_DEPTH:
            raise name.error("files use one another in a circle", "remove this `use`")
        if len(str(path)) > 255 or not path.is_file():
            raise name.error(f"there is no file {name.text}", "give its path from this file")
        if path not in self._used:
            self._used[path] = Document(read_text(path), str(path), self._library, depth + 1)
        return list({id(d): d for d in self._used[path].scope.definitions}.values())


def _identity(definition: Definition) -> tuple[object, ...]:
    """Coordinates and maps of different models may share a name."""
    match definition:
        case Coordinates(name, owner):
            return Coordinates, name, owner
        case Map(name, source) | Subgroup(name, source):
            return type(definition), name, source
    return (definition.name,)
