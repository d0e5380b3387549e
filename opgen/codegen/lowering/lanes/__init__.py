"""Spreads the independent operations of any formula over the lanes of a vector.

First the products are grouped into rounds, so that few lanes stay idle. Then lanes and operand
orders are chosen, so that few values must change lanes. Additions follow the products that need
them.
"""

from collections.abc import Sequence
from functools import lru_cache

from opgen.codegen.lowering.lanes.placement import best_placement
from opgen.codegen.lowering.lanes.rounds import PRODUCTS, best_rounds
from opgen.codegen.lowering.lanes.schedule import Contents, Schedule, issue_time
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Step

__all__ = ["Contents", "Schedule", "fits_lanes", "in_vectors", "scalar_time", "schedule_lanes"]

_RING_OPERATIONS = (*PRODUCTS, Op.ADD, Op.SUB, Op.NEG, Op.COPY)
_MOST_PRODUCTS = 32  # beyond this the search is slow, and the inlined code long


def fits_lanes(steps: Sequence[Step]) -> bool:
    products = sum(step.op in PRODUCTS for step in steps)
    return 2 <= products <= _MOST_PRODUCTS and all(step.op in _RING_OPERATIONS for step in steps)


def scalar_time(steps: Sequence[Step]) -> int:
    """The issue time of the steps without lanes."""
    return sum(issue_time(step.op.value) for step in steps if step.op is not Op.COPY)


def in_vectors(names: Sequence[Operand], count: int) -> tuple[Contents, ...]:
    """The names in order, `count` to a vector."""
    padded = [*names, *[None] * (-len(names) % count)]
    return tuple(tuple(padded[start : start + count]) for start in range(0, len(padded), count))


@lru_cache(maxsize=64)
def schedule_lanes(
    steps: tuple[Step, ...], given: tuple[Contents, ...], outputs: tuple[Contents, ...], tries: int
) -> Schedule:
    """A schedule from the `given` vectors, and other inputs as single elements, to `outputs`.

    Given vectors make it the body of a loop. There are as many lanes as an output has.
    `tries` groupings into rounds are worked out.
    """
    copies: dict[Operand | None, Operand] = {}
    graph: dict[Operand, Step] = {}
    for step in steps:
        operands = tuple(copies.get(x, x) for x in step.operands)
        if step.op is Op.COPY:
            copies[step.target] = operands[0]
        else:
            graph[step.target] = Step(step.target, step.op, operands)
    wanted = [tuple(copies.get(name, name) for name in output) for output in outputs]
    groupings = best_rounds(list(graph.values()), len(outputs[0]))[:tries]
    schedules = (best_placement(graph, rounds, given, wanted) for rounds in groupings)
    return min(schedules, key=lambda schedule: schedule.time)
