"""Integers as linear forms in bounded unknowns.

Two steps are not linear. A product of two unknowns is a new unknown, and a cut of x into
low + 2^k * high makes two.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from opgen.errors import Location


@dataclass(eq=False, slots=True)
class Unknown:
    """An integer from `least` to `most`. Its definition has only unknowns of lower rank."""

    rank: int
    least: int
    most: int
    trace: Sequence[Location] = ()  # the statements that made it
    cut: "Cut | None" = None  # the one of which it is a part
    factors: tuple["Unknown", ...] = ()
    definition: tuple["Linear", int] | None = None  # a form, and what divides it


@dataclass(eq=False, slots=True)
class Cut:
    """source = low + 2^position * high, where 0 <= low < 2^position."""

    source: "Linear"
    position: int
    low: Unknown
    high: Unknown
    is_high_known: bool = False  # a fact gives it, so the equation defines `low`


ONE = Unknown(0, 1, 1)


class Linear:
    """The sum of each unknown times its coefficient. Its value is from `least` to `most`."""

    __slots__ = ("least", "most", "terms")

    def __init__(self, terms: Mapping[Unknown, int]) -> None:
        self.terms = terms
        least = most = 0
        for unknown, c in terms.items():
            least += c * (unknown.least if c > 0 else unknown.most)
            most += c * (unknown.most if c > 0 else unknown.least)
        self.least, self.most = least, most

    def __add__(self, other: "Linear | int") -> "Linear":
        return self.plus(other, 1)

    __radd__ = __add__

    def __sub__(self, other: "Linear | int") -> "Linear":
        return self.plus(other, -1)

    def __rsub__(self, other: int) -> "Linear":
        return linear(other).plus(self, -1)

    def __mul__(self, factor: int) -> "Linear":
        return Linear({unknown: c * factor for unknown, c in self.terms.items()} if factor else {})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Linear) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def plus(self, other: "Linear | int", factor: int) -> "Linear":
        """self + factor * other"""
        terms = dict(self.terms)
        for unknown, c in other.terms.items() if isinstance(other, Linear) else [(ONE, other)]:
            if total := terms.pop(unknown, 0) + factor * c:
                terms[unknown] = total
        return Linear(terms)

    @property
    def unknowns(self) -> list[Unknown]:
        return [unknown for unknown in self.terms if unknown is not ONE]

    @property
    def latest(self) -> Unknown:
        return max(self.terms, key=lambda unknown: unknown.rank, default=ONE)


def linear(x: Linear | Unknown | int) -> Linear:
    if isinstance(x, Linear):
        return x
    return Linear({x: 1} if isinstance(x, Unknown) else {ONE: x} if x else {})


def combination(terms: Iterable[tuple[Linear | int, int]]) -> Linear:
    """The sum of each form times its factor."""
    total: dict[Unknown, int] = {}
    for form, factor in terms:
        for unknown, c in linear(form).terms.items():
            total[unknown] = total.get(unknown, 0) + factor * c
    return Linear({unknown: c for unknown, c in total.items() if c})


def from_digits(digits: Iterable[Linear | int], bits: int) -> Linear:
    """The integer with these digits, lowest first."""
    return combination((digit, 1 << (bits * i)) for i, digit in enumerate(digits))
