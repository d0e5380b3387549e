"""`opgen check` passes right code, and fails wrong or leaky code."""

import json
import re
import shutil
from functools import partial

import pytest

from opgen.check import runner
from opgen.check.outputs import find_outputs
from opgen.check.runner import Status, check
from opgen.codegen.request import Request
from opgen.errors import CheckError, InputError
from opgen.library.curves import load_curve
from tests.generated import write
from tests.tiny_curves import tiny_curve

CURVE = tiny_curve(239, 1, 4)


def edit(generated, pattern, replacement):
    text, count = re.subn(pattern, replacement, generated.source.read_text(), count=1)
    assert count, pattern
    generated.source.write_text(text)


def opening(function):
    return rf"(\n\w+ tiny_{function}\([^)]*\)\n\{{)"


@pytest.fixture
def tiny(require, tmp_path, monkeypatch):
    require("gcc")
    monkeypatch.setenv("CC", "gcc -O0")
    return write(Request(CURVE, limb_bits=32), tmp_path)


def test_the_command_finds_every_output_and_times_it(tiny, opgen, require, tmp_path):
    require("rustc")
    write(Request(CURVE, "rust", only=("mul_bytes",), limb_bits=32), tmp_path / "crate/src")
    (tmp_path / "host.c").write_bytes(b"/* \xff is no UTF-8 */")
    tiny.source.write_bytes(tiny.source.read_bytes().replace(b"\n", b"\r\n"))
    result = opgen("check", tmp_path)
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("values passed") == 2 and "no test" not in result.stdout
    assert re.search(r"tiny_mul_bytes takes [\d.]+ µs", result.stdout)


def test_the_command_exits_1_on_a_failure(tiny, opgen, tmp_path):
    edit(tiny, opening("fe_neg"), r"\1 syntax error")
    result = opgen("check", tmp_path, "--json")
    (entry,) = json.loads(result.stdout)["results"]
    assert result.returncode == 1 and "does not compile" in entry["detail"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "symptom"),
    [
        (opening("fe_inverse"), r"\1 *out = *a; return;", "`fe_inverse` is wrong"),
        (opening("point_add"), r"\1 tiny_formula_add(out, P, Q); return;", "is wrong"),
        (opening("mul_bytes"), r"\1 if (!scalar[0]) return 0;", "`mul_bytes` is wrong"),
        (opening("mul_bytes"), r"\1 out[0] = 4;", "when its arguments alias"),
        (opening("decode"), r"\1 if (data[0] == 5) return 1;", "without zeroing"),
        (opening("has_order_n").replace(r"\w+", r"static \w+"), r"\1 return 1;", "NotInSubgroup"),
        (r"(tiny_GENERATOR =[\s{]+)", r"\1 1 ^ ", "`GENERATOR` is not"),
        (opening("encode"), r"\1 __builtin_trap();", "the program stopped in `encode`"),
    ],
)
def test_an_edit_that_changes_an_answer_fails(tiny, pattern, replacement, symptom):
    edit(tiny, pattern, replacement)
    (result,) = check(tiny)
    assert result.status is Status.FAILED and symptom in result.detail


def test_what_is_missing_is_named(tiny, tmp_path, monkeypatch):
    monkeypatch.delenv("CC")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="C compiler is not installed"):
        list(check(tiny))
    with pytest.raises(InputError, match="`rustc` is not installed"):
        list(check(write(Request(CURVE, "rust"), tmp_path)))
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no generated code"):
        find_outputs(tmp_path / "empty")


def test_a_damaged_output_is_not_passed_over(tiny, tmp_path):
    write(Request(CURVE, prefix="whole"), tmp_path)
    edit(tiny, r'"prefix":"t', '"prefix":"T')
    for text in (tiny.source.read_text(), "int main(void);"):
        tiny.source.write_text(text)
        with pytest.raises(CheckError, match="manifest at its end is missing or damaged"):
            find_outputs(tmp_path)
    tiny.source.unlink()
    with pytest.raises(CheckError, match=r"tiny\.c is missing"):
        find_outputs(tmp_path)


def test_without_valgrind_nothing_passes_as_constant_time(tiny, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "valgrind" else which(name))
    _, *results = check(tiny, constant_time=True)
    assert len(results) == 4
    assert all(r.status is Status.NOT_CHECKED and "valgrind" in r.detail for r in results)


def test_a_path_that_the_cpu_lacks_is_not_checked(tiny, monkeypatch):
    monkeypatch.setattr(runner, "missing_features", lambda path: ["adx"])
    assert {result.status for result in check(tiny, constant_time=True)} == {Status.NOT_CHECKED}


@pytest.mark.parametrize(
    "leak",
    [
        "static volatile int seen; if (scalar[0] & 1) seen++;",
        "static volatile char t[256]; t[scalar[0]] = 1;",
    ],
)
def test_a_leak_fails(tiny, leak, require, monkeypatch):
    require("valgrind", header="valgrind/memcheck.h")
    monkeypatch.setattr(runner, "_C_TOOLCHAINS", runner._C_TOOLCHAINS[:1])
    edit(tiny, opening("mul_bytes"), rf"\1 {leak}")
    values, time = check(tiny, constant_time=True)
    assert values.status is Status.PASSED and time.status is Status.FAILED
    assert "a branch or an address in mul_bytes\n" in time.detail


@pytest.mark.parametrize("long_moves", [False, True])
def test_a_leak_in_rust_fails(long_moves, require, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_leaks", partial(runner._leaks, long_moves=long_moves))
    require("gcc", "rustc", "valgrind", header="valgrind/memcheck.h")
    generated = write(Request(CURVE, "rust", only=("mul_bytes",), limb_bits=32), tmp_path)
    leak = "core::hint::black_box(core::hint::black_box(&[0u8; 256])[usize::from(scalar[0])]);"
    edit(generated, r"(pub fn mul_bytes\([^{]*\{)", rf"\1 {leak}")
    assert [result.status for result in check(generated, True)] == [Status.PASSED, Status.FAILED]


def passes_in_constant_time(request, folder):
    results = list(check(write(request, folder), constant_time=True))
    runnable = [result for result in results if "this CPU lacks" not in result.detail]
    assert [result for result in runnable if result.status is not Status.PASSED] == []
    for result in runnable:
        if result.check == "constant time" and result.path == "vpclmul":
            assert "two PCLMULQDQ" in result.detail


@pytest.mark.parametrize("name", ["k163", "oef7"])
def test_default_algorithms_are_constant_time(name, require, tmp_path, monkeypatch):
    require("gcc", "clang", "valgrind", header="valgrind/memcheck.h")
    monkeypatch.setattr(runner, "_C_TOOLCHAINS", runner._C_TOOLCHAINS[-1:])
    passes_in_constant_time(Request(load_curve(name), only=("mul_bytes",)), tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("language", ["c", "rust"])
@pytest.mark.parametrize(
    "name", ["b233", "k283", "p256", "secp256k1", "t127-plus", "ss97", "oef7", "edwards25519"]
)
def test_every_function_is_constant_time_with_every_compiler(name, language, require, tmp_path):
    require("gcc", "clang", "rustc", "valgrind", header="valgrind/memcheck.h")
    passes_in_constant_time(Request(load_curve(name), language), tmp_path)
