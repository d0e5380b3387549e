"""A formula that runs on its own results, which stay in the lanes where it computed them.

Before each run a secret bit may exchange values with their partners, as in a ladder. That costs no
shuffle of its own: each operand is gathered for both cases, and one of them is selected.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from opgen.codegen.lowering.lanes.schedule import Place, Schedule
from opgen.ir.program import Operand
from opgen.kernels.interface import Kernels
from opgen.low import Struct, Value


class Loop:
    """`names` are the inputs that change, in the order of the schedule's given vectors."""

    def __init__(
        self,
        F: Kernels,
        schedule: Schedule,
        names: Sequence[str],
        partners: Mapping[str, str],
        value: Callable[[Operand, Mapping[str, Value]], Value],
    ) -> None:
        assert F.lanes
        self._F, self._lanes, self._schedule, self._value = F, F.lanes, schedule, value
        self._names, self._partners = names, partners
        places = (place for output in schedule.results for place in output)
        self._homes = dict(zip(names, places, strict=False))
        self._kept = sorted({position for position, _ in self._homes.values()})
        self.State = Struct(
            "LoopState",
            {"vector": F.lanes.Element[len(self._kept)]},
            "The variables of a loop, in the lanes where a step leaves them.",
        )

    def packed(self, elements: Sequence[Value]) -> Value:
        """From an element for each name."""
        held = {self._homes[name]: x for name, x in zip(self._names, elements, strict=True)}
        lanes = range(self._lanes.count)
        rows = ([held.get((at, lane), self._F.ZERO) for lane in lanes] for at in self._kept)
        state: Value = self.State([self._lanes.pack(*row) for row in rows])
        return state

    def unpacked(self, state: Value) -> list[Value]:
        rows = dict(zip(self._kept, map(self._lanes.unpack, state.vector), strict=True))
        return [rows[position][lane] for position, lane in self._homes.values()]

    def step(self, state: Value, exchange: Value, fixed: Mapping[str, Value]) -> Value:
        """One run, after the exchange if that bit is 1. `fixed` has the other inputs."""
        kept = dict(zip(self._kept, state.vector, strict=True))
        gather = partial(self._gathered, kept, exchange)
        vectors = self._schedule.emit(self._lanes, lambda x: self._value(x, fixed), gather)
        stepped: Value = self.State([vectors[position] for position in self._kept])
        return stepped

    def _gathered(
        self,
        kept: Mapping[int, Value],
        exchange: Value,
        sources: Sequence[Place | None],
        others: Mapping[int, Value],
    ) -> Value:
        def place(source: Place, is_exchanged: bool) -> tuple[Value, int] | None:
            vector, lane = source
            if vector in others:
                return others[vector], lane
            if (index := vector * self._lanes.count + lane) >= len(self._names):
                return None
            name = self._names[index]
            position, home = self._homes[self._partners[name] if is_exchanged else name]
            return kept[position], home

        def case(is_exchanged: bool) -> Value:
            places = [source and place(source, is_exchanged) for source in sources]
            used = {id(x[0]) for x in places if x}
            vectors = [x for x in (*others.values(), *kept.values()) if id(x) in used]
            return self._lanes.gather(vectors or list(kept.values())[:1], places)

        return self._lanes.select(exchange, case(True), case(False))
