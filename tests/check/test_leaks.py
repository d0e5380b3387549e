"""`opgen check --constant-time` sees leaks, and passes nothing that it could not have seen."""

import shutil
from functools import partial

import pytest

from opgen.check import leaks
from opgen.check.runner import Status, check, check_time
from opgen.check.toolchains import c_compiler, constant_time_toolchains
from opgen.codegen.features.registry import FEATURES
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from opgen.low import PORTABLE
from tests.check.edits import CURVE, edit, opening
from tests.generated import write

BRANCH = "static volatile int seen; if (scalar[0] & 1) seen++;"
ADDRESS = "static volatile char t[256]; t[scalar[0]] = 1;"
CALLS = {"mul_bytes": [b"\5", bytes(3)]}


@pytest.fixture(autouse=True)
def valgrind(require):
    require("gcc", "valgrind", header="valgrind/memcheck.h")


def test_without_valgrind_nothing_passes_as_constant_time(tiny, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "valgrind" else which(name))
    result = check_time(tiny, PORTABLE, c_compiler(), CALLS)
    assert result.status is Status.NOT_CHECKED and "valgrind" in result.detail


@pytest.mark.parametrize(
    ("variables", "builds"),
    [
        ({}, ["gcc -O2", "gcc -O3", "clang -O2", "clang -O3"]),
        ({"CC": "env gcc"}, ["env gcc -O2", "env gcc -O3"]),
        ({"CC": "gcc -Os"}, ["gcc -Os"]),
        ({"CFLAGS": "-O1 -g"}, ["gcc -O1 -g"]),
    ],
)
def test_the_builds_are_the_users(variables, builds, monkeypatch):
    for name in ("CC", "CFLAGS"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert list(map(str, constant_time_toolchains("c"))) == builds


def test_a_leak_that_only_the_users_flags_make_fails(tiny, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-DLEAKY -DNVALGRIND -g")
    edit(tiny, opening("mul_bytes"), rf"\1\n#ifdef LEAKY\n{BRANCH}\n#endif")
    values, time = check(tiny, constant_time=True)
    assert values.status is Status.PASSED and time.status is Status.FAILED
    assert "a branch or an address in mul_bytes\n" in time.detail


def test_the_users_valgrind_settings_hide_nothing(tiny, monkeypatch, tmp_path):
    monkeypatch.setenv("VALGRIND_OPTS", "--undef-value-errors=no")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".valgrindrc").write_text("--undef-value-errors=no\n")
    edit(tiny, opening("mul_bytes"), rf"\1 {ADDRESS}")
    assert check_time(tiny, PORTABLE, c_compiler(), CALLS).status is Status.FAILED


def test_a_blind_valgrind_passes_nothing(tiny, monkeypatch):
    monkeypatch.setattr(leaks, "_VALGRIND", (*leaks._VALGRIND, "--undef-value-errors=no"))
    result = check_time(tiny, PORTABLE, c_compiler(), CALLS)
    assert result.status is Status.NOT_CHECKED and "missed a planted leak" in result.detail


@pytest.mark.parametrize("long_moves", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_leak_in_rust_fails(long_moves, require, tmp_path, monkeypatch):
    require("rustc")
    run = partial(leaks._run, long_moves=long_moves)
    monkeypatch.setattr(leaks, "_run", lambda *arguments: run(*arguments[:-1]))
    generated = write(Request(CURVE, "rust", only=("mul_bytes",), limb_bits=32), tmp_path)
    leak = "core::hint::black_box(core::hint::black_box(&[0u8; 256])[usize::from(scalar[0])]);"
    edit(generated, r"(pub fn mul_bytes\([^{]*\{)", rf"\1 {leak}")
    assert [result.status for result in check(generated, True)] == [Status.PASSED, Status.FAILED]


def passes_in_constant_time(request, folder):
    results = list(check(write(request, folder), constant_time=True))
    assert [result for result in results if result.status is not Status.PASSED] == []
    for result in results:
        if result.check == "constant time" and result.path == "vpclmul":
            ways = ("in place of vpclmulqdq, which Valgrind lacks", "by single steps on this CPU")
            assert any(way in result.detail for way in ways)


@pytest.mark.parametrize("name", ["k163", "oef7"])
def test_default_algorithms_are_constant_time(name, require, tmp_path, monkeypatch):
    require("clang")
    monkeypatch.setenv("CC", "clang -O3")
    passes_in_constant_time(Request(load_curve(name), only=("mul_bytes",)), tmp_path)


def test_a_borrow_becomes_a_mask_with_no_branch(require, tmp_path):
    """LLVM chose this mask by a branch, when it was short of registers in the window's loop."""
    require("rustc")
    request = Request(load_curve("p256"), "rust", only=("mul_bytes",), limb_bits=32)
    passes_in_constant_time(request, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize(
    ("language", "limb_bits", "variable", "flags"),
    [
        ("rust", 32, "RUSTFLAGS", "-Copt-level=3"),
        ("rust", 32, "RUSTFLAGS", "-Copt-level=s"),
        ("c", 32, "CC", "clang -Os"),
    ],
)
@pytest.mark.parametrize("name", ["p256", "edwards25519", "curve25519", "k163", "ss47", "oef7"])
def test_every_feature_is_constant_time(
    name, language, limb_bits, variable, flags, require, tmp_path, monkeypatch
):
    require("clang", "rustc")
    monkeypatch.setenv(variable, flags)
    curve = load_curve(name)
    features = tuple(name for name, feature in FEATURES.items() if not feature.unmet(curve))
    request = Request(curve, language, features=features, limb_bits=limb_bits)
    passes_in_constant_time(request, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("language", ["c", "rust"])
@pytest.mark.parametrize(
    "name", ["b233", "k283", "p256", "secp256k1", "t127-plus", "ss97", "oef7", "edwards25519"]
)
def test_every_function_is_constant_time_with_every_compiler(name, language, require, tmp_path):
    require("clang", "rustc")
    passes_in_constant_time(Request(load_curve(name), language), tmp_path)
