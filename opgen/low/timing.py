"""Estimates the time of vector code from its target's timings. It measures nothing."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import fsum
from typing import Any

from opgen.low.domain import Domain
from opgen.low.evaluator import Evaluator
from opgen.low.targets.instructions import Instruction
from opgen.low.tree import Function, Intrinsic


@dataclass(frozen=True)
class Estimate:
    """`latency` is the longest chain, and `issue` the time if no two instructions ran together."""

    instructions: Counter[str]
    latency: float
    issue: float

    @property
    def cycles(self) -> float:
        return max(self.latency, self.issue)


class _Clock(Domain):
    """A vector is the time at which it is ready. Operands and constants are ready at once."""

    def __init__(self) -> None:
        self.used: Counter[Instruction] = Counter()
        self.end = 0.0

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        if not isinstance(callee, Instruction):
            return None

        def run(*operands: object) -> float:
            self.used[callee] += 1
            ready = max((x for x in operands if isinstance(x, float)), default=0.0)
            ready += callee.timing.latency if callee.timing else 0
            self.end = max(self.end, ready)
            return ready

        return run


def estimate(function: Function) -> Estimate:
    """Of one call. No word may come out of a vector."""
    evaluator = Evaluator(clock := _Clock())
    evaluator.call(function, *(evaluator.constant(p.type) for p in function.parameters))
    timed = {x: count for x, count in clock.used.items() if x.timing}
    issue = fsum(x.timing.issue * count for x, count in timed.items() if x.timing)
    return Estimate(Counter({x.spelling: count for x, count in timed.items()}), clock.end, issue)
