"""Membership of an ideal, by a Gröbner basis that grows only as far as each question needs.

It serves the equations that fit no triangular set, and counts its work like the rest of a proof.
"""

from collections.abc import Collection
from dataclasses import dataclass
from heapq import heappop, heappush
from math import gcd, lcm

from opgen.verify.polynomials import Polynomial, Polynomials, divides, exponents, monomial

_WORK_PER_PAIR = 20


@dataclass(frozen=True)
class _Member:
    """The polynomial is in the ideal modulo each prime that does not divide `multiplier`."""

    polynomial: Polynomial
    leading: int
    multiplier: int


class Ideal:
    """Buchberger's algorithm, with pairs taken by rising degree in the `graded` unknowns.

    That degree is kept as one more exponent, above the `count` unknowns. It then orders the
    monomials first, and the prover's arithmetic serves unchanged.
    """

    def __init__(self, arithmetic: Polynomials, count: int, graded: Collection[int]) -> None:
        self._arithmetic, self._count, self._graded = arithmetic, count, graded
        self._basis: list[_Member] = []
        self._pairs: list[tuple[int, int, int]] = []  # a heap, by the least common multiple
        self._waiting: set[tuple[int, int]] = set()

    def add(self, f: Polynomial) -> None:
        self._insert({self._with_degree(term): c for term, c in f.items()}, 1)

    def multiplier_for(self, f: Polynomial) -> int | None:
        """None if `f` is not in the ideal; else it is, modulo each prime not dividing this."""
        f, multiplier = self._reduced({self._with_degree(t): c for t, c in f.items()}, 1)
        while f and self._pairs:
            if self._insert(*self._next_s_polynomial()):
                f, multiplier = self._reduced(f, multiplier)
        return None if f else multiplier

    def _with_degree(self, term: int) -> int:
        degree = sum(n for unknown, n in exponents(term) if unknown in self._graded)
        return term + monomial(self._count, degree)

    def _lcm(self, s: int, t: int) -> int:
        powers = dict(exponents(s))
        for unknown, n in exponents(t):
            powers[unknown] = max(n, powers.get(unknown, 0))
        powers.pop(self._count, None)
        return self._with_degree(sum(monomial(unknown, n) for unknown, n in powers.items()))

    def _insert(self, f: Polynomial, multiplier: int) -> bool:
        """Whether the basis grew."""
        f, multiplier = self._reduced(f, multiplier)
        if not f:
            return False
        content, f = self._arithmetic.primitive(f)
        new = _Member(f, max(f), 1 if self._arithmetic.p else lcm(multiplier, content))
        for index, old in enumerate(self._basis):
            self._arithmetic.spend(_WORK_PER_PAIR)
            common = self._lcm(old.leading, new.leading)
            if common != old.leading + new.leading:  # a coprime pair reduces to zero
                heappush(self._pairs, (common, index, len(self._basis)))
                self._waiting.add((index, len(self._basis)))
        self._basis.append(new)
        return True

    def _next_s_polynomial(self) -> tuple[Polynomial, int]:
        common, i, j = heappop(self._pairs)
        self._waiting.remove((i, j))
        self._arithmetic.spend(len(self._basis))
        for k, third in enumerate(self._basis):
            chain = ((min(i, k), max(i, k)), (min(j, k), max(j, k)))
            if (
                k not in (i, j)
                and divides(third.leading, common)
                and self._waiting.isdisjoint(chain)
            ):
                return {}, 1  # it follows from two pairs that are done
        first, second = self._basis[i], self._basis[j]
        shifted = self._arithmetic.multiply({common - first.leading: 1}, first.polynomial)
        return self._cancelled(shifted, common, second)[0], lcm(first.multiplier, second.multiplier)

    def _reduced(self, f: Polynomial, multiplier: int) -> tuple[Polynomial, int]:
        """A multiple of `f`, less members of the ideal until none divides any of its terms."""
        term = max(f, default=-1)
        while term >= 0:
            self._arithmetic.spend(len(self._basis) + len(f))
            member = next((g for g in self._basis if divides(g.leading, term)), None)
            if member:
                f, factor = self._cancelled(f, term, member)
                multiplier = lcm(multiplier, member.multiplier, factor)
            term = max((lower for lower in f if lower < term), default=-1)
        return f, multiplier

    def _cancelled(self, f: Polynomial, term: int, g: _Member) -> tuple[Polynomial, int]:
        """`f` without this term, and the number by which it had to be multiplied."""
        ours, theirs = f[term], g.polynomial[g.leading]
        common = gcd(ours, theirs)
        shifted = self._arithmetic.multiply({term - g.leading: 1}, g.polynomial)
        difference = self._arithmetic.combine(theirs // common, f, -ours // common, shifted)
        return difference, theirs // common
