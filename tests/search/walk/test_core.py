"""The native core: its arithmetic, its build, and its behaviour under sanitizers."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from opgen.errors import InputError
from opgen.search.walk import compiler, native
from opgen.search.walk.samples import fingerprint_fields

ROOT = Path(__file__).parents[3]
FIELDS = [field for p in (0, 2, 3) for field in fingerprint_fields(p)]
WIDTH, ROWS = 32, 64

WALKS = """
import sys
from opgen.ir.cost import CostModel
from opgen.library import format_op, library
from opgen.search.walk import Budget, native, walk
if sys.argv[1:]:
    native.library_path = lambda: sys.argv[1]
for name in (
    "shortw/jacobian/double",
    "shortw/jacobian/to-affine",
    "binary/lopez-dahab/double-textbook",
    "supersingular/projective/one-plus-mu-tau-textbook",
):
    start = library().formula(name)
    print(format_op(list(walk(start, CostModel.parse("", start.characteristic), Budget(160)))))
"""


@pytest.mark.parametrize("field", FIELDS, ids=repr)
def test_row_arithmetic_matches_the_reference_field(field):
    core, rng = ctypes.CDLL(str(compiler.library_path())), Random(1)
    handle = ctypes.c_void_p(native.native_field(field))
    edges = [field.zero, field.one, -field.one, field(field.size - 1)]

    def draw(count):
        return [
            rng.choice(edges) if rng.random() < 0.4 else field.random(rng) for _ in range(count)
        ]

    def inside(values):
        return native.words(core.field_import(handle, int(x)) for x in values)

    def outside(words):
        return [field(core.field_export(handle, word)) for word in words]

    out, factors, rows = inside(draw(WIDTH)), draw(ROWS), [draw(WIDTH) for _ in range(ROWS)]
    flat = inside(x for row in rows for x in row)
    core.lanes_combine(handle, out, inside(factors), flat, WIDTH, ROWS, WIDTH)
    columns = zip(*rows, strict=True)
    assert outside(out) == [sum(map(lambda c, x: c * x, factors, column)) for column in columns]
    for c, (a, b, x) in zip(factors, zip(rows, rows[1:], rows[2:], strict=False), strict=False):
        core.lanes_multiply_sub(handle, out, inside(a), inside(b), inside([c])[0], inside(x), WIDTH)
        assert outside(out) == [u * v - c * w for u, v, w in zip(a, b, x, strict=True)]
        assert not c or outside([core.inverse(handle, inside([c])[0])]) == [1 / c]


def walks(*library, **environment):
    command = [sys.executable, "-c", WALKS, *map(str, library)]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **environment}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count("formula ") >= 4
    return result.stdout


@pytest.mark.full
def test_a_plain_build_under_sanitizers_finds_the_same(require, tmp_path, monkeypatch):
    require("gcc")
    monkeypatch.setenv("CC", "gcc")
    checks = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    strict = ["-O1", "-DWALK_PORTABLE", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    compiler.compile_core(tmp_path / "core.so", [*checks, *strict])
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    checked = walks(tmp_path / "core.so", LD_PRELOAD=runtime, ASAN_OPTIONS="detect_leaks=0")
    assert checked == walks()


@pytest.mark.full
def test_clang_finds_the_same(require, tmp_path, monkeypatch):
    require("clang")
    monkeypatch.setenv("CC", "clang")
    compiler.compile_core(tmp_path / "core.so", ["-Wall", "-Wextra", "-Werror"])
    assert walks(tmp_path / "core.so") == walks()


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"PATH": "", "CC": ""}, "none was found(?s:.*)install gcc or clang"),
        ({"CC": "no-such-cc"}, "`no-such-cc` was not found"),
        ({"CC": "false"}, "could not compile"),
    ],
)
def test_a_failed_build_says_what_to_do(environment, message, tmp_path, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=message):
        compiler.compile_core(tmp_path / "core.so")
    assert not list(tmp_path.iterdir())
