"""The output in other people's builds."""

import re

import pytest

from opgen.check.toolchains import fastest_path
from opgen.codegen.request import Request
from opgen.library.curves import curve_names, load_curve
from tests.generated import STRICT, compiled, passes_suites, run, start, write
from tests.low.harness import rust_flags
from tests.tiny_curves import tiny_curve

FAMILIES = ["k163", *(pytest.param(n, marks=pytest.mark.full) for n in ("p256", "ss97", "oef13"))]
TWO_OUTPUTS = """
#include "one.h"
#include "two.h"
int main(void)
{
    uint8_t scalar[ONE_SCALAR_BYTES] = {0}, point[one_POINT_BYTES], other[two_POINT_BYTES];
    scalar[sizeof scalar - 1] = 5;
    one_encode(point, &one_GENERATOR);
    two_encode(other, &two_GENERATOR);
    if (one_mul_bytes(point, scalar, point) || two_mul_bytes(other, scalar, other)) {
        return 1;
    }
    for (size_t i = 0; i < sizeof point; i++) {
        if (point[i] != other[i] || point[0] != 4) {
            return 2;
        }
    }
    return 0;
}
"""
OPERATORS = """
#[allow(dead_code)]
mod tiny;
use tiny::*;

fn main() -> Result<(), Error> {
    let g = point_from_affine(&decode(&encode(&GENERATOR))?);
    let three = point_to_affine(&(g + g + g + GENERATOR - g));
    assert_eq!(encode(&three), mul_bytes(&[3; SCALAR_BYTES], &encode(&GENERATOR))?);
    assert_eq!(point_is_neutral(&(g + -g)), 1);
    let x = GENERATOR.x;
    assert_eq!(fe_is_zero(&(x * x - fe_square(&x) + -(x - x))), 1);
    assert_eq!(decode(&[9; POINT_BYTES]).err(), Some(Error::NotCanonical));
    assert!(Error::NotOnCurve.to_string().contains("not on the curve"));
    Ok(())
}
"""


@pytest.mark.parametrize("name", FAMILIES)
def test_32_bit_limbs_are_right_and_build_freestanding_for_cortex_m(name, require, tmp_path):
    require("gcc", "clang", "nm")
    generated = write(Request(load_curve(name), limb_bits=32), tmp_path)
    assert [path.name for path in generated.manifest.paths] == ["portable"]
    with start(generated, "no-int128") as code:
        passes_suites(code)
    for target in ("thumbv7em-none-eabi", "thumbv6m-none-eabi"):
        flags = [f"--target={target}", "-ffreestanding", "-nostdlibinc", "-std=c11", "-Os"]
        run("clang", *flags, *STRICT, "-c", generated.source, "-o", tmp_path / "curve.o")
        for line in run("nm", tmp_path / "curve.o").splitlines():
            kind, symbol = line.split()[-2:]
            assert kind not in "bBdDC", f"{symbol} is a mutable global"
            assert kind != "U" or re.match(r"__aeabi_|mem(cpy|set)$", symbol), symbol


@pytest.mark.parametrize("name", ["p256", pytest.param("b233", marks=pytest.mark.full)])
def test_64_bit_limbs_need_no_int128(name, require, tmp_path):
    require("gcc")
    with compiled(Request(load_curve(name), only=("mul_bytes",)), tmp_path, "no-int128") as code:
        passes_suites(code)


@pytest.mark.full
@pytest.mark.parametrize("name", FAMILIES)
def test_it_is_also_c_plus_plus(name, require, tmp_path):
    require("g++")
    generated = write(Request(load_curve(name)), tmp_path)
    paths = generated.manifest.paths
    with start(generated, "c++", paths.index(fastest_path(paths))) as code:
        passes_suites(code)


@pytest.mark.full
def test_two_outputs_share_a_program_and_a_translation_unit(require, tmp_path):
    require("gcc", "nm")
    curve = load_curve("k163")
    for prefix in ("one", "two"):
        write(Request(curve, prefix=prefix), tmp_path)
    (tmp_path / "main.c").write_text(TWO_OUTPUTS)
    run("gcc", *STRICT, "-c", "one.c", cwd=tmp_path)
    symbols = run("nm", "--defined-only", "--format=just-symbols", "one.o", cwd=tmp_path).split()
    assert symbols and all(symbol.startswith("one_") for symbol in symbols)
    macros = re.findall(r"#define (\w+)", (tmp_path / "one.c").read_text())
    assert all(macro.lower().startswith("one_") for macro in macros)
    run("gcc", *STRICT, "main.c", "one.o", "two.c", "-o", "linked", cwd=tmp_path)
    run(tmp_path / "linked")
    (tmp_path / "all.c").write_text('#include "one.c"\n#include "two.c"\n#include "main.c"\n')
    run("gcc", *STRICT, "-mpclmul", "-fsyntax-only", "all.c", cwd=tmp_path)


def lint(request, folder):
    generated = write(request, folder)
    (folder / "lib.rs").write_text(f"#![no_std]\npub mod {generated.source.stem};\n")
    run("rustfmt", "--check", "--edition=2021", generated.source)
    flags = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "-Dwarnings"]
    for path in generated.manifest.paths:
        run("clippy-driver", *flags, *rust_flags(path), "lib.rs", cwd=folder)


@pytest.mark.every(2)
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in ("b163", "p256") else pytest.mark.full)
        for name in curve_names()
    ],
)
def test_rust_is_formatted_lint_free_and_no_std(name, require, tmp_path):
    require("rustfmt", "clippy-driver")
    lint(Request(load_curve(name), "rust"), tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("name", ["b233", "p256", "t127-plus", "oef13", "edwards25519"])
def test_rust_is_right_in_debug_builds(name, require, tmp_path):
    require("gcc", "rustc")
    with compiled(Request(load_curve(name), "rust"), tmp_path, "rust-debug", path=0) as code:
        passes_suites(code)


def test_rust_has_operators_and_results(require, tmp_path):
    require("rustc")
    write(Request(tiny_curve(2, 7, 2, a2=1), "rust", cost="I=1000"), tmp_path)
    (tmp_path / "main.rs").write_text(OPERATORS)
    run("rustc", "--edition=2021", "-Dwarnings", "main.rs", cwd=tmp_path)
    run(tmp_path / "main")
