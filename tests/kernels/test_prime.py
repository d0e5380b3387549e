"""The kernels of GF(p), compiled, against outside vectors and the reference arithmetic."""

import itertools
from random import Random

import pytest

from opgen.algebra.curve import Curve
from opgen.algebra.fields import finite_field
from opgen.algebra.group import Group
from opgen.algebra.primes import is_prime
from opgen.codegen.request import Request
from opgen.kernels.prime.chains import addition_chain
from opgen.kernels.prime.layout import layout_for
from opgen.kernels.prime.x86 import ADX
from opgen.kernels.runtime import FieldOptions, runtime_for
from opgen.library import library
from opgen.library.curves import load_curve
from opgen.low import PORTABLE, define, link
from tests.generated import multiply, start, write
from tests.kernels.harness import field_units, field_vectors
from tests.kernels.prime_builds import compiled, sampled
from tests.low.harness import STRICT, Compiled, lint_rust, run, write_c

P256 = 2**256 - 2**224 + 2**192 + 2**96 - 1
P384 = 2**384 - 2**128 - 2**96 + 2**32 - 1


def prime_below(n, step=2):
    return next(filter(is_prime, range((n - 2) // step * step + 1, 0, -step)))


def random_prime(bits, step=2):
    return prime_below(Random(bits).getrandbits(bits) | 1 << bits - 1, step)


CURVES = ["p256", "secp256k1", "brainpoolp256r1", "p384", "p521"]
PRIMES = {
    "5": 5,
    "17": 17,
    "largest-small": prime_below(2**30),
    "mersenne-31": 2**31 - 1,
    "goldilocks": 2**64 - 2**32 + 1,
    "just-over-a-word": 2**64 + 13,
    "mersenne-127": 2**127 - 1,
    "p224": 2**224 - 2**96 + 1,
    "25519": 2**255 - 19,
    "goldilocks-448": 2**448 - 2**224 - 1,
    "montgomery-friendly": 2**216 * 3**137 - 1,
    "mersenne-607": 2**607 - 1,
    "one-mod-2^70": random_prime(190, step=2**70),
    **{f"below-2^{bits}": prime_below(2**bits) for bits in (32, 64, 65, 128, 193, 320, 1024)},
    **{f"random-{b}": random_prime(b) for b in (33, 63, 90, 128, 129, 289, 384, 576, 577, 1024)},
}


def check_extreme_words(program, bits):
    """Stored words of all zeros and all ones make the carries that random elements never do."""
    field, rng = program.field, Random(2)
    layout = layout_for(field.p, bits, terms=8)
    width, unscale = layout.word.bits, pow(layout.scale, -1, field.p)
    stored = [1, 2, field.p - 1, field.p - 2, field.p // 2, field.p // 2 + 1]
    for _ in range(10):
        words = rng.choices([0, 1, 2 ** (width - 1), 2**width - 1, 2**width - 1], k=layout.length)
        n = sum(word << width * i for i, word in enumerate(words))
        stored.append(n % 2 ** field.p.bit_length() % field.p)

    def raw(x):
        return (tuple(layout.stored(x % field.p)),)

    for a, b in itertools.product([n * unscale for n in stored], repeat=2):
        for name, expected in (("add", a + b), ("sub", a - b), ("mul", a * b)):
            assert program.call(f"fe_{name}", raw(a), raw(b)) == raw(expected), name
        assert program.call("fe_sum_of_products", raw(a), raw(b)) == raw(a * b + a * a - b * b)
        if a == b:
            assert program.call("fe_inverse", raw(a)) == raw(a and pow(a, -1, field.p))


@pytest.mark.every(2)
@pytest.mark.parametrize(("curve", "path", "toolchain", "bits"), sampled(CURVES, each=2))
def test_outside_vectors(reference, tmp_path, curve, path, toolchain, bits):
    field, vectors = field_vectors(reference, curve)
    with compiled(field, path, toolchain, bits, tmp_path) as program:
        program.check_vectors(vectors)
        program.check_against_reference(count=2)
        check_extreme_words(program, bits)


@pytest.mark.every(3)
@pytest.mark.parametrize(("name", "path", "toolchain", "bits"), sampled(PRIMES))
def test_any_prime(tmp_path, name, path, toolchain, bits):
    with compiled(finite_field(PRIMES[name]), path, toolchain, bits, tmp_path) as program:
        program.check_against_reference(count=2)
        check_extreme_words(program, bits)


def test_small_and_fractional_multiples(tmp_path):
    p = PRIMES["25519"]
    factors = [n * pow(d, -1, p) for n in range(-9, 13) for d in (1, 2, 3, 4)]
    F = runtime_for(finite_field(p)).kernels(PORTABLE)
    results = F.Element[len(factors)]
    multiples = define("all", {"a": F.Element}, lambda a: results([k * a for k in factors]))
    layout = layout_for(p, 64, terms=8)
    with Compiled({PORTABLE: link({"all": multiples})}, PORTABLE, "g++", tmp_path) as program:
        for a in (p - 1, p - 2, Random(3).randrange(p)):
            found = program.call("all", (layout.stored(a),))
            assert [list(words) for (words,) in found] == [layout.stored(k * a) for k in factors]


@pytest.mark.parametrize(
    ("p", "reduction"),
    [
        (16381, "barrett"),
        (2**255 - 19, "mersenne"),
        (2**521 - 1, "mersenne"),
        (2**256 - 2**32 - 977, "mersenne"),
        (P256, "montgomery"),
    ],
)
def test_the_reduction_follows_the_shape(p, reduction):
    assert layout_for(p, 64, terms=8).reduction == reduction


def test_solinas_primes_multiply_by_one_word():
    assert layout_for(P256, 64, 8).sparse_words(P256 + 1 >> 64)[0] == [2**32, 0, 2**64 - 2**32 + 1]
    plus, minus = layout_for(P384, 64, 8).sparse_words(P384)
    assert (plus, minus) == ([2**32 - 1, 0, 0, 0, 0, 0, 1], [0, 2**32, 1, 0, 0, 0, 0])


def test_addition_chains_reach_their_exponents():
    for exponent in [*range(1, 600), P256 - 2, P384 - 2, Random(4).getrandbits(1024)]:
        chain, known = addition_chain(exponent), {0, 1}
        for step in chain.kept:
            assert {step.base, step.factor} <= known
            known.add(step.exponent)
        reached = chain.start
        for step in chain.steps:
            assert {chain.start, step.factor} <= known
            reached = (reached << step.squarings) + step.factor
        assert reached == exponent
    assert addition_chain((P256 + 1) // 4).multiplications == 7


@pytest.mark.full
def test_a_curve_of_1024_bits_fits_in_300_kb(require, tmp_path):
    require("gcc")
    order, cofactor = 3**631 + 644, 12586132
    p = order * cofactor - 1  # y^2 = x^3 + x has p + 1 points
    assert p.bit_length() == 1024
    field = finite_field(p)
    x = next(x for x in map(field, range(2, 99)) if field.is_square(x**3 + x))
    model = next(model for model in library().models() if model.name == "shortw")
    parameters = {"a": field.one, "b": field.zero}
    point = Group(model, field, parameters).multiply(cofactor, (x, field.sqrt(x**3 + x)))
    curve = Curve("large", field, model, parameters, order, cofactor, point)
    generated = write(Request(curve), tmp_path)
    assert generated.source.stat().st_size < 300_000
    with start(generated, "gcc", 0) as code:
        assert multiply(code, order - 2, point) == curve.group.multiply(-2, point)


@pytest.mark.parametrize("p", [P256, 2**521 - 1, 16381])
def test_the_rust_is_clean(tmp_path, p):
    lint_rust(field_units(finite_field(p)), tmp_path)


@pytest.mark.parametrize(
    ("curve", "compiler", "flag"),
    [
        ("p521", "gcc", "-fPIC"),
        pytest.param("p384", "gcc", "-fsanitize=address", marks=pytest.mark.full),
        pytest.param("p384", "clang", "-fsanitize=address", marks=pytest.mark.full),
    ],
)
def test_the_assembly_fits_beside_a_frame_pointer(require, tmp_path, curve, compiler, flag):
    require(compiler)
    generated = write(Request(load_curve(curve), only=("decode", "point_double")), tmp_path)
    flags = ["-O2", "-fno-omit-frame-pointer", flag, *ADX.c_flags, *STRICT]
    run(compiler, *flags, "-c", generated.source, cwd=tmp_path)


def test_32_bit_limbs_compile_for_a_microcontroller(require, tmp_path):
    require("clang")
    write_c(field_units(finite_field(P256), FieldOptions(limb_bits=32)), tmp_path)
    target = ["--target=thumbv7em-none-eabi", "-ffreestanding", "-Os"]
    run("clang", *target, *STRICT, "-c", "unit.c", cwd=tmp_path)
