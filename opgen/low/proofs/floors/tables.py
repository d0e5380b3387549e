"""Values that depend on a few bits, as a table with an entry for each setting of those."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from opgen.low.domain import Stuck
from opgen.low.proofs.floors.cases import Cases
from opgen.low.proofs.floors.quotients import within
from opgen.low.proofs.linear import ONE, Linear, Unknown, combination

_MOST_BITS = 10

Setting = Mapping["Bit", int]


@dataclass(frozen=True, eq=False)
class Bit:
    form: Linear
    age: int


@dataclass(frozen=True, eq=False)
class Table:
    """Bit i of an entry's index is the value of `bits[i]`. No entry is a table."""

    bits: tuple[Bit, ...]
    entries: Sequence[Any]

    def at(self, setting: Setting) -> Any:
        return self.entries[sum(setting[bit] << i for i, bit in enumerate(self.bits))]


class Row(tuple[Any, ...]):
    """Several values in one that is opaque to the evaluator, such as the lanes of a vector."""


class Tables:
    """For one case. Different bits are taken to be independent, which can only add entries."""

    def __init__(self, cases: Cases) -> None:
        self._cases = cases
        self._bits: dict[Linear, Bit] = {}
        self._fixed: dict[Bit, int] = {}

    def of(self, bits: Sequence[Linear], entry: Callable[[int], Any]) -> Any:
        """`entry` takes the integer that has these bits, lowest first."""
        digits = [self._digit(form) for form in bits]
        return self.across(lambda *x: entry(sum(b << i for i, b in enumerate(x))), *digits)

    def across(self, function: Callable[..., Any], *values: Any) -> Any:
        """The function of values that may hold tables, at any depth."""
        if not (found := set(bits_in(values))):
            return function(*values)
        bits = tuple(sorted(found - self._fixed.keys(), key=lambda bit: bit.age))
        if len(bits) > _MOST_BITS:
            raise Stuck(f"a value depends on more than {_MOST_BITS} bits")
        varies = [any(bits_in(value)) for value in values]
        fixed = {bit: self._fixed[bit] for bit in found if bit in self._fixed}
        entries = [
            function(*[_at(x, each) if v else x for x, v in zip(values, varies, strict=True)])
            for each in (setting | fixed for setting in _settings(bits))
        ]
        if any(bits_in(tuple(entries))):
            index = Table(bits, range(len(entries)))
            return self.across(lambda i, *each: each[i], index, *entries)
        return _joined(bits, entries)

    def split(self, table: Table) -> Any:
        """What is left of it once its oldest open bit has a value in this case."""
        for bit in table.bits:
            if bit not in self._fixed:
                self._fixed[bit] = int(not self._cases.is_zero(bit.form))
                break
        return self.current(table)

    def current(self, value: Any) -> Any:
        """Without the bits that this case has fixed."""
        return self.across(lambda entry: entry, value)

    def _digit(self, form: Linear) -> Table | int:
        if not form.unknowns:
            return form.least
        # A bit and its complement share a name.
        form, entries = (form, (0, 1)) if form.terms[form.latest] > 0 else (1 - form, (1, 0))
        return Table((self._bits.setdefault(form, Bit(form, len(self._bits))),), entries)


def bits_in(value: Any) -> Iterator[Bit]:
    if isinstance(value, Table):
        yield from value.bits
    elif isinstance(value, tuple):
        for part in value:
            yield from bits_in(part)


def as_one_form(bits: Sequence[Bit], forms: Sequence[Linear]) -> Linear | None:
    """A form that equals each of these at its setting, if they differ by multiples of the bits."""
    offsets = [
        _constant_at(form - forms[0], s) for form, s in zip(forms, _settings(bits), strict=True)
    ]
    steps = [offsets[1 << i] or 0 for i in range(len(bits))]
    for index, offset in enumerate(offsets):
        if offset != sum(step for i, step in enumerate(steps) if index >> i & 1):
            return None
    form = combination([(forms[0], 1), *zip((bit.form for bit in bits), steps, strict=True)])
    return within(form, min(x.least for x in forms), max(x.most for x in forms))


def _constant_at(form: Linear, setting: Setting) -> int | None:
    """Each bit's value is an equation, which eliminates one unknown."""
    if not form.unknowns:
        return form.least
    zeros, divisor = [bit.form - value for bit, value in setting.items()], 1
    while zeros:
        if (pivot := (zero := zeros.pop()).latest) is not ONE:
            form, divisor = _without(pivot, form, zero), divisor * zero.terms[pivot]
            zeros = [_without(pivot, other, zero) for other in zeros]
    value = Fraction(form.least, divisor)
    return None if form.unknowns or value.denominator > 1 else int(value)


def _without(pivot: Unknown, form: Linear, zero: Linear) -> Linear:
    return (form * zero.terms[pivot]).plus(zero, -form.terms.get(pivot, 0))


def _settings(bits: Sequence[Bit]) -> Iterator[dict[Bit, int]]:
    for index in range(1 << len(bits)):
        yield {bit: index >> i & 1 for i, bit in enumerate(bits)}


def _at(value: Any, setting: Setting) -> Any:
    if isinstance(value, tuple):
        return type(value)([_at(part, setting) for part in value])
    return value.at(setting) if isinstance(value, Table) else value


def _joined(bits: tuple[Bit, ...], entries: Sequence[Any]) -> Any:
    """Tuples are joined part by part, and bits that make no difference are left out."""
    first = entries[0]
    if isinstance(first, tuple) and all(type(x) is type(first) for x in entries):
        return type(first)([_joined(bits, parts) for parts in zip(*entries, strict=True)])
    for i in reversed(range(len(bits))):
        if all(x == entries[j | 1 << i] for j, x in enumerate(entries) if not j >> i & 1):
            entries = [x for j, x in enumerate(entries) if not j >> i & 1]
            bits = bits[:i] + bits[i + 1 :]
    return Table(bits, entries) if bits else first
