"""Gives each operation its cycle: list scheduling, with a seeded search over the list's order."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from random import Random

from opgen.ir.microcode import WRITE_LATENCY, Machine, Source
from opgen.search.schedule.cycles.graph import Node

_TRIES_PER_NODE = 60


@dataclass(frozen=True)
class Placement:
    """For each node: the cycle in which it reads, that in which it writes, and its multiplier."""

    issued: Sequence[int]
    written: Sequence[int]
    units: Sequence[int]

    @property
    def cycles(self) -> int:
        """Until every result can be read."""
        return max(max(self.written, default=-1) + WRITE_LATENCY, 1)


def place(nodes: Sequence[Node], machine: Machine, effort: int) -> Placement:
    """`effort` is the number of nodes that the search may place in all."""
    placer, rng = _Placer(nodes, machine), Random(0)
    order = placer.longest_path_first()
    best = placer.place(order)
    size = len(order)
    tries = min(effort // size, _TRIES_PER_NODE * size) if size > 1 else 0
    earlier = placer.predecessors(order) if tries else {}
    for _ in range(tries):
        first, last = sorted(rng.sample(range(size), 2))
        span = order[first : last + 1]
        # One node moves to the other end of the span, with all that must stay on that side of it.
        if rng.getrandbits(1):
            is_late = {n: not earlier[span[-1]] >> n & 1 for n in span}
        else:
            is_late = {n: bool(earlier[n] >> span[0] & 1) for n in span}
        changed = [*order[:first], *sorted(span, key=is_late.__getitem__), *order[last + 1 :]]
        if (found := placer.place(changed)).cycles <= best.cycles:
            order, best = changed, found
    return best


class _Placer:
    """A port's taken cycles are the bits of an integer."""

    def __init__(self, nodes: Sequence[Node], machine: Machine) -> None:
        self._nodes, self._machine = nodes, machine
        self._reads = [node.reads for node in nodes]

    def longest_path_first(self) -> list[int]:
        nodes = self._nodes
        needs = {n: [*node.reads, *node.after] for n, node in enumerate(nodes)}
        order, to_end = list(TopologicalSorter(needs).static_order()), [0] * len(nodes)
        for n in reversed(order):
            is_product = nodes[n].source is Source.PRODUCT
            to_end[n] += WRITE_LATENCY + is_product * self._machine.product_latency
            for earlier in needs[n]:
                to_end[earlier] = max(to_end[earlier], to_end[n])
        work = (n for n, node in enumerate(nodes) if node.source is not Source.NOTHING)
        return sorted(work, key=lambda n: -to_end[n])

    def predecessors(self, order: Sequence[int]) -> dict[int, int]:
        """For each node, itself and all that come before it in any order, as bits."""
        masks: dict[int, int] = {}
        for n in order:
            masks[n] = 1 << n
            for earlier in (*self._reads[n], *self._nodes[n].after):
                masks[n] |= masks.get(earlier, 0)
        return masks

    def place(self, order: Sequence[int]) -> Placement:
        """Each node in turn takes the first cycles that are left for it."""
        nodes, latency = self._nodes, self._machine.product_latency
        issued, written = [0] * len(nodes), [-WRITE_LATENCY] * len(nodes)
        units, free_from = [0] * len(nodes), [0] * self._machine.multipliers
        reading = writing = 0
        for n in order:
            node, ready, not_before = nodes[n], 0, 0
            for operand in self._reads[n]:
                ready = max(ready, written[operand] + WRITE_LATENCY)
            for reader in node.after:
                not_before = max(not_before, issued[reader])
            if node.source is Source.PRODUCT:
                ready = _first_free(reading, max(ready, min(free_from)))
                end = _first_free(writing, max(ready + latency, not_before))
                units[n] = free_from.index(max(t for t in free_from if t <= ready))
                free_from[units[n]] = end
                reading |= 1 << ready
            elif node.source is Source.BIT:
                ready = end = _first_free(writing, not_before)
            elif node.source is Source.SELECT:  # the cycle before reads the condition
                taken = reading | writing | reading << 1
                ready = end = _first_free(taken, max(ready + 1, not_before))
                reading |= 3 << ready - 1
            else:
                ready = end = _first_free(reading | writing, max(ready, not_before))
                reading |= 1 << ready
            issued[n], written[n] = ready, end
            writing |= 1 << end
        return Placement(issued, written, units)


def _first_free(taken: int, start: int) -> int:
    taken >>= start
    return start + (taken ^ taken + 1).bit_length() - 1
