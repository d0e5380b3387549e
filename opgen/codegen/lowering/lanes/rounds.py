"""Groups a formula's products into rounds, each of which is one product of vectors."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import comb

from opgen.codegen.lowering.lanes.schedule import issue_time
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Step

Round = tuple[Step, ...]
Rounds = tuple[Round, ...]

PRODUCTS = (Op.MUL, Op.SQUARE)
_BEAM_WIDTH = 40
_MOST_SUBSETS = 500


def best_rounds(steps: Sequence[Step], lanes: int) -> list[Rounds]:
    """The groupings that leave lanes idle for the least time, by a beam search.

    The best come first, and of those the ones with the shortest chain of rounds.
    """
    products = [step for step in steps if step.op in PRODUCTS]
    needs = _earlier_products(steps)
    urgency = _urgency(products, needs)
    # For each number of products issued: the groupings so far, each with its idle time.
    beams: list[dict[frozenset[Round], tuple[int, Rounds]]] = [{} for _ in range(len(products) + 1)]
    beams[0][frozenset()] = (0, ())
    for issued, beam in enumerate(beams[:-1]):
        for idle, rounds in sorted(beam.values(), key=lambda entry: entry[0])[:_BEAM_WIDTH]:
            done = {step for earlier in rounds for step in earlier}
            ready = [step for step in products if step not in done and needs[step] <= done]
            for choice in _next_rounds(ready, lanes, urgency):
                longer = (*rounds, choice)
                entry = (idle + _idle_time(choice, lanes), longer)
                beams[issued + len(choice)].setdefault(frozenset(longer), entry)
    ranked = sorted(beams[-1].values(), key=lambda entry: (entry[0], _latency(entry[1], needs)))
    return [rounds for _, rounds in ranked]


def _latency(rounds: Rounds, needs: Mapping[Step, frozenset[Step]]) -> int:
    finished: dict[Step, int] = {}
    for products in rounds:
        start = max((finished[x] for step in products for x in needs[step]), default=0)
        finished |= dict.fromkeys(products, start + max(issue_time(x.op.value) for x in products))
    return max(finished.values(), default=0)


def _earlier_products(steps: Sequence[Step]) -> dict[Step, frozenset[Step]]:
    """The products on which each step depends."""
    by_target: dict[Operand, Step] = {step.target: step for step in steps}
    needs: dict[Step, frozenset[Step]] = {}
    for step in steps:
        sources = [by_target[x] for x in step.operands if x in by_target]
        direct = frozenset(source for source in sources if source.op in PRODUCTS)
        needs[step] = direct.union(*(needs[source] for source in sources))
    return needs


def _urgency(products: Sequence[Step], needs: Mapping[Step, frozenset[Step]]) -> dict[Step, int]:
    """The length of the longest chain of products that each one starts."""
    lengths: dict[Step, int] = {}
    for step in reversed(products):
        waiting = (length for later, length in lengths.items() if step in needs[later])
        lengths[step] = 1 + max(waiting, default=0)
    return lengths


def _next_rounds(ready: list[Step], lanes: int, urgency: Mapping[Step, int]) -> Iterator[Round]:
    """The fullest rounds, those with one product less, and one of squares alone."""
    squares = tuple(step for step in ready if step.op is Op.SQUARE)[:lanes]
    if comb(len(ready), lanes) > _MOST_SUBSETS:
        ready = sorted(ready, key=lambda step: -urgency[step])[: lanes + 1]
    fullest = min(lanes, len(ready))
    yield from combinations(ready, fullest)
    if fullest > 1:
        yield from combinations(ready, fullest - 1)
    if squares:
        yield squares


def _idle_time(products: Round, lanes: int) -> int:
    times = [issue_time(step.op.value) for step in products]
    return lanes * max(times) - sum(times)
