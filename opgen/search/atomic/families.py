"""Lists the candidates that have enough slots of each type, band by band of cost."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from math import ceil, fsum, gcd
from typing import NamedTuple

from opgen.ir.plan import SLOT_TYPES, Plan, slot_price
from opgen.search.atomic.candidates import Candidate, blocks_per_bit
from opgen.search.atomic.graph_sets import GraphSet
from opgen.search.atomic.limits import MAX_SPARE_SLOTS, most_blocks
from opgen.search.atomic.selection import GROUPS

# How many slots of one group each pattern of a cycle has.
Split = tuple[int, ...]

_ORDER = ("MS", *(group for group in GROUPS if group != "MS"))


class _Demand(NamedTuple):
    """An operation's blocks must hold so many slots of a group, less what `helpers` can spare."""

    blocks: int
    slots: int
    ahead: int
    helpers: tuple["_Demand", ...] = ()


def block_choices(plan: Plan, length: int) -> list[dict[str, int]]:
    """Numbers with a common factor add nothing: they are a longer pattern run fewer times."""
    names = [operation.name for operation in plan.operations]
    choices = product(range(1, most_blocks(plan, length) + 1), repeat=len(names))
    return [dict(zip(names, counts, strict=True)) for counts in choices if gcd(*counts) == 1]


class Family:
    """The candidates with given formulas and numbers of blocks, in a cycle of `length` patterns.

    Each costs from `floor` to `roof` per bit.
    """

    def __init__(
        self, plan: Plan, graph_set: GraphSet, blocks: Mapping[str, int], length: int, ahead: int
    ) -> None:
        self._plan, self._graph_set, self._blocks = plan, graph_set, blocks
        self._length, self._ahead = length, ahead
        scale = float(blocks_per_bit(plan, blocks)) / length
        prices = {slot: scale * float(slot_price(plan.costs, slot)) for slot in SLOT_TYPES}
        # Every slot of the group MS costs a square, and those of the group M cost the rest too.
        square = min(prices["S"], prices["M"])
        self._prices = prices | {"MS": square, "M": prices["M"] - square}
        self._demands = {group: self._demands_on(group) for group in GROUPS}
        self._totals = {group: self._totals_of(group) for group in _ORDER}
        self._totals["M"] = range(self._totals["M"].start, self._totals["MS"].stop)
        self.floor = fsum(self._prices[g] * totals.start for g, totals in self._totals.items())
        self.roof = fsum(self._prices[g] * totals.stop for g, totals in self._totals.items())

    def between(self, low: float, high: float) -> Iterator[Candidate]:
        for cost, splits in self._spread({}, self.floor, high):
            if cost < low:
                continue
            patterns = tuple(
                "S" * (splits["MS"][i] - splits["M"][i])
                + "".join(group * splits[group][i] for group in _ORDER[1:])
                for i in range(self._length)
            )
            if _is_first_rotation(patterns):
                yield Candidate(self._plan, self._graph_set, self._blocks, patterns)

    def _demands_on(self, group: str) -> tuple[_Demand, ...]:
        index, early = GROUPS.index(group), self._graph_set.early
        own = {
            name: _Demand(
                self._blocks[name], min(c[index] for c in needs), self._ahead * bool(early[name])
            )
            for name, needs in self._graph_set.needs.items()
        }
        return tuple(
            own[op.name]._replace(helpers=tuple(own[name] for name in op.after))
            for op in self._plan.operations
        )

    def _totals_of(self, group: str) -> range:
        """How many slots of the group the whole cycle may have."""
        if not any(r.slot in group for g in self._graph_set.graphs.values() for r in g.recipes):
            return range(1)
        demands, length = self._demands[group], self._length
        least = max(0, *(ceil((d.slots - d.ahead) * length / d.blocks) for d in demands))
        enough = length * max(ceil(d.slots / d.blocks) for d in demands)
        return range(least, enough + MAX_SPARE_SLOTS + 1)

    def _spread(
        self, splits: dict[str, Split], floor: float, high: float
    ) -> Iterator[tuple[float, dict[str, Split]]]:
        """Each way to fill in the remaining groups that costs less than `high`, with its cost."""
        if len(splits) == len(_ORDER):
            yield floor, splits
            return
        group = _ORDER[len(splits)]
        for extra, total in enumerate(self._totals[group]):
            cost = floor + self._prices[group] * extra
            if cost >= high:
                break
            for split in _splits(total, self._length, self._demands[group]):
                if group != "M" or self._leaves_sensible_squares(split, splits["MS"]):
                    yield from self._spread(splits | {group: split}, cost, high)

    def _leaves_sensible_squares(self, products: Split, both: Split) -> bool:
        """An S slot is pointless unless it is cheaper than an M slot."""
        spare = [total - count for count, total in zip(products, both, strict=True)]
        return min(spare) >= 0 and (self._prices["M"] > 0 or not any(spare))


@cache
def _splits(total: int, length: int, demands: Sequence[_Demand]) -> list[Split]:
    """The ways to share slots among the patterns so that each demand is met in every phase."""

    def spare(split: Split, demand: _Demand, phase: int) -> int:
        return sum(split[(phase + block) % length] for block in range(demand.blocks)) - demand.slots

    def is_met(split: Split, demand: _Demand, phase: int) -> bool:
        missing = -spare(split, demand, phase)
        spared = (
            spare(split, other, phase - other.blocks) + other.ahead for other in demand.helpers
        )
        return missing <= 0 or missing <= min(demand.ahead, *spared)

    heads = product(range(total + 1), repeat=length - 1)
    return [
        split
        for split in ((*head, total - sum(head)) for head in heads if sum(head) <= total)
        if all(is_met(split, demand, phase) for demand in demands for phase in range(length))
    ]


def _is_first_rotation(patterns: tuple[str, ...]) -> bool:
    rotations = (patterns[i:] + patterns[:i] for i in range(1, len(patterns)))
    return all(patterns) and all(patterns <= other for other in rotations)
