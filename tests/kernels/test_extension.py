"""The kernels of GF(p^m), compiled, against outside vectors and the reference arithmetic."""

from random import Random

import pytest

from opgen.algebra.fields import finite_field, is_irreducible
from tests.kernels.harness import field_units, field_vectors
from tests.kernels.prime_builds import compiled, sampled
from tests.low.harness import lint_rust


def random_field(p, m, exponents):
    """With a seeded modulus whose lower terms have these exponents."""
    rng = Random(m)
    while True:
        modulus = ((m, 1), *((e, rng.randrange(1, p)) for e in exponents))
        if is_irreducible(p, modulus):
            return finite_field(p, m, modulus)


FIELDS = {
    "tiny": (5, 2, [0]),
    "longest-sum-in-a-word": (2**30 - 35, 8, [0]),
    "mersenne-31": (2**31 - 1, 6, [0]),
    "whole-word": (2**64 - 59, 4, [0]),
    "two-words": (2**127 - 1, 2, [0]),
    "looped": (191, 19, [0]),
    "trinomial": (2**61 - 1, 4, [1, 0]),
    "dense": (65521, 5, [4, 3, 2, 1, 0]),
    "degree-divisible-by-p": (5, 20, [7, 3, 1, 0]),
}


@pytest.mark.parametrize(("curve", "path", "toolchain", "bits"), sampled(["oef7", "oef13"], each=2))
def test_outside_vectors(reference, tmp_path, curve, path, toolchain, bits):
    field, vectors = field_vectors(reference, curve)
    with compiled(field, path, toolchain, bits, tmp_path) as program:
        program.check_vectors(vectors)
        program.check_against_reference(count=2)


@pytest.mark.every(2)
@pytest.mark.parametrize(("name", "path", "toolchain", "bits"), sampled(FIELDS))
def test_any_modulus(tmp_path, name, path, toolchain, bits):
    field = random_field(*FIELDS[name])
    with compiled(field, path, toolchain, bits, tmp_path) as program:
        program.check_against_reference(count=2)
        # Every boundary between digits in base p, where a rounded reciprocal would slip.
        for n in (field.p**i + offset for i in range(1, field.m) for offset in (-1, 0)):
            x = field(n)
            assert program.apply("square", x) == x * x
            assert program.apply("parity", x) != program.apply("parity", -x)


@pytest.mark.parametrize("name", ["longest-sum-in-a-word", "trinomial"])
def test_the_rust_is_clean(tmp_path, name):
    lint_rust(field_units(random_field(*FIELDS[name])), tmp_path)
