"""Runs unsigned arithmetic on sums, and remembers which of them the code tests for zero."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from opgen.low.domain import Domain, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.radix.sums import Atom, Sum, bit_field, of_atom
from opgen.low.types import Word, size


@dataclass(frozen=True)
class Either:
    """The bitwise or of sums that may overlap."""

    parts: tuple[Sum, ...]


@dataclass(frozen=True)
class Negated:
    word: Sum | Either


@dataclass(frozen=True)
class Smeared:
    """word | -word, whose top bit is set unless the word is 0."""

    word: Sum | Either


@dataclass(frozen=True)
class Test:
    """`if_zero` if all the parts are 0, and else the other of 0 and 1."""

    parts: tuple[Sum, ...]
    if_zero: int = 0


class Radix(Domain):
    """Each test that decides a branch finds zero, but for the one whose number is `failing`."""

    def __init__(self, failing: int | None = None) -> None:
        self.evaluator = Evaluator(self)
        self.atoms: list[Atom] = []  # each depends on earlier ones only
        self.tests: list[Test] = []
        self._failing = failing
        self._splits: dict[object, tuple[Sum, Sum]] = {}

    def atom(self, atom: Atom) -> Sum:
        self.atoms.append(atom)
        return of_atom(atom)

    def decide(self, word: Any, of: Word) -> int:
        if not isinstance(word, Test):
            return super().decide(word, of)
        self.tests.append(word)
        return word.if_zero ^ (len(self.tests) - 1 == self._failing)

    def convert(self, word: Any, source: Word, target: Word) -> Any:
        if isinstance(word, Test):
            return word
        if target.signed or not isinstance(word, Sum | Either):
            return super().convert(word, source, target)
        return _joined([self.split(part, target.bits)[0] for part in _parts(word)])

    def operate(self, symbol: str, of: Word, *operands: Any) -> Any:
        if of.signed or of is size:
            return super().operate(symbol, of, *operands)
        match symbol, operands:
            case "<<" | ">>", (_, int(count)) if not 0 <= count < of.bits:
                raise Stuck(f"a {of} is shifted by {count}")
            case "+" | "-", (Sum() | int() as a, Sum() | int() as b):
                return self._wrapped(as_sum(a).plus(as_sum(b), 1 if symbol == "+" else -1), of)
            case ("*", (Sum() as a, int(n))) | ("*", (int(n), Sum() as a)):
                return self._wrapped(a.times(n), of)
            case "<<", (Sum() as a, int(count)):
                return self._wrapped(a.times(1 << count), of)
            case ">>", (Sum() | Either() as a, int(count)):
                return _joined([self.split(part, count)[1] for part in _parts(a)])
            case "&", (Sum() | Either() as a, int(ones)) if (ones & (ones + 1)) == 0:
                return _joined([self.split(part, ones.bit_length())[0] for part in _parts(a)])
            case "|", (Sum() | Either() | int() as a, Sum() | Either() | int() as b):
                return _joined([*_parts(a), *_parts(b)])
        return self._toward_a_test(symbol, of, operands)

    def _toward_a_test(self, symbol: str, of: Word, operands: Sequence[Any]) -> Any:
        match symbol, operands:
            case "-", (Sum() | Either() as a,):
                return Negated(a)
            case "|", (a, Negated(b)) if a is b:
                return Smeared(a)
            case ">>", (Smeared(a), count) if count == of.bits - 1:
                return Test(_parts(a))
            case "==" | "!=", (Sum() | Either() as a, 0):
                return Test(_parts(a), if_zero=int(symbol == "=="))
            case "==" | "!=", (Test(parts, if_zero), 0 | 1 as bit):
                return Test(parts, int((if_zero == bit) == (symbol == "==")))
        raise Stuck(f"`{symbol}` is no step of a change of radix")

    def split(self, x: Sum, k: int) -> tuple[Sum, Sum]:
        """x mod 2^k, and the quotient. x is a word, so it is not negative."""
        if exact := _exact_split(x, k):
            return exact
        key = (frozenset(x.terms.items()), x.constant, k)
        if key not in self._splits:
            self._splits[key] = self._split_by_atoms(x, k)
        return self._splits[key]

    def _split_by_atoms(self, x: Sum, k: int) -> tuple[Sum, Sum]:
        largest = x.bounds[1]
        if atom := x.small_atom:
            table = (x.coefficients, x.constant, atom.largest)
            top = max(k, largest.bit_length())
            return of_atom(atom, bit_field(*table, 0, k)), of_atom(atom, bit_field(*table, k, top))
        high = self.atom(Atom(largest >> k, dividend=(x, k)))
        return self.atom(Atom((1 << k) - 1, equals=x.plus(high, -(1 << k)))), high

    def _wrapped(self, x: Sum, of: Word) -> Any:
        if x.is_below(1 << of.bits):
            return _joined([x])
        if atom := x.small_atom:
            table = bit_field(x.coefficients, x.constant, atom.largest, 0, of.bits)
            return _joined([of_atom(atom, table)])
        if x.bounds[0] >= 0:
            return _joined([self.split(x, of.bits)[0]])
        # x - n * (x * reciprocal >> k) is small only because the quotient is tied to x.
        for (quotient, function), c in x.terms.items():
            if quotient.dividend and not function:
                dividend, k = quotient.dividend
                remainder = of_atom(Atom((1 << k) - 1))
                scaled = x.plus(of_atom(quotient), -c).times(1 << k)
                least, largest = scaled.plus(dividend.plus(remainder, -1), c).bounds
                if least > -(1 << k) and (largest >> k) < (1 << of.bits):
                    return _joined([self.atom(Atom(largest >> k, equals=x))])
        raise Stuck("a difference is not shown to be at least 0")


def as_sum(word: Any) -> Sum:
    if not isinstance(word, Sum | int):
        raise Stuck("a word is not known as an integer")
    return Sum({}, word) if isinstance(word, int) else word


def _parts(word: Sum | Either | int) -> tuple[Sum, ...]:
    return word.parts if isinstance(word, Either) else (as_sum(word),)


def _joined(parts: Sequence[Sum]) -> Any:
    """Their bitwise or, which is their sum if no two may have the same bit set."""
    total = parts[0]
    for part in parts[1:]:
        if total.possible_bits & part.possible_bits:
            return Either(tuple(parts))
        total = total.plus(part)
    return total if total.terms else total.constant


def _exact_split(x: Sum, k: int) -> tuple[Sum, Sum] | None:
    """If no term carries across bit k."""
    if x.is_below(1 << k):
        return x, Sum({})
    unit = 1 << k
    low = Sum({term: c for term, c in x.terms.items() if c % unit}, x.constant % unit)
    high = Sum({term: c >> k for term, c in x.terms.items() if not c % unit}, x.constant >> k)
    return (low, high) if low.is_below(unit) else None
