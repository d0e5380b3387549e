"""Finite fields and their elements, with roots and traces. FLINT does the arithmetic."""

import ctypes
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Any

import flint

from opgen.algebra.primes import split_twos
from opgen.ir.operations import Op

# (exponent, coefficient) pairs of a monic polynomial over GF(p), highest first.
Modulus = tuple[tuple[int, int], ...]


class Element:
    """A member of a `Field`. In arithmetic and comparisons, an int n stands for n * 1."""

    __slots__ = ("_integer", "field", "value")

    def __init__(self, field: "Field", value: Any, integer: int | None = None) -> None:
        self.field = field
        self.value = value  # FLINT's fmpz_mod, or its fq_default in an extension
        self._integer = integer  # kept, since reading it out of FLINT costs several products

    def __add__(self, other: "Element | int") -> "Element":
        return Element(self.field, self.value + (other if isinstance(other, int) else other.value))

    def __sub__(self, other: "Element | int") -> "Element":
        return Element(self.field, self.value - (other if isinstance(other, int) else other.value))

    def __mul__(self, other: "Element | int") -> "Element":
        return Element(self.field, self.value * (other if isinstance(other, int) else other.value))

    def __truediv__(self, other: "Element | int") -> "Element":
        return self * (self.field.integer(other) if isinstance(other, int) else other).inverse()

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: int) -> "Element":
        return -self + other

    def __rtruediv__(self, other: int) -> "Element":
        return self.inverse() * other

    def __neg__(self) -> "Element":
        return Element(self.field, -self.value)

    def __pow__(self, exponent: int) -> "Element":
        base = self if exponent >= 0 else self.inverse()
        return Element(self.field, base.value ** abs(exponent)) if exponent else self.field.one

    def inverse(self) -> "Element":
        if self.value.is_zero():
            raise ZeroDivisionError("zero has no inverse")
        return Element(self.field, self.value.inverse())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Element):
            return self.field is other.field and self.value == other.value
        return isinstance(other, int) and self.value == other

    def __hash__(self) -> int:
        return hash(int(self))

    def __bool__(self) -> bool:
        return not self.value.is_zero()

    def __int__(self) -> int:
        """The integer sum(c_i * p^i)."""
        if self._integer is None:
            field, value = self.field, self.value
            self._integer = int(flint.fmpz_poly(value.to_list())(field.p) if field.m > 1 else value)
        return self._integer

    def __repr__(self) -> str:
        return hex(int(self))

    @property
    def coefficients(self) -> list[int]:
        """c_0, ..., c_(m-1)."""
        return list(map(int, self.value.to_list())) if self.field.m > 1 else [int(self)]


class Field:
    """GF(p^m) = GF(p)[t]/(modulus). Calling it turns the integer sum(c_i * p^i) into an element.

    `finite_field` makes each field once, so fields are equal only if they are identical.
    """

    def __init__(self, p: int, modulus: Modulus | None) -> None:
        self.p = p
        self.modulus = modulus
        self.m = modulus[0][0] if modulus else 1
        self.size: int = p**self.m
        self._elements: Any = flint.fmpz_mod_ctx(p)
        self.polynomials: Any = flint.fmpz_mod_poly_ctx(self._elements)
        if modulus:
            self._elements = flint.fq_default_ctx(
                modulus=self.polynomials([*dense_coefficients(modulus)]),
                fq_type="FQ" if p >> 63 else "FQ_NMOD",
                check_prime=False,
                check_modulus=False,
            )
            self.polynomials = flint.fq_default_poly_ctx(self._elements)
        # python-flint 0.9 crashes if the collector clears a context before its polynomials, as it
        # may at exit. A reference that is never given back keeps the context whole.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self.polynomials))
        self.zero = self.integer(0)
        self.one = self.integer(1)

    def __call__(self, integer: int) -> Element:
        if not 0 <= integer < self.size:
            raise ValueError(f"{integer:#x} is not an element of {self}")
        if integer < self.p:
            return self.integer(integer)
        rest, coefficients = integer, []
        while rest:
            rest, coefficient = divmod(rest, self.p)
            coefficients.append(coefficient)
        return Element(self, self._elements(coefficients), integer)

    def from_coefficients(self, coefficients: Sequence[int]) -> Element:
        if self.m == 1:
            return self.integer(sum(coefficients))
        return Element(self, self._elements(list(coefficients)))

    def __repr__(self) -> str:
        p = hex(self.p) if self.p >> 64 else str(self.p)
        return f"GF({p}^{self.m})" if self.m > 1 else f"GF({p})"

    @property
    def characteristic(self) -> int:
        return self.p

    @property
    def byte_length(self) -> int:
        """The length of the largest element, big-endian."""
        return ((self.size - 1).bit_length() + 7) // 8

    def integer(self, n: int) -> Element:
        """n * 1, which is not `self(n)` in an extension."""
        return Element(self, self._elements(n % self.p), n % self.p)

    def random(self, rng: Random) -> Element:
        return self(rng.randrange(self.size))

    def inverse(self, x: Element) -> Element:
        return x.inverse()

    def function(self, op: Op, arguments: Sequence[Element]) -> Element:
        if op is Op.SELECT:
            return arguments[2] if arguments[0] else arguments[1]
        unary = {
            Op.FROBENIUS: self.frobenius,
            Op.SQRT: self.sqrt,
            Op.CBRT: self.cbrt,
            Op.TRACE: self.trace,
            Op.HALF_TRACE: self.half_trace,
            Op.THIRD_TRACE: self.third_trace,
        }
        return unary[op](arguments[0])

    def frobenius(self, x: Element, count: int = 1) -> Element:
        """x^(p^count); a root if `count` is negative."""
        if count < 0 and -count * self.p < self.m:
            for _ in range(-count):
                x = self._frobenius_root(x)
            return x
        return Element(self, x.value.frobenius(count % self.m)) if self.m > 1 else x

    def _frobenius_root(self, x: Element) -> Element:
        """By p products, where FLINT takes m - 1 powers."""
        coefficients, root = x.value.to_list(), self.zero
        for residue in reversed(range(self.p)):
            root = root * self._root_of_t + self.from_coefficients(coefficients[residue :: self.p])
        return root

    @cached_property
    def _root_of_t(self) -> Element:
        return self.frobenius(self(self.p), self.m - 1)

    def trace(self, x: Element) -> Element:
        return self.integer(int(x.value.trace())) if self.m > 1 else x

    @cached_property
    def basis_traces(self) -> tuple[int, ...]:
        """The traces of 1, t, ..., t^(m-1)."""
        return tuple(int(self.trace(self.from_coefficients([0] * i + [1]))) for i in range(self.m))

    def is_square(self, x: Element) -> bool:
        if self.p == 2:
            return True
        norm = x.value.norm() if self.m > 1 else flint.fmpz(int(x))
        return bool(norm.jacobi(self.p) >= 0)

    def sqrt(self, x: Element) -> Element:
        """The square root with the smaller integer; ArithmeticError if there is none."""
        if self.p == 2:
            return self.frobenius(x, -1)
        if not self.is_square(x):
            raise ArithmeticError(f"{x} is not a square")
        root = Element(self, x.value.sqrt())
        return min(root, -root, key=int)

    @cached_property
    def two_power_unit(self) -> Element:
        """A generator of the units whose order is a power of two."""
        if self.size % 4 == 3:
            return -self.one
        rng = Random(0)
        while self.is_square(candidate := self.random(rng)):
            pass
        return candidate ** split_twos(self.size - 1)[1]

    def cbrt(self, x: Element) -> Element:
        """The cube root, in a field where every element has exactly one."""
        if self.p == 3:
            return self.frobenius(x, -1)
        if self.size % 3 == 1:
            raise ArithmeticError(f"cube roots are not unique in {self}")
        return x ** ((2 * self.size - 1) // 3)

    def half_trace(self, x: Element) -> Element:
        """The sum of x^(p^(2i)) for i = 0 .. (m-1)/2. It has H^p + H = x + trace(x)."""
        if self.m % 2 == 0:
            raise ArithmeticError(f"the half-trace needs an odd degree, unlike that of {self}")
        return self._sum_of_conjugates(x, step=2, count=(self.m + 1) // 2)

    def third_trace(self, x: Element) -> Element:
        """Negre and Robert's ThirdTrace. It has T^9 + T^3 + T = x - m*trace(x)."""
        if self.p != 3 or self.m % 3 == 0:
            raise ArithmeticError(f"the third-trace needs GF(3^m) with m prime to 3, not {self}")
        total = self._sum_of_conjugates(x, step=3, count=(self.m + 1) // 3)
        return -self.frobenius(total) if self.m % 3 == 1 else total

    def _sum_of_conjugates(self, x: Element, step: int, count: int) -> Element:
        total = self.zero
        for _ in range(count):
            total = self.frobenius(total, step) + x
        return total


def dense_coefficients(terms: Modulus) -> list[int]:
    coefficients = dict(terms)
    return [coefficients.get(exponent, 0) for exponent in range(terms[0][0] + 1)]
