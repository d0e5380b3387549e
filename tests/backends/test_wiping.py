"""After a call of code made with `--wipe`, the stack holds nothing that depends on the arguments.

Each function is called twice with different arguments. The stack below the caller is painted before
each call and copied after it, and the copies are searched and compared here.
"""

import subprocess
from functools import cache
from itertools import product
from random import Random

import pytest

from opgen.algebra.encoding import encode_point
from opgen.check.toolchains import missing_features
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.errors import InputError
from opgen.kernels.wide.x86 import IFMA
from opgen.library.curves import load_curve
from tests.generated import STRICT, run

STACK = 1 << 19
SLOT = 1024  # bytes for one argument or result
SLOTS = 8
WORDS = ("u32", "u64")

C_HOST = """
#include <stdio.h>
#include "ec.h"

static _Alignas(64) unsigned char slots[%(slots)d][%(slot)d], copy[%(stack)d];

/* Copies the stack, and paints it for the next time. */
__attribute__((noinline)) static void exchange(void) {
    volatile unsigned char below[%(stack)d];
    for (size_t i = 0; i < sizeof below; i++) { copy[i] = below[i]; below[i] = 0xa5; }
}

static void (*volatile call)(void);
%(functions)s

int main(void) {
    void (*const all[])(void) = {%(names)s};
    for (size_t i = 0; fread(slots, sizeof slots, 1, stdin); i++) {
        call = all[i / 2];
        exchange(); call(); exchange();
        fwrite(slots, sizeof slots, 1, stdout);
        fwrite(copy, sizeof copy, 1, stdout);
    }
}
"""
RUST_HOST = """
mod ec;
use std::hint::black_box;
use std::io::{stdin, stdout, Read, Write};

#[repr(align(64))]
struct Slots([[u8; %(slot)d]; %(slots)d]);
static mut SLOTS: Slots = Slots([[0; %(slot)d]; %(slots)d]);
static mut COPY: [u64; %(stack)d / 8] = [0; %(stack)d / 8];

#[inline(never)]
unsafe fn exchange() {
    let mut below = core::mem::MaybeUninit::<[u64; %(stack)d / 8]>::uninit();
    let start = black_box(&raw mut below) as *mut u64;
    for i in 0..COPY.len() {
        COPY[i] = start.add(i).read_volatile();
        start.add(i).write_volatile(0xa5a5a5a5a5a5a5a5);
    }
}

/// The result stays in this frame, which is the host's.
#[inline(never)]
unsafe fn observe<R>(call: impl Fn() -> R) {
    exchange();
    let result = call();
    exchange();
    SLOTS.0[0][..size_of::<R>()].copy_from_slice(
        std::slice::from_raw_parts((&raw const result).cast(), size_of::<R>()));
}

fn main() { unsafe {
    let all: &[fn()] = &[%(functions)s];
    for call in all.iter().flat_map(|call| [call, call]) {
        stdin().read_exact(SLOTS.0.as_flattened_mut()).unwrap();
        call();
        stdout().write_all(SLOTS.0.as_flattened()).unwrap();
        stdout().write_all(COPY.align_to::<u8>().1).unwrap();
    }
} }
"""


def c_host(functions):
    calls = []
    for name, x in functions.items():
        is_direct = x.results in (["u32"], ["u64"]) and not x.fallible
        types = x.parameters if is_direct else x.results + x.parameters
        first = 0 if is_direct else -len(x.results)
        words = [
            "1" if of in WORDS else f"(void *)slots[{(n + first + 1) % SLOTS}]"
            for n, of in enumerate(types)
        ]
        calls.append(f"static void call_{name}(void) {{ {x.symbol}({', '.join(words)}); }}")
    return {"functions": "\n".join(calls), "names": ", ".join(f"call_{x}" for x in functions)}


def rust_host(functions):
    calls = []
    for x in functions.values():
        slots = enumerate(x.parameters, 1)
        words = ["1" if of in WORDS else f"&*SLOTS.0[{n}].as_ptr().cast()" for n, of in slots]
        kinds = ", ".join(of if of in WORDS else "&'static _" for of in x.parameters)
        pointer = f"black_box(ec::{x.symbol} as fn({kinds}) -> _)"
        calls.append(f"|| observe(|| {pointer}({', '.join(words)}))")
    return {"functions": ",\n".join(calls)}


def arguments(curve, signature, rng):
    """Slot 0 is for the result. Encoded points are valid, and everything else is random words."""
    slots = [bytes(SLOT)]
    for of in signature.parameters:
        data = encode_point(curve, curve.group.multiply(rng.randrange(2, 1000), curve.generator))
        if of != ["u8", len(data)]:
            data = b"\0\0" + rng.randbytes(SLOT - 2)
        slots.append(data.ljust(SLOT, b"\0"))
    return b"".join(slots).ljust(SLOTS * SLOT, b"\0")


@cache
def output_for(name, lang, **options):
    return generate(Request(load_curve(name), lang, "ec", **options))


def observed(output, compiler, path, folder):
    """For each function, its two runs: the slots after the call, and the stack."""
    manifest, rng = output.manifest, Random(1)
    # The host's own registers, which a callee saves, settle during its first calls.
    functions = {"first": next(iter(manifest.functions.values()))} | manifest.functions
    path = [x for x in manifest.paths if x != IFMA or not missing_features(x)][path]
    if missing := missing_features(path):
        pytest.skip(f"this CPU lacks {', '.join(missing)}")
    for name, text in output.files.items():
        (folder / name).write_text(text)
    sizes = {"stack": STACK, "slot": SLOT, "slots": SLOTS}
    if manifest.language == "c":
        (folder / "host.c").write_text(C_HOST % (sizes | c_host(functions)))
        run("gcc", "-O1", "-w", "-c", "host.c", cwd=folder)
        run(*compiler, *STRICT, *path.c_flags, "ec.c", "host.o", "-o", "host", cwd=folder)
    else:
        (folder / "host.rs").write_text(RUST_HOST % (sizes | rust_host(functions)))
        run(*compiler, "--edition=2021", "-Awarnings", *path.rust_flags, "host.rs", cwd=folder)
    given = b"".join(arguments(manifest.curve, x, rng) for x in functions.values() for _ in "12")
    printed = subprocess.run(folder / "host", input=given, capture_output=True, check=True).stdout
    step = SLOTS * SLOT + STACK
    runs = [
        (printed[n : n + SLOTS * SLOT], printed[n + SLOTS * SLOT : n + step])
        for n in range(0, len(printed), step)
    ]
    return dict(zip(manifest.functions, zip(runs[2::2], runs[3::2], strict=True), strict=True))


def differing_words(first, second):
    """Small numbers are left out: the host's own counters, and results such as a flag."""
    pairs = zip(memoryview(first).cast("Q"), memoryview(second).cast("Q"), strict=True)
    return (
        []
        if first == second
        else [(n, a, b) for n, (a, b) in enumerate(pairs) if a != b and abs(a - b) >= 256]
    )


def secrets_found(slots, stack):
    """Eight bytes of the scalar or of the product's x, in either order."""
    secrets = [slots[SLOT + 2 : SLOT + 21], slots[2:21]]
    pieces = [secret[n : n + 8] for secret in secrets for n in range(len(secret) - 7)]
    return [piece for piece in pieces if piece in stack or piece[::-1] in stack]


@pytest.mark.every(2)
@pytest.mark.parametrize(("lang", "compiler"), [("c", "gcc -O2"), ("rust", "rustc -Copt-level=2")])
@pytest.mark.parametrize("wipe", [False, True])
def test_the_scalar_and_the_shared_secret_are_gone(lang, compiler, wipe, require, tmp_path):
    require("gcc", compiler.split()[0])
    output = output_for("k163", lang, wipe=wipe, only=("mul_bytes",))
    first, second = observed(output, compiler.split(), -1, tmp_path)["mul_bytes"]
    assert 4 in first[0][:2]  # the product was computed
    assert bool(secrets_found(*first)) == bool(differing_words(first[1], second[1])) == (not wipe)


BUILDS = [
    *(f"{name} -O{level}" for name in ("gcc", "clang") for level in "0s23"),
    "gcc -O2 -flto -fstack-protector-all",
    *(f"rustc -Copt-level={level}" for level in "0z3"),
]
CURVES = {
    "p256": {"features": ("scalars", "base", "mul-add", "ecdh")},
    "b233": {},
    "ss47": {"pairing": True},
    "oef7": {},
    "p384": {"limb_bits": 32},
}


@pytest.mark.parametrize(
    ("name", "path", "compiler"),
    [
        pytest.param(*case, marks=() if case == ("oef7", -1, "gcc -O0") else pytest.mark.full)
        for case in product(CURVES, (0, -1), BUILDS)
        if case[:2] not in (("oef7", 0), ("p384", 0))
    ],
)
def test_no_function_leaves_a_trace(name, path, compiler, require, tmp_path):
    require("gcc", compiler.split()[0])
    lang = "rust" if compiler.startswith("rustc") else "c"
    output = output_for(name, lang, wipe=True, **CURVES[name])
    runs = observed(output, compiler.split(), path, tmp_path)
    traces = {function: differing_words(a[1], b[1])[:3] for function, (a, b) in runs.items()}
    assert {function: words for function, words in traces.items() if words} == {}


def test_a_worker_thread_is_refused():
    with pytest.raises(InputError, match="cannot clear"):
        output_for("b163", "c", wipe=True, threads=True, algorithms=("parallel-halve",))
