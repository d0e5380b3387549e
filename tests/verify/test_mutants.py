"""The symbolic proof, alone, against numeric evaluation on one-operation mutants."""

from dataclasses import replace
from random import Random

import pytest

from opgen.algebra.instances import Sampler
from opgen.algebra.judge import judge
from opgen.ir.operations import Op
from opgen.ir.program import Step
from opgen.library.inputs import load_formulas
from opgen.verify import DEFAULT_LIMIT, Status, verify
from opgen.verify.proof import NotShown, prove

BINARY = (Op.ADD, Op.SUB, Op.MUL)
UNARY = (Op.COPY, Op.NEG, Op.SQUARE, Op.CUBE)


def mutate(formula, rng):
    program = formula.program
    index = rng.randrange(len(program.steps))
    step = program.steps[index]
    earlier = [*program.inputs, *program.constants, *(s.target for s in program.steps[:index])]
    family = BINARY if step.op in BINARY else UNARY if step.op in UNARY else None
    if family and rng.random() < 0.5:
        step = replace(step, op=rng.choice([op for op in family if op is not step.op]))
    else:
        operands = list(step.operands)
        place = 0 if step.op in (Op.POWER, Op.FROBENIUS) else rng.randrange(len(operands))
        old = operands[place]
        operands[place] = old + 1 if isinstance(old, int) else rng.choice(earlier)
        step = Step(step.target, step.op, tuple(operands))
    steps = (*program.steps[:index], step, *program.steps[index + 1 :])
    return replace(formula, program=replace(program, steps=steps))


def is_shown(formula):
    try:
        return bool(prove(formula, DEFAULT_LIMIT))
    except NotShown:
        return False


@pytest.fixture(scope="module")
def formulas(reference):
    return load_formulas([reference / "efd"])


@pytest.mark.every(3)
@pytest.mark.parametrize("batch", range(4))
def test_prover_and_evaluation_agree(formulas, batch):
    right = 0
    for seed in range(500 * batch, 500 * (batch + 1)):
        rng = Random(seed)
        mutant = mutate(rng.choice(formulas), rng)
        holds = judge(Sampler(mutant, rng).instance()) is None
        assert is_shown(mutant) == holds, seed
        assert verify(mutant, cases=False).status is (Status.PROVED if holds else Status.REFUTED)
        right += holds
    assert 0 < right < 100
