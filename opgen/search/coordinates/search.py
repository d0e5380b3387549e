"""Tries one change of coordinates at a time, and keeps it if the workload gets cheaper."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import fsum
from operator import mul

from opgen.errors import OpgenError
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.expression import names_in
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE, Constants, Coordinates
from opgen.ir.notation import format_expression
from opgen.ir.plan import Plan
from opgen.progress import Progress, silent
from opgen.search.atomic.formula_sets import Implementation, formula_sets
from opgen.search.coordinates import changes
from opgen.search.coordinates.changes import Change
from opgen.search.coordinates.workload import (
    affine_space,
    claim_of,
    conversion_claims,
    implementation,
    price_per_bit,
    run_price,
)
from opgen.search.derive import derive
from opgen.search.enlarging import conversion, enlarged_variants
from opgen.search.front import products_of
from opgen.search.laws.charts import chart_of
from opgen.search.optimize import Result, optimize
from opgen.search.options import Options
from opgen.search.walk import Budget

_FACTORS = (2, 3, 4)
_MOST_CARRIED, _MOST_CANDIDATES = 2, 5
_TRIAL_SHARE = 12  # a trial gets this fraction of the moves
_HOPE = 0.85  # of its present price: the least that an operation yet to be tried may come to

Formulas = tuple[Implementation, ...]
_Use = tuple[str, Coordinates]  # a point, and the coordinates that a formula has it in
Search = Callable[[Formula], Result]


@dataclass(frozen=True)
class System:
    """A proved formula for each of a plan's operations, and their price for a bit."""

    formulas: Formulas
    price: float

    @property
    def spaces(self) -> dict[str, Coordinates]:
        """How each point is stored. An operation that only reads it may read less."""
        uses = [
            (x, point, port.coordinates)
            for x in self.formulas
            for point, port in zip(x.points, x.formula.inputs, strict=True)
        ]
        uses.sort(key=lambda use: use[1] == use[0].operation.target)
        return {point: space for _, point, space in uses}


@dataclass(frozen=True)
class Choice:
    """`plan` has the formulas of `best`, each followed by those with other counts of products.

    `given` is the best in the coordinates that the search began with.
    """

    plan: Plan
    best: System
    given: System
    conversions: tuple[Formula, ...]
    tried: tuple[str, ...]
    was_interrupted: bool = False


def find_coordinates(
    plan: Plan, model: CostModel, options: Options | None = None, progress: Progress = silent
) -> Choice:
    """The options' budget is that of the last search for each operation. Ctrl-C keeps the best."""
    search = _Search(plan, model, options or Options(), progress)
    given = search.best
    try:
        # Weights and carried values are for saving products. Sums would only blur brief trials.
        search.use_prices(_without_sums(model))
        search.change_weights()
        for _ in range(_MOST_CARRIED):
            if not search.carry_value():
                break
        search.use_prices(model, given if search.best.spaces == given.spaces else None)
        search.change_scales()
        return search.finish(given)
    except KeyboardInterrupt:
        best = System(search.best.formulas, price_per_bit(plan, model, search.best.formulas))
        fronts = [[x.formula] for x in best.formulas]
        return Choice(search.as_plan(fronts), best, given, (), tuple(search.tried), True)


def _without_sums(model: CostModel) -> CostModel:
    return replace(model, weights=tuple((x, 0 if x in "ANK" else w) for x, w in model.weights))


def with_formulas(plan: Plan, search: Search) -> Plan:
    """Derives those that an operation lacks, if the plan says how its moving points are stored."""
    spaces = {point: x for point, x in plan.representation.points if isinstance(x, Coordinates)}
    operations = []
    for operation in plan.operations:
        if not operation.formulas and operation.target in spaces:
            stored = dict.fromkeys(dict(operation.terms), affine_space(spaces[operation.target]))
            claim = claim_of(operation, stored | spaces, plan.representation.constants)
            operation = replace(operation, formulas=(search(claim.formula).formula,))
        operations.append(operation)
    return replace(plan, operations=tuple(operations))


class _Search:
    def __init__(self, plan: Plan, model: CostModel, options: Options, progress: Progress) -> None:
        assert plan.model
        self._curves, self._model, self._progress = plan.model, model, progress
        self._options = replace(options, target=None).shared_among(2 * len(plan.operations))
        moves, seconds = self._options.budget.move_limit, self._options.budget.seconds
        budget = Budget(moves and moves // _TRIAL_SHARE, seconds and seconds / _TRIAL_SHARE)
        self._brief = replace(self._options, budget=budget, whole_front=False, is_brief=True)
        self._plan = plan = with_formulas(plan, partial(self._run, derive, self._brief))
        self.tried: list[str] = []
        sets = [each.implementations for each in formula_sets(plan)]
        first = min(sets, key=partial(price_per_bit, plan, model))
        self._constants = sum((x.formula.own_constants for x in first), Constants())
        self.best = self._system(self._searched(x, optimize, self._brief) for x in first)

    def use_prices(self, model: CostModel, known: System | None = None) -> None:
        """Goes on from `known`, or else from a brief search at these prices."""
        self._model = model
        searched = (self._searched(x, optimize, self._brief) for x in self.best.formulas)
        self.best = known or self._system(searched)

    def change_weights(self) -> None:
        spaces = self.best.spaces
        known = [set(space.relations) for space in spaces.values()]
        for space in changes.weighted_systems(self._curves):
            if set(space.relations) not in known:
                stored = {x: self._placed(x, space) for x in spaces}
                claims = (claim_of(x, stored, self._constants) for x in self._plan.operations)
                self._try(space.name, list(claims), derive, self._brief)

    def carry_value(self) -> bool:
        base = self.best
        found: dict[_Use, float] = {}  # what the value costs from scratch, and so may save
        for each in base.formulas:
            if each.points[0] == each.operation.target:
                for variant in enlarged_variants(each.formula):
                    wide = variant.outputs[0].coordinates
                    entry = conversion(each.formula.outputs[0].coordinates, wide, variant)
                    found[each.operation.target, wide] = self._model.price(cost_of(entry))
        for point, wide in sorted(found, key=lambda use: -found[use])[:_MOST_CANDIDATES]:
            stored = base.spaces[point]
            change = changes.enlarged(stored, wide)
            moved = _moved(base, {(point, stored): change}.get)
            self._try(
                f"carrying {format_expression(change.forward[-1])}", moved, optimize, self._brief
            )
        return self.best is not base

    def change_scales(self) -> None:
        """A multiple of a variable changes no product, so polishing is enough to judge it."""
        if self._curves.characteristic != LARGE:
            return
        options = replace(self._brief, without=self._brief.without | {"walk"})
        moving = [self.best.spaces[point] for point in self._plan.moving_points]
        self._try("", self.best.formulas, optimize, options)  # so that a change is what gains
        homes = {variable: space for space in moving for variable in space.variables}
        for variable, space in homes.items():
            base = self.best
            for factor in () if variable in chart_of(space).units else _FACTORS:
                moved = _moved(base, partial(_scaling, space, variable, factor))
                self._try(f"{factor}*{variable} for {variable}", moved, optimize, options)

    def finish(self, given: System) -> Choice:
        options = replace(self._options, whole_front=True)
        results = [self._run(optimize, options, x.formula) for x in self.best.formulas]
        pairs = zip(self.best.formulas, results, strict=True)
        final = self._system(replace(x, formula=result.formula) for x, result in pairs)
        best = self.best = min(final, self.best, key=lambda system: system.price)
        fronts = [
            [x.formula, *result.front] for x, result in zip(best.formulas, results, strict=True)
        ]
        new = (x for x in dict.fromkeys(best.spaces.values()) if x != affine_space(x))
        claims = [claim for space in new for claim in conversion_claims(space, self._constants)]
        conversions = tuple(self._run(derive, self._brief, claim).formula for claim in claims)
        given = best if best.spaces == given.spaces else given
        return Choice(self.as_plan(fronts), best, given, conversions, tuple(self.tried))

    def as_plan(self, fronts: Sequence[Sequence[Formula]]) -> Plan:
        operations = []
        for operation, front in zip(self._plan.operations, fronts, strict=True):
            cheapest: dict[tuple[int, ...], Formula] = {}
            for formula in front:
                cheapest.setdefault(products_of(formula), formula)
            formulas = [
                replace(formula, name=operation.name + (f"-{number}" if number > 1 else ""))
                for number, formula in enumerate(cheapest.values(), 1)
            ]
            operations.append(replace(operation, formulas=tuple(formulas)))
        stored = replace(self._plan.representation, points=(), conditions=())
        return replace(self._plan, operations=tuple(operations), representation=stored, tables=())

    def _placed(self, point: str, space: Coordinates) -> Coordinates:
        return space if point in self._plan.moving_points else affine_space(space)

    def _try(
        self,
        label: str,
        starts: Sequence[Implementation],
        search: Callable[..., Result],
        options: Options,
    ) -> None:
        """Searches the commonest operation first, and gives up once the rest cannot make up."""
        self._progress(f"trying {label or 'the coordinates so far'}")
        self.tried += [label] if label else []
        weight = [float(x.operation.runs) for x in starts]
        hoped = [_HOPE * run_price(self._plan, self._model, x) for x in self.best.formulas]
        found = list(starts)
        with suppress(OpgenError, ArithmeticError):
            for index in sorted(range(len(found)), key=lambda index: -weight[index]):
                found[index] = self._searched(found[index], search, options)
                hoped[index] = run_price(self._plan, self._model, found[index])
                if round(fsum(map(mul, weight, hoped)), 9) >= self.best.price:
                    return
            self.best = self._system(found)

    def _searched(
        self, start: Implementation, search: Callable[..., Result], options: Options
    ) -> Implementation:
        return replace(start, formula=self._run(search, options, start.formula).formula)

    def _run(self, search: Callable[..., Result], options: Options, formula: Formula) -> Result:
        result = search(formula, self._model, options, self._progress)
        if result.was_interrupted:
            raise KeyboardInterrupt
        return result

    def _system(self, formulas: Iterable[Implementation]) -> System:
        listed = tuple(formulas)
        return System(listed, price_per_bit(self._plan, self._model, listed))


def _moved(system: System, change: Callable[[_Use], Change | None]) -> Formulas:
    moved = []
    for each in system.formulas:
        formula = each.formula
        uses = zip(
            (*each.points, each.operation.target), (*formula.inputs, *formula.outputs), strict=True
        )
        changed = {port.name: x for point, port in uses if (x := change((point, port.coordinates)))}
        formula = changes.carried_over(formula, changed)
        moved.append(implementation(each.operation, formula, each.points))
    return tuple(moved)


def _scaling(home: Coordinates, variable: str, factor: int, use: _Use) -> Change | None:
    """An affine point follows suit: 2y goes with 2Y."""
    _, space = use
    if variable in space.variables:
        return changes.scaled(space, variable, factor)
    affine = chart_of(home).affine
    for name in (x for x in affine if variable in names_in(affine[x])):
        for own in (x for x in (name, name.upper()) if x in space.variables):
            return changes.scaled(space, own, factor)
    return None
