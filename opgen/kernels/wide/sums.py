"""Sums of small multiples of lanes, with no more carrying and reducing than their bounds need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

from opgen.kernels.integers import ceil_div
from opgen.kernels.wide.limbs import BITS, DIGIT, SIGNED_WORD, Bounds, Layout, Span, fits
from opgen.kernels.wide.shifts import shifts_for

HEAVIEST = 400  # the total of the multiples for which there is always a recipe on tight sources
_SLOW_PRODUCT = 16  # what a product of whole words is worth in other instructions, on Intel's CPUs
_PRECISION = 18  # the bits of an estimated quotient's fraction


class Term(NamedTuple):
    """`multiple` times a lane of a source, and times the sum's `large` if it `is_large`."""

    source: int
    lane: int
    multiple: int
    is_large: bool = False


@dataclass(frozen=True)
class Sum:
    """The terms of each lane, or None where any value will do, and a stored integer to add."""

    lanes: tuple[tuple[Term, ...] | None, ...]
    constants: tuple[int, ...]
    large: int = 1


@dataclass(frozen=True)
class Layer:
    """One term for each lane, all from one source."""

    source: int
    picks: tuple[int, ...]
    multiples: tuple[int, ...]

    @property
    def instructions(self) -> int:
        """For each limb."""
        shifts = shifts_for(self.multiples)
        is_moved = 0 in self.multiples or self.picks != tuple(range(len(self.picks)))
        return is_moved + (shifts.instructions if shifts else _SLOW_PRODUCT)


@dataclass(frozen=True)
class Quotient:
    """((top limb >> before) * factor) >> after, which is about the number of units in a sum."""

    before: int
    factor: int = 1
    after: int = 0


@dataclass(frozen=True)
class Recipe:
    """Add the layers and the constants, take away the quotient's units, and carry."""

    layers: Sequence[Layer]
    large_layers: Sequence[Layer]
    large: int
    constants: Sequence[Sequence[int]]  # for each limb, by lane
    quotient: Quotient | None
    carries: bool


def recipe_for(layout: Layout, wanted: Sum, sources: Sequence[Bounds], to: Bounds) -> Recipe | None:
    """The cheapest one whose result keeps the bounds `to`, if no word overflows on the way."""
    layers, large_layers = (list(_layers(wanted, is_large)) for is_large in (False, True))
    total = _bounds(layers, sources, layout)
    if large_layers:
        scaled = _bounds(large_layers, sources, layout)
        total = _added(total, _times_large(layout, scaled, wanted.large))
        if not _are_words(scaled):
            return None
    for quotient, carries in [(None, False), *((each, True) for each in _quotients(layout))]:
        offset = 0
        for _ in range(3):
            columns = list(zip(*(layout.digits(x + offset) for x in wanted.constants), strict=True))
            spans = [Span(min(column), max(column)) for column in columns]
            limbs = _finished(layout, total, spans, quotient, carries)
            if limbs and fits(limbs, to):
                return Recipe(layers, large_layers, wanted.large, columns, quotient, carries)
            if not limbs or limbs[-1].least >= 0 or not carries:
                break
            offset += (
                ceil_div(-limbs[-1].least + 2 << BITS * (layout.length - 1), layout.p) * layout.p
            )
    return None


def _layers(wanted: Sum, is_large: bool) -> Iterator[Layer]:
    """Each source's terms, stacked in the way that takes fewer instructions."""
    for source in sorted({term.source for terms in wanted.lanes for term in terms or ()}):
        columns = [
            [x for x in terms or () if (x.source, x.is_large) == (source, is_large)]
            for terms in wanted.lanes
        ]
        depth = max(map(len, columns))
        ways = (
            [_layer(wanted, source, row) for row in zip(*stacks, strict=True)]
            for stacks in (
                [_own_lane_first(terms, lane, depth) for lane, terms in enumerate(columns)],
                [_plain_first(terms, lane, depth) for lane, terms in enumerate(columns)],
            )
        )
        yield from min(ways, key=lambda layers: sum(x.instructions for x in layers))


def _own_lane_first(terms: list[Term], lane: int, depth: int) -> list[Term | None]:
    """The first layer may then need no permutation."""
    ordered = sorted(terms, key=lambda x: (x.lane != lane, x.multiple != 1))
    return [*ordered, *[None] * (depth - len(terms))]


def _plain_first(terms: list[Term], lane: int, depth: int) -> list[Term | None]:
    """Signs and shifts then gather in the last layers."""
    ordered = sorted(terms, key=lambda x: (abs(x.multiple), x.multiple < 0, x.lane != lane))
    plain = sum(x.multiple == 1 for x in terms)
    return [*ordered[:plain], *[None] * (depth - len(terms)), *ordered[plain:]]


def _layer(wanted: Sum, source: int, row: Sequence[Term | None]) -> Layer:
    usual = next(term.multiple for term in row if term)
    pairs = zip(row, wanted.lanes, strict=True)
    is_uniform = all(term.multiple == usual if term else terms is None for term, terms in pairs)
    picks = (term.lane if term else lane for lane, term in enumerate(row))
    multiples = (usual if is_uniform else term.multiple if term else 0 for term in row)
    return Layer(source, tuple(picks), tuple(multiples))


def _bounds(layers: Sequence[Layer], sources: Sequence[Bounds], layout: Layout) -> Bounds:
    def of(limb: int, lane: int) -> Span:
        return sum((sources[x.source][limb] * x.multiples[lane] for x in layers), Span(0, 0))

    lanes = range(layout.lanes)
    return tuple(reduce(or_, (of(i, lane) for lane in lanes)) for i in range(layout.length))


def _added(a: Sequence[Span], b: Sequence[Span]) -> Bounds:
    return tuple(x + y for x, y in zip(a, b, strict=True))


def _are_words(limbs: Sequence[Span]) -> bool:
    return all(limb <= SIGNED_WORD for limb in limbs)


def _times_large(layout: Layout, limbs: Bounds, large: int) -> Bounds:
    *carried, top = (Span(0, large) + (limb >> BITS) * large for limb in limbs)
    return tuple(DIGIT + carry for carry in (top * layout.fold, *carried))


def _quotients(layout: Layout) -> list[Quotient | None]:
    """None, then the top bits, which do for a unit near a power of two, and then an estimate."""
    below_top = BITS * (layout.length - 1)
    bits = layout.unit.bit_length() - below_top
    if bits < _PRECISION:
        return [None, *([Quotient(bits)] if bits >= 0 else [])]
    before = bits - _PRECISION
    factor = (1 << before + below_top + 2 * _PRECISION) // layout.unit
    return [None, Quotient(bits), Quotient(before, factor, 2 * _PRECISION)]


def _finished(
    layout: Layout,
    total: Bounds,
    constants: Sequence[Span],
    quotient: Quotient | None,
    carries: bool,
) -> Bounds | None:
    """The bounds of the result. The quotient is that of the total without the constants."""
    limbs = list(total)
    if quotient:
        digits = layout.signed_digits(layout.unit)
        shifted = total[-1] >> quotient.before
        units = shifted * quotient.factor >> quotient.after
        limbs = list(_added(limbs, [units * -digit for digit in digits]))
        # What the shifts drop stays in the top limb, and so does the factor's error.
        error = (1 << quotient.before + quotient.after) - quotient.factor * digits[-1]
        dropped = Span(0, (1 << quotient.before) + (digits[-1] if quotient.after else 0))
        limbs[-1] = (shifted * error >> quotient.after) + dropped + Span(0, 1)
        if not _are_words([total[-1], shifted * quotient.factor]):
            return None
    limbs = list(_added(limbs, constants))
    for i in range(len(limbs) - 1 if carries else 0):
        if not limbs[i] <= SIGNED_WORD:
            return None
        limbs[i], limbs[i + 1] = DIGIT, limbs[i + 1] + (limbs[i] >> BITS)
    return tuple(limbs)
