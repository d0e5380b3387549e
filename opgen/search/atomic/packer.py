"""Asks the solver whether one candidate can be packed, and tidies the packing if so."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from opgen.search.atomic.candidates import Candidate, TableKey
from opgen.search.atomic.graph_sets import resting
from opgen.search.atomic.selection import Selection
from opgen.search.atomic.slots import (
    Placement,
    Slot,
    SlotAssignment,
    fixed_slots,
    free_slots,
)
from opgen.search.sat import TRUE, Answer, Budget, Literal, Problem

_WORK_PER_TIDYING_STEP = 1_500_000


@dataclass(frozen=True)
class Solution:
    candidate: Candidate
    patterns: tuple[str, ...]
    placements: Mapping[TableKey, Placement]


class PackingProblem:
    """All tables of a candidate at once: they share the patterns, and what is computed ahead."""

    def __init__(self, candidate: Candidate, ahead: int, registers: int | None) -> None:
        self._candidate, self._problem = candidate, Problem()
        problem, graph_set = self._problem, candidate.graph_set
        self._patterns = [
            fixed_slots(letters) if candidate.plan.patterns else free_slots(problem, letters)
            for letters in candidate.patterns
        ]
        self._taken = {
            table: {node: problem.variable() for node in graph_set.early[table[0]]}
            for table in candidate.tables
        }
        self._assignments: dict[TableKey, SlotAssignment] = {}
        for table in candidate.tables:
            graph = graph_set.graphs[table[0]]
            selection = Selection(problem, graph, self._taken[table], self._handed_on(table))
            for name in graph_set.graphs:
                early = (node for (later, _), node in graph.ahead.items() if later == name)
                problem.at_most([selection.present[node] for node in early], ahead)
            assignment = SlotAssignment(selection, self._slots(table), candidate.letters(table))
            if registers is not None:
                limit_registers(
                    assignment, registers - resting(candidate.plan, graph_set, table[0])
                )
            self._assignments[table] = assignment

    def _slots(self, table: TableKey) -> list[Slot]:
        name, phase = table
        blocks = range(phase, phase + self._candidate.blocks[name])
        return [slot for block in blocks for slot in self._patterns[block % len(self._patterns)]]

    def _handed_on(self, table: TableKey) -> dict[int, Literal]:
        candidate = self._candidate
        here = candidate.graph_set.graphs[table[0]].ahead
        return {
            here[later[0], node]: is_taken
            for later in candidate.tables
            if table in candidate.helpers(later)
            for node, is_taken in self._taken[later].items()
        }

    def ask(self, budget: Budget, limit: int) -> tuple[Answer, Solution | None]:
        """A solution computes nothing ahead, if such a one is as easily found."""
        problem = self._problem
        is_ahead = problem.any_of(x for taken in self._taken.values() for x in taken.values())
        answer = problem.solve(budget, limit)
        if answer is not Answer.YES:
            return answer, None
        solution = self._solution()
        if problem.holds(is_ahead) and self._candidate.passes_counts(ahead=0):
            problem.clause(-is_ahead)
            if problem.solve(budget, limit) is Answer.YES:
                solution = self._solution()
        return answer, solution

    def _solution(self) -> Solution:
        holds = self._problem.holds
        patterns = tuple(
            "".join(letter for slot in slots for letter, is_type in slot.items() if holds(is_type))
            for slots in self._patterns
        )
        placements = {table: found.placement() for table, found in self._assignments.items()}
        return Solution(self._candidate, patterns, placements)


def limit_registers(assignment: SlotAssignment, registers: int, when: Literal = TRUE) -> None:
    for in_use in assignment.occupancy:
        assignment.problem.at_most(in_use, registers, when)


def tidied(placement: Placement, letters: str, registers: int | None) -> Placement:
    """In the same slots and within `registers`: the fewest dummies, then the fewest registers."""
    problem = Problem()
    taken, handed_on = (dict.fromkeys(x, TRUE) for x in (placement.taken, placement.handed_on))
    selection = Selection(problem, placement.graph, taken, handed_on)
    assignment = SlotAssignment(selection, fixed_slots(letters), letters)
    if registers is not None:
        limit_registers(assignment, registers)

    def improve(demand: Callable[[Placement, Literal], None], best: Placement) -> Placement:
        while True:
            demand(best, is_better := problem.variable())
            if problem.solve(Budget(0), _WORK_PER_TIDYING_STEP, is_better) is not Answer.YES:
                return best
            problem.clause(is_better)
            best = assignment.placement()

    busy = list(selection.done.values())
    placement = improve(lambda best, when: problem.at_least(busy, best.busy + 1, when), placement)
    problem.at_least(busy, placement.busy)
    return improve(
        lambda best, when: limit_registers(assignment, best.registers - 1, when), placement
    )
