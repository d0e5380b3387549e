"""The scheduler on random programs, and the checker on microcode that was tampered with."""

from dataclasses import replace
from functools import cache
from random import Random

import pytest

from opgen.algebra.fields import finite_field
from opgen.codegen.hardware.recording import Recording
from opgen.ir.microcode import Control, Machine, Source
from opgen.ir.operations import Op
from opgen.search.schedule.cycles import assemble
from opgen.verify.microcode import find_faults
from opgen.verify.terms import Terms

ARITIES = {Op.ADD: 2, Op.SUB: 2, Op.MUL: 2, Op.NEG: 1, Op.SQUARE: 1, Op.CUBE: 1, Op.SELECT: 3}
RARE = {Op.INVERSE: 1, Op.TRACE: 1, Op.HALF_TRACE: 1}


def random_task(field, rng):
    """A loop over four variables, which may be swapped, repeated, constant or unchanged."""
    recording = Recording(field)
    operands = [recording.variable(name) for name in "abcde"]
    carried = [recording.variable(name) for name in "wxyz"]
    recording.end_stage(dict(zip(carried, rng.choices([*operands, 0, 1], k=4), strict=True)))
    values = [*operands[:2], *carried, 0, 1, field.size - 1]
    for op in rng.choices([*ARITIES] * 4 + [*RARE], k=12):
        values.append(recording.emit(op, *rng.choices(values, k=(ARITIES | RARE)[op])))
    recording.end_stage({x: rng.choice([*carried, *values[-6:]]) for x in carried}, repeats=3)
    results = rng.choices([*carried, *carried, *operands, 0], k=4)
    return recording.task("random", operands, dict(zip("pqrs", results, strict=True)))


def by_definition(task, field, operands):
    """`Recording` computes with constants in the reference field."""
    values, arithmetic = dict(zip(task.operands, operands, strict=True)), Recording(field)
    for stage in task.stages:
        for _ in range(stage.repeats):
            for step in stage.steps:
                x = [values.get(operand, operand) for operand in step.operands]
                is_power = step.op is Op.FROBENIUS
                value = arithmetic.frobenius(*x) if is_power else arithmetic.emit(step.op, *x)
                values[step.target] = value
            values |= {name: values.get(x, x) for name, x in stage.assigns.items()}
    return [values[name] for name in task.results]


def executed(code, field, operands):
    """A machine with no pipeline, which agrees with the real one where there is no hazard."""
    ram = dict.fromkeys(range(code.registers), field(5))
    ram |= {n: field(x) for n, x in [*enumerate(operands), *code.constants.items()]}
    pc, repeats, products, tested = 0, 0, {}, None
    while (x := code.instructions[pc]).control is not Control.STOP:
        a, b = ram[x.a or 0], ram[x.b or 0]
        first, second = a * x.signs[0], b * x.signs[1]
        if x.source is not Source.NOTHING:
            ram[x.target] = {
                Source.SUM: first + second,
                Source.FROBENIUS: (first + second) ** field.p,
                Source.SELECT: second if tested else first,
                Source.PRODUCT: products.get(x.unit),
            }[x.source]
        products[x.start], tested, pc = a * b, a, pc + 1
        if x.control is Control.COUNT:
            repeats = x.argument
        elif x.control is Control.LOOP and repeats:
            pc, repeats = x.argument, repeats - 1
    return [int(ram[n]) for n in range(len(code.tasks[0].results))]


def agrees(code, field, rng):
    operands = [rng.randrange(field.size) for _ in code.tasks[0].operands]
    return executed(code, field, operands) == by_definition(code.tasks[0], field, operands)


@pytest.mark.parametrize(
    "seeds", [[*range(16), 110], pytest.param(range(16, 200), marks=pytest.mark.full)]
)
def test_random_loops_are_proved_and_right(seeds):
    for seed in seeds:
        rng = Random(seed)
        field = finite_field(rng.choice([2, 3]), rng.choice([3, 5]))
        machine = Machine(field.p, field.m, rng.randint(1, 3), rng.randint(1, 3))
        code = assemble([random_task(field, rng)], machine)
        assert all(agrees(code, field, rng) for _ in range(3)), seed


FIELD = finite_field(3, 7)


@cache
def horner():
    """y = (y + x^2)*x^2 - c, while x goes to x^3: the square does not wait for y."""
    recording = Recording(FIELD)
    operands = [recording.variable(name) for name in ("first_y", "first_x", "c")]
    y, x = recording.variable("y"), recording.variable("x")
    recording.end_stage({y: operands[0], x: operands[1]})
    emit = recording.emit
    recording.label(square := emit(Op.SQUARE, x), "square")
    total = emit(Op.SUB, emit(Op.MUL, emit(Op.ADD, y, square), square), operands[2])
    recording.end_stage({y: total, x: emit(Op.CUBE, x)}, repeats=20)
    task = recording.task("horner", operands, {"result": emit(Op.INVERSE, y)})
    return assemble([task], Machine(3, 7, multipliers=2, digit=1))


def changed(code, address, **fields):
    rom = list(code.instructions)
    rom[address] = replace(rom[address], **fields)
    return replace(code, instructions=rom)


def test_work_moves_one_iteration_ahead():
    loop = horner().segments[0][1]
    assert "square" in loop.holds.values()
    assert loop.cycles < 2 * horner().machine.product_latency


def test_a_change_is_found_unless_it_is_harmless():
    code, rng, kinds = horner(), Random(0), set()
    for address, x in enumerate(code.instructions):
        changes = [{"pause": x.pause + 1}, {"signs": (x.signs[0], (x.signs[1] + 1) % 3)}]
        changes += [{"target": (x.target + 1) % code.registers}, {"unit": 1 - x.unit}]
        changes += [{"a": ((x.a or 0) + 1) % code.registers}, {"argument": x.argument + 1}]
        changes += [{"control": Control.NEXT}, {"source": Source.SUM}, {"start": None}]
        for fields in changes:
            wrong = changed(code, address, **fields)
            faults = find_faults(wrong)
            kinds |= {fault.kind for fault in faults}
            assert faults or agrees(wrong, FIELD, rng), (address, fields)
    assert kinds == {"hazard", "control", "timing", "value"}


@pytest.mark.parametrize(
    ("is_wanted", "message"),
    [
        (lambda x: x.start is not None and x.pause > 1, "takes a product that multiplier"),
        (lambda x: x.source is Source.FROBENIUS and x.pause == 1, "while it is being written"),
    ],
)
def test_a_cycle_too_soon_is_a_hazard(is_wanted, message):
    """The values would be right, were there no pipeline."""
    code = horner()
    start, rom = code.segments[0][2].address, code.instructions
    address = next(n for n in range(start, len(rom)) if is_wanted(rom[n]))
    wrong = changed(code, address, pause=rom[address].pause - 1)
    (fault,) = find_faults(changed(wrong, len(rom) - 2, pause=rom[-2].pause + 1))
    assert fault.kind == "hazard" and message in fault.message


def test_what_a_segment_says_it_holds_is_not_trusted():
    code = horner()
    first, loop, last = code.segments[0]
    swapped = {"x": "y", "y": "x"}
    loop = replace(loop, holds={n: swapped.get(name, name) for n, name in loop.holds.items()})
    assert find_faults(replace(code, segments=[[first, loop, last]]))


def test_terms_tell_apart_what_differs_only_at_zero():
    terms = Terms(3, 5)
    x = terms.combination((1, terms.unknown("a")), (2, terms.unknown("b")))
    almost_one = terms.product(x, terms.apply(Op.INVERSE, [x]))
    assert almost_one != terms.constant(1)
    assert terms.product(almost_one, x) == x
