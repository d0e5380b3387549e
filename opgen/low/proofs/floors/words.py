"""The domain for recoders. A word is a form in quotients, or a table over a few bits.

Any other value is a word that code may only move, as with masks.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from opgen.low.arithmetic import known_operation
from opgen.low.domain import Domain, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.floors.cases import Cases
from opgen.low.proofs.floors.quotients import Quotients, plus, times, within
from opgen.low.proofs.floors.tables import Table, Tables, as_one_form
from opgen.low.proofs.linear import Linear, from_digits, linear
from opgen.low.storage import assembled, flattened, word_types
from opgen.low.tree import Function, Intrinsic
from opgen.low.types import Type, Word, size

_SHORT = 8  # bits; such a word can be tabulated
_BITWISE = {"&": "&", "|": "|", "^": "^", "&&": "&", "||": "|"}


@dataclass(frozen=True)
class Wrapped:
    """The integer of so many bits that is congruent to the form. Reducing it can wait."""

    form: Linear
    bits: int
    signed: bool = False

    @property
    def length(self) -> int:
        """Of the bits that decide it."""
        return min(self.bits, (self.form.most - self.form.least).bit_length())


@dataclass(frozen=True)
class Xor:
    """Kept as it is, since a select by a mask takes one term out again."""

    terms: frozenset[Any]
    constant: int


Number = int | Linear | Wrapped


class Floors(Domain):
    """Run a proof in the body of `for _ in domain.each_case()`."""

    def __init__(self) -> None:
        self.quotients, self.cases = Quotients(), Cases()
        self.tables = Tables(self.cases)
        self.evaluator = Evaluator(self)

    def each_case(self) -> Iterator[None]:
        for _ in self.cases.each():
            self.tables = Tables(self.cases)
            yield

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        if isinstance(callee, Function) and len(callee.results) == 1:
            first, *others = word_types(of := callee.results[0])
            if others and set(others) == {first} and not first.signed:
                body = self.evaluator.body(callee)
                return lambda *arguments: self._as_whole(of, body(*arguments))
        return None

    def _as_whole(self, of: Type, value: Any) -> Any:
        """A choice between long integers that differ by a constant needs no case of its own."""
        words, types = tuple(flattened(of, value)), word_types(of)
        entries = (x for word in words if isinstance(word, Table) for x in word.entries)
        if any(isinstance(x, Linear | Wrapped) for x in entries):
            whole = self.tables.across(
                lambda *each: from_digits(map(self.integer, each), types[0].bits), *words
            )
            if isinstance(whole, Table) and (form := as_one_form(whole.bits, whole.entries)):
                zeros = (whole.bits[0].form - i % 2 for i in range(len(whole.entries)))
                least, most = zip(
                    *map(self.quotients.bounds_given, whole.entries, zeros), strict=True
                )
                chosen = self.quotients.named(form, min(least), max(most))
                return assembled(of, self.words_of(chosen, types[0], len(types)))
        return value

    def words_of(self, x: Linear, of: Word, count: int) -> tuple[Any, ...]:
        """Lowest first."""
        return tuple(_wrapped(self.quotients.floor(x, of.bits * i), of) for i in range(count))

    def integer(self, word: Any) -> Linear:
        word = self._number(word)
        if not isinstance(word, Wrapped):
            return linear(word)
        half = linear(1 << word.bits - 1 if word.signed else 0)
        return plus(self.quotients.low(plus(word.form, half), word.bits), half, -1)

    def tabulated(self, word: Any) -> Any:
        """As a table, if it is short."""
        if _length(word) > _SHORT:
            return word
        of = Word("", word.bits, word.signed) if isinstance(word, Wrapped) else None
        form = word.form if of else word
        # With no offset, a word's bits are those of the integer from which it was cut.
        is_cut = of and _length(word) == of.bits
        least = 0 if is_cut or (form.least >= 0 and form.most >> _SHORT == 0) else form.least
        length = word.bits if is_cut else (form.most - least).bit_length()
        above = [self.quotients.floor(plus(form, linear(-least)), i) for i in range(length)]
        bits = [self.quotients.low(x, 1) for x in above]
        return self.tables.of(bits, lambda n: of.wrap(least + n) if of else least + n)

    def short(self, word: Any) -> Any:
        """As a known word, or a table of them."""
        word = self.tabulated(word)
        if not (type(word) is int or _is_known_table(word)):
            word = self.tabulated(self._number(word))
        return word

    def meaning(self, opaque: Any) -> Any:
        """The number that such a word holds, for code that does more than move it."""
        raise Stuck("the code computes with words that it may only move")

    def convert(self, word: Any, source: Word, target: Word) -> Any:
        if _is_known_table(word):
            return self.tables.across(target.wrap, word)
        if not isinstance(word, Number | Table) and source.bits == target.bits:
            return word
        return _wrapped(self._congruent(word, target), target)

    def decide(self, word: Any, of: Word) -> int:
        word = self.tables.current(self.tabulated(word))
        while not isinstance(word, int):
            if isinstance(word, Linear | Wrapped) and _length(word) > _SHORT:
                raise Stuck("a branch or an index depends on a word with many values")
            is_table = isinstance(word, Table)
            word = self.tables.split(word) if is_table else self.tabulated(self._number(word))
        return word

    def operate(self, symbol: str, of: Word, *operands: Any) -> Any:
        if symbol in _BITWISE:
            return self._bitwise(_BITWISE[symbol], of, *operands)
        if len(operands) == 1:  # so that a mask is seen to have two values
            operands = (self.tabulated(operands[0]),)
        if all(type(x) is int or _is_known_table(x) for x in operands):
            return self.tables.across(known_operation(symbol, of, len(operands)), *operands)
        result = self._arithmetic(symbol, of, *map(self._number, operands))
        if of is size and isinstance(result, Wrapped):
            raise Stuck("a size may wrap")
        return result

    def _number(self, word: Any) -> Number:
        while not isinstance(word, Number):
            if not isinstance(word, Table | Xor):
                word = self.meaning(word)
            elif isinstance(word, Xor):
                terms = [self.tabulated(self._number(x)) for x in word.terms]
                if not all(type(x) is int or isinstance(x, Table) for x in terms):
                    raise Stuck("the code computes with the exclusive or of long words")
                word = self.tables.across(_exclusive_or, word.constant, *terms)
            elif isinstance(word := self.tables.current(word), Table):
                form = as_one_form(word.bits, list(map(self.integer, word.entries)))
                word = self.tables.split(word) if form is None else _plain(form)
        return word

    def _congruent(self, word: Any, of: Word) -> Linear:
        """Modulo the type's size."""
        word = self._number(word)
        is_as_wide = isinstance(word, Wrapped) and word.bits >= of.bits
        return word.form if isinstance(word, Wrapped) and is_as_wide else self.integer(word)

    def _arithmetic(self, symbol: str, of: Word, *operands: Number) -> Number:
        match symbol, operands:
            case "-" | "~" | "!", (a,):
                start = linear({"-": 0, "~": -1, "!": 1}[symbol])
                return _wrapped(plus(start, self._congruent(a, of), -1), of)
            case "+" | "-", _:
                x, y = (self._congruent(word, of) for word in operands)
                return _wrapped(plus(x, y, 1 if symbol == "+" else -1), of)
            case "*", (a, int(factor)) | (int(factor), a):
                return _wrapped(times(self._congruent(a, of), factor), of)
            case "<<", (a, int(count)) if 0 <= count < of.bits:
                kept = self.quotients.low(self._congruent(a, of), of.bits - count)
                return _wrapped(times(kept, 1 << count), of)
            case ">>", (Wrapped(form, bits, signed), int(count)) if 0 <= count < bits:
                return _wrapped(self.quotients.floor(form, count), Word("", bits - count, signed))
            case ">>", (a, int(count)) if 0 <= count < of.bits:
                return _plain(self.quotients.floor(self.integer(a), count))
            case "==" | "!=" | "<" | "<=" | ">" | ">=", _:
                difference = plus(self.integer(operands[0]), self.integer(operands[1]), -1)
                below, above = (self._is_negative(times(difference, sign)) for sign in (1, -1))
                answers = {"<": below, ">": above, "!=": within(below + above, 0, 1)}
                opposite = {">=": "<", "<=": ">", "==": "!="}.get(symbol)
                return _plain(
                    plus(linear(1), answers[opposite], -1) if opposite else answers[symbol]
                )
        raise Stuck(f"`{symbol}` is not linear in these operands")

    def _is_negative(self, x: Linear) -> Linear:
        return times(self.quotients.floor(x, max(-x.least, x.most).bit_length()), -1)

    def _bitwise(self, symbol: str, of: Word, a: Any, b: Any) -> Any:
        if type(a) is int:
            a, b = b, a
        if type(a) is int:
            return known_operation(symbol, of, 2)(a, b)
        if isinstance(a, Table) or isinstance(b, Table):
            if _is_known_table(a) or _is_known_table(b):
                a, b = self.tabulated(a), self.tabulated(b)
            return self.tables.across(partial(self._bitwise, symbol, of), a, b)
        if type(b) is int and symbol != "^" and b in (0, of.wrap(-1)):
            return a if (b == 0) == (symbol == "|") else b
        are_numbers = isinstance(a, Number) and isinstance(b, Number)
        if symbol == "&" and are_numbers and type(b) is int and b > 0 and b & b + 1 == 0:
            low = Word("", b.bit_length())
            return _wrapped(self._congruent(a, low), low)
        if symbol == "|" and are_numbers and _are_disjoint(*map(self.integer, (a, b))):
            return _plain(plus(self.integer(a), self.integer(b)))
        # A pair of longer words may be the two sides of a select.
        longest = 1 if symbol == "^" and type(b) is not int else _SHORT
        if _length(shorter := min(a, b, key=_length)) <= longest:
            return self._bitwise(symbol, of, self.tabulated(shorter), b if shorter is a else a)
        if symbol == "^":
            return _xor(a, b)
        if not are_numbers:
            return self._bitwise(symbol, of, self._number(a), self._number(b))
        raise Stuck(f"`{symbol}` is not linear in these operands")


def _wrapped(form: Linear, of: Word) -> Number:
    shift = of.wrap(form.least) - form.least
    if of.wrap(form.most) - form.most == shift:
        return _plain(plus(form, linear(shift)))
    return Wrapped(form, of.bits, of.signed)


def _plain(form: Linear) -> Linear | int:
    return form.least if form.least == form.most else form


def _length(word: Any) -> int:
    """More than a short word's, for what is no form."""
    if isinstance(word, Linear):
        return (word.most - word.least).bit_length()
    return word.length if isinstance(word, Wrapped) else _SHORT + 1


def _is_known_table(word: Any) -> bool:
    return isinstance(word, Table) and all(type(x) is int for x in word.entries)


def _exclusive_or(*words: int) -> int:
    return words[0] ^ _exclusive_or(*words[1:]) if words else 0


def _xor(*words: Any) -> Any:
    terms, constant = frozenset[Any](), 0
    for word in words:
        if isinstance(word, Xor):
            terms, constant = terms ^ word.terms, constant ^ word.constant
        elif isinstance(word, int):
            constant ^= word
        else:
            terms ^= {word}
    if len(terms) == 1 and not constant:
        return next(iter(terms))
    return Xor(terms, constant) if terms else constant


def _are_disjoint(x: Linear, y: Linear) -> bool:
    """Whether one is a multiple of a power of 2 that exceeds the other."""
    return any(
        lower.least >= 0
        and all(c % (1 << lower.most.bit_length()) == 0 for c in upper.terms.values())
        for lower, upper in ((x, y), (y, x))
    )
