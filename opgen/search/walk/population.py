"""The lifted circuits that are worth keeping, and the choice of where each chain starts."""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from random import Random

from opgen.ir.cost import CostModel
from opgen.ir.expression import Expression
from opgen.ir.model import LARGE
from opgen.search.walk.circuit import Circuit
from opgen.search.walk.native import Measures, Stage
from opgen.search.walk.problem import Problem
from opgen.search.walk.schedule import (
    LIGHT,
    TICKS,
    exploring,
    gate_prices,
    machine_of,
    refining,
    true_prices,
)

_RECENT = 12
_DEEP_SHARE = 0.8


class Role(Enum):
    """Where a chain starts. Each round has one chain in each role."""

    FEWEST_GATES = auto()
    LOWEST_PRICE = auto()  # this one also minimises the true price; the others, the gates
    RESTART = auto()  # from a starting program
    RECENT = auto()  # from a good circuit that need not be on the front


@dataclass(frozen=True)
class Member:
    circuit: Circuit[Expression]
    measures: Measures


def _covers(a: Measures, b: Measures) -> bool:
    """Whether `a` is no dearer than `b` wherever a square costs no more than a product."""
    return all(x <= y for x, y in zip(_axes(a), _axes(b), strict=True))


def _axes(m: Measures) -> tuple[int, ...]:
    return m.M, m.M + m.S, m.C, m.D, m.A + m.K, m.time


class Population:
    def __init__(self, problem: Problem, cost_model: CostModel, rng: Random) -> None:
        self.starts, self._rng = problem.starts, rng
        self._true, self._firm = true_prices(cost_model), gate_prices(cost_model)
        self.machine = machine_of(cost_model)
        self._light = gate_prices(cost_model, LIGHT)
        # Small characteristics compute from tables, where a deep search is too slow to pay.
        self._may_go_deep = problem.formula.characteristic == LARGE
        self.has_lost_finds = False  # if so, some chains avoid constants that may not lift
        self._front: list[Member] = []
        self._new_members: list[Member] = []
        # Good circuits that are not on the front keep the chains from all starting alike.
        self._recent: deque[Member] = deque(maxlen=_RECENT)

    def rank(self, measures: Measures) -> int:
        return measures.weighed(self._true)

    def score(self, measures: Measures) -> int:
        """For choosing among starts, whose sums and constants will yet change."""
        return measures.weighed(self._light)

    def wants(self, measures: Measures, at_any_effort: bool) -> bool:
        """Only a record is worth a slow lift."""
        if not self._front:
            return True
        if at_any_effort:
            fewest = min(self._gate_price(member.measures) for member in self._front)
            cheapest = self.rank(self._best(self._true).measures)
            return self._gate_price(measures) < fewest or self.rank(measures) < cheapest
        return self._joins_front(measures) or self._is_near(measures)

    def admit(self, member: Member) -> None:
        if self._joins_front(member.measures):
            self._front = [
                m for m in self._front if not self._dominates(member.measures, m.measures)
            ]
            self._front.append(member)
            self._new_members.append(member)
        if self._is_near(member.measures) and member not in self._recent:
            self._recent.append(member)

    def take_new_members(self) -> list[Member]:
        new_members, self._new_members = self._new_members, []
        return [member for member in new_members if member in self._front]

    def plan(
        self, role: Role, moves: int, start: Circuit[Expression] | None = None
    ) -> tuple[Circuit[Expression], list[Stage], int]:
        """A chain's start, stages and seed."""
        may_go_deep = self._may_go_deep and role in (Role.FEWEST_GATES, Role.RESTART)
        is_deep = may_go_deep and self._rng.random() < _DEEP_SHARE
        start = start or self._start(role)
        if role is Role.LOWEST_PRICE:
            refinement = moves // 2
            exploring_prices = refining_prices = self._true
        else:
            refinement = moves // 6
            firm = self._firm
            exploring_prices = self._light if is_deep else firm
            # Tidy the find, but never at the price of a gate.
            refining_prices = firm._replace(
                M=8 * firm.M, S=8 * firm.S, C=8 * firm.C, time=8 * firm.time
            )
        if self.has_lost_finds and role in (Role.LOWEST_PRICE, Role.RECENT):
            exploring_prices = exploring_prices._replace(unlisted=TICKS // 2)
            refining_prices = refining_prices._replace(unlisted=refining_prices.M)
        first = exploring(exploring_prices, moves - refinement, is_deep)
        return start, [first, *refining(refining_prices, refinement)], self._rng.getrandbits(64)

    def _start(self, role: Role) -> Circuit[Expression]:
        if role is Role.RESTART or not self._front:
            return self._rng.choice(self.starts)
        if role is Role.RECENT:
            return self._rng.choice([*self._recent, self._best(self._firm)]).circuit
        return self._best(self._true if role is Role.LOWEST_PRICE else self._light).circuit

    def _best(self, prices: Measures) -> Member:
        return min(self._front, key=lambda member: member.measures.weighed(prices))

    def _gate_price(self, measures: Measures) -> int:
        return measures.weighed(self._true._replace(D=0, A=0, K=0, unlisted=0, bits=0, by_value=0))

    def _is_near(self, measures: Measures) -> bool:
        best = self._best(self._firm).measures
        return measures.weighed(self._firm) <= best.weighed(self._firm) + TICKS // 2

    def _dominates(self, a: Measures, b: Measures) -> bool:
        return _covers(a, b) and self.rank(a) <= self.rank(b)

    def _joins_front(self, measures: Measures) -> bool:
        return not any(self._dominates(member.measures, measures) for member in self._front)
