"""What a target's CPU can do: its vector types, its intrinsics and its assembly instructions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.low.tree import Intrinsic
from opgen.low.types import Vector


@dataclass(frozen=True)
class Timing:
    """In cycles."""

    latency: float
    issue: float


@dataclass(frozen=True, eq=False, kw_only=True)
class VectorType(Vector):
    feature: str
    spelling: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Instruction(Intrinsic):
    """The compilers' intrinsic `spelling`, or a function of several, with `bodies` by language."""

    features: frozenset[str]
    spelling: str
    bodies: Mapping[str, str]
    pointee: str  # the C type to which the address of a load or store points
    rust_immediate: str  # the type of its immediate there
    immediates: range  # the values that compilers accept
    timing: Timing | None


@dataclass(frozen=True)
class IntrinsicCall:
    """Of the places that it `gives`, it returns the first, and takes pointers to the others."""

    name: str
    takes: Sequence[str]
    gives: Sequence[str]


@dataclass(frozen=True, eq=False)
class Mnemonic:
    """An assembly instruction on words.

    `reads` and `writes` name operands, flags and fixed registers, and are the parameters and
    results of `meaning`. It leaves the flags in `spoils` with values that the meaning omits.
    """

    name: str
    feature: str
    operands: tuple[str, ...]
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    spoils: tuple[str, ...]
    meaning: Callable[..., Any]
    texts: tuple[str, ...]  # in each dialect of the assembler
    intrinsic: IntrinsicCall | None  # None if it only writes zeros, or the target has none
    timing: Timing | None


@dataclass(frozen=True)
class Assembler:
    mnemonics: Mapping[str, Mnemonic]
    flags: tuple[str, ...]
    addresses: tuple[str, ...]  # a word in memory, in each dialect
    constraints: Mapping[str, str]  # gcc's letter for each register that an instruction fixes
    rust_options: tuple[str, ...]
    c_types: Mapping[str, str]  # of the intrinsics' "word" and "flag"; empty if there are none
    register: str  # an operand in gcc's assembly, by its name
    immediates: tuple[str, ...]  # a number, in each dialect
