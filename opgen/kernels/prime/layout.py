"""How a prime's elements are stored and reduced, as found from the prime alone."""

from dataclasses import dataclass
from functools import cached_property

from opgen.kernels.integers import ceil_div
from opgen.low import Word, u32, u64

_SMALL_SUM = 2**63  # what a signed sum of products of a small prime must stay below


@dataclass(frozen=True)
class Layout:
    """An element is `length` words, least significant first, and is always below p."""

    p: int
    word: Word
    is_small: bool = False  # a sum of products is then one u64

    @cached_property
    def length(self) -> int:
        return ceil_div(self.p.bit_length(), self.word.bits)

    @property
    def spare_bits(self) -> int:
        return self.length * self.word.bits - self.p.bit_length()

    @property
    def gap(self) -> int:
        """The c in p = 2^k - c."""
        return (1 << self.p.bit_length()) - self.p

    @cached_property
    def reduction(self) -> str:
        """The name of the file that reduces products."""
        if self.is_small:
            return "barrett"
        # The bound on what the first fold leaves above bit k; the second must end below 2p.
        excess = (self.gap + 1) << self.spare_bits
        folds = (excess >> self.word.bits) == 0 and (excess + 1) * self.gap < self.p
        return "mersenne" if folds and self.length > 1 else "montgomery"

    @property
    def scale(self) -> int:
        """An element x is stored as x * scale mod p."""
        return 1 << (self.length * self.word.bits) if self.reduction == "montgomery" else 1

    @property
    def unreduced_terms(self) -> int:
        return (_SMALL_SUM - self.p) // (self.p - 1) ** 2 if self.is_small else _SMALL_SUM

    def words(self, n: int, length: int | None = None) -> list[int]:
        bits = self.word.bits
        return [(n >> (bits * i)) & ((1 << bits) - 1) for i in range(length or self.length)]

    def stored(self, x: int) -> list[int]:
        return self.words(x * self.scale % self.p)

    def sparse_words(self, n: int) -> tuple[list[int], list[int]] | None:
        """Words of `plus` and `minus` with n = plus - minus, if at most two need a multiplication.

        A Solinas prime has many words just below the radix, which become small negative ones.
        """
        radix = 1 << self.word.bits
        plain = self.words(n, ceil_div(n.bit_length(), self.word.bits))
        digits = []
        while n:
            digit = n % radix
            is_negative = digit > radix // 2 and (radix - digit).bit_count() == 1
            digits.append(digit - radix if is_negative else digit)
            n = (n - digits[-1]) // radix
        if _multiplications(digits) + 2 > _multiplications(plain):
            digits = plain
        if _multiplications(digits) > min(2, self.length // 2):
            return None
        return [max(digit, 0) for digit in digits], [max(-digit, 0) for digit in digits]


def _multiplications(factors: list[int]) -> int:
    return sum(factor.bit_count() > 1 for factor in factors)


def layout_for(p: int, limb_bits: int, terms: int) -> Layout:
    """`terms` is how many products are to be summed before one reduction."""
    small = Layout(p, u32, is_small=True)
    if small.unreduced_terms >= terms:
        return small
    return Layout(p, u64 if limb_bits == 64 else u32)
