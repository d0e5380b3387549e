"""Refuses a curve that is not what its file says, and works out what a file may leave open."""

from contextlib import suppress
from math import isqrt
from random import Random

from opgen.algebra.curve import Curve
from opgen.algebra.field import Element
from opgen.algebra.primes import is_prime
from opgen.algebra.solver import System, Unsolved
from opgen.library.curves.table import Table

_COFACTOR_TRIALS = 16
_GENERATOR_TRIALS = 200
_POINTS_OF_WRONG_ORDER = 8


def check_order(table: Table, order: int) -> None:
    if not is_prime(order):
        remedy = "give the generator's prime order, and the rest of the point count as `cofactor`"
        raise table.error("order", "the order is not prime", remedy)


def check_point(table: Table, curve: Curve) -> None:
    if not curve.group.contains(curve.generator):
        remedy = "check its coordinates, the curve's coefficients and the modulus"
        raise table.error("generator", "the generator is not on the curve", remedy)
    if curve.generator == curve.group.neutral:
        raise table.error("generator", "the generator is the neutral element", "give another")


def check_counts(table: Table, curve: Curve) -> None:
    check_order(table, curve.order)
    size, points = curve.field.size, curve.order * curve.cofactor
    if curve.order > 2 * size + 1 or not curve.in_subgroup(curve.generator):
        cause = "the order is wrong: order * generator is not the neutral element"
        raise table.error("order", cause, "check `order` and `generator`")
    if (size + 1 - points) ** 2 > 4 * size:
        cause = "the cofactor is wrong: order * cofactor is outside the Hasse interval"
        raise table.error("cofactor", cause, f"try {_nearest_cofactor(size, curve.order)}")
    if _fixes_cofactor(size, curve.order):
        return
    rng, group = Random(0), curve.group
    for _ in range(_COFACTOR_TRIALS):
        with suppress(ArithmeticError):
            if group.multiply(points, group.random_point(rng)) != group.neutral:
                cause = "the cofactor is wrong: order * cofactor does not annihilate every point"
                raise table.error("cofactor", cause, "count the curve's points again")


def _fixes_cofactor(size: int, order: int) -> bool:
    """Whether the Hasse interval is too short for two multiples of the order."""
    return order > isqrt(16 * size)


def _nearest_cofactor(size: int, order: int) -> int:
    return (size + 1 + order // 2) // order


def find_cofactor(table: Table, size: int, order: int) -> int:
    if not _fixes_cofactor(size, order):
        cause = "no cofactor is given, and the order is too small to tell it"
        raise table.error("cofactor", cause, "count the curve's points, and give `cofactor`")
    return _nearest_cofactor(size, order)


def find_generator(table: Table, curve: Curve) -> tuple[Element, ...]:
    """The cofactor times the point with the least x that gives one; of ±G, the lesser."""
    check_order(table, curve.order)
    group, names = curve.group, curve.model.coordinates
    system = System(names, curve.model.equations)
    multiple, wrong = curve.cofactor, 0
    while multiple and multiple % curve.order == 0:  # or it would annihilate all of E[n]
        multiple //= curve.order
    for x in map(curve.field, range(min(curve.field.size, _GENERATOR_TRIALS))):
        with suppress(Unsolved, ArithmeticError):
            values = system.attempt(curve.field, curve.parameters | {names[0]: x}, Random(0))
            point = group.multiply(multiple, tuple(values[name] for name in names))
            if point and point != group.neutral:
                if curve.in_subgroup(point):
                    return min(point, group.negate(point) or point, key=lambda p: [*map(int, p)])
                wrong += 1
        if wrong == _POINTS_OF_WRONG_ORDER and multiple == curve.cofactor:
            break
    cause = "no point of this order was found, to serve as the generator"
    raise table.error("order", cause, "check `order` and `cofactor`, or give a `generator`")
