"""GF(3^m), compiled, against the outside vectors and the reference arithmetic."""

import random

import pytest

from opgen.algebra.fields import finite_field, is_irreducible
from opgen.backends import print_c, print_rust
from opgen.kernels.runtime import FieldOptions
from opgen.kernels.ternary.reduction import reduction_for
from opgen.library.curves import load_curve
from tests.kernels.harness import CompiledField, field_units, field_vectors
from tests.low.harness import lint_rust

CURVES = (
    "ss17 ss47 ss53 ss79 ss97 ss163 ss193 ss239 ss509 t127-plus t127-minus t251-plus t251-minus"
)
TARGETS = {
    "avx512": ("avx512", None),
    "avx2": ("avx2", None),
    "64-bit": ("portable", None),
    "32-bit": ("portable", FieldOptions(limb_bits=32)),
}


def random_field(m, middle_terms, lowest=1):
    """Its modulus has that many middle terms, from t^lowest up."""
    rng = random.Random(m)
    while True:
        exponents = [*rng.sample(range(lowest, m), middle_terms), 0]
        modulus = [(m, 1), *((e, rng.choice((1, 2))) for e in exponents)]
        if is_irreducible(3, modulus):
            return finite_field(3, m, modulus)


def mirrored(m):
    """The reciprocal of the usual modulus, whose middle terms are as high as they can be."""
    modulus = finite_field(3, m).modulus
    return finite_field(3, m, [(m - e, c * modulus[-1][1]) for e, c in modulus])


FIELDS = {
    **{f"m{m}": lambda m=m: finite_field(3, m) for m in (1, 2, 3, 4, 5, 7, 8, 9, 120, 121, 1223)},
    **{f"sparse{m}": lambda m=m: random_field(m, 3) for m in (31, 32, 33, 63, 64, 65, 104, 105)},
    **{f"sparse{m}": lambda m=m: random_field(m, 3) for m in (112, 127, 128, 129, 255, 256, 257)},
    **{f"high{m}": lambda m=m: mirrored(m) for m in (13, 73, 128, 239, 509)},
    **{f"dense{m}": lambda m=m: random_field(m, 2 * m // 3) for m in (29, 64, 70, 128, 131)},
    "crowded100": lambda: random_field(100, 5, lowest=88),
    "all-ones52": lambda: finite_field(3, 52, [(e, 1) for e in range(53)]),
}


def matrix(names, sample):
    """Every name on every target in both languages; all but the sample are for `--full`."""
    cases = [(n, target, t) for n in names for target in TARGETS for t in ("gcc", "rust")]
    extra = [pytest.param(*case, marks=pytest.mark.full) for case in cases if case not in sample]
    return [*sample, *extra]


def compiled(field, target, toolchain, folder):
    path, options = TARGETS[target]
    return CompiledField(field, path, toolchain, folder, options)


VECTOR_SAMPLE = [
    ("ss97", "avx2", "clang"),
    ("ss17", "avx512", "gcc"),
    ("ss47", "32-bit", "g++"),
    ("t127-plus", "avx2", "rust"),
    ("ss509", "avx2", "gcc"),
    ("ss163", "64-bit", "rust"),
]
FIELD_SAMPLE = [
    ("m1", "64-bit", "gcc"),
    ("m4", "avx2", "gcc"),
    ("sparse64", "32-bit", "sanitizers"),
    ("high128", "avx2", "gcc"),
    ("dense70", "64-bit", "gcc"),
    ("high239", "avx2", "g++"),
]


@pytest.mark.every(3)
@pytest.mark.parametrize(("curve", "target", "toolchain"), matrix(CURVES.split(), VECTOR_SAMPLE))
def test_outside_vectors(reference, tmp_path, curve, target, toolchain):
    field, vectors = field_vectors(reference, curve)
    with compiled(field, target, toolchain, tmp_path) as program:
        program.check_vectors(vectors)
        program.check_against_reference(count=2)


@pytest.mark.every(2)
@pytest.mark.parametrize(("name", "target", "toolchain"), matrix(FIELDS, FIELD_SAMPLE))
def test_any_modulus(tmp_path, name, target, toolchain):
    with compiled(FIELDS[name](), target, toolchain, tmp_path) as program:
        program.check_against_reference(count=2)


def test_a_dense_modulus_is_reduced_through_its_sparse_multiple():
    reduction = reduction_for(load_curve("t127-plus").field)
    assert (reduction.degree, reduction.tail) == (128, ((77, 2), (0, 2)))


def test_a_dense_modulus_without_a_sparse_multiple_is_its_own_divisor():
    reduction = reduction_for(FIELDS["dense70"]())
    assert (reduction.degree, reduction.is_sparse) == (70, False)


def test_rust_is_idiomatic(tmp_path):
    lint_rust(field_units(load_curve("t127-plus").field), tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "m1223",
        *(pytest.param(x, marks=pytest.mark.full) for x in ("high239", "sparse256", "crowded100")),
    ],
)
def test_the_kernels_of_a_large_field_are_loops(name):
    for path, unit in field_units(FIELDS[name]()).items():
        for printed in (print_c({path: unit}, "p"), print_rust({path: unit})):
            assert len(printed.definitions) < 220_000


@pytest.mark.full
@pytest.mark.parametrize("name", ["m1223", "high239", "sparse256", "crowded100"])
def test_the_avx2_and_portable_kernels_leave_room_for_a_curve_in_300_kb(name):
    """Each further path adds its own kernels, as docs/generated-code.md says."""
    every = field_units(FIELDS[name]())
    units = {path: unit for path, unit in every.items() if path.name in ("avx2", "portable")}
    for printed in (print_c(units, "p"), print_rust(units)):
        assert len(printed.definitions) < 220_000
