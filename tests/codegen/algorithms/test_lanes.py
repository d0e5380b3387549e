"""A schedule in two lanes computes what its formula does, with few idle lanes."""

import random
from collections import Counter
from itertools import zip_longest

import pytest

from opgen.algebra.fields import finite_field
from opgen.codegen.lowering.lanes import can_pair, pair_up
from opgen.ir.elementary import elementary
from opgen.ir.operations import Op, apply
from opgen.ir.program import Program, Step, evaluate
from opgen.library import library

FIELD = finite_field(2**61 - 1)
ARITIES = {Op.MUL: 2, Op.ADD: 2, Op.SUB: 2, Op.SQUARE: 1, Op.NEG: 1, Op.COPY: 1}


def run(schedule, values):
    """The output pairs. Only the inputs are looked up by name."""
    registers = []
    for instruction in schedule.instructions:
        x = [registers[r] for r in instruction.registers]
        if instruction.kernel in ("given", "pack"):
            registers.append([values[name] for name in instruction.holds])
        elif instruction.lanes:
            registers.append([pair[i] for pair, i in zip(x, instruction.lanes, strict=True)])
        else:
            op = Op(instruction.kernel)
            registers.append([apply(FIELD, op, lane) for lane in zip(*x, strict=True)])
    return [registers[r] for r in schedule.outputs]


def random_program(rng):
    names, steps = list("abcde"), []
    for i in range(rng.randint(4, 24)):
        op = rng.choice([*ARITIES, Op.MUL]) if i > 1 else Op.MUL
        steps.append(Step(f"v{i}", op, tuple(rng.choices(names, k=ARITIES[op]))))
        names.append(f"v{i}")
    return Program(tuple("abcde"), (), tuple(steps), tuple(rng.sample(names[5:], 3)))


@pytest.mark.parametrize("seed", range(40))
def test_any_program_keeps_its_values(seed):
    rng = random.Random(seed)
    program = random_program(rng)
    inputs = {name: FIELD.random(rng) for name in program.inputs}
    expected = evaluate(program, FIELD, inputs)
    given = (("a", "b"), ("c", "d"))[: seed % 3]
    wanted = tuple(zip_longest(program.outputs[::2], program.outputs[1::2]))
    assert can_pair(program.steps)
    (x, y), (z, _) = run(pair_up(program.steps, given, wanted, tries=1), inputs)
    assert [x, y, z] == [expected[name] for name in program.outputs]


def test_the_binary_ladder_step_leaves_no_lane_idle():
    program = elementary(library().formula("binary/xz/ladder-step").program, 2)
    given, wanted = (("X2", "X3"), ("Z2", "Z3")), (("X4", "X5"), ("Z4", "Z5"))
    schedule = pair_up(program.steps, given, wanted, tries=8)
    kernels = Counter(instruction.kernel for instruction in schedule.instructions)
    assert (kernels["mul"], kernels["square"]) == (3, 2)


def test_an_inversion_is_not_paired():
    assert not can_pair(elementary(library().formula("binary/xz/recover").program, 2).steps)
