"""Finds a function of the result as a quotient N/D of short polynomials in the inputs.

On one random curve, N - t*D = 0 is a linear relation among monomials. Its coefficients are then
interpolated over further curves. All monomials are used, and not a basis modulo the curve, since
the short laws need that choice.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod

from opgen.algebra.field import Element
from opgen.ir.expression import Expression, value_of
from opgen.ir.model import Constants
from opgen.search.laws.curves import Curve, Curves, Function
from opgen.search.terms import negative
from opgen.search.walk import native
from opgen.search.walk.constant_table import free_parameters
from opgen.search.walk.interpolation import interpolate

Monomial = tuple[tuple[Function, int], ...]
Terms = tuple[tuple[Expression, Monomial], ...]
Degrees = tuple[tuple[tuple[Function, ...], int], ...]  # for each point's functions, a bound

_MOST_MONOMIALS = 260
_MOST_INPUTS = 300
_HIGHEST_DEGREE = 80
_EXCHANGES = 400
_LONGEST = 40  # terms
_CURVE_COUNTS = (3, 6, 12, 24, 48)


@dataclass(frozen=True)
class Quotient:
    numerator: Terms
    denominator: Terms
    degrees: Degrees
    power: int = 1  # of the denominator


@dataclass(frozen=True)
class _Target:
    """`function`, times a power of a polynomial if that is to clear its denominator."""

    function: Function
    multiplier: Terms = ()
    power: int = 0


class Quotients:
    def __init__(self, curves: Curves, constants: Constants) -> None:
        self._curves = curves
        self._names = [*free_parameters(constants), *constants.signs]
        self._constants: dict[Element, Expression] = {}

    def least_degrees(
        self, target: Function, choices: Sequence[Sequence[tuple[Function, ...]]]
    ) -> Degrees | None:
        """In whichever choice of points needs the fewest monomials."""
        uniform = (
            tuple((functions, degree) for functions in points)
            for degree in range(1, _HIGHEST_DEGREE)
            for points in choices
        )
        options = sorted(filter(_is_small, uniform), key=_size)
        # A quotient of low degree is one of any higher degree too, so each try may skip a few.
        found = next((x for x in _thinned(options) if self._exists(target, x)), None)
        return found and self.lowered(target, found)

    def lowered(self, target: Function, degrees: Degrees) -> Degrees | None:
        """Each point's degree as low as it goes, or None if even these allow no quotient."""
        if not _is_small(degrees) or not self._exists(target, degrees):
            return None
        for places in (range(len(degrees)), *([place] for place in range(len(degrees)))):
            while all(degrees[place][1] for place in places):
                lower = tuple((x, n - (i in places)) for i, (x, n) in enumerate(degrees))
                if not self._exists(target, lower):
                    break
                degrees = lower
        return degrees

    def find(self, target: Function, degrees: Degrees, most: int) -> Iterator[Quotient]:
        """The shortest first, and no two whose denominators agree on the curve."""
        if _is_small(degrees):
            yield from self._lifted(_Target(target), degrees, _columns(degrees), most)

    def over(self, target: Function, other: Quotient) -> Quotient | None:
        """The target over the denominator of `other`, or over its square."""
        for power in (1, 2):
            degrees = tuple((functions, power * n) for functions, n in other.degrees)
            if _is_small(degrees):
                columns = [(True, ()), *((False, x) for x in _monomials(degrees))]
                cleared = _Target(target, other.denominator, power)
                for found in self._lifted(cleared, degrees, columns, 1):
                    return Quotient(found.numerator, other.denominator, degrees, power)
        return None

    def _exists(self, target: Function, degrees: Degrees) -> bool:
        return bool(_relations(self._curves[0], _Target(target), _columns(degrees)))

    def _lifted(
        self, target: _Target, degrees: Degrees, columns: Sequence["_Column"], most: int
    ) -> Iterator[Quotient]:
        for relation in _relations(self._curves[0], target, columns, most, _EXCHANGES):
            support = [columns[place] for place in relation]
            if len(support) <= _LONGEST and (coefficients := self._coefficients(target, support)):
                terms = list(zip(coefficients, support, strict=True))
                above = tuple((negative(c), x) for c, (is_below, x) in terms if not is_below)
                below = tuple((c, x) for c, (is_below, x) in terms if is_below)
                yield Quotient(above, below, degrees)

    def _coefficients(self, target: _Target, support: Sequence["_Column"]) -> list[Expression]:
        """Those of the one relation among these monomials, or none if they do not lift."""
        unit = [is_below for is_below, _ in support].index(True)
        seen: list[tuple[Curve, list[Element]]] = []
        tried = 0
        for wanted in _CURVE_COUNTS:
            for curve in map(self._curves.__getitem__, range(tried, wanted)):
                for relation in _relations(curve, target, support):
                    row = [relation.get(place, curve.field.zero) for place in range(len(support))]
                    seen += [(curve, [c / row[unit] for c in row])] if row[unit] else []
            tried = wanted
            if len(seen) < wanted - wanted // 6:
                break
            lifted = []
            for place in range(len(support)):
                if (constant := self._constant([(c, row[place]) for c, row in seen])) is None:
                    break
                lifted.append(constant)
            else:
                return lifted
        return []

    def _constant(self, values: Sequence[tuple[Curve, Element]]) -> Expression | None:
        constant = self._constants.get(values[0][1])
        if constant is None or any(
            value_of(constant, c.field, c.constants) != x for c, x in values
        ):
            observations = [(curve.constants, x) for curve, x in values]
            constant = interpolate(self._names, observations, roots=False)
        if constant is not None:
            self._constants[values[0][1]] = constant
        return constant


_Column = tuple[bool, Monomial]  # whether the monomial is one of the denominator's


def _relations(
    curve: Curve, target: _Target, columns: Sequence[_Column], most: int = 1, exchanges: int = 0
) -> list[dict[int, Element]]:
    size = min(len(columns) + 2, _MOST_INPUTS)
    functions = list(dict.fromkeys(x for _, monomial in columns for x, _ in monomial))
    wanted = curve.values(target.function, size)
    if target.power:
        multiplier = _values(curve, target.multiplier, size)
        wanted = [x * y**target.power for x, y in zip(wanted, multiplier, strict=True)]
    values = [wanted, *(curve.values(function, size) for function in functions)]
    tables = ((is_below, dict(monomial)) for is_below, monomial in columns)
    exponents = [[is_below, *(table.get(x, 0) for x in functions)] for is_below, table in tables]
    return native.relations(values, exponents, most, exchanges)


def _values(curve: Curve, terms: Terms, size: int) -> list[Element]:
    total = [curve.field.zero] * size
    for coefficient, monomial in terms:
        term = [value_of(coefficient, curve.field, curve.constants)] * size
        for function, n in monomial:
            term = [x * y**n for x, y in zip(term, curve.values(function, size), strict=True)]
        total = [x + y for x, y in zip(total, term, strict=True)]
    return total


def _columns(degrees: Degrees) -> list[_Column]:
    return [(is_below, x) for x in _monomials(degrees) for is_below in (False, True)]


def _monomials(degrees: Degrees) -> list[Monomial]:
    """Those of low degree first."""
    choices = product(*(_point_monomials(functions, degree) for functions, degree in degrees))
    monomials = (tuple(power for part in choice for power in part) for choice in choices)
    return sorted(monomials, key=lambda monomial: sum(n for _, n in monomial))


@cache
def _point_monomials(functions: tuple[Function, ...], degree: int) -> list[Monomial]:
    if not functions:
        return [()]
    first, rest = functions[0], functions[1:]
    return [
        (*([(first, n)] if n else []), *others)
        for n in range(degree // first.degree + 1)
        for others in _point_monomials(rest, degree - n * first.degree)
    ]


@cache
def _count(weights: tuple[int, ...], degree: int) -> int:
    if not weights:
        return 1
    return sum(_count(weights[1:], rest) for rest in range(degree, -1, -weights[0]))


def _size(degrees: Degrees) -> int:
    return prod(_count(tuple(x.degree for x in functions), n) for functions, n in degrees)


def _is_small(degrees: Degrees) -> bool:
    return _size(degrees) <= _MOST_MONOMIALS


def _thinned(options: Sequence[Degrees]) -> Iterator[Degrees]:
    """For each choice of points, sizes that grow by half at least, and the largest."""
    last: dict[object, int] = {}
    largest = {tuple(x for x, _ in degrees): degrees for degrees in options}
    for degrees in options:
        points = tuple(x for x, _ in degrees)
        if 2 * _size(degrees) >= 3 * last.get(points, 0) or degrees == largest[points]:
            last[points] = _size(degrees)
            yield degrees
