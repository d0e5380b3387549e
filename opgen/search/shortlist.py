"""The proved formulas of a search. Nothing joins them without a proof."""

from dataclasses import replace

from opgen.dsl.code.writer import can_write_back
from opgen.errors import InputError
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.formula import Formula
from opgen.ir.operations import Op
from opgen.ir.program import Program
from opgen.search.front import measures_of
from opgen.search.options import Options
from opgen.verify import Verdict, verify

_DROPPABLE = ("complete", "unified")
_CLOSE = 0.5  # products


class Shortlist:
    def __init__(
        self, original: Formula, verdict: Verdict, model: CostModel, options: Options
    ) -> None:
        self.formulas = [original]
        self._original, self._model, self._options = original, model, options
        self._must_go_back = can_write_back(original)
        self._is_unified = verdict.is_unified
        is_special = verdict.is_unified or "complete" in original.properties
        self.must_stay_unified = is_special and not options.allow_exceptions

    @property
    def best(self) -> Formula:
        """The cheapest, taking a half as dear as any other constant unless that costs too much."""
        limits = [self._options.target, self._price(self._original)]
        limit = min(x for x in limits if x is not None)
        within = [formula for formula in self.formulas if self._price(formula) <= limit]
        return min(within, key=self._rank) if within else min(self.formulas, key=self._price)

    def meets_target(self) -> bool:
        return self._options.target is not None and self._price(self.best) <= self._options.target

    def has_within(self, candidate: Formula) -> bool:
        """Whether something proved is about as cheap as `candidate`."""
        return self._price(self.best) <= self._price(candidate) + _CLOSE

    def offer(
        self, formula: Formula, fallback: Formula | None = None, wins_ties: bool = False
    ) -> None:
        """Keeps `formula` if it is proved and of use; `fallback` if only it meets the target."""
        self._admit(formula, wins_ties and self.best is not self._original)
        target = self._options.target
        is_missed = target is not None and not self.meets_target()
        if fallback and is_missed and self._price(fallback) <= (target or 0):
            self._admit(fallback)

    def drop_idle_assumptions(self) -> None:
        """Keeps, of what the best formula assumes of one curve, only what its proof needs."""
        best = self.best
        place, stated = self.formulas.index(best), self._original.constants.assumptions
        for assumption in (x for x in best.own_constants.assumptions if x not in stated):
            own = self.formulas[place].own_constants
            rest = tuple(x for x in own.assumptions if x != assumption)
            wider = replace(best, own_constants=replace(own, assumptions=rest))
            is_unread = best.program.use_counts().keys().isdisjoint(assumption.names)
            if is_unread and self._is_proved(wider):
                self.formulas[place] = wider

    def _admit(self, formula: Formula, wins_ties: bool = False) -> None:
        rank, measures = self._rank(formula), measures_of(formula)
        if not wins_ties and any(
            self._rank(other) <= rank and all(map(int.__le__, measures_of(other), measures))
            for other in self.formulas
        ):
            return
        if self._options.curve and not self._options.curve.admits(formula):
            return
        if self._must_go_back and not can_write_back(formula):
            return
        versions = [formula]
        for name in _DROPPABLE if self._options.allow_exceptions else ():
            versions.append(replace(formula, properties=versions[-1].properties - {name}))
        if proved := next(filter(self._is_proved, dict.fromkeys(versions)), None):
            self.formulas.insert(0 if wins_ties else len(self.formulas), proved)

    def _is_proved(self, formula: Formula) -> bool:
        needs_cases = self.must_stay_unified and self._is_unified
        try:
            verdict = verify(formula, cases=needs_cases)
        except InputError:  # its assumptions leave no curve
            return False
        return verdict.is_proved and (verdict.is_unified or not needs_cases)

    def _price(self, formula: Formula) -> float:
        return self._model.price(cost_of(formula))

    def _rank(self, formula: Formula) -> tuple[float, int]:
        halves = _count_halves(formula.program)
        surcharge = halves * max(0, self._model["D"] - self._model["K"])
        cost = cost_of(formula)
        cheap = 5 * (cost["D"] + halves) + cost["A"] + cost["K"] + cost["N"]
        return round(self._price(formula) + surcharge, 9), cheap


def _count_halves(program: Program) -> int:
    halving = {
        step.target
        for step in program.steps
        if step.op in (Op.DIV, Op.INVERSE) and step.operands[-1] == 2
    }
    uses, constants = program.use_counts(), program.constant_names()
    return sum(uses[name] if name in constants else 1 for name in halving)
