"""`generate`, `check`, `bench`, `vendor` and `schedule` on Verilog, as a user runs them."""

import json
import subprocess

import pytest

from opgen import api
from opgen.api.commands.schedule import in_cycles
from opgen.api.options import CycleOptions, ScheduleOptions
from opgen.check.outputs import find_outputs
from opgen.errors import InputError
from opgen.flags import completed
from opgen.report.microcode import as_json
from tests.hardware.designs import assert_lint_is_clean

PROGRAMS = {
    2: """
program ghash(y, x, h) -> (z, next_h):
    characteristic 2
    z = (y + x)*h^3
    next_h = h^2 + 1
program roots(a, b) -> (c, d, e):
    characteristic 2
    c = sqrt(a)/b + trace(b)
    d = select(trace(a), a, b)
    e = 1
""",
    3: """
program norm(a, b, c) -> (n, inverse, root):
    characteristic 3
    n = a^3 - b^3 + c^3 - a*b*c
    inverse = -1/n
    root = cbrt(a) + trace(b)
program square_root(a) -> (b):
    characteristic 3
    b = sqrt(a^2)^2 + sqrt(a^4)
""",
}


def order(folder, p, modulus, **options):
    field = {"p": p, "m": modulus[0][0], "modulus": modulus}
    (folder / "f.json").write_text(json.dumps({"field": field}))
    (folder / "my.op").write_text(PROGRAMS[p])
    paths = {"field": str(folder / "f.json"), "inputs": (str(folder / "my.op"),)}
    return api.Order(lang="verilog", **paths | options)


def generated(folder, *field, **options):
    for name, text in api.generate(order(folder, *field, **options)).items():
        (folder / name).write_text(text)
    return find_outputs(folder)[0]


AES = (2, [[8, 1], [4, 1], [3, 1], [1, 1], [0, 1]])
DENSE = (2, [[e, 1] for e in range(10, -1, -1)])


@pytest.mark.parametrize(
    ("field", "digit"),
    [
        pytest.param(AES, 8, marks=pytest.mark.full),
        (DENSE, 3),
        ((2, [[2, 1], [1, 1], [0, 1]]), 1),
        ((3, [[4, 1], [3, 1], [2, 1], [1, 1], [0, 1]]), 3),
        ((3, [[5, 1], [4, 2], [0, 1]]), 2),
    ],
)
def test_programs_over_any_modulus(field, digit, require, tmp_path):
    require("iverilog", "verilator")
    assert_lint_is_clean(generated(tmp_path, *field, digit=digit, multipliers=2))
    results = api.check(tmp_path, constant_time=True)
    assert [(x.check, x.status) for x in results] == [
        ("values", "passed"),
        ("constant time", "passed"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("high << 4", "high << 5", "`ghash` on input 1 left"),
        ("done <= !reset && stops", "done <= 0", "done is 0"),
        ("begins = start && !busy;\n", "begins = start;\n", "cycles, and done"),
        ("endfunction", "endfunctio", "iverilog failed"),
    ],
)
def test_check_and_the_testbench_find_an_edit(old, new, cause, require, tmp_path):
    require("iverilog")
    source = generated(tmp_path, *AES).source
    bench = ["sh", "-c", "iverilog -g2005 f.v f_tb.v && vvp -n a.out"]
    assert b"PASS: 6 cases" in subprocess.check_output(bench, cwd=tmp_path)
    source.write_text(source.read_text().replace(old, new))
    (result,) = api.check(tmp_path)
    assert result.status == "failed" and cause in result.detail
    assert subprocess.run(bench, cwd=tmp_path, capture_output=True).returncode


def test_bench_counts_cells_and_cycles(opgen, require, tmp_path):
    require("iverilog", "yosys")
    text = generated(tmp_path, *AES, only=("ghash",)).source.read_text()
    (row,) = json.loads(opgen("bench", tmp_path, "--json").stdout)["results"]
    assert f"Cycles: {row['cycles']} for every input" in text
    assert f"Registers: {row['ram_bits'] // 8}." in text
    assert 24 < row["flip_flops"] < row["luts"] < 300 and 2 < row["depth"] < 10


def test_vendor_keeps_the_files(tmp_path):
    folder = tmp_path / "rtl"
    api.vendor(folder, order(tmp_path, *AES, digit=2))
    assert {path.name for path in folder.glob("*.v")} == {"f.v", "f_tb.v"}
    assert "digit = 2" in (folder / "opgen.toml").read_text()
    assert not api.vendor(folder, check=True).files
    (folder / "f_tb.v").write_text("")
    assert list(api.vendor(folder, check=True).files) == ["f_tb.v"]


@pytest.mark.full
def test_vendor_repeats_a_curves_choices(tmp_path):
    api.vendor(tmp_path, api.Order("ss17", "verilog"))
    assert not api.vendor(tmp_path, check=True).files


def test_a_header_stays_a_comment(require, tmp_path):
    require("iverilog", "verilator")
    (tmp_path / "top.txt").write_text("verilator nonsense\nsynthesis translate_off\r*/ `x \\\n")
    found = generated(tmp_path, *AES, header=str(tmp_path / "top.txt"))
    assert "// > synthesis translate_off" in found.source.read_text()
    assert_lint_is_clean(found)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"curve": "p256"}, "is a prime field"),
        ({"field": "2^255-19"}, "is a prime field"),
        ({"curve": "oef7"}, "is of characteristic"),
        ({"field": "b233"}, "nothing for the accelerator"),
        ({"curve": "b233", "digit": 234}, "233 coefficients"),
        ({"curve": "b233", "multipliers": 65}, "--multipliers"),
        ({"curve": "b233", "algorithms": ("wnaf",)}, "cannot run `wnaf`"),
        ({"curve": "b233", "wipe": True}, "`--wipe` is for C and Rust"),
        ({"curve": "b233", "prefix": "wire"}, "cannot name a Verilog module"),
        ({"curve": "b233", "only": ("eta_t",)}, "no operation `eta_t`"),
        ({"curve": "b233", "lang": "c", "digit": 4}, "`--digit` is for Verilog"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        api.generate(api.Order(**{"lang": "verilog"} | options))


def scheduled(name, multipliers=None, **clocked):
    options = completed(ScheduleOptions, {"multipliers": multipliers})
    return as_json(in_cycles(name, options, completed(CycleOptions, clocked)))


def test_schedule_moves_work_ahead(tmp_path):
    (tmp_path / "my.op").write_text(PROGRAMS[2])
    name, field = f"{tmp_path / 'my.op'}:ghash", {"field": "b233", "digit": 1}
    assert scheduled(name, 2, **field)["cycles"] > 2 * 233
    _, loop, _ = scheduled(name, 2, carry=["y=z", "h=next_h"], **field)["stages"]
    assert loop["ahead"] and 233 < loop["cycles"] < 250


@pytest.mark.parametrize(
    ("clocked", "cause"),
    [
        ({"digit": 3}, "cycles depend on the field"),
        ({"curve": "b163", "carry": ["P2"]}, "has no `=`"),
        ({"curve": "b163", "carry": ["P2=P9"]}, "`P9` is no output"),
        ({"curve": "b163", "carry": ["P2=X4"]}, "`P2` has 2 values"),
    ],
)
def test_schedule_refusals(clocked, cause):
    with pytest.raises(InputError, match=cause):
        scheduled("binary/xz/ladder-step", **clocked)
