"""The Python API gives what the commands give."""

import dataclasses
import inspect
import json
import re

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
    functions = inspect.getmembers(api, inspect.isfunction)
    own = {name for name, x in functions if x.__module__ == api.__name__}
    assert own <= set(api.__all__)


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [(api._SearchKeywords, api._SearchFlags), (api._AtomicKeywords, api._AtomicFlags)],
)
def test_the_typed_keywords_are_the_flags(keywords, flags):
    assert keywords.__annotations__ == {x.name: x.type for x in dataclasses.fields(flags)}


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


def test_carry_finds_modified_jacobian_coordinates():
    carried = api.carry(api.load_formula(DOUBLE), cost="S=0.8,D=1,A=0", moves=2000)
    assert carried.best.price < carried.plain.price
    assert [api.verify(x).is_proved for x in carried.conversions] == [True, True]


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


def test_generated_code_is_checked_and_measured(require, tmp_path):
    require("gcc")
    order = api.Order("k163", only=("mul_bytes",))
    for name, text in api.generate(order).items():
        (tmp_path / name).write_text(text)
    assert "passed" in {result.status for result in api.check(tmp_path)}
    (alone,) = api.bench(tmp_path, seconds=0.001)
    both = api.compare(api.Order("k163", algorithms=("ladder", "tau-naf")), seconds=0.001)
    counts = {row.name: row.operations for row in both.results}
    assert counts.keys() == {"ladder", "tau-naf"}
    assert counts["ladder"] == alone.results[0].operations
    assert CostModel.parse(api.calibrate("k163", seconds=0.001)) != CostModel.parse("")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: api.optimize(f, moves=1, seconds=1), "choose one budget"),
        (lambda f: api.optimize(f, moves=-1), "`--moves` is not a number from 0 up"),
        (lambda f: api.optimize(f, seconds=float("nan")), "`--seconds` is not a number"),
        (lambda f: api.optimize(f, without="wlak"), "`wlak` is not a technique"),
        (lambda f: api.fuse([f]), "use `carry`"),
        (lambda f: api.schedule(f, multipliers=-1), "below 1"),
        (lambda _: api.atomic("a-minus-3", patterns=0), "give 1 to 4"),
        (lambda _: api.atomic("a-minus-3", subtraction="minus"), "choose from neg, merged, split"),
        (lambda _: api.check_tables("a-minus-3"), "has no tables"),
        (lambda _: api.calibrate("k163", lang="go"), "go"),
    ],
)
def test_bad_arguments_are_input_errors(call, message):
    with pytest.raises(api.InputError, match=message):
        call(api.load_formula(DOUBLE))
