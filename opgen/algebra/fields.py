"""The reference fields GF(p) and GF(p^m), and the choice of their moduli."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, count, product

import flint

from opgen.algebra.field import Field, Modulus, dense_coefficients

_field = cache(Field)


def finite_field(p: int, m: int = 1, modulus: Iterable[Sequence[int]] | None = None) -> Field:
    """GF(p^m), by default modulo `sparse_irreducible(p, m)`.

    `modulus` is [exponent, coefficient] pairs. The caller vouches that p is prime and that the
    modulus is irreducible.
    """
    if m == 1:
        return _field(p, None)
    terms = sparse_irreducible(p, m) if modulus is None else normal_modulus(p, modulus)
    if terms[0] != (m, 1):
        raise ValueError(f"the modulus is not monic of degree {m}")
    return _field(p, terms)


def normal_modulus(p: int, terms: Iterable[Sequence[int]]) -> Modulus:
    """The terms in order, with coefficients from 1 to p - 1."""
    return tuple(sorted(((e, c % p) for e, c in terms if c % p), reverse=True))


def is_irreducible(p: int, modulus: Iterable[Sequence[int]]) -> bool:
    coefficients = dense_coefficients(normal_modulus(p, modulus))
    polynomial = flint.fq_default_poly(coefficients, flint.fq_default_poly_ctx(p, 1))
    return polynomial.degree() > 0 and polynomial.is_irreducible()


@lru_cache(maxsize=256)
def sparse_irreducible(p: int, m: int) -> Modulus:
    """The first irreducible of degree m > 1, trying few terms and low exponents first."""
    return next(terms for terms in _sparse_polynomials(p, m) if is_irreducible(p, terms))


def _sparse_polynomials(p: int, m: int) -> Iterator[Modulus]:
    small = [*dict.fromkeys(c % p for n in range(1, min(p, 17)) for c in (n, -n))]
    for constant in small:
        yield (m, 1), (0, constant)
    for middle_terms in count(1, 2 if p == 2 else 1):
        for top in range(middle_terms, m):
            for lower in combinations(range(1, top), middle_terms - 1):
                for coefficients in product(small, repeat=middle_terms + 1):
                    yield (m, 1), *zip((top, *lower[::-1], 0), coefficients, strict=True)
