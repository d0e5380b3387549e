"""Integers of several words in x86-64 assembly with ADX. An integer is a list of places."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from opgen.low.targets.blocks import Draft

Places = Sequence[str]

ONES = 2**64 - 1


def words_of(n: int, length: int = 0) -> list[int]:
    return [n >> 64 * i & ONES for i in range(length or -(-n.bit_length() // 64))]


class IntegerDraft(Draft):
    """A method may change the virtual registers of its first operand."""

    def plus(self, a: Places, b: Places) -> list[str]:
        """As long as a. The carry stays in its flag."""
        return self._chain("add", "adc", a, b)

    def minus(self, a: Places, b: Places) -> list[str]:
        return self._chain("sub", "sbb", a, b)

    def _chain(self, first: str, others: str, a: Places, b: Places) -> list[str]:
        self.new_line()
        pairs = enumerate(zip_longest(a, b, fillvalue="$0"))
        return [self.do(others if i else first, y, self.own(x)) for i, (x, y) in pairs]

    def number(self, n: int, length: int = 0) -> list[str]:
        return list(map(self.known, words_of(n, length)))

    def carry_mask(self) -> str:
        return self.do("mask", self.fresh())

    def masked(self, mask: str, n: int) -> list[str]:
        """n or 0. The mask is used up."""
        self.new_line()
        words, places = words_of(n), {0: "$0", ONES: mask}
        needed = [word for word in dict.fromkeys(words) if word not in places]
        for word in needed:
            is_last = word == needed[-1] and ONES not in words
            places[word] = self.do("and", self.known(word), mask if is_last else self.copy(mask))
        return [places[word] for word in words]

    def factor(self, place: str) -> None:
        """Of the products that follow."""
        self.new_line()
        self.do("mov", place, "rdx")

    def wide(self, place: str) -> tuple[str, str]:
        low, high = self.fresh(), self.fresh()
        self.do("mulx", place, low, high)
        return low, high

    def row(self, a: Places) -> list[str]:
        """a * factor."""
        words = list(self.wide(a[0]))
        for i, word in enumerate(a[1:]):
            low, high = self.wide(word)
            self.do("adc" if i else "add", low, words[-1])
            words.append(high)
        if len(a) > 1:
            self.do("adc", "$0", words[-1])
        return words

    def plus_row(self, total: Places, a: Places) -> list[str]:
        """total + a * factor, for equal lengths. Low words are carried in CF, high ones in OF."""
        if len(a) == 1:
            return self.plus(self.wide(a[0]), total)
        self.do("clear", self.fresh())
        words = list(total)
        for i, word in enumerate(a):
            low, high = self.wide(word)
            self.do("adcx", low, words[i])
            if i + 1 < len(a):
                self.do("adox", high, words[i + 1])
        self.do("adox", self.stored(0), high)
        return [*words, self.do("adc", "$0", high)]

    def plus_known_row(self, total: Places, n: int) -> list[str]:
        """total + n * factor, in one word more. n is no longer than the total."""
        words = words_of(n, len(total))
        if any(x and y for x, y in pairwise(words)):
            return self.plus_row(total, list(map(self.stored, words)))
        columns = ["$0"] * (len(total) + 1)
        for i, word in enumerate(words):
            if word:
                columns[i : i + 2] = self._known_wide(word)
        return self.plus([*total, columns[-1]], columns[:-1])

    def _known_wide(self, word: int) -> tuple[str, str]:
        """Shifts have a third of a product's latency."""
        if word == 1 or word.bit_count() > 1:
            return self.wide(self.stored(word))
        count = word.bit_length() - 1
        low = self.do("shl", f"${count}", self.copy("rdx"))
        return low, self.do("shr", f"${64 - count}", self.copy("rdx"))

    def known_row(self, n: int) -> list[str]:
        """n * factor, for an n of several words."""
        *words, top = words_of(n)
        if top > 1:
            return self.row([*map(self.stored, words), self.stored(top)])
        product = [*self.wide(self.stored(words[0]))]
        halves = [self.wide(self.stored(word)) for word in words[1:]]
        upper = [product[1], *(high for _, high in halves), "$0"]
        return [product[0], *self.plus(upper, [*(low for low, _ in halves), "rdx"])]

    def product(self, a: Places, b: Places) -> list[str]:
        self.factor(b[0])
        words = self.row(a)
        for i in range(1, len(b)):
            self.factor(b[i])
            words[i:] = self.plus_row(words[i:], a)
        return words

    def square(self, a: Places) -> list[str]:
        """Each cross product is computed once. CF doubles them, while OF adds the squares."""
        self.factor(a[0])
        cross = self.row(a[1:])
        for i in range(1, len(a) - 1):
            self.factor(a[i])
            cross[2 * i :] = self.plus_row(cross[2 * i :], a[i + 1 :])
        self.do("clear", self.fresh())
        words: list[str] = []
        for word in a:
            self.factor(word)
            for half in self.wide("rdx"):
                if 0 < len(words) <= len(cross):
                    twice = self.do("adcx", cross[len(words) - 1], cross[len(words) - 1])
                    half = self.do("adox", half, twice)
                words.append(half)
        self.do("adox", self.stored(0), words[-1])
        self.do("adc", "$0", words[-1])
        return words
