import json
import subprocess
import sys
from itertools import product
from random import Random

import pytest

from opgen.algebra.fields import finite_field, is_irreducible, sparse_irreducible
from opgen.algebra.polynomials import Polynomial, roots
from opgen.algebra.primes import is_prime

SHAPES = [(2, 1), (2, 2), (2, 8), (2, 31), (2, 63), (2, 64), (3, 1), (3, 2), (3, 8), (3, 41)]
SHAPES += [(5, 3), (7, 9), (17, 1), (257, 4), (2**61 - 1, 1), (2**61 - 1, 3)]
fields = pytest.mark.parametrize("field", [finite_field(*shape) for shape in SHAPES], ids=str)


def test_every_field_vector(reference):
    paths = sorted((reference / "vectors").glob("*.json"))
    assert len(paths) == 30
    for path in paths:
        data = json.loads(path.read_text())
        shape = data["field"]
        field = finite_field(int(shape["p"], 16), shape["m"], shape["modulus"])
        for case in data["field_ops"]:
            a, b = field(int(case["a"], 16)), field(int(case["b"], 16))
            got = {
                "a": a,
                "b": b,
                "add": a + b,
                "sub": a - b,
                "mul": a * b,
                "sqr": a**2,
                "inv": 1 / a if a else None,
                "frobenius": field.frobenius(a),
                "root": field.frobenius(a, -1),
                "trace": field.trace(a),
            }
            assert {k: v if v is None else repr(v) for k, v in got.items()} == case, path.name


@fields
def test_field_laws(field):
    rng = Random(1)
    largest = field(field.size - 1)
    for a in [largest, *(field.random(rng) for _ in range(20))]:
        b = field.random(rng)
        assert a * (b + largest) == b * a + a * largest
        assert a - b + b == a == field(int(a)) == a**field.size
        assert not a or a * a.inverse() == 1
        assert field.sqrt(a * a) in (a, -a)
        assert field.frobenius(field.frobenius(a, -1)) == a


@fields
def test_traces_meet_their_equations(field):
    rng = Random(2)
    for _ in range(5):
        z = field.random(rng)
        assert field.trace(z) == sum(field.frobenius(z, k) for k in range(field.m))
        if field.m % 2:
            half = field.half_trace(z)
            assert half**field.p + half == z + field.trace(z)
        if field.p == 3 and field.m % 3:
            third = field.third_trace(z)
            assert third**9 + third**3 + third == z - field.m * field.trace(z)


@fields
def test_roots_are_those_planted(field):
    rng = Random(3)
    for count in range(1, 5):
        planted = [field.random(rng) for _ in range(count)]
        f = Polynomial(field, [field.one])
        for root in planted + planted[: count // 3]:
            f *= Polynomial(field, [-root, field.one])
        assert f.roots() == sorted(set(planted), key=int)


@pytest.mark.parametrize("shape", [(2, 3), (2, 4), (3, 2), (3, 3), (13, 1)])
def test_roots_agree_with_trying_every_element(shape):
    field, rng = finite_field(*shape), Random(4)
    for degree in [2, 3, 4] * 10:
        coefficients = [*(field.random(rng) for _ in range(degree)), field.one]
        f = Polynomial(field, coefficients)
        assert roots(coefficients) == [x for x in map(field, range(field.size)) if not f(x)]


@pytest.mark.parametrize(("p", "m", "expected"), [(2, 8, 30), (3, 6, 116), (5, 4, 150)])
def test_irreducibles_are_as_many_as_gauss_counts(p, m, expected):
    tails = product(range(p), repeat=m)
    assert sum(is_irreducible(p, [(m, 1), *enumerate(tail)]) for tail in tails) == expected


def test_the_first_sparse_irreducibles_are_the_standard_ones():
    assert [e for e, _ in sparse_irreducible(2, 163)] == [163, 7, 6, 3, 0]
    assert [e for e, _ in sparse_irreducible(2, 233)] == [233, 74, 0]
    assert sparse_irreducible(3, 97) == ((97, 1), (12, 1), (0, 2))
    assert not is_irreducible(2, [(233, 1), (87, 1), (0, 1)])


def test_primality_agrees_with_pari(require):
    require("gp")
    numbers = [*range(300), 3215031751, 3825123056546413051, 318665857834031151167461]
    numbers += range(2**127 - 50, 2**127)
    script = f"print([isprime(n) | n <- {numbers}])"
    answer = subprocess.run(["gp", "-q"], input=script, capture_output=True, text=True).stdout
    assert [int(is_prime(n)) for n in numbers] == json.loads(answer)


def test_values_that_do_not_exist_are_errors():
    field = finite_field(7)
    with pytest.raises(ZeroDivisionError):
        field.zero.inverse()
    with pytest.raises(ArithmeticError, match="not a square"):
        field.sqrt(field(3))
    with pytest.raises(ValueError, match="not an element"):
        field(7)


@fields
def test_integers_act_as_multiples_of_one(field):
    huge = 2**200 * field.p - 1
    assert field.one * huge == field.integer(huge) == huge == -field.one
    assert field.zero**0 == 1 and field.zero ** (field.size - 1) == 0
    assert hash(field.one * huge) == hash(field(field.p - 1))


def test_polynomials_in_reference_cycles_are_freed_safely():
    """FLINT's objects point into their contexts, which the collector must not clear first."""
    script = """if True:
        import gc
        from opgen.algebra.fields import finite_field
        from opgen.algebra.polynomials import Polynomial
        for shape in [(7, 1), (2, 9), (3, 5), (2**89 - 1, 2)] * 2:
            field = finite_field(*shape)
            cycle = [Polynomial(field, [field.one] * 4), field.one + 1]
            cycle.append(cycle)
            field.kept = cycle
            gc.collect()
    """
    subprocess.run([sys.executable, "-c", script], check=True)
