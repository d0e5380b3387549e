"""Words as tuples of bits, whose kind is left to a `Logic`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import product
from typing import Any

from opgen.low.domain import Domain, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.storage import assembled, flattened, word_types
from opgen.low.types import Type, Word

Bit = Any  # 0, 1, or whatever a logic makes of others
_DIGITS = bytes.maketrans(b"01", b"\0\1")
_CHARACTERS = bytes.maketrans(b"\0\1", b"01")


class Bits(tuple[Bit, ...]):
    """A word that is not known, lowest bit first."""

    __slots__ = ()


@lru_cache(maxsize=256)
def _known_bits(word: int, width: int) -> tuple[int, ...]:
    digits = f"{word % (1 << width):0{width}b}".encode().translate(_DIGITS)
    return tuple(reversed(digits))


def bits_of(word: int | Bits, of: Word) -> tuple[Bit, ...]:
    return _known_bits(word, of.bits) if isinstance(word, int) else word


def word_of(bits: Iterable[Bit], of: Word) -> int | Bits:
    word = Bits(bits)
    for bit in word:
        if bit != 0 and bit != 1:
            return word
    return of.wrap(int(bytes(reversed(word)).translate(_CHARACTERS), 2))


def stored_bits(of: Type, value: Any) -> list[Bit]:
    bits: list[Bit] = []
    for word, word_type in zip(flattened(of, value), word_types(of), strict=True):
        bits += bits_of(word, word_type)
    return bits


def from_stored_bits(of: Type, bits: Sequence[Bit]) -> Any:
    words, start = [], 0
    for word_type in word_types(of):
        words.append(word_of(bits[start : start + word_type.bits], word_type))
        start += word_type.bits
    return assembled(of, words)


def stored_width(of: Type) -> int:
    return sum(word.bits for word in word_types(of))


class Logic(Domain, ABC):
    """A domain in which a word that is not known is `Bits`."""

    def __init__(self) -> None:
        self.evaluator = Evaluator(self)

    @abstractmethod
    def gate(self, symbol: str, a: Bit, b: Bit) -> Bit:
        """`^`, `&` or `|`, of two different bits. Neither is 0, and only in `^` may one be 1."""

    @abstractmethod
    def unknown(self) -> Bit:
        """A new bit, of which nothing is known."""

    def xor(self, a: Bit, b: Bit) -> Bit:
        if a == 0 or b == 0:
            return a or b
        return 0 if a == b else self.gate("^", a, b)

    def both(self, a: Bit, b: Bit) -> Bit:
        if a == 0 or b == 1 or a == b:
            return a
        return b if b == 0 or a == 1 else self.gate("&", a, b)

    def either(self, a: Bit, b: Bit) -> Bit:
        if a == 1 or b == 0 or a == b:
            return a
        return b if b == 1 or a == 0 else self.gate("|", a, b)

    def any_of(self, bits: Iterable[Bit]) -> Bit:
        total = 0
        for bit in bits:
            total = self.either(total, bit)
        return total

    def _product(self, a: Sequence[Bit], b: Sequence[Bit]) -> Iterable[Bit]:
        """Of integers. A column that no carry can reach is the sum of its terms modulo 2."""
        columns: list[list[tuple[Bit, Bit]]] = [[] for _ in a]
        left, right = ([(i, x) for i, x in enumerate(word) if x] for word in (a, b))
        for (i, x), (j, y) in product(left, right):
            if i + j < len(columns):
                columns[i + j].append((x, y))
        largest_carry = 0
        for column in columns:
            if largest_carry:
                yield self.unknown()
            else:
                yield reduce(self.xor, (self.both(x, y) for x, y in column), 0)
            largest_carry = (largest_carry + len(column)) // 2

    def convert(self, word: Bits, source: Word, target: Word) -> int | Bits:
        above = word[-1] if source.signed else 0
        return word_of(word[: target.bits] + (above,) * (target.bits - source.bits), target)

    def operate(self, symbol: str, of: Word, *operands: Any) -> Any:
        if symbol in ("<<", ">>"):
            return word_of(self._shifted(symbol, of, *operands), of)
        words = [bits_of(operand, of) for operand in operands]
        if symbol in ("==", "!="):
            differs = self.any_of(map(self.xor, *words))
            answer = differs if symbol == "!=" else self.xor(differs, 1)
            return answer if answer in (0, 1) else Bits([answer])
        if of.name == "size" and symbol in ("+", "-", "*"):
            raise Stuck("a size that is not known may wrap")
        return word_of(self._operation(symbol, words), of)

    def _operation(self, symbol: str, words: list[tuple[Bit, ...]]) -> Iterable[Bit]:
        match symbol, words:
            case "^", [a, b]:
                return map(self.xor, a, b)
            case "&" | "&&", [a, b]:
                return map(self.both, a, b)
            case "|" | "||", [a, b]:
                return map(self.either, a, b)
            case "~" | "!", [a]:
                return self._inverted(a)
            case "+", [a, b]:
                return self._sum(a, b, carry=0)
            case "-", [a, b]:
                return self._sum(a, self._inverted(b), carry=1)
            case "-", [a]:
                return self._negated(a)
            case "*", [a, b]:
                return self._product(a, b)
        raise Stuck(f"`{symbol}` has an operand that is not known")

    def _shifted(self, symbol: str, of: Word, word: Bits, count: Any) -> tuple[Bit, ...]:
        if not isinstance(count, int):
            raise Stuck("a shift's count is not known")
        if not 0 <= count < of.bits:
            raise Stuck(f"a {of} is shifted by {count}")
        if symbol == ">>":
            return word[count:] + (word[-1] if of.signed else 0,) * count
        if of.name == "size":
            raise Stuck("a size that is not known may wrap")
        return (0,) * count + word[: of.bits - count]

    def _inverted(self, a: Sequence[Bit]) -> list[Bit]:
        return [self.xor(bit, 1) for bit in a]

    def _negated(self, a: Sequence[Bit]) -> Iterable[Bit]:
        """The bits above the lowest set one are inverted."""
        seen = 0
        for bit in a:
            yield self.xor(bit, seen)
            seen = self.either(seen, bit)

    def _sum(self, a: Sequence[Bit], b: Sequence[Bit], carry: Bit) -> Iterable[Bit]:
        if carry == 0 and not any(b):
            return a
        total = []
        for x, y in zip(a, b, strict=True):
            half = self.xor(x, y)
            total.append(self.xor(half, carry))
            carry = self.xor(self.both(x, y), self.both(half, carry))
        return total
