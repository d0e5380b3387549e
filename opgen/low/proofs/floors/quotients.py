"""Integers as linear forms in quotients by powers of 2.

A word of N is floor(N/2^i) - 2^32*floor(N/2^(i + 32)). Each quotient has one spelling, so the words
of a sum come out as those of the whole sum, and the digits of N add up to N.
"""

from itertools import count

from opgen.low.proofs.facts import Facts
from opgen.low.proofs.linear import ONE, Linear, Unknown, linear


def within(form: Linear, least: int, most: int) -> Linear:
    """The same form, with bounds that its terms alone do not show."""
    bounded = Linear(form.terms)
    bounded.least, bounded.most = max(form.least, least), min(form.most, most)
    return bounded


def plus(a: Linear, b: Linear, factor: int = 1) -> Linear:
    """a + factor*b, with the bounds that theirs give."""
    least, most = sorted((factor * b.least, factor * b.most))
    return within(a.plus(b, factor), a.least + least, a.most + most)


def times(a: Linear, factor: int) -> Linear:
    return plus(linear(0), a, factor)


def bounds(form: Linear) -> tuple[int, int]:
    """Each quotient is its numerator less a remainder, so roundings that cancel are seen to."""
    return Facts().bounds(form)


class Quotients:
    def __init__(self) -> None:
        self._ranks = count(1)
        self._quotients: dict[tuple[Linear, int], Linear] = {}
        self._sources: dict[Unknown, tuple[Linear, int]] = {}
        self._lower: set[Unknown] = set()  # no quotient is in both, so that definitions stay short
        self._higher: set[Unknown] = set()
        self._floors: dict[tuple[Linear, int], Linear] = {}

    def unknown(self, least: int, most: int) -> Linear:
        return linear(Unknown(next(self._ranks), least, most))

    def floor(self, x: Linear, shift: int) -> Linear:
        """x/2^shift, rounded down."""
        least, most = x.least >> shift, x.most >> shift
        if least == most:
            return linear(least)
        if (least, most) == (-1, 0):  # the sign, wherever it is read
            shift = max(~x.least, x.most).bit_length()
        if (x, shift) not in self._floors:
            quotient = self._spelt(Linear(x.terms), shift)
            if (least, most) == (0, 1) and -2 in quotient.terms.values():
                # A word's top bit is q - 2*floor(q/2), and halving q relates the two.
                self._spelt(Linear({u: c for u, c in quotient.terms.items() if c % 2}), 1)
            self._floors[x, shift] = within(quotient, *bounds(quotient))
        quotient = within(self._floors[x, shift], least, most)
        return linear(quotient.least) if quotient.least == quotient.most else quotient

    def low(self, x: Linear, bits: int) -> Linear:
        """x modulo 2^bits."""
        return within(plus(x, self.floor(x, bits), -(1 << bits)), 0, (1 << bits) - 1)

    def named(self, form: Linear, least: int, most: int) -> Linear:
        """An unknown that equals the form, and keeps its bounds in every later sum."""
        return linear(Unknown(next(self._ranks), least, most, definition=(form, 1)))

    def bounds_given(self, form: Linear, zero: Linear) -> tuple[int, int]:
        """If the zero fixes a quotient, as a borrow does, it bounds that one's numerator."""
        facts, quotient = Facts(), zero.latest
        if zero.unknowns == [quotient] and zero.terms[quotient] == 1 and quotient in self._sources:
            (numerator, shift), value = self._sources[quotient], -zero.terms.get(ONE, 0)
            facts.assume_within(numerator, value << shift, (value + 1 << shift) - 1)
            form = form.plus(zero, -form.terms.get(quotient, 0))
        return facts.bounds(form)

    def _spelt(self, x: Linear, shift: int) -> Linear:
        if shift == 0:
            return x
        if inner := [u for u, c in x.terms.items() if c == 1 and u in self._sources]:
            # (floor(N/a) + y)/b and (N + a*y)/(a*b) round down alike.
            latest = max(inner, key=lambda unknown: unknown.rank)
            numerator, earlier = self._sources[latest]
            quotient = self._spelt(
                numerator.plus(x - linear(latest), 1 << earlier), earlier + shift
            )
            if shift == 1:
                self._relate(quotient, x, latest)
            return quotient
        half = (1 << shift - 1) - 1
        multiples = ((u, (c if u is ONE else c + half) >> shift) for u, c in x.terms.items())
        whole = Linear({u: c for u, c in multiples if c})
        rest = x.plus(whole, -(1 << shift))
        if not rest.unknowns:
            return whole
        if twos := min((c & -c).bit_length() - 1 for u, c in rest.terms.items() if u is not ONE):
            smaller = Linear({u: c >> twos for u, c in rest.terms.items() if c >> twos})
            return whole + self._spelt(smaller, shift - twos)
        return whole + self._quotient(rest, shift)

    def _relate(self, half: Linear, x: Linear, lower: Unknown) -> None:
        """Define a quotient by the one a bit below it, which shows that rounding errs by 1/2."""
        held = {*x.terms, *self._sources[lower][0].terms, *self._lower}
        for higher in (u for u in half.unknowns if u not in held and half.terms[u] == 1):
            if higher in self._sources and lower not in self._higher:
                higher.definition = (x.plus(half - linear(higher), -2) - self.unknown(0, 1), 2)
                self._lower.add(lower)
                self._higher.add(higher)

    def _quotient(self, x: Linear, shift: int) -> Linear:
        if (x, shift) not in self._quotients:
            least, most = (end >> shift for end in bounds(x))
            remainder = self.unknown(0, (1 << shift) - 1)
            quotient = Unknown(next(self._ranks), least, most)
            quotient.definition = (x - remainder, 1 << shift)
            self._sources[quotient] = (x, shift)
            self._quotients[x, shift] = linear(quotient if least < most else least)
        return self._quotients[x, shift]
