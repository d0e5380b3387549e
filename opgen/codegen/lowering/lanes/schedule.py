"""Instructions on vectors of field elements, their estimated time, and their code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from opgen.ir.program import Operand, is_anonymous
from opgen.kernels.interface import Lanes
from opgen.low import Value, let

# The value in each lane of a vector; None is anything.
Contents = tuple[Operand | None, ...]

# Issue time and latency of each kernel, where a product issues in 100. They are integers so that
# no choice hangs on rounding.
_TIMES = {
    "given": (0, 0),
    "mul": (100, 135),
    "square": (50, 85),
    "add": (3, 4),
    "sub": (3, 4),
    "neg": (0, 0),
    "pack": (5, 10),
    "shuffle": (5, 13),  # of one or two vectors
    "blend": (3, 4),  # a shuffle in which no value changes lanes
}


def issue_time(kernel: str) -> int:
    return _TIMES[kernel][0]


@dataclass(frozen=True)
class Instruction:
    kernel: str
    holds: Contents
    operands: tuple[int, ...] = ()  # earlier instructions, by position
    lanes: tuple[int, ...] = ()  # a shuffle fills lane i from this lane of operand i

    @property
    def times(self) -> tuple[int, int]:
        """Its issue time and its latency."""
        if self.kernel != "shuffle":
            return _TIMES[self.kernel]
        is_blend = self.lanes == tuple(range(len(self.lanes)))
        issue, latency = _TIMES["blend" if is_blend else "shuffle"]
        count = max(len(set(self.operands)) - 1, 1)
        return count * issue, count * latency


@dataclass(frozen=True)
class Schedule:
    instructions: tuple[Instruction, ...]
    outputs: tuple[int, ...]

    @property
    def issue_time(self) -> int:
        return sum(instruction.times[0] for instruction in self.instructions)

    @cached_property
    def latency(self) -> int:
        """Of the longest chain."""
        finished: list[int] = []
        for instruction in self.instructions:
            start = max((finished[x] for x in instruction.operands), default=0)
            finished.append(start + instruction.times[1])
        return max(finished)

    @property
    def time(self) -> int:
        """Twice the estimate, in which the processor hides half of the latency."""
        return 2 * self.issue_time + self.latency

    def emit(
        self, lanes: Lanes, given: Sequence[Value], element: Callable[[Operand], Value]
    ) -> list[Value]:
        """The output vectors, from the given ones. `element` supplies the other inputs."""
        vectors = list(given)
        for instruction in self.instructions[len(given) :]:
            operands = [vectors[x] for x in instruction.operands]
            if instruction.kernel == "pack":
                value = lanes.pack(*(element(x) for x in instruction.holds if x is not None))
            elif instruction.kernel == "shuffle":
                value = lanes.shuffle(*chain(*zip(operands, instruction.lanes, strict=True)))
            else:
                value = getattr(lanes, instruction.kernel)(*operands)
            vectors.append(_named(value, instruction.holds))
        return [vectors[x] for x in self.outputs]


def _named(vector: Value, holds: Contents) -> Value:
    """After the values in it that their author named."""
    names = [x if isinstance(x, str) and not is_anonymous(x) else "t" for x in holds]
    return vector if set(names) == {"t"} else let("_".join(names), vector)
