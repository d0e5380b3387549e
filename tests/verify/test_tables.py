"""The checker, on the thesis's tables and on mutants of them."""

import json
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from opgen.errors import InputError
from opgen.library.plans import format_op_plan, parse_plan
from opgen.report.atomic import shared_operands
from opgen.verify.tables import find_faults
from tests.search.atomic.thesis import LEFT_TO_RIGHT, TRIPLING, misprinted


def faults(text):
    return [(fault.kind, fault.table, fault.message) for fault in find_faults(parse_plan(text))]


def test_the_corrected_tables_pass_and_cost_what_the_thesis_says():
    assert faults(LEFT_TO_RIGHT) == faults(TRIPLING) == []
    assert parse_plan(LEFT_TO_RIGHT).cost_per_bit == Fraction(131, 10) * Fraction(4, 3)


def test_table_5_2_computes_the_wrong_product_ahead():
    assert faults(misprinted(LEFT_TO_RIGHT, "T6 = y_P*T3", "T6 = T2*T3"))[0] == (
        "value",
        "doubling, phase 2",
        "T6 is not `y_P*Z_Q` at the end",
    )
    ((kind, _, message),) = faults(misprinted(LEFT_TO_RIGHT, "T6 = y_P*T3", "T6 = T2*Z_Q"))
    assert kind == "lifetime" and message.startswith("slot 30 reads `Z_Q`")


def test_table_5_3_leaves_the_pattern():
    printed = misprinted(LEFT_TO_RIGHT, "⋆; T8 = -T8; T2 = T5 + T8", "T8 = -T8; T2 = T5 + T8; ⋆")
    assert faults(printed) == [
        ("slot", "addition, phase 1", "slot 27 is A (addition), and cannot hold `T8 = -T8`"),
        ("slot", "addition, phase 1", "slot 28 is N (negation), and cannot hold `T2 = T5 + T8`"),
    ]


def test_table_5_11_overwrites_a_value_that_y_needs():
    found = faults(misprinted(TRIPLING, "T8 = -T4; T7 = T1 + T8", "T6 = -T4; T7 = T1 + T6"))
    assert found[0][0] == "value"
    assert found[0][2].startswith("the new Q is wrong: `y_Q = Y_Q/Z_Q^3`")
    lost = "slot 52 overwrites T6 before the result of slot 48 is read"
    assert found[1:] == [("lifetime", "tripling", lost)]


@pytest.mark.parametrize(
    ("right", "wrong", "kind", "words"),
    [
        ("T6 = T2 + T6; ⋆", "T6 = T6 - T2; ⋆", "slot", "when subtraction is `neg`"),
        ("T6 = T2 + T6; ⋆", "T6 = T2 + T6; dummy T6 = T1 + T2", "lifetime", "dummy has overwr"),
        ("T8 = T4^2;", "T8 = T9^2;", "lifetime", "T9, which nothing has written"),
        (", T6 = y_P*Z_Q\n", "\n", "lifetime", "which doubling, phase 2 does not leave"),
        ("        after doubling\n", "", "lifetime", "which addition, phase 2 does not leave"),
        ("leave T7 = X_Q, ", "leave ", "lifetime", "no register is said to `leave` X_Q"),
        ("; T3 = T3*T4\n    leave", "\n    leave", "slot", "do not fill whole blocks"),
        (LEFT_TO_RIGHT[LEFT_TO_RIGHT.rindex("table addition") :], "", "coverage", "no such table"),
    ],
)
def test_each_kind_of_fault_is_named(right, wrong, kind, words):
    found = faults(misprinted(LEFT_TO_RIGHT, right, wrong))
    assert any(fault[0] == kind and words in fault[2] for fault in found), found


def test_a_changed_operand_never_passes():
    plan, rng = parse_plan(LEFT_TO_RIGHT), Random(1)
    table = plan.table("addition", 1)
    real = [slot for slot, instruction in enumerate(table.instructions) if instruction.op]
    for slot in rng.sample(real, 8):
        instruction = table.instructions[slot]
        other = rng.choice([r for r in ("T1", "T2", "T3") if r not in instruction.operands])
        instructions = list(table.instructions)
        instructions[slot] = replace(instruction, operands=(other, *instruction.operands[1:]))
        mutant = replace(table, instructions=tuple(instructions))
        assert find_faults(replace(plan, tables=(*plan.tables[:3], mutant)))


def test_shared_operands():
    plan = parse_plan(LEFT_TO_RIGHT)
    doubling = [(1, 12), (2, 15), (5, 15), (11, 24), (12, 23)]
    addition = [(1, 6), (1, 30), (2, 6), (5, 15), (5, 30), (6, 30), (11, 23), (15, 30)]
    assert shared_operands(plan.table("doubling", 0)) == doubling
    assert shared_operands(plan.table("addition", 1)) == addition


@pytest.mark.parametrize("text", [LEFT_TO_RIGHT, TRIPLING], ids=["5.2", "5.11"])
def test_a_printed_plan_reads_back_the_same(text):
    assert parse_plan(format_op_plan(parse_plan(text))) == parse_plan(text)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("runs 1/3", "runs 1/0", ":10:14: error: `1/0` is not a positive number"),
        ("after doubling", "after dubling", "did you mean `doubling`?"),
        ("operation doubling", "operaton doubling", "did you mean `operation`?"),
        ("Q = Q + P", "Q = Q*P", "two points cannot be multiplied"),
        ("Q = Q + P", "Q = P", "does not depend on the old"),
        ("pattern SMN", "pattern SXN", "'X' is not a slot type"),
        ("    P in affine\n", "", "the plan gives `P` no coordinates"),
        ("phase 2", "phase 3", "there is no phase `3`"),
        ("phase 2", "phase 1", "already has a table for phase 1"),
        ("T7 = T3^2;", "T7 = T3^2 + T1;", "exactly one field operation"),
        ("T7 = T3^2;", "U = T3^2;", "only a register can be assigned"),
        ("T4 ← x_P", "T4 ← X_P", "`X_P` is not defined"),
    ],
)
def test_a_mistake_in_the_text_is_explained(right, wrong, words):
    with pytest.raises(InputError) as error:
        parse_plan(misprinted(LEFT_TO_RIGHT, right, wrong))
    assert words in str(error.value)


def test_the_command_checks_a_file_of_tables(opgen, tmp_path):
    path = tmp_path / "tables.op"
    path.write_text(LEFT_TO_RIGHT)
    passed = json.loads(opgen("atomic", path, "--json").stdout)
    assert passed["blocks"] == {"doubling": 1, "addition": 1}
    assert passed["cost_per_bit"] == pytest.approx(17.4667, abs=1e-4)
    assert not passed["optimal"]
    path.write_text(misprinted(LEFT_TO_RIGHT, "T6 = y_P*T3", "T6 = T2*T3"))
    failed = opgen("atomic", path)
    assert failed.returncode == 1 and f"{path}:22:7: value fault" in failed.stdout
