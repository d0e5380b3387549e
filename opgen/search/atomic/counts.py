"""Counting bounds: how many slots of each type an operation needs, in whatever order."""

from collections.abc import Iterable, Mapping, Sequence
from operator import le

from opgen.errors import UndecidedError
from opgen.search.atomic.graph import Graph
from opgen.search.atomic.selection import GROUPS, Selection
from opgen.search.sat import FALSE, Answer, Budget, Literal, Problem

# A number for each of GROUPS.
Counts = tuple[int, ...]

_WORK_PER_QUESTION = 50_000_000
_PRODUCTS, _PRODUCTS_AND_SQUARES = GROUPS.index("M"), GROUPS.index("MS")


def counts_of(letters: str) -> Counts:
    return tuple(sum(map(letters.count, group)) for group in GROUPS)


def size(counts: Counts) -> int:
    return sum(counts) - counts[_PRODUCTS]


def is_within(counts: Iterable[int], room: Iterable[int]) -> bool:
    return all(map(le, counts, room))


def spanned(patterns: Sequence[str], phase: int, blocks: int) -> str:
    """The slots of so many blocks, from that phase of the cycle on."""
    return "".join(patterns[(phase + block) % len(patterns)] for block in range(blocks))


def least_counts(graph: Graph) -> list[Counts]:
    """Every selection of recipes has at least one of these counts."""
    problem = Problem()
    selection = Selection(problem, graph)
    counted = [selection.counted(group) for group in GROUPS]
    counters = [[*problem.counter(literals), FALSE] for literals in counted]
    found: list[Counts] = []
    no_more: list[Literal] = []
    while True:
        answer = problem.solve(Budget(0), _WORK_PER_QUESTION, *no_more)
        if answer is Answer.YES:
            counts = tuple(sum(map(problem.holds, literals)) for literals in counted)
            found = [other for other in found if not is_within(counts, other)] + [counts]
            problem.clause(*(-counter[n] for counter, n in zip(counters, counts, strict=True)))
            # Descend from here before looking elsewhere.
            no_more = [-counter[n + 1] for counter, n in zip(counters, counts, strict=True)]
        elif no_more:
            no_more = []
        elif answer is Answer.NO:
            return sorted(found)
        else:
            cause = (
                f"the ways to compute `{graph.implementation.formula.name}` are too many to count"
            )
            raise UndecidedError(cause, "split the operation into several")


def shortfall(needs: Counts, room: Counts) -> Counts:
    """What must be computed ahead for the rest to fit."""
    missing = [max(need - free, 0) for need, free in zip(needs, room, strict=True)]
    missing[_PRODUCTS_AND_SQUARES] = max(missing[_PRODUCTS_AND_SQUARES], missing[_PRODUCTS])
    return tuple(missing)


def could_fit(
    needs: Mapping[str, Sequence[Counts]],
    room: Mapping[tuple[str, int], Counts],
    helpers: Mapping[tuple[str, int], Sequence[tuple[str, int]]],
    ahead: int,
) -> bool:
    """Each table has room, or lacks at most `ahead` slots that all its `helpers` can spare."""

    def can_spare(table: tuple[str, int], extra: Counts) -> bool:
        left = tuple(free - more for free, more in zip(room[table], extra, strict=True))
        allowance = ahead if helpers[table] else 0
        return any(size(shortfall(own, left)) <= allowance for own in needs[table[0]])

    def fits(table: tuple[str, int], own: Counts) -> bool:
        if is_within(own, room[table]):
            return True
        missing = shortfall(own, room[table])
        is_possible = bool(helpers[table]) and size(missing) <= ahead
        return is_possible and all(can_spare(helper, missing) for helper in helpers[table])

    return all(any(fits(table, own) for own in needs[table[0]]) for table in room)
