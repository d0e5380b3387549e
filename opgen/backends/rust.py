"""Prints the units of all paths as the contents of one Rust module."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence

from opgen.backends import dispatch, layout, wiping
from opgen.backends.bodies import members_of
from opgen.backends.guards import rust_attributes, rust_dispatch_attributes
from opgen.backends.intrinsics import rust_body
from opgen.backends.layout import INDENT, WIDTH, Item, Printed, filled, indented, prose
from opgen.backends.names import global_names
from opgen.backends.rust_bodies import (
    WHY_ZEROED,
    ZEROED,
    RustBody,
    has_vectors,
    literal,
    signature,
    type_name,
)
from opgen.backends.rust_traits import print_traits
from opgen.backends.topics import Topic, topics_of, with_own_types_late
from opgen.low import Array, CpuPath, Data, Failure, Struct, Type, Unit, Word, tree
from opgen.low.linker import Definition
from opgen.low.targets.instructions import Instruction
from opgen.low.tree import Function, Inlining, Intrinsic, Table
from opgen.low.types import is_aggregate, part_types

_ATTRIBUTES = """\
// A host may use only part of this module, and the names are those of the formulas' authors.
#![allow(dead_code, non_snake_case, unexpected_cfgs, unused_assignments)]
// The loops, shifts and tests are spelt as in the algorithms, which are also printed as C.
#![allow(clippy::collapsible_else_if, clippy::collapsible_if)]
#![allow(clippy::explicit_counter_loop, clippy::manual_div_ceil)]
#![allow(clippy::manual_is_multiple_of, clippy::manual_memcpy)]
#![allow(clippy::manual_range_contains, clippy::manual_rotate)]
#![allow(clippy::manual_swap, clippy::needless_range_loop)]
#![allow(clippy::needless_borrow, clippy::too_many_arguments)]
"""
_INLINING = {Inlining.ALWAYS: "#[inline(always)]", Inlining.NEVER: "#[inline(never)]"}
_MUST_USE = '#[must_use = "it may have failed"]'


def print_rust(
    units: Mapping[CpuPath, Unit],
    reserved: Iterable[str] = (),
    dispatches: bool = False,
    kernels: Container[str] = (),
) -> Printed:
    """`reserved` is the names that the surrounding file defines."""
    taken = [*reserved, *dispatch.RESERVED * dispatches]
    printers = {path: _UnitPrinter(unit, taken) for path, unit in units.items()}
    first = next(iter(printers.values()))
    plain = first.names
    traits = [print_traits(printer.unit, printer.names) for printer in printers.values()]

    def text_of(path: CpuPath, definition: Definition) -> str:
        return printers[path].source(definition, 0)

    entries = []
    if dispatches:
        together = dispatch.Dispatch(units, {p: x.names for p, x in printers.items()}, text_of)
        entries.append(together.rust_support())
        for entry in together.entries:
            lines = [*first.heading(entry.function, 0), *together.rust_entry(entry, plain)]
            entries.append("\n".join(lines))
        for path, printer in printers.items():
            printer.names, printer.view = together.names[path], together.view(path)
    items = layout.merge(units, together.once(text_of) if dispatches else text_of)
    fallible = any(isinstance(i.definition, Function) and i.definition.fallible for i in items)
    parts = [_error_type()] if fallible else []
    parts += entries
    attributes = rust_dispatch_attributes if dispatches else rust_attributes
    topics = with_own_types_late(topics_of(items, units, kernels), len(units))
    for topic in sorted(set(topics.values())):
        own = [item for item in topics if topics[item] is topic]
        parts += [f"// {topic.heading}", *(x.text for x in own if len(x.paths) == len(units))]
        for paths in dict.fromkeys(item.paths for item in own if len(item.paths) < len(units)):
            section = [item for item in own if item.paths == paths]
            condition = attributes(paths, list(units))
            parts.append(_path_module(topic, section, condition, printers[paths[0]]))
    parts += [layout.same_on_all_paths(traits), wiping.support(units.values(), "rs")]
    names = {export: plain[export] for export in first.unit.exports}
    return Printed(_ATTRIBUTES, "\n\n".join(filter(None, parts)) + "\n", names)


def _error_type() -> str:
    variants = [line for f in Failure for line in (f"/// {f.value.capitalize()}.", f"{f.name},")]
    derive = "#[derive(Clone, Copy, Debug, PartialEq, Eq)]"
    return "\n".join(
        ["/// Why a function failed.", derive, "pub enum Error {", *indented(variants), "}"]
    )


def _path_module(
    topic: Topic, section: Sequence[Item], condition: list[str], printer: "_UnitPrinter"
) -> str:
    """The items of some of the paths, in a module that exists only on them."""
    paths = section[0].paths
    name = "_or_".join(path.name.replace("-", "_") for path in paths)
    name += "" if topic is Topic.FIELD_ARITHMETIC else f"_{topic.name.lower()}"
    texts = [printer.source(item.definition, 1) for item in section]
    imports = ["#[allow(unused_imports)]", "use super::*;", *_target_imports(paths[0], texts)]
    public = any(item.definition in printer.view.public for item in section)
    return "\n".join(
        [
            *condition,
            "#[allow(unused_imports)]",
            f"{'pub ' * public}use self::{name}::*;\n",
            *condition,
            # A compiler that lacks an instruction also lacks its target feature.
            *(["#[allow(clippy::incompatible_msrv)]"] if paths[0].target else []),
            f"mod {name} {{",
            "\n\n".join(["\n".join(indented(imports)), *texts]),
            "}",
        ]
    )


def _target_imports(path: CpuPath, texts: Sequence[str]) -> list[str]:
    if path.target is None:
        return []
    code = re.sub(r"//.*", "", "\n".join(texts))
    is_needed = not path.target.spellings.isdisjoint(re.findall(r"\w+", code))
    return [f"use {path.target.rust_module}::*;"] if is_needed else []


def _documentation(text: str, room: int) -> list[str]:
    """Markdown with nothing in it that rustdoc would run or clippy would question."""
    lines = [
        line.strip().replace("```", "'''").replace("~~~", "---") for line in prose(text, room - 6)
    ]
    escaped = (re.sub(r"^(?:(\d+)(?=[.)])|(?=[-+*>#]))", r"\1\\", line) for line in lines)
    return [f"/// {line}".rstrip() for line in escaped]


class _UnitPrinter:
    def __init__(self, unit: Unit, reserved: Sequence[str]) -> None:
        self.unit = unit
        self.names: dispatch.Names = global_names(unit, reserved, snake_types=False)
        self.view = dispatch.View(unit.exports)

    def heading(self, definition: Definition, depth: int) -> list[str]:
        lines = _documentation(definition.doc, WIDTH - len(INDENT) * depth)
        may_fail = isinstance(definition, Function) and definition.fallible
        return [*lines, _MUST_USE] if may_fail and definition in self.view.public else lines

    def source(self, definition: Definition, depth: int) -> str:
        """At depth 1 the definition is inside the module of its paths."""
        room = WIDTH - len(INDENT) * depth
        visibility = "pub " if definition in self.view.public else "pub(super) " * depth
        lines = self.heading(definition, depth)
        if isinstance(definition, wiping.Wiped):
            lines += wiping.rust_wrapper(definition, self.names, visibility, room)
        elif isinstance(definition, Function):
            lines += self._function(definition, visibility, depth)
        elif isinstance(definition, Struct):
            lines += self._struct(definition, visibility)
        elif isinstance(definition, Table):
            lines += self._table(definition, visibility, room)
        else:
            lines += self._intrinsic(definition, visibility, room)
        return "\n".join(indented(lines, depth))

    def _function(self, function: Function, visibility: str, depth: int) -> list[str]:
        def printed(qualifier: str, level: int) -> list[str]:
            lines = RustBody(function, self.names, level).print(qualifier)
            inlining = [_INLINING[function.inlining]] if function.inlining in _INLINING else []
            return [*inlining, *(line.removeprefix(INDENT * level) for line in lines)]

        # A function that is always inlined may name no features. It gets those of its caller.
        features = self.view.features.get(function)
        if not features or function.inlining is Inlining.ALWAYS:
            return printed(visibility, depth)
        own, room = printed("unsafe ", depth + 1), WIDTH - len(INDENT) * depth
        return dispatch.rust_with_features(function, self.names, features, own, room)

    def _struct(self, struct: Struct, visibility: str) -> list[str]:
        members = [
            f"{visibility}{name}: {type_name(struct.members[member], self.names)},"
            for member, name in members_of(struct).items()
        ]
        opening = f"{visibility}struct {self.names[struct]} {{"
        lines = ["#[derive(Clone, Copy, Debug)]", "#[repr(C)]", opening, *indented(members), "}"]
        if has_vectors(struct):
            zero = [WHY_ZEROED, f"{visibility}const ZERO: Self = {ZEROED};"]
            lines += ["", f"impl {self.names[struct]} {{", *indented(zero), "}"]
        return lines

    def _table(self, table: Table, visibility: str, room: int) -> list[str]:
        kind = "static" if isinstance(table.type, Array) else "const"
        opening = f"{visibility}{kind} {self.names[table]}: {type_name(table.type, self.names)} ="
        lines = self._initialiser(table.type, table.data, room - 4)
        lines[-1] += ";"
        if len(opening) + len(lines[0]) >= room:
            return ["#[rustfmt::skip]", opening, *indented(lines)]
        return ["#[rustfmt::skip]", f"{opening} {lines[0]}", *lines[1:]]

    def _initialiser(self, of: Type, data: Data, room: int) -> list[str]:
        if isinstance(data, int):
            assert isinstance(of, Word)
            return [literal(of, data)]
        pairs = zip(part_types(of), data, strict=True)
        parts = [self._initialiser(t, part, room - 4) for t, part in pairs]
        opening, closing = "[", "]"
        if isinstance(of, Struct):
            opening, closing = f"{self.names[of]} {{ ", " }"
            labels = members_of(of).values()
            parts = [[f"{n}: {p[0]}", *p[1:]] for n, p in zip(labels, parts, strict=True)]
        if all(len(part) == 1 for part in parts):
            flat = [part[0] for part in parts]
            line = opening + ", ".join(flat) + closing
            if len(line) < room:
                return [line]
            return [opening.strip(), *indented(filled(flat, room - 4)), closing.strip()]
        lines = indented(line for *most, end in parts for line in (*most, f"{end},"))
        return [opening.strip(), *lines, closing.strip()]

    def _intrinsic(self, intrinsic: Intrinsic, visibility: str, room: int) -> list[str]:
        generics: list[str] = []
        parameters: list[str] = []
        for parameter in intrinsic.parameters:
            borrow = "&mut " if intrinsic.stores and not parameters else "&"
            if parameter.type is tree.IMMEDIATE:
                assert isinstance(intrinsic, Instruction)
                generics.append(f"const {parameter.name}: {intrinsic.rust_immediate}")
            elif parameter.type is tree.WORD_ARRAY:
                generics.append("T")
                parameters.append(f"{parameter.name}: {borrow}[T]")
            else:
                of = borrow * is_aggregate(parameter.type) + type_name(parameter.type, self.names)
                parameters.append(f"{parameter.name}: {of}")
        generic = f"<{', '.join(generics)}>" if generics else ""
        opening = f"{visibility}fn {self.names[intrinsic]}{generic}"
        results = [type_name(of, self.names) for of in intrinsic.results]
        head = signature(opening, parameters, results, False, room)
        return ["#[inline(always)]", *head, *indented(rust_body(intrinsic, self.names)), "}"]
