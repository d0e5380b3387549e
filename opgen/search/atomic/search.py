"""Finds the cheapest atomic blocks for a plan: one yes-or-no question for each candidate."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, takewhile
from math import floor, inf

from opgen.errors import UndecidedError
from opgen.ir.plan import Plan
from opgen.search.atomic.candidates import Candidate
from opgen.search.atomic.counts import spanned
from opgen.search.atomic.families import Family, block_choices
from opgen.search.atomic.graph_sets import graph_sets, resting
from opgen.search.atomic.limits import Limits
from opgen.search.atomic.obstacles import explain_failure, fitting_blocks, within_registers
from opgen.search.atomic.packer import PackingProblem, Solution, tidied
from opgen.search.atomic.registers import packed_plan
from opgen.search.sat import Answer, Budget
from opgen.verify.tables import require_sound

WORK_PER_EFFORT = 1_000_000

_FIRST_LIMIT = 10_000_000
_FIRST_BAND = 0.002  # of the least cost; each band of candidates is half as wide again
_MOST_LISTED = 10_000  # candidates, for one length of cycle
_PATIENCE = 4  # failures before the search for a first packing changes its ways
_OUTCOMES = {Answer.YES: "packed", Answer.NO: "does not fit", Answer.UNKNOWN: "not settled"}


@dataclass(frozen=True)
class Packed:
    """A plan with its tables, which the checker has passed.

    Nothing within the limits, which `scope` states, costs less than `lower_bound`. The solver
    `refuted` so many cheaper candidates that had passed the counting bounds.
    """

    plan: Plan
    scope: str
    refuted: int
    lower_bound: Fraction

    @property
    def is_optimal(self) -> bool:
        return self.lower_bound == self.plan.cost_per_bit


def pack(plan: Plan, limits: Limits, progress: Callable[[str], None] = lambda _: None) -> Packed:
    search = _Search(plan, limits, progress)
    solution = search.run()
    packed = packed_plan(_tidied(solution, limits.registers))
    require_sound(packed, limits.registers)
    cost = solution.candidate.cost
    bounds = [cost, *search.unlisted, *(candidate.cost for candidate in search.unsettled)]
    refuted = sum(candidate.cost < cost for candidate in search.refuted)
    return Packed(packed, limits.scope(plan), refuted, min(bounds))


class _Search:
    def __init__(self, plan: Plan, limits: Limits, progress: Callable[[str], None]) -> None:
        self.plan, self.limits, self.progress = plan, limits, progress
        self.graph_sets = graph_sets(plan, limits.ahead)
        self.budget = Budget(limits.effort * WORK_PER_EFFORT)
        if limits.registers is not None:
            self.graph_sets = within_registers(plan, self.graph_sets, limits.registers)
        self.best: Solution | None = None
        self.refuted: list[Candidate] = []
        self.unsettled: list[Candidate] = []
        self.unlisted: list[Fraction] = []  # costs from which there were too many to list

    def run(self) -> Solution:
        """One pattern first, which is quick and bounds the rest; then cycles; then what is hard."""
        if self.plan.patterns:
            self._survey(self._in_given_patterns())
        else:
            for length in range(1, self.limits.patterns + 1):
                self._survey(self._free(length))
        limit = _FIRST_LIMIT
        while self.unsettled and not self.budget.is_spent:
            waiting, self.unsettled = sorted(self.unsettled, key=lambda c: c.rank), []
            for candidate in filter(self._would_improve, waiting):
                self._settle(candidate, limit)
            limit *= 3
        if self.best:
            return self.best
        if self.unsettled or self.unlisted:
            raise UndecidedError("no packing was found within the budget", "raise `--effort`")
        raise explain_failure(self.plan, self.graph_sets, self.limits.blocks, bool(self.refuted))

    @property
    def _ceiling(self) -> float:
        return float(self.best.candidate.cost) if self.best else inf

    def _would_improve(self, candidate: Candidate) -> bool:
        return not self.best or candidate.cost < self.best.candidate.cost

    def _survey(self, candidates: Iterator[Candidate]) -> None:
        """Looks for a quick gain with narrow questions, and leaves most work for the wide ones.

        While there is no packing at all, failures lead to wide questions and to longer strides.
        """
        reserve, failures, skip = 3 * self.budget.work // 4, 0, 0
        for candidate in takewhile(self._would_improve, candidates):
            if self.budget.is_spent and not self.best:
                self.unlisted.append(candidate.cost)
                return
            if not self.best and not skip and failures >= _PATIENCE:
                self._settle(candidate, _FIRST_LIMIT)
            else:
                self.unsettled.append(candidate)
                is_affordable = not self.best or self.budget.work > reserve
                if skip or not is_affordable or not candidate.passes_counts(ahead=0):
                    skip = max(skip - 1, 0)
                    continue
                assert candidate.graph_set.narrow
                self._ask(replace(candidate, graph_set=candidate.graph_set.narrow), _FIRST_LIMIT)
            failures += 1
            skip = 0 if self.best else 2 ** (failures // _PATIENCE) - 1

    def _settle(self, candidate: Candidate, limit: int) -> None:
        if any(candidate.is_within(other) for other in self.refuted):
            answer = Answer.NO
        else:
            answer = Answer.UNKNOWN if self.budget.is_spent else self._ask(candidate, limit)
        if answer is not Answer.YES:
            (self.refuted if answer is Answer.NO else self.unsettled).append(candidate)

    def _ask(self, candidate: Candidate, limit: int) -> Answer:
        question = PackingProblem(candidate, self.limits.ahead, self.limits.registers)
        answer, solution = question.ask(
            self.budget, min(limit, max(self.budget.work, _FIRST_LIMIT))
        )
        self.progress(f"{candidate}: {_OUTCOMES[answer]}")
        self.best = solution or self.best
        return answer

    def _block_choices(self, length: int) -> list[dict[str, int]]:
        if self.limits.blocks is None:
            return block_choices(self.plan, length)
        names = (operation.name for operation in self.plan.operations)
        return [dict(zip(names, self.limits.blocks, strict=True))]

    def _free(self, length: int) -> Iterator[Candidate]:
        families = [
            Family(self.plan, graph_set, blocks, length, self.limits.ahead)
            for graph_set in self.graph_sets
            for blocks in self._block_choices(length)
        ]
        low = min(family.floor for family in families) - 1e-9
        width, allowance = max(low, 1) * _FIRST_BAND, _MOST_LISTED
        while low <= min(self._ceiling, max(family.roof for family in families)):
            high = min(low + width, self._ceiling - 1e-9)
            listed = (c for family in families for c in family.between(low, high))
            band = list(islice(listed, allowance + 1))
            allowance -= len(band)
            passing = (c for c in band if c.passes_counts(self.limits.ahead))
            if allowance < 0:
                self.unlisted.append(Fraction(floor(1000 * max(low, 0)), 1000))
            yield from sorted(passing, key=lambda candidate: candidate.rank)
            if allowance < 0:
                return
            low, width = low + width, 1.5 * width

    def _in_given_patterns(self) -> Iterator[Candidate]:
        candidates = [
            Candidate(self.plan, graph_set, blocks, self.plan.patterns)
            for graph_set in self.graph_sets
            for blocks in (
                self._block_choices(len(self.plan.patterns))
                if self.limits.blocks
                else fitting_blocks(self.plan, graph_set, self.limits.ahead, self.budget)
            )
        ]
        passing = (c for c in candidates if c.passes_counts(self.limits.ahead))
        return iter(sorted(passing, key=lambda candidate: candidate.rank))


def _tidied(solution: Solution, registers: int | None) -> Solution:
    candidate, placements = solution.candidate, {}
    for (name, phase), placement in solution.placements.items():
        letters = spanned(solution.patterns, phase, candidate.blocks[name])
        free = registers and registers - resting(candidate.plan, candidate.graph_set, name)
        placements[name, phase] = tidied(placement, letters, free)
    return replace(solution, placements=placements)
