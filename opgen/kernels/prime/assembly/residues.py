"""Arithmetic modulo a prime in x86-64 assembly. Each public method is the body of a kernel."""

from opgen.kernels.prime.assembly.bounds import Bounds
from opgen.kernels.prime.assembly.integers import IntegerDraft, Places, words_of
from opgen.kernels.prime.layout import Layout

_MOST_COPIES = 4  # of words that fit the registers twice


class Residues:
    """Residues below p or below 2p, by conditional additions and subtractions of that bound."""

    def __init__(self, code: IntegerDraft, layout: Layout, bounds: Bounds) -> None:
        self.code, self.layout, self.bounds = code, layout, bounds
        self.p, self.length = layout.p, layout.length
        self.radix = 1 << 64 * layout.length

    def add(self, a: Places, b: Places) -> Places:
        modulus = self.bounds.tight + 1
        return self._below(self._sum(a, b, 2 * modulus), modulus)

    def sub(self, a: Places, b: Places) -> Places:
        return self._raised(self.code.minus(a, b), self.bounds.tight + 1)

    def add_loose(self, a: Places, b: Places) -> Places:
        return self.code.plus(a, b) if self.bounds.loose > self.bounds.tight else self.add(a, b)

    def sub_loose(self, a: Places, b: Places) -> Places:
        return self.sub(a, b)

    def mul_loose(self, a: Places, b: Places) -> Places:
        return self._reduced(self.code.product(a, b))

    def square_loose(self, a: Places) -> Places:
        return self._reduced(self.code.square(a))

    def halve(self, a: Places) -> Places:
        code = self.code
        code.do("shr", "$1", code.copy(a[0]))
        even = code.plus(a, code.masked(code.carry_mask(), self.p))
        code.new_line()
        return [code.do("rcr", word) for word in reversed(even)][::-1]

    def to_public(self, a: Places) -> Places:
        return self._below(a, self.p)

    def select(self, bit: str, a: Places, b: Places) -> Places:
        self.code.minus(["$0"], [bit])
        return [self.code.do("cmovc", x, self.code.copy(y)) for x, y in zip(a, b, strict=True)]

    def _sum(self, a: Places, b: Places, limit: int) -> Places:
        """With a word for the carry, if a sum below the limit can have one."""
        return self.code.plus([*a, "$0"] if limit > self.radix else a, b)

    def _raised(self, a: Places, modulus: int) -> Places:
        """Adds the modulus if the subtraction that gave a has borrowed."""
        return self.code.plus(a, self.code.masked(self.code.carry_mask(), modulus))

    def _below(self, a: Places, modulus: int) -> Places:
        """For a below twice the modulus."""
        code, n = self.code, self.length
        if n > _MOST_COPIES:
            return self._raised(code.minus(a, code.number(modulus))[:n], modulus)
        less = code.minus([*map(code.copy, a[:n]), *a[n:]], code.number(modulus))
        return [code.do("cmovc", a[i], less[i]) for i in range(n)]

    def _reduced(self, product: Places) -> Places:
        """Montgomery's reduction."""
        low, high = product[: self.length], product[self.length :]
        for _ in range(self.length):
            low = self._without_lowest(low)
        total = self._sum(low, high, 2 * self.p)
        return self._below(total, self.p) if self.bounds.tight < self.p else total

    def _without_lowest(self, a: Places) -> Places:
        """a / 2^64 mod p, by the multiple of p that clears the lowest word."""
        code, p, short = self.code, self.p, self.radix - self.p
        inverse = pow(-p, -1, 2**64)
        code.factor(a[0])
        if inverse == 1:
            return code.plus_known_row(a[1:], (p + 1) >> 64)
        code.do("imul", code.stored(inverse), "rdx")
        if 1 < len(words_of(short)) <= self.length // 2:
            return code.minus([*a, "rdx"], code.known_row(short))[1:]
        return code.plus_known_row(a, p)[1:]


class Folded(Residues):
    """For p = 2^k - c: what lies above bit k comes back, times c."""

    def times_word(self, a: Places, word: str) -> Places:
        self.code.factor(word)
        return self._tight(self.code.row(a), self.bounds.tight << 32)

    def _reduced(self, product: Places) -> Places:
        wrapped = self.layout.gap << self.layout.spare_bits
        self.code.factor(self.code.known(wrapped))
        total = self.code.plus_row(product[: self.length], product[self.length :])
        return self._tight(total, self.radix + self.bounds.loose**2 // self.radix * wrapped)

    def _tight(self, a: Places, largest: int) -> Places:
        """For an a with one word of bits above bit k."""
        code, spare, gap, n = self.code, self.layout.spare_bits, self.layout.gap, self.length
        most = (largest >> self.p.bit_length()) * gap
        excess = self._taken_excess(a)
        total: Places
        if most >> 64:
            code.factor(excess)
            total = code.plus(a[:n], code.wide(code.stored(gap)))
        else:
            total = code.plus(
                a[:n], [code.do("imul", code.stored(gap), excess) if gap > 1 else excess]
            )
        if not spare:
            total = self._wrapped(total, most + gap)
        return self._below(total, self.p) if self.bounds.tight < self.p else total

    def _taken_excess(self, a: Places) -> str:
        """The bits above bit k, which are cleared in a."""
        code, spare, n = self.code, self.layout.spare_bits, self.length
        code.new_line()
        if len(a) == n:
            excess = code.do("shr", f"${64 - spare}", code.copy(a[-1]))
        elif spare == 1:  # `shld` is microcoded on AMD
            code.do("add", a[n - 1], a[n - 1])
            excess = code.do("adc", a[n], a[n])
            code.do("shr", "$1", a[n - 1])
            return excess
        else:
            excess = code.do("shld", f"${spare}", a[n - 1], a[n]) if spare else a[n]
        if spare:
            code.do("and", code.known(2 ** (64 - spare) - 1), a[n - 1])
        return excess

    def _wrapped(self, a: Places, largest: int, is_borrow: bool = False) -> Places:
        """Brings the carry back in at the bottom. It goes no further than `largest` does."""
        code, n = self.code, min(len(words_of(largest)), self.length)
        correction = code.masked(code.carry_mask(), self.layout.gap << self.layout.spare_bits)
        return [*(code.minus if is_borrow else code.plus)(a[:n], correction), *a[n:]]


class RoomyFolded(Folded):
    """Lazily reduced, with two bits or more to spare."""

    def add(self, a: Places, b: Places) -> Places:
        return self._tight(self.add_loose(a, b), self.bounds.loose)


class FullFolded(Folded):
    """Lazily reduced, where a factor may fill its words. Sums wrap around."""

    def add(self, a: Places, b: Places) -> Places:
        return self._from_loose(self.add_loose(a, b))

    def sub(self, a: Places, b: Places) -> Places:
        return self._from_loose(self.sub_loose(a, b))

    def add_loose(self, a: Places, b: Places) -> Places:
        return self._settled(self.code.plus(a, b), is_borrow=False)

    def sub_loose(self, a: Places, b: Places) -> Places:
        return self._settled(self.code.minus(a, b), is_borrow=True)

    def _settled(self, a: Places, is_borrow: bool) -> Places:
        """With no bit to spare, the correction may itself wrap around."""
        once = self._wrapped(a, self.radix, is_borrow)
        if self.layout.spare_bits:
            return once
        return self._wrapped(once, 2 * self.layout.gap, is_borrow)

    def _from_loose(self, a: Places) -> Places:
        return self._tight(a, self.bounds.loose) if self.layout.spare_bits else a


def residues(code: IntegerDraft, layout: Layout, bounds: Bounds) -> Residues:
    if layout.reduction == "montgomery":
        return Residues(code, layout, bounds)
    if bounds.tight < layout.p:
        return Folded(code, layout, bounds)
    return (RoomyFolded if layout.spare_bits >= 2 else FullFolded)(code, layout, bounds)
