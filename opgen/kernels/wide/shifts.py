"""Small multiples by shifts, since a product of whole words is slow on Intel's CPUs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement, product

NOTHING = 64  # a shift by this count leaves 0
_MOST_TERMS = 3
_MOST_INSTRUCTIONS = 6


@dataclass(frozen=True)
class Shifts:
    """Negate the lanes whose bits are in `negated`, and then add or subtract shifted copies.

    A term is a sign and a count for each lane. It has no counts if it shifts none.
    """

    negated: int
    terms: tuple[tuple[int, tuple[int, ...] | None], ...]

    @property
    def instructions(self) -> int:
        return bool(self.negated) + sum(2 if counts else 1 for _, counts in self.terms)

    @property
    def shifts_all(self) -> bool:
        """Then a lane whose multiple is 0 need not be cleared first."""
        return all(counts for _, counts in self.terms)


@cache
def shifts_for(multiples: tuple[int, ...]) -> Shifts | None:
    """The fewest instructions that add each lane's multiple, if they beat a product."""
    ways = (x for x in _ways(multiples) if x.instructions <= _MOST_INSTRUCTIONS)
    return min(ways, key=lambda x: x.instructions, default=None)


def _ways(multiples: Sequence[int]) -> Iterator[Shifts]:
    for plain, count, flips in product((1, -1, 0), range(_MOST_TERMS + 1), ((1,), (1, -1))):
        for signs in combinations_with_replacement((1, -1), count):
            lanes = [_lane(k, flips, plain, signs) for k in multiples]
            if None not in lanes:
                negated = sum(1 << i for i, lane in enumerate(lanes) if lane and lane[0] < 0)
                columns = zip(*(lane[1] for lane in lanes if lane), strict=True)
                shifted = zip(signs, columns, strict=True)
                yield Shifts(negated, (*[(plain, None)] * bool(plain), *shifted))


def _lane(
    k: int, flips: Sequence[int], plain: int, signs: tuple[int, ...]
) -> tuple[int, tuple[int, ...]] | None:
    options = ((flip, _counts(flip * k - plain if k else 0, signs)) for flip in flips)
    return next(((flip, counts) for flip, counts in options if counts is not None), None)


def _counts(k: int, signs: tuple[int, ...]) -> tuple[int, ...] | None:
    """Such that k is the sum of sign << count. Some term must take its lowest bit."""
    if k == 0:
        return (NOTHING,) * len(signs)
    lowest = (k & -k).bit_length() - 1
    for i, sign in enumerate(signs):
        if (rest := _counts(k - (sign << lowest), signs[:i] + signs[i + 1 :])) is not None:
            return (*rest[:i], lowest, *rest[i:])
    return None
