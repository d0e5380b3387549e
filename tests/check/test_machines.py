"""One curve of each family on ARM and RISC-V: right answers, and equal traces across secrets."""

import re
from dataclasses import replace

import pytest

from opgen.bench.footprint import measure
from opgen.check.driver import started
from opgen.check.runner import Status
from opgen.check.toolchains import default_toolchain
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from tests.check.machines import MACHINES, full
from tests.codegen import test_vectors
from tests.generated import run, vectors, write

FAMILIES = ["p256", "k163", "ss47", "oef7"]
AARCH64 = MACHINES["aarch64"]
KERNELS = ("fe_mul", "fe_square", "fe_add", "fe_sub", "fe_inverse")


def passes(results):
    assert {result.status for result in results} == {Status.PASSED}, results
    return list(dict.fromkeys(result.path for result in results))


@pytest.mark.full
@pytest.mark.parametrize("language", ["c", "rust"])
@pytest.mark.parametrize("machine", ["m0", "m4", "rv32", "aarch64"])
@pytest.mark.parametrize("name", FAMILIES)
def test_traces_are_equal(name, machine, language, require, tmp_path, monkeypatch):
    MACHINES[machine].choose(monkeypatch, require, language)
    request = Request(load_curve(name), language, limb_bits=64 if machine == "aarch64" else 32)
    passes(MACHINES[machine].check(write(request, tmp_path)))


def test_only_the_declassified_bit_decides_a_branch(require, tmp_path, monkeypatch):
    """Given the chance, LLVM compares the bytes with p a word at a time."""
    MACHINES["m4"].choose(monkeypatch, require, "rust")
    request = Request(load_curve("p256"), "rust", limb_bits=32, only=("fe_from_bytes",))
    passes(MACHINES["m4"].check(write(request, tmp_path)))


def test_cortex_m0_leaks_through_libgcc_and_not_without_it(require, tmp_path, monkeypatch):
    m0 = MACHINES["m0"]
    m0.choose(monkeypatch, require)
    generated = write(Request(load_curve("p256"), limb_bits=32, only=("fe_mul",)), tmp_path)
    passes(m0.check(generated))
    monkeypatch.setenv("CFLAGS", "-Os -U__thumb__")  # the wide product, as in the first release
    values, time = m0.check(generated)
    assert (values.status, time.status) == (Status.PASSED, Status.FAILED)
    assert re.search("the branches differ, first in `__(aeabi_lmul|muldi3)`", time.detail)


@pytest.mark.parametrize(
    ("name", "language", "tuned"),
    [
        ("k163", "c", "pmull"),
        full("k163", "rust", "pmull"),
        *(full("ss47", language, "neon") for language in ("c", "rust")),
        *(full("p521", language, "umulh") for language in ("c", "rust")),
    ],
)
def test_aarch64_dispatches(name, language, tuned, require, tmp_path, monkeypatch):
    AARCH64.choose(monkeypatch, require, language, "-O1")
    generated = write(Request(load_curve(name), language, only=KERNELS, dispatch=True), tmp_path)
    results = AARCH64.check(generated)
    assert passes(results)[:2] == [tuned, "portable"]
    assert tuned != "pmull" or "this CPU takes pmull" in results[-2].detail


@pytest.mark.full
@pytest.mark.parametrize("language", ["c", "rust"])
@pytest.mark.parametrize("name", test_vectors.CURVES)
def test_vectors_on_aarch64(name, language, reference, require, tmp_path, monkeypatch):
    AARCH64.choose(monkeypatch, require, language, "-O1")
    generated, data = write(Request(load_curve(name), language), tmp_path), vectors(reference, name)
    toolchain = replace(default_toolchain(language), emulator=(AARCH64.emulator,))
    paths = generated.manifest.paths
    path = next(x for x in paths if not x.target or x.target.architecture == "aarch64")
    with started(generated, path, toolchain) as code:
        test_vectors.passes_field_vectors(code, data["field_ops"])
        test_vectors.passes_point_vectors(code, data)
        test_vectors.passes_nist_vectors(code, reference)


@pytest.mark.full
def test_pmull_takes_an_eighth_of_the_instructions(require, tmp_path, monkeypatch):
    AARCH64.choose(monkeypatch, require, level="-O2")
    generated = write(Request(load_curve("b233"), only=("mul_bytes",)), tmp_path)
    counts = {x.path: x.results[0].instructions for x in measure(generated, [AARCH64.emulator])}
    assert 8 * counts["pmull"] <= counts["portable"]


@pytest.mark.full
@pytest.mark.parametrize("name", FAMILIES[:3])
def test_apples_assembler_reads_it(name, require, tmp_path):
    require("clang")
    source = write(Request(load_curve(name), only=KERNELS, dispatch=True), tmp_path).source
    flags = ["--target=arm64-apple-macos11", "-ffreestanding", "-O2", "-Wall", "-Werror"]
    run("clang", *flags, "-c", source, "-o", tmp_path / "code.o")
