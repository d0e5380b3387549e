import csv
import json
import shutil

import pytest

from opgen.ir.cost import cost_as_written, cost_of
from opgen.library import parse
from opgen.library.formats import convert
from opgen.library.inputs import load_formula, read_inputs
from opgen.verify import verify

COLUMNS = {kind: kind for kind in "IMSC"} | {
    "Q": "pow4",
    "D": "param_mul",
    "A": "add",
    "K": "const_mul",
}


@pytest.fixture(scope="module")
def expected(reference):
    with (reference / "efd/expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return {str(reference / "efd" / row["path"].replace("/", "/data/", 1)): row for row in rows}


@pytest.fixture(scope="module")
def formulas(reference):
    return {found.path: found.formula() for found in read_inputs([reference / "efd"])}


def counts(row):
    return {kind: int(row[column]) for kind, column in COLUMNS.items()}


def test_every_formula_is_proved_and_unified_as_expected(opgen, reference, expected):
    result = opgen("verify", reference / "efd", "--json")
    results = {found["path"]: found for found in json.loads(result.stdout)["results"]}
    assert result.returncode == 0
    assert results.keys() == expected.keys()
    for path, row in expected.items():
        assert results[path]["verdict"] == "proved"
        assert row["unified"] in ("-", "yes" if results[path]["unified"] else "no"), path


def test_counts_as_written(formulas, expected):
    for path, formula in formulas.items():
        assert {kind: cost_as_written(formula)[kind] for kind in COLUMNS} == counts(expected[path])


def test_op3_files_count_the_same_or_get_a_located_error(reference, expected):
    broken = []
    for found in read_inputs((reference / "efd").glob("*/auto-code")):
        if isinstance(found.content, Exception):
            broken.append(found.name)
            assert found.content.location.text.startswith("error: not sure")
            continue
        row = expected[found.path.replace("auto-code", "data").removesuffix(".op3")]
        assert {kind: cost_as_written(found.content)[kind] for kind in COLUMNS} == counts(row)
    assert sorted(broken) == ["add-1986-cc"] * 3 + ["add-1986-cc-2"] * 3


@pytest.mark.every(5)
@pytest.mark.parametrize("part", range(5))
def test_every_format_reads_back(part, tmp_path, reference, formulas):
    shutil.copytree(reference / "efd", tmp_path / "efd", copy_function=shutil.copyfile)
    for folder in tmp_path.rglob("*"):
        folder.chmod(0o755)
    for index, (path, formula) in list(enumerate(formulas.items()))[part::5]:
        assert parse(convert([formula], "op")).formulas() == [formula]
        copy = tmp_path / path.removeprefix(f"{reference}/")
        for format_name, target in (("efd", copy), ("op3", copy.with_name(f"{copy.name}.op3"))):
            target.write_text(convert([formula], format_name))
            again = load_formula(target)
            assert cost_as_written(again) == cost_as_written(formula), path
            assert cost_of(again) == cost_of(formula), path
            assert index % 25 or verify(again, cases=False).is_proved


def test_a_scaling_must_scale(tmp_path, reference):
    shutil.copytree(reference / "efd/g1p/data/shortw", tmp_path / "g1p/data/shortw")
    folder = tmp_path / "g1p/data/shortw/jacobian/scaling"
    folder.chmod(0o755)
    (folder / "copy").write_text("compute X3 = X1\ncompute Y3 = Y1\ncompute Z3 = Z1\n")
    assert verify(load_formula(folder / "copy")).counterexample.statement == "Z3 = 1"


# Jacobi intersections, from Billet and Joye's law: three coordinates and two equations.
INTERSECTION = {
    "coordinates": """parameter a
coordinate s\ncoordinate c\ncoordinate d
satisfying s^2+c^2 = 1
satisfying a s^2+d^2 = 1
addition s = (c2 s1 d2+d1 s2 c1)/(c2^2+(d1 s2)^2)
addition c = (c2 c1-d1 s2 s1 d2)/(c2^2+(d1 s2)^2)
addition d = (d1 d2-a s1 c1 s2 c2)/(c2^2+(d1 s2)^2)
doubling s = 2 s1 c1 d1/(c1^2+(d1 s1)^2)
doubling c = (c1^2-(d1 s1)^2)/(c1^2+(d1 s1)^2)
doubling d = (d1^2-a (s1 c1)^2)/(c1^2+(d1 s1)^2)
negation s = -s1\nnegation c = c1\nnegation d = d1
""",
    "standard/variables": """variable S\nvariable C\nvariable D\nvariable Z
satisfying s = S/Z\nsatisfying c = C/Z\nsatisfying d = D/Z
""",
    "standard/doubling/good": """compute u = (C1 Z1)^2
compute v = (D1 S1)^2
compute S3 = 2 C1 Z1 D1 S1
compute C3 = u-v
compute D3 = 2 (D1 Z1)^2-u-v
compute Z3 = u+v
""",
    "standard/addition/good": """compute S3 = Z1 C2 S1 D2+D1 S2 C1 Z2
compute C3 = Z1 C2 C1 Z2-D1 S2 S1 D2
compute D3 = Z1 D1 Z2 D2-a S1 C1 S2 C2
compute Z3 = (Z1 C2)^2+(D1 S2)^2
""",
}


def test_a_model_with_three_coordinates_and_two_equations(tmp_path):
    root = tmp_path / "g1p/data/intersection"
    wrong = INTERSECTION["standard/doubling/good"].replace("-u-v", "-u+v")
    for name, text in {**INTERSECTION, "standard/doubling/wrong": wrong}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    addition, doubling, mutant = (verify(found.formula()) for found in read_inputs([tmp_path]))
    assert addition.is_unified and addition.handles("opposite") and doubling.is_proved
    assert mutant.counterexample.statement == "d3 = D3/Z3"
