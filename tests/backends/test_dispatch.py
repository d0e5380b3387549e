"""`--dispatch`: one build without flags takes the best path of whatever CPU runs it."""

import pytest

from opgen.check.build import DISPATCH
from opgen.check.driver import started
from opgen.check.runner import Status, check
from opgen.check.toolchains import Toolchain, fastest_path
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from tests.check.edits import edit
from tests.generated import run, write
from tests.tiny_curves import tiny_curve

FEW = ("fe_mul", "fe_add", "GENERATOR")
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")


def dispatching(folder, language="c", curve="ss17", **options):
    return write(Request(load_curve(curve), language, dispatch=True, **options), folder)


@pytest.mark.parametrize(
    "toolchain",
    [Toolchain("gcc", ("-O1", *STRICT)), Toolchain("rustc", ("-Copt-level=1",))],
    ids=str,
)
def test_the_cpu_takes_its_best_path(toolchain, require, tmp_path):
    require(toolchain.compiler)
    generated = dispatching(tmp_path, "c" if toolchain.compiler == "gcc" else "rust", only=FEW)
    field = generated.manifest.curve.field
    a, b = field(2**25), field(5**10)
    with started(generated, DISPATCH, toolchain) as code:
        assert code.path == f"dispatch {fastest_path(generated.manifest.paths).name}"
        assert code.call("fe_mul", a, b) == a * b


@pytest.mark.full
@pytest.mark.parametrize("language", ["c", "rust"])
@pytest.mark.parametrize(("cpu", "path"), [("core2duo", "portable"), ("Westmere", "pclmul")])
def test_older_cpus_meet_no_instruction_that_they_lack(language, cpu, path, require, tmp_path):
    require("qemu-x86_64", "rustc")
    generated = dispatching(tmp_path, language, "k163", only=("mul_bytes",))
    *_, last = check(generated, emulator=["qemu-x86_64", "-cpu", cpu])
    assert (last.path, last.status) == ("dispatch", Status.PASSED)
    assert f"this CPU takes {path}" in last.detail


@pytest.mark.full
@pytest.mark.parametrize("language", ["c", "rust"])
@pytest.mark.parametrize(("curve", "wipe"), [("ss47", False), ("secp256k1", True)])
def test_every_function_passes_on_every_path(language, curve, wipe, require, tmp_path):
    require("rustc", "clippy-driver")
    generated = dispatching(tmp_path, language, curve, wipe=wipe)
    results = list(check(generated))
    assert results[-1].path == "dispatch" and {x.status for x in results} == {Status.PASSED}
    if language == "rust":
        run("rustfmt", "--check", "--edition=2021", generated.source)
        flags = ["--crate-type=lib", "--emit=metadata", "-Dwarnings", f"--out-dir={tmp_path}"]
        run("clippy-driver", "--edition=2021", *flags, generated.source)
    else:
        run("clang++", "-xc++", "-fsyntax-only", *STRICT, generated.source)


@pytest.mark.full
def test_a_wrong_choice_fails_the_check(tmp_path):
    generated = dispatching(tmp_path, only=FEW)
    if not fastest_path(generated.manifest.paths).features:
        pytest.skip("this CPU has no tuned path")
    edit(generated, r"path = \w+_find_path\(\);", f"path = {len(generated.manifest.paths)};")
    *_, last = check(generated)
    assert last.status is Status.FAILED and "it takes the portable path" in last.detail


@pytest.mark.full
def test_one_path_needs_no_dispatch(tmp_path):
    request = Request(tiny_curve(1021, 1, 4), dispatch=True, limb_bits=32, only=("fe_add",))
    assert "DISPATCH" not in write(request, tmp_path).source.read_text()
