"""The Python API gives what the commands give."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from opgen import api
from opgen.ir.cost import CostModel
from tests.conftest import ROOT

DOUBLE, TRIPLE = "shortw/jacobian/double", "shortw/jacobian/triple"


def as_flags(keywords):
    for name, value in keywords.items():
        yield f"--{name.replace('_', '-')}"
        if value is not True:
            yield ",".join(value) if isinstance(value, list) else value


def steps(text):
    return [line for line in text.splitlines() if re.match(r"\s+\w+ = ", line)]


def test_every_public_name_is_in_the_manual():
    page = (ROOT / "docs/python-api.md").read_text()
    assert [name for name in api.__all__ if f"`{name}`" not in page] == []
    assert all(hasattr(api, name) for name in api.__all__)


def test_importing_loads_no_command():
    script = "import sys, opgen.api; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name for name in loaded if name.startswith("opgen")} == {"opgen", "opgen.api"}


@pytest.mark.full
def test_one_field_makes_a_flag_a_key_and_a_recorded_word(tmp_path):
    """A copy of the package gets one more option of `generate`, and one of the search."""
    shutil.copytree(ROOT / "opgen", tmp_path / "opgen")
    (tmp_path / "formulas").symlink_to(ROOT / "formulas")
    for name, after, field in [
        ("codegen", "    _: KW_ONLY\n", 'sheen: Annotated[int, Flag("New.", "N", least=1)] = 1'),
        ("api", "SearchOptions(TypedDict, total=False):\n", 'sheen: Annotated[int, Flag("New.")]'),
    ]:
        path = tmp_path / "opgen" / name / "options.py"
        path.write_text(path.read_text().replace(after, f"{after}    {field}\n"))
    script = f"""if True:
        from opgen import api
        from opgen.cli.main import app
        print(api.generate(api.Order("k163", only=("fe_add",), sheen=2))["k163.h"])
        search = "optimize {DOUBLE} --without walk,polish"
        for words in "vendor v --curve k163 --only fe_add", search:
            app([*words.split(), "--sheen", "3"], standalone_mode=False)
    """
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert re.search("opgen generate .*--sheen 2", printed)
    assert re.search("opgen optimize .*--sheen 3", printed)
    assert "sheen = 3" in (tmp_path / "v/opgen.toml").read_text()


def test_progress_is_reported_and_an_unknown_keyword_refused():
    heard, formula = [], api.load_formula(DOUBLE)
    api.optimize(formula, without=["walk", "polish"], progress=heard.append)
    assert "proving double" in heard
    with pytest.raises(TypeError, match="mvoes"):
        api.optimize(formula, mvoes=1)


def test_optimize_finds_what_the_command_finds(opgen):
    keywords = {"cost": "S=0.7", "moves": 300, "seed": 3, "curve": "p256", "without": ["polish"]}
    found = api.optimize(api.load_formula(DOUBLE), **keywords)
    printed = opgen("optimize", DOUBLE, *as_flags(keywords)).stdout
    assert steps(printed)
    assert steps(api.convert([found.formula], "op")) == steps(printed)


def test_fuse_gives_both_orders_cheaper_first():
    first, second = api.fuse(api.load_formulas([DOUBLE, TRIPLE]), without=["walk", "polish"])
    assert first.price <= second.price
    assert first.formula.name != second.formula.name
    assert api.verify(first.formula).is_proved


@pytest.mark.full
def test_carry_finds_modified_jacobian_coordinates():
    carried = api.carry(api.load_formula(DOUBLE), cost="S=0.8,D=1,A=0", moves=2000)
    assert carried.best.price < carried.plain.price
    assert [api.verify(x).is_proved for x in carried.conversions] == [True, True]


@pytest.mark.full
def test_atomic_tables_go_round_through_a_file(opgen, tmp_path):
    keywords = {"pattern": "SANAMA", "blocks": "4:6", "ahead": 1}
    packed = api.atomic("a-minus-3", **keywords)
    printed = opgen("atomic", "a-minus-3", "--json", *as_flags(keywords)).stdout
    assert json.loads(api.format_tables(packed, "json")) == json.loads(printed)

    path = tmp_path / "tables.op"
    path.write_text(api.format_tables(packed, "op"))
    assert api.check_tables(path) == []
    assert {fault.kind for fault in api.check_tables(path, registers=2)} == {"lifetime"}
    with pytest.raises(api.InputError, match="has its tables already"):
        api.atomic(path)


def test_show_gives_a_file_that_parses():
    (formula,) = api.parse_formulas(api.show(DOUBLE))
    assert api.cost(formula) == api.cost(api.load_formula(DOUBLE))


@pytest.mark.full
def test_generated_code_is_checked_and_measured(require, tmp_path):
    require("gcc")
    order = api.Order("k163", algorithms=("ladder",), limb_bits=32, only=("mul_bytes",))
    for name, text in api.generate(order).items():
        (tmp_path / name).write_text(text)
    assert "passed" in {result.status for result in api.check(tmp_path)}
    (alone,) = api.bench(tmp_path, seconds=0.001)
    two = api.Order("k163", algorithms=("ladder", "tau-naf"), limb_bits=32)
    both = api.compare(two, seconds=0.001)
    counts = {row.name: row.operations for row in both.results}
    assert counts.keys() == {"ladder", "tau-naf"}
    assert counts["ladder"] == alone.results[0].operations
    assert CostModel.parse(api.calibrate("k163", seconds=0.001)) != CostModel.parse("")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: api.optimize(f, moves=1, seconds=1), "choose one budget"),
        (lambda f: api.optimize(f, moves=-1), "`--moves` cannot be -1"),
        (lambda f: api.optimize(f, seconds=float("nan")), "`--seconds` cannot be nan"),
        (lambda f: api.optimize(f, without="wlak"), "`wlak` is not a technique"),
        (lambda f: api.fuse([f]), "use `carry`"),
        (lambda f: api.schedule(f, multipliers=-1), "give 1 or more"),
        (lambda _: api.atomic("a-minus-3", patterns=0), "give 1 to 4"),
        (lambda _: api.atomic("a-minus-3", subtraction="minus"), "choose from neg, merged, split"),
        (lambda _: api.check_tables("a-minus-3"), "has no tables"),
        (lambda _: api.calibrate("k163", lang="go"), "go"),
    ],
)
def test_bad_arguments_are_input_errors(call, message):
    with pytest.raises(api.InputError, match=message):
        call(api.load_formula(DOUBLE))
