"""Prints the units of all paths as the contents of one C header and one C source file."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from opgen.backends import dispatch, layout, wiping
from opgen.backends.blocks import holds_block
from opgen.backends.bodies import members_of
from opgen.backends.c_bodies import (
    CBody,
    comment,
    declarator,
    failure_name,
    is_spelt_in_place,
    literal,
    parameter_names,
    signature,
)
from opgen.backends.guards import c_path_choice, path_macro
from opgen.backends.intrinsics import c_body
from opgen.backends.layout import WIDTH, Item, Printed, filled, indented
from opgen.backends.macros import shielded
from opgen.backends.names import global_names
from opgen.backends.topics import Topic, topics_of, with_tables_before_readers
from opgen.low import CpuPath, Data, Failure, Struct, Type, Unit, Word
from opgen.low.linker import Definition
from opgen.low.targets.blocks import Block
from opgen.low.tree import Function, Inlining, Intrinsic, Table
from opgen.low.types import part_types

_STORAGE = {Inlining.FREE: "static ", Inlining.ALWAYS: "$_INLINE ", Inlining.NEVER: "$_NOINLINE "}

_INCLUDES = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>"

_INLINING = """\
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define $_INLINE static inline __attribute__((always_inline))
#else
#define $_INLINE static inline
#endif
#if defined(__GNUC__)
#define $_NOINLINE static __attribute__((noinline))
#else
#define $_NOINLINE static
#endif"""

_BULK_MEMORY = """\
/* With this, WebAssembly copies memory by its own instructions, and so needs no library. */
#if defined(__wasm__) && !defined(__wasm_bulk_memory__) && !defined(OPGEN_NO_BULK_MEMORY) && \\
    !defined(__wasi__) && !defined(__EMSCRIPTEN__)
__attribute__((target("bulk-memory"), used)) static void $_bulk_memory(void) {}
#endif"""

_SCALAR = """\
/* gcc would gather the words that assembly leaves in registers into vectors, only to store them. */
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__) && defined(__OPTIMIZE__) && \\
    ({})
#define $_SCALAR __attribute__((optimize("no-tree-slp-vectorize")))
#else
#define $_SCALAR
#endif"""

_MUST_USE = """\
/* The compiler warns if such a result is ignored. Define this as nothing to silence it. */
#if !defined($_MUST_USE) && defined(__GNUC__)
#define $_MUST_USE __attribute__((warn_unused_result))
#elif !defined($_MUST_USE)
#define $_MUST_USE
#endif"""

_LONG_ASSEMBLY = """\
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings" /* of assembly */
#endif

{}

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif"""

_CLEAR = """\
/* A function that fails leaves zeros in its results. */
static void $_clear(void *result, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        ((unsigned char *)result)[i] = 0;
    }
}"""


def print_c(
    units: Mapping[CpuPath, Unit],
    prefix: str,
    reserved: Iterable[str] = (),
    dispatches: bool = False,
    kernels: Container[str] = (),
) -> Printed:
    """`reserved` is the names, less the prefix, that the surrounding files define.

    The header still needs its guard and `extern "C"`, and the source its `#include` of the header.
    """
    taken = [
        *reserved,
        "clear",
        "bulk_memory",
        "MUST_USE",
        "INLINE",
        "NOINLINE",
        "SCALAR",
        *map(failure_name, Failure),
    ]
    taken += [path_macro(path) for path in units]
    taken += dispatch.RESERVED * dispatches
    printers = {path: _UnitPrinter(unit, prefix, taken) for path, unit in units.items()}
    header = layout.same_on_all_paths([printer.header() for printer in printers.values()])
    first = next(iter(printers.values()))
    plain = first.names

    def text_of(path: CpuPath, definition: Definition) -> str:
        return printers[path].source(definition)

    choice, entries = c_path_choice(list(units)), []
    if dispatches:
        together = dispatch.Dispatch(units, {p: x.names for p, x in printers.items()}, text_of)
        for path, printer in printers.items():
            printer.names, printer.view = together.names[path], together.view(path)
        choice = together.c_support()
        entries = [together.c_entry(entry, plain, prefix) for entry in together.entries]
    scalar = f"{prefix}_SCALAR\n"
    items = layout.merge(units, together.once(text_of) if dispatches else text_of, scalar)
    topics = with_tables_before_readers(topics_of(items, units, kernels))
    for item in items:  # the header declares what is public
        item.uses = [x for x in item.uses if x.definition not in printers[x.paths[0]].view.public]
    parts = [*_by_topic(topics, printers, prefix), *entries]
    support = [choice, _INLINING, _BULK_MEMORY, wiping.support(units.values(), "c")]
    with_blocks = [x for x, unit in units.items() if any(isinstance(d, Block) for d in unit.uses)]
    if any(scalar in part for part in parts):
        support.append(_SCALAR.format(_on_any(with_blocks, prefix)))
    if any(f"{prefix}_clear(" in part for part in parts):
        support.append(_CLEAR)
    support = [text.replace("$", prefix) for text in support if text]
    local_names = (name for printer in printers.values() for name in printer.local_names)
    source = shielded("\n\n".join(parts), local_names)
    if with_blocks:
        source = _LONG_ASSEMBLY.format(source)
    names = {export: plain[export] for export in first.unit.exports}
    return Printed(header + "\n", "\n\n".join([*support, source]) + "\n", names)


def _on_any(paths: Iterable[CpuPath], prefix: str) -> str:
    return " || ".join(f"defined({prefix}_{path_macro(path)})" for path in paths)


def _by_topic(
    topics: Mapping[Item, Topic], printers: Mapping[CpuPath, "_UnitPrinter"], prefix: str
) -> Iterator[str]:
    """Each topic opens with the prototypes of what it calls from later ones."""

    def guarded(run: Iterable[Item], gap: str) -> Iterator[str]:
        for paths, section in layout.sections(layout.ordered(run)):
            text = (gap + "\n").join(item.text for item in section)
            test = _on_any(paths, prefix)
            yield f"#if {test}\n{gap}{text}\n{gap}#endif" if len(paths) < len(printers) else text

    declared: set[Item] = set()
    for topic in sorted(set(topics.values())):
        own = [item for item in topics if topics[item] is topic]
        ahead = {used for item in own for used in item.uses if topics.get(used, topic) > topic}
        prototypes: dict[str, Item] = {}
        for item in filter((ahead - declared).__contains__, topics):
            text = f"{printers[item.paths[0]].head(item.definition)};"
            same = prototypes.setdefault(text, Item(item.definition, text, ()))
            same.paths = tuple(path for path in printers if path in same.paths + item.paths)
        declared |= ahead
        yield f"/* {topic.heading} */"
        if prototypes:
            yield "\n".join(guarded(prototypes.values(), ""))
        yield from guarded(own, "\n")


def _initialiser(of: Type, data: Data, room: int) -> list[str]:
    if isinstance(data, int):
        assert isinstance(of, Word)
        return [literal(of, data)]
    parts = [_initialiser(t, part, room - 4) for t, part in zip(part_types(of), data, strict=True)]
    if all(len(part) == 1 for part in parts):
        flat = [part[0] for part in parts]
        line = "{" + ", ".join(flat) + "}"
        return [line] if len(line) < room else ["{", *indented(filled(flat, room - 4)), "}"]
    if len(parts) == 1:
        return ["{" + parts[0][0], *parts[0][1:-1], parts[0][-1] + "}"]
    return ["{", *indented(line for *most, end in parts for line in (*most, f"{end},")), "}"]


class _UnitPrinter:
    def __init__(self, unit: Unit, prefix: str, reserved: Sequence[str]) -> None:
        self.unit = unit
        self.prefix = prefix
        self.local_names: set[str] = set()  # of the variables and members printed so far
        bare = global_names(unit, reserved, snake_types=True)
        self.names: dispatch.Names = {each: f"{prefix}_{name}" for each, name in bare.items()}
        self.view = dispatch.View(unit.exports)

    def header(self) -> str:
        exports = self.unit.exports
        structs = [d for d in self.unit.uses if isinstance(d, Struct) and d in exports]
        parts = []
        if any(isinstance(d, Function) and d.fallible for d in self.unit.uses):
            parts += [self._failures(), _MUST_USE.replace("$", self.prefix)]
        parts += map(self._struct, self._in_export_order(structs))
        for definition in exports:
            if isinstance(definition, Table):
                name = declarator(definition.type, self.names[definition], self.names)
                parts.append("\n".join([*comment(definition.doc), f"extern const {name};"]))
            elif isinstance(definition, Function):
                attribute = f"{self.prefix}_MUST_USE\n" if definition.fallible else ""
                prototype = f"{attribute}{signature(definition, '', self.names)};"
                parts.append("\n".join([*comment(definition.doc), prototype]))
                self.local_names.update(parameter_names(definition, self.names))
        return "\n\n".join([_INCLUDES, shielded("\n\n".join(parts), self.local_names)])

    def _in_export_order(self, structs: list[Struct]) -> Iterable[Struct]:
        """Unlike the order of first use, this one is the same on all paths."""
        found: dict[Struct, None] = {}

        def visit(definition: Definition) -> None:
            if isinstance(definition, Struct) and definition in structs:
                for used in self.unit.uses[definition]:
                    visit(used)
                found[definition] = None

        for definition in self.unit.exports:
            visit(definition)
        return found

    def _failures(self) -> str:
        lines = [
            f"{self.prefix}_{failure_name(failure)} = {code}, /* {failure.value} */"
            for code, failure in enumerate(Failure, start=1)
        ]
        heading = "/* A function that returns int gives 0, or one of these and zeroed results. */"
        return "\n".join([heading, "enum {", *indented(lines), "};"])

    def _struct(self, struct: Struct) -> str:
        self.local_names.update(members_of(struct).values())
        members = [
            f"{declarator(struct.members[member], name, self.names)};"
            for member, name in members_of(struct).items()
        ]
        lines = ["typedef struct {", *indented(members), f"}} {self.names[struct]};"]
        return "\n".join([*comment(struct.doc), *lines])

    def source(self, definition: Definition) -> str:
        public = definition in self.view.public
        if isinstance(definition, Struct):
            return "" if public else self._struct(definition)
        if isinstance(definition, Table):
            lines = self._table(definition, "" if public else "static ")
        elif isinstance(definition, Intrinsic):
            lines = self._intrinsic(definition)
        elif isinstance(definition, wiping.Wiped):
            lines = wiping.c_wrapper(definition, self.names, self.prefix, "static " * (not public))
        else:
            printer = CBody(definition, self.names, self.prefix)
            body = printer.print()
            self.local_names.update(printer.locals.values())
            lines = [self.head(definition), "{", *body, "}"]
        return "\n".join([*comment("" if public else definition.doc), *lines]) if lines else ""

    def head(self, callee: Definition) -> str:
        assert isinstance(callee, Function | Intrinsic)
        inlining = callee.inlining if isinstance(callee, Function) else Inlining.ALWAYS
        storage = "" if callee in self.view.public else _STORAGE[inlining].replace("$", self.prefix)
        is_scalar = inlining is not Inlining.ALWAYS and holds_block(callee, self.unit)
        attributes = [f"{self.prefix}_SCALAR"] * is_scalar
        attributes += dispatch.c_attribute(self.view.features.get(callee, ()), self.prefix)
        return "\n".join([*attributes, signature(callee, storage, self.names)])

    def _table(self, table: Table, storage: str) -> list[str]:
        opening = f"{storage}const {declarator(table.type, self.names[table], self.names)} ="
        lines = _initialiser(table.type, table.data, WIDTH - 4)
        lines[-1] += ";"
        if len(opening) + len(lines[0]) >= WIDTH:
            return [opening, *indented(lines)]
        return [f"{opening} {lines[0]}", *lines[1:]]

    def _intrinsic(self, intrinsic: Intrinsic) -> list[str]:
        if is_spelt_in_place(intrinsic):
            return []
        body = c_body(intrinsic, self.names)
        body = [line if line.startswith("#") else indented([line])[0] for line in body]
        return [self.head(intrinsic), "{", *body, "}"]
