"""Programs in the low-level form mean the same in C, in Rust and in Python."""

import math
from itertools import product
from pathlib import Path

import pytest

from opgen.backends import print_c, print_rust
from opgen.low import (
    PORTABLE,
    Failure,
    define,
    i8,
    i16,
    i32,
    i64,
    let,
    link,
    load,
    table,
    u8,
    u16,
    u32,
    u64,
)
from opgen.low.targets import known_targets
from tests.low.harness import TOOLCHAINS, Compiled, Failed, lint_rust, run, write_c

WORDS = (u8, u16, u32, u64, i8, i16, i32, i64)
PLAIN = """pair_sum linear exchange euclid_vartime fibonacci classify search framed snapshot
    struct_snapshots weighted turned"""
NAMES = ["int", "fn", "λ", "lambda", "X'", "x", "x", "2P", "*/", "out", "SEVEN", "p_names", "NULL"]


NAMES += ["a name far longer than any line has room for" * 3] * 2


def with_awkward_names(x):
    for name in NAMES:
        x = let(name, x * 3 + table("SEVEN", u32, 7))
    return x


def sample_units():
    module = load(Path(__file__).with_name("samples.low"))
    exports = {name: getattr(module, name) for name in PLAIN.split()}
    exports |= {f"wrapping_{of}": module.wrapping.specialise(of) for of in WORDS}
    exports |= {f"carries_{of}": module.carries.specialise(of) for of in (u32, u64)}
    exports["names"] = define("names", {"self": u32}, with_awkward_names, doc="- a\n```\n    b \\")
    return {PORTABLE: link(exports)}


@pytest.fixture(scope="module", params=["clang", "g++", "sanitizers", "no-int128", "rust"])
def program(request, require, tmp_path_factory):
    require(TOOLCHAINS[request.param][0])
    with Compiled(sample_units(), PORTABLE, request.param, tmp_path_factory.mktemp("low")) as built:
        yield built


def test_structs_and_operators_under_every_aliasing(program):
    assert program.call_aliased("linear", (1, 2), (10, 20)) == (63, 126)
    assert program.call_aliased("exchange", (1, 2), (3, 4)) == ((4, 3), (1, 2))


def test_a_function_changes_its_callers_array_in_place(program):
    assert program.call("turned", ((1, 2), (10, 20))) == ((1, 2), (12, 20), (41, 2))


def test_loops_and_branches(program):
    assert program.call("euclid_vartime", 1071, 462) == math.gcd(1071, 462)
    assert [program.call("fibonacci", n) for n in (0, 1, 10)] == [0, 1, 55]
    kinds = {-6: -1, 3: -1, 11: 2, 0: 0, 5: 1, 4: 7, 41: 1, -2: 7}
    assert {n: program.call("classify", n) for n in kinds} == kinds
    assert [program.call("search", n) for n in (0, 99, 100, 9999)] == [0, 8, 10, 38]


def test_a_failure_passes_to_the_caller(program):
    assert program.call("framed", (1, 2, 3, 4)) == ((21, 0, 21, 2, 3, 0), 1)
    with pytest.raises(Failed) as failed:
        program.call("framed", (0, 2, 3, 4))
    assert failed.value.args == (Failure.NotOnCurve,)


def test_a_list_keeps_the_values_it_was_given(program):
    assert program.call("snapshot", 3) == 3 | 4 << 8 | 21 << 16 | 23 << 24
    assert program.call_aliased("struct_snapshots", (1, 2)) == (12, 24)


def test_only_a_needed_snapshot_is_printed():
    text = print_c(sample_units(), "p").definitions
    assert "twins" not in text
    assert "held0 = a" in text


def test_long_expressions_and_awkward_names(program):
    assert program.call("weighted", range(24), 0) == sum(i * (i + 1) for i in range(24))
    x = 1
    for _ in NAMES:
        x = 3 * x + 7
    assert program.call("names", 1) == x


def test_arithmetic_wraps(program):
    for of in WORDS:
        edges = [of.wrap(n) for n in (0, 1, -1, 1 << of.bits - 1, (1 << of.bits - 1) - 1)]
        for a, b in product(edges, repeat=2):
            exact = (a + b, a - b, a * b, -a, ~a << 3, of.wrap(5 - a) >> 1)
            assert program.call(f"wrapping_{of}", a, b) == tuple(map(of.wrap, exact))


def test_wide_products_and_carries(program):
    for of in (u32, u64):
        base = 1 << of.bits
        for a, b, c in product((0, 1, base // 2, base // 3, base - 1), repeat=3):
            exact = (a * b + 2 * c, a + b + c % 2, a - b - c % 2)
            halves = tuple(x for n in exact for x in (n % base, abs(n // base)))
            assert program.call(f"carries_{of}", a, b, c) == halves


def test_the_rust_is_clean(require, tmp_path):
    require("rustfmt", "clippy-driver")
    lint_rust(sample_units(), tmp_path)


def test_the_c_is_freestanding(require, tmp_path):
    require("clang")
    write_c(sample_units(), tmp_path)
    target = ["--target=thumbv7em-none-eabi", "-ffreestanding", "-fsyntax-only"]
    run(*TOOLCHAINS["clang"], *target, tmp_path / "unit.c")


def test_paths_share_what_they_have_in_common():
    def unit(step):
        helper = define("helper", {"x": u32}, lambda x: x + step)
        return link({"twice": define("twice", {"x": u32}, lambda x: helper(helper(x)))})

    units = {known_targets()["x86_64"].path("tuned", "bmi2"): unit(1), PORTABLE: unit(2)}
    c, rust = print_c(units, "p").definitions, print_rust(units).definitions
    assert (c.count("p_twice(uint32_t x)\n{"), c.count("p_helper(uint32_t x)\n{")) == (1, 2)
    assert (rust.count("fn twice("), rust.count("fn helper(")) == (1, 2)
