"""What users stored with the first release opens. Never regenerate `stored.tar.gz`."""

import gzip
import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from opgen import api
from opgen.library import parse
from opgen.library.plans import load_plan
from tests.test_docs import blocks

CURVES = "k163 b163 ss17 oef7 t127-minus secp256k1"
LARGE = ["generated", *(f"algorithms-{name}" for name in CURVES.split())]


@pytest.mark.parametrize("step", [20, pytest.param(1, marks=pytest.mark.full)])
def test_formula_files_read_and_are_proved(stored, step):
    folders = [
        x for x in (stored / "formulas").iterdir() if x.name not in ("curves", "models", "plans")
    ]
    formulas = api.load_formulas(folders)
    assert len(formulas) > 150
    assert [x.name for x in formulas[::step] if not api.verify(x).is_proved] == []


def test_a_campaign_of_format_1_opens_and_goes_on(tmp_path):
    """It has an input, a claim, two cost models and two rounds. Never regenerate it."""
    packed = Path(__file__).with_name("campaign-1.sqlite.gz").read_bytes()
    (tmp_path / "campaign.sqlite").write_bytes(gzip.decompress(packed))
    run = api.campaign(tmp_path)
    assert (run.done, run.total) == (8, 8)
    assert [x.price for x in run.results] == [3.4, 6.2, 1.6, 2.65]
    assert "from the claim alone" in api.report([tmp_path]).html
    assert api.campaign(tmp_path, rounds=1, moves=0, cost=["thesis"], workers=1).done == 2


def test_models_plans_and_the_manuals_examples_read(stored):
    for path in stored.glob("formulas/models/*.op"):
        assert parse(path.read_text(), str(path)).scope.definitions
    for path in stored.glob("formulas/plans/*.op"):
        assert load_plan(path).operations
    for page in stored.glob("docs/*.md"):
        for _, text in blocks(page, "op"):
            assert all(api.verify(formula).is_proved for formula in api.parse_formulas(text))


@pytest.mark.parametrize(
    "pattern",
    ["k163", "p256", "oef7", "ss17", "edwards25519", pytest.param("*", marks=pytest.mark.full)],
)
def test_curve_files_give_the_same_curves(stored, pattern):
    for path in stored.glob(f"formulas/curves/{pattern}.toml"):
        old, new = (json.loads(api.show(name)) | {"source": ""} for name in (str(path), path.stem))
        assert old == new


def formulas_in(folder):
    """Each recorded formula, by its output and job."""
    lock = tomllib.loads((folder / "opgen.lock").read_text("utf-8"))
    return {
        (output["prefix"], output["lang"], job, text)
        for output in lock["output"]
        for job, text in output["formulas"].items()
        if "\n" in text
    }


def functions_in(folder):
    texts = (path.read_text() for path in (*folder.glob("*.h"), *folder.glob("*.rs")))
    pattern = r"^(?:void|int|uint32_t| *pub fn) (\w+)\("
    return {name for text in texts for name in re.findall(pattern, text, re.MULTILINE)}


@pytest.mark.parametrize(
    "name", ["tiny", *(pytest.param(x, marks=pytest.mark.full) for x in LARGE)]
)
def test_a_vendored_folder_regenerates_with_its_own_formulas(stored, name, tmp_path):
    folder = Path(shutil.copytree(stored / name, tmp_path / "ecc"))
    assert not {"edited", "foreign", "abandoned"} & set(api.vendor(folder).files.values())
    assert formulas_in(folder) >= formulas_in(stored / name)
    assert functions_in(folder) >= functions_in(stored / name)
    assert (folder / "opgen.toml").read_bytes() == (stored / name / "opgen.toml").read_bytes()
