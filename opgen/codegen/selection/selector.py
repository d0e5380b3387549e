"""Finds the cheapest proved formula for each job on one curve, and records what it chose."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from opgen.algebra.curve import Curve, UnmetAssumption
from opgen.algebra.solver import Values
from opgen.codegen.selection.candidates import Candidate, Candidates
from opgen.codegen.selection.chosen import Chosen, admit, constants_on, require_example, text_of
from opgen.codegen.selection.jobs import Job, NoFormula, Operation, job_in
from opgen.codegen.selection.pins import NO_FORMULA, Pins
from opgen.codegen.selection.requirements import claims_job, obstacle
from opgen.errors import InputError, OpgenError, suggest
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates
from opgen.passes import clean_up
from opgen.verify import require_proof

Check = Callable[[Chosen], None]  # raises UnmetAssumption if a formula cannot serve


class Selector:
    """Given `pinned`, an earlier one's answers, it repeats those choices that are sound."""

    def __init__(
        self,
        curve: Curve,
        cost_model: CostModel,
        inputs: Sequence[Formula] = (),
        pinned: Mapping[str, str] | None = None,
    ) -> None:
        self.curve, self.cost_model, self.inputs = curve, cost_model, inputs
        self.pins = Pins(pinned)
        self.chosen: dict[str, Chosen] = {}
        self._candidates = Candidates(curve, cost_model, inputs)
        self._failures: dict[str, OpgenError] = {}
        self.affine = self._candidates.affine
        self.systems = self._candidates.systems

    def coordinates(self, name: str) -> Coordinates:
        if name not in self.systems:
            remedy = suggest(name, self.systems, f"choose from {', '.join(self.systems)}")
            raise NoFormula(f"{self.curve.name} has no coordinates `{name}`", remedy)
        return self.systems[name]

    def job(self, operation: Operation, space: Coordinates) -> Job:
        return job_in(operation, space, self.affine)

    def estimate(self, job: Job) -> float | None:
        """The price of the cheapest candidate, before proof. Use it only inside `pins.decide`."""
        return next((candidate.price for candidate in self._candidates.for_job(job)), None)

    def has(self, job: Job) -> bool:
        key = str(job)
        if key not in self.chosen and self.pins.earlier.get(key) != NO_FORMULA:
            with suppress(NoFormula):
                self.get(job)
        return self.pins.answers.setdefault(key, NO_FORMULA) != NO_FORMULA

    def price(self, job: Job) -> float:
        return self._candidates.model_for(job).price(self.get(job).cost)

    def get(self, job: Job) -> Chosen:
        """Raises NoFormula."""

        def check(chosen: Chosen) -> None:
            if not claims_job(chosen.formula, job):
                cause = f"the formula recorded for `{job}` does not do all of that job"
                raise InputError(cause, "choose the formulas anew, as `opgen vendor --update` does")
            _refuse(chosen, obstacle(chosen, job))

        return self._choose(str(job), lambda: self._candidates.with_search(job), {}, check)

    def cheapest(
        self, key: str, formulas: Callable[[], Iterable[Formula]], known: Values | None = None
    ) -> Chosen:
        """The best of any formulas, such as a tower's. `known` gives constants such as signs."""
        values = known or {}

        def check(chosen: Chosen) -> None:
            if chosen.formula.model:
                _refuse(chosen, obstacle(chosen, None))
            else:
                require_example(chosen)

        return self._choose(key, lambda: self._candidates.ranked(formulas(), values), values, check)

    def exactly(self, key: str, formula: Formula) -> Chosen:
        """This formula, whatever its exceptions. Raises if it is unproved or misfits the curve."""
        require_proof(formula)
        constants_on(self.curve, formula, {})
        try:
            return self._choose(
                key, lambda: self._candidates.ranked([formula], {}), {}, require_example
            )
        except NoFormula as error:
            raise error.__cause__ or error from None

    def _choose(
        self, key: str, ranking: Callable[[], Iterable[Candidate]], known: Values, check: Check
    ) -> Chosen:
        if key in self._failures:
            raise self._failures[key]
        if key not in self.chosen:
            try:
                chosen = self._pinned(key, known, check) or self._search(
                    key, ranking(), known, check
                )
            except NoFormula as error:
                self._failures[key] = error
                raise
            self.chosen[key], self.pins.answers[key] = chosen, chosen.text
        return self.chosen[key]

    def _pinned(self, key: str, known: Values, check: Check) -> Chosen | None:
        """An earlier choice meets the same tests as a new one."""
        text = self.pins.earlier.get(key, NO_FORMULA)
        if text == NO_FORMULA:
            return None
        try:
            chosen = admit(text, self.curve, known)
            check(chosen)
        except UnmetAssumption:
            return None
        return chosen

    def _search(
        self, key: str, ranking: Iterable[Candidate], known: Values, check: Check
    ) -> Chosen:
        failure: OpgenError | None = None
        for candidate in ranking:
            for form in self._forms(candidate):
                try:
                    chosen = admit(text_of(form), self.curve, known, candidate.written)
                    check(chosen)
                except OpgenError as error:
                    failure = error
                else:
                    return chosen
        cause = f"no proved formula for `{key}` suits {self.curve.name}"
        cause += f": {failure.cause}" if failure else ""
        raise NoFormula(cause, "give one as an INPUT file") from failure

    def _forms(self, candidate: Candidate) -> list[Formula]:
        """The best first. An author's own form stays unless another is cheaper."""
        cleaned = _cleaned(candidate.folded, replace(candidate.model, lanes=1))
        forms = dict.fromkeys([candidate.written, candidate.folded, cleaned])
        return sorted(forms, key=lambda form: candidate.model.price(cost_of(form)))


@lru_cache(maxsize=256)
def _cleaned(formula: Formula, cost_model: CostModel) -> Formula:
    return clean_up(formula, cost_model)


def _refuse(chosen: Chosen, reason: str | None) -> None:
    if reason:
        formula = chosen.formula
        raise UnmetAssumption(
            f"`{formula.name}` {reason}", "choose another formula", formula.location
        )
