"""Merges the definitions of several paths into the sections of one file."""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, groupby

from opgen.errors import InputError
from opgen.low import CpuPath, Unit
from opgen.low.linker import Definition
from opgen.low.targets.assembly import Assembly
from opgen.low.targets.instructions import Instruction

WIDTH = 100
INDENT = "    "


@dataclass(frozen=True)
class Printed:
    """For C, the header's contents and the source's. For Rust, inner attributes and then items."""

    declarations: str
    definitions: str
    names: Mapping[Definition, str]  # of the first path's exports, as printed


@dataclass(eq=False)
class Item:
    """A definition that reads the same on some of the paths."""

    definition: Definition
    text: str
    paths: tuple[CpuPath, ...]
    uses: list["Item"] = field(default_factory=list)


def merge(
    units: Mapping[CpuPath, Unit], text_of: Callable[[CpuPath, Definition], str], mark: str = ""
) -> list[Item]:
    """Every item, each after those that it uses. `mark` is text that a later path can ignore."""
    _check_paths(units)
    items: dict[str, Item] = {}
    for path, unit in units.items():
        here: dict[Definition, Item] = {}
        for definition, uses in unit.uses.items():
            text = text_of(path, definition)
            key = text.replace(mark, "")
            item = here[definition] = items.setdefault(key, Item(definition, text, ()))
            item.paths += (path,)
            item.uses += [here[used] for used in uses]
    return ordered(item for item in items.values() if item.text)


def _check_paths(units: Mapping[CpuPath, Unit]) -> None:
    for earlier, later in combinations(units, 2):
        if earlier.runs_wherever(later):
            cause = f"no build would take the path {later.name}, since {earlier.name} comes first"
            raise InputError(cause, "put the path with more features first")
    for path, unit in units.items():
        for used in unit.uses:
            if isinstance(used, Instruction | Assembly) and not used.features <= path.available:
                lacking = ", ".join(sorted(used.features - path.available))
                raise InputError(f"the path {path.name} uses `{used.name}`, but lacks {lacking}")


def ordered(items: Iterable[Item]) -> list[Item]:
    """Keeps items of the same paths together as far as their uses allow."""
    waiting = dict.fromkeys(items)
    placed: list[Item] = []
    while waiting:
        before = len(placed)
        for paths in sorted(dict.fromkeys(item.paths for item in waiting), key=len, reverse=True):
            for item in [item for item in waiting if item.paths == paths]:
                if not any(used in waiting for used in item.uses):
                    placed.append(item)
                    del waiting[item]
        if len(placed) == before:
            raise InputError("the paths define the same functions in opposite orders")
    return placed


def sections(items: Iterable[Item]) -> list[tuple[tuple[CpuPath, ...], list[Item]]]:
    return [(paths, list(run)) for paths, run in groupby(items, key=lambda item: item.paths)]


def same_on_all_paths(interfaces: Sequence[str]) -> str:
    if len(set(interfaces)) > 1:
        raise InputError("the exported types and signatures differ between paths")
    return interfaces[0]


def prose(text: str, width: int) -> list[str]:
    """Lines of printable characters, no wider than `width`; the author's line breaks stay."""
    lines = ["".join(c if c.isprintable() else " " for c in line) for line in text.split("\n")]
    wrapped = (textwrap.wrap(line, width, break_on_hyphens=False) or [""] for line in lines)
    return [piece for pieces in wrapped for piece in pieces] if text.strip() else []


def filled(items: Sequence[str], width: int) -> list[str]:
    """The items, each with a comma, as many on a line as fit."""
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) + 2 <= width:
            lines[-1] += f" {item},"
        else:
            lines.append(f"{item},")
    return lines


def indented(lines: Iterable[str], levels: int = 1) -> list[str]:
    return [INDENT * levels + line if line else "" for line in lines]


def number(value: int) -> str:
    return str(value) if abs(value) < 1024 else hex(value)
