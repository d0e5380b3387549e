"""Sparse polynomials over the integers or GF(p), with a count of the work done on them.

A monomial is one int with 16 bits for each exponent, so monomials multiply by adding and compare
in lexicographic order.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from math import gcd
from operator import or_

Polynomial = dict[int, int]  # monomial -> non-zero coefficient; never changed once returned

ONE: Polynomial = {0: 1}
MAX_UNKNOWNS = 256
MAX_TERMS = 1_000_000

_BITS = 16
_EXPONENT = (1 << _BITS) - 1
_LOW_BITS = sum(1 << (_BITS * index) for index in range(2 * MAX_UNKNOWNS))
_TOP_BITS = _LOW_BITS << (_BITS - 1)  # clear in every valid monomial
_HIGH_BITS = _TOP_BITS | _TOP_BITS >> 1


class Undecided(Exception):
    """The proof cannot go on. The argument says why."""


def monomial(unknown: int, exponent: int = 1) -> int:
    if exponent >> (_BITS - 1):
        raise Undecided("a degree outgrew the prover's limit")
    return exponent << (_BITS * unknown)


def exponents(term: int) -> Iterator[tuple[int, int]]:
    """Each unknown of a monomial, with its exponent."""
    for unknown in range(term.bit_length() // _BITS + 1):
        if exponent := term >> (_BITS * unknown) & _EXPONENT:
            yield unknown, exponent


def unknowns(f: Polynomial) -> frozenset[int]:
    return frozenset(unknown for unknown, _ in exponents(reduce(or_, f, 0)))


def degree(f: Polynomial, unknown: int) -> int:
    shift = _BITS * unknown
    return max(term >> shift & _EXPONENT for term in f)


def coefficients(f: Polynomial, unknown: int) -> dict[int, Polynomial]:
    """`f` as a polynomial in one unknown, by degree."""
    shift = _BITS * unknown
    parts: dict[int, Polynomial] = defaultdict(dict)
    for term, coefficient in f.items():
        power = term >> shift & _EXPONENT
        parts[power][term - (power << shift)] = coefficient
    return dict(parts)


def common_monomial(f: Polynomial) -> int:
    common = 0
    for unknown, _ in exponents(min(f)):
        mask = _EXPONENT << (_BITS * unknown)
        common += min(map(mask.__and__, f))
    return common


def divides(divisor: int, term: int) -> bool:
    return term >= divisor and not (term - divisor) & _TOP_BITS


class Polynomials:
    """Arithmetic in characteristic `p` (0 for the integers) that stops after `limit` steps."""

    def __init__(self, p: int, limit: int) -> None:
        self.p = p
        self.work_left = limit

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise Undecided("the proof outgrew its limit")

    def _normalised(self, f: Polynomial) -> Polynomial:
        if len(f) > MAX_TERMS:
            raise Undecided(f"a polynomial outgrew {MAX_TERMS} terms")
        if p := self.p:
            return {term: c % p for term, c in f.items() if c % p}
        return {term: c for term, c in f.items() if c}

    def combine(self, a: int, f: Polynomial, b: int, g: Polynomial) -> Polynomial:
        """a*f + b*g."""
        self.spend((len(f) + len(g)) * _words(a, b))
        total = dict(f) if a == 1 else {term: a * c for term, c in f.items()}
        get = total.get
        for term, c in g.items():
            total[term] = get(term, 0) + b * c
        return self._normalised(total)

    def multiply(self, f: Polynomial, g: Polynomial) -> Polynomial:
        if len(f) > len(g):
            f, g = g, f
        if f == ONE or not f:
            return g if f else f
        self.spend(len(f) * len(g) * _words(next(iter(f.values())), next(iter(g.values()))))
        product: Polynomial = {}
        get, terms = product.get, list(g.items())
        for s, a in f.items():
            for t, b in terms:
                t += s
                product[t] = get(t, 0) + a * b
            if len(product) > MAX_TERMS:
                break
        if reduce(or_, product) & _TOP_BITS:
            raise Undecided("a degree outgrew the prover's limit")
        return self._normalised(product)

    def power(self, f: Polynomial, exponent: int) -> Polynomial:
        if exponent <= 1:
            return f if exponent else ONE
        if self.p and exponent % self.p == 0:
            root = self.power(f, exponent // self.p)
            if (
                reduce(or_, root) & _HIGH_BITS
                or reduce(or_, (t * self.p for t in root)) & _TOP_BITS
            ):
                raise Undecided("a degree outgrew the prover's limit")
            return {term * self.p: c for term, c in root.items()}
        # Repeated products beat squaring on sparse polynomials.
        products = exponent % self.p if self.p and exponent > self.p else exponent - 1
        result = self.power(f, exponent - products)
        for _ in range(products):
            result = self.multiply(result, f)
        return result

    def root(self, f: Polynomial) -> Polynomial | None:
        """g with g^p = f, if there is one and p is 2 or 3."""
        p = self.p
        # For p = 2 or 3, an exponent that p does not divide leaves a huge digit in the quotient.
        if p not in (2, 3) or any(term % p or term // p & _HIGH_BITS for term in f):
            return None
        return {term // p: c for term, c in f.items()}

    def primitive(self, f: Polynomial) -> tuple[int, Polynomial]:
        """A number and a polynomial with no content, and one fixed sign, whose product is `f`."""
        leading = f[max(f)]
        if self.p:
            inverse = pow(leading, -1, self.p)
            return leading, f if leading == 1 else {t: c * inverse % self.p for t, c in f.items()}
        content = gcd(*f.values()) * (1 if leading > 0 else -1)
        return content, f if content == 1 else {term: c // content for term, c in f.items()}

    def pseudo_remainder(self, f: Polynomial, g: Polynomial, unknown: int) -> Polynomial:
        """`f`, times a power of g's leading coefficient in `unknown`, modulo `g`."""
        if not f or degree(f, unknown) < degree(g, unknown):
            return f
        parts, lower = coefficients(f, unknown), coefficients(g, unknown)
        top = max(lower)
        leading = lower.pop(top)
        while parts and (highest := max(parts)) >= top:
            head = parts.pop(highest)
            parts = {power: self.multiply(part, leading) for power, part in parts.items()}
            for power, part in lower.items():
                power += highest - top
                parts[power] = self.combine(1, parts.get(power, {}), -1, self.multiply(head, part))
            parts = {power: part for power, part in parts.items() if part}
        return {t + monomial(unknown, n): c for n, part in parts.items() for t, c in part.items()}

    def pseudo_quotient(self, f: Polynomial, g: Polynomial, unknown: int) -> Polynomial:
        """What goes with `pseudo_remainder`, up to a power of g's leading coefficient."""
        top, quotient = degree(g, unknown), Polynomial()
        leading = coefficients(g, unknown)[top]
        while f and (highest := degree(f, unknown)) >= top:
            shift = {monomial(unknown, highest - top): 1}
            head = self.multiply(coefficients(f, unknown)[highest], shift)
            quotient = self.combine(1, self.multiply(quotient, leading), 1, head)
            f = self.combine(1, self.multiply(f, leading), -1, self.multiply(head, g))
        return quotient

    def quotient(self, f: Polynomial, g: Polynomial) -> Polynomial | None:
        """f/g if that is exact, for a `g` from `primitive`."""
        head, quotient = max(g), {}
        if not divides(min(g), min(f)):
            return None
        while f:
            term = max(f)
            if not divides(head, term) or f[term] % g[head]:
                return None
            quotient[term - head] = c = f[term] // g[head]
            f = self.combine(1, f, -c, self.multiply({term - head: 1}, g))
        return quotient


def _words(a: int, b: int) -> int:
    """Long coefficients are dearer, and must not slip past the limit."""
    return 1 + ((a.bit_length() + b.bit_length()) >> 8) ** 2
