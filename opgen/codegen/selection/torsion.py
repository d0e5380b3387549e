"""The points of order n, which are those that decoding accepts."""

from contextlib import suppress
from functools import lru_cache
from itertools import count
from random import Random

from opgen.algebra.curve import Curve
from opgen.algebra.field import Element
from opgen.algebra.group import Point

AffinePoint = tuple[Element, ...]

LARGEST_LISTED_ORDER = 128
_SMALL_COFACTOR = 1 << 16
_DETOURS = 4
_POINTS_DRAWN = 24


def multiples(curve: Curve, count: int) -> list[AffinePoint]:
    """G, 2G, ..., for a count below n. Raises ArithmeticError if one is not affine."""
    known = _multiples_so_far(curve)
    while len(known) < count:
        following = curve.group.add(known[-1], curve.generator)
        if following is None:
            raise ArithmeticError("a multiple of the generator is not affine")
        known.append(following)
    return known[:count]


@lru_cache(maxsize=16)
def _multiples_so_far(curve: Curve) -> list[AffinePoint]:
    return [curve.generator]


def points_of_order_n(curve: Curve) -> list[AffinePoint]:
    """For a small n. Raises ArithmeticError if some are not affine."""
    points = _listed(curve)
    if not points:
        raise ArithmeticError("some points of order n are not affine")
    return points


@lru_cache(maxsize=16)
def _listed(curve: Curve) -> list[AffinePoint]:
    """A failure, which is slow, is remembered as an empty list."""
    with suppress(ArithmeticError):
        return _enumerated(curve)
    return []


def _enumerated(curve: Curve) -> list[AffinePoint]:
    group = curve.group
    line: list[Point] = [group.neutral, *multiples(curve, curve.order - 1)]
    points = list(line)
    if has_full_torsion(curve):
        other = _outside(curve, line)
        for _ in range(curve.order - 1):
            line = [group.add(point, other) for point in line]
            points += line
    return [point for point in points if point and point != group.neutral]


def has_order_n(curve: Curve, point: AffinePoint) -> bool:
    group, h = curve.group, curve.cofactor
    if point == group.neutral or h == 1:
        return point != group.neutral
    if curve.order <= LARGEST_LISTED_ORDER:
        return point in points_of_order_n(curve)
    if point in _multiples_so_far(curve):
        return True
    # A multiple may have no affine coordinates. Adding G changes the multiples, not the answer.
    moved: Point = point
    for _ in range(_DETOURS):
        with suppress(ArithmeticError):
            if (
                h < _SMALL_COFACTOR
                and h % curve.order
                and group.multiply(h, point) == group.neutral
            ):
                return False
        with suppress(ArithmeticError):
            return group.multiply(curve.order, moved) == group.neutral
        with suppress(ArithmeticError):
            moved = group.add(moved, curve.generator)
    return False


@lru_cache(maxsize=16)
def has_full_torsion(curve: Curve) -> bool:
    """Whether the curve may have n^2 - 1 points of order n, and not just G's multiples.

    By the Weil pairing, that takes the n-th roots of unity. Otherwise some point shows that the
    n-part of the group is cyclic; a random one fails to with probability 1/n.
    """
    n = curve.order
    if curve.cofactor % n or (curve.field.size - 1) % n:
        return False
    rng, whole = Random(0), _valuation(curve)
    for _ in range(1 + _POINTS_DRAWN // (n.bit_length() - 1)):
        with suppress(ArithmeticError):
            if len(_chain(curve, _random_n_part(curve, rng))) == whole:
                return False
    return True


def _valuation(curve: Curve) -> int:
    """The exponent of n in the number of points."""
    return next(k for k in count(1) if curve.cofactor % curve.order**k)


def _random_n_part(curve: Curve, rng: Random) -> Point:
    """A point whose order is a power of n."""
    rest = curve.cofactor // curve.order ** (_valuation(curve) - 1)
    return curve.group.multiply(rest, curve.group.random_point(rng))


def _chain(curve: Curve, point: Point) -> list[Point]:
    """P, nP, n^2 P, ..., short of the neutral element. The last has order n."""
    chain: list[Point] = []
    while point != curve.group.neutral and len(chain) <= _valuation(curve):
        chain.append(point)
        point = curve.group.multiply(curve.order, point)
    return chain


def _outside(curve: Curve, line: list[Point]) -> Point:
    """A point of order n that is not among the generator's multiples, for a small n."""
    group, n, rng = curve.group, curve.order, Random(0)
    longest: list[Point] = []
    for _ in range(_POINTS_DRAWN):
        with suppress(ArithmeticError):
            chain = _chain(curve, _random_n_part(curve, rng))
            while chain and chain[-1] in line and len(chain) <= len(longest):
                # Taking off a multiple of a point that leads into the same line lowers the order.
                k = line.index(chain[-1]) * pow(line.index(longest[-1]), -1, n) % n
                part = group.multiply(k, longest[-len(chain)])
                chain = _chain(curve, group.subtract(chain[0], part))
            if chain and chain[-1] not in line:
                return chain[-1]
            longest = max(longest, chain, key=len)
    raise ArithmeticError("some points of order n are not affine")
