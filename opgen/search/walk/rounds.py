"""Runs the walk in rounds of a few chains, and lifts what each round finds.

The chains of a round are fixed by the seed, and merged in order. Cores only run them sooner.
"""

import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from ctypes import c_int
from dataclasses import dataclass, replace
from math import ceil
from random import Random

from opgen.ir.cost import CostModel, cost_of
from opgen.ir.expression import Expression
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE
from opgen.search.walk import native
from opgen.search.walk.circuit import Circuit
from opgen.search.walk.lifting import Lifter
from opgen.search.walk.options import Budget, Progress, Technique, TooLarge, Unwalkable
from opgen.search.walk.population import Member, Population, Role
from opgen.search.walk.problem import Problem
from opgen.search.walk.samples import Samples
from opgen.search.walk.tournament import Entrant, Tournament
from opgen.search.walk.writer import formula_of

_CHAINS = len(Role)
_FIRST_LENGTH, _GROWTH, _LONGEST = 250, 2, 8000
_TABLE_MOVE = 3  # what a move counts for in characteristic 2 or 3, where it is that much slower
_PROGRESS_SECONDS = 0.2

_ChainResult = tuple[int, list[native.Find]]


def walk(
    formula: Formula,
    cost_model: CostModel,
    budget: Budget | None = None,
    *,
    seed: int = 0,
    techniques: frozenset[Technique] = frozenset(Technique),
    alternatives: Sequence[Formula] = (),
    window: range | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Generator[Formula, None, None]:
    """Yields unproved alternatives to `formula`: each that no earlier one matches in every count.

    `alternatives` are other programs for the same claim, to start from as well. Without those, a
    `window` may confine the walk to some steps of the elementary program. Stop iterating to stop
    the walk. On Ctrl-C the chains under way are cut short and their finds yielded, before the
    interrupt is passed on. Raises Unwalkable if the formula does not fit or nothing is lifted.
    """
    budget = budget or Budget()
    if formula.characteristic != LARGE and budget.move_limit:
        budget = replace(budget, moves=ceil(budget.move_limit / _TABLE_MOVE))
    clock = _Clock(budget, progress, cost_model.price(cost_of(formula)))
    if not formula.program.outputs or clock.is_out():
        return
    if cost_model["S"] >= cost_model["M"]:
        techniques -= {Technique.SQUARES}
    problem = Problem(formula, alternatives, window)
    if len(problem.outputs) > native.MAX_OUTPUTS:
        raise TooLarge(f"it has more than {native.MAX_OUTPUTS} outputs")
    samples = Samples(problem, cost_model, seed)
    if not samples.primary:
        raise Unwalkable("no inputs that meet its assumptions were found in a small field")
    with ThreadPoolExecutor(min(_CHAINS, os.cpu_count() or 1)) as pool:
        population = Population(problem, cost_model, Random(seed))
        lifter = Lifter(problem, samples, techniques, clock.is_late)
        try:
            member = None
            for member in _Rounds(samples, population, techniques, clock, pool, lifter).run():
                candidate = formula_of(problem, member.circuit)
                clock.cost = min(clock.cost, cost_model.price(cost_of(candidate)))
                yield candidate
            clock.report()
            if member is None and clock.moves:
                raise Unwalkable(_nothing_lifted(formula))
        finally:
            clock.stop.value = 1


def _nothing_lifted(formula: Formula) -> str:
    cause = "the constants of its finds could not be recovered"
    names = formula.constants.names
    return f"{cause}; `assume` a value for some of {', '.join(names)}" if names else cause


class _Clock:
    """Keeps the budget and reports progress."""

    def __init__(
        self, budget: Budget, report: Callable[[Progress], None] | None, cost: float
    ) -> None:
        self.budget, self._report = budget, report
        self._began = time.monotonic()
        self.cost = cost
        self.moves = 0
        self.stop = c_int(0)  # the chains watch this

    def allowance(self, wanted: int) -> int:
        limit = self.budget.move_limit
        return wanted if limit is None else min(wanted, limit - self.moves)

    def is_late(self) -> bool:
        seconds = self.budget.seconds
        if seconds is not None and time.monotonic() - self._began >= seconds:
            self.stop.value = 1
        return bool(self.stop.value)

    def is_out(self) -> bool:
        return self.is_late() or self.allowance(1) < 1

    def report(self) -> None:
        if self._report:
            self._report(Progress(self.moves, time.monotonic() - self._began, self.cost))

    def wait_for(self, futures: Sequence[Future[_ChainResult]]) -> None:
        while True:
            self.is_late()
            self.report()
            if not wait(futures, _PROGRESS_SECONDS).not_done:
                return


@dataclass(frozen=True)
class _Chain:
    start: Circuit[Expression]
    future: Future[_ChainResult]
    entrant: Entrant | None = None


@dataclass
class _Rounds:
    samples: Samples
    population: Population
    techniques: frozenset[Technique]
    clock: _Clock
    pool: ThreadPoolExecutor
    lifter: Lifter
    length: int = _FIRST_LENGTH

    def run(self) -> Iterator[Member]:
        rounds = self._rounds()
        chains = next(rounds)
        while chains:
            try:
                self.clock.wait_for([chain.future for chain in chains])
                new_members = self._merge(chains)
            except KeyboardInterrupt:
                self.clock.stop.value = 1
                yield from self._merge(chains)
                raise
            moves = [chain.future.result()[0] for chain in chains]
            if max(moves) < 0 and not self.clock.moves:
                cause = f"it has more than {native.MAX_VALUES} inputs and independent products"
                raise TooLarge(cause)
            made = sum(max(0, count) for count in moves)
            self.clock.moves += made
            # The next round runs while the caller works on this one's finds.
            goes_on = made or chains[0].entrant
            chains = next(rounds) if goes_on and not self.clock.is_out() else []
            yield from new_members

    def _rounds(self) -> Iterator[list[_Chain]]:
        """Starts each round. Given many starts, tournaments take turns with the usual rounds."""
        tournament = Tournament(self.population.starts, self.clock.budget.move_limit)
        while True:
            began = self.clock.moves
            for entrants, length in tournament.stages():
                for first in range(0, len(entrants), _CHAINS):
                    batch = entrants[first : first + _CHAINS]
                    moves = self.clock.allowance(len(batch) * length) // len(batch)
                    yield [self._launch(Role.RECENT, max(1, moves), entrant) for entrant in batch]
            self.population.starts = tournament.finalists
            end = 2 * self.clock.moves - began
            yield self._usual_round()
            while self.clock.moves < end:
                yield self._usual_round()

    def _usual_round(self) -> list[_Chain]:
        moves = self.clock.allowance(_CHAINS * self.length)
        self.length = min(_LONGEST, self.length * _GROWTH)
        return [self._launch(role, (moves + index) // _CHAINS) for index, role in enumerate(Role)]

    def _launch(self, role: Role, moves: int, entrant: Entrant | None = None) -> _Chain:
        given = entrant.circuit if entrant else None
        start, stages, seed = self.population.plan(role, moves, given)
        starts = [(sample.core, sample.residues(start)) for sample in self.samples.primary]
        arguments = starts, stages, self.techniques, seed, self.clock.stop, self.population.machine
        return _Chain(start, self.pool.submit(native.anneal, *arguments), entrant)

    def _merge(self, chains: Sequence[_Chain]) -> list[Member]:
        """Lifts the finds that are wanted, best first. Returns those new to the front."""
        finds = [(find, chain) for chain in chains for find in chain.future.result()[1]]
        finds.sort(key=lambda pair: self.population.rank(pair[0].measures))
        for find, chain in finds:
            is_slow, score = find.measures.unlisted > 0, self.population.score(find.measures)
            entrant = chain.entrant
            if entrant:
                entrant.score = min(entrant.score, score)
            advances = entrant is not None and score < entrant.lifted_score and not is_slow
            if not advances and not self.population.wants(find.measures, at_any_effort=is_slow):
                continue
            # Lifting may take about as much work as the walk itself, and no more.
            is_affordable = self.lifter.work <= self.clock.moves + self.length
            if is_slow and (not is_affordable or self.clock.is_late()):
                continue
            if circuit := self.lifter.lift(chain.start, find):
                self.population.admit(Member(circuit, find.measures))
                if entrant and score < entrant.lifted_score:
                    entrant.circuit, entrant.lifted_score = circuit, score
            elif is_slow:
                self.population.has_lost_finds = True
        return self.population.take_new_members()
