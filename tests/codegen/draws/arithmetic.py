"""Tiny fields and curves that share no code with opgen, to judge its output by."""

from functools import cache
from itertools import product

# The low coefficients of an irreducible monic polynomial for each extension.
MODULI = {
    (2, 3): (1, 1, 0),
    (2, 4): (1, 1, 0, 0),
    (2, 5): (1, 0, 1, 0, 0),
    (2, 6): (1, 1, 0, 0, 0, 0),
    (2, 7): (1, 1, 0, 0, 0, 0, 0),
    (3, 2): (1, 0),
    (3, 3): (1, 2, 0),
    (3, 4): (2, 1, 0, 0),
    (3, 5): (1, 2, 0, 0, 0),
    (5, 2): (2, 0),
    (5, 3): (1, 1, 0),
    (7, 2): (1, 0),
}


class Number:
    """The element sum(c_i * t^i), where `n` is sum(c_i * p^i). There is one object for each."""

    def __init__(self, field, n):
        self.field, self.n = field, n

    def _of(self, other):
        return other.n if isinstance(other, Number) else other % self.field.p

    def __add__(self, other):
        return self.sums[self._of(other)]

    def __mul__(self, other):
        return self.products[self._of(other)]

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + other * -1

    def __rsub__(self, other):
        return -self + other

    def __truediv__(self, other):
        return self * self.field.inverses[self._of(other)]

    def __pow__(self, exponent):
        return self * self ** (exponent - 1) if exponent > 1 else self

    def __bool__(self):
        return self.n != 0

    def __repr__(self):
        return str(self.n)


@cache
class Field:
    def __init__(self, p, m=1):
        self.p, self.m, self.size = p, m, p**m
        self.elements = [Number(self, n) for n in range(self.size)]
        self.zero, self.one = self.elements[:2]
        vectors = [digits[::-1] for digits in product(range(p), repeat=m)]
        by_vector = dict(zip(vectors, self.elements, strict=False))
        for x, u in zip(self.elements, vectors, strict=False):
            x.sums = [
                by_vector[tuple((a + b) % p for a, b in zip(u, v, strict=False))] for v in vectors
            ]
        for x, u in zip(self.elements, vectors, strict=False):
            x.products, shifted = [self.zero], u
            for _ in range(m):  # the products by the elements of each degree in turn
                term, lower = by_vector[shifted], list(x.products)
                for _ in range(p - 1):
                    lower = [y + term for y in lower]
                    x.products += lower
                low = MODULI.get((p, m), (0,))
                shifted = tuple(
                    (a - shifted[-1] * c) % p for a, c in zip((0, *shifted), low, strict=False)
                )
        self.inverses = {x.n: self.elements[x.products.index(self.one)] for x in self.elements[1:]}

    def description(self):
        """As a curve file gives it."""
        if self.m == 1:
            return {"p": self.p}
        terms = [[e, c] for e, c in enumerate((*MODULI[self.p, self.m], 1)) if c]
        return {"p": self.p, "m": self.m, "modulus": terms[::-1]}

    @cache  # noqa: B019
    def quadratic_roots(self, b):
        """For each c, the y with y^2 + b*y = c."""
        roots = {}
        for y in self.elements:
            roots.setdefault(y * (y + b), []).append(y)
        return roots


class Group:
    """`points` lists all, the neutral element first. `affine` gives their coordinates."""

    def multiply(self, k, point):
        total = self.points[0]
        for bit in bin(k)[2:]:
            total = self.add(total, total)
            total = self.add(total, point) if bit == "1" else total
        return total

    def of_order_dividing(self, n):
        return [point for point in self.points if self.multiply(n, point) == self.points[0]]

    def coordinates(self, point):
        """As integers; None if the model has no affine point for it."""
        try:
            affine = self.affine(point)
        except KeyError:  # a division by zero
            return None
        return affine and tuple(x.n for x in affine)


class Weierstrass(Group):
    def __init__(self, field, coefficients, affine=lambda point: point):
        self.field, self.affine = field, affine
        self.coefficients = a1, a2, a3, a4, a6 = [field.zero + a for a in coefficients]
        b2, b4, b6 = a1 * a1 + 4 * a2, 2 * a4 + a1 * a3, a3 * a3 + 4 * a6
        b8 = a1 * a1 * a6 + 4 * a2 * a6 - a1 * a3 * a4 + a2 * a3 * a3 - a4 * a4
        if not 9 * b2 * b4 * b6 - b2 * b2 * b8 - 8 * b4**3 - 27 * b6 * b6:
            raise KeyError("singular")
        self.points = [None] + [
            (x, y)
            for x in field.elements
            for y in field.quadratic_roots(a1 * x + a3).get(((x + a2) * x + a4) * x + a6, ())
        ]

    def add(self, p, q):
        if p is None or q is None:
            return p or q
        (x1, y1), (x2, y2), (a1, a2, a3, a4, _) = p, q, self.coefficients
        if x1 is not x2:
            slope = (y2 - y1) / (x2 - x1)
        elif y1 + y2 + a1 * x1 + a3:
            slope = (3 * x1 * x1 + 2 * a2 * x1 + a4 - a1 * y1) / (2 * y1 + a1 * x1 + a3)
        else:
            return None
        x3 = slope * (slope + a1) - a2 - x1 - x2
        return x3, slope * (x1 - x3) - y1 - a1 * x3 - a3


class TwistedHessian(Group):
    """a*X^3 + Y^3 + Z^3 = d*X*Y*Z. One of Bernstein, Chuengsatiansup, Kohel and Lange's two laws
    serves for any pair of points."""

    def __init__(self, field, a, d, affine=lambda p: (p[0] / p[2], p[1] / p[2])):
        self.field, self.a, self.affine = field, a, affine
        if not a or not 27 * a - d**3:
            raise KeyError("singular")
        zero, one, elements = field.zero, field.one, field.elements
        plane = [(x, y, one) for x in elements for y in elements] + [
            (x, one, zero) for x in elements
        ]
        points = [(x, y, z) for x, y, z in plane if not x * (a * x * x - d * y * z) + y**3 + z]
        self.points = sorted(points, key=lambda point: point != (zero, -one, one))

    def add(self, p, q):
        (x1, y1, z1), (x2, y2, z2), a = p, q, self.a
        x = x1 * x1 * y2 * z2 - x2 * x2 * y1 * z1
        y = z1 * z1 * x2 * y2 - z2 * z2 * x1 * y1
        z = y1 * y1 * x2 * z2 - y2 * y2 * x1 * z1
        if not (x or y or z):
            x = z2 * z2 * x1 * z1 - y1 * y1 * x2 * y2
            y = y2 * y2 * y1 * z1 - a * x1 * x1 * x2 * z2
            z = a * x2 * x2 * x1 * y1 - z1 * z1 * y2 * z2
        scale = z or y
        return x / scale, y / scale, z / scale


def hessian(field, d):
    return TwistedHessian(field, field.one, 3 * d, lambda p: (p[2] / p[0], p[1] / p[0]))


def montgomery(field, a, b, affine=lambda point: point):
    coefficients = (0, a / b, 0, field.one / (b * b), 0)
    return Weierstrass(field, coefficients, lambda p: affine(p and (p[0] * b, p[1] * b)))


def twisted_edwards(field, a, d, c=1):
    def affine(point):
        if point is None or not point[0]:
            return field.zero, field.one * c * (-1 if point else 1)
        u, v = point
        return c * u / v, c * (u - 1) / (u + 1)

    return montgomery(field, 2 * (a + d) / (a - d), 4 * field.one / (a - d), affine)


def edwards(field, c, d):
    return twisted_edwards(field, field.one, d * c**4, c)


def jacobi_quartic(field, a):
    """y^2 = x^4 + 2*a*x^2 + 1."""
    a2, a4 = -4 * a, 4 * a * a - 4

    def affine(point):
        if point is None or not point[0]:
            return field.zero, -field.one if point else field.one
        u, v = point
        return 2 * u / v, (u * u - a4) / (u * u + a2 * u + a4)

    return Weierstrass(field, (0, a2, 0, a4, 0), affine)


def binary_edwards(field, d1, d2):
    """d1*(x + y) + d2*(x^2 + y^2) = (x + x^2)*(y + y^2), after Bernstein, Lange and Farashahi."""
    e = d1 * d1 + d1 + d2
    f = (d1 * d1 + d1) * e

    def affine(point):
        if point is None:
            return field.zero, field.zero
        u, v = point
        if u is e:
            return (field.zero, d1 / d2) if v is f else (d1 / d2, field.zero)
        return d1 * (u + e) / (u + v + f), d1 * (u + e) / (v + f)

    return Weierstrass(field, (1, d1 * d1 + d2, 0, 0, d1**4 * (d1**4 + d1 * d1 + d2 * d2)), affine)
