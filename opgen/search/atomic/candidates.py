"""One question for the solver: formulas, their numbers of blocks, and each pattern's slots."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

from opgen.ir.plan import SLOT_TYPES, Plan, slot_price
from opgen.search.atomic.counts import could_fit, counts_of, is_within, size, spanned
from opgen.search.atomic.graph_sets import GraphSet

TableKey = tuple[str, int]  # an operation and a phase


@dataclass(frozen=True)
class Candidate:
    """`patterns` gives each pattern's slots; their order is open unless the plan fixes it."""

    plan: Plan
    graph_set: GraphSet
    blocks: Mapping[str, int]
    patterns: tuple[str, ...]

    @cached_property
    def cost(self) -> Fraction:
        costs = self.plan.costs
        price = sum(slot_price(costs, slot) * self.slots.count(slot) for slot in set(self.slots))
        return price * blocks_per_bit(self.plan, self.blocks) / len(self.patterns)

    @property
    def slots(self) -> str:
        return "".join(self.patterns)

    @property
    def rank(self) -> tuple[Fraction, Fraction, int]:
        """By cost, then the dummies that the counts imply; then like patterns, which fit best."""
        slots = len(self.slots) * blocks_per_bit(self.plan, self.blocks) / len(self.patterns)
        needs = self.graph_set.needs
        work = sum(op.runs * min(map(size, needs[op.name])) for op in self.plan.operations)
        spread = sum(letters.count(x) ** 2 for letters in self.patterns for x in SLOT_TYPES)
        return self.cost, slots - work, spread

    @property
    def tables(self) -> list[TableKey]:
        return list(product(self.blocks, range(len(self.patterns))))

    def letters(self, table: TableKey) -> str:
        return spanned(self.patterns, table[1], self.blocks[table[0]])

    def helpers(self, table: TableKey) -> list[TableKey]:
        """The tables that may run just before, if they can compute ahead for this one."""
        name, phase = table
        before = self.plan.operation(name).after if self.graph_set.early[name] else ()
        return [(other, (phase - self.blocks[other]) % len(self.patterns)) for other in before]

    def __str__(self) -> str:
        formulas = ", ".join(
            implementation.formula.name
            for implementation in self.graph_set.formula_set.implementations
        )
        slots = " / ".join(
            " + ".join(f"{letters.count(x)}{x}" for x in SLOT_TYPES if x in letters)
            for letters in self.patterns
        )
        blocks = ":".join(map(str, self.blocks.values()))
        return f"{float(self.cost):.3f} with {blocks} blocks of {slots} ({formulas})"

    def is_within(self, other: "Candidate") -> bool:
        """If so, a packing of this one would give one of the other, by adding dummies."""
        mine, theirs = map(counts_of, self.patterns), map(counts_of, other.patterns)
        is_alike = (self.graph_set, self.blocks) == (other.graph_set, other.blocks)
        is_as_long = len(self.patterns) == len(other.patterns)
        return is_alike and is_as_long and all(map(is_within, mine, theirs))

    def passes_counts(self, ahead: int) -> bool:
        room = {table: counts_of(self.letters(table)) for table in self.tables}
        helpers = {table: self.helpers(table) for table in room}
        return could_fit(self.graph_set.needs, room, helpers, ahead)


def blocks_per_bit(plan: Plan, blocks: Mapping[str, int]) -> Fraction:
    return sum((op.runs * blocks[op.name] for op in plan.operations), Fraction())
