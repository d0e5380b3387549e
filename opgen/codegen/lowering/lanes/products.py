"""Runs only a formula's products and cubes in lanes, where all else is cheap beside them."""

from collections.abc import Callable, Sequence

from opgen.ir.operations import Op
from opgen.ir.program import Operand, Step
from opgen.kernels.interface import Lanes
from opgen.low import Value

Group = tuple[Step, ...]


def grouped(steps: Sequence[Step], lanes: Lanes, is_product: Callable[[Step], bool]) -> list[Group]:
    """The steps in a new order. Those of one group are independent, and quicker in lanes."""

    def kind(step: Step) -> Op | None:
        if step.op is Op.CUBE and lanes.cube:
            return Op.CUBE
        return Op.MUL if is_product(step) else None

    urgency: dict[Operand, int] = {}
    for step in reversed(steps):
        own = urgency.setdefault(step.target, 0) + (kind(step) is not None)
        urgency |= {x: max(own, urgency.get(x, 0)) for x in step.reads}
    groups: list[Group] = []
    waiting = {step.target: step for step in steps}
    while waiting:
        ready = [step for step in waiting.values() if waiting.keys().isdisjoint(step.reads)]
        ready.sort(key=lambda step: (kind(step) is not None, -urgency[step.target]))
        op = kind(ready[0])
        group = [step for step in ready if kind(step) is op][: lanes.count if op else 1]
        if op is Op.MUL and 100 * len(group) <= lanes.PERCENT:
            del group[1:]
        groups.append(tuple(group))
        for step in group:
            del waiting[step.target]
    return groups


def together(lanes: Lanes, group: Group, element: Callable[[Operand], Value]) -> tuple[Value, ...]:
    """The value of each step."""
    padded = [*group, *[group[0]] * (lanes.count - len(group))]

    def operand(index: int) -> Value:
        return lanes.pack(*(element(step.operands[index]) for step in padded))

    if group[0].op is Op.CUBE:
        assert lanes.cube
        return lanes.unpack(lanes.cube(operand(0)))[: len(group)]
    return lanes.unpack(lanes.mul(operand(0), operand(-1)))[: len(group)]
