"""Truth tables of functions of a few digits of GF(3).

Bit n of a table is the function's value at the point whose digits, lowest first, spell n in base 3.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations, product
from math import prod

# A polynomial in the digits: each coefficient, with the one or two digits that it multiplies.
Polynomial = tuple[tuple[int, tuple[int, ...]], ...]
# The tables of "it is 0", "it is 1" and "it is 2".
Values = tuple[int, ...]

IS_ONE, IS_TWO = 0b010, 0b100


@cache
def points(count: int) -> list[tuple[int, ...]]:
    return [point[::-1] for point in product(range(3), repeat=count)]


def digit(i: int) -> Polynomial:
    return ((1, (i,)),)


def everywhere(count: int) -> int:
    return (1 << len(points(count))) - 1


@cache
def values_of(polynomial: Polynomial, count: int) -> Values:
    tables = [0, 0, 0]
    for n, point in enumerate(points(count)):
        value = sum(c * prod(point[i] for i in factors) for c, factors in polynomial)
        tables[value % 3] |= 1 << n
    return tuple(tables)


@lru_cache(maxsize=1 << 14)
def substituted(table: int, arguments: tuple[Polynomial, ...], count: int) -> int:
    """The function of these polynomials in `count` other digits."""
    values = [values_of(argument, count) for argument in arguments]
    total = 0
    for n, point in enumerate(points(len(arguments))):
        if (table >> n) & 1:
            where = everywhere(count)
            for tables, value in zip(values, point, strict=True):
                where &= tables[value]
            total |= where
    return total


@lru_cache(maxsize=1 << 14)
def essential(table: int, count: int) -> tuple[tuple[int, ...], int]:
    """The digits on which the function depends, and its table in those alone."""
    kept = []
    for i in range(count):
        at_zero = values_of(digit(i), count)[0]
        if len({(table >> (value * 3**i)) & at_zero for value in range(3)}) > 1:
            kept.append(i)
    smaller = 0
    for n, point in enumerate(points(len(kept))):
        position = sum(value * 3**i for value, i in zip(point, kept, strict=True))
        smaller |= ((table >> position) & 1) << n
    return tuple(kept), smaller


@cache
def polynomials_by_table(count: int) -> dict[int, Polynomial]:
    """Those g, linear or a sum of two products, by the table of "g is 1"."""
    if count > 4:
        return {}
    pairs = list(combinations(range(count), 2))
    shapes: list[Sequence[tuple[int, ...]]] = [[(i,) for i in range(count)]]
    shapes += [*combinations(pairs, 1), *combinations(pairs, 2)]
    found = {}
    for monomials in shapes:
        for coefficients in product((1, 2), repeat=len(monomials)):
            polynomial = tuple(zip(coefficients, monomials, strict=True))
            found[values_of(polynomial, count)[1]] = polynomial
    return found
