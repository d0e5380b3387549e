"""The prover's arithmetic against SymPy's."""

from random import Random

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import GF, ZZ, ring

from opgen.verify.groebner import Ideal
from opgen.verify.polynomials import Polynomials, Undecided, exponents, monomial

terms = st.dictionaries(st.tuples(*[st.integers(0, 4)] * 3), st.integers(-9, 9), max_size=5)


def both(table, p):
    table = {powers: c % p if p else c for powers, c in table.items()}
    ours = {sum(map(monomial, range(3), powers)): c for powers, c in table.items() if c}
    return ours, theirs(ours, p)


def theirs(f, p):
    sympy_ring = ring("x, y, z", GF(p) if p else ZZ)[0]
    return sympy_ring(
        {tuple(dict(exponents(t)).get(i, 0) for i in range(3)): c for t, c in f.items()}
    )


@given(terms, terms, st.sampled_from([0, 2, 3]))
def test_arithmetic(a, b, p):
    (f, sf), (g, sg), ours = both(a, p), both(b, p), Polynomials(p, 10**7)
    assert theirs(ours.combine(2, f, -3, g), p) == 2 * sf - 3 * sg
    assert theirs(ours.multiply(f, g), p) == sf * sg
    if not f or not g:
        return
    assert theirs(ours.power(f, 6), p) == sf**6
    divisor = ours.primitive(g)[1]
    assert ours.quotient(ours.multiply(f, divisor), divisor) == f
    if p:
        assert ours.root(ours.power(f, p)) == f
        assert (ours.root(f) is None) == any(n % p for powers in sf for n in powers)
    if sg.degree(0) > 0:
        remainder = theirs(ours.pseudo_remainder(f, g, 0), p)
        leading = sg.coeff_wrt(0, sg.degree(0))
        assert any(remainder * leading**k == sf.prem(sg) for k in range(6))


def test_an_exponent_never_spills_into_its_neighbour():
    big = {monomial(0, 30_000): 1, 0: 1}
    for p in (0, 2, 3):
        with pytest.raises(Undecided):
            Polynomials(p, 10**7).power(big, 3)


@pytest.mark.parametrize("p", [0, 2, 3])
def test_ideal_membership_agrees_with_sympy(p):
    rng, symbols, outcomes = Random(p), sympy.symbols("x y z"), set()
    arithmetic, options = Polynomials(p, 10**7), {"modulus": p} if p else {"domain": "QQ"}

    def drawn():
        terms = (sum(monomial(u, rng.randrange(2)) for u in range(3)) for _ in range(3))
        return {term: rng.randrange(1, p or 5) for term in terms}

    def symbolic(f):
        return sum(c * sympy.prod(symbols[u] ** n for u, n in exponents(t)) for t, c in f.items())

    for _ in range(10):
        f, g, ideal = drawn(), drawn(), Ideal(arithmetic, 3, {1, 2})
        ideal.add(f)
        ideal.add(g)
        basis = sympy.groebner([symbolic(f), symbolic(g)], *symbols, **options)
        member = arithmetic.combine(
            1, arithmetic.multiply(f, drawn()), 1, arithmetic.multiply(g, drawn())
        )
        for h in (member, drawn()):
            outcomes.add(expected := basis.contains(symbolic(h)))
            assert (ideal.multiplier_for(h) is not None) == expected
    assert outcomes == {True, False}
