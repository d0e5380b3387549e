"""The coordinates of a curve, and the formulas that might do each job on it, by price."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from opgen.algebra.curve import Curve, UnmetAssumption
from opgen.algebra.solver import Values
from opgen.codegen.selection.chosen import constants_on
from opgen.codegen.selection.coordinates import (
    affine_coordinates,
    homogeneous_coordinates,
    is_affine,
    same_coordinates,
)
from opgen.codegen.selection.derived import derived_formulas, with_affine_input
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.models import library_coordinates, library_formulas, stays_in
from opgen.codegen.selection.requirements import DIVISORS, shows_failure
from opgen.codegen.selection.searched import searched_formulas
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.formula import Formula
from opgen.ir.model import Constants, Coordinates, Model
from opgen.ir.roles import ADD, CONVERT, DOUBLE, Role, role_of
from opgen.passes.specialise import specialise


@dataclass(frozen=True)
class Candidate:
    """`folded` has the curve's constants folded in, and `price` is its price. Neither is proved."""

    price: float
    written: Formula
    folded: Formula
    model: CostModel


class Candidates:
    """From the user's `inputs`, the library, and the model's affine law."""

    def __init__(self, curve: Curve, cost_model: CostModel, inputs: Sequence[Formula]) -> None:
        self._curve, self._cost_model, self._inputs = curve, cost_model, inputs
        self._constants: dict[tuple[Constants, object], Values | None] = {}
        self._rankings: dict[Job, list[Candidate]] = {}

    @cached_property
    def _declared(self) -> list[Coordinates]:
        used = [port.space for f in self._inputs for port in (*f.inputs, *f.outputs)]
        spaces = (
            x for x in (*library_coordinates(self._curve), *used) if isinstance(x, Coordinates)
        )
        return [space for space in spaces if space.model == self._curve.model]

    @cached_property
    def affine(self) -> Coordinates:
        plain = (x for x in self._declared if is_affine(x) and not x.own_constants.names)
        return next(plain, affine_coordinates(self._curve.model))

    @cached_property
    def systems(self) -> dict[str, Coordinates]:
        """By name: those of the curve's model, two that any model has, and the library's."""
        model = self._curve.model
        spaces = [*self._declared, self.affine, homogeneous_coordinates(model)]
        found: dict[str, Coordinates] = {}
        for space in (*spaces, *library_coordinates(self._curve)):
            found.setdefault(space.name, self.affine if is_affine(space) else space)
        return found

    def for_job(self, job: Job) -> list[Candidate]:
        if job not in self._rankings:
            formulas = [*self._written(job), *self._derived(job)]
            self._rankings[job] = self.ranked(
                (f for f in formulas if shows_failure(f, job)), {}, self.model_for(job)
            )
        return self._rankings[job]

    def with_search(self, job: Job) -> Iterator[Candidate]:
        """As `for_job`, but led by a search's finds if the affine law is all that there is."""
        ranking = self.for_job(job)
        is_hot = job.role in (ADD, DOUBLE) and not is_affine(job.output)
        if is_hot and ranking and ranking[0].price and not any(self._written(job)):
            plain = ranking[0]
            for front in searched_formulas(plain.folded, self._cost_model):
                finds = self.ranked((f for f in front if shows_failure(f, job)), {}, plain.model)
                yield from (find for find in finds if find.price < plain.price)
        yield from ranking

    def model_for(self, job: Job) -> CostModel:
        return replace(self._cost_model, lanes=job.lanes) if job.lanes > 1 else self._cost_model

    def ranked(
        self, formulas: Iterable[Formula], known: Values, model: CostModel | None = None
    ) -> list[Candidate]:
        """Those whose assumptions the curve meets, the cheapest first."""
        model, candidates = model or self._cost_model, []
        for formula in formulas:
            if (constants := self._constants_of(formula, known)) is not None:
                folded = specialise(formula, constants)
                candidates.append(Candidate(model.price(cost_of(folded)), formula, folded, model))
        return sorted(candidates, key=lambda candidate: candidate.price)

    def _constants_of(self, formula: Formula, known: Values) -> Values | None:
        key = (formula.constants, (formula.space.full_name, *known.items()))
        if key not in self._constants:
            try:
                self._constants[key] = constants_on(self._curve, formula, known)
            except UnmetAssumption:
                self._constants[key] = None
        return self._constants[key]

    @cached_property
    def _by_role(self) -> dict[Role, list[Formula]]:
        """The user's come first, and so win a tie."""
        own = [formula for formula in self._inputs if stays_in(formula, self._curve.model)]
        found: dict[Role, list[Formula]] = {}
        for formula in (*own, *library_formulas(self._curve)):
            found.setdefault(role_of(formula), []).append(formula)
        return found

    def _affine_in(self, model: Model) -> Coordinates:
        return self.affine if model == self._curve.model else affine_coordinates(model)

    def _written(self, job: Job) -> Iterator[Formula]:
        # A formula that was written for Z = 1 wins a tie with one that is cut down to it.
        known = sorted(self._by_role.get(job.role, []), key=lambda f: not f.conditions)
        return filter(None, (self._fitted(formula, job) for formula in known))

    def _derived(self, job: Job) -> Iterator[Formula]:
        models = {x.model for x in (*job.inputs, job.output) if not is_affine(x)}
        if len(models) <= 1:
            affine = self._affine_in(next(iter(models), self._curve.model))
            *inputs, output = (affine if is_affine(x) else x for x in (*job.inputs, job.output))
            yield from derived_formulas(job.role, inputs, output)

    def _fitted(self, formula: Formula, job: Job) -> Formula | None:
        """The formula on the job's coordinates. An affine point can stand for any input."""
        if len(formula.inputs) != len(job.inputs):
            return None
        if not all(same_coordinates(port.space, job.output) for port in formula.outputs):
            return None
        if job.role in DIVISORS:
            return formula if self._divides_subgroup(formula, job) else None
        fitted = formula
        for port, wanted in zip(formula.inputs, job.inputs, strict=True):
            if same_coordinates(port.space, wanted):
                continue
            if not is_affine(wanted) or job.role == CONVERT:
                return None
            narrowed = with_affine_input(fitted, port, self._affine_in(port.coordinates.model))
            if narrowed is None:
                return None
            fitted = narrowed
        return None if fitted.conditions else fitted

    def _divides_subgroup(self, formula: Formula, job: Job) -> bool:
        """Where a point has several halves or thirds, the one in the subgroup is wanted."""
        is_unique = self._curve.cofactor % DIVISORS[job.role] != 0 and not formula.conditions
        is_placed = same_coordinates(formula.inputs[0].space, job.inputs[0])
        return is_placed and (is_unique or "subgroup" in formula.properties)
