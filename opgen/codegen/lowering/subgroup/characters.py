"""Derives a subgroup test from traces and characters, for a curve with a small cofactor h.

A point has order n if it is h times a point.

- For the part of h that is a power of the characteristic, a trace tells whether a point is p times
  another. If it is, the test goes on with any such point.
- For the rest, the Tate pairing with a point of order e is a character, if e divides q - 1. Where
  those characters do not suffice, the point is pulled back through an isogeny of degree 2. That is
  half of a halving, costs a square root, and halves the order that a character must have.

The characters are found by trying each point of small order, with the reference arithmetic.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from opgen.algebra.curve import Curve
from opgen.algebra.field import Element
from opgen.algebra.solver import Values
from opgen.codegen.lowering.subgroup.weierstrass import Point, Weierstrass, weierstrass_form
from opgen.codegen.selection.fractions import Fraction, Fractions
from opgen.ir.expression import value_of
from opgen.ir.operations import Op
from opgen.ir.program import Program, ProgramBuilder
from opgen.passes.dead_code import remove_dead_code
from opgen.passes.folding import fold_constants
from opgen.words import count_of

_LARGEST_LISTED = 32  # the part of the cofactor that is prime to the characteristic
_MOST_DIVISIONS = 8  # by the characteristic
_CONSTANTS = [f"subgroup{index}" for index in range(128)]

_Value = TypeVar("_Value", Element, Fraction)


@dataclass(frozen=True)
class CharacterTest:
    """A point passes if, of the program's outputs, the `zeros` are zero, the `divisors` are not,
    and each of the `characters` is a non-zero power with the exponent given."""

    program: Program
    constants: Values
    zeros: list[str]
    divisors: list[str]
    characters: list[tuple[str, int]]
    traces: int
    roots: int

    @property
    def powers(self) -> int:
        """The number of long exponentiations."""
        return self.roots + len(self.characters)

    @property
    def summary(self) -> str:
        counts = {
            "trace": self.traces,
            "square root": self.roots,
            "character": len(self.characters),
        }
        parts = [count_of(n, x) for x, n in counts.items() if n]
        return " and ".join(parts)


@lru_cache(maxsize=16)
def character_test(curve: Curve) -> CharacterTest | None:
    """None if the curve does not allow one."""
    p, rest, divisions = curve.field.p, curve.cofactor, 0
    while p <= 3 and rest % p == 0:
        rest, divisions = rest // p, divisions + 1
    if curve.cofactor % curve.order == 0 or rest > _LARGEST_LISTED or divisions > _MOST_DIVISIONS:
        return None
    try:
        derivation = _Derivation(curve)
        if divisions:
            (derivation.test_halves if p == 2 else derivation.test_thirds)(divisions)
        if rest > 1:
            derivation.test_characters(rest)
    except ArithmeticError:
        return None
    return derivation.finished()


class _Derivation:
    """Holds the point as fractions (x, y) on a Weierstrass curve. Methods raise ArithmeticError."""

    def __init__(self, curve: Curve) -> None:
        self._field, self._count = curve.field, curve.order * curve.cofactor
        inputs = [f"coordinate{index}" for index in range(len(curve.generator))]
        self._builder = ProgramBuilder(inputs, _CONSTANTS)
        self._ring = Fractions(self._builder)
        self._constants: dict[Element, str] = {}
        self._zeros: list[str] = []
        self._divisors: list[str] = []
        self._characters: list[tuple[str, int]] = []
        self._traces = self._roots = 0

        path, self._curve = weierstrass_form(curve)
        point = [self._ring.value(name) for name in inputs]
        for step, source in path:
            values = {name: self._constant(x) for name, x in source.parameters.items()}
            values |= zip(source.model.coordinates, point, strict=True)
            point = [value_of(image, self._ring, values) for image in step.images]
        self._x, self._y = point
        # Where a map has no value, the point has a small order.
        if path:
            self._output(self._divisors, self._product(self._ring.denominator(point), order=1))

    def finished(self) -> CharacterTest:
        outputs = [*self._zeros, *self._divisors, *(name for name, _ in self._characters)]
        program = remove_dead_code(fold_constants(self._builder.finish(outputs), {}, 0))
        constants = dict.fromkeys(_CONSTANTS, self._field.one)
        constants |= {name: value for value, name in self._constants.items()}
        tests = (self._zeros, self._divisors, self._characters)
        return CharacterTest(program, constants, *tests, self._traces, self._roots)

    def test_halves(self, count: int) -> None:
        """On y^2 + x*y = x^3 + a*x^2 + b, the doubles are the points with Tr(x + a) = 0."""
        a1, a2, a3, a4 = self._curve.a1, self._curve.a2, self._curve.a3, self._curve.a4
        if count > 1 and self._field.m % 2 == 0:
            raise ArithmeticError("there is no half-trace")
        c, function = self._constant, self._function
        x = (self._x + c(a3 / a1)) * c(a1**-2)
        y = (self._y + c(a4 / a1 + a3**2 / a1**3)) * c(a1**-3)
        a = c((a2 + a3 / a1) / a1**2)
        self._require_trace_zero(x + a)
        for left in reversed(range(count - 1)):
            slope = function(Op.HALF_TRACE, x + a)
            square = y + x * slope + x  # of the half's x, which has the same trace
            self._require_trace_zero(square + a)
            if left:
                x = function(Op.SQRT, square)
                y = x * (x + slope)

    def test_thirds(self, count: int) -> None:
        """On y^2 = x^3 + x^2 + b, the triples are the points with Tr(y) = 0."""
        if count > 1 and self._field.m % 3 == 0:
            raise ArithmeticError("there is no third-trace")
        self._complete_the_square()
        a2, a4, a6 = self._curve.a2, self._curve.a4, self._curve.a6
        c, function, shift = self._constant, self._function, a4 / a2
        x, y = (self._x - c(shift)) * c(1 / a2), self._y * c(self._field.sqrt(a2) ** -3)
        b = c((((shift + a2) * shift + a4) * shift + a6) / a2**3)
        self._require_trace_zero(y)
        for _ in range(count - 1):
            # A third, as in Negre and Robert's section 5.1. B is a root of B^3 - B = y.
            B = function(Op.THIRD_TRACE, y * y * y - y)
            f = B * B - x
            d = (f + B) * (B - f)
            self._require_trace_zero(d * B)  # the cube of the third's y
            x, y = function(Op.CBRT, d - b), function(Op.CBRT, d * B)

    def test_characters(self, size: int) -> None:
        """For the part of the cofactor that is prime to the characteristic."""
        if self._field.p > 2:
            self._complete_the_square()
        passing: list[Point] = [None]  # the points of that part that stand for the subgroup
        points, other = self._curve.part(size, self._count)
        while True:
            kernels = dict(self._kernels(points, other, passing))
            remaining, chosen = set(points), []
            while useful := [s for s, kernel in kernels.items() if not remaining <= kernel]:
                chosen.append(min(useful, key=lambda s: len(remaining & kernels[s])))
                remaining &= kernels[chosen[-1]]
            if len(remaining) == len(passing):
                break
            pivot = next((s for s in kernels if s and not s[1] and len(kernels[s]) < size), None)
            if pivot is None or self._field.p == 2:
                raise ArithmeticError("the field lacks the roots of unity")
            isogeny = self._pull_back(pivot[0])
            points, other = self._curve.part(size, self._count)
            passing = [point for point in points if isogeny(point) in passing]
        for point in chosen:
            order = len(self._curve.multiples(point))
            top, bottom = _miller(self._curve, point, (self._x, self._y), self._constant)
            value = self._product(top * self._ring.inverse(bottom), order, keep=(top, bottom))
            self._characters.append((self._output([], value), order))

    def _kernels(
        self, points: list[Point], other: Point, passing: list[Point]
    ) -> Iterator[tuple[Point, set[Point]]]:
        """Of each character that is 1 on `passing`. Adding `other` avoids its zeros and poles."""
        curve, units = self._curve, self._field.size - 1
        moved = {point: total for point in points if (total := curve.add(point, other))}
        for s in sorted(points[1:], key=lambda s: len(curve.multiples(s))):
            order = len(curve.multiples(s))
            if units % order == 0:
                values = {p: _miller(curve, s, at, lambda c: c) for p, at in moved.items()}
                kernel = {p for p, (a, b) in values.items() if (a / b) ** (units // order) == 1}
                if kernel.issuperset(passing):
                    yield s, kernel

    def _pull_back(self, root: Element) -> Callable[[Point], Point]:
        """Moves to a preimage under the isogeny whose dual has the kernel (root, 0); returns it.

        With u = x - root, the curve is y^2 = u^3 + A*u^2 + B*u. A preimage needs u to be a square.
        """
        curve, c, zero = self._curve, self._constant, self._field.zero
        A, B = curve.a2 + 3 * root, curve.a4 + (2 * curve.a2 + 3 * root) * root
        u = self._x - c(root)
        square = self._product(u, order=2)
        r = self._function(Op.SQRT, square)
        self._roots += 1
        self._output(self._zeros, r * r - square)
        self._output(self._divisors, r)
        halved = {factor: (n - square.powers[factor]) // 2 for factor, n in u.powers.items()}
        r *= Fraction(self._ring, {factor: n for factor, n in halved.items() if n})
        two = self._ring.integer(2)
        self._x = two * (u + self._y * self._ring.inverse(r)) + c(A)
        self._y = two * r * self._x
        self._curve = Weierstrass(zero, -2 * A, zero, A * A - 4 * B, zero)

        def isogeny(point: Point) -> Point:
            if point is None or not point[0]:
                return None
            x, y = point
            return y * y / (4 * x * x) + root, y * (x * x - A * A + 4 * B) / (8 * x * x)

        return isogeny

    def _complete_the_square(self) -> None:
        curve, c, zero = self._curve, self._constant, self._field.zero
        s, t = curve.a1 / 2, curve.a3 / 2
        if s or t:
            self._y = self._y + c(s) * self._x + c(t)
        a2, a4, a6 = curve.a2 + s * s, curve.a4 + 2 * s * t, curve.a6 + t * t
        self._curve = Weierstrass(zero, a2, zero, a4, a6)

    def _product(self, value: Fraction, order: int, keep: tuple[Fraction, ...] = ()) -> Fraction:
        """The value up to `order`-th powers, with no division. It is zero if any factor is."""
        factors = dict.fromkeys(factor for x in (value, *keep) for factor in x.powers)
        powers = {factor: (value.powers.get(factor, 0) - 1) % order + 1 for factor in factors}
        return Fraction(self._ring, powers)

    def _require_trace_zero(self, value: Fraction) -> None:
        self._traces += 1
        self._output(self._zeros, self._function(Op.TRACE, value))

    def _function(self, op: Op, value: Fraction) -> Fraction:
        return self._ring.function(op, [value])

    def _constant(self, value: Element) -> Fraction:
        if value in (0, 1):
            return self._ring.integer(int(value))
        if value not in self._constants:
            self._constants[value] = _CONSTANTS[len(self._constants)]
        return self._ring.value(self._constants[value])

    def _output(self, names: list[str], value: Fraction) -> str:
        name = f"test{len(self._zeros) + len(self._divisors) + len(self._characters)}"
        self._builder.bind(name, self._ring.emit(value))
        names.append(name)
        return name


def _miller(
    curve: Weierstrass, s: Point, at: tuple[_Value, _Value], constant: Callable[[Element], _Value]
) -> tuple[_Value, _Value]:
    """The numerator and the denominator of the monic function with divisor e*(S) - e*(O).

    Here e is the order of S. The function's lines are zero only on multiples of S.
    """
    assert s
    (x, y), total = at, s
    top = bottom = constant(curve.field.one)
    doublings: list[bool] = []  # False is an addition of S
    for bit in f"{len(curve.multiples(s)):b}"[1:]:
        doublings += [True, False] if bit == "1" else [True]
    for is_doubling in doublings:
        assert total
        other = total if is_doubling else s
        if is_doubling:
            top, bottom = top * top, bottom * bottom
        slope, following = curve.slope(total, other), curve.add(total, other)
        if slope is None or following is None:
            return top * (x - constant(total[0])), bottom
        top *= y - constant(slope) * x - constant(total[1] - slope * total[0])
        bottom *= x - constant(following[0])
        total = following
    raise AssertionError("the last line is vertical")
