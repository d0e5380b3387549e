"""The simple constants: small fractions times short products of parameters, kept in a table."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, islice, product
from math import inf, prod

from opgen.algebra.field import Element, Field
from opgen.ir.expression import Apply, Expression, names_in, value_of
from opgen.ir.model import Constants
from opgen.ir.operations import Op
from opgen.search.terms import ROOTS, Monomial, negative, root, term

_MONOMIALS = 400
_MONOMIALS_WITH_EVERY_FRACTION = 30
_FEW_FRACTIONS = 40
ROOT_DEPTH = 2


def free_parameters(constants: Constants) -> list[str]:
    """The parameters, less those that an assumption gives in terms of the others."""
    free = list(constants.parameters)
    defined: set[str] = set()
    for equation in constants.assumptions:
        for name, definition in (equation.left, equation.right), (equation.right, equation.left):
            reads = set(names_in(definition))
            if isinstance(name, str) and name in free and not reads & {name, *defined}:
                free.remove(name)
                defined.add(name)
                break
    return free


def monomials_of_degree(factors: Sequence[Expression], degree: int) -> Iterator[Monomial]:
    for chosen in combinations_with_replacement(factors, degree):
        yield tuple(Counter(chosen).items())


def _signed_monomials(factors: Sequence[Expression], degree: int) -> Iterator[Monomial]:
    for monomial in monomials_of_degree(factors, degree):
        for signs in product((1, -1), repeat=len(monomial)):
            yield tuple((x, n * sign) for (x, n), sign in zip(monomial, signs, strict=True))


@cache
def _fractions() -> list[Fraction]:
    """Positive ones, simplest first."""
    smooth = {2**i * 3**j for i in range(9) for j in range(5) if 2**i * 3**j <= 432}
    fractions = {
        Fraction(n, d) for n in smooth | set(range(1, 17)) for d in smooth if n * d <= 2000
    }
    return sorted(fractions, key=lambda x: (x.numerator * x.denominator, x.denominator))


class ConstantTable:
    """`extras` are further constants that are worth knowing, such as those of the start.

    `signs` are parameters that will be 1 or -1, so that a sum with one may be zero.
    """

    def __init__(
        self,
        constants: Constants,
        extras: Sequence[Expression],
        field: Field,
        values: Mapping[str, Element],
        signs: Collection[str] = (),
    ) -> None:
        self._signs = signs
        self._constants, self._field, self._values = constants, field, values
        self._free = free_parameters(constants)
        self._meanings: dict[int, tuple[Fraction, Monomial, int, bool]] = {}
        monomials = filter(self._is_defined, self._monomials())
        self._learn([*islice(monomials, _MONOMIALS), *(((x, 1),) for x in extras)])

    def residues(self) -> list[int]:
        return sorted(self._meanings)

    def meaning(self, residue: int) -> Expression | None:
        if residue not in self._meanings:
            return None
        number, monomial, depth, is_negative = self._meanings[residue]
        size = root(term(number, monomial), self._field.p, depth)
        return negative(size) if is_negative else size

    def prices(self, price: Callable[[Expression], float]) -> list[float]:
        """For each of `residues`. They are made of few numbers and monomials, each priced once."""
        of_term = cache(lambda number, monomial: price(term(number, monomial)))
        return [
            inf if depth else of_term(number, ()) + of_term(Fraction(1), monomial)
            for number, monomial, depth, _ in map(self._meanings.__getitem__, self.residues())
        ]

    def guesses(self) -> list[Expression]:
        """Coefficients worth trying in a sum, the likeliest first."""
        numbers = _fractions()[1:8] if self._field.m == 1 else []
        parameters = [x for x in self._constants.parameters if self._values[x]]
        monomials = [*_signed_monomials(parameters, 1)]
        guesses: list[Expression] = [1, *self._constants.signs]
        guesses += [term(number, ()) for number in numbers[:2]]
        guesses += [term(Fraction(1), monomial) for monomial in monomials]
        guesses += [term(number, ()) for number in numbers[2:]]
        guesses += [term(number, monomial) for number in numbers[:4] for monomial in monomials]
        if self._field.p in ROOTS:
            guesses += [root(term(Fraction(1), x), self._field.p, 1) for x in monomials]
        return guesses

    def _learn(self, monomials: Sequence[Monomial]) -> None:
        """The first meaning of a residue stands, so the simplest come first."""
        field = self._field
        fractions = _fractions() if field.m == 1 else [Fraction(1)]
        numbers = [(number, self._value(term(number, ()))) for number in fractions]
        sizes = [self._monomial_value(monomial) for monomial in monomials]
        for depth in range(1 + ROOT_DEPTH * (field.p in ROOTS)):
            for rank, (monomial, size) in enumerate(zip(monomials, sizes, strict=True)):
                size = field.frobenius(size, -depth)
                is_short = rank < _MONOMIALS_WITH_EVERY_FRACTION
                for number, value in numbers[: None if is_short else _FEW_FRACTIONS]:
                    constant = size * value
                    self._meanings.setdefault(int(constant), (number, monomial, depth, False))
                    self._meanings.setdefault(int(-constant), (number, monomial, depth, True))

    def _monomials(self) -> Iterator[Monomial]:
        pairs: list[tuple[Expression, Expression]] = [(name, 1) for name in self._free]
        pairs += combinations(self._free, 2)
        sums: list[Expression] = [Apply(op, pair) for pair in pairs for op in (Op.ADD, Op.SUB)]
        sums += [name for name in self._constants.parameters if name not in self._free]
        others = [x for x in sums if self._value(x)]
        free = [name for name in self._free if self._values[name]]
        yield ()
        for degree in range(1, 6):
            yield from _signed_monomials(free, degree)
            for other in _signed_monomials(others, 1):
                yield from (rest + other for rest in _signed_monomials(free, degree - 1))
            if degree == 2:
                yield from _signed_monomials(others, 2)

    def _is_defined(self, monomial: Monomial) -> bool:
        divisors = (x for x, n in monomial if n < 0 and isinstance(x, Apply))
        return not any(set(names_in(x)) <= set(self._signs) for x in divisors)

    def _monomial_value(self, monomial: Monomial) -> Element:
        return prod((self._value(x) ** n for x, n in monomial), start=self._field.one)

    def _value(self, constant: Expression) -> Element:
        return value_of(constant, self._field, self._values)
