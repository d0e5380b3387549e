"""`--profile small` on every family: tiny curves exhaustively, and the library's by vectors."""

from itertools import product

import pytest

from opgen.algebra.encoding import decode_point, encode_point, encode_scalar
from opgen.api import Order, vendor
from opgen.check.runner import run_suites
from opgen.check.trial import Reference
from opgen.codegen.request import Request
from opgen.errors import InputError
from opgen.library.curves import load_curve
from tests.check.machines import full
from tests.codegen import test_tiny, test_vectors
from tests.codegen.algorithms.test_papers_algorithms import check_products, every_scalar
from tests.generated import compiled, language_of, passes_suites, run, start, vectors, write
from tests.search.atomic.thesis import LEFT_TO_RIGHT
from tests.tiny_curves import tiny_curve, write_curve

FEATURES = ("scalars", "base", "mul-add", "ecdh")
SAMPLE = ("binary, cofactor 4", "ternary, subfield")


def small(curve, language="c", **options):
    return Request(curve, language, profile="small", **options)


@pytest.mark.parametrize("kind", [x if x in SAMPLE else full(x) for x in test_tiny.CURVES])
def test_every_scalar_and_every_feature(kind, require, tmp_path):
    require("gcc")
    shape, fixed, _ = test_tiny.CURVES[kind]
    curve = tiny_curve(*shape, **fixed)
    with compiled(small(curve, features=FEATURES[curve.order == 3 :]), tmp_path) as code:
        if curve.order == 3:  # any two points are equal or opposite, so `formula_add` has no input
            run_suites(code, Reference(curve))
        else:
            passes_suites(code)
        test_tiny.multiplies_by_every_scalar(code, curve)


# For n = 3 modulo 4, the scalars 2 and n - 2 are recoded as n + 2, which for 31 is a bit longer.
@pytest.mark.parametrize(
    ("p", "a4", "a6", "order"),
    [full(7, 1, 6, 11), (23, 5, 1, 31), full(7, 0, 3, 13), full(11, 2, 7, 7)],
)
def test_every_pair_of_scalars(p, a4, a6, order, require, tmp_path):
    require("gcc")
    curve = tiny_curve(p, a4=a4, a6=a6)
    assert curve.order == order
    multiples = [curve.group.multiply(k, curve.generator) for k in range(order)]
    with compiled(small(curve, only=("mul_bytes", "mul_add_bytes_vartime")), tmp_path) as code:
        test_tiny.multiplies_by_every_scalar(code, curve)
        for a, b, c in product(range(order + 2), range(order + 2), (0, 1, 2, order - 1)):
            scalars = encode_scalar(curve, a), encode_scalar(curve, b)
            total = code.call("mul_add_bytes_vartime", *scalars, encode_point(curve, multiples[c]))
            assert decode_point(curve, total) == multiples[(a + b * c) % order]


@pytest.mark.parametrize(
    ("name", "toolchain"),
    [
        full("p256", "gcc"),
        full("p256", "rust"),
        full("secp256k1", "sanitizers"),
        full("p521", "clang"),
        full("b233", "sanitizers"),
        full("k163", "rust"),
        full("ss47", "rust"),
        full("t127-plus", "gcc"),
        full("oef7", "clang"),
        full("oef13", "rust"),
    ],
)
def test_the_vectors_pass(name, toolchain, reference, require, tmp_path):
    require("gcc", "clang", "rustc")
    data, request = vectors(reference, name), small(load_curve(name), language_of(toolchain))
    with start(write(request, tmp_path), toolchain) as code:
        test_vectors.passes_field_vectors(code, data["field_ops"])
        test_vectors.passes_point_vectors(code, data)
        test_vectors.passes_nist_vectors(code, reference)


def test_an_unknown_profile_is_refused():
    with pytest.raises(InputError, match="there is no profile `smal`") as raised:
        Request(tiny_curve(251, a4=-3), profile="smal")
    assert "small" in raised.value.remedy


@pytest.mark.parametrize("language", ["c", full("rust")])
def test_atomic_blocks_run_on_the_small_kernels(language, require, tmp_path):
    require("gcc", "rustc")
    curve, plan = tiny_curve(251, a4=-3), tmp_path / "tables.op"
    plan.write_text(LEFT_TO_RIGHT)
    options = {"algorithms": ("atomic",), "plan": str(plan), "only": ("mul_bytes_vartime",)}
    toolchain = "quick" if language == "c" else "rust-debug"
    with compiled(small(curve, language, **options), tmp_path, toolchain) as code:
        check_products(code, curve, every_scalar(curve))


@pytest.mark.full
@pytest.mark.parametrize("name", ["curve25519", "edwards25519", "k163", "ss47", "oef7"])
def test_the_rust_of_every_feature_is_right_and_clean(name, require, tmp_path):
    require("gcc", "rustc", "rustfmt", "clippy-driver")
    generated = write(small(load_curve(name), "rust", features=FEATURES), tmp_path)
    run("rustfmt", "--edition=2021", "--check", generated.source)
    lint = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "-Dwarnings"]
    run("clippy-driver", *lint, generated.source, cwd=tmp_path)
    with start(generated, "rust") as code:
        passes_suites(code)


def test_a_vendored_folder_keeps_the_profile_and_its_choices(tmp_path):
    curve, folder = write_curve(tiny_curve(251, a4=-3), tmp_path), tmp_path / "ecc"
    vendor(folder, Order(str(curve), prefix="ec", only=("mul_bytes",), profile="small"))
    assert 'profile = "small"' in (folder / "opgen.toml").read_text()
    assert "every bit" in (folder / "opgen.lock").read_text()
    assert "ec_CHAIN_ROWS" in (folder / "ec.c").read_text()
    assert vendor(folder, check=True).files == {}
