"""Random elements of the subgroup that equations such as A*conj(A) = 1 cut out of a tower.

The automorphisms make the units a module over a group ring, and the equations say f(A) = 1 for some
members f of that ring. If f*h = 0 for each, then h(R) is a solution for any unit R. For a norm,
this is Hilbert's Theorem 90.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import gcd
from random import Random

from flint import fmpz_mat

from opgen.algebra.towers import TowerElement, TowerRing
from opgen.ir.expression import Apply, Call, Equation, Expression
from opgen.ir.model import Map
from opgen.ir.operations import Op, power

_MOST_AUTOMORPHISMS = 64
_EXPONENTS = {Op.MUL: (1, 1), Op.DIV: (1, -1), Op.INVERSE: (-1,), Op.SQUARE: (2,), Op.CUBE: (3,)}

Word = tuple[str, ...]  # maps, the outermost first


def exponents_in(part: Expression, name: str) -> Counter[Word] | None:
    """Of each image of the element `name`, if `part` is a product of such."""
    match part:
        case 1:
            return Counter()
        case str() if part == name:
            return Counter({(): 1})
        case Call(outer, (inner,)) if (found := exponents_in(inner, name)) is not None:
            return Counter({(outer, *word): n for word, n in found.items()})
        case Apply(Op.POWER, (base, int(exponent))):
            powers = [(base, exponent)]
        case Apply(op, operands) if op in _EXPONENTS:
            powers = list(zip(operands, _EXPONENTS[op], strict=True))
        case _:
            return None
    total: Counter[Word] = Counter()
    for base, exponent in powers:
        if (found := exponents_in(base, name)) is None:
            return None
        total.update({word: n * exponent for word, n in found.items()})
    return total


class Subgroup:
    """That of the element `name`, by those `givens` that equate products of its images."""

    def __init__(
        self, ring: TowerRing, name: str, givens: Sequence[Equation], maps: Mapping[str, Map]
    ) -> None:
        self._ring, self._maps = ring, maps
        self._automorphisms = [ring.generators]  # each as the images of the generators
        self._after: dict[tuple[str, int], int] = {}  # the index of a map after an automorphism
        quotients = (Apply(Op.DIV, (given.left, given.right)) for given in givens)
        relations = [found for x in quotients if (found := exponents_in(x, name))]
        self._kernel = self._annihilators(relations) if relations else []

    def _annihilators(self, relations: list[Counter[Word]]) -> list[list[int]]:
        names = sorted({name for relation in relations for word in relation for name in word})
        for index, images in enumerate(self._automorphisms):  # the list grows until it is closed
            for name in names:
                moved = [self._ring.image(self._maps[name], x) for x in images]
                if moved not in self._automorphisms:
                    self._automorphisms.append(moved)
                self._after[name, index] = self._automorphisms.index(moved)
            if len(self._automorphisms) > _MOST_AUTOMORPHISMS:
                return []
        size, rows = len(self._automorphisms), []
        for relation in relations:
            block = [[0] * size for _ in range(size)]
            for column in range(size):
                for word, n in relation.items():
                    block[self._composed(word, column)][column] += n
            rows += block
        basis, count = fmpz_mat(rows).nullspace()
        vectors = ([int(basis[row, column]) for row in range(size)] for column in range(count))
        return [[n // gcd(*vector) for n in vector] for vector in vectors]

    def _composed(self, word: Word, index: int) -> int:
        for name in reversed(word):
            index = self._after[name, index]
        return index

    def member(self, unit: TowerElement, rng: Random) -> TowerElement:
        """A random one, from a random unit. With no such givens it is that unit."""
        if not self._kernel:
            return unit
        ring, multiples = self._ring, [rng.randint(1, 3) for _ in self._kernel]
        top = bottom = ring.integer(1)
        for images, row in zip(self._automorphisms, zip(*self._kernel, strict=True), strict=True):
            exponent = sum(m * n for m, n in zip(multiples, row, strict=True))
            factor = power(ring, ring.substituted(unit, images), abs(exponent))
            top, bottom = (top * factor, bottom) if exponent > 0 else (top, bottom * factor)
        return top * ring.inverse(bottom)
