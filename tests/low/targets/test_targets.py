"""A target is a data file, and paths are any set of alternatives."""

import re
from itertools import combinations
from pathlib import Path

import pytest

from opgen.backends import print_c
from opgen.backends.guards import rust_attributes
from opgen.errors import InputError
from opgen.low import PORTABLE, Struct, define, let, link, u32, u64
from opgen.low.evaluator import Evaluator
from opgen.low.targets import known_targets, read_target
from tests.low.harness import Compiled, lint_rust

TOY_FILE = Path(__file__).with_name("toy.toml")
TOY, X86 = read_target(TOY_FILE), known_targets()["x86_64"]
POLY = TOY.path("poly", "poly")
PATHS = [
    X86.path("both", "bmi2", "pclmul", "avx2"),
    POLY,
    X86.path("bmi2", "bmi2"),
    X86.path("pclmul", "pclmul"),
    PORTABLE,
]


def toy_units():
    def tuned(a):
        x, result = TOY.instruction("toy_load")(a, 0), let("result", u64[2]())
        TOY.instruction("toy_store")(result, 0, TOY.instruction("toy_product")(x, x, 1) ^ x)
        return result

    bodies = {POLY: tuned, PORTABLE: lambda a: a}
    return {path: link({"f": define("f", {"a": u64[2]}, body)}) for path, body in bodies.items()}


def test_a_toy_target_is_printed_and_evaluated():
    units = toy_units()
    text = print_c(units, "p").definitions
    assert "#if defined(__TOY__) && defined(__TOY_POLY__)\n#define p_PATH_POLY" in text
    assert "#include <toy.h>" in text
    assert "toy_product(" in text
    assert "x86" not in text
    (function,) = units[POLY].exports
    assert Evaluator().call(function, (3, 2**63 + 1)) == (2**63, 2**63)


@pytest.mark.parametrize("toolchain", ["gcc", "rust"])
def test_a_toy_target_runs_by_its_meanings(require, tmp_path, toolchain):
    require("gcc", "rustc")
    with Compiled(toy_units(), POLY, toolchain, tmp_path, lacking=TOY.features) as program:
        assert program.call("f", (3, 2**63 + 1)) == (2**63, 2**63)


@pytest.mark.parametrize("meaning", ["", 'meaning = "lanes.nor 2", ', 'meaning = "toy.xor 2", '])
def test_an_instruction_without_a_meaning_is_refused(tmp_path, meaning):
    file = tmp_path / "toy.toml"
    file.write_text(TOY_FILE.read_text().replace('meaning = "lanes.xor 2", ', meaning))
    with pytest.raises(InputError, match="`toy_xor` has no meaning"):
        read_target(file)


def test_a_path_must_be_reachable_and_have_its_instructions():
    tuned, portable = toy_units().values()
    with pytest.raises(InputError, match="no build would take the path poly"):
        print_c({TOY.path("plain", "vectors"): portable, POLY: tuned}, "p")
    with pytest.raises(InputError, match="uses `cpu_toy_product`, but lacks poly"):
        print_c({TOY.path("plain", "vectors"): tuned, PORTABLE: portable}, "p")


def test_rust_guards_hold_exactly_on_their_paths():
    def holds(attributes, facts):
        text = re.sub(r'target_\w+ = "(\w+)"', lambda test: str(test[1] in facts), attributes)
        names = {"all_": lambda *x: all(x), "any_": lambda *x: any(x), "cfg": bool}
        tests = re.findall(r"#\[(.*?)\]", re.sub(r"(all|any)\(", r"\1_(", text), re.DOTALL)
        return all(eval(test, names) for test in tests)

    x86 = [{"x86_64", *c} for n in range(4) for c in combinations(PATHS[0].rust_features, n)]
    for facts in [*x86, {"toy"}, {"toy", "poly"}, {"other", "bmi2"}]:
        taken = next(
            path
            for path in PATHS
            if not path.target or {path.target.architecture, *path.rust_features} <= facts
        )
        for some in (c for n in range(1, len(PATHS)) for c in combinations(PATHS, n)):
            assert holds("\n".join(rust_attributes(some, PATHS)), facts) == (taken in some)


def test_paths_share_code_in_any_pattern_and_differ_in_types(require, tmp_path):
    require("gcc", "rustc", "rustfmt", "clippy-driver")

    def unit(number):
        Inner = Struct("Inner", {"words": u32[1 + number % 2]})
        widened = define("widened", {"x": u32}, lambda x: Inner([x] * (1 + number % 2)))
        total = define("total", {"a": Inner}, lambda a: sum(a.words) + 10 * (number % 3))
        return link({"f": define("f", {"x": u32}, lambda x: total(widened(x)))})

    units = {path: unit(number) for number, path in enumerate(PATHS)}
    assert print_c(units, "p").definitions.count("} p_inner;") == 2
    for number, toolchain in [(0, "gcc"), (2, "rust"), (3, "gcc"), (3, "rust"), (4, "gcc")]:
        with Compiled(units, PATHS[number], toolchain, tmp_path) as program:
            assert program.call("f", 1) == 1 + number % 2 + 10 * (number % 3)
    lint_rust(units, tmp_path, [path for path in PATHS if path is not POLY])
