"""The kernels of GF(2^m) and GF(3^m) are proved, and faulty ones are refuted with an input."""

from random import Random

import pytest

from opgen.algebra.fields import finite_field, is_irreducible, sparse_irreducible
from opgen.kernels.proofs.bits.images import Images, Operand
from opgen.kernels.proofs.prover import Prover
from opgen.kernels.proofs.verdicts import Verdict
from opgen.kernels.runtime import FieldOptions, runtime_for
from opgen.low import modules
from opgen.low.proofs.bits.vectors import combination
from opgen.low.source import Source

full = pytest.mark.full


def sparse(p, m):
    return finite_field(p, m, sparse_irreducible(p, m)) if m > 1 else finite_field(p)


def dense(p, m):
    rng = Random(m)
    while True:
        terms = [(e, c) for e in reversed(range(m)) if (c := rng.randrange(e == 0, p))]
        if is_irreducible(p, [(m, 1), *terms]):
            return finite_field(p, m, [(m, 1), *terms])


def kernels(field, build):
    name, _, limb_bits = build.partition("/")
    runtime = runtime_for(field, FieldOptions(int(limb_bits or 64)))
    return [runtime.kernels(path) for path in runtime.paths if name in ("every", path.name)]


@pytest.mark.every(2)
@pytest.mark.parametrize(
    ("shape", "p", "m", "build"),
    [
        (sparse, 2, 1, "every/32"),
        (sparse, 2, 131, "vpclmul"),
        (dense, 2, 66, "every"),
        (sparse, 2, 65, "vpclmul512"),
        (sparse, 2, 33, "every/32"),
        (sparse, 3, 1, "every/32"),
        (sparse, 3, 23, "avx2"),
        pytest.param(sparse, 3, 17, "avx512", marks=full),
        (dense, 3, 34, "every/32"),
        *(
            pytest.param(shape, p, m, build, marks=full)
            for p, degrees in ((2, (2, 8, 64, 127, 128, 193, 409)), (3, (2, 3, 8, 64, 128, 131)))
            for m in degrees
            for shape in (sparse, dense)
            for build in ("every", "every/32")
        ),
    ],
)
def test_every_kernel_is_proved(shape, p, m, build):
    builds = kernels(shape(p, m), build)
    assert builds
    for F in builds:
        findings = list(Prover(F, search=0).all_kernels())
        assert len(findings) > 20
        assert [x for x in findings if x.verdict is not Verdict.PROVED] == []


# A file, a fault in it, and a field, build and kernel that it reaches. Most show on few inputs.
FAULTS = {
    "sixteen terms carry": (
        "binary/portable.low", "4 if BITS == 64 else 0", "0", 2, 127, "portable", "fe_mul_unreduced"
    ),
    "an element is taken to be reduced": (
        "binary/one_lane.low", "(a), 64 * LIMBS)", "(a), 64 * LIMBS - 64)",
        2, 97, "pclmul", "fe_to_bytes",
    ),
    "padding is left behind": (
        "binary/vectors.low", "V.low_word(halves[LIMBS - 1])", "halves[LIMBS - 1]",
        2, 131, "pclmul", "fe_reduce",
    ),
    "a lane is taken from the other": (
        "blocks.low", "B.permuted(x, y", "B.permuted(y, x", 2, 97, "vpclmul", "lanes_permute_03"
    ),
    "x^m is accepted": (
        "binary/field.low", ">> (M % 8)", ">> (M % 8 + 1)", 2, 97, "portable", "fe_from_bytes"
    ),
    "a limb is not tested": (
        "binary/field.low", "range(1, LIMBS)", "range(2, LIMBS)", 2, 131, "pclmul", "fe_is_zero"
    ),
    "the half-trace is off by the trace": (
        "binary/field.low", "(M + 1) // 2 % 2", "(M - 1) // 2 % 2",
        2, 33, "portable", "fe_half_trace",
    ),
    "both planes are set": (
        "ternary/trits.low", "(a_plus | b_plus) ^ mixed", "(a_plus ^ b_plus) ^ mixed",
        3, 23, "portable", "fe_add",
    ),
    "a digit finds another's entry": (
        "ternary/comb.low", "0b1001, 0b0110", "0b0110, 0b1001", 3, 23, "avx2", "fe_mul"
    ),
    "a quotient is too small": (
        "ternary/encoding.low", "2**42 // RADIX + 1", "2**42 // RADIX",
        3, 23, "portable", "fe_from_bytes",
    ),
    "the top coefficients are not tested": (
        "ternary/encoding.low", "if m % 8:", "if False:", 3, 21, "portable", "fe_from_bytes"
    ),
    "one coefficient too many is tested": (
        "ternary/encoding.low", ">> (m % Limb.bits)", ">> (m % Limb.bits - 1)",
        3, 23, "portable", "fe_from_bytes",
    ),
    "a carry is cut": (
        "ternary/encoding.low", "carry >>= 16", "carry = (carry >> 16) & 0xFFF",
        3, 23, "portable", "fe_to_bytes",
    ),
    "a higher limb decides the parity": (
        "ternary/encoding.low", "reversed(range(layout.limbs))", "range(layout.limbs)",
        3, 34, "portable/32", "fe_parity",
    ),
}  # fmt: skip


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refuted_with_an_input(monkeypatch, fault):
    file, right, wrong, p, m, build, kernel = FAULTS[fault]
    read = modules.read

    def with_fault(path):
        if not path.match(file):
            return read(path)
        assert right in path.read_text()
        return Source(path, path.read_text().replace(right, wrong))

    monkeypatch.setattr(modules, "read", with_fault)
    (F,) = kernels(sparse(p, m), build)
    (contract,) = (contract for contract in F.contracts if contract.name == kernel)
    found = Prover(F, search=300_000).finding(contract, F.function(contract))
    assert found.verdict is Verdict.REFUTED
    assert found.counterexample is not None


@pytest.mark.parametrize(("p", "m"), [(2, 7), (2, 21), (3, 5), (3, 7), (3, 11), (3, 25)])
def test_the_maps_that_proofs_expect_are_those_of_the_reference_field(p, m):
    field = dense(p, m)
    images, x = Images(field), field.random(Random(0))
    operand = Operand(images, {i: i for i in range(m)})
    terms = [(i, c) for i, c in enumerate(x.coefficients) if c]
    maps = [("trace",), ("half_trace",), *(("frobenius", k) for k in (1, -1, 4))]
    for name, *known in [*maps, ("third_trace",)] if p == 3 else maps:
        linear = getattr(images, name)(operand, *known)
        vector = combination(images.space, linear, [(i, c) for i, c in terms if i in linear])
        found = dict(images.space.terms(vector))
        expected = getattr(field, name)(x, *known).coefficients
        assert found == {i: c for i, c in enumerate(expected) if c}, name
