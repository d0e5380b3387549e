"""The second half of packing as a Boolean problem: which slot each chosen recipe takes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from opgen.search.atomic.graph import Graph, Recipe
from opgen.search.atomic.selection import GROUPS, Selection, Task
from opgen.search.sat import FALSE, TRUE, Literal, Problem

# For each slot type, whether a slot has it.
Slot = Mapping[str, Literal]


def fixed_slots(pattern: str) -> list[Slot]:
    return [{letter: TRUE} for letter in pattern]


def free_slots(problem: Problem, letters: str) -> list[Slot]:
    """The slots of `letters`, in an order that the solver chooses."""
    types = sorted(set(letters))
    slots: list[Slot] = [{letter: problem.variable() for letter in types} for _ in letters]
    for slot in slots:
        problem.clause(*slot.values())
        problem.at_most(slot.values(), 1)
    for letter in types:
        problem.at_most([slot[letter] for slot in slots], letters.count(letter))
        problem.at_least([slot[letter] for slot in slots], letters.count(letter))
    return slots


@dataclass(frozen=True)
class Placement:
    """A recipe or None for each slot, and the nodes that come in ahead and that go out."""

    graph: Graph
    slots: tuple[Recipe | None, ...]
    outputs: Mapping[str, int]
    taken: tuple[int, ...]
    handed_on: tuple[int, ...]

    @property
    def busy(self) -> int:
        return sum(recipe is not None for recipe in self.slots)

    @cached_property
    def live(self) -> list[set[int]]:
        """The nodes that hold a register before each slot, and after the last."""
        live = [{*self.outputs.values(), *self.handed_on}]
        for recipe in reversed(self.slots):
            live.append(live[-1] - {recipe.target} | set(recipe.operands) if recipe else live[-1])
        return [{n for n in nodes if not self.graph.nodes[n].is_read_only} for nodes in live[::-1]]

    @property
    def registers(self) -> int:
        is_dummy = [False, *(recipe is None for recipe in self.slots)]
        return max(len(nodes) + extra for nodes, extra in zip(self.live, is_dummy, strict=True))


class SlotAssignment:
    """Puts a selection's tasks into `slots`, whose types are `letters` in some order."""

    def __init__(self, selection: Selection, slots: Sequence[Slot], letters: str) -> None:
        self.selection, self.slots = selection, slots
        problem = self.problem = selection.problem
        # ready[task][t]: it is done before slot t. at[task][t]: slot t does it.
        self.ready = {task: self._readiness(task) for task in selection.given | selection.done}
        self.at = {task: self._position(task) for task in selection.done}
        for time in range(len(slots)):
            problem.at_most([row[time] for row in self.at.values()], 1)
        for (task, earlier), waits in self._dependencies().items():
            for before, after in zip(self.ready[earlier], self.ready[task][1:], strict=False):
                problem.clause(-waits, -after, before)
        # These follow from the above, but a solver is slow to find a counting argument.
        for group in GROUPS:
            problem.at_most(selection.counted(group), sum(map(letters.count, group)))

    def _readiness(self, task: Task) -> list[Literal]:
        given = self.selection.given.get(task, FALSE)
        if task not in self.selection.done:
            return [given] * (len(self.slots) + 1)
        between = [self.problem.variable() for _ in self.slots[1:]]
        return [given, *between, self.problem.any_of([given, self.selection.done[task]])]

    def _position(self, task: Task) -> list[Literal]:
        problem, ready, types = self.problem, self.ready[task], self.selection.in_slot[task]
        row = []
        for before, after, slot in zip(ready, ready[1:], self.slots, strict=False):
            fits = {
                letter: [slot[x] for x in ("SM" if letter == "S" else letter) if x in slot]
                for letter in types
            }
            here = problem.variable() if any(fits.values()) else FALSE
            problem.clause(-before, after)
            problem.clause(-after, before, here)
            problem.clause(-here, after)
            problem.clause(-here, -before)
            problem.clause(-here, *(x for options in fits.values() for x in options))
            for letter, is_used in types.items() if len(types) > 1 else ():
                problem.clause(-here, -is_used, *fits[letter])
            row.append(here)
        return row

    def _dependencies(self) -> dict[tuple[Task, Task], Literal]:
        selection = self.selection
        reasons: dict[tuple[Task, Task], list[Literal]] = defaultdict(list)
        for (task, node), reads in selection.reads.items():
            magnitude = selection.graph.magnitudes[node]
            reasons[task, Task(magnitude)].append(reads)
            if selection.negated[node] != FALSE and not task.negates:
                is_negative = self.problem.both(reads, selection.negated[node])
                reasons[task, Task(magnitude, negates=True)].append(is_negative)
        return {pair: self.problem.any_of(literals) for pair, literals in reasons.items()}

    @cached_property
    def occupancy(self) -> list[list[Literal]]:
        """Before and after each slot, a literal for each register in use. A dummy takes one."""
        problem, selection = self.problem, self.selection
        times = range(len(self.slots) + 1)
        # For each task's result: when it is needed until the end (None) or until another task.
        needed: dict[Task, dict[Task | None, list[Literal]]] = defaultdict(
            lambda: defaultdict(list)
        )
        uses: list[tuple[Task | None, int, Literal]] = [
            (None, *x) for x in enumerate(selection.kept)
        ]
        uses += [(task, node, reads) for (task, node), reads in selection.reads.items()]
        for reader, node, is_used in uses:
            magnitude, negated = selection.graph.magnitudes[node], selection.negated[node]
            if not selection.graph.nodes[node].is_read_only and is_used != FALSE:
                needed[Task(magnitude)][reader].append(problem.both(is_used, -negated))
                if negated != FALSE:
                    needed[Task(magnitude, True)][reader].append(problem.both(is_used, negated))
        live = {task: [problem.variable() for _ in times] for task in needed}
        for task, readers in needed.items():
            for reader, reasons in readers.items():
                is_needed = problem.any_of(reasons)
                for t in times:
                    is_past = self.ready[reader][t] if reader else FALSE
                    problem.clause(-is_needed, -self.ready[task][t], is_past, live[task][t])
        busy = [TRUE, *(problem.any_of(row[t] for row in self.at.values()) for t in times[:-1])]
        return [[-busy[t], *(row[t] for row in live.values())] for t in times]

    def placement(self) -> Placement:
        selection, holds = self.selection, self.problem.holds
        placed = {
            time: next(r for r in selection.recipes[task] if holds(selection.chosen[r]))
            for task, row in self.at.items()
            for time, here in enumerate(row)
            if holds(here)
        }
        return Placement(
            selection.graph,
            tuple(placed.get(time) for time in range(len(self.slots))),
            selection.graph.outputs[[holds(picked) for picked in selection.picked].index(True)],
            tuple(node for node, is_taken in selection.taken.items() if holds(is_taken)),
            tuple(node for node, is_wanted in selection.handed_on.items() if holds(is_wanted)),
        )
