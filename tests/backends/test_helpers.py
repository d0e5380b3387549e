"""Generated code calls no routine of a compiler's library, but to copy and clear memory."""

import re
from functools import cache, partial
from operator import lshift, mul, rshift
from random import Random

import pytest

from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from opgen.low import PORTABLE, define, i32, i64, link, mul_add, size, u32, u64
from opgen.low.evaluator import Evaluator
from tests.check.machines import full
from tests.generated import run, write
from tests.low.harness import Compiled, require_rust_target, write_c, write_rust
from tests.low.targets.test_meanings import drawn

COMPILERS = {
    "m0": "arm-none-eabi-gcc -mcpu=cortex-m0",
    "m0-clang": "clang --target=thumbv6m-none-eabi",
    "m23": "arm-none-eabi-gcc -mcpu=cortex-m23",
    "rv32i": "clang --target=riscv32 -march=rv32i",
    "wasm32": "clang --target=wasm32",
}
FAMILIES = ["p224", "k163", "ss47", "oef7"]


@cache
def units():
    exports = {}
    for of in (u32, i32, u64, i64):
        exports[f"times_{of}"] = define("f", {"a": of, "b": of}, mul)
        for shift in (lshift, rshift):
            body = partial(lambda apply, a, n: apply(a, n % a.type.bits), shift)
            exports[f"{shift.__name__}_{of}"] = define("f_vartime", {"a": of, "n": size}, body)
    for of in (u32, u64):
        exports[f"wide_{of}"] = define("f", dict.fromkeys("abcd", of), mul_add)
    return {PORTABLE: link({f"{name}_vartime": f for name, f in exports.items()})}


def helpers(*command, cwd):
    run(*command, "-o", "code.o", cwd=cwd)
    names = [line.split()[-1] for line in run("readelf", "-sW", cwd / "code.o").splitlines()
             if " UND " in line]  # fmt: skip
    return {name for name in names if not re.search("UND|mem|unwind|panic", name)}


@pytest.mark.parametrize(
    "flags", [(), ("-DOPGEN_NARROW_PRODUCTS",), ("-D__riscv", "-fsanitize=undefined")]
)
def test_products_and_shifts_from_halves_are_right(flags, require, tmp_path):
    require("gcc")
    rng, flags = Random(0), (*flags, "-fno-sanitize-recover=all")
    with Compiled(units(), PORTABLE, "no-int128", tmp_path, flags) as program:
        for name, function in program.functions.items():
            for _ in range(100):
                arguments = [drawn(parameter.type, rng) for parameter in function.parameters]
                assert program.call(name, *arguments) == Evaluator().call(function, *arguments)


@pytest.mark.parametrize("machine", ["m0", "m0-clang", "m23", "rv32i"])
def test_no_operator_is_a_call(machine, require, tmp_path):
    command = COMPILERS[machine].split()
    require(command[0], "readelf")
    write_c(units(), tmp_path)
    for level in ("-O0", "-Os", "-O3"):
        assert not helpers(*command, level, "-c", "unit.c", cwd=tmp_path)


@pytest.mark.parametrize("language", ["c", "rust"])
def test_cortex_m3_gets_no_long_product_by_its_option(language, require, tmp_path):
    require("arm-none-eabi-gcc", "rustc")
    if language == "c":
        write_c(units(), tmp_path)
        command = ["arm-none-eabi-gcc", "-mcpu=cortex-m3", "-O2", "-S", "unit.c"]
        option = "-DOPGEN_NARROW_PRODUCTS"
    else:
        write_rust(units(), tmp_path)
        (tmp_path / "lib.rs").write_text("#![no_std]\npub mod unit;\n")
        command = ["rustc", "--edition=2021", "--crate-type=lib", "-O", "-Clink-dead-code"]
        command += [f"--target={require_rust_target('thumbv7m-none-eabi')}", "--emit=asm", "lib.rs"]
        option = "--cfg=opgen_narrow_products"
    long_products = [
        re.findall(r"\b[us]m(?:ull|lal)\b", run(*command, *flags, "-o", "-", cwd=tmp_path))
        for flags in ([], [option])
    ]
    assert long_products[0] and not long_products[1]


@pytest.mark.full
@pytest.mark.parametrize("limb_bits", [32, 64])
@pytest.mark.parametrize("name", FAMILIES)
def test_no_curve_calls_a_helper_on_cortex_m0(name, limb_bits, require, tmp_path):
    require("arm-none-eabi-gcc", "clang", "readelf")
    source = write(Request(load_curve(name), limb_bits=limb_bits), tmp_path).source
    for machine, level in (("m0", "-Os"), ("m0-clang", "-O2")):
        assert not helpers(*COMPILERS[machine].split(), level, "-c", source, cwd=tmp_path)


@pytest.mark.parametrize("name", ["p224", *map(full, FAMILIES[1:])])
def test_webassembly_links_with_no_library(name, require, tmp_path):
    require("clang", "wasm-ld")
    source = write(Request(load_curve(name), only=("mul_bytes",)), tmp_path).source
    options = ["-O0", "-nostdlib", "-Wl,--no-entry,--export-all"]
    run(*COMPILERS["wasm32"].split(), *options, source, "-o", tmp_path / "code.wasm")
