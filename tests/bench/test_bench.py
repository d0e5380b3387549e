import json

import pytest

from benchmarks.papers import cyclic_window, thesis
from opgen import api
from opgen.bench.measure import applicable
from opgen.ir.cost import CostModel
from tests.tiny_curves import tiny_curve, write_curve


def results(process):
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)["results"]


@pytest.mark.every(3)
@pytest.mark.parametrize("language", ["c", "rust"])
def test_counts_are_those_of_the_formulas(language, opgen, require, tmp_path):
    require("gcc", "rustc")
    curve, formula = write_curve(tiny_curve(1009), tmp_path), "shortw/jacobian/add"
    options = ["--lang", language, "--cost", "S=1", "--algorithm", "wnaf", "-o", tmp_path / "out"]
    assert opgen("generate", formula, "--curve", curve, *options).returncode == 0
    rows = {r["name"]: r for r in results(opgen("bench", tmp_path, "--seconds", 0.001, "--json"))}
    assert [rows["jacobian_add"]["operations"][kind] for kind in "MSA"] == [12, 4, 6 + 1]  # 2*V
    assert rows["fe_inverse"]["operations"] == {"I": 1}
    assert rows["wnaf"]["operations"]["I"] == 1
    assert rows["wnaf"]["stack_bytes"] > rows["fe_mul"]["stack_bytes"]


@pytest.mark.every(2)
@pytest.mark.parametrize("command", ["generate", "vendor"])
def test_a_folder_is_counted_with_the_options_that_made_it(command, opgen, require, tmp_path):
    require("gcc")
    curve, folder = write_curve(tiny_curve(1009), tmp_path), tmp_path / "out"
    options = ["--curve", curve, "--prefix", "long" * 15, "--algorithm", "wnaf", "--window", 2]
    place = ["-o", folder] if command == "generate" else [folder]
    assert (
        opgen(
            command, *place, *options, "--limb-bits", 32, "--only", "mul_bytes_vartime"
        ).returncode
        == 0
    )
    (exact,) = api.bench(folder, seconds=0.001)
    assert exact.counts_are_exact and exact.results[0].operations["M"] > 20

    source = folder / f"{'long' * 15}.c"
    source.write_text(
        source.read_text().replace("\n#include", "\ntypedef int edited;\n#include", 1)
    )
    (inexact,) = api.bench(folder, seconds=0.001)
    assert not inexact.counts_are_exact
    assert inexact.results[0].operations == exact.results[0].operations


@pytest.mark.full
def test_algorithms_are_compared_on_a_curve(opgen, require, tmp_path):
    require("gcc")
    curve = tiny_curve(3, 5, a2=-1)
    assert {"fixed-window", "wnaf", "triple-and-add", "third-and-add"} < set(applicable(curve))
    options = ["--algorithm=wnaf", "--algorithm=parallel-third", "--seconds=.001", "--json"]
    process = opgen("bench", "--curve", write_curve(curve, tmp_path), *options)
    rows = {row["name"]: row for row in results(process)}
    assert "R" in rows["parallel-third"]["operations"] and "R" not in rows["wnaf"]["operations"]
    assert [name for name, row in rows.items() if row["worker_seconds"]] == ["parallel-third"]


@pytest.mark.parametrize("language", ["c", pytest.param("rust", marks=pytest.mark.full)])
def test_calibration_prints_what_the_cost_option_takes(language, opgen, require):
    require("gcc", "rustc")
    process = opgen("bench", "--calibrate", "--curve=b163", f"--lang={language}", "--seconds=.01")
    assert process.returncode == 0, process.stderr
    assert [weight[0] for weight in process.stdout.split(",")] == list("ISCANRTH")
    assert f"I={CostModel.parse(process.stdout, 2)['I']:g}," in process.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "nothing to measure"),
        ((".",), "no generated code"),
        ((".", "--curve", "p256"), "measured as it is"),
        (("--curve", "p256", "--seconds", "nan"), "cannot be nan"),
        (("--curve", "p256", "--algorithm", "tau-naf"), "Koblitz"),
    ],
)
def test_bad_input_is_explained(arguments, cause, opgen, tmp_path):
    process = opgen("bench", *arguments, cwd=tmp_path)
    assert process.returncode == 2 and cause in process.stderr


def test_the_example_of_the_thesis_costs_no_more_than_there(require):
    require("gcc")
    ((products, squares),) = thesis.counted("brainpoolp256r1", "S=1,D=1,A=0.05", [1739])
    assert 0 < products <= 67 and products + squares <= 67 + 50


def test_mean_matches_are_those_of_the_paper():
    agreeing = [row[1] for row in cyclic_window.table_2().rows]
    assert agreeing == ["23 of 24", "24 of 24", "24 of 24", "24 of 24"]
