"""`opgen schedule`. Each register program is proved, so these look at limits and minimality."""

import json
from itertools import permutations

import pytest

from opgen.errors import CheckError
from opgen.library import library, parse
from opgen.search.schedule import Units, schedule
from opgen.search.schedule.dataflow import dataflow

SMALL = parse("""
use gf3-2
formula product on gf3-2:
    claim C = A*B
    p = a0*b0
    q = a1*b1
    r = (a0 + a1)*(b0 + b1)
    c0 = p - q
    c1 = r - p - q
""").formulas()[0]


def test_beuchat_s_algorithm_4_fits_nine_multipliers_in_two_rounds():
    formula = library().formula("gf3-6/mul-sparse-textbook")
    found = schedule(formula, Units(9))
    assert found.rounds == 2 and "rounds" in found.minimal
    assert max(sum(work.on_multiplier for work in step) for step in found.steps) == 9


def test_the_fewest_registers_agree_with_trying_every_order():
    graph = dataflow(SMALL)
    orders = (
        order
        for order in permutations(graph.operations)
        if all(x not in order[i:] for i, name in enumerate(order) for x in graph.reads[name])
    )
    found = schedule(SMALL, None)
    assert found.registers == min(graph.registers([[x] for x in order]) for order in orders)
    assert found.minimal == ("registers",)


@pytest.mark.parametrize(("multipliers", "adders", "rounds"), [(1, 1, 3), (2, 1, 2), (3, 2, 1)])
def test_units_are_never_overbooked(multipliers, adders, rounds):
    found = schedule(SMALL, Units(multipliers, adders))
    assert found.rounds == rounds and found.minimal == ("rounds", "steps", "registers")
    for step in found.steps:
        products = sum(work.on_multiplier for work in step)
        assert products <= multipliers and len(step) - products <= adders


def test_a_register_limit_costs_rounds():
    tight = schedule(SMALL, Units(3), registers=5)
    assert tight.registers <= 5 and tight.rounds == 2


@pytest.mark.parametrize("units", [None, Units(2)])
def test_too_few_registers_are_refused(units):
    with pytest.raises(CheckError, match="needs more than 3 registers"):
        schedule(SMALL, units, registers=3)


@pytest.mark.parametrize("name", ["shortw/jacobian/to-modified", "binary/lambda-affine/halve"])
def test_copies_constants_and_traces_are_scheduled(name):
    formula = library().formula(name)
    assert schedule(formula, Units(2)).results.keys() == set(formula.program.outputs)


def test_the_command(opgen):
    result = json.loads(opgen("schedule", "shortw/jacobian/add", "--json").stdout)
    assert result["registers"] == 7 and len(result["steps"]) == 23
    assert opgen("schedule", "shortw/jacobian/add", "--registers", 6).returncode == 1
