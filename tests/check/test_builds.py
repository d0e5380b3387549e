"""`opgen check` builds with the user's compiler, and checks the path that it says it checks."""

import json
from dataclasses import replace
from functools import partial

import pytest

from opgen.check import runner
from opgen.check.runner import Status, check
from opgen.check.toolchains import c_compiler, machine_of, missing_features
from opgen.codegen.request import Request
from opgen.errors import InputError
from opgen.library.curves import load_curve
from opgen.low.targets import known_targets
from tests.check.edits import edit
from tests.generated import run, write


def products(name, language, folder):
    return write(Request(load_curve(name), language, only=("fe_mul",)), folder)


def statuses(generated, **options):
    return {result.path: result.status for result in check(generated, **options)}


def require_paths(generated):
    if missing := missing_features(generated.manifest.paths[0]):
        pytest.skip(f"this CPU lacks {', '.join(missing)}")


def test_flags_that_choose_a_faster_path_do_not_stand_in_for_the_others(
    require, tmp_path, monkeypatch
):
    require("gcc")
    monkeypatch.setenv("CC", "gcc -O0 -march=native")
    generated = products("p256", "c", tmp_path)
    require_paths(generated)
    edit(generated, r"#define p256_PATH_PORTABLE", r"\g<0>\n#error")
    assert statuses(generated) == {
        "adx": Status.PASSED,
        "umulh": Status.PASSED,
        "portable": Status.FAILED,
    }


def test_a_path_that_the_compiler_does_not_take_is_not_checked(require, tmp_path, opgen):
    """As an old rustc does, this one ignores a feature."""
    require("gcc", "rustc")
    require_paths(products("p256", "rust", tmp_path / "out"))
    rustc = tmp_path / "rustc"
    rustc.write_text('#!/bin/sh\nexec rustc "$@" -Ctarget-feature=-adx -Copt-level=0\n')
    rustc.chmod(0o755)
    result = opgen("check", tmp_path / "out", "--json", env={"RUSTC": str(rustc)})
    tuned, *_, portable = json.loads(result.stdout)["results"]
    assert (tuned["status"], portable["status"], result.returncode) == ("not checked", "passed", 3)
    assert "builds the portable path in its place" in tuned["detail"]


@pytest.mark.parametrize(
    ("name", "language", "features"),
    [
        ("ss47", "c", {"sse2"}),
        ("p256", "rust", {"sse2"}),
        *(
            pytest.param(name, language, features, marks=pytest.mark.full)
            for name in ("b163", "p256", "ss47")
            for language in ("c", "rust")
            for features in (set(), {"sse2", "ssse3", "pclmul"})
        ),
    ],
)
def test_a_path_that_the_cpu_lacks_runs_by_its_meanings(
    name, language, features, require, tmp_path, monkeypatch
):
    require("gcc", "rustc")
    monkeypatch.setenv("CFLAGS", "-O0")
    monkeypatch.setenv("RUSTFLAGS", "-Copt-level=0")
    older = partial(replace, features=frozenset(features))
    monkeypatch.setattr(runner, "machine_of", lambda toolchain: older(machine_of(toolchain)))
    results = list(check(products(name, language, tmp_path)))
    assert {result.status for result in results} == {Status.PASSED}, results
    assert "which this CPU lacks" in results[0].detail


def test_detection_agrees_with_the_compilers_own(require):
    require("gcc")
    machine = machine_of(c_compiler())
    macros = run("gcc", "-march=native", "-dM", "-E", "-x", "c", "/dev/null").split()
    features = known_targets()[machine.architecture].features
    assert machine.features == {name for name, each in features.items() if each.macro in macros}


def test_the_users_warnings_and_standard_apply_to_the_generated_code_alone(tiny, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-std=c99 -Wall -Wmissing-prototypes -Wunused-macros -Werror")
    assert "unused-macros" in next(check(tiny)).detail
    monkeypatch.setenv("CFLAGS", "-std=c99 -Wall -Wmissing-prototypes -Werror")
    assert statuses(tiny) == {"portable": Status.PASSED}


@pytest.mark.parametrize(
    ("variables", "emulator", "message"),
    [
        ({"CFLAGS": "-O2 '"}, (), r"cannot read \$CFLAGS: no closing quotation"),
        ({"CFLAGS": "-mno-such-flag"}, (), "cannot build a program"),
        ({}, ("no-such-emulator",), "the emulator `no-such-emulator` is not installed"),
        ({}, ("true",), "do not run under `true`"),
    ],
)
def test_a_toolchain_that_cannot_work_is_named(tiny, variables, emulator, message, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=message):
        statuses(tiny, emulator=emulator)


@pytest.mark.full
def test_a_cross_compiler_needs_an_emulator(require, tmp_path, opgen):
    require("aarch64-linux-gnu-gcc", "qemu-aarch64")
    products("b163", "c", tmp_path)
    env = {"CC": "aarch64-linux-gnu-gcc", "CFLAGS": "-O0"}
    result = opgen("check", tmp_path, env=env)
    assert result.returncode == 2 and "a cross compiler needs" in result.stderr
    env["CFLAGS"] += " -static"
    result = opgen("check", tmp_path, "--emulator", "qemu-aarch64", "--json", env=env)
    rows = [(entry["path"], entry["status"]) for entry in json.loads(result.stdout)["results"]]
    assert (rows, result.returncode) == ([("pmull", "passed"), ("portable", "passed")], 0)


@pytest.mark.full
@pytest.mark.parametrize("name", ["p256", "ss47", "oef7"])
def test_a_big_endian_machine_of_32_bits_is_checked(name, require, tmp_path, monkeypatch):
    require("powerpc-linux-gnu-gcc", "qemu-ppc")
    monkeypatch.setenv("CC", "powerpc-linux-gnu-gcc -O1 -static")
    (result,) = check(write(Request(load_curve(name)), tmp_path), emulator=["qemu-ppc"])
    assert result.status is Status.PASSED and "no " not in result.detail
