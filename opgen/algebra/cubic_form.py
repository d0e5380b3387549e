"""A model in Weierstrass's form, where division polynomials and Vélu's formulas are known."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Generic

from opgen.algebra.expansion import Expanded, Expansions, Quotient, product_of
from opgen.ir.expression import Equation, Expression, renamed, value_of
from opgen.ir.model import Constants, Map, Model
from opgen.ir.operations import Ring, T

# The exponents of x and y in y^2, x^3, and the terms of a1, a2, a3, a4 and a6.
_MONOMIALS = ((0, 2), (3, 0), (1, 1), (2, 0), (0, 1), (1, 0), (0, 0))


@dataclass(frozen=True)
class Cubic(Generic[T]):
    """y^2 + a1*x*y + a3*y = x^3 + a2*x^2 + a4*x + a6, over any ring."""

    ring: Ring[T]
    a1: T
    a2: T
    a3: T
    a4: T
    a6: T

    def b_invariants(self, x: T) -> Iterator[T]:
        """b2, b4, b6 and b8 once `x` is moved to 0. The last two are psi_2^2 and psi_3 at x."""
        n, a1 = self.ring.integer, self.a1
        a2 = self.a2 + n(3) * x
        yield (b2 := a1 * a1 + n(4) * a2)
        a3, a4 = self.a3 + a1 * x, self.a4 + (self.a2 + a2) * x
        yield n(2) * a4 + a1 * a3
        a6 = self.a6 + (self.a4 + (self.a2 + x) * x) * x
        yield a3 * a3 + n(4) * a6
        yield b2 * a6 - a1 * a3 * a4 + a2 * a3 * a3 - a4 * a4

    def invariants(self) -> tuple[T, T, T]:
        """c4, c6 and the discriminant."""
        n = self.ring.integer
        b2, b4, b6, b8 = self.b_invariants(n(0))
        c4 = b2 * b2 - n(24) * b4
        c6 = b2 * (n(36) * b4 - b2 * b2) - n(216) * b6
        return c4, c6, b2 * (n(9) * b4 * b6 - b2 * b8) - n(8) * b4 * b4 * b4 - n(27) * b6 * b6

    def sides(self, x: T, y: T) -> tuple[T, T]:
        return (y + self.a1 * x + self.a3) * y, ((x + self.a2) * x + self.a4) * x + self.a6

    def x_of_sum(self, p: tuple[T, ...], q: tuple[T, ...]) -> T:
        slope = (q[1] - p[1]) * self.ring.inverse(q[0] - p[0])
        return (slope + self.a1) * slope - self.a2 - p[0] - q[0]


@dataclass(frozen=True)
class CubicForm:
    """`coefficients` are in the model's parameters, and `x` and `y` in its coordinates too."""

    coefficients: tuple[Expression, ...]
    x: Expression
    y: Expression
    route: tuple[Map, ...] = ()  # the map that leads there, if one is needed

    def curve(self, ring: Ring[T], parameters: Mapping[str, T]) -> Cubic[T]:
        return Cubic(ring, *(value_of(x, ring, parameters) for x in self.coefficients))


def cubic_form(model: Model, maps: Iterable[Map]) -> CubicForm | None:
    """By scaling the model's own equation, or that of the target of one of its `maps`."""
    if form := _scaled_equation(model):
        return form
    for each in maps:
        if isinstance(each.target, Model) and (form := _scaled_equation(each.target)):
            images = zip(each.target.coordinates, each.images, strict=True)
            moved = dict((*each.target_parameters, *images)).__getitem__
            x, y, *rest = (renamed(part, moved) for part in (form.x, form.y, *form.coefficients))
            return CubicForm(tuple(rest), x, y, (each,))
    return None


@lru_cache
def _scaled_equation(model: Model) -> CubicForm | None:
    """c*y^2 + ... = d*x^3 + ... takes the form in c*d*x and c^2*d*y."""
    if len(model.coordinates) != 2 or len(model.equations) != 1:
        return None
    if model.weierstrass:
        return CubicForm(model.weierstrass, model.coordinates[0], model.coordinates[1])
    ring = Expansions((*model.coordinates, *model.constants.names), model.characteristic)
    try:
        terms = ring.coefficients(ring.of(model.equations[0].difference).top, 2)
    except ArithmeticError:
        return None
    if not set(_MONOMIALS[:2]) <= terms.keys() <= set(_MONOMIALS):
        return None
    c, d, a1, a2, a3, a4, a6 = (terms.get(key, ring.context.constant(0)) for key in _MONOMIALS)
    d, (x, y, *_) = -d, ring.context.gens()
    coefficients = (a1, -a2 * c, a3 * c * d, -a4 * c**2 * d, -a6 * c**3 * d**2)
    x, y = ring.expression(c * d * x), ring.expression(c**2 * d * y)
    return CubicForm(tuple(map(ring.expression, coefficients)), x, y)


def points_of_order(model: Model, form: CubicForm, order: int, suffix: str) -> Constants | None:
    """Coordinates such as x2 and y2, with the equations that give them exactly this order.

    The division polynomial comes in factors, so that each is a case of a proof. None if no point
    has the order. Raises ArithmeticError if the polynomials grow too large.
    """
    ring = Expansions((*model.coordinates, *model.constants.names), model.characteristic)
    curve, x = form.curve(ring, ring.values), ring.of(form.x)
    _, b4, b6, b8 = curve.b_invariants(x)
    first = [ring.integer(0), ring.integer(1), ring.integer(1), b8, b4 * b8 - b6 * b6]

    @cache
    def psi(n: int) -> Quotient:
        """Without the factor psi_2 that it has for even n."""
        if n < len(first):
            return first[n]
        low, below, middle, above, high = (psi(n // 2 + k) for k in range(-2, 3))
        if n % 2 == 0:
            return middle * (high * below * below - low * above * above)
        left, right = high * middle * middle * middle, below * above * above * above
        return b6 * b6 * left - right if n % 4 == 1 else left - b6 * b6 * right

    def factors(value: Quotient) -> list[Expanded]:
        found = (f for f, _ in value.top.factor()[1])
        return [f for f in found if any(ring.degree(f, name) for name in model.coordinates)]

    if order == 2:
        found = factors(ring.integer(2) * ring.of(form.y) + curve.a1 * x + curve.a3)
    else:
        divisors = (n for n in range(2, order) if order % n == 0)
        lower = [f for n in divisors for f in factors(b6 if n == 2 else psi(n))]
        found = [f for f in factors(psi(order)) if f not in lower]
    exact = [ring.expression(f) for f in found]
    if not exact:
        return None
    names = {name: name + suffix for name in model.coordinates}
    equations = (Equation(product_of(exact), 0), *model.equations)
    suffixed = tuple(equation.renamed(lambda x: names.get(x, x)) for equation in equations)
    return Constants(tuple(names.values()), (), suffixed)
