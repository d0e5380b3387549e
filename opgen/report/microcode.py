"""A schedule in cycles for people, and for programs."""

from collections.abc import Iterator

from opgen.ir.microcode import WRITE_LATENCY, Instruction, Microcode, Segment, Stage, label_of
from opgen.words import count_of


def as_json(code: Microcode) -> dict[str, object]:
    """Of its first task."""
    machine, stages = code.machine, code.stages(0)
    return {
        "name": code.tasks[0].name,
        "cycles": code.cycles(0),
        "multipliers": machine.multipliers,
        "digit": machine.digit,
        "product_latency": machine.product_latency,
        "registers": code.registers,
        "stages": [
            {
                "title": stage.title,
                "repeats": stage.repeats,
                "cycles": segment.cycles,
                "load": {f"r{n}": label_of(name) for n, name in sorted(segment.holds.items())},
                "ahead": _ahead(stage, segment),
                "instructions": [
                    {"cycle": cycle, "work": x.describe(machine.p), "name": label_of(x.name)}
                    for cycle, x in _work(code, segment)
                ],
            }
            for stage, segment in stages
        ],
    }


def as_lines(code: Microcode) -> Iterator[str]:
    machine, task = code.machine, code.tasks[0]
    yield f"{task.name} over GF({machine.p}^{machine.m})"
    yield f"  cycles       {code.cycles(0)} (the fewest found)"
    yield f"  multipliers  {machine.multipliers}, of {machine.digit} coefficients a cycle"
    latency = machine.product_latency + WRITE_LATENCY
    yield f"  latencies    {latency} for a product, {WRITE_LATENCY} for a sum"
    yield f"  registers    {code.registers}, with two read ports and one write port"
    for stage, segment in code.stages(0):
        times = f"{stage.repeats} times " * (stage.repeats > 1)
        yield f"\n{stage.title}: {times}{count_of(segment.cycles, 'cycle')}"
        held = (f"r{n} = {label_of(name) or '...'}" for n, name in sorted(segment.holds.items()))
        yield f"  from {', '.join(held) or 'constants alone'}"
        if ahead := _ahead(stage, segment):
            yield f"  computed ahead: {', '.join(ahead)}"
        for cycle, x in _work(code, segment):
            name = f"  ({label_of(x.name)})" if x.name else ""
            yield f"  {cycle:5}  {x.describe(machine.p)}{name}"
    yield "\nthen " + ", ".join(f"{label_of(x)} = r{n}" for n, x in enumerate(task.results))


def _ahead(stage: Stage, segment: Segment) -> list[str]:
    """The stage's own values that it finds in registers, each by name or else by register."""
    own = {step.target for step in stage.steps}
    return [label_of(x) or f"r{n}" for n, x in sorted(segment.holds.items()) if x in own]


def _work(code: Microcode, segment: Segment) -> Iterator[tuple[int, Instruction]]:
    cycle = 0
    for instruction in code.instructions[segment.address :]:
        if cycle >= segment.cycles:
            return
        if instruction.describe(code.machine.p):
            yield cycle, instruction
        cycle += 1 + instruction.pause
