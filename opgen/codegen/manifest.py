"""The record at the end of a generated source file, which tells `opgen check` what it holds."""

import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from opgen.algebra.bare_field import BareField
from opgen.algebra.curve import Curve
from opgen.dsl.printer import format_definition
from opgen.errors import CheckError, InputError, Location
from opgen.ir.model import Model
from opgen.library import library, parse
from opgen.library.curves.lone_fields import bare_field_of
from opgen.library.curves.reader import read_curve
from opgen.library.curves.table import Table as CurveTable
from opgen.library.curves.writer import curve_entries
from opgen.low import Array, CpuPath, OpenArray, Struct, Type, Unit
from opgen.low.linker import Definition
from opgen.low.targets import known_targets
from opgen.low.tree import Function, Table

FORMAT = 1
MARKER = "// opgen manifest, for `opgen check`:"

_PIECE = 96
_IMPLIED_ARCHITECTURE = "x86_64"  # of a path whose record names none
_AGAIN = "generate it again"
_SIGNATURES = ("functions", "constants")

# A word's name, a struct's name, or an array as [element, length]. After an open array's
# length comes OPEN: it is as many such arrays as the function's last parameter says.
OPEN = "each"
TypeName = str | list[Any]


@dataclass(frozen=True)
class Signature:
    """`public` lists the positions of the parameters that are no secret."""

    symbol: str
    parameters: list[TypeName]
    results: list[TypeName]
    fallible: bool
    public: list[int]


@dataclass(frozen=True)
class Manifest:
    """`functions` are by public name, less the prefix. Structs are by printed name."""

    language: str
    prefix: str
    curve_file: dict[str, object]
    model_text: str
    paths: tuple[CpuPath, ...]
    element: str
    structs: dict[str, list[TypeName]]
    functions: dict[str, Signature]
    constants: dict[str, Signature]  # each as a function that takes nothing
    algorithms: dict[str, str]  # the name of each one's function on bytes
    summaries: dict[str, str]  # each one's method and settings
    formulas: dict[str, tuple[str, dict[str, int]]]  # by function: `.op` text and constants
    dispatches: bool = False  # whether the CPU chooses the path
    hardware: dict[str, Any] = field(default_factory=dict)  # of Verilog: its `Accelerator`

    @cached_property
    def callables(self) -> dict[str, Signature]:
        return self.functions | self.constants

    @cached_property
    def subject(self) -> Curve | BareField:
        if "order" in self.curve_file:
            return self.curve
        return bare_field_of(CurveTable.parse(json.dumps(self.curve_file), Path("field.json")))

    @cached_property
    def curve(self) -> Curve:
        definitions = parse(self.model_text).scope.definitions
        models = [model for model in definitions if isinstance(model, Model)]
        return read_curve(json.dumps(self.curve_file), Path("curve.json"), models, trusted=True)

    @property
    def rust_version(self) -> str:
        """The first that compiles every path, if a build needs that and it is a newer one."""
        versions = [x.rust_version for path in self.paths for x in path.needed if self.dispatches]
        return max(versions, key=lambda text: (len(text), text), default="")

    def comment(self) -> str:
        """Line comments in ASCII, with nothing in them that C would splice or translate."""
        entries: dict[str, Any] = {"format": FORMAT, **asdict(replace(self, paths=()))}
        entries["paths"] = list(map(_path_record, self.paths))
        if not self.dispatches:
            del entries["dispatches"]
        if not self.hardware:
            del entries["hardware"]
        for key in _SIGNATURES:
            entries[key] = {name: list(parts.values()) for name, parts in entries[key].items()}
        text = json.dumps(entries, separators=(",", ":")).replace("?", "\\u003f")
        text += _checksum(text)
        pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
        return "\n".join([MARKER, *(f"// {piece}|" for piece in pieces)])


def _path_record(path: CpuPath) -> dict[str, object]:
    record: dict[str, object] = {"name": path.name, "features": path.features}
    if path.target and path.target.architecture != _IMPLIED_ARCHITECTURE:
        record["architecture"] = path.target.architecture
    return record


def _read_path(
    name: str, features: list[str], architecture: str = _IMPLIED_ARCHITECTURE
) -> CpuPath:
    return known_targets()[architecture].path(name, *features) if features else CpuPath(name)


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def read_manifest(text: str, path: Path) -> Manifest:
    """From the text of a generated source file."""
    lines = text.rpartition(f"\n{MARKER}\n")[2].splitlines()
    record = "".join(line[3:-1] for line in lines if line[:3] + line[-1:] == "// |")
    if _checksum(record[:-8]) != record[-8:]:
        cause = "the manifest at its end is missing or damaged"
        raise CheckError(cause, _AGAIN, Location(str(path)))
    try:
        entries = json.loads(record[:-8])
        if entries.pop("format") != FORMAT:
            raise ValueError
        entries["paths"] = tuple(_read_path(**path) for path in entries["paths"])
        for key in _SIGNATURES:
            entries[key] = {name: Signature(*parts) for name, parts in entries[key].items()}
        return Manifest(**entries)
    except (ValueError, TypeError, KeyError, AttributeError, InputError):
        raise InputError("another version of opgen wrote it", _AGAIN, Location(str(path))) from None


def curve_record(curve: Curve | BareField) -> tuple[dict[str, object], str]:
    """The curve as a file would give it, and its model's text if the library lacks that."""
    entries = curve_entries(curve)
    if isinstance(curve, BareField) or curve.weierstrass or library().home_of(curve.model):
        return entries, ""
    return entries, format_definition(curve.model)


def describe_exports(
    unit: Unit, names: Mapping[Definition, str]
) -> tuple[dict[str, list[TypeName]], dict[str, Signature], dict[str, Signature]]:
    """The structs, the functions and the constants."""

    def spelt(types: Iterable[Type]) -> list[TypeName]:
        return [
            [*spelt([of.element]), of.length, *[OPEN] * isinstance(of, OpenArray)]
            if isinstance(of, Array)
            else (names[of] if isinstance(of, Struct) else str(of))
            for of in types
        ]

    def signature(function: Function) -> Signature:
        """What it changes in place counts as its result."""
        changed, given = (
            function.parameters[: function.stores],
            function.parameters[function.stores :],
        )
        return Signature(
            names[function],
            spelt(parameter.type for parameter in given),
            spelt([*(parameter.type for parameter in changed), *function.results]),
            function.fallible,
            [i for i, parameter in enumerate(given) if parameter in function.public_parameters],
        )

    structs = {names[s]: spelt(s.members.values()) for s in unit.exports if isinstance(s, Struct)}
    functions = {name: signature(f) for f, name in unit.exports.items() if isinstance(f, Function)}
    constants = {
        name: Signature(names[table], [], spelt([table.type]), False, [])
        for table, name in unit.exports.items()
        if isinstance(table, Table)
    }
    return structs, functions, constants
