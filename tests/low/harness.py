"""Compiles exports of the low-level form as C or Rust, and calls them from Python.

    with Compiled(units, path, "clang", tmp_path) as program:
        program.call("mul", a, b)

Words are ints, and arrays and structs are tuples. The toolchains are the keys of TOOLCHAINS.
"""

import ctypes
import subprocess
from functools import cache
from pathlib import Path

import pytest

from opgen.backends import c_bodies, print_c, print_rust, rust_bodies
from opgen.backends.emulation import Emulation
from opgen.check.toolchains import missing_features
from opgen.low import PORTABLE, Array, Failure, Struct, Word, size
from opgen.low.tree import Function, returns_directly
from opgen.low.types import Vector, is_aggregate, part_types
from tests.conftest import missing

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
TOOLCHAINS = {
    "gcc": ["gcc", "-std=c11", "-O2", *STRICT],
    "clang": ["clang", "-std=c11", "-O2", *STRICT],
    "g++": ["g++", "-x", "c++", "-O0", *STRICT],
    "sanitizers": ["gcc", "-std=c11", "-O0", *STRICT, *SANITIZE],
    "no-int128": ["gcc", "-std=c11", "-O1", "-U__SIZEOF_INT128__", *STRICT],
    "rust": ["rustc", "--edition=2021", "-Dwarnings"],
    "rust-release": ["rustc", "--edition=2024", "-Dwarnings", "-Copt-level=2"],
}
AARCH64 = "aarch64-unknown-linux-gnu"
CROSS = {
    "aarch64-gcc": ["aarch64-linux-gnu-gcc", "-static", "-std=c11", "-O2", *STRICT],
    "aarch64-gcc-debug": ["aarch64-linux-gnu-gcc", "-static", "-std=c11", "-O0", *STRICT],
    "aarch64-clang": ["clang", "--target=aarch64-linux-gnu", "-static", "-std=c11", "-O2", *STRICT],
    "aarch64-rust": [*TOOLCHAINS["rust"], f"--target={AARCH64}", "-Clinker=aarch64-linux-gnu-gcc"],
}
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
SLOT = 1 << 16
TIGER_LAKE = Path(__file__).parents[2] / "tools/tigerlake/run"

C_DRIVER = """
#include <stdio.h>
#include "unit.c"
static uint64_t slots[16][SLOT / 8] __attribute__((aligned(64)));
static void *slot[16];
static void take(int i, size_t n) { if (fread(slot[i], 1, n, stdin) != n) slots[0][0] = 0; }
int main(void) {
    unsigned char head[17];
    while (fread(head, 1, 17, stdin) == 17) {
        int status = 0;
        for (int i = 0; i < 16; i++) slot[i] = slots[head[i + 1]];
        switch (head[0]) { CASES }
        putchar(status);
        fflush(stdout);
    }
    return 0;
}
"""

RUST_DRIVER = """
#![allow(unused)]
mod unit;
use std::io::{Read, Write};
use unit::*;
fn take<T>() -> T {
    let mut bytes = vec![0u8; size_of::<T>()];
    std::io::stdin().read_exact(&mut bytes).unwrap();
    unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
}
fn give<T>(x: &T) {
    let bytes = unsafe { std::slice::from_raw_parts((x as *const T).cast(), size_of::<T>()) };
    std::io::stdout().write_all(bytes).unwrap();
}
fn main() {
    let mut head = [0u8; 17];
    while std::io::stdin().read_exact(&mut head).is_ok() {
        let mut status = 0u8;
        match head[0] { CASES _ => {} }
        give(&status);
        std::io::stdout().flush().unwrap();
    }
}
"""


def run(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=cwd)
    assert result.returncode == 0, (result.stdout + result.stderr)[:6000]
    return result.stdout


def write_c(units, folder, prefix="p"):
    printed = print_c(units, prefix)
    Path(folder, "unit.c").write_text(f"{printed.declarations}\n{printed.definitions}")
    return printed


def write_rust(units, folder):
    printed = print_rust(units)
    Path(folder, "unit.rs").write_text(f"{printed.declarations}\n{printed.definitions}")
    return printed


def rust_flags(path):
    """With the path's own architecture as the target."""
    is_aarch64 = path.target and path.target.architecture == "aarch64"
    return [*path.rust_flags, *([f"--target={require_rust_target(AARCH64)}"] if is_aarch64 else [])]


@cache
def require_rust_target(name):
    if not Path(run("rustc", "--print=target-libdir", f"--target={name}").strip()).is_dir():
        missing(f"Rust's target {name} is not installed")
    return name


def lint_rust(units, folder, paths=()):
    """rustfmt, and clippy on every path, as a `no_std` library."""
    write_rust(units, folder)
    Path(folder, "lib.rs").write_text("#![no_std]\npub mod unit;\n")
    for edition in (2021, 2024):
        run("rustfmt", "--check", f"--edition={edition}", "unit.rs", cwd=folder)
    for path in paths or units:
        flags = ["--edition=2021", "--crate-type=lib", "--emit=metadata", "-Dwarnings"]
        run("clippy-driver", *flags, *rust_flags(path), "lib.rs", cwd=folder)


def require_cpu(path):
    if missing_features(path):
        pytest.skip(f"this CPU cannot run the {path.name} path")


def _as_lanes(of):
    return of.lanes if isinstance(of, Vector) else of


@cache
def _layout(of):
    of = _as_lanes(of)
    if isinstance(of, Array):
        return _layout(of.element) * of.length
    if isinstance(of, Struct):
        fields = [(f"m{i}", _layout(part)) for i, part in enumerate(part_types(of))]
        return type(of.name, (ctypes.Structure,), {"_fields_": fields})
    if of is size:
        return ctypes.c_size_t
    return getattr(ctypes, f"c_{'' if of.signed else 'u'}int{max(of.bits, 8)}")


def _packed(of, data):
    of = _as_lanes(of)
    if isinstance(of, Word):
        return data
    return _layout(of)(*(_packed(t, part) for t, part in zip(part_types(of), data, strict=True)))


def _unpacked(of, raw):
    of = _as_lanes(of)
    if isinstance(of, Word):
        return getattr(raw, "value", raw)
    parts = raw if isinstance(of, Array) else [getattr(raw, name) for name, _ in raw._fields_]
    return tuple(map(_unpacked, part_types(of), parts))


def _c_case(function, names):
    def at(i, of, pointer):
        if isinstance(of, Array):
            inner = c_bodies.declarator(of.element, "(*)", names)
            return f"({'const ' * (i >= count)}{inner})slot[{i}]"
        return f"{'' if pointer else '*'}({c_bodies.type_name(of, names)} *)slot[{i}]"

    count, direct = len(function.results), returns_directly(function)
    inputs = [(count + i, p.type) for i, p in enumerate(function.parameters)]
    outputs = list(enumerate(function.results))
    arguments = [] if direct else [at(i, of, True) for i, of in outputs]
    arguments += [at(i, of, is_aggregate(of)) for i, of in inputs]
    left = f"{at(*outputs[0], False)} = " if direct else "status = " * function.fallible
    return "".join(
        [
            *(f"take({i}, {ctypes.sizeof(_layout(of))});" for i, of in inputs),
            f"{left}{names[function]}({', '.join(arguments)});",
            *(f"fwrite(slot[{i}], 1, {ctypes.sizeof(_layout(of))}, stdout);" for i, of in outputs),
        ]
    )


def _rust_case(function, names):
    arguments = [
        f"{'&' * is_aggregate(p.type)}take::<{rust_bodies.type_name(p.type, names)}>()"
        for p in function.parameters
    ]
    call = f"unit::{names[function]}({', '.join(arguments)})"
    if function.fallible:
        call += ".unwrap_or_else(|e| { status = e as u8 + 1; unsafe { std::mem::zeroed() } })"
    results = [f"r{i}" for i in range(len(function.results))]
    return f"let ({', '.join(results)}) = {call};" + "".join(f"give(&{r});" for r in results)


class Failed(Exception):
    """The called function failed; args[0] is its `Failure`."""


class Compiled:
    def __init__(self, units, path, toolchain, folder, flags=(), lacking=(), in_bochs=False):
        """Instructions of the `lacking` features are replaced by their meanings."""
        emulation = Emulation(path, lacking)
        native = emulation.native if lacking else path
        require_cpu(PORTABLE if in_bochs or toolchain in CROSS else native)
        self.is_rust = "rust" in toolchain
        printed = write_rust(units, folder) if self.is_rust else write_c(units, folder)
        if lacking:
            unit = Path(folder, "unit.rs" if self.is_rust else "unit.c")
            text = unit.read_text()
            unit.write_text(emulation.rust(text) if self.is_rust else emulation.c(text, "p"))
        exports = next(iter(units.values())).exports
        self.functions = {name: f for f, name in exports.items() if isinstance(f, Function)}
        case = _rust_case if self.is_rust else _c_case
        cases = [case(function, printed.names) for function in self.functions.values()]
        form = "{} => {{ {} }}\n" if self.is_rust else "case {}: {} break;\n"
        text = (RUST_DRIVER if self.is_rust else C_DRIVER).replace("SLOT", str(SLOT))
        source = Path(folder, "driver.rs" if self.is_rust else "driver.c")
        source.write_text(text.replace("CASES", "".join(form.format(*c) for c in enumerate(cases))))
        program = Path(folder, f"driver-{toolchain}-{path.name}")
        target = native.rust_flags if self.is_rust else native.c_flags
        static = ["-Ctarget-feature=+crt-static" if self.is_rust else "-static"] * in_bochs
        run(*(TOOLCHAINS | CROSS)[toolchain], *target, *static, *flags, source, "-o", program)
        command = [*[TIGER_LAKE] * in_bochs, *QEMU * (toolchain in CROSS), program]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def call(self, name, *arguments, slots=None):
        """`slots` gives each result and then each argument a buffer; equal numbers alias in C."""
        function = self.functions[name]
        request = bytes([list(self.functions).index(name), *(slots or range(16))]).ljust(17, b"\0")
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            raw = _packed(parameter.type, argument)
            request += bytes(_layout(parameter.type)(raw) if isinstance(raw, int) else raw)
        self._process.stdin.write(request)
        self._process.stdin.flush()
        replies = [self._read(ctypes.sizeof(_layout(of))) for of in function.results]
        if status := self._read(1)[0]:
            assert not any(b"".join(replies)), "a failure must zero the results"
            raise Failed(list(Failure)[status - 1])
        results = tuple(
            _unpacked(of, _layout(of).from_buffer_copy(reply))
            for of, reply in zip(function.results, replies, strict=True)
        )
        return results[0] if len(results) == 1 else results

    def _read(self, length):
        reply = self._process.stdout.read(length)
        assert len(reply) == length, "the program stopped"
        return reply

    def call_aliased(self, name, *arguments):
        """Calls it with each result in place of each argument too, and insists on one answer."""
        function, expected = self.functions[name], self.call(name, *arguments)
        count = len(function.results)
        for i, result in enumerate(() if self.is_rust else function.results):
            for j, parameter in enumerate(function.parameters):
                if parameter.type == result and is_aggregate(result):
                    slots = [count + j if k == i else k for k in range(16)]
                    assert self.call(name, *arguments, slots=slots) == expected, (name, i, j)
                    twins = [count + k for k, x in enumerate(arguments) if x == arguments[j]]
                    slots = [count + j if k in twins else slot for k, slot in enumerate(slots)]
                    assert self.call(name, *arguments, slots=slots) == expected, (name, i, twins)
        return expected
