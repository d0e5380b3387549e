"""Finds points of a curve that lie outside the subgroup of its generator."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, reduce
from itertools import islice, product
from random import Random

from flint import fmpz

from opgen.algebra.curve import Curve
from opgen.algebra.group import Group, Point

TINY_FIELD = 512  # with at most this many elements, every point is tried

_SMALL_GROUP = 64  # a larger one is sampled
_SAMPLES = 4
_MOST_DRAWS = 32
_MOST_COMPOSITE_ORDERS = 64
_FACTOR_BITS = 32  # what is left of a cofactor above this is taken for a prime

Draw = Callable[[int], Point]  # the random point with this number


@dataclass(frozen=True)
class Strays:
    """If n divides the cofactor there are points `of_order_n`, of which a few may be no strays."""

    outside: list[Point]
    of_order_n: list[Point]


def stray_points(curve: Curve) -> Strays:
    group, n, strays = curve.group, curve.order, Strays([], [])
    if curve.cofactor == 1:
        return strays
    points = _all_outside(curve) if curve.field.size <= TINY_FIELD else _of_every_order(curve)
    for point in dict.fromkeys(points):
        with suppress(ArithmeticError):
            has_order_n = curve.cofactor % n == 0 and group.multiply(n, point) == group.neutral
            (strays.of_order_n if has_order_n else strays.outside).append(point)
    return strays


def _all_outside(curve: Curve) -> list[Point]:
    def draw(number: int) -> Point:
        return curve.group.random_point(Random(number)) if number else curve.generator

    return _spanned(curve.group, draw, curve.order * curve.cofactor)[curve.order :]


def _of_every_order(curve: Curve) -> list[Point]:
    """Of each order that divides the cofactor, and each of those plus the generator."""
    group, n = curve.group, curve.order
    rest, power_of_n = curve.cofactor, 1
    while rest % n == 0:
        rest, power_of_n = rest // n, power_of_n + 1
    factors = {int(q): int(q) ** e for q, e in fmpz(rest).factor_smooth(_FACTOR_BITS)}
    factors |= {n: n**power_of_n} if power_of_n > 1 else {}
    size = curve.cofactor * (n if n in factors else 1)

    @cache
    def torsion(number: int) -> Point:
        return group.multiply(n * curve.cofactor // size, group.random_point(Random(number)))

    parts = [_by_order(group, torsion, size, q, power) for q, power in factors.items()]
    points = [point for part in parts for alike in part for point in alike]
    choices = product(*([group.neutral, *(alike[0] for alike in part)] for part in parts))
    for choice in islice(choices, 1, _MOST_COMPOSITE_ORDERS):
        with suppress(ArithmeticError):
            points.append(reduce(group.add, choice))
    return [*points, *_sums(group, points, curve.generator)]


def _by_order(group: Group, draw: Draw, size: int, q: int, power: int) -> list[list[Point]]:
    """Points of order q, of order q^2, ... `power` is the highest of q in the group's `size`."""

    def draw_part(number: int) -> Point:
        return group.multiply(size // power, draw(number))

    found: dict[int, dict[Point, None]] = {}
    is_small = power <= _SMALL_GROUP
    for point in _spanned(group, draw_part, power) if is_small else _drawn(draw_part, _SAMPLES):
        with suppress(ArithmeticError):
            chain = [point]
            while chain[-1] != group.neutral and q ** len(chain) <= q * power:
                chain.append(group.multiply(q, chain[-1]))
            for exponent, multiple in enumerate(reversed(chain[:-1])):
                found.setdefault(exponent, {})[multiple] = None
    return list(map(list, found.values()))


def _spanned(group: Group, draw: Draw, size: int) -> list[Point]:
    """The group of this size, in the order in which the points that are drawn span it."""
    points = {group.neutral: None}
    for generator in _drawn(draw, _MOST_DRAWS):
        subgroup = dict(points)
        for k in range(1, size):
            with suppress(ArithmeticError):
                if (multiple := group.multiply(k, generator)) in subgroup:
                    break
                points |= dict.fromkeys(_sums(group, subgroup, multiple))
        if len(points) == size:
            break
    return list(points)


# Some models have points that are not affine, and ArithmeticError passes over them.
def _drawn(draw: Draw, count: int) -> Iterator[Point]:
    for number in range(count):
        with suppress(ArithmeticError):
            yield draw(number)


def _sums(group: Group, points: Iterable[Point], other: Point) -> Iterator[Point]:
    for point in points:
        with suppress(ArithmeticError):
            yield group.add(point, other)
