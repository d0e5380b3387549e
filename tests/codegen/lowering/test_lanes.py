"""A schedule in any number of lanes computes what its formula does, with few idle lanes."""

import random
from collections import Counter
from functools import partial

import pytest

from opgen.algebra.fields import finite_field
from opgen.codegen import evidence
from opgen.codegen import generate as driver
from opgen.codegen.lowering.lanes import fits_lanes, in_vectors, schedule_lanes
from opgen.codegen.request import Request
from opgen.ir.elementary import elementary
from opgen.ir.operations import Op, apply
from opgen.ir.program import Program, Step, evaluate
from opgen.library import library
from opgen.library.curves import load_curve
from tests.codegen.lowering.toy_paths import portable_only, with_lanes
from tests.generated import compiled, multiply, passes_suites
from tests.tiny_curves import tiny_curve

FIELD = finite_field(2**61 - 1)
ARITIES = {Op.MUL: 2, Op.ADD: 2, Op.SUB: 2, Op.SQUARE: 1, Op.NEG: 1, Op.COPY: 1}


def run(schedule, values):
    """The output vectors. Only the inputs are looked up by name."""
    registers = []
    for instruction in schedule.instructions:
        x = [registers[r] for r in instruction.operands]
        if instruction.kernel in ("given", "pack"):
            registers.append([values.get(name, FIELD.zero) for name in instruction.holds])
        elif instruction.lanes:
            registers.append([vector[i] for vector, i in zip(x, instruction.lanes, strict=True)])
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


@pytest.mark.parametrize("count", [2, 3, 4, 8])
@pytest.mark.parametrize("seed", range(12))
def test_any_program_keeps_its_values(seed, count):
    rng = random.Random(seed)
    program = random_program(rng)
    inputs = {name: FIELD.random(rng) for name in program.inputs}
    expected = evaluate(program, FIELD, inputs)
    given = in_vectors("abcd", count)[: seed % 3]
    assert fits_lanes(program.steps)
    schedule = schedule_lanes(program.steps, given, in_vectors(program.outputs, count), tries=1)
    results = [x for vector in run(schedule, inputs) for x in vector]
    assert results[:3] == [expected[name] for name in program.outputs]


@pytest.mark.parametrize(
    ("name", "count", "rounds"),
    [
        ("twisted-edwards/extended/double", 4, 3),  # 9 products, in a chain of 3
        ("binary/xz/ladder-step", 4, 3),
        ("binary/xz/ladder-step", 8, 3),
        ("shortw/projective/complete-add-a-0", 8, 3),  # 12M + 2D, in a chain of 3
    ],
)
def test_wide_vectors_take_no_more_rounds_than_the_longest_chain(name, count, rounds):
    formula = library().formula(name)
    program = elementary(formula.program, formula.characteristic)
    schedule = schedule_lanes(program.steps, (), in_vectors(program.outputs, count), tries=1)
    kernels = Counter(instruction.kernel for instruction in schedule.instructions)
    assert kernels["mul"] + kernels["square"] == rounds


@pytest.mark.every(2)
@pytest.mark.parametrize(
    ("shape", "count"),
    [((2, 7, 2), 8), pytest.param((2, 7, 2), 4, marks=pytest.mark.full), ((251,), 4)],
)
def test_code_in_wide_vectors_is_right(shape, count, require, tmp_path, monkeypatch):
    require("gcc")
    curve = tiny_curve(*shape)
    runtime = portable_only(curve.field, lambda F: with_lanes(F, count, tmp_path))
    monkeypatch.setattr(driver, "runtime_of", lambda *_: runtime)
    # No prover knows these lanes, and the long search for a bad input would follow.
    monkeypatch.setattr(evidence, "Prover", partial(evidence.Prover, search=0))
    with compiled(Request(curve), tmp_path) as code:
        passes_suites(code)
        for k in range(curve.order):
            assert multiply(code, k, curve.generator) == curve.group.multiply(k, curve.generator)
    text = (tmp_path / "tiny.c").read_text()
    assert "vector_mul(" in text and ("loop_state" in text) == (curve.field.p == 2)


def test_the_binary_ladder_step_leaves_no_lane_idle():
    program = elementary(library().formula("binary/xz/ladder-step-shallow").program, 2)
    given, wanted = (("X2", "X3"), ("Z2", "Z3")), (("X4", "X5"), ("Z4", "Z5"))
    schedule = schedule_lanes(program.steps, given, wanted, tries=8)
    kernels = Counter(instruction.kernel for instruction in schedule.instructions)
    assert (kernels["mul"], kernels["square"]) == (3, 2)


@pytest.mark.full
@pytest.mark.parametrize(("name", "lanes"), [("b233", "pair"), ("b283", "quad")])
def test_a_ladder_takes_four_lanes_on_long_elements_alone(name, lanes):
    output = driver.generate(Request(load_curve(name), only=("mul_bytes",)))
    widest = next(iter(output.units.values())).uses
    (step,) = (x for x in widest if x.name == "ladder_step")
    assert f"{lanes}_mul" in {x.name for x in widest[step]}


def test_an_inversion_stays_out_of_the_lanes():
    assert not fits_lanes(elementary(library().formula("binary/xz/recover").program, 2).steps)
