"""Arithmetic in a tower over a reference field, from the tower's equations alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod

from opgen.algebra.field import Element, Field
from opgen.errors import InputError
from opgen.ir.expression import Apply, Call, Equation, Expression, value_of
from opgen.ir.model import Map, Tower
from opgen.ir.operations import Op, apply, power

Monomial = tuple[int, ...]  # an exponent for each generator


@dataclass(frozen=True)
class TowerElement:
    ring: "TowerRing"
    terms: dict[Monomial, Element]

    def __add__(self, other: "TowerElement") -> "TowerElement":
        return self.ring.reduced([*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> "TowerElement":
        return TowerElement(self.ring, {monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: "TowerElement") -> "TowerElement":
        return self + -other

    def __mul__(self, other: "TowerElement") -> "TowerElement":
        return self.ring.reduced(
            (tuple(map(int.__add__, m, n)), a * b)
            for m, a in self.terms.items()
            for n, b in other.terms.items()
        )


def images_under(automorphism: Map, generators: Sequence[str]) -> list[Expression]:
    """A map that was defined over a higher field fixes the generators of that field."""
    fixed = generators[: len(generators) - len(automorphism.images)]
    return [*fixed, *automorphism.images]


class TowerRing:
    """A `Ring`. Where the equations are reducible over `field`, some elements have no inverse."""

    def __init__(self, tower: Tower, field: Field, constants: Mapping[str, Element]) -> None:
        self.field = field
        self.characteristic = field.p
        self._generators = tower.generators
        self._rules: list[tuple[Monomial, dict[Monomial, Element]]] = []
        self.names = {name: self.scalar(value) for name, value in constants.items()}
        for name in tower.generators:
            monomial = tuple(int(name == other) for other in tower.generators)
            self.names[name] = TowerElement(self, {monomial: field.one})
        self.generators = [self.names[name] for name in tower.generators]
        self.basis: list[TowerElement] = []
        for index, equation in enumerate(tower.equations):
            self._add_rule(index, equation)
        degree = prod(sum(leading) for leading, _ in self._rules)
        try:
            self.basis = [value_of(member, self, self.names) for member in tower.basis]
            self.coordinates(self.integer(0))  # fails if the members are dependent
        except ArithmeticError:
            self.basis = []
        if len(self.basis) != degree:
            cause = f"the `basis` of `{tower.name}` is not one"
            remedy = f"list {degree} independent polynomials in the generators"
            raise InputError(cause, remedy, tower.equations[-1].location)

    def _add_rule(self, index: int, equation: Equation) -> None:
        try:
            terms = value_of(equation.difference, self, self.names).terms
        except ArithmeticError:
            terms = {}
        leading = max(terms, key=lambda monomial: monomial[::-1], default=())
        if not any(leading) or leading[index] != sum(leading):
            name = self._generators[index]
            cause = f"this does not give a power of `{name}` in lower terms"
            raise InputError(cause, f"write it like `{name}^2 = -1`", equation.location)
        lower = {m: -c / terms[leading] for m, c in terms.items() if m != leading}
        self._rules.append((leading, lower))

    def reduced(self, terms: Iterable[tuple[Monomial, Element]]) -> TowerElement:
        pending: dict[Monomial, Element] = {}
        for monomial, c in terms:
            pending[monomial] = c + pending.get(monomial, 0)
        done = {}
        while pending:
            monomial = max(pending, key=lambda monomial: monomial[::-1])
            c = pending.pop(monomial)
            for leading, lower in self._rules:
                rest = tuple(map(int.__sub__, monomial, leading))
                if min(rest) >= 0:
                    for other, d in lower.items():
                        product = tuple(map(int.__add__, rest, other))
                        pending[product] = c * d + pending.get(product, 0)
                    break
            else:
                done[monomial] = c
        return TowerElement(self, {monomial: c for monomial, c in done.items() if c})

    def scalar(self, value: Element) -> TowerElement:
        return self.reduced([((0,) * len(self._generators), value)])

    def integer(self, n: int) -> TowerElement:
        return self.scalar(self.field.integer(n))

    def element(self, coordinates: Iterable[Element]) -> TowerElement:
        parts = (self.scalar(c) * b for c, b in zip(coordinates, self.basis, strict=True))
        return sum(parts, self.integer(0))

    def coordinates(self, x: TowerElement) -> list[Element]:
        return self._combination(self.basis, x)

    def inverse(self, x: TowerElement) -> TowerElement:
        if not any(map(any, x.terms)):
            return self.scalar(sum(x.terms.values(), self.field.zero).inverse())
        return self.element(self._combination([x * b for b in self.basis], self.integer(1)))

    def function(self, op: Op, arguments: Sequence[TowerElement]) -> TowerElement:
        if op is Op.FROBENIUS:
            return power(self, arguments[0], self.field.p)
        if any(any(monomial) for x in arguments for monomial in x.terms):
            raise ArithmeticError(f"`{op.value}` has no meaning in a tower")
        values = [sum(x.terms.values(), self.field.zero) for x in arguments]
        return self.scalar(self.field.function(op, values))

    def value_of(
        self, expression: Expression, values: Mapping[str, TowerElement], maps: Mapping[str, Map]
    ) -> TowerElement:
        """The value of one side of a claim."""
        match expression:
            case Call(name, (operand,)):
                return self.image(maps[name], self.value_of(operand, values, maps))
            case Apply(op, operands):
                x = [o if isinstance(o, int) else self.value_of(o, values, maps) for o in operands]
                return apply(self, op, x)
            case _:
                return value_of(expression, self, {**self.names, **values})

    def image(self, automorphism: Map, x: TowerElement) -> TowerElement:
        images = images_under(automorphism, self._generators)
        return self.substituted(x, [value_of(image, self, self.names) for image in images])

    def substituted(self, x: TowerElement, images: Sequence[TowerElement]) -> TowerElement:
        """`x` with each generator replaced."""
        total = self.integer(0)
        for monomial, c in x.terms.items():
            term = self.scalar(c)
            for image, exponent in zip(images, monomial, strict=True):
                term *= power(self, image, exponent)
            total += term
        return total

    def _combination(self, vectors: Sequence[TowerElement], target: TowerElement) -> list[Element]:
        """The scalars that combine `vectors` into `target`, by Gaussian elimination."""
        columns = [*vectors, target]
        monomials = sorted({monomial for x in columns for monomial in x.terms})
        rows = [[x.terms.get(m, self.field.zero) for x in columns] for m in monomials]
        for column in range(len(vectors)):
            index = next((i for i in range(column, len(rows)) if rows[i][column]), None)
            if index is None:
                raise ZeroDivisionError("the tower element has no inverse")
            scale = rows[index][column].inverse()
            pivot = [entry * scale for entry in rows.pop(index)]
            rows = [[a - row[column] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
            rows.insert(column, pivot)
        if any(row[-1] for row in rows[len(vectors) :]):
            raise ArithmeticError("the basis does not span the tower")
        return [row[-1] for row in rows[: len(vectors)]]
