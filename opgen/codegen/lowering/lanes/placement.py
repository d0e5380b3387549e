"""Puts each operation in a lane, and moves values to the lanes that need them."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from opgen.codegen.lowering.lanes.rounds import Rounds
from opgen.codegen.lowering.lanes.schedule import Contents, Instruction, Place, Schedule
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Step

_MOVES_PER_CHOICE = 6


def best_placement(
    graph: Mapping[Operand, Step],
    rounds: Rounds,
    given: Sequence[Contents],
    outputs: Sequence[Contents],
) -> Schedule:
    """Chooses lanes and operand orders, by seeded hill climbing over the builder's choices."""
    rng, lanes = random.Random(0), len(outputs[0])
    builder = _Builder(graph, lanes, given, {})
    best, choices = builder.build(rounds, outputs), builder.choices_made
    for _ in range(_MOVES_PER_CHOICE * len(choices)):
        flipped = {key: not choices[key] for key in rng.choices(list(choices), k=rng.randint(1, 3))}
        builder = _Builder(graph, lanes, given, choices | flipped)
        schedule = builder.build(rounds, outputs)
        if schedule.time <= best.time:
            best, choices = schedule, builder.choices_made
    # Of equally quick neighbours, the one with the shortest chain gains most in a loop.
    for key in list(choices):
        builder = _Builder(graph, lanes, given, choices | {key: not choices.get(key)})
        schedule = builder.build(rounds, outputs)
        if schedule.time == best.time and schedule.latency < best.latency:
            best, choices = schedule, builder.choices_made
    return best


class _Builder:
    """Builds one schedule. Each free decision is a yes or no from `choices`, by default no."""

    def __init__(
        self,
        graph: Mapping[Operand, Step],
        lanes: int,
        given: Sequence[Contents],
        choices: Mapping[object, bool],
    ) -> None:
        self._graph, self._lanes, self._choices = graph, lanes, choices
        self.choices_made: dict[object, bool] = {}
        self._is_loop = bool(given)
        self._instructions: list[Instruction] = []
        self._places: dict[Operand, list[Place]] = defaultdict(list)
        for holds in given:
            self._add(Instruction("given", holds))

    def build(self, rounds: Rounds, outputs: Sequence[Contents]) -> Schedule:
        for number, products in enumerate(rounds):
            steps: list[Step | None] = [*products, *[None] * (self._lanes - len(products))]
            for i, j in combinations(range(self._lanes), 2):
                if (steps[i] or steps[j]) and self._choose("exchange lanes", number, i, j):
                    steps[i], steps[j] = steps[j], steps[i]
            self._operate(steps)
        results = tuple(self._vector(output) for output in outputs)
        return Schedule(tuple(self._instructions), results, self._is_loop)

    def _choose(self, *key: object) -> bool:
        return self.choices_made.setdefault(key, self._choices.get(key, False))

    def _add(self, instruction: Instruction) -> int:
        position = len(self._instructions)
        self._instructions.append(instruction)
        for lane, name in enumerate(instruction.holds):
            if name is not None:
                self._places[name].append((position, lane))
        return position

    def _operate(self, steps: Sequence[Step | None]) -> None:
        """One instruction for like steps. A square can stand beside a product."""
        busy = {lane: step for lane, step in enumerate(steps) if step}
        first, *others = busy
        op = Op.MUL if any(step.op is Op.MUL for step in busy.values()) else busy[first].op
        holds = tuple(step.target if step else None for step in steps)
        arity = 1 if op in (Op.SQUARE, Op.NEG) else 2
        rows: list[Contents] = [(None,) * arity] * self._lanes
        for lane, step in busy.items():
            rows[lane] = step.operands if len(step.operands) == arity else step.operands * 2
        for lane in others:
            if op in (Op.MUL, Op.ADD) and self._choose("exchange operands", holds, lane):
                rows[lane] = rows[lane][::-1]
        operands = tuple(self._vector(column) for column in zip(*rows, strict=True))
        self._add(Instruction(op.value, holds, operands))

    def _vector(self, wanted: Contents) -> int:
        """An instruction whose result holds these values."""
        names = {lane: name for lane, name in enumerate(wanted) if name is not None}
        for op in dict.fromkeys(self._op_of(name) for name in names.values()):
            missing = {
                lane: name
                for lane, name in names.items()
                if self._op_of(name) is op and not self._places[name]
            }
            if len(missing) > 1 or missing == names:
                self._compute_together(missing)
        places = {lane: self._place(name, lane) for lane, name in names.items()}
        found = self._find(names)
        return self._gather(places) if found is None else found

    def _op_of(self, name: Operand) -> Op | None:
        """None for an input or a constant."""
        return self._graph[name].op if name in self._graph else None

    def _compute_together(self, names: Mapping[int, Operand]) -> None:
        """Values of one kind, each in its lane."""
        lanes, first = range(self._lanes), next(iter(names.values()))
        if first not in self._graph:
            self._add(Instruction("pack", tuple(names.get(lane, first) for lane in lanes)))
        elif not self._choose("compute apart", *names.items()):
            self._operate([self._graph[names[lane]] if lane in names else None for lane in lanes])

    def _place(self, name: Operand, lane: int) -> Place:
        """Where the value is, once computed: in `lane`, if that costs nothing."""
        if not self._places[name] and name not in self._graph:
            self._add(Instruction("pack", (name,) * self._lanes))
        elif not self._places[name]:
            home = (lane + 1) % self._lanes if self._choose("next lane", name) else lane
            self._operate([self._graph[name] if i == home else None for i in range(self._lanes)])
        places = self._places[name]
        return next((place for place in places if place[1] == lane), places[0])

    def _find(self, names: Mapping[int, Operand]) -> int | None:
        for position, _ in self._places[next(iter(names.values()))]:
            holds = self._instructions[position].holds
            if all(holds[lane] == name for lane, name in names.items()):
                return position
        return None

    def _gather(self, places: Mapping[int, Place]) -> int:
        """Brings each place's value to its lane. The other lanes stay as in the first source."""
        first, _ = next(iter(places.values()))
        everywhere = [places.get(lane, (first, lane)) for lane in range(self._lanes)]
        holds = tuple(self._instructions[source].holds[lane] for source, lane in everywhere)
        sources, lanes = zip(*everywhere, strict=True)
        return self._add(Instruction("shuffle", holds, sources, lanes))
