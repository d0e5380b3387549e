"""Instructions on vectors of field elements, their estimated time, and their code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from opgen.ir.program import Operand, is_anonymous
from opgen.kernels.interface import Lanes
from opgen.low import Value, let

# The value in each lane of a vector; None is anything.
Contents = tuple[Operand | None, ...]
Place = tuple[int, int]  # an instruction, and a lane of its result
# The vector that has the values of these places, which are in given vectors or in the others here.
Gather = Callable[[Sequence[Place | None], Mapping[int, Value]], Value]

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
    def places(self) -> list[Place]:
        return list(zip(self.operands, self.lanes, strict=True))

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
    """In a loop the outputs stay where they were computed, and the next run gathers from there."""

    instructions: tuple[Instruction, ...]
    outputs: tuple[int, ...]
    is_loop: bool = False

    @cached_property
    def _skipped(self) -> set[int]:
        """The shuffles that only put a loop's outputs in order."""
        read = {x for instruction in self.instructions for x in instruction.operands}
        last = set(self.outputs) - read if self.is_loop else set()
        return {x for x in last if self.instructions[x].kernel == "shuffle"}

    @cached_property
    def _times(self) -> list[tuple[int, int]]:
        return [(0, 0) if i in self._skipped else x.times for i, x in enumerate(self.instructions)]

    @property
    def issue_time(self) -> int:
        return sum(issue for issue, _ in self._times)

    @cached_property
    def _finished(self) -> list[int]:
        finished: list[int] = []
        for instruction, (_, latency) in zip(self.instructions, self._times, strict=True):
            finished.append(max((finished[x] for x in instruction.operands), default=0) + latency)
        return finished

    @property
    def latency(self) -> int:
        """Of the longest chain."""
        return max(self._finished)

    @property
    def time(self) -> int:
        """Twice the estimate, in which the processor hides half of the latency."""
        return 2 * self.issue_time + self.latency

    @cached_property
    def results(self) -> list[list[Place]]:
        """For each lane of each output, where its value is computed."""
        lanes = range(len(self.instructions[0].holds))
        return [
            self.instructions[x].places if x in self._skipped else [(x, lane) for lane in lanes]
            for x in self.outputs
        ]

    def emit(
        self, lanes: Lanes, element: Callable[[Operand], Value], from_given: Gather | None = None
    ) -> dict[int, Value]:
        """The results' vectors, by position. `element` supplies the inputs that are not given."""
        vectors: dict[int, Value] = {}

        def gathered(places: Sequence[Place]) -> Value:
            sources = {x: self.instructions[x].kernel for x, _ in places}
            if "given" in sources.values():
                assert from_given
                early = [x if sources[x[0]] in ("given", "pack") else None for x in places]
                packed = {x: vectors[x] for x, kernel in sources.items() if kernel == "pack"}
                ready = [from_given(early, packed)]
            else:
                early, ready = [None] * len(places), []
            late = {x for (x, _), is_early in zip(places, early, strict=True) if not is_early}
            ready += [vectors[x] for x in sorted(late, key=lambda x: (self._finished[x], x))]
            picks = [
                (ready[0], i) if early[i] else (vectors[x], lane)
                for i, (x, lane) in enumerate(places)
            ]
            return lanes.gather(ready, picks)

        def vector(x: int) -> Value:
            if x not in vectors:
                whole = gathered([(x, lane) for lane in range(lanes.count)])
                vectors[x] = _named(whole, self.instructions[x].holds)
            return vectors[x]

        for position, instruction in enumerate(self.instructions):
            if instruction.kernel == "given" or position in self._skipped:
                continue
            if instruction.kernel == "pack":
                value = lanes.pack(*(element(x) for x in instruction.holds if x is not None))
            elif instruction.kernel == "shuffle":
                value = gathered(instruction.places)
            else:
                value = getattr(lanes, instruction.kernel)(*map(vector, instruction.operands))
            vectors[position] = _named(value, instruction.holds)
        return {x: vector(x) for places in self.results for x, _ in places}


def _named(vector: Value, holds: Contents) -> Value:
    """After the values in it that their author named."""
    names = [x if isinstance(x, str) and not is_anonymous(x) else "t" for x in holds]
    return vector if set(names) == {"t"} else let("_".join(["v", *names]), vector)
