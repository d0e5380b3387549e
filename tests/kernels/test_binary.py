"""The compiled kernels of GF(2^m), against the outside vectors and the reference arithmetic."""

import random
from itertools import product

import pytest

from opgen.algebra.fields import finite_field, is_irreducible
from opgen.kernels.runtime import FieldOptions
from tests.kernels.harness import CompiledField, field_units, field_vectors
from tests.low.harness import TOOLCHAINS, lint_rust

PATHS = ("vpclmul512", "vpclmul", "pclmul", "portable")
NIST_SAMPLE = [
    ("b163", "vpclmul", "rust"),
    ("b233", "vpclmul", "clang"),
    ("b233", "vpclmul512", "gcc"),
    ("b233", "pclmul", "gcc"),
    ("k233", "portable", "rust"),
    ("k283", "pclmul", "sanitizers"),
    ("b409", "vpclmul", "g++"),
    ("k571", "portable", "no-int128"),
]
NIST_MATRIX = product(("b163", "b233", "b283", "b409", "b571"), PATHS, TOOLCHAINS)


def sample_of(matrix, sample):
    rest = (pytest.param(*case, marks=pytest.mark.full) for case in matrix if case not in sample)
    return [*sample, *rest]


def binary_field(*exponents):
    return finite_field(2, exponents[0], [[e, 1] for e in (*exponents, 0)])


def random_field(m, seed):
    """A random irreducible trinomial or pentanomial, whose middle terms may be anywhere."""
    rng = random.Random(f"{m} {seed}")
    while True:
        exponents = [m, *rng.sample(range(1, m), rng.choice((1, 3)) if m > 3 else 1)]
        if is_irreducible(2, [[e, 1] for e in (*exponents, 0)]):
            return binary_field(*exponents)


@pytest.mark.every(2)
@pytest.mark.parametrize(("curve", "path", "toolchain"), sample_of(NIST_MATRIX, NIST_SAMPLE))
def test_nist_fields(reference, require, tmp_path, curve, path, toolchain):
    require(TOOLCHAINS[toolchain][0])
    field, vectors = field_vectors(reference, curve)
    with CompiledField(field, path, toolchain, tmp_path) as compiled:
        compiled.check_vectors(vectors)
        compiled.check_against_reference()


def check_every_path(field, toolchain, folder, options=None):
    for path in reversed(field_units(field, options)):
        with CompiledField(field, path.name, toolchain, folder, options) as compiled:
            compiled.check_against_reference(count=2)


@pytest.mark.every(2)
@pytest.mark.parametrize(
    "exponents", [(2, 1), (7, 6), (64, 4, 3, 1), (127, 126), (239, 158)], ids=str
)
def test_awkward_moduli(require, tmp_path, exponents):
    require("g++")
    check_every_path(binary_field(*exponents), "g++", tmp_path)


DEGREES = (3, 4, 5, 8, 31, 32, 33, 47, 63, 64, 65, 97, 128, 129, 191, 192, 193, 256, 257, 321, 384)


@pytest.mark.parametrize(
    ("m", "toolchain"), sample_of(product(DEGREES, ("g++", "rust")), [(129, "g++")])
)
def test_random_moduli(require, tmp_path, m, toolchain):
    require(TOOLCHAINS[toolchain][0])
    check_every_path(random_field(m, toolchain), toolchain, tmp_path)


@pytest.mark.full
def test_a_field_too_large_for_straight_line_products(require, tmp_path):
    require("gcc")
    check_every_path(binary_field(1223, 255), "gcc", tmp_path)


@pytest.mark.parametrize(
    ("m", "toolchain"), sample_of(product(DEGREES, ("clang", "rust")), [(97, "clang")])
)
def test_32_bit_limbs(require, tmp_path, m, toolchain):
    require(TOOLCHAINS[toolchain][0])
    check_every_path(random_field(m, 32), toolchain, tmp_path, FieldOptions(limb_bits=32))


@pytest.mark.parametrize(("m",), sample_of([(m,) for m in (*DEGREES, 571)], [(257,)]))
def test_the_rust_is_clean(require, tmp_path, m):
    require("rustfmt", "clippy-driver")
    lint_rust(field_units(random_field(m, "lint")), tmp_path)
