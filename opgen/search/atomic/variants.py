"""Lets the formula search add alternatives to a plan's own formulas."""

from collections.abc import Callable
from dataclasses import replace

from opgen.ir.cost import CostModel, cost_of
from opgen.ir.formula import Formula
from opgen.ir.plan import Operation, Plan
from opgen.search.coordinates.search import find_coordinates, with_formulas
from opgen.search.derive import derive
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget

_MOVES, _COORDINATE_MOVES = 30_000, 12_000
_MOST_IN_OTHER_COORDINATES = 2  # formulas for each operation
_POLISHINGS = 6
_MOVABLE = 0.85  # the packer can move a doubling across a product, so it is better than a sum


def with_other_coordinates(plan: Plan, progress: Callable[[str], None]) -> Plan:
    """Adds formulas in the coordinates that suit the plan best, if those are not its own."""
    choice = find_coordinates(plan, _prices(plan), Options(Budget(_COORDINATE_MOVES)), progress)
    if choice.was_interrupted:
        raise KeyboardInterrupt
    if choice.best.spaces == choice.given.spaces:
        return plan

    def widened(operation: Operation) -> Operation:
        found = choice.plan.operation(operation.name).formulas[:_MOST_IN_OTHER_COORDINATES]
        packable = (_packable(formula, plan, progress) for formula in found)
        return replace(operation, formulas=(*operation.formulas, *packable))

    return replace(plan, operations=tuple(map(widened, plan.operations)))


def _packable(formula: Formula, plan: Plan, progress: Callable[[str], None]) -> Formula:
    """With the same products and squares, and with doublings in place of sums where they tie."""
    weights = dict(plan.costs.weights) | {"K": _MOVABLE * plan.costs["K"]}
    model = replace(_prices(plan), weights=tuple(weights.items()))
    options = Options(without=frozenset({"walk", "squares"}), is_brief=True)
    results = []
    for seed in range(_POLISHINGS):
        results.append(optimize(formula, model, replace(options, seed=seed), progress))
        if results[-1].was_interrupted:
            raise KeyboardInterrupt
    return min(results, key=lambda result: result.price).formula


def with_missing_formulas(plan: Plan, progress: Callable[[str], None]) -> Plan:
    options = Options(Budget(_MOVES))
    return with_formulas(plan, lambda claim: derive(claim, _prices(plan), options, progress))


def _prices(plan: Plan) -> CostModel:
    """In a table, a small multiple takes a slot for each of its additions."""
    return replace(plan.costs, is_by_value=True)


def with_variants(plan: Plan, count: int, progress: Callable[[str], None]) -> Plan:
    """Adds up to `count` for each formula: the cheapest found, of operation counts that are new."""
    if not count:
        return plan

    def variants(formula: Formula) -> list[Formula]:
        progress(f"searching for variants of {formula.full_name}")
        front = optimize(formula, plan.costs, Options(Budget(_MOVES), whole_front=True)).front
        by_cost = {
            cost_of(candidate): candidate
            for candidate in front
            if cost_of(candidate) != cost_of(formula)
        }
        cheapest = sorted(by_cost, key=plan.costs.price)[:count]
        return [
            replace(by_cost[cost], name=f"{formula.name}-variant-{number}")
            for number, cost in enumerate(cheapest, 1)
        ]

    def widened(operation: Operation) -> Operation:
        found = (candidate for formula in operation.formulas for candidate in variants(formula))
        return replace(operation, formulas=(*operation.formulas, *found))

    return replace(plan, operations=tuple(map(widened, plan.operations)))
