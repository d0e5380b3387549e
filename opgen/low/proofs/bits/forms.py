"""Polynomials of degree at most 2 over GF(2) or GF(3), in thousands of variables.

A *form* is a vector of coefficients of *atoms*. Atom 0 is the constant 1. The others are variables,
products of linear forms, or values of which nothing is known. So sums stay cheap after a product,
and products are multiplied out only once, by `expanded`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from opgen.errors import Location
from opgen.low.domain import Stuck
from opgen.low.proofs.bits.vectors import SPACES, Vector, scaled

Form = Vector
Row = list[Vector] | None  # None if it is all zero

_MOST_UNKNOWNS = 20_000  # memory grows with their square; GF(2^571) has 1,349


# For n below `length`, index `first` + n goes with index `other` + n, and has the coefficient c.
Run = tuple[int, int, int, int]  # (first, other, length, c)
Multiples = dict[int, list[Vector]]  # the weights of some outputs, times 1 and times 2
Use = tuple[int, list[Run], list[Run], Multiples]


def in_runs(entries: Iterable[tuple[int, int, int]]) -> list[Run]:
    """From entries (first, other, c). A run is added as one slice, which is much quicker."""
    ends: dict[tuple[int, int, int], int] = {}  # the entry that would go on with a run: its length
    for first, other, c in sorted(entries):
        ends[first + 1, other + 1, c] = ends.pop((first, other, c), 0) + 1
    return [(first - n, other - n, n, c) for (first, other, c), n in ends.items()]


class Products:
    """Output k is the sum of c * x[i] * x[j] over the terms (i, j, k, c)."""

    def __init__(self, terms: Sequence[tuple[int, int, int, int]], outputs: int) -> None:
        self.terms = terms
        self.outputs = outputs

    @cached_property
    def by_left(self) -> dict[int, list[Run]]:
        """For each i, runs of j and k."""
        return _grouped(self.terms)

    @cached_property
    def by_right(self) -> dict[int, list[Run]]:
        return _grouped((j, i, k, c) for i, j, k, c in self.terms)


def _grouped(terms: Iterable[tuple[int, int, int, int]]) -> dict[int, list[Run]]:
    entries = defaultdict(list)
    for i, j, k, c in terms:
        entries[i].append((j, k, c))
    return {i: in_runs(each) for i, each in entries.items()}


_ONE_PRODUCT = Products([(0, 1, 0, 1)], 1)


@dataclass(frozen=True)
class _Application:
    products: Products
    factors: Sequence[Form]
    first_atom: int


class Forms:
    def __init__(self, p: int) -> None:
        self.space = SPACES[p]
        self.constants = [scaled(self.space, self.space.unit(0), c) for c in range(p)]
        self._atoms = 1
        self.columns = 1  # the constant and the variables, which come before all other atoms
        self._applications: list[_Application] = []
        self._origins: dict[int, list[Location]] = {}  # of the atoms of which nothing is known

    def variable(self) -> int:
        """A new atom, by its index."""
        assert self._atoms == self.columns
        self._atoms = self.columns = self.columns + 1
        return self._atoms - 1

    def unknown(self, origin: list[Location]) -> Form:
        """It does no harm unless it reaches a result: a mask may yet remove it."""
        if len(self._origins) == _MOST_UNKNOWNS:
            raise Stuck(f"more than {_MOST_UNKNOWNS} bits are beyond the rules")
        self._origins[self._atoms] = origin
        self._atoms += 1
        return self.space.unit(self._atoms - 1)

    def product(self, x: Form, y: Form) -> Form | None:
        outputs = self.apply(_ONE_PRODUCT, (x, y))
        return outputs[0] if outputs else None

    def apply(self, products: Products, factors: Sequence[Form]) -> list[Form] | None:
        """None if the degree would pass 2."""
        space, constants = self.space, self.constants
        left, right = products.by_left, products.by_right
        for side in (left, right):
            if all(factors[i] in constants for i in side):
                return self._times_constants(side, factors, products.outputs)
        used = 0
        for i in (*left, *right):
            used |= space.support(factors[i])
        if used.bit_length() > self.columns:
            return None
        first = self._atoms
        self._atoms += products.outputs
        self._applications.append(_Application(products, factors, first))
        return [space.unit(atom) for atom in range(first, self._atoms)]

    def _times_constants(
        self, side: dict[int, list[Run]], factors: Sequence[Form], outputs: int
    ) -> list[Form]:
        space = self.space
        totals = [space.zero] * outputs
        for i, runs in side.items():
            if constant := self.constants.index(factors[i]):
                for j, k, length, c in runs:
                    terms: Iterable[Form] = factors[j : j + length]
                    if constant * c % space.p != 1:
                        terms = map(space.negated, terms)
                    totals[k : k + length] = map(space.add, totals[k : k + length], terms)
        return totals

    def expanded(self, weighted: Iterable[tuple[Form, Vector]]) -> Iterator[tuple[int, Row]]:
        """The sum of form * weight, as a polynomial whose coefficients are vectors.

        For each variable i, from the last down, it gives the row of the coefficients of x_i * x_j,
        which are zero for j below i. Since x_0 is 1, the last row has the linear terms. In GF(2),
        x_i^2 counts as x_i. Only one row is held at a time.
        """
        p, add, zero = self.space.p, self.space.add, self.space.zero
        weights = self._weights_of_atoms(weighted)
        waiting: dict[int, list[tuple[int, Vector]]] = defaultdict(list)  # terms of rows to come
        waiting[0] = [(atom, weight) for atom, weight in weights.items() if atom < self.columns]
        uses = self._uses(weights)
        for i in reversed(range(self.columns)):
            if i not in uses and i not in waiting:
                yield i, None
                continue
            row = [zero] * self.columns
            for column, weight in waiting.pop(i, ()):
                row[column] = add(row[column], weight)
            for use in uses.pop(i, ()):
                self._add_use(row, *use)
            misplaced = i + 1 if p == 2 and i else i
            if row[:misplaced].count(zero) < misplaced:
                for column in range(misplaced):
                    if row[column] != zero:
                        waiting[column if column < i else 0].append((i, row[column]))
                row[:misplaced] = [zero] * misplaced
            yield i, row if row.count(zero) < self.columns else None

    def _add_use(
        self, row: list[Vector], sign: int, runs: list[Run], right: list[Run], multiples: Multiples
    ) -> None:
        """`runs` go from right factors to outputs, and `right` from those factors to variables."""
        add, p = self.space.add, self.space.p
        for j, k, length, c in runs:
            for other_j, column, other_length, other_c in right:
                start, stop = max(j, other_j), min(j + length, other_j + other_length)
                if start < stop:
                    weights = multiples[sign * c * other_c % p][k + start - j : k + stop - j]
                    columns = slice(column + start - other_j, column + stop - other_j)
                    row[columns] = map(add, row[columns], weights)

    def _weights_of_atoms(self, weighted: Iterable[tuple[Form, Vector]]) -> dict[int, Vector]:
        space, add, zero = self.space, self.space.add, self.space.zero
        weights: dict[int, Vector] = {}
        for form, weight in weighted:
            multiples = (zero, weight, space.negated(weight))
            for atom, c in space.terms(form):
                weights[atom] = add(weights.get(atom, zero), multiples[c])
        weights = {atom: weight for atom, weight in weights.items() if weight != zero}
        for atom in sorted(weights.keys() & self._origins.keys()):
            stuck = Stuck("a result depends on a bit that is not shown to be linear or bilinear")
            stuck.trace = self._origins[atom]
            raise stuck
        return weights

    def _uses(self, weights: dict[int, Vector]) -> dict[int, list[Use]]:
        """For each variable, the products in whose left factor it stands."""
        space, zero = self.space, self.space.zero
        uses = defaultdict(list)
        for application in self._applications:
            products, factors = application.products, application.factors
            atoms = range(application.first_atom, application.first_atom + products.outputs)
            own = [weights.get(atom, zero) for atom in atoms]
            if own.count(zero) == len(own):
                continue
            multiples = {1: own, 2: list(map(space.negated, own))}
            right = in_runs(
                (j, *term) for j in products.by_right for term in space.terms(factors[j])
            )
            for i, runs in products.by_left.items():
                for variable, sign in space.terms(factors[i]):
                    uses[variable].append((sign, runs, right, multiples))
        return uses
