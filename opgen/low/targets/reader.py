"""Reads a target's file."""

import tomllib
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from opgen.errors import InputError, Location
from opgen.low import types
from opgen.low.modules import Module, load
from opgen.low.routines import Primitive, overload, parameters_of
from opgen.low.targets.assembly import Assembly, assemble
from opgen.low.targets.instructions import (
    Assembler,
    Instruction,
    IntrinsicCall,
    Mnemonic,
    Timing,
    VectorType,
)
from opgen.low.targets.target import Feature, Target
from opgen.low.tree import IMMEDIATE, WORD_ARRAY, Function
from opgen.low.types import Type, Vector, Word

Table = Mapping[str, Any]

_TYPES: dict[str, Type] = {
    **{of.name: of for of in vars(types).values() if isinstance(of, Word)},
    "immediate": IMMEDIATE,
    "words": WORD_ARRAY,
}
_PARAMETER_NAMES = {"immediate": "IMMEDIATE", "words": "array", "size": "index"}


def read_target(file: Path) -> Target:
    try:
        return _Reader(file).target()
    except KeyError as missing:
        raise InputError(f"{missing} is missing or unknown", "", Location(str(file))) from None


class _Reader:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.data = tomllib.loads(file.read_text(encoding="utf-8"))
        self.types = dict(_TYPES)

    def target(self) -> Target:
        data = self.data
        vectors = {name: self._vector(name, t) for name, t in data.get("vectors", {}).items()}
        self.types |= vectors
        assembler = self._assembler(data["assembler"]) if "assembler" in data else None
        return Target(
            data["architecture"],
            data["macro"],
            data["header"],
            data["rust_module"],
            data.get("register_barrier", False),
            data.get("detection", ""),
            data.get("rust_detection", ""),
            tuple(data.get("baseline", ())),
            {name: Feature(**table) for name, table in data["features"].items()},
            vectors,
            {
                name: self._instruction(name, feature, table)
                for feature, group in data.get("instructions", {}).items()
                for name, table in group.items()
            },
            assembler,
            {
                name: cache(partial(self._sequence, assembler, name, table))
                for name, table in data.get("sequences", {}).items()
                if assembler
            },
        )

    def _type(self, text: str) -> Type:
        name, _, length = text.strip().removesuffix("]").partition("[")
        return self.types[name][int(length)] if length else self.types[name]

    def _vector(self, name: str, table: Table) -> VectorType:
        lanes = self._type(table["lanes"])
        assert isinstance(lanes, types.Array)
        return VectorType(name, lanes, feature=table["feature"], spelling=table["spelling"])

    def _timing(self, table: Table) -> Timing | None:
        return Timing(**self.data["timings"][table["timing"]]) if "timing" in table else None

    def _meaning(self, name: str, table: Table) -> tuple[Any, list[int]]:
        """`lanes.xor 2` is the function `xor` of lanes.low, with 2 known at generation time."""
        reference, *statics = table.get("meaning", "").split() or [""]
        stem, _, function = reference.partition(".")
        files = [folder / f"{stem}.low" for folder in (self.file.parent, Path(__file__).parent)]
        module = next((_module(file) for file in files if file.is_file()), None)
        if not hasattr(module, function):
            remedy = 'name a function of a `.low` file, as in `meaning = "lanes.xor 2"`'
            raise InputError(f"`{name}` has no meaning", remedy, Location(str(self.file)))
        return getattr(module, function), list(map(int, statics))

    def _instruction(self, spelling: str, feature: str, table: Table) -> Instruction:
        takes, gives = (side.replace(",", " ").split() for side in table["type"].split("->"))
        letters = iter("abcdefgh")
        parameters = {_PARAMETER_NAMES.get(of) or next(letters): self._type(of) for of in takes}
        results = tuple(map(self._type, gives))
        # In Rust it gets a safe function, which cannot have the intrinsic's own name.
        name = spelling.lstrip("_") if spelling[0] == "_" else f"cpu_{spelling}"
        definition, statics = self._meaning(spelling, table)

        def meaning(given: tuple[Type, ...]) -> Function:
            arrays = given[:1] if "array" in parameters else ()
            function: Function = definition.specialise(*statics, *arrays).function
            wanted = [*map(_in_meanings, given)], [*map(_in_meanings, results or arrays)]
            if ([p.type for p in function.parameters], list(function.results)) != wanted:
                cause = f"the meaning of `{spelling}` has another type than {table['type']}"
                raise InputError(cause, "", Location(str(self.file)))
            return function

        least, most = table.get("immediates", (0, 255))
        instruction = Instruction(
            table.get("name", name),
            parameters_of(parameters),
            results,
            meaning,
            table.get("doc", ""),
            stores=not results,
            features=frozenset([feature, *table.get("needs", ())]),
            spelling=spelling,
            bodies=table.get("bodies", {}),
            pointee=table.get("pointee", ""),
            rust_immediate=table.get("rust_immediate", "i32"),
            immediates=range(least, most + 1),
            timing=self._timing(table),
        )
        if "operator" in table:
            overload(table["operator"], Primitive(instruction))
        return instruction

    def _assembler(self, table: Table) -> Assembler:
        mnemonics = {
            name: Mnemonic(
                name,
                entry["feature"],
                tuple(entry["operands"]),
                tuple(entry["reads"]),
                tuple(entry["writes"]),
                tuple(entry.get("spoils", ())),
                self._meaning(name, entry)[0],
                tuple(entry["texts"]),
                IntrinsicCall(**entry["intrinsic"]) if "intrinsic" in entry else None,
                self._timing(entry),
            )
            for name, entry in table["mnemonics"].items()
        }
        return Assembler(
            mnemonics,
            tuple(table["flags"]),
            tuple(table.get("addresses", ())),
            table.get("constraints", {}),
            tuple(table.get("rust_options", ())),
            table.get("c_types", {}),
            table.get("register", "%[{}]"),
            tuple(table.get("immediates", ())),
        )

    def _sequence(self, assembler: Assembler, name: str, table: Table, n: int) -> Assembly:
        """Its texts are templates, and the first of its `forms` that has room for n is added."""
        form: Table = next(
            (form for form in table.get("forms", ()) if n <= form.get("up_to", n)), {}
        )
        filled = {
            key: _template(value).render(n=n) if isinstance(value, str) else value
            for key, value in {**table, **form}.items()
        }
        declared = (text.split(":") for text in filled["parameters"].split(","))
        parameters = {parameter.strip(): self._type(of) for parameter, of in declared}
        return assemble(assembler, f"{name}_{n}", parameters, filled)


def _in_meanings(of: Type) -> Type:
    return of.lanes if isinstance(of, Vector) else types.size if of is IMMEDIATE else of


@cache
def _module(file: Path) -> Module:
    return load(file)


@cache
def _template(text: str) -> Template:
    template: Template = Template(text, trim_blocks=True, undefined=StrictUndefined)
    return template
