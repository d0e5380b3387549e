"""The formulas of isogeny and pairing code: their costs, and mutants of each."""

from dataclasses import replace
from random import Random

import pytest

from opgen.ir.cost import cost_of
from opgen.ir.operations import Op
from opgen.library import format_op, library, parse
from opgen.verify import Status, verify

# Products and squares in shipping code, which no entry may exceed.
IN_USE = {
    "montgomery/xz/double-any-curve": (4, 2),
    "triple-any-curve": (7, 5),
    "ladder-step-any-curve": (7, 4),
    "isogeny-2-codomain": (0, 2),
    "isogeny-3-codomain": (2, 3),
    "isogeny-4-codomain": (0, 4),
    "isogeny-2-image": (4, 0),
    "isogeny-3-image": (4, 2),
    "isogeny-4-image": (6, 2),
    "montgomery/jacobian/double-any-curve": (6, 6),
    "sum-and-difference": (11, 5),
    "theta-double": (8, 8),
    "theta-image": (4, 4),
    "theta-codomain": (9, 8),
    "fp6/mul": (6, 0),
    "fp6/square": (2, 3),
    "mul-014": (13, 0),
    "cyclotomic-square": (0, 9),
    "compressed-square": (0, 6),
    "double-and-tangent": (3, 6),
    "hamburg-step": (8, 3),
    "ezut/add": (8, 3),
    "xwj/double": (1, 5),
    "xszt/add": (8, 2),
    "lopez-dahab-xz/double": (2, 4),
    "xyzz/add": (12, 2),
    "xyzz/mixed-add": (8, 2),
}


def mutants(formula):
    """Each has one sum, difference or product of another kind."""
    steps = formula.program.steps
    for index, step in enumerate(steps):
        if step.op in (Op.ADD, Op.SUB, Op.MUL):
            changed = replace(step, op=Op.ADD if step.op is Op.MUL else Op.MUL)
            program = replace(formula.program, steps=(*steps[:index], changed, *steps[index + 1 :]))
            yield replace(formula, program=program, stated_cost="")


@pytest.mark.parametrize("name", IN_USE)
def test_each_costs_no_more_than_in_use_and_a_mutant_is_refuted(name):
    formula = library().formula(name)
    cost = cost_of(formula)
    assert cost["M"] <= IN_USE[name][0] and cost["S"] <= IN_USE[name][1]
    assert parse(format_op([formula])).formulas()[-1] == formula
    assert verify(Random(name).choice(list(mutants(formula)))).status is Status.REFUTED


@pytest.mark.full
@pytest.mark.parametrize("name", IN_USE)
def test_every_mutant_is_refuted(name):
    assert {verify(mutant).status for mutant in mutants(library().formula(name))} == {
        Status.REFUTED
    }
