"""Where a value keeps each of its digits, and which of its bits must be zero."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from opgen.kernels.contracts import Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.representations import BitRuns, Run
from opgen.low import Type
from opgen.low.domain import Stuck
from opgen.low.proofs.bits.digits import Place
from opgen.low.proofs.bits.words import stored_width
from opgen.low.storage import from_stored


@dataclass(frozen=True)
class Digit:
    """The coefficient of t^exponent in one lane, or a part of it."""

    place: Place
    exponent: int
    lane: int


@dataclass(frozen=True)
class Layout:
    type: Type
    digits: list[Digit]

    @cached_property
    def places(self) -> list[Place]:
        return [digit.place for digit in self.digits]

    @cached_property
    def lanes(self) -> int:
        return 1 + max(digit.lane for digit in self.digits)

    @cached_property
    def padding(self) -> list[int]:
        used = {position for digit in self.digits for position in digit.place}
        return [position for position in range(stored_width(self.type)) if position not in used]

    def with_bits(self, positions: Iterable[int]) -> Any:
        """The known value in which only these bits are set."""
        return from_stored(self.type, sum(1 << position for position in set(positions)))


@lru_cache(maxsize=8)
def layout_of(F: Kernels, kind: Kind) -> Layout:
    if kind is Kind.BYTES:
        return Layout(F.type_of(kind), _digits(_encoding(F), 2))
    form = F.forms.get(kind)
    if not isinstance(form, BitRuns):
        raise Stuck(f"{kind.value} is not stored as runs of bits")
    return Layout(form.type, _digits(form.runs, F.field.p))


def _encoding(F: Kernels) -> list[Run]:
    """Of GF(2^m), big-endian."""
    m = F.field.m
    return [Run(8 * (F.BYTES - 1) - e, min(8, m - e), e) for e in range(0, m, 8)]


def _digits(runs: Sequence[Run], p: int) -> list[Digit]:
    terms: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    for run in runs:
        for i in range(run.length):
            terms[run.lane, run.exponent + i].append((run.coefficient, run.start + i))
    digits = []
    for (lane, exponent), marks in terms.items():
        coefficients, positions = zip(*sorted(marks), strict=True)
        if p == 3 and coefficients == (1, 2):
            digits.append(Digit(positions, exponent, lane))
        elif p == 2 and set(coefficients) == {1}:
            digits += [Digit((position,), exponent, lane) for position in positions]
        else:
            raise Stuck(f"the coefficient of t^{exponent} is not stored as one digit")
    return digits
