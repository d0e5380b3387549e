"""The emitted code: its values, and the sequence of operations that it really runs."""

import re
import subprocess
from bisect import bisect
from itertools import takewhile
from operator import eq
from pathlib import Path
from random import Random

import pytest

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.errors import CheckError, InputError
from opgen.library.curves import load_curve
from opgen.library.plans import format_op_plan
from tests.codegen.algorithms.builds import CHECKED, QUICK, running, written
from tests.codegen.algorithms.test_papers_algorithms import (
    check_products,
    every_scalar,
    vector_cases,
)
from tests.search.atomic.packings import packed
from tests.search.atomic.thesis import LEFT_TO_RIGHT, TRIPLING, misprinted
from tests.tiny_curves import tiny_curve

full = pytest.mark.full


def saved(folder, text):
    (folder / "tables.op").write_text(text)
    return str(folder / "tables.op")


TABLES = {
    "thesis": lambda: LEFT_TO_RIGHT,
    "right-to-left": lambda: format_op_plan(packed("right-to-left").plan),
    "double-base": lambda: format_op_plan(packed("double-base", patterns=1, effort=10).plan),
}


@pytest.mark.every(3)
@pytest.mark.parametrize(
    ("tables", "language"), [("thesis", "c"), ("right-to-left", "rust"), ("double-base", "c")]
)
def test_every_scalar_of_a_tiny_curve(tables, language, require, tmp_path):
    require("gcc", "rustc")
    curve = tiny_curve(251, a4=-3)
    generated = written(
        curve, language, ["atomic"], tmp_path, plan=saved(tmp_path, TABLES[tables]())
    )
    with running(generated, CHECKED, tmp_path) as code:
        check_products(code, curve, every_scalar(curve))


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "plan", "language"),
    [
        ("b163", "binary", "c"),
        pytest.param("t127-plus", "ternary", "rust", marks=full),
        pytest.param("t127-minus", None, "c", marks=full),
        pytest.param("k163", None, "rust", marks=full),
        pytest.param("brainpoolp256r1", "left-to-right", "c", marks=full),
        pytest.param("secp256k1", "right-to-left", "c", marks=full),
        pytest.param("p256", "a-minus-3", "rust", marks=full),
        pytest.param("p384", "double-base", "c", marks=full),
        pytest.param("p256", "chevallier-mames", "c", marks=full),
        pytest.param("ss97", None, "c", marks=full),
    ],
)
def test_vectors(name, plan, language, reference, require, tmp_path):
    require("gcc", "rustc")
    curve = load_curve(name)
    with running(
        written(curve, language, ["atomic"], tmp_path, plan=plan), QUICK, tmp_path
    ) as code:
        check_products(code, curve, vector_cases(reference, curve))


def test_a_table_that_fails_the_checker_or_the_curve_gives_no_code(tmp_path):
    def attempt(curve, plan):
        generate(Request(load_curve(curve), "c", algorithms=("atomic",), plan=plan))

    with pytest.raises(CheckError, match="T6 is not"):
        attempt("p256", saved(tmp_path, misprinted(LEFT_TO_RIGHT, "y_P*T3", "T2*T3")))
    with pytest.raises(InputError, match="no scalar multiplication is made of"):
        attempt("p256", saved(tmp_path, TRIPLING))
    with pytest.raises(InputError, match="a = -3"):
        attempt("secp256k1", "a-minus-3")
    with pytest.raises(InputError, match="is for `binary` curves"):
        attempt("p256", "binary")


class Tracer:
    """Runs the code as gcc -O2 leaves it, and reports each basic block."""

    def __init__(self, curve, plan, folder):
        request = Request(curve, "c", algorithms=("atomic",), plan=plan, prefix="curve")
        for name, text in generate(request).files.items():
            (folder / name).write_text(text)
        self.curve, self.program = curve, folder / "trace"
        harness = Path(__file__).with_name("trace.c")
        for command in (
            ["gcc", "-O2", "-fno-pie", "-fsanitize-coverage=trace-pc", "-c", "curve.c"],
            ["gcc", "-no-pie", "-I.", harness, "curve.o", "-o", self.program],
        ):
            subprocess.run(command, cwd=folder, check=True)
        listing = subprocess.check_output(["nm", "-n", self.program], text=True)
        self._symbols = [(int(a, 16), n) for a, n in re.findall(r"(\w{16}) [tT] (\S+)", listing)]

    def blocks(self, algorithm, k):
        """Each with its function's name, and without those that only recode the scalar."""
        data = (encode_scalar(self.curve, k), encode_point(self.curve, self.curve.generator))
        output = subprocess.check_output([self.program, algorithm, *(x.hex() for x in data)])
        addresses = [int(line, 16) for line in output.split()]
        names = {x: self._symbols[bisect(self._symbols, (x,)) - 1][1] for x in set(addresses)}
        return [(x, names[x]) for x in addresses if not re.search("recode|_int[0-9]", names[x])]


def differ_only_in_length(first, second):
    def common_start(a, b):
        return len(list(takewhile(bool, map(eq, a, b))))

    ends = common_start(first, second) + common_start(first[::-1], second[::-1])
    return ends >= min(len(first), len(second))


def slot_types(blocks):
    entries = {name: address for address, name in sorted(set(blocks), reverse=True)}
    calls = (name for address, name in blocks if address == entries[name])
    return "".join(re.findall(r"atomic_slot_([a-z])", " ".join(calls))).upper()


@pytest.mark.parametrize("name", ["left-to-right", pytest.param("right-to-left", marks=full)])
def test_the_compiled_code_runs_the_same_operations_for_every_scalar(name, require, tmp_path):
    require("gcc", "nm")
    plan = (packed(name, patterns=1) if name == "left-to-right" else packed(name)).plan
    tracer = Tracer(load_curve("p256"), saved(tmp_path, format_op_plan(plan)), tmp_path)
    scalars = [Random(seed).getrandbits(bits) for seed, bits in enumerate([60, 60, 61, 64])]
    atomic = [tracer.blocks("atomic", k) for k in [*scalars, 2**60, 2**60 - 1]]
    cycle = "".join(plan.patterns)
    for blocks in atomic:
        types = slot_types(blocks)
        assert len(types) > 50 * len(plan.patterns[0])
        assert (cycle * len(types)).startswith(types)
        assert differ_only_in_length(atomic[0], blocks)
    assert not differ_only_in_length(*(tracer.blocks("plain", k) for k in scalars[:2]))
