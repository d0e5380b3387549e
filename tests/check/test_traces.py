"""`check` and `bench` under an emulator: bare-metal builds, and the comparison of traces."""

import json

import pytest

from opgen.check import traces
from opgen.check.runner import Status
from opgen.codegen.request import Request
from tests.check.edits import edit, opening
from tests.check.machines import MACHINES, full
from tests.generated import write
from tests.tiny_curves import tiny_curve

CURVE = tiny_curve(1021, 1, 4)
M4 = MACHINES["m4"]


@pytest.fixture
def products(tmp_path):
    return write(Request(CURVE, limb_bits=32, only=("mul_bytes",)), tmp_path)


@pytest.mark.parametrize(
    ("leak", "kind"),
    [
        ("static volatile int seen; for (int i = scalar[0] & 1; i; i--) seen++;", "branches"),
        ("static volatile char table[256]; (void)table[scalar[0]];", "addresses"),
    ],
)
def test_a_planted_leak_is_found_and_placed(products, leak, kind, monkeypatch, require):
    M4.choose(monkeypatch, require, level="-O0")
    edit(products, opening("mul_bytes"), rf"\1 {leak}")
    values, time = M4.check(products)
    assert (values.status, time.status) == (Status.PASSED, Status.FAILED)
    assert f"in mul_bytes the {kind} differ, first in `tiny_mul_bytes`" in time.detail


def test_blind_traces_pass_nothing(products, monkeypatch, require):
    M4.choose(monkeypatch, require, level="-O0")
    monkeypatch.setattr(traces.Tracer, "_last", lambda _: traces.Trace(10**7, 0, 0, 0, 0))
    _, time = M4.check(products)
    assert time.status is Status.NOT_CHECKED and "missed a planted leak" in time.detail


@pytest.mark.full
def test_an_emulator_that_cannot_trace_passes_nothing(products, monkeypatch, require, opgen):
    M4.choose(monkeypatch, require, level="-O0")
    emulator = "env -u QEMU_PLUGIN qemu-arm"
    result = opgen("check", products.source, "--emulator", emulator, "--constant-time")
    assert result.returncode == 3 and "gives no trace" in result.stdout


@pytest.mark.parametrize(
    ("machine", "language"),
    [
        full("m4-clang", "c"),
        full("rv32", "c"),
        full("m4", "rust"),
        full("rv32", "rust"),
        full("aarch64", "rust"),
    ],
)
def test_builds_with_and_without_libraries_run(machine, language, tmp_path, monkeypatch, require):
    MACHINES[machine].choose(monkeypatch, require, language)
    request = Request(CURVE, lang=language, limb_bits=32, only=("mul_bytes",))
    results = MACHINES[machine].check(write(request, tmp_path))
    assert [result.status for result in results] == [Status.PASSED] * 2, results


@pytest.mark.full
def test_bench_counts_what_an_edit_adds(products, monkeypatch, require, opgen):
    M4.choose(monkeypatch, require)

    def measured():
        result = opgen("bench", products.source, "--emulator", "qemu-arm", "--json")
        (row,) = json.loads(result.stdout)["results"]
        return row["code_bytes"], row["stack_bytes"], row["instructions"]

    def padded(count):
        room = rf"sub sp, #{count}\\n str r0, [sp]\\n add sp, #{count}"
        return rf'\1 __asm__ volatile(".rept {count}\\n nop\\n .endr\\n {room}");'

    original = products.source.read_text()
    edit(products, opening("mul_bytes"), padded(2048))
    before = measured()
    products.source.write_text(original)
    edit(products, opening("mul_bytes"), padded(3072))
    assert [b - a for a, b in zip(before, measured(), strict=True)] == [2048, 1024, 1024]
