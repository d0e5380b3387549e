"""Finds the cheapest proved formula for each job on one curve, and records what it chose."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeGuard

from opgen.algebra.curve import Curve, UnmetAssumption
from opgen.algebra.solver import Values
from opgen.codegen.selection import derived
from opgen.codegen.selection.chosen import Chosen, admit, constants_on, text_of
from opgen.codegen.selection.derived import is_affine, same_coordinates
from opgen.codegen.selection.gaps import Gap
from opgen.errors import InputError, OpgenError, suggest
from opgen.ir.claim import role
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.elementary import elementary
from opgen.ir.formula import Formula
from opgen.ir.model import Constants, Coordinates
from opgen.ir.operations import Op
from opgen.library import library
from opgen.passes import clean_up
from opgen.passes.specialise import specialise
from opgen.verify import require_proof

# The point functions count on these failing only at P = ±Q and at the neutral element.
_GAPLESS_ROLES = {"add", "double", "triple", "negate", "convert", "ladder-step", "recover"}
_DIVISORS = {"halve": 2, "third": 3}
_NEEDED_CASES = {"ladder-step": ("opposite", "first-neutral", "second-neutral")}
_POLYNOMIAL = {Op.COPY, Op.ADD, Op.SUB, Op.NEG, Op.MUL, Op.SQUARE, Op.CUBE}


class NoFormula(InputError):
    """No proved formula does a job on a curve."""


@dataclass(frozen=True)
class Job:
    """`role` is as `ir.claim.role` gives it. Every output is in the coordinates `output`."""

    role: str
    inputs: tuple[Coordinates, ...]
    output: Coordinates

    def __str__(self) -> str:
        return f"{self.role}: {', '.join(x.name for x in self.inputs)} -> {self.output.name}"


class FormulaBook:
    """Given `pinned`, the `pins` of an earlier book, it repeats that book's choices."""

    def __init__(
        self,
        curve: Curve,
        cost_model: CostModel,
        inputs: Sequence[Formula] = (),
        pinned: Mapping[str, str] | None = None,
    ) -> None:
        self.curve = curve
        self.cost_model = cost_model
        self.pins: dict[str, str] = {}
        self.chosen: dict[str, Chosen] = {}
        self.inputs = inputs
        self._pinned = pinned
        self._constants: dict[tuple[Constants, object], Values | None] = {}
        self._lacking: set[Job] = set()
        self._rankings: dict[Job, list[tuple[float, Formula, Formula]]] = {}

    def decide(self, question: str, answer: Callable[[], str]) -> str:
        """An answer that depends on the library or on a search, recorded with the formulas."""
        if question not in self.pins:
            if self._pinned is not None and question not in self._pinned:
                remedy = "choose the formulas anew, as `opgen vendor --update` does"
                raise NoFormula(f"nothing is recorded for `{question}`", remedy)
            self.pins[question] = answer() if self._pinned is None else self._pinned[question]
        return self.pins[question]

    @cached_property
    def affine(self) -> Coordinates:
        model = self.curve.model
        plain = Coordinates("affine", model, model.coordinates)
        return next(
            (x for x in self._declared if is_affine(x) and not x.own_constants.names), plain
        )

    @cached_property
    def systems(self) -> dict[str, Coordinates]:
        """The curve's coordinates by name. The last exist for any model."""
        spaces = [*self._declared, self.affine, derived.homogeneous(self.curve.model)]
        found: dict[str, Coordinates] = {}
        for space in spaces:
            found.setdefault(space.name, self.affine if is_affine(space) else space)
        return found

    def coordinates(self, name: str) -> Coordinates:
        if name not in self.systems:
            remedy = suggest(name, self.systems, f"choose from {', '.join(self.systems)}")
            raise NoFormula(f"{self.curve.name} has no coordinates `{name}`", remedy)
        return self.systems[name]

    def estimate(self, job: Job) -> float | None:
        """The price of the cheapest candidate, before proof. Use it only inside `decide`."""
        return next((price for price, _, _ in self._ranked(job)), None)

    def has(self, job: Job) -> bool:
        if job not in self._lacking:
            try:
                self.get(job)
            except NoFormula:
                self._lacking.add(job)
        return job not in self._lacking

    def price(self, job: Job) -> float:
        return self.cost_model.price(self.get(job).cost)

    def get(self, job: Job) -> Chosen:
        """Raises NoFormula."""

        def has_cases(chosen: Chosen) -> bool:
            return all(map(chosen.verdict.handles, _NEEDED_CASES.get(job.role, ())))

        def is_gapless(chosen: Chosen) -> bool:
            may_have_gaps = job.role not in _GAPLESS_ROLES
            return has_cases(chosen) and (may_have_gaps or chosen.gap < Gap.INSIDE_SUBGROUP)

        chosen = self._choose(str(job), lambda: self._ranked(job), {}, is_gapless)
        if self._pinned is not None and not (_does(chosen.formula, job) and has_cases(chosen)):
            cause = f"the formula recorded for `{job}` does not do all of that job"
            raise InputError(cause, "choose the formulas anew, as `opgen vendor --update` does")
        return chosen

    def cheapest(
        self,
        label: str,
        candidates: Callable[[], Iterable[Formula]],
        known: Values | None = None,
        as_written: bool = False,
    ) -> Chosen:
        """The best of any formulas, such as a tower's. `known` gives constants such as signs."""
        values = known or {}
        return self._choose(
            label, lambda: self._rank(candidates(), values), values, as_written=as_written
        )

    def take(self, label: str, formula: Formula) -> Chosen:
        """This very formula; raises the reason if it is unproved or does not suit the curve."""
        require_proof(formula)
        constants_on(self.curve, formula, {})
        return self._choose(label, lambda: self._rank([formula], {}), {}, must_work=True)

    def _choose(
        self,
        label: str,
        ranking: Callable[[], list[tuple[float, Formula, Formula]]],
        known: Values,
        accept: Callable[[Chosen], bool] = lambda _: True,
        as_written: bool = False,
        must_work: bool = False,
    ) -> Chosen:
        def search() -> str:
            failure: OpgenError | None = None
            for _, original, folded in ranking():
                forms = [original] if as_written else self._improved(original, folded)
                for form in forms:
                    try:
                        chosen = admit(text_of(form), self.curve, known, original)
                    except OpgenError as error:
                        failure = error
                        continue
                    if accept(chosen):
                        self.chosen[label] = chosen
                        return chosen.text
                    cause = f"`{original.name}` fails on points of the subgroup other than P = ±Q"
                    failure = InputError(cause)
            if must_work and failure:
                raise failure
            cause = f"no proved formula for `{label}` suits {self.curve.name}"
            remedy = "give one as an INPUT file"
            raise NoFormula(f"{cause}: {failure.cause}" if failure else cause, remedy)

        text = self.decide(label, search)
        if label not in self.chosen:
            self.chosen[label] = admit(text, self.curve, known)
        return self.chosen[label]

    def _improved(self, original: Formula, folded: Formula) -> list[Formula]:
        """The forms to try, best first. An author's own form stays unless another is cheaper."""
        forms = dict.fromkeys([original, folded, clean_up(folded, self.cost_model)])
        return sorted(forms, key=lambda form: self.cost_model.price(cost_of(form)))

    def _ranked(self, job: Job) -> list[tuple[float, Formula, Formula]]:
        if job not in self._rankings:
            # A formula that was written for Z = 1 wins a tie with one that is cut down to it.
            known = sorted(self._by_role.get(job.role, []), key=lambda f: not f.conditions)
            written = (self._fitted(formula, job) for formula in known)
            implied = derived.derived_formulas(job.role, job.inputs, job.output)
            candidates = [f for f in (*written, *implied) if f and _suits_output(f, job)]
            self._rankings[job] = self._rank(candidates, {})
        return self._rankings[job]

    def _rank(
        self, formulas: Iterable[Formula], known: Values
    ) -> list[tuple[float, Formula, Formula]]:
        """Each formula that the curve admits, with its price and its constants folded."""
        ranking = []
        for formula in formulas:
            if (constants := self._constants_of(formula, known)) is not None:
                folded = specialise(formula, constants)
                ranking.append((self.cost_model.price(cost_of(folded)), formula, folded))
        return sorted(ranking, key=lambda entry: entry[0])

    def _constants_of(self, formula: Formula, known: Values) -> Values | None:
        key = (formula.constants, (formula.space.name, *known.items()))
        if key not in self._constants:
            try:
                self._constants[key] = constants_on(self.curve, formula, known)
            except UnmetAssumption:
                self._constants[key] = None
        return self._constants[key]

    def _fitted(self, formula: Formula, job: Job) -> Formula | None:
        """The formula on the job's coordinates. An affine point can stand for any input."""
        if not formula.is_on_points_alone or len(formula.inputs) != len(job.inputs):
            return None
        if not all(same_coordinates(port.space, job.output) for port in formula.outputs):
            return None
        if job.role in _DIVISORS:
            return formula if self._divides_subgroup(formula, job) else None
        fitted: Formula | None = formula
        for port, wanted in zip(formula.inputs, job.inputs, strict=True):
            if fitted and not same_coordinates(port.space, wanted):
                is_lifted = is_affine(wanted) and job.role != "convert"
                fitted = derived.with_affine_input(fitted, port, wanted) if is_lifted else None
        return fitted if fitted and not fitted.conditions else None

    def _divides_subgroup(self, formula: Formula, job: Job) -> bool:
        """Where a point has several halves or thirds, the one in the subgroup is wanted."""
        is_unique = self.curve.cofactor % _DIVISORS[job.role] and not formula.conditions
        is_placed = same_coordinates(formula.inputs[0].space, job.inputs[0])
        return is_placed and bool(is_unique or "subgroup" in formula.properties)

    @cached_property
    def _formulas(self) -> list[Formula]:
        """The user's come first, and so win a tie."""
        model = self.curve.model
        return [
            formula
            for formula in (*self.inputs, *library().formulas(f"{model.name}/"))
            if all(_in_model(port.space, self.curve) for port in formula.inputs + formula.outputs)
        ]

    @cached_property
    def _by_role(self) -> dict[str, list[Formula]]:
        found: dict[str, list[Formula]] = {}
        for formula in self._formulas:
            found.setdefault(role(formula), []).append(formula)
        return found

    @cached_property
    def _declared(self) -> list[Coordinates]:
        name = self.curve.model.name
        path = library().model_files.get(name)
        own = library().document(path).scope.definitions if path else []
        used = [port.space for f in self.inputs for port in (*f.inputs, *f.outputs)]
        return [space for space in (*own, *used) if _in_model(space, self.curve)]


def _does(formula: Formula, job: Job) -> bool:
    spaces = [port.space for port in formula.inputs + formula.outputs]
    wanted = [*job.inputs, *[job.output] * len(formula.outputs)]
    is_placed = len(spaces) == len(wanted) and all(map(same_coordinates, spaces, wanted))
    return is_placed and role(formula) == job.role


def _in_model(space: object, curve: Curve) -> TypeGuard[Coordinates]:
    return isinstance(space, Coordinates) and space.model == curve.model


def is_projective(space: Coordinates) -> bool:
    """Whether a point's first coordinate is a quotient of the variables."""
    return space.model.coordinates[0] not in space.variables


def _suits_output(formula: Formula, job: Job) -> bool:
    """A polynomial formula is either right or gives a zero denominator, which can be noticed."""
    if job.role not in _GAPLESS_ROLES or not is_projective(job.output):
        return True
    program = elementary(formula.program, formula.characteristic)
    constants = program.constant_names()
    return all(step.op in _POLYNOMIAL or step.target in constants for step in program.steps)
