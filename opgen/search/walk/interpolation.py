"""Recovers a constant, as a rational function of the parameters, from its values on many curves."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, islice
from math import gcd, lcm

from opgen.algebra.field import Element
from opgen.ir.expression import Apply, Expression
from opgen.ir.operations import Op
from opgen.search.terms import ROOTS, Monomial, negative, polynomial, root
from opgen.search.walk import native
from opgen.search.walk.constant_table import ROOT_DEPTH, monomials_of_degree

_HIGHEST_DEGREE = 12
_COLUMNS_PER_OBSERVATION = 3  # more than one, since parameters may depend on each other
# Any residue is some fraction. Only one that is this much smaller than the prime is believed.
_MARGIN = 64
_SURE_HEIGHT = 1000
_COFACTORS = [Fraction(s * n) ** e for n in (1, 5, 7, 11, 13, 25) for e in (1, -1) for s in (1, -1)]

Observation = tuple[Mapping[str, Element], Element]  # the parameters, and the constant there
Terms = list[tuple[Fraction, Monomial]]


def interpolate(
    names: Sequence[str], observations: Sequence[Observation], roots: bool = True
) -> Expression | None:
    """The simplest quotient, or Frobenius root of one, that fits with an observation to spare."""
    p = observations[0][1].field.p
    few = [chosen for count in (1, 2, 3) for chosen in combinations(names, count)]
    for depth in range(1 + ROOT_DEPTH * (roots and p in ROOTS)):
        powers = [(values, constant ** (p**depth)) for values, constant in observations]
        # Most constants hold few of the parameters, and then far fewer observations settle them.
        for chosen in dict.fromkeys([*few, tuple(names)]):
            if (quotient := _quotient(chosen, powers)) is not None:
                return root(quotient, p, depth)
    return None


def small_fraction(residue: Element) -> Fraction | None:
    """The likeliest fraction that reduces to `residue`, if any is likely."""
    p = residue.field.p
    if residue.field.m > 1:
        return next((Fraction(n) for n in (0, 1, -1) if residue == n), None)
    lowest = min(_convergents(int(residue), p), key=_height)
    if _height(lowest) > _SURE_HEIGHT:
        # Squarings blow factors of 2 and 3 up beyond what the prime can hold.
        for rest in _COFACTORS:
            if smooth := _smooth_fractions(p).get(int(residue * rest.denominator / rest.numerator)):
                return smooth * rest
    return lowest if _height(lowest) * _MARGIN < p else None


def _height(x: Fraction) -> int:
    return abs(x.numerator) * x.denominator


def _convergents(residue: int, p: int) -> Iterator[Fraction]:
    """Fractions that reduce to `residue`, by Euclid's algorithm. Any small one is among them."""
    (above, below), (remainder, multiple) = (p, 0), (residue, 1)
    yield Fraction(remainder)
    while remainder:
        yield Fraction(remainder, multiple)
        q = above // remainder
        rest = above - q * remainder, below - q * multiple
        (above, below), (remainder, multiple) = (remainder, multiple), rest


@cache
def _smooth_fractions(p: int) -> dict[int, Fraction]:
    smooth = (Fraction(2) ** i * Fraction(3) ** j for i in range(-48, 49) for j in range(-24, 25))
    return {x.numerator * pow(x.denominator, -1, p) % p: x for x in smooth}


def _columns(names: Sequence[str]) -> Iterator[tuple[Monomial, bool]]:
    """The monomials, each also as a denominator's. Those lag, since they tend to be shorter."""
    for degree in range(_HIGHEST_DEGREE):
        yield from ((monomial, False) for monomial in monomials_of_degree(names, degree))
        yield from ((m, True) for m in monomials_of_degree(names, degree - 1)) if degree else ()


def _quotient(names: Sequence[str], observations: Sequence[Observation]) -> Expression | None:
    """Finds a short linear relation between monomials and the constant's multiples of them."""
    columns = list(islice(_columns(names), _COLUMNS_PER_OBSERVATION * len(observations)))
    exponents = [[is_below, *(dict(m).get(name, 0) for name in names)] for m, is_below in columns]
    values = [[c for _, c in observations], *([x[name] for x, _ in observations] for name in names)]
    for relation in native.relations(values, exponents):
        last = relation[max(relation)]
        return _solved([(columns[place], weight / last) for place, weight in relation.items()])
    return None


def _solved(relation: Sequence[tuple[tuple[Monomial, bool], Element]]) -> Expression | None:
    """From P + c*Q = 0, the quotient -P/Q, with whole coefficients."""
    above: Terms = []
    below: Terms = []
    for (monomial, is_below), weight in reversed(relation):
        number = small_fraction(weight if is_below else -weight)
        if number is None:
            return None
        if number:
            (below if is_below else above).append((number, monomial))
    if not above:
        return None
    numbers = [number for number, _ in (*above, *below)]
    scale = Fraction(lcm(*(n.denominator for n in numbers)), gcd(*(n.numerator for n in numbers)))
    top, bottom = (
        polynomial([(n * scale * (1 if terms[0][0] > 0 else -1), m) for n, m in terms])
        for terms in (above, below)
    )
    size = top if bottom == 1 else Apply(Op.DIV, (top, bottom))
    return size if above[0][0] * below[0][0] > 0 else negative(size)
