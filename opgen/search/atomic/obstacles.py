"""Questions about one operation alone, which rule much out and explain a failure."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from opgen.errors import CheckError
from opgen.ir.plan import Plan
from opgen.search.atomic.counts import counts_of, shortfall, size, spanned
from opgen.search.atomic.graph_sets import GraphSet, resting
from opgen.search.atomic.limits import MAX_GIVEN_BLOCKS, MAX_SPARE_BLOCKS
from opgen.search.atomic.selection import GROUPS, Selection
from opgen.search.atomic.slots import SlotAssignment, fixed_slots
from opgen.search.sat import TRUE, Answer, Budget, Problem
from opgen.words import count_of

_SPARE_SLOTS = 4
_WORK_PER_QUESTION = 10_000_000


def _alone(problem: Problem, graph_set: GraphSet, name: str, ahead: int) -> Selection:
    """The operation by itself, with whatever it likes computed ahead."""
    taken = {node: problem.variable() for node in graph_set.early[name]}
    problem.at_most(taken.values(), ahead)
    return Selection(problem, graph_set.graphs[name], taken)


def fitting_blocks(
    plan: Plan, graph_set: GraphSet, ahead: int, budget: Budget
) -> Iterator[dict[str, int]]:
    """For the plan's own patterns: from the fewest blocks that are not refuted, and a few more."""

    def may_fit(name: str, blocks: int) -> bool:
        spans = [spanned(plan.patterns, phase, blocks) for phase in range(len(plan.patterns))]
        allowance = ahead if graph_set.early[name] else 0
        return all(
            any(
                size(shortfall(own, counts_of(letters))) <= allowance
                for own in graph_set.needs[name]
            )
            for letters in spans
        ) and all(may_order(name, letters) for letters in spans)

    def may_order(name: str, letters: str) -> bool:
        problem = Problem()
        SlotAssignment(_alone(problem, graph_set, name, ahead), fixed_slots(letters), letters)
        return budget.is_spent or problem.solve(budget, _WORK_PER_QUESTION) is not Answer.NO

    choices = []
    for name in graph_set.graphs:
        least = next((n for n in range(1, MAX_GIVEN_BLOCKS + 1) if may_fit(name, n)), 0)
        choices.append(range(least, least + MAX_SPARE_BLOCKS + 1) if least else range(0))
    return (dict(zip(graph_set.graphs, blocks, strict=True)) for blocks in product(*choices))


def within_registers(plan: Plan, graph_sets: Sequence[GraphSet], registers: int) -> list[GraphSet]:
    """Those that some order of operations might fit into the registers; raises if there is none."""

    @cache
    def may_fit(graph_set: GraphSet, name: str) -> bool:
        problem = Problem()
        selection = _alone(problem, graph_set, name, len(graph_set.early[name]))
        length = max(map(size, graph_set.needs[name])) + _SPARE_SLOTS
        slots = [dict.fromkeys("".join(GROUPS), TRUE)] * length
        assignment = SlotAssignment(selection, slots, "".join(GROUPS) * length)
        for _, *live in assignment.occupancy:
            problem.at_most(live, registers - resting(plan, graph_set, name))
        return problem.solve(Budget(0), _WORK_PER_QUESTION) is not Answer.NO

    fitting = [c for c in graph_sets if all(may_fit(c, name) for name in c.graphs)]
    if not fitting:
        names = (name for name in graph_sets[0].graphs if not may_fit(graph_sets[0], name))
        cause = f"`{next(names)}` needs more than {count_of(registers, 'register')}, in any order"
        raise CheckError(cause, "allow more with `--registers`, or add a formula that needs fewer")
    return fitting


def explain_failure(
    plan: Plan, graph_sets: Sequence[GraphSet], blocks: Sequence[int] | None, was_asked: bool
) -> CheckError:
    """Names the count that does not fit, if one does."""
    remedy = "change the pattern, the blocks or `--subtraction`, or add other formulas"
    for index, operation in enumerate(plan.operations if plan.patterns else ()):
        count = blocks[index] if blocks else MAX_GIVEN_BLOCKS
        needs = [own for graph_set in graph_sets for own in graph_set.needs[operation.name]]
        for phase in range(len(plan.patterns)):
            room = counts_of(spanned(plan.patterns, phase, count))
            nearest = min(needs, key=lambda own: size(shortfall(own, room)))
            for group, need, free in zip(GROUPS, nearest, room, strict=True):
                if need > free:
                    wanted = count_of(need, f"{' or '.join(group)} slot")
                    has = f"there are {free} in {count_of(count, 'block')}"
                    cause = f"`{operation.name}` needs {wanted}, and "
                    return CheckError(cause + (has if free else "the pattern has none"), remedy)
    if was_asked:
        cause = "the slots suffice, but no order of the operations fits them and the registers"
    else:
        cause = "each operation has a formula that fits, but no such formulas agree on coordinates"
    return CheckError(cause, remedy)
