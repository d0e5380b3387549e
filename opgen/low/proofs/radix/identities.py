"""What follows for a sum once every atom is replaced by what it names."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from math import gcd

from opgen.low.domain import Stuck
from opgen.low.proofs.radix.domain import Radix
from opgen.low.proofs.radix.sums import Atom, Coefficients, Sum, Table, tabulated

Tested = frozenset[Table | None]  # the terms on one atom that the code tests for zero


@dataclass(frozen=True)
class Excess:
    """A sum is a multiple of `if_passed` when every test finds zero. If that is 0, the sum is at
    least `if_failed` otherwise; None stands for no otherwise."""

    if_passed: int
    if_failed: int | None


class Tests:
    """The terms that a run took to be zero."""

    def __init__(self, domain: Radix) -> None:
        self._atoms = domain.atoms
        self._tested: dict[Atom, Tested] = defaultdict(frozenset)
        for part in (part for test in domain.tests for part in test.parts):
            if part.constant or any(c < 0 for c in part.terms.values()):
                raise Stuck("a word that is tested may be 0 while its terms are not")
            for atom, table in part.terms:
                self._tested[atom] |= {table}

    def largest_if_passed(self, x: Sum) -> int:
        if not (atom := x.small_atom):
            return x.bounds[1]
        return _largest(x.coefficients, atom.largest, self._tested[atom]) + x.constant

    def excess(self, x: Sum) -> Excess:
        """Each atom, from the last, hands what is linear in it down to those that it names."""
        pending: dict[Atom, Counter[Table | None]] = defaultdict(Counter)
        constant, if_passed, if_failed = 0, 0, []

        def add(other: Sum, factor: int) -> int:
            for (atom, table), c in other.terms.items():
                pending[atom][table] += factor * c
            return factor * other.constant

        constant += add(x, 1)
        for atom in reversed(self._atoms):
            own = {table: c for table, c in pending.pop(atom, {}).items() if c}
            scale = gcd(*own.values())
            coefficients = tuple((table, c // scale) for table, c in own.items())
            is_name = atom.equals is not None
            start, slope, rest = _fitted(coefficients, atom.largest, self._tested[atom], is_name)
            constant += scale * start
            if atom.equals and slope:
                constant += add(atom.equals, scale * slope)
            if_passed = gcd(if_passed, scale * rest.if_passed)
            if rest.if_failed is not None:
                if_failed.append(scale * rest.if_failed)
        least = min(if_failed, default=None)
        # Several atoms may fail at once, and negative parts would add up.
        if least is not None and least < 0:
            raise Stuck("what is left over by an input that is refused may be negative")
        return Excess(gcd(if_passed, constant), least)


def _passing(largest: int, tested: Tested) -> list[bool]:
    totals = tabulated(tuple((table, 1) for table in tested), 0, largest)
    return [total == 0 for total in totals]


@lru_cache(maxsize=256)
def _largest(coefficients: Coefficients, largest: int, tested: Tested) -> int:
    pairs = zip(tabulated(coefficients, 0, largest), _passing(largest, tested), strict=True)
    return max((value for value, passes in pairs if passes), default=0)


@lru_cache(maxsize=256)
def _fitted(
    coefficients: Coefficients, largest: int, tested: Tested, may_slope: bool
) -> tuple[int, int, Excess]:
    """A function of an atom x, as start + slope * x + a rest."""
    if not any(table for table, _ in coefficients) and not any(tested):
        c = sum(c for _, c in coefficients) if largest else 0
        if tested and largest:
            if c < 0:
                raise Stuck("what is left over by an input that is refused may be negative")
            return 0, 0, Excess(0, c)
        return (0, c, Excess(0, None)) if may_slope else (0, 0, Excess(c, None))
    values, passing = tabulated(coefficients, 0, largest), _passing(largest, tested)
    slope = values[1] - values[0] if may_slope and largest and passing[1] else 0
    rests = [value - values[0] - slope * x for x, value in enumerate(values)]
    passed = (rest for rest, passes in zip(rests, passing, strict=True) if passes)
    failed = (rest for rest, passes in zip(rests, passing, strict=True) if not passes)
    return values[0], slope, Excess(gcd(*passed), min(failed, default=None))
