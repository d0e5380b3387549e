"""The types of the low-level form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any

# What an operator does, by its symbol and its operands' types; `int` stands for a known integer.
Operators = dict[tuple[object, ...], Callable[..., Any]]


class Type:
    def __getitem__(self, length: int) -> "Array":
        return Array(self, length)

    def __call__(self, /, *parts: object, **members: object) -> Any:
        """Convert a word, or build an array or a struct."""
        return construct(self, *parts, **members)


@singledispatch
def construct(of: Type, /, *parts: object, **members: object) -> Any:
    """A run-time value of this type. `values` registers the cases, since values have types."""
    raise NotImplementedError


@dataclass(frozen=True)
class Word(Type):
    name: str
    bits: int
    signed: bool = False

    def wrap(self, n: int) -> int:
        """The value of this type that is congruent to n."""
        half = 1 << (self.bits - 1) if self.signed else 0
        return (n + half) % (1 << self.bits) - half

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Array(Type):
    element: Type
    length: int

    def __str__(self) -> str:
        return f"{self.element}[{self.length}]"


@dataclass(frozen=True)
class OpenArray(Array):
    """A parameter that is any number of such arrays, one after another."""


@dataclass(frozen=True, eq=False)
class Vector(Type):
    """A type that a target declares. Meanings and the evaluator take it for its lanes."""

    name: str
    lanes: Array
    operators: Operators = field(default_factory=dict, repr=False)

    @property
    def bits(self) -> int:
        assert isinstance(self.lanes.element, Word)
        return self.lanes.element.bits * self.lanes.length

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class Struct(Type):
    name: str
    members: Mapping[str, Type]
    doc: str = ""
    operators: Operators = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Public:
    """Marks a parameter or a result that holds no secret."""

    type: Type

    def __class_getitem__(cls, of: Type) -> "Public":
        return cls(boolean if of is bool else of)


@dataclass(frozen=True)
class InPlace:
    """Marks a first parameter that the function changes for its caller."""

    type: Type

    def __class_getitem__(cls, of: Type) -> "InPlace":
        return cls(of)


def is_aggregate(of: Type) -> bool:
    return isinstance(of, Array | Struct)


def part_types(of: Type) -> list[Type]:
    """The types of an array's elements or a struct's members, in order."""
    if isinstance(of, Array):
        return [of.element] * of.length
    return list(of.members.values()) if isinstance(of, Struct) else []


u8, u16, u32, u64 = (Word(f"u{bits}", bits) for bits in (8, 16, 32, 64))
i8, i16, i32, i64 = (Word(f"i{bits}", bits, signed=True) for bits in (8, 16, 32, 64))
size = Word("size", 32)  # at least this wide on every target
boolean = Word("bool", 1)
# The type of a call that has no result, or several.
NOTHING = Type()
