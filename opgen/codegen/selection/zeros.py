"""Proves where a polynomial in one or two points vanishes, among a curve's points of order n.

In one point, the zeros are found by elimination. In two, they form curves on E x E. Let m(i, j) be
the multiplicity in f of such a curve moved by (iG, jG). If

    f(P + G, Q) f(P - G, Q) / (f(P, Q + G) f(P, Q - G))

is a function of P times one of Q, then m obeys the wave equation, and is a function of i + j plus
one of i - j. As f has far fewer components than n, each is then one of P = C, Q = C, P + Q = C and
P - Q = C. Those cross Q = G or P = G, where the zeros are known. The identity is checked on more
points than its degree allows it to have zeros. Where n is too small for that, every pair is tried.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import product
from math import prod
from operator import mul

from opgen.algebra.curve import Curve
from opgen.algebra.field import Element
from opgen.codegen.selection.multivariate import (
    Intractable,
    Multivariate,
    RationalFunctions,
    common_zeros,
)
from opgen.codegen.selection.torsion import AffinePoint, has_order_n, multiples, points_of_order_n
from opgen.ir.expression import value_of

LARGEST_DEGREE = 400  # in one point
_LARGEST_DEGREE_IN_PAIRS = 30


class Family(StrEnum):
    """Of inputs. The first four are the prover's cases."""

    EQUAL = "equal"
    OPPOSITE = "opposite"
    FIRST_NEUTRAL = "first-neutral"
    SECOND_NEUTRAL = "second-neutral"
    OTHER = "any other points of order n"
    ORDER_TWO = "a point of order 2"
    OUTSIDE = "any other points outside the subgroup"


@lru_cache(maxsize=16)
def equations_of(curve: Curve) -> list[Multivariate]:
    names = curve.model.coordinates
    ring = RationalFunctions(curve.field, len(names))
    values = ring.constants(curve.parameters) | {x: ring.variable(i) for i, x in enumerate(names)}
    return [value_of(equation.difference, ring, values).top for equation in curve.model.equations]


def is_zero_everywhere(curve: Curve, f: Multivariate, points: int) -> bool:
    """Whether a polynomial in this many points vanishes on all of the subgroup."""
    counts = [_degree(curve, f, position, points) + 1 for position in range(points)]
    choices = (multiples(curve, n) if n < curve.order else _whole_subgroup(curve) for n in counts)
    return not any(f(sum(chosen, ())) for chosen in product(*choices))


@lru_cache(maxsize=256)
def zeros_in_one_point(curve: Curve, f: Multivariate) -> frozenset[Family]:
    """The families on which f has a zero. Raises Intractable."""
    zeros = common_zeros([f, *equations_of(curve)], len(curve.generator))
    return frozenset(_family_of_point(curve, point) for point in zeros)


@lru_cache(maxsize=256)
def zeros_in_two_points(curve: Curve, f: Multivariate) -> frozenset[Family]:
    """The families on which f has a zero. Raises Intractable."""
    degrees = [_degree(curve, f, position, 2) for position in (0, 1)]
    if max(degrees) > _LARGEST_DEGREE_IN_PAIRS:
        raise Intractable("its degree is too high")
    sides = [4 * degree + 3 for degree in degrees]
    if curve.order <= max(sides):
        families = {_family_of_pair(curve, *pair) for pair in _zeros_by_trying_all(curve, f)}
        return frozenset(families | {Family.OUTSIDE} if curve.cofactor > 1 else families)
    if not _obeys_wave_equation(_table(f, *(multiples(curve, side) for side in sides))):
        raise Intractable("its zeros are not where a sum or a difference of the points is fixed")
    return frozenset(_family_of_pair(curve, *pair) for pair in _zeros_on_four_fibres(curve, f))


def _degree(curve: Curve, f: Multivariate, position: int, points: int) -> int:
    """A bound on the number of zeros in one of the points: Bezout's, with the best weights."""
    size = len(curve.generator)
    bounds = []
    for weights in product((1, 2, 3), repeat=size):
        padded = (0,) * size * position + weights + (0,) * size * (points - position - 1)
        curve_degree = prod(equation.degree(weights) for equation in equations_of(curve))
        bounds.append(f.degree(padded) * curve_degree // prod(weights))
    if min(bounds) > LARGEST_DEGREE:
        raise Intractable("its degree is too high")
    return min(bounds)


def _family_of_point(curve: Curve, point: AffinePoint) -> Family:
    if point == curve.group.neutral:
        return Family.FIRST_NEUTRAL
    if has_order_n(curve, point):
        return Family.OTHER
    return Family.ORDER_TWO if _are_opposite(curve, point, point) else Family.OUTSIDE


def _family_of_pair(curve: Curve, p: AffinePoint, q: AffinePoint) -> Family:
    if curve.group.neutral in (p, q):
        return Family.FIRST_NEUTRAL if p == curve.group.neutral else Family.SECOND_NEUTRAL
    if p == q:
        return Family.EQUAL
    if _are_opposite(curve, p, q):
        return Family.OPPOSITE
    return Family.OTHER if has_order_n(curve, p) and has_order_n(curve, q) else Family.OUTSIDE


def _are_opposite(curve: Curve, p: AffinePoint, q: AffinePoint) -> bool:
    try:
        return p == curve.group.negate(q)
    except ArithmeticError:  # -Q is not affine
        return False


def _table(
    f: Multivariate, ps: Sequence[AffinePoint], qs: Sequence[AffinePoint]
) -> list[list[Element]]:
    """f(P, Q) for each P and each Q."""
    size, zero = len(ps[0]), ps[0][0].field.zero
    parts = f.split(range(size, 2 * size))
    columns = [[part(q) for part in parts.values()] for q in qs]
    rows = [[prod(map(pow, p, exponents), start=zero + 1) for exponents in parts] for p in ps]
    return [[sum(map(mul, row, column), zero) for column in columns] for row in rows]


def _whole_subgroup(curve: Curve) -> list[AffinePoint]:
    return [*points_of_order_n(curve), *filter(None, [curve.group.neutral])]


def _zeros_by_trying_all(
    curve: Curve, f: Multivariate
) -> Iterator[tuple[AffinePoint, AffinePoint]]:
    points = _whole_subgroup(curve)
    for p, row in zip(points, _table(f, points, points), strict=True):
        yield from ((p, q) for q, value in zip(points, row, strict=True) if not value)


def _obeys_wave_equation(f: Sequence[Sequence[Element]]) -> bool:
    """Whether the quotient in this module's docstring has rank one, given f(iG, jG)."""
    rows, columns = range(1, len(f) - 1), range(1, len(f[0]) - 1)
    top = {(i, j): f[i + 1][j] * f[i - 1][j] for i in rows for j in columns}
    bottom = {(i, j): f[i][j + 1] * f[i][j - 1] for i in rows for j in columns}
    pivot = next((cell for cell in top if top[cell] and bottom[cell]), None)
    if pivot is None:
        return False
    r, c = pivot
    for i in rows:
        left, right = bottom[i, c] * top[r, c], top[i, c] * bottom[r, c]
        if any(
            top[i, j] * bottom[r, j] * left != bottom[i, j] * top[r, j] * right for j in columns
        ):
            return False
    return True


def _zeros_on_four_fibres(
    curve: Curve, f: Multivariate
) -> Iterator[tuple[AffinePoint, AffinePoint]]:
    """With either point at G or at 3G. At one alone, a component could hide behind P = ±Q."""
    size, equations = len(curve.generator), equations_of(curve)
    for anchor in multiples(curve, 3)[::2]:
        in_first = f.substituted(dict(enumerate(anchor, start=size)))
        in_second = f.substituted(dict(enumerate(anchor)))
        yield from ((p, anchor) for p in common_zeros([in_first, *equations], size, anchor[:1]))
        yield from ((anchor, q) for q in common_zeros([in_second, *equations], size, anchor[:1]))
