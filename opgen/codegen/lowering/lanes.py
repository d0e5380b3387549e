"""Pairs the independent operations of any formula into the two lanes of a vector.

First the products are matched, so that few lanes stay idle. Then lanes and operand orders are
chosen, so that few values must change lanes. Additions follow the products that need them.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any

from opgen.ir.operations import Op
from opgen.ir.program import Operand, Step, is_anonymous
from opgen.low import Value, let

# What the two lanes of a register hold; None is anything.
Lanes = tuple[Operand | None, Operand | None]
Graph = Mapping[Operand | None, Step]
Slot = tuple[Step | None, Step | None]
Matching = tuple[Slot, ...]

_PRODUCTS = (Op.MUL, Op.SQUARE)
_LINEAR = (Op.ADD, Op.SUB, Op.NEG)
# Issue time and latency of each kernel, where a product issues in 1.
_TIMES = {
    "given": (0.0, 0.0),
    "mul": (1.0, 1.35),
    "square": (0.5, 0.85),
    "add": (0.03, 0.04),
    "sub": (0.03, 0.04),
    "neg": (0.0, 0.0),
    "pack": (0.05, 0.1),
    "shuffle": (0.05, 0.13),
    "blend": (0.03, 0.04),
}
_LATENCY_WEIGHT = 0.5  # how much of the longest chain the processor fails to hide
_MOST_PRODUCTS = 32  # beyond this the search is slow, and the inlined code long
_BEAM_WIDTH = 40
_MOVES_PER_CHOICE = 6


@dataclass(frozen=True)
class Instruction:
    kernel: str
    holds: Lanes
    registers: tuple[int, ...] = ()  # earlier instructions, by position
    lanes: tuple[int, ...] = ()  # that a shuffle takes from them


@dataclass(frozen=True)
class Schedule:
    instructions: tuple[Instruction, ...]
    outputs: tuple[int, ...]

    @property
    def issue_time(self) -> float:
        return sum(_TIMES[instruction.kernel][0] for instruction in self.instructions)

    @cached_property
    def time(self) -> float:
        ready: list[float] = []
        for instruction in self.instructions:
            start = max((ready[r] for r in instruction.registers), default=0.0)
            ready.append(start + _TIMES[instruction.kernel][1])
        return self.issue_time + _LATENCY_WEIGHT * max(ready)

    def emit(
        self, lanes: Any, given: Sequence[Value], single: Callable[[Operand], Value]
    ) -> list[Value]:
        """The output pairs, from the given ones. `single` supplies the other inputs as elements."""
        registers = list(given)
        for instruction in self.instructions[len(given) :]:
            x = [registers[r] for r in instruction.registers]
            if instruction.kernel == "pack":
                value = lanes.pack(
                    *(single(name) for name in instruction.holds if name is not None)
                )
            elif instruction.lanes:
                value = lanes.shuffle(x[0], instruction.lanes[0], x[1], instruction.lanes[1])
            else:
                value = getattr(lanes, instruction.kernel)(*x)
            names = [
                n if isinstance(n, str) and not is_anonymous(n) else "t" for n in instruction.holds
            ]
            registers.append(value if names == ["t", "t"] else let("_".join(names), value))
        return [registers[r] for r in self.outputs]


def can_pair(steps: Sequence[Step]) -> bool:
    in_ring = all(step.op in (*_PRODUCTS, *_LINEAR, Op.COPY) for step in steps)
    return in_ring and 2 <= sum(step.op in _PRODUCTS for step in steps) <= _MOST_PRODUCTS


def unpaired_time(steps: Sequence[Step]) -> float:
    return sum(_TIMES[step.op.value][0] for step in steps if step.op is not Op.COPY)


@lru_cache(maxsize=64)
def pair_up(
    steps: tuple[Step, ...], given: tuple[Lanes, ...], outputs: tuple[Lanes, ...], tries: int
) -> Schedule:
    """A schedule from the `given` pairs, and other inputs as single elements, to `outputs`.

    `tries` is the number of matchings that are worked out.
    """
    copies: dict[Operand | None, Operand] = {}
    graph: dict[Operand | None, Step] = {}
    for step in steps:
        operands = tuple(copies.get(x, x) for x in step.operands)
        if step.op is Op.COPY:
            copies[step.target] = operands[0]
        else:
            graph[step.target] = Step(step.target, step.op, operands)
    wanted = [(copies.get(u, u), copies.get(v, v)) for u, v in outputs]
    schedules = (_arranged(graph, m, given, wanted) for m in _matchings(graph)[:tries])
    return min(schedules, key=lambda schedule: schedule.time)


def _matchings(graph: Graph) -> list[Matching]:
    """The best ways to issue the products one or two at a time, by a beam search."""
    awaits: dict[Operand, frozenset[Step]] = {}
    for step in graph.values():
        earlier = (awaits.get(x, frozenset()) for x in step.operands)
        awaits[step.target] = frozenset([step] * (step.op in _PRODUCTS)).union(*earlier)
    products = [step for step in graph.values() if step.op in _PRODUCTS]
    # By the number of products issued; each with the time of the lanes that it leaves idle.
    beams: list[dict[frozenset[Slot], tuple[float, Matching]]] = [{} for _ in (0, *products)]
    beams[0][frozenset()] = (0.0, ())
    for count, beam in enumerate(beams[:-1]):
        for waste, matching in sorted(beam.values(), key=lambda entry: entry[0])[:_BEAM_WIDTH]:
            done = {step for slot in matching for step in slot if step}
            ready = [s for s in products if awaits[s.target] - done == {s}]
            for slot in [*combinations(ready, 2), *((step, None) for step in ready)]:
                times = [_TIMES[step.op.value][0] if step else 0.0 for step in slot]
                longer = (waste + abs(times[0] - times[1]), (*matching, slot))
                beams[count + 1 + bool(slot[1])].setdefault(frozenset(longer[1]), longer)
    return [matching for _, matching in sorted(beams[-1].values(), key=lambda entry: entry[0])]


def _arranged(
    graph: Graph, matching: Matching, given: Sequence[Lanes], outputs: Sequence[Lanes]
) -> Schedule:
    """Chooses lanes and operand orders, by seeded hill climbing."""
    rng = random.Random(0)
    builder = _Builder(graph, given, {})
    best, choices = builder.build(matching, outputs), builder.used
    for _ in range(_MOVES_PER_CHOICE * len(choices)):
        flipped = {key: not choices[key] for key in rng.choices(list(choices), k=rng.randint(1, 3))}
        builder = _Builder(graph, given, choices | flipped)
        schedule = builder.build(matching, outputs)
        if schedule.time <= best.time:
            best, choices = schedule, builder.used or choices
    return best


class _Builder:
    def __init__(self, graph: Graph, given: Sequence[Lanes], choices: dict[object, bool]) -> None:
        self._steps = graph
        self._choices = choices
        self.used: dict[object, bool] = {}
        self._instructions: list[Instruction] = []
        self._registers: dict[Lanes, int] = {}
        for holds in given:
            self._add("given", holds)

    def _choose(self, *key: object) -> bool:
        return self.used.setdefault(key, self._choices.get(key, False))

    def _add(self, kernel: str, holds: Lanes, *registers: int, lanes: tuple[int, ...] = ()) -> int:
        self._instructions.append(Instruction(kernel, holds, registers, lanes))
        for key in (holds, (holds[0], None), (None, holds[1])):
            self._registers.setdefault(key, len(self._instructions) - 1)
        return len(self._instructions) - 1

    def build(self, matching: Matching, outputs: Sequence[Lanes]) -> Schedule:
        for i, (first, second) in enumerate(matching):
            self._operate((second, first) if self._choose("lane", i) else (first, second))
        results = tuple(map(self._pair, outputs))
        return Schedule(tuple(self._instructions), results)

    def _operate(self, both: Slot) -> int:
        """One instruction for two like steps. A square can stand beside a product."""
        present = [step for step in both if step]
        op = Op.MUL if any(step.op is Op.MUL for step in present) else present[0].op
        count = 1 if op in (Op.SQUARE, Op.NEG) else 2
        low, high = ((step.operands * 2)[:count] if step else (None,) * count for step in both)
        holds = (both[0].target if both[0] else None, both[1].target if both[1] else None)
        if op in (Op.MUL, Op.ADD) and len(present) == 2 and self._choose("order", holds):
            high = high[::-1]
        return self._add(op.value, holds, *map(self._pair, zip(low, high, strict=True)))

    def _is_placed(self, name: Operand | None) -> bool:
        return (name, None) in self._registers or (None, name) in self._registers

    def _pair(self, wanted: Lanes) -> int:
        """A register that holds these two values."""
        if wanted in self._registers:
            return self._registers[wanted]
        names = [name for name in wanted if name is not None]
        if not any(map(self._is_placed, names)):
            ops = {self._steps[name].op if name in self._steps else None for name in names}
            if ops == {None}:
                return self._add("pack", (names[0], names[-1]))
            if len(ops) == 1 and not self._choose("apart", wanted):
                return self._operate((self._steps.get(wanted[0]), self._steps.get(wanted[1])))
        places = [self._place(name, lane) for lane, name in enumerate(wanted) if name is not None]
        if wanted in self._registers:
            return self._registers[wanted]
        (a, i), (b, j) = places[0], places[-1]
        holds = (self._instructions[a].holds[i], self._instructions[b].holds[j])
        return self._add("blend" if (i, j) == (0, 1) else "shuffle", holds, a, b, lanes=(i, j))

    def _place(self, name: Operand, lane: int) -> tuple[int, int]:
        """A register and a lane that hold the value: `lane`, if that costs nothing."""
        if not self._is_placed(name) and name not in self._steps:
            self._add("pack", (name, name))
        elif not self._is_placed(name):
            step = self._steps[name]
            self._operate((None, step) if lane ^ self._choose("side", name) else (step, None))
        keys: list[Lanes] = [(name, None), (None, name)]
        lane ^= keys[lane] not in self._registers
        return self._registers[keys[lane]], lane
