"""What is known about some unknowns, and the bounds and congruences that follow from it.

A form is judged by replacing its unknowns by their definitions, latest first. A cut defines its
high part, so a carry chain telescopes into its operands less its result.
"""

from collections import Counter
from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from math import gcd

from opgen.low.proofs.linear import ONE, Cut, Linear, Unknown, combination, from_digits, linear

Range = tuple[Linear, int, int]  # a form, with its least and its greatest value
Estimate = tuple[int, int, int]  # two bounds, and what divides them

_SLACK = 15  # a word with fewer values would be split into cases


class Facts:
    def __init__(self) -> None:
        self._ranges: list[Range] = []
        self._zeros: list[Linear] = []
        self.wrapped: list[Unknown] = []  # in the last form, low parts whose high parts are lost

    def assume_within(self, form: Linear, least: int, most: int) -> None:
        self._ranges.append((form, least, most))

    def assume_zero(self, form: Linear) -> None:
        if len(form.unknowns) > 1 and 0 in (form.least, form.most):
            # A sum is at an end of its range only if each term is.
            for unknown in form.unknowns:
                is_least = (form.terms[unknown] > 0) == (form.least == 0)
                self.assume_zero(linear(unknown) - (unknown.least if is_least else unknown.most))
        else:
            self._zeros.append(form)
            self._solve(form)

    def bounds(self, form: Linear) -> tuple[int, int]:
        self._account_for_dropped_parts(form)
        return self._bounds(form)

    def narrow_chain(self, last: Cut) -> None:
        """A sum that has carried is small, and a difference that has borrowed is near the radix.

        Then so is each of its words.
        """
        chain, width = [last], last.position
        while carries := [u for u in chain[0].source.terms if _is_carry(u, width)]:
            earlier = max(carries, key=lambda unknown: unknown.rank).cut
            assert earlier
            chain.insert(0, earlier)
        least, most = self.bounds(from_digits((linear(cut.low) for cut in chain), width))
        missing = (1 << width * len(chain)) - 1 - least
        for i, cut in enumerate(chain):
            cut.low.most = min(cut.low.most, max(most >> width * i, _SLACK))
            cut.low.least = max(cut.low.least, (1 << width) - 1 - max(missing >> width * i, _SLACK))

    def remainder(self, form: Linear, modulus: int) -> Linear:
        """A form with no terms only if this one is always a multiple of the odd prime."""
        self._account_for_dropped_parts(form)
        expansion = _Expansion(form).completed()
        return _modulo(expansion.form, modulus) if expansion.divisor % modulus else form

    def _solve(self, zero: Linear) -> None:
        """Let the equation define its latest unknown."""
        unknown = zero.latest
        if unknown is ONE:
            return
        zero = zero if zero.terms[unknown] > 0 else zero * -1
        divisor, cut = zero.terms[unknown], unknown.cut
        value = linear(unknown) * divisor - zero
        if unknown.definition is None:
            unknown.definition = (value, divisor)
        elif cut and _is_open(cut) and cut.low not in value.terms:
            cut.is_high_known = True
            cut.high.definition = (value, divisor)
            cut.low.definition = (cut.source * divisor - value * (1 << cut.position), divisor)
        else:
            self.assume_within(zero, 0, 0)

    def _bounds(self, form: Linear) -> tuple[int, int]:
        """Each stage of the expansion gives bounds, and none is always the best."""
        least, most = form.least, form.most
        for low, high, divisor in self._estimates(form):
            least, most = max(least, -(-low // divisor)), min(most, high // divisor)
            if least >= most:
                break
        return least, most

    def _estimates(self, form: Linear) -> Iterator[Estimate]:
        expansion = _Expansion(form)
        while expansion.advance():
            yield expansion.least, expansion.most, expansion.divisor
        yield from self._with_ranges(expansion, self._ranges)
        # A case that gives a borrow turns its difference into a definition, which hides its range.
        for cut in (zero.latest.cut for zero in self._zeros):
            if cut and cut.is_high_known:
                yield from self._with_ranges(expansion, [(linear(cut.low), 0, cut.low.most)])

    def _with_ranges(self, expansion: "_Expansion", ranges: list[Range]) -> Iterator[Estimate]:
        rest, divisor, least, most = expansion.form, expansion.divisor, 0, 0
        for given, low, high in reversed(ranges):
            # Take out the multiple of the bounded form that cancels its largest term.
            known = _Expansion(given).completed()
            largest = max(known.terms, key=known.spread, default=ONE)
            if largest is ONE or largest not in rest.terms:
                continue
            scale = abs(known.terms[largest])
            factor = rest.terms[largest] * scale // known.terms[largest]
            low, high = sorted(factor * known.divisor * end for end in (low, high))
            rest, divisor = (rest * scale).plus(known.form, -factor), divisor * scale
            least, most = least * scale + low, most * scale + high
            yield least + rest.least, most + rest.most, divisor

    def _account_for_dropped_parts(self, form: Linear) -> None:
        """Where the form depends on one part of a cut alone, try to fix the other's value."""
        read = _dependencies([form, *self._zeros])
        cuts = sorted({u.cut for u in read if u.cut}, key=lambda cut: cut.low.rank)
        readers = Counter(unknown for cut in cuts for unknown in cut.source.terms)
        wraps: dict[Unknown, tuple[Linear, int]] = {}  # for a low part: what it lost, and its width
        self.wrapped = []
        for cut in filter(_is_open, cuts):
            if cut.low not in read:
                residue = self._residue(cut.source, 1 << cut.position)
                if not residue.unknowns:
                    self._solve(linear(cut.low) - residue)
            elif cut.high not in read and not self._is_fixed(linear(cut.high)):
                # A sum may wrap if a later difference wraps back: their quotients then cancel.
                earlier = [
                    (wraps[u][0], c << (wraps[u][1] - cut.position))
                    for u, c in cut.source.terms.items()
                    if u in wraps and wraps[u][1] >= cut.position
                ]
                total = combination([(linear(cut.high), 1), *earlier])
                if earlier and self._is_fixed(total):
                    continue
                self.wrapped.append(cut.low)
                if readers[cut.low] <= 1:
                    wraps[cut.low] = (total, cut.position)

    def _is_fixed(self, form: Linear) -> bool:
        least, most = self._bounds(form)
        if least == most:
            self._solve(form - least)
        return least == most

    def _residue(self, form: Linear, modulus: int) -> Linear:
        """A congruent form modulo a power of 2. It shows that Montgomery's lowest word is 0."""
        residue = _without_low_parts(form, modulus)
        for zero in self._zeros:
            known = _without_low_parts(zero, modulus)
            for unknown in known.unknowns:
                if known.terms[unknown] % 2 and unknown in residue.terms:
                    factor = residue.terms[unknown] * pow(known.terms[unknown], -1, modulus)
                    residue = _modulo(residue.plus(known, -factor), modulus)
                    break
        return residue


class _Expansion:
    """A form that equals terms / divisor, as ever earlier unknowns give way to definitions."""

    def __init__(self, form: Linear) -> None:
        self.terms, self.divisor = dict(form.terms), 1
        self.least, self.most = form.least, form.most
        self._defined = [(-u.rank, id(u), u) for u in self.terms if u.definition]
        heapify(self._defined)

    @property
    def form(self) -> Linear:
        return Linear(self.terms)

    def spread(self, unknown: Unknown) -> int:
        return abs(self.terms[unknown]) * (unknown.most - unknown.least)

    def completed(self) -> "_Expansion":
        while self.advance():
            pass
        return self

    def advance(self) -> bool:
        while self._defined:
            unknown = heappop(self._defined)[-1]
            if unknown in self.terms and unknown.definition:
                self._substitute(unknown, *unknown.definition)
                return True
        return False

    def _substitute(self, unknown: Unknown, value: Linear, divisor: int) -> None:
        if self.terms[unknown] % divisor:
            scale = divisor // gcd(self.terms[unknown], divisor)
            self.terms = {other: c * scale for other, c in self.terms.items()}
            self.divisor *= scale
            self.least, self.most = self.least * scale, self.most * scale
        factor = self.terms[unknown] // divisor
        self._add(unknown, -self.terms[unknown])
        for other, c in value.terms.items():
            self._add(other, factor * c)

    def _add(self, unknown: Unknown, amount: int) -> None:
        if old := self.terms.pop(unknown, 0):
            self.least -= old * (unknown.least if old > 0 else unknown.most)
            self.most -= old * (unknown.most if old > 0 else unknown.least)
        elif unknown.definition:
            heappush(self._defined, (-unknown.rank, id(unknown), unknown))
        if new := old + amount:
            self.terms[unknown] = new
            self.least += new * (unknown.least if new > 0 else unknown.most)
            self.most += new * (unknown.most if new > 0 else unknown.least)


def _is_carry(unknown: Unknown, width: int) -> bool:
    cut = unknown.cut
    is_high = cut is not None and unknown is cut.high and cut.position == width
    return is_high and unknown.most - unknown.least == 1


def _is_open(cut: Cut) -> bool:
    return not cut.is_high_known and cut.low.definition is None


def _dependencies(forms: list[Linear]) -> set[Unknown]:
    pending = [unknown for form in forms for unknown in form.terms]
    found = set()
    while pending:
        if (unknown := pending.pop()) not in found:
            found.add(unknown)
            pending += unknown.cut.source.terms if unknown.cut else unknown.factors
    return found


def _modulo(form: Linear, modulus: int) -> Linear:
    return Linear({unknown: c % modulus for unknown, c in form.terms.items() if c % modulus})


def _without_low_parts(form: Linear, modulus: int) -> Linear:
    form = _modulo(form, modulus)
    while lows := [u for u in form.terms if u.cut and u is u.cut.low]:
        low = max(lows, key=lambda unknown: unknown.rank)
        assert low.cut
        zero = low.cut.source - Linear({low: 1, low.cut.high: 1 << low.cut.position})
        form = _modulo(form.plus(zero, form.terms[low]), modulus)
    return form
