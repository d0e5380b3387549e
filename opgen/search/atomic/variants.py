"""Lets the formula search add alternatives to a plan's own formulas."""

from collections.abc import Callable
from dataclasses import replace

from opgen.ir.cost import cost_of
from opgen.ir.formula import Formula
from opgen.ir.plan import Operation, Plan
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget

_MOVES = 30_000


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
