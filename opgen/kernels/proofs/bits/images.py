"""The meanings of contracts, as linear and bilinear maps of the operands' digits."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from opgen.algebra.field import Element, Field
from opgen.kernels.representations import generator
from opgen.low.domain import Stuck
from opgen.low.proofs.bits.forms import Row, Run, in_runs
from opgen.low.proofs.bits.vectors import SPACES, Vector, combination, scaled

Map = list[Vector]  # the images of 1, t, ..., t^(m-1)


class Images:
    """Stands for the field in a contract's meaning. Its elements are `Linear`."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.p, self.m = field.p, field.m
        self.space = SPACES[field.p]
        self._powers = [self.space.unit(0)]
        self._modulus = self._vector(field.modulus or ((1, 1), (0, field.p - 1)))
        self._frobenius: dict[int, Map] = {}

    def _vector(self, terms: "tuple[tuple[int, int], ...]") -> Vector:
        units = {exponent: self.space.unit(exponent) for exponent, _ in terms}
        return combination(self.space, units, ((e, c % self.p) for e, c in terms if c % self.p))

    def _of_element(self, x: Element) -> Vector:
        return self._vector(tuple((e, c) for e, c in enumerate(x.coefficients) if c))

    def powers(self, largest: int) -> list[Vector]:
        """t^0 to t^largest at least, modulo the modulus."""
        space = self.space
        while len(self._powers) <= largest:
            power = space.shifted(self._powers[-1], 1)
            while space.support(power) >> self.m:
                power = space.add(power, self._modulus)
            self._powers.append(power)
        return self._powers

    def _frobenius_map(self, k: int) -> Map:
        k %= self.m
        if k not in self._frobenius:
            if k <= 1:
                step = self.p**k
                self._frobenius[k] = self.powers(step * self.m)[: step * self.m : step]
            else:
                image, power = self.field.frobenius(generator(self.field), k), self.field.one
                self._frobenius[k] = []
                for _ in range(self.m):
                    self._frobenius[k].append(self._of_element(power))
                    power *= image
        return self._frobenius[k]

    def _through(self, images: Map, x: "Linear") -> "Linear":
        space = self.space
        return Linear(self, {i: combination(space, images, space.terms(v)) for i, v in x.items()})

    def frobenius(self, x: "Linear", count: int = 1) -> "Linear":
        return self._through(self._frobenius_map(count), x)

    def is_square(self, x: "Linear") -> bool:
        if self.p != 2:
            raise Stuck("a square root is not linear")
        return True

    def sqrt(self, x: "Linear") -> "Linear":
        return self.frobenius(x, -1)

    def trace(self, x: "Linear") -> "Linear":
        one = self.space.unit(0)
        return self._through([scaled(self.space, one, c) for c in self.field.basis_traces], x)

    def half_trace(self, x: "Linear") -> "Linear":
        return self._sum_of_conjugates(x, step=2, count=(self.m + 1) // 2)

    def third_trace(self, x: "Linear") -> "Linear":
        total = self._sum_of_conjugates(x, step=3, count=(self.m + 1) // 3)
        return -self.frobenius(total) if self.m % 3 == 1 else total

    def _sum_of_conjugates(self, x: "Linear", step: int, count: int) -> "Linear":
        """Of x^(p^(step * i)) for i below `count`, by doubling the count."""
        if count == 0:
            return Linear(self, {})
        half = self._sum_of_conjugates(x, step, count // 2)
        even = half + self.frobenius(half, step * (count // 2))
        return self.frobenius(even, step) + x if count % 2 else even


images_of = lru_cache(maxsize=2)(Images)


class Linear(dict[int, Vector]):
    """The element by which each variable is multiplied."""

    def __init__(self, ring: Images, images: dict[int, Vector]) -> None:
        super().__init__({i: image for i, image in images.items() if image != ring.space.zero})
        self.ring = ring

    def __add__(self, other: "Linear") -> "Linear":
        add, zero = self.ring.space.add, self.ring.space.zero
        return Linear(self.ring, self | {i: add(self.get(i, zero), v) for i, v in other.items()})

    def __neg__(self) -> "Linear":
        return Linear(self.ring, {i: self.ring.space.negated(v) for i, v in self.items()})

    def __sub__(self, other: "Linear") -> "Linear":
        return self + -other

    def row(self, i: int, columns: int) -> Row:
        """As `Forms.expanded` gives it."""
        if i or not self:
            return None
        return [self.get(j, self.ring.space.zero) for j in range(columns)]


class Operand(Linear):
    """Each variable is the coefficient of one power of t."""

    def __init__(self, ring: Images, exponents: dict[int, int]) -> None:
        powers = ring.powers(max(exponents.values()))
        super().__init__(ring, {i: powers[e] for i, e in exponents.items()})
        self.exponents = exponents

    @property
    def coefficients(self) -> list["Operand"]:
        if sorted(self.exponents.values()) != list(range(self.ring.m)):
            raise Stuck("an element is not stored as its m coefficients")
        return [Operand(self.ring, {i: 0}) for i in sorted(self, key=self.exponents.__getitem__)]

    def __mul__(self, other: "Operand") -> "Linear | Product":
        if self.ring.p == 2 and other is self:
            return self.ring.frobenius(self)
        return Product(self, other)


@dataclass(frozen=True)
class Product:
    """Of an operand with itself, or with one whose variables all come later."""

    left: Operand
    right: Operand

    def __mul__(self, other: Operand) -> Linear:
        if other.ring.p != 3 or not other is self.left is self.right:
            raise Stuck("a product of three elements is not bilinear")
        return other.ring.frobenius(other)

    def row(self, i: int, columns: int) -> Row:
        if i not in self.left.exponents:
            return None
        space, e = self.left.ring.space, self.left.exponents[i]
        row = [space.zero] * columns
        for j, other, length, _ in self._right_runs:
            powers = self.left.ring.powers(e + other + length)
            row[j : j + length] = powers[e + other : e + other + length]
        if self.left is self.right:
            doubled = [space.add(image, image) for image in row[i + 1 :]]
            row = [space.zero] * i + [row[i], *doubled]
        return row

    @cached_property
    def _right_runs(self) -> list[Run]:
        return in_runs((j, exponent, 1) for j, exponent in self.right.exponents.items())
