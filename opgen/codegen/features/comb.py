"""Chooses the shape of the table of `base.low`, and works out its points."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from opgen.algebra.curve import Curve
from opgen.algebra.group import Point

_WIDEST = 7


@dataclass(frozen=True)
class Comb:
    """Window number `passes*t + r` is looked up in row t during pass r. The top window has a row
    of its own, and comes last.
    """

    order: int
    width: int
    passes: int
    lanes: int = 1  # each takes every so many rows

    @property
    def windows(self) -> int:
        """Those below the top one."""
        return (self.order.bit_length() - 1) // self.width

    @property
    def rows(self) -> int:
        return -(-self.windows // self.passes)

    @property
    def steps(self) -> int:
        """The additions of a pass, one after another."""
        return -(-self.rows // self.lanes)

    @property
    def joins(self) -> int:
        """The additions that leave the sum of all lanes in each."""
        return (self.lanes - 1).bit_length()

    @property
    def entries(self) -> int:
        return 1 << self.width - 1

    @property
    def top_entries(self) -> int:
        return (self.order >> self.width * self.windows + 1) + 1

    @property
    def points(self) -> int:
        return self.rows * self.entries + self.top_entries

    @property
    def doublings(self) -> int:
        return (self.passes - 1) * self.width


def combs(order: int) -> Iterator[Comb]:
    for width in range(1, min(_WIDEST, order.bit_length() - 1) + 1):
        count = Comb(order, width, 1).windows
        yield from (Comb(order, width, passes) for passes in range(1, count + 1))


@lru_cache(maxsize=4)
def points_of(curve: Curve, comb: Comb) -> tuple[list[list[Point]], list[Point]]:
    """The rows, and the top window's."""

    def row(window: int, count: int) -> list[Point]:
        start = curve.group.multiply(1 << comb.width * window, curve.generator)
        return odd_multiples(curve, start, count)

    rows = [row(comb.passes * t, comb.entries) for t in range(comb.rows)]
    return rows, row(comb.windows, comb.top_entries)


def odd_multiples(curve: Curve, point: Point, count: int) -> list[Point]:
    multiples, twice = [point], curve.group.add(point, point)
    while len(multiples) < count:
        multiples.append(curve.group.add(multiples[-1], twice))
    return multiples
