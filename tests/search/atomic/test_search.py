"""The search for atomic blocks. `pack` has each result checked, so these look at its quality."""

import json
import re
from dataclasses import replace
from fractions import Fraction

import pytest

from benchmarks.atomic import ROWS
from opgen.errors import CheckError, InputError
from opgen.ir.cost import cost_of
from opgen.ir.plan import Subtraction
from opgen.library.plans import format_op_plan, load_plan, parse_plan, plan_names
from opgen.report.atomic import as_json, as_text, grids, optimality
from opgen.report.atomic_latex import as_latex
from opgen.search.atomic.limits import Limits
from opgen.search.atomic.search import pack
from opgen.search.atomic.variants import with_variants
from opgen.verify.tables import computed_ahead
from tests.search.atomic.packings import packed

# Small enough to pack in a moment.
AFFINE = """
use shortw
formula twice on affine:
    claim P3 = 2*P1
    slope = (3*x1^2 + a)/(2*y1)
    x3 = slope^2 - 2*x1
    y3 = slope*(x1 - x3) - y1
formula plus on affine:
    claim P3 = P1 + P2
    slope = (y2 - y1)/(x2 - x1)
    x3 = slope^2 - x1 - x2
    y3 = slope*(x1 - x3) - y1
plan mine:
    operation doubling: Q = 2*Q
        runs 1
        formulas twice
    operation addition: Q = Q + P
        runs 1/3
        after doubling
        formulas plus
"""


def affine(limits=Limits(patterns=1), **changes):  # noqa: B008 - frozen
    return pack(replace(parse_plan(AFFINE), **changes), limits)


def test_left_to_right_beats_the_thesis():
    found = packed("left-to-right", patterns=1)
    assert found.plan.cost_per_bit == 15 and found.is_optimal
    assert found.plan.block_counts == {"doubling": 1, "addition": 2}


def test_a_second_pattern_pays_from_right_to_left():
    plan = packed("right-to-left").plan
    assert plan.cost_per_bit == Fraction(91, 6)
    assert len(plan.patterns) == 2 and len(plan.tables) == 4
    assert any(grid.squares_in_products for grid in grids(plan))


@pytest.mark.full
@pytest.mark.parametrize("row", ROWS, ids=str)
def test_published_figures_are_reproduced_and_beaten(row):
    assert row.is_met(packed(row.plan, row.pattern).plan)


@pytest.mark.full
@pytest.mark.parametrize("name", plan_names())
def test_every_library_plan_packs(name):
    plan = packed(name, effort=24).plan
    assert len(plan.tables) == len(plan.operations) * len(plan.patterns)


def test_computing_ahead_is_what_fits_the_thesis_s_patterns():
    cycle = "SMNASMMNAASMNAMANAAAANMMAAANA,SMNASMMNAASMNAMANAAAANMMAAANAM"
    plan = load_plan("left-to-right")
    textbook = [
        replace(op, formulas=tuple(f for f in op.formulas if f.space.name == "jacobian")[:1])
        for op in plan.operations
    ]
    plan = replace(plan, operations=tuple(textbook), patterns=tuple(cycle.split(",")))
    found = pack(plan, Limits(blocks=(1, 1), ahead=1)).plan
    assert float(found.cost_per_bit) == pytest.approx(17.4667, abs=1e-4)
    assert computed_ahead(found, found.table("addition", 0))
    with pytest.raises(CheckError, match="`addition` needs 8 M slots, and there are 7 in 1 block"):
        pack(plan, Limits(blocks=(1, 1), ahead=0))


@pytest.mark.parametrize(
    ("setting", "letters"), [("neg", "AIMNS"), ("merged", "AIMS"), ("split", "ABIMS")]
)
def test_each_setting_has_its_own_slots(setting, letters):
    found = affine(subtraction=Subtraction(setting), cost="N=0.3")
    assert "".join(sorted(set(found.plan.patterns[0]))) == letters


def test_a_square_gets_no_slot_of_its_own_unless_that_is_cheaper():
    assert "S" not in affine(cost="S=1").plan.patterns[0]


def test_slots_that_are_free_do_not_stall_the_search():
    assert affine(cost="A=0,N=0,I=10").plan.cost_per_bit == Fraction(136, 10) * Fraction(4, 3)


def test_the_register_limit_holds_or_is_named():
    plan = affine(Limits(patterns=1, registers=4, effort=20)).plan
    assert max(map(plan.registers, plan.tables)) <= 4
    with pytest.raises(CheckError, match="needs more than 2 registers"):
        affine(Limits(registers=2))


def test_an_impossible_pattern_names_the_count():
    with pytest.raises(CheckError, match="`doubling` needs 1 I slot, and the pattern has none"):
        affine(patterns=("MANA",))


def test_optimal_is_said_only_when_nothing_is_left_open():
    found = packed("a-minus-3", effort=10)
    assert found.plan.cost_per_bit == Fraction(147, 10)
    assert found.lower_bound < found.plan.cost_per_bit
    assert not found.is_optimal and "optimal" not in optimality(found)
    assert "optimal for these formulas" in optimality(packed("left-to-right", patterns=1))


def test_the_same_input_gives_the_same_bytes(opgen, tmp_path):
    (tmp_path / "mine.op").write_text(AFFINE)
    arguments = ("atomic", tmp_path / "mine.op", "--patterns", 1, "--json")
    first, second = (opgen(*arguments, env={"PYTHONHASHSEED": seed}).stdout for seed in "12")
    assert first == second
    assert json.loads(first)["blocks"] == {"doubling": 1, "addition": 1}


def test_every_format_shows_the_tables_and_the_leaks():
    found = packed("left-to-right", patterns=1)
    for text in (as_text(found.plan, found), as_latex(found.plan, found)):
        assert found.plan.patterns[0] in text and "collision attacks" in text
    assert as_latex(found.plan, found).count(r"\star") == sum(t.dummies for t in found.plan.tables)
    tables = as_json(found.plan, found)["tables"]
    assert [len(table["cells"]) for table in tables] == [18, 36]
    assert all(table["shared_operands"] for table in tables)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("formulas plus", "formulas twice", "which is not this operation"),
        ("formulas plus", "formulas shortw/jacobian/add", "no choice of formulas agrees"),
        ("formulas plus", "formulas minus", "no file or library formula `minus`"),
        ("formulas plus", "", "`addition` has no formula"),
    ],
)
def test_formulas_that_do_not_suit_are_refused(right, wrong, words):
    with pytest.raises(InputError, match=words):
        pack(parse_plan(AFFINE.replace(right, wrong)), Limits())


@pytest.mark.parametrize("name", plan_names())
def test_a_printed_library_plan_reads_back_the_same(name):
    assert parse_plan(format_op_plan(load_plan(name))) == load_plan(name)


def test_a_wrong_formula_is_never_packed():
    with pytest.raises(CheckError, match="refuted"):
        pack(parse_plan(AFFINE.replace("2*x1\n", "x1\n")), Limits())


@pytest.mark.full
def test_the_formula_search_supplies_variants():
    plan = parse_plan(AFFINE.replace("(3*x1^2 + a)", "(x1^2 + x1*(2*x1) + a)"))
    widened = with_variants(plan, 1, lambda _: None)
    own, variant = widened.operation("doubling").formulas
    assert cost_of(variant)["M"] < cost_of(own)["M"]
    only_variant = replace(widened.operations[0], formulas=(variant,))
    found = pack(replace(widened, operations=(only_variant, plan.operations[1])), Limits(1))
    assert found.plan.table("doubling", 0).formula.endswith("twice-variant-1")


SIGNED = """
plan signs:
    subtraction merged
    operation tripling: Q = 3*Q
        runs 1
        formulas supersingular/projective/triple
"""
ZERO_OR_ONE = """
use binary
formula twice on affine:
    assume a^2 = a
    claim P3 = 2*P1
    slope = x1 + y1/x1
    x3 = slope^2 + slope + a
    y3 = x1^2 + slope*x3 + x3
plan either:
    operation doubling: Q = 2*Q
        runs 1
        formulas twice
"""


@pytest.mark.parametrize(("text", "constant"), [(SIGNED, "mu"), (ZERO_OR_ONE, "a")])
def test_a_constant_with_two_values_is_not_taken_for_one_of_them(text, constant):
    found = pack(parse_plan(text), Limits(patterns=1))
    assert re.search(rf"\b{constant}\b", as_text(found.plan, found))
