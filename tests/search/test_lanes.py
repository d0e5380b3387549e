"""Rounds of products as a price, and the searches that minimise it."""

from dataclasses import replace
from random import Random

import pytest

from opgen import api
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.selector import Selector
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.notation import format_equation
from opgen.ir.roles import LADDER_STEP
from opgen.ir.rounds import UNIT, Task, timing
from opgen.library import format_op, library, parse
from opgen.library.curves import load_curve
from opgen.search.absorbing import absorbing_variants
from opgen.verify import verify


def rounds_of(formula, model):
    return len(model.timing(cost_of(formula)).rounds)


@pytest.mark.parametrize("seed", range(20))
def test_rounds_hold_each_product_once_and_after_its_operands(seed):
    rng, tasks = Random(seed), []
    for i in range(30):
        price = rng.choice((UNIT, UNIT // 2, UNIT // 20))
        tasks.append(Task(price, price > UNIT // 20, tuple(rng.sample(range(i), min(i, 2)))))
    lanes = rng.choice((2, 4, 8))
    found = timing(tasks, lanes)
    number = {i: n for n, products in enumerate(found.rounds) for i in products}
    assert sorted(sum(found.rounds, ())) == [i for i, x in enumerate(tasks) if x.is_product]
    assert max(map(len, found.rounds)) <= lanes
    latest, chain = [], []
    for i, task in enumerate(tasks):
        before = max((latest[x] for x in task.operands), default=-1)
        assert number.get(i, before + 1) > before
        latest.append(number.get(i, before))
        chain.append(task.price + max((chain[x] for x in task.operands), default=0))
    assert max(chain) <= found.latency <= found.serial


def test_a_small_constant_takes_no_round():
    formula = library().formula("shortw/projective/complete-double-a-minus-3")
    small, large = (CostModel.parse(f"{size}-constants") for size in ("small", "large"))
    assert rounds_of(formula, replace(small, lanes=8)) == 2
    assert rounds_of(formula, replace(large, lanes=8)) == 3


def test_selection_in_lanes_takes_the_shallow_step():
    curve = load_curve("b163")
    model = CostModel.parse("S=0.5,D=1", 2)
    for lanes, name in ((1, "ladder-step"), (4, "ladder-step-shallow")):
        selector = Selector(curve, replace(model, lanes=lanes))
        line = selector.coordinates("xz")
        step = selector.get(Job(LADDER_STEP, (selector.affine, line, line), line))
        assert step.formula.name == name


def test_the_walk_finds_the_shallow_binary_ladder_step():
    formula = library().formula("binary/xz/ladder-step")
    result = api.optimize(formula, lanes=4, cost="S=0.5,D=1", moves=1500, target=2.7)
    assert (rounds_of(formula, result.model), rounds_of(result.formula, result.model)) == (4, 3)
    assert result.after.is_proved


@pytest.mark.parametrize(
    "name", ["montgomery/xz/ladder-step", "shortw/projective/complete-double-a-0"]
)
def test_absorbing_a_factor_keeps_a_formula_right(name):
    model = replace(CostModel.parse("large-constants"), lanes=8)
    variants = absorbing_variants(library().formula(name), model, seed=0)
    assert len(variants) >= 6
    for variant in variants[::2]:
        assert verify(parse(format_op([variant]), "variant").formulas()[-1], cases=False).is_proved


@pytest.mark.parametrize(
    ("name", "cost", "relation"),
    [
        ("montgomery/xz/ladder-step", "small-constants", "T2 = X1*X2"),
        ("shortw/projective/complete-double-a-minus-3", "large-constants", "T = b*Z"),
    ],
)
@pytest.mark.full
def test_carried_multiples_give_two_rounds(name, cost, relation):
    carried = api.carry(library().formula(name), lanes=8, cost=cost, moves=200)
    model = carried.best.model
    assert rounds_of(carried.plain.formula, model) == 3
    assert rounds_of(carried.best.formula, model) == 2
    assert relation in map(format_equation, carried.relations)
