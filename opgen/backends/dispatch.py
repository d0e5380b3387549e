"""`--dispatch`: one object holds all the paths, and each public function asks the CPU for one.

What is the same on several paths, down to all that it uses, exists once. It is compiled for the
features that those paths share. Definitions that differ get the name of a path.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from opgen.backends import c_bodies, rust_bodies
from opgen.backends.guards import c_include, c_path_choice, path_macro, rust_dispatch_attributes
from opgen.backends.layout import WIDTH, filled, indented
from opgen.backends.templating import SOURCE_TEMPLATES, templates
from opgen.errors import InputError
from opgen.low import CpuPath, Struct, Unit
from opgen.low.linker import Definition
from opgen.low.targets.target import Feature
from opgen.low.tree import Function, Table

Paths = tuple[CpuPath, ...]
Names = Mapping[Definition, str]
TextOf = Callable[[CpuPath, Definition], str]

RESERVED = ("path", "find_path", "cpu", "on_path", "DISPATCH", "FOR")  # less the prefix


@dataclass(frozen=True)
class Shared:
    """One definition for these paths. `definition` is the first one's."""

    definition: Definition
    paths: Paths

    @property
    def features(self) -> list[Feature]:
        return [x for x in self.paths[0].needed if all(x in path.needed for path in self.paths)]


@dataclass(frozen=True)
class Entry:
    """A function that a host can call. `function` is the first path's; `callees` are by path."""

    function: Function
    callees: Sequence[str]
    is_exported: bool  # and not only called by a trait


@dataclass(frozen=True)
class View:
    """How one path's definitions are printed: which are public, and which name their features."""

    public: Container[Definition]
    features: Mapping[Definition, Sequence[Feature]] = field(default_factory=dict)


class Dispatch:
    """`names` are those that each path has alone, and `text_of` prints a definition with them."""

    def __init__(
        self,
        units: Mapping[CpuPath, Unit],
        names: Mapping[CpuPath, Names],
        text_of: TextOf,
    ) -> None:
        self.units, self.paths = units, tuple(units)
        self.shared = _shared(units, text_of)
        first, unit = next(iter(units.items()))
        differing = [x for x in _callable(unit) if self.shared[first][x].paths != self.paths]
        if data := next((x for x in differing if not isinstance(x, Function)), None):
            raise InputError(f"the public `{data.name}` differs between paths")
        self.names = self._distinct(units, names, {names[first][x] for x in differing})
        renamed = [{names[p][x]: self.names[p][x] for x in _callable(units[p])} for p in units]
        self.entries = [
            Entry(x, [each[names[first][x]] for each in renamed], x in unit.exports)
            for x in differing
            if isinstance(x, Function)
        ]

    def _distinct(
        self, units: Mapping[CpuPath, Unit], names: Mapping[CpuPath, Names], entries: set[str]
    ) -> dict[CpuPath, Names]:
        plain = {x: names[path][d] for path in units for d, x in self.shared[path].items()}
        uses, taken = Counter([*plain.values(), *entries]), set(plain.values())
        for each, name in plain.items():
            if uses[name] > 1:
                while name in taken:
                    name += _suffix(each, is_camel=name[0].isupper() and "_" not in name)
                plain[each] = name
                taken.add(name)
        found: dict[CpuPath, Names] = {}
        for path, unit in units.items():
            own = {definition: plain[each] for definition, each in self.shared[path].items()}
            found[path] = own | {table: own[first] for table, first in unit.twins.items()}
        return found

    def view(self, path: CpuPath) -> View:
        shared = self.shared[path]
        public = {x for x in self.units[path].exports if shared[x].paths == self.paths}
        return View(public, {definition: each.features for definition, each in shared.items()})

    def once(self, text_of: TextOf) -> TextOf:
        """What paths share is printed as the first of them has it."""

        @cache
        def text(shared: Shared) -> str:
            return text_of(shared.paths[0], shared.definition)

        return lambda path, definition: text(self.shared[path][definition])

    def c_support(self) -> str:
        """In place of the choice by flags. `$` is the prefix."""
        return str(
            self._macros("c").support(c_path_choice(self.paths), path_macro, c_include)
        ).strip()

    def rust_support(self) -> str:
        def attributes(path: CpuPath) -> list[str]:
            return rust_dispatch_attributes([path], self.paths)

        return str(self._macros("rs").support(attributes)).strip()

    def _macros(self, suffix: str) -> Any:
        targets = dict.fromkeys(path.target for path in self.paths if path.target)
        template = templates(SOURCE_TEMPLATES).get_template(f"dispatch.{suffix}.j2")
        return template.make_module({"paths": self.paths, "targets": list(targets)})

    def c_entry(self, entry: Entry, names: Names, prefix: str) -> str:
        function = entry.function
        head = c_bodies.signature(function, "", names)
        choices = [
            f"{prefix}_ON_{path_macro(path)}({callee})"
            for path, callee in zip(self.paths, entry.callees, strict=True)
        ]
        opening = "(" if head.startswith("void ") else "return ("
        arguments = ", ".join(c_bodies.arguments_of(function, names))
        call = (opening + f"\n{' ' * len(opening)}".join(choices) + f")({arguments});").split("\n")
        return "\n".join([head, "{", *indented(call), "}"])

    def rust_entry(self, entry: Entry, names: Names) -> list[str]:
        function = entry.function
        opening = f"{'pub ' * entry.is_exported}fn {names[function]}"
        head, arguments = rust_bodies.forwarding(function, opening, names, WIDTH)
        listed = [*filled(entry.callees, WIDTH - 8), f"({', '.join(arguments)})"]
        return ["#[rustfmt::skip]", *head, "    on_path!(", *indented(listed, 2), "    )", "}"]


def c_attribute(features: Sequence[Feature], prefix: str) -> list[str]:
    listed = ",".join(feature.attribute for feature in features if feature.attribute)
    return [f'{prefix}_FOR("{listed}")'] if listed else []


def rust_with_features(
    function: Function, names: Names, features: Sequence[Feature], own: Sequence[str], room: int
) -> list[str]:
    """A safe function around `own`, the lines of the same function, which it alone calls."""
    name = names[function]
    head, arguments = rust_bodies.forwarding(function, f"pub(super) fn {name}", names, room)
    enabled = ",".join(feature.rust for feature in features)
    body = [
        f'#[cfg_attr(not(opgen_no_dispatch), target_feature(enable = "{enabled}"))]',
        *own,
        "// SAFETY: the public functions take this path only on a CPU that has those features.",
        f"unsafe {{ {name}({', '.join(arguments)}) }}",
    ]
    return ["#[inline(always)]", "#[rustfmt::skip]", *head, *indented(body), "}"]


def _callable(unit: Unit) -> Iterable[Definition]:
    members = (x for roles in unit.associated.values() for x in roles.values())
    return dict.fromkeys([*unit.exports, *members])


def _shared(
    units: Mapping[CpuPath, Unit], text_of: TextOf
) -> dict[CpuPath, dict[Definition, Shared]]:
    numbers: dict[object, int] = {}
    holders: dict[int, dict[CpuPath, Definition]] = {}
    for path, unit in units.items():
        here: dict[Definition, int] = {}
        for definition, uses in unit.uses.items():
            # C prints nothing for a public struct or an intrinsic: then the name tells them apart.
            key = (text_of(path, definition) or definition.name, *(here[used] for used in uses))
            here[definition] = numbers.setdefault(key, len(numbers))
            holders.setdefault(here[definition], {})[path] = definition
    found: dict[CpuPath, dict[Definition, Shared]] = {path: {} for path in units}
    for each in holders.values():
        shared = Shared(next(iter(each.values())), tuple(each))
        for path, definition in each.items():
            found[path][definition] = shared
    return found


def _suffix(shared: Shared, is_camel: bool) -> str:
    """The last of its paths, which is no other such definition's."""
    words = shared.paths[-1].name.replace("-", "_")
    if isinstance(shared.definition, Struct) and is_camel:
        return words.title().replace("_", "")
    return f"_{words.upper() if isinstance(shared.definition, Table) else words}"
