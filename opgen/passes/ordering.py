"""Orders steps so that few values are alive at once. A quick heuristic, not a minimum."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, permutations

from opgen.ir.program import Program, Step

_MAX_OUTPUT_ORDERS = 6


def count_registers(program: Program) -> int:
    """The most values alive at once, inputs included. A result may overwrite its operand."""
    constants = program.constant_names()
    alive = set(program.outputs) - constants
    peak = len(alive)
    for step in reversed(program.steps):
        alive.discard(step.target)
        alive.update(name for name in step.reads if name not in constants)
        peak = max(peak, len(alive))
    return peak


def order_for_registers(program: Program) -> Program:
    """For a program without dead code. The author's order stays unless another is better."""
    roots = islice(permutations(program.outputs), _MAX_OUTPUT_ORDERS)
    orders = [program.steps, *(_depth_first(program, outputs) for outputs in roots)]
    orders += [_freeing_first(program, order) for order in orders]
    return min((replace(program, steps=order) for order in orders), key=count_registers)


def _depth_first(program: Program, outputs: Sequence[str]) -> tuple[Step, ...]:
    """Each value just before it is needed, the deeper operand first."""
    depth: Counter[str] = Counter()
    for step in program.steps:
        depth[step.target] = 1 + max((depth[name] for name in step.reads), default=0)
    waiting = {step.target: step for step in program.steps}
    order, stack = [], list(reversed(outputs))
    while stack:
        step_or_none = waiting.get(stack[-1])
        missing = [name for name in step_or_none.reads if name in waiting] if step_or_none else []
        if missing:
            stack.append(max(missing, key=depth.__getitem__))
        elif (name := stack.pop()) in waiting:
            order.append(waiting.pop(name))
    return tuple(order)


def _freeing_first(program: Program, order: Iterable[Step]) -> tuple[Step, ...]:
    """`order`, except that a step goes as soon as it is the last to read some value."""
    readers: dict[str, dict[str, Step]] = defaultdict(dict)
    for step in program.steps:
        for name in step.reads:
            readers[name][step.target] = step
    kept = program.constant_names() | set(program.outputs)
    ready = {*program.inputs, *program.constants}
    result = []

    def frees(step: Step) -> bool:
        is_last = any(len(readers[name]) == 1 and name not in kept for name in step.reads)
        return is_last and ready.issuperset(step.reads)

    for first in order:
        stack = [first]
        while stack:
            step = stack.pop()
            if step.target in ready:
                continue
            ready.add(step.target)
            result.append(step)
            for name in step.reads:
                readers[name].pop(step.target, None)
            near = [step.target, *(name for name in step.reads if len(readers[name]) == 1)]
            stack += [other for name in near for other in readers[name].values() if frees(other)]
    return tuple(result)
