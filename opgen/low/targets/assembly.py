"""A run of assembly instructions as one primitive, whose meaning is theirs, one after another."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from opgen.errors import InputError
from opgen.low.routines import define, parameters_of
from opgen.low.targets.instructions import Assembler, Mnemonic
from opgen.low.tree import Intrinsic
from opgen.low.types import Array, Type, u64
from opgen.low.values import Value


@dataclass(frozen=True)
class Step:
    """A place is a register or a flag by its name, a word in memory such as `a[2]`, or `$38`."""

    mnemonic: Mnemonic
    places: Mapping[str, str]  # by the name of the operand

    @property
    def reads(self) -> list[str]:
        return [self.places.get(name, name) for name in self.mnemonic.reads]

    @property
    def writes(self) -> list[str]:
        return [self.places.get(name, name) for name in self.mnemonic.writes]


@dataclass(frozen=True, eq=False, kw_only=True)
class Assembly(Intrinsic):
    """`compilers` get it as inline assembly, and others as the instructions' intrinsics."""

    assembler: Assembler
    lines: tuple[tuple[Step, ...], ...]
    start: Mapping[str, str]  # the parameter's word with which a register begins
    result: tuple[str, ...]  # the registers that end as the result's words
    compilers: tuple[str, ...]
    constraint: str  # gcc's, for each word that is read in place; if empty, through a pointer

    @property
    def steps(self) -> list[Step]:
        return [step for line in self.lines for step in line]

    @property
    def features(self) -> frozenset[str]:
        return frozenset(step.mnemonic.feature for step in self.steps)


def assemble(
    assembler: Assembler, name: str, parameters: Mapping[str, Type], table: Mapping[str, Any]
) -> Assembly:
    """From a sequence's table in a target's file. Refuses code that reads what has no value."""
    lines = tuple(
        tuple(_step(assembler, text) for text in line.split(";"))
        for line in table["code"].strip().splitlines()
    )
    steps = [step for line in lines for step in line]
    start = {
        register: word
        for stem, given in table["start"].items()
        for register, word in _registers(stem, given, parameters[given])
    }
    result = tuple(table["result"].split())
    inputs = [word for given, of in parameters.items() for _, word in _registers("", given, of)]
    _check_places(name, steps, inputs, start, result)
    routine = define(
        f"meaning_of_{name}", parameters, partial(_run, steps, list(parameters), start, result)
    )
    return Assembly(
        name,
        parameters_of(parameters),
        (u64[len(result)],),
        lambda _: routine.function,
        table.get("doc", ""),
        assembler=assembler,
        lines=lines,
        start=start,
        result=result,
        compilers=tuple(table.get("compilers", ())),
        constraint=table.get("constraint", ""),
    )


def _step(assembler: Assembler, text: str) -> Step:
    name, *places = text.replace(",", " ").split()
    mnemonic = assembler.mnemonics.get(name)
    if mnemonic is None or len(places) != len(mnemonic.operands):
        raise InputError(f"the instruction `{text.strip()}` has no meaning", "give it one")
    return Step(mnemonic, dict(zip(mnemonic.operands, places, strict=True)))


def _registers(stem: str, parameter: str, of: Type) -> list[tuple[str, str]]:
    if isinstance(of, Array):
        return [(f"{stem}{i}", f"{parameter}[{i}]") for i in range(of.length)]
    return [(stem, parameter)]


def _check_places(
    name: str, steps: Iterable[Step], inputs: list[str], start: Iterable[str], result: Iterable[str]
) -> None:
    defined = {*inputs, *start}

    def require(places: Iterable[str]) -> None:
        for place in places:
            if place not in defined and not place.startswith("$"):
                raise InputError(f"`{name}` reads {place} where it has no value")

    for step in steps:
        require(step.reads)
        if any(place in inputs and "[" in place for place in step.writes):
            raise InputError(f"`{name}` writes to a parameter", "start a register from it")
        # A register that held a pointer no longer leads to its array.
        defined -= {x for x in inputs if x.partition("[")[0] in step.writes}
        defined = (defined | set(step.writes)) - set(step.mnemonic.spoils)
    require(result)


def _run(
    steps: Iterable[Step],
    names: Sequence[str],
    start: Mapping[str, str],
    result: Sequence[str],
    *arguments: Value,
) -> Any:
    state: dict[str, Value] = {}
    for name, argument in zip(names, arguments, strict=True):
        words = list(argument) if isinstance(argument.type, Array) else [argument]
        places = [place for _, place in _registers("", name, argument.type)]
        state.update(zip(places, words, strict=True))
    state |= {register: state[word] for register, word in start.items()}

    def read(place: str) -> Value | int:
        return int(place[1:]) % 2**64 if place.startswith("$") else state[place]

    for step in steps:
        written = step.mnemonic.meaning(*map(read, step.reads))
        state.update(zip(step.writes, written if len(step.writes) > 1 else [written], strict=True))
    return u64[len(result)]([state[register] for register in result])
