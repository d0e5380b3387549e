"""One multiplication over the lanes of IFMA, through the instructions' meanings and under Bochs."""

from functools import partial
from random import Random

import pytest

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check.driver import started
from opgen.check.runner import Status, check_time, run_suites
from opgen.check.toolchains import Toolchain, c_compiler, machine_of
from opgen.check.trial import Reference
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.kernels.wide.x86 import IFMA
from opgen.library.curves import load_curve
from opgen.low.timing import estimate
from tests.generated import run, write
from tests.low.harness import TIGER_LAKE

ONLY = ("mul_bytes",)


@pytest.mark.parametrize(
    ("name", "products"), [("p256", 2), pytest.param("secp256k1", 2, marks=pytest.mark.full)]
)
def test_a_doubling_takes_two_rounds(name, products):
    output = generate(Request(load_curve(name), only=ONLY))
    assert {"wide_mul", "wide_sum"} <= set(output.evidence.proved)
    functions = {x.name: x for x in output.units[IFMA].uses}
    doubling = next(
        x
        for name, x in functions.items()
        if name.startswith("spread_") and "rounds" in x.doc and "double" in name
    )
    counts = [
        estimate(x).instructions["_mm512_madd52hi_epu64"] for x in (doubling, functions["wide_mul"])
    ]
    assert counts[0] == products * counts[1]


@pytest.mark.parametrize(
    "name",
    [
        "p256",
        *(
            pytest.param(x, marks=pytest.mark.full)
            for x in ("secp256k1", "brainpoolp256r1", "edwards25519")
        ),
    ],
)
def test_sums_with_the_generator_are_right_where_points_meet(name, require, tmp_path):
    require("gcc")
    curve, only = load_curve(name), ("mul_base_bytes", "mul_add_bytes_vartime")
    generated = write(Request(curve, only=only), tmp_path)
    assert all(x in generated.source.read_text() for x in ("_each_lane_", "_spread_"))
    n, large = curve.order, Random(0).randrange(curve.order)
    scalar = partial(encode_scalar, curve)

    def multiple(k):
        return encode_point(curve, curve.group.multiply(k % n, curve.generator))

    lacking = machine_of(c_compiler()).lacks(IFMA)
    with started(generated, IFMA, Toolchain("gcc", ("-O0",)), lacking) as code:
        for a in (0, 1, n - 1, large):
            assert code.call("mul_base_bytes", scalar(a)) == multiple(a)
        # Equal and opposite addends, at the start and on the way, and neutral ones.
        cases = [(1, 1, 1), (1, 1, -1), (65, 65, -1), (64, 1, 64), (large, large, 1), (large, 5, 0)]
        for a, b, k in [*cases, (0, 0, 3), (large, n - large, 1)]:
            total = code.call("mul_add_bytes_vartime", scalar(a), scalar(b), multiple(k))
            assert total == multiple(a + b * k)


@pytest.mark.full
def test_clang_makes_no_product_of_the_shifts(require, tmp_path):
    require("clang")
    generated = write(Request(load_curve("edwards25519"), only=("mul",)), tmp_path)
    assembly = run("clang", "-O2", "-march=icelake-server", "-S", "-o", "-", generated.source)
    assert "vpmadd52luq" in assembly and "vpmullq" not in assembly


def test_what_has_no_use_for_wide_elements_has_no_such_path():
    assert IFMA not in generate(Request(load_curve("p256"), only=("fe_mul",))).manifest.paths


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "only"),
    [
        *(
            (name, ONLY)
            for name in ("p256", "p521", "bls12-381", "brainpoolp256r1", "edwards25519")
        ),
        ("curve25519", ("xdh",)),
        ("p256", ("mul_base_bytes",)),
    ],
)
def test_the_meanings_give_the_right_values_in_constant_time(name, only, require, tmp_path):
    require("valgrind")
    generated, toolchain = (
        write(Request(load_curve(name), only=only), tmp_path),
        Toolchain("gcc", ("-O1",)),
    )
    with started(generated, IFMA, toolchain, machine_of(c_compiler()).lacks(IFMA)) as code:
        trial = run_suites(code, Reference(generated.manifest.curve))
    assert check_time(generated, IFMA, toolchain, trial.samples).status is Status.PASSED


@pytest.mark.full
@pytest.mark.parametrize(("name", "compiler"), [("p384", "gcc"), ("secp256k1", "clang")])
def test_the_real_instructions_give_the_right_values(name, compiler, require, tmp_path):
    """Bochs drops carries in chains of ADX, so those are left to their meanings."""
    require(compiler, "bochs-bin")
    generated = write(Request(load_curve(name), only=ONLY), tmp_path)
    with started(
        generated, IFMA, Toolchain(compiler, ("-O2", "-static"), (str(TIGER_LAKE),)), ["adx"]
    ) as code:
        assert run_suites(code, Reference(generated.manifest.curve)).calls > 20
