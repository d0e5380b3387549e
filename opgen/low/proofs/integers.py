"""The domain for arithmetic on many words: a word is a linear form, modulo the word's size.

It knows operators alone, so it serves any instruction that has a meaning.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from opgen.low.arithmetic import known_operation
from opgen.low.domain import Domain, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.facts import Facts
from opgen.low.proofs.linear import ONE, Cut, Linear, Unknown, combination, linear
from opgen.low.types import Word, boolean

_MOST_CASES = 512
_FEW_VALUES = 4  # a word with no more, one of them all ones, is taken for a mask
_RANK_STEP = 1 << 32  # products rank in the gaps, just above their later factor


class Integers(Domain):
    """Run a proof in the body of `for _ in domain.cases()`."""

    def __init__(self) -> None:
        self.evaluator = Evaluator(self)
        self._begin([])

    def _begin(self, choices: list[int]) -> None:
        self.facts = Facts()
        self._ranks = count(_RANK_STEP, _RANK_STEP)
        self._cuts: dict[Linear, Cut] = {}
        self._products: dict[frozenset[Unknown], Unknown] = {}
        self._xors: dict[Linear, frozenset[Linear]] = {}
        self._decided: dict[Linear, int] = {}
        self._last_mask: tuple[Linear, Word] | None = None  # which met 1, and made no cases
        self._choices = choices
        self._other_cases: list[list[int]] = []

    def cases(self) -> Iterator[None]:
        """Once for each way in which the masks and branches can go, each time with no unknowns."""
        pending: list[list[int]] = [[]]
        for _ in range(_MOST_CASES):
            self._begin(pending.pop())
            yield
            pending += self._other_cases
            if not pending:
                return
        raise Stuck(f"its masks and branches make more than {_MOST_CASES} cases")

    def unknown(self, least: int, most: int) -> Linear:
        return linear(self._new(least, most) if least < most else least)

    def require_within(self, form: Linear, least: int, most: int, otherwise: str) -> None:
        if not least <= form.least <= form.most <= most:
            low, high = self.facts.bounds(form)
            if low < least or high > most:
                raise _stuck(otherwise, form.latest)

    def require_multiple(self, form: Linear, prime: int, otherwise: str) -> None:
        remainder = self.facts.remainder(form, prime)
        if remainder.terms and self._last_mask:
            self.decide(*self._last_mask)  # it was no borrow, but each word of p is 0 or 1
            remainder = self.facts.remainder(form, prime)
        if remainder.terms:
            lost = (unknown for unknown in self.facts.wrapped if unknown in remainder.terms)
            raise _stuck(otherwise, next(lost, remainder.latest))

    def value(self, word: Linear | int, of: Word) -> Linear:
        """The integer in the type's range that the word holds."""
        if not of.signed:
            return self.cut(linear(word), of.bits)[0]
        half = 1 << (of.bits - 1)
        return self.cut(linear(word) + half, of.bits)[0] - half

    def product(self, a: Linear, b: Linear) -> Linear:
        a, b = (
            self._named(x, x.least, x.most) if any(u.factors for u in x.terms) else x
            for x in (a, b)
        )
        terms: dict[Unknown, int] = {}
        for x, c in a.terms.items():
            for y, d in b.terms.items():
                both = self._product(x, y)
                terms[both] = terms.get(both, 0) + c * d
        return Linear({unknown: c for unknown, c in terms.items() if c})

    def cut(self, x: Linear, position: int) -> tuple[Linear, Linear]:
        """x modulo 2^position, and the quotient."""
        quotient, unit = x.least >> position, 1 << position
        if quotient == (x.most >> position):
            return (x - quotient * unit if quotient else x), linear(quotient)
        if cut := self._cuts.get(x):
            return self._cut_again(cut, position)
        if _has_two_values(x):
            return _mapped(x, lambda n: n % unit), _mapped(x, lambda n: n >> position)
        if whole := {u: c >> position for u, c in x.terms.items() if c % unit == 0}:
            low, high = self.cut(x.plus(Linear(whole), -unit), position)
            return low, high + Linear(whole)
        top, weight = max(x.terms.items(), key=lambda term: term[1])
        rest = x.plus(linear(top), -weight)
        if 1 < weight < unit and unit % weight == 0 and 0 <= rest.least <= rest.most < weight:
            # Pieces lie side by side. Cutting the top one keeps all cuts of a word related.
            low, high = self.cut(linear(top), position + 1 - weight.bit_length())
            return rest.plus(low, weight), high
        parts = self._new(0, unit - 1), self._new(quotient, x.most >> position)
        cut = self._cuts[x] = Cut(x, position, *parts)
        cut.low.cut = cut.high.cut = cut
        cut.high.definition = (x - linear(cut.low), unit)
        return linear(cut.low), linear(cut.high)

    def convert(self, word: Linear, source: Word, target: Word) -> Any:
        if source.bits >= target.bits:
            return _word(self.value(word, target), target)
        value = self.value(word, source)
        if not _is_mask(value, source):
            return _word(value, target)
        exact = _before_wrapping(value)
        if exact.least < 0 < exact.most:  # a carry less a borrow need be no mask
            least, most = self.facts.bounds(exact)
            if 0 <= least < most < _FEW_VALUES:
                return self._named(exact, least, most)
        return target.wrap(self.decide(value, source))  # on its way into a sum

    def decide(self, word: Linear, of: Word) -> int:
        value = self.value(word, of)
        if not value.unknowns:
            return value.least
        if _has_two_values(value):
            (unknown,) = value.unknowns
            return (
                value.least if self._is_least(unknown) == (value.terms[unknown] > 0) else value.most
            )
        source = _before_wrapping(value)
        return self._choose(value) if source is value else self._choose(source) % (value.most + 1)

    def operate(self, symbol: str, of: Word, *operands: Any) -> Any:
        a = linear(operands[0])
        match symbol, operands[1:]:
            case "-" | "~" | "!", ():
                return {"-": 0, "~": -1, "!": 1}[symbol] - a
            case "+" | "-", (b,):
                return _word(a.plus(b, 1 if symbol == "+" else -1), of)
            case "*", (int(factor),):
                return _word(self.value(a, of) * factor, of)
            case "*", (b,):
                return _word(self.product(self.value(a, of), self.value(b, of)), of)
            case "<<", (int(count),) if 0 <= count < of.bits:
                return _word(self.cut(a, of.bits - count)[0] * (1 << count), of)
            case ">>", (int(count),) if 0 <= count < of.bits:
                if of.signed:
                    return _word(self.cut(self.value(a, of), count)[1], of)
                # Cut before it wraps, a borrow has two values, and all shifts share their pieces.
                return _word(self.cut(self.cut(a, count)[1], of.bits - count)[0], of)
            case "&" | "|" | "^" | "&&" | "||", (b,):
                x, y = (self.cut(linear(word), of.bits)[0] for word in (a, b))
                return _word(self._bitwise(symbol[0], Word("", of.bits), x, y), of)
            case "==" | "!=" | "<" | "<=" | ">" | ">=", (b,):
                return _word(self._compared(symbol, of, a, linear(b)), boolean)
        raise Stuck(f"`{symbol}` has an operand that is not known")

    def _is_least(self, unknown: Unknown) -> bool:
        """A borrow out of a word with few values is settled through that word, which says more."""
        cut = unknown.cut
        if cut and unknown is cut.high and cut.source.most - cut.source.least < _FEW_VALUES:
            return self._choose(cut.source) >> cut.position == unknown.least
        is_new = linear(unknown) not in self._decided
        chosen = self._choose(linear(unknown))
        if cut and unknown is cut.high and chosen and is_new:
            self.facts.narrow_chain(cut)
        return chosen == unknown.least

    def _choose(self, form: Linear) -> int:
        """Its value in this case. The others that it may have are left for later cases."""
        if form not in self._decided:
            made = len(self._decided)
            if made == len(self._choices):
                least, most = self.facts.bounds(form)
                if not 0 <= most - least < _MOST_CASES:
                    raise Stuck("a branch or an index depends on a word with many values")
                self._other_cases += [[*self._choices, n] for n in range(least + 1, most + 1)]
                self._choices.append(least)
            self._decided[form] = self._choices[made]
            self.facts.assume_zero(form - self._decided[form])
        return self._decided[form]

    def _new(self, least: int, most: int) -> Unknown:
        return Unknown(next(self._ranks), least, most, self.evaluator.trace)

    def _named(self, form: Linear, least: int, most: int) -> Linear:
        unknown = self._new(least, most)
        unknown.definition = (form, 1)
        return linear(unknown)

    def _product(self, x: Unknown, y: Unknown) -> Unknown:
        if x is ONE or y is ONE:
            return y if x is ONE else x
        key = frozenset((x, y))
        if key not in self._products:
            rank = max(x.rank, y.rank) + min(x.rank, y.rank) // _RANK_STEP
            ends = [a * b for a in (x.least, x.most) for b in (y.least, y.most)]
            both = self._products[key] = Unknown(rank, min(ends), max(ends), factors=(x, y))
            # Products of halves of words must add up to the product of the words.
            for factor, other in ((x, y), (y, x)):
                if factor.definition and not any(u.factors for u in factor.definition[0].terms):
                    form, divisor = factor.definition
                    both.definition = (self.product(form, linear(other)), divisor)
                    break
        return self._products[key]

    def _cut_again(self, cut: Cut, position: int) -> tuple[Linear, Linear]:
        """Cut the part that holds the position, so that all the pieces still add up."""
        low, high = linear(cut.low), linear(cut.high)
        if position > cut.position:
            middle, high = self.cut(high, position - cut.position)
            return low.plus(middle, 1 << cut.position), high
        if position < cut.position:
            low, middle = self.cut(low, position)
            return low, middle.plus(high, 1 << (cut.position - position))
        return low, high

    def _compared(self, symbol: str, of: Word, a: Linear, b: Linear) -> Linear:
        x, y = (self.value(word, of) for word in (a, b))
        if _has_few_values(x) and not y.unknowns:
            return linear(known_operation(symbol, of, 2)(self.decide(x, of), y.least))
        below, above = (self.cut(difference, of.bits)[1] * -1 for difference in (x - y, y - x))
        answers = {"<": below, ">": above, "!=": below + above}
        return answers.get(symbol) or 1 - answers[{">=": "<", "<=": ">", "==": "!="}[symbol]]

    def _bitwise(self, symbol: str, of: Word, x: Linear, y: Linear) -> Linear:
        """Both operands are in the range of `of`, which is unsigned."""
        known = known_operation(symbol, of, 2)
        if not x.unknowns:
            x, y = y, x
        if _has_two_values(x) and (not x.unknowns or y.least == y.most == 1):
            if _is_mask(x, of):
                self._last_mask = (x, of)
            return _mapped(x, lambda n: known(n, y.least))
        for mask, other in ((x, y), (y, x)):
            if _is_mask(mask, of):
                return self._bitwise(symbol, of, other, linear(self.decide(mask, of)))
        if not y.unknowns:
            return self._with_constant(symbol, of, x, y.least)
        return self._of_unknowns(symbol, x, y)

    def _with_constant(self, symbol: str, of: Word, x: Linear, n: int) -> Linear:
        """By x & n, which is the sum of the pieces of x under the runs of ones in n."""
        edges = [i for i in range(of.bits + 1) if ((n ^ (n << 1)) >> i) & 1]
        both = combination((self.cut(x, i)[0], 1 if ((n >> i) & 1) == 0 else -1) for i in edges)
        return both if symbol == "&" else (x + n).plus(both, -1 if symbol == "|" else -2)

    def _of_unknowns(self, symbol: str, x: Linear, y: Linear) -> Linear:
        are_bits = x.most == y.most == 1
        if _are_disjoint(x, y) or (are_bits and self.facts.bounds(x + y)[1] <= 1):
            return linear(0) if symbol == "&" else x + y
        ones = (1 << max(x.most, y.most).bit_length()) - 1
        if symbol == "&":
            return self.unknown(0, min(x.most, y.most))
        if symbol == "|":
            # It is at least the mean, which shows that x | -x has its top bit set.
            return self.unknown(max(x.least, y.least, -(-(x + y).least // 2)), ones)
        terms = self._xors.get(x, frozenset([x])) ^ self._xors.get(y, frozenset([y]))
        if len(terms) < 2:
            return next(iter(terms), linear(0))
        result = self.unknown(0, ones)
        self._xors[result] = terms
        return result


def _word(form: Linear, of: Word) -> Linear | int:
    return of.wrap(form.least) if form.least == form.most else form


def _stuck(reason: str, culprit: Unknown) -> Stuck:
    stuck = Stuck(reason)
    stuck.trace = list(culprit.trace)
    return stuck


def _has_two_values(x: Linear) -> bool:
    """Or one."""
    return sum(unknown.most - unknown.least for unknown in x.terms) <= 1


def _mapped(x: Linear, function: Callable[[int], int]) -> Linear:
    """Any function of a form with two values is linear."""
    if not x.unknowns:
        return linear(function(x.least))
    (unknown,) = x.unknowns
    first, second = (x.least, x.most) if x.terms[unknown] > 0 else (x.most, x.least)
    return (linear(unknown) - unknown.least) * (function(second) - function(first)) + function(
        first
    )


def _before_wrapping(x: Linear) -> Linear:
    """The source of a low part, if that has fewer values."""
    cut = x.latest.cut
    if cut and x.terms == {cut.low: 1} and cut.source.most - cut.source.least < x.most:
        return cut.source
    return x


def _has_few_values(x: Linear) -> bool:
    source = _before_wrapping(x)
    return _has_two_values(source) or source.most - source.least < _FEW_VALUES


def _is_mask(x: Linear, of: Word) -> bool:
    is_all_ones = x.least == -1 if of.signed else x.most == (1 << of.bits) - 1 > 1
    return is_all_ones and x.least < x.most and _has_few_values(x)


def _are_disjoint(x: Linear, y: Linear) -> bool:
    """Whether one is a multiple of a power of 2 that exceeds the other."""
    return any(
        all(c % (1 << lower.most.bit_length()) == 0 for c in upper.terms.values())
        for lower, upper in ((x, y), (y, x))
    )
