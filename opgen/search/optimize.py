"""The whole search: prove, clean up, walk, polish, and prove again."""

import math
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial

from opgen.ir.cost import CostModel, cost_of
from opgen.ir.formula import Formula
from opgen.ir.unused import unused_value_warnings
from opgen.passes import clean_up
from opgen.passes.specialise import assume_small
from opgen.search.front import measures_of, pareto_front, products_of
from opgen.search.identities import proved_equations, rewritten
from opgen.search.inversions import with_fewer_inversions
from opgen.search.laws.chains import needs_chain
from opgen.search.laws.starts import is_derivable, starting_formulas
from opgen.search.naming import named, similarity
from opgen.search.options import Options
from opgen.search.polish import polish
from opgen.search.shortlist import Shortlist
from opgen.search.walk import Budget, Progress, Technique, TooLarge, Unwalkable, walk
from opgen.search.windows import walk_windows
from opgen.verify import Verdict, require_proof

# The second phase's effort, in moves for each step of the program.
_QUICK, _THOROUGH = 20, 120
_MAX_STEPS = 100  # a longer program gets no more moves than one of this length
_FINALISTS, _FRONT_SIZE = 4, 8
_POLISHED_AWAY = 0.4  # the share of the cheap operations that polishing may hope to save
_OWN_LAW_MOVES = 7000
_WALK_SHARE = 0.8  # of a budget in seconds


@dataclass(frozen=True)
class Result:
    """Every formula here is proved. `front` is ordered by price."""

    original: Formula
    formula: Formula
    front: tuple[Formula, ...]
    model: CostModel
    before: Verdict
    after: Verdict
    was_interrupted: bool = False
    warnings: tuple[str, ...] = ()
    is_derived: bool = False  # if so, `original` is only the cheapest start

    @property
    def price(self) -> float:
        return self.model.price(cost_of(self.formula))


def optimize(
    formula: Formula,
    model: CostModel,
    options: Options | None = None,
    progress: Callable[[str], None] = lambda _: None,
    starts: Sequence[Formula] | None = None,
) -> Result:
    """The cheapest formula found, which is `formula` itself if none is cheaper.

    `starts` are more programs to try; by default other laws, if exceptions are allowed.
    Raises CheckError if `formula` or an identity is wrong. Ctrl-C returns the best so far.
    """
    progress(f"proving {formula.name}")
    search = _Search(formula, model, options or Options(), progress)
    try:
        search.explore(starts)
    except Unwalkable as reason:
        search.warnings.append(f"the walk gave nothing: {reason}")
    except KeyboardInterrupt:
        search.was_interrupted = True
    try:
        search.finish()
    except KeyboardInterrupt:
        search.was_interrupted = True
    return search.result()


class _Search:
    def __init__(
        self, formula: Formula, model: CostModel, options: Options, progress: Callable[[str], None]
    ) -> None:
        self._began = time.monotonic()
        self._original, self._model, self._options = formula, model, options
        self._progress = progress
        self._before = require_proof(formula)
        self._equations = proved_equations(options.identities, formula.characteristic)
        self._start = formula
        if options.curve:
            self._start = assume_small(formula, options.curve.constants_for(formula))
        self._shortlist = Shortlist(formula, self._before, model, options)
        self._rough: list[Formula] = []
        self.was_interrupted = False
        self.warnings = list(unused_value_warnings(formula))

    def explore(self, starts: Sequence[Formula] | None) -> None:
        options = self._options
        start = clean_up(self._start, self._model, options.without)
        if "inversions" not in options.without:
            start = min([start, *with_fewer_inversions(start)], key=self._price)
        variants = rewritten(start, self._equations, self._model) if self._equations else []
        self._rough = [start, *variants]
        start, *variants = sorted(self._rough, key=self._price)
        self._shortlist.offer(start)
        if self._reaches_target(start) or "walk" in options.without:
            return
        limit = options.budget.move_limit
        has_laws = options.allow_exceptions and is_derivable(start) and not needs_chain(start)
        if starts is not None or not has_laws:
            self._walk(start, [*variants, *(starts or ())], limit)
            return
        # Finding other laws takes seconds, in which the formula's own often reaches the target.
        first = _OWN_LAW_MOVES if limit is None else min(_OWN_LAW_MOVES, limit // 2)
        with suppress(Unwalkable):
            self._walk(start, variants, first)
        if not self._shortlist.meets_target() and not self._is_late():
            self._progress(f"finding other laws for {start.name}")
            laws = []
            with suppress(ArithmeticError):
                laws = starting_formulas(start, self._model, limit, options.seed)
            best = min(self._rough, key=self._price)
            self._walk(best, [start, *laws], None if limit is None else limit - first)

    def _walk(self, start: Formula, alternatives: Sequence[Formula], moves: int | None) -> None:
        options, seconds = self._options, self._options.budget.seconds
        techniques = frozenset(x for x in Technique if x not in options.without)
        if self._shortlist.must_stay_unified:
            techniques -= {Technique.RESCALING}
        if seconds is not None:
            seconds = max(0, _WALK_SHARE * seconds - self._elapsed())
        walk_from = partial(walk, cost_model=self._model, seed=options.seed, techniques=techniques)
        budget = Budget(moves, seconds)
        try:
            self._collect(
                walk_from(start, budget=budget, alternatives=alternatives, progress=self._report)
            )
        except TooLarge:
            self._collect(walk_windows(walk_from, start, self._model, budget, self._report))

    def _collect(self, candidates: Generator[Formula, None, None]) -> None:
        with closing(candidates):
            for candidate in candidates:
                self._rough.append(candidate)
                if self._reaches_target(candidate):
                    return

    def _reaches_target(self, candidate: Formula) -> bool:
        """Polishes and proves a find at once, if that may well bring it to the target."""
        target, cost = self._options.target, cost_of(candidate)
        slack = math.fsum(self._model[kind] * cost[kind] for kind in "DANK") * _POLISHED_AWAY
        if target is None or self._price(candidate) - slack > target:
            return False
        if candidate is min(self._rough, key=self._price) or self._price(candidate) <= target:
            self._shortlist.offer(self._polished(candidate, 2 * _QUICK), candidate)
        return self._shortlist.meets_target()

    def finish(self) -> None:
        """Polishes the most promising finds briefly, and then the best of them at length."""
        if self._shortlist.meets_target() and not self._options.whole_front:
            return
        rough = sorted(self._rough, key=self._price)
        for index, candidate in enumerate(rough):
            is_hurried = self.was_interrupted or self._options.is_brief or self._is_late()
            if index >= (1 if is_hurried else _FINALISTS) and self._shortlist.has_within(rough[0]):
                break
            self._shortlist.offer(self._polished(candidate, _QUICK), candidate)
        if self.was_interrupted or self._options.is_brief:
            return
        self._shortlist.offer(self._polished(self._shortlist.best, _THOROUGH), wins_ties=True)
        if self._options.whole_front:
            for candidate in pareto_front(rough, products_of)[:_FRONT_SIZE]:
                self._shortlist.offer(self._polished(candidate, 2 * _QUICK, keeps_gates=True))

    def result(self) -> Result:
        if self._options.curve:
            self._shortlist.drop_idle_assumptions()
        best = self._shortlist.best
        front = pareto_front(sorted(self._shortlist.formulas, key=self._price), measures_of)
        return Result(
            self._original,
            best,
            tuple(front),
            self._model,
            self._before,
            require_proof(best),
            self.was_interrupted,
            tuple(self.warnings),
        )

    def _polished(self, formula: Formula, effort: int, keeps_gates: bool = False) -> Formula:
        self._progress(f"polishing {cost_of(formula)}")
        without = self._options.without
        if formula is self._original:
            formula = self._start
        # The second phase states afresh whatever its constants divide by.
        own = replace(formula.own_constants, nonzero=self._start.own_constants.nonzero)
        moves = 0 if "polish" in without else effort * min(len(formula.program.steps), _MAX_STEPS)
        with suppress(ArithmeticError):
            formula = polish(
                replace(formula, own_constants=own),
                self._model,
                moves,
                seed=self._options.seed,
                squares=Technique.SQUARES not in without and not keeps_gates,
                should_stop=self._is_late,
                preference=similarity(formula, self._original) if effort > _QUICK else None,
            )
            formula = named(formula, self._original)
        return formula

    def _price(self, formula: Formula) -> float:
        return self._model.price(cost_of(formula))

    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def _is_late(self) -> bool:
        seconds = self._options.budget.seconds
        return seconds is not None and self._elapsed() > seconds

    def _report(self, progress: Progress) -> None:
        self._progress(f"{self._original.name}: {progress.moves} moves, best {progress.cost:g}M")
