"""Integers as sums over atoms. An atom with few values may stand in a sum as any function of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

SMALL = 1 << 13  # an atom with fewer values than this has tables


@dataclass(eq=False)
class Atom:
    """An integer from 0 to `largest`: an input, a name for a sum, or a quotient of one."""

    largest: int
    equals: "Sum | None" = None
    dividend: "tuple[Sum, int] | None" = None  # and the power of 2 that divides it


class Table:
    """A function of an atom, by its values, none of which is negative."""

    def __init__(self, values: Iterable[int]) -> None:
        self.values = tuple(values)
        self.largest = max(self.values)


Term = tuple[Atom, Table | None]  # None for the atom itself
Coefficients = tuple[tuple[Table | None, int], ...]  # of the terms on one atom


@dataclass(eq=False)
class Sum:
    terms: dict[Term, int]
    constant: int = 0

    def plus(self, other: "Sum", factor: int = 1) -> "Sum":
        terms = dict(self.terms)
        for term, c in other.terms.items():
            if total := terms.pop(term, 0) + factor * c:
                terms[term] = total
        return Sum(terms, self.constant + factor * other.constant)

    def times(self, factor: int) -> "Sum":
        return Sum({}).plus(self, factor)

    @cached_property
    def bounds(self) -> tuple[int, int]:
        least = largest = self.constant
        for (atom, table), c in self.terms.items():
            if c < 0:
                least += c * (table or atom).largest
            else:
                largest += c * (table or atom).largest
        return least, largest

    def is_below(self, limit: int) -> bool:
        """And not negative."""
        return self.bounds[0] >= 0 and self.bounds[1] < limit

    @property
    def possible_bits(self) -> int:
        """Of a sum that is not negative."""
        if self.constant < 0 or any(c < 0 for c in self.terms.values()):
            return (1 << self.bounds[1].bit_length()) - 1
        bits = self.constant
        for (atom, table), c in self.terms.items():
            own = (1 << (c * (table or atom).largest).bit_length()) - (c & -c)
            if bits & own:
                return (1 << self.bounds[1].bit_length()) - 1
            bits |= own
        return bits

    @property
    def small_atom(self) -> Atom | None:
        """The one atom on which it depends, if that has few values."""
        atoms = {atom for atom, _ in self.terms}
        return next((atom for atom in atoms if len(atoms) == 1 and atom.largest < SMALL), None)

    @property
    def coefficients(self) -> Coefficients:
        """For a sum on one atom."""
        return tuple((table, c) for (_, table), c in self.terms.items())


def of_atom(atom: Atom, table: Table | None = None) -> Sum:
    return Sum({(atom, table): 1} if (table or atom).largest else {})


@lru_cache(maxsize=256)
def tabulated(coefficients: Coefficients, constant: int, largest: int) -> list[int]:
    totals = [constant] * (largest + 1)
    for table, c in coefficients:
        values = table.values if table else range(largest + 1)
        totals = [total + c * value for total, value in zip(totals, values, strict=True)]
    return totals


@lru_cache(maxsize=256)
def bit_field(
    coefficients: Coefficients, constant: int, largest: int, start: int, stop: int
) -> Table:
    """Bits `start` to `stop` - 1 of a sum on one atom, in two's complement."""
    ones = (1 << (stop - start)) - 1
    return Table((n >> start) & ones for n in tabulated(coefficients, constant, largest))
