"""Polynomials and fractions in several variables over a curve's own field, and their zeros."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import add, mul, sub

from opgen.algebra.field import Element, Field
from opgen.algebra.polynomials import roots
from opgen.ir.operations import Op

Exponents = tuple[int, ...]

_MOST_TERM_PRODUCTS = 200_000


class Intractable(ArithmeticError):
    """A value is no fraction of polynomials, or too large a one, or its zeros are not isolated."""


class Multivariate:
    """The sum of `terms`, whose keys are the exponents of all variables in order."""

    def __init__(self, terms: Iterable[tuple[Exponents, Element]] = ()) -> None:
        sums: dict[Exponents, Element] = {}
        for exponents, c in terms:
            sums[exponents] = sums[exponents] + c if exponents in sums else c
        self.terms = {exponents: c for exponents, c in sums.items() if c}

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Multivariate) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms))

    def __add__(self, other: "Multivariate") -> "Multivariate":
        return Multivariate([*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> "Multivariate":
        return Multivariate((exponents, -c) for exponents, c in self.terms.items())

    def __sub__(self, other: "Multivariate") -> "Multivariate":
        return self + -other

    def __mul__(self, other: "Multivariate") -> "Multivariate":
        if len(self.terms) * len(other.terms) > _MOST_TERM_PRODUCTS:
            raise Intractable("it is too large")
        return Multivariate(
            (tuple(map(add, e, f)), c * d)
            for e, c in self.terms.items()
            for f, d in other.terms.items()
        )

    def degree(self, weights: Sequence[int]) -> int:
        """Where each variable counts as its weight."""
        return max(sum(map(mul, exponents, weights)) for exponents in self.terms)

    def degree_in(self, variable: int) -> int:
        return max((exponents[variable] for exponents in self.terms), default=-1)

    def monic(self) -> "Multivariate":
        inverse = self.terms[max(self.terms)].inverse()
        return Multivariate((exponents, c * inverse) for exponents, c in self.terms.items())

    def over_monomial(self, divisor: Exponents) -> "Multivariate":
        return Multivariate((tuple(map(sub, e, divisor)), c) for e, c in self.terms.items())

    def split(self, inner: Sequence[int]) -> dict[Exponents, "Multivariate"]:
        """For each monomial in the other variables, its coefficient as a polynomial in `inner`."""
        parts: dict[Exponents, list[tuple[Exponents, Element]]] = {}
        for exponents, c in self.terms.items():
            outer = tuple(e for variable, e in enumerate(exponents) if variable not in inner)
            parts.setdefault(outer, []).append((tuple(exponents[v] for v in inner), c))
        return {outer: Multivariate(terms) for outer, terms in parts.items()}

    def substituted(self, values: Mapping[int, Element]) -> "Multivariate":
        """A polynomial in the variables that have no value."""
        terms = []
        for exponents, c in self.terms.items():
            for variable, value in values.items():
                if exponents[variable]:
                    c = c * value ** exponents[variable]
            terms.append((tuple(e for v, e in enumerate(exponents) if v not in values), c))
        return Multivariate(terms)

    def __call__(self, point: Sequence[Element]) -> Element:
        return self.substituted(dict(enumerate(point))).terms.get((), point[0].field.zero)


@dataclass(frozen=True)
class Quotient:
    top: Multivariate
    bottom: Multivariate

    def __add__(self, other: "Quotient") -> "Quotient":
        if not self.top or not other.top:
            return self if self.top else other
        if self.bottom == other.bottom:
            return _quotient(self.top + other.top, self.bottom)
        top = self.top * other.bottom + other.top * self.bottom
        return _quotient(top, self.bottom * other.bottom)

    def __neg__(self) -> "Quotient":
        return Quotient(-self.top, self.bottom)

    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + -other

    def __mul__(self, other: "Quotient") -> "Quotient":
        return _quotient(self.top * other.top, self.bottom * other.bottom)


def _quotient(top: Multivariate, bottom: Multivariate) -> Quotient:
    """Only a common monomial is cancelled."""
    common = tuple(map(min, zip(*top.terms, *bottom.terms, strict=True)))
    if any(common):
        return Quotient(top.over_monomial(common), bottom.over_monomial(common))
    return Quotient(top, bottom)


class RationalFunctions:
    """A ring for the evaluator, in `count` variables."""

    def __init__(self, field: Field, count: int) -> None:
        self.field, self.characteristic, self.count = field, field.p, count
        self._one = Multivariate([((0,) * count, field.one)])

    def variable(self, index: int) -> Quotient:
        exponents = tuple(int(i == index) for i in range(self.count))
        return Quotient(Multivariate([(exponents, self.field.one)]), self._one)

    def constant(self, value: Element) -> Quotient:
        return Quotient(Multivariate([((0,) * self.count, value)]), self._one)

    def constants(self, values: Mapping[str, Element]) -> dict[str, Quotient]:
        return {name: self.constant(value) for name, value in values.items()}

    def integer(self, n: int) -> Quotient:
        return self.constant(self.field.integer(n))

    def inverse(self, x: Quotient) -> Quotient:
        if not x.top:
            raise ZeroDivisionError("zero has no inverse")
        if (value := self._constant_value(x)) is not None:
            return self.constant(value.inverse())
        return Quotient(x.bottom, x.top)

    def function(self, op: Op, arguments: Sequence[Quotient]) -> Quotient:
        values = [value for x in arguments if (value := self._constant_value(x)) is not None]
        if len(values) == len(arguments):
            return self.constant(self.field.function(op, values))
        if op is Op.FROBENIUS and self.characteristic <= 3:
            (x,) = arguments
            return x * x if self.characteristic == 2 else x * x * x
        raise Intractable(f"it takes a `{op.value}`")

    def _constant_value(self, x: Quotient) -> Element | None:
        if any(any(exponents) for exponents in (*x.top.terms, *x.bottom.terms)):
            return None
        origin = (0,) * self.count
        return x.top.terms.get(origin, self.field.zero) / x.bottom.terms[origin]


def common_zeros(
    polynomials: Sequence[Multivariate], count: int, likely: Sequence[Element] = ()
) -> Iterator[tuple[Element, ...]]:
    """All that have their `count` coordinates in the field. Raises Intractable.

    `likely` are guesses of the first coordinate, which save factoring over a large field.
    """
    nonzero = [f for f in polynomials if f]
    if count == 0:
        if not nonzero:
            yield ()
        return
    eliminated = nonzero
    for variable in reversed(range(1, count)):
        eliminated = _eliminate(eliminated, variable)
    if not eliminated:
        raise Intractable("it is zero on the whole curve")
    for root in _roots(min(eliminated, key=lambda f: f.degree_in(0)), likely):
        for rest in common_zeros([f.substituted({0: root}) for f in nonzero], count - 1):
            yield (root, *rest)


def _eliminate(polynomials: Sequence[Multivariate], variable: int) -> list[Multivariate]:
    """Polynomials without the variable that vanish wherever all of these do."""
    free = [f for f in polynomials if f.degree_in(variable) == 0]
    holding = sorted((f for f in polynomials if f not in free), key=lambda f: f.degree_in(variable))
    for other in holding[1:]:
        a, b = other, holding[0]
        while b.degree_in(variable) > 0:
            a, b = b, _pseudo_remainder(a, b, variable)
        if b:
            free.append(b)
    return free


def _pseudo_remainder(a: Multivariate, b: Multivariate, variable: int) -> Multivariate:
    def leading(f: Multivariate, power: int) -> Multivariate:
        """The leading coefficient, times the variable to this power."""
        degree = f.degree_in(variable)
        top = ((e, c) for e, c in f.terms.items() if e[variable] == degree)
        return Multivariate(((*e[:variable], power, *e[variable + 1 :]), c) for e, c in top)

    while (excess := a.degree_in(variable) - b.degree_in(variable)) >= 0:
        a = a * leading(b, 0) - b * leading(a, excess)
    return a


def _roots(f: Multivariate, likely: Sequence[Element]) -> list[Element]:
    """Of a polynomial in the first variable alone."""
    zero = next(iter(f.terms.values())).field.zero
    by_degree = {exponents[0]: c for exponents, c in f.terms.items()}
    coefficients = [by_degree.get(degree, zero) for degree in range(max(by_degree) + 1)]
    found = []
    for guess in (zero, *likely):
        while (quotient := _over_linear_factor(coefficients, guess)) is not None:
            coefficients = quotient
            found.append(guess)
    return list(dict.fromkeys(found + (roots(coefficients) if len(coefficients) > 1 else [])))


def _over_linear_factor(coefficients: list[Element], root: Element) -> list[Element] | None:
    """The quotient by x - root, by Horner's rule; None if there is a remainder."""
    partial = [coefficients[-1]]
    for c in reversed(coefficients[:-1]):
        partial.append(partial[-1] * root + c)
    return None if partial.pop() else partial[::-1]
