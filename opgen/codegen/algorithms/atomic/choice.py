"""Chooses the plan for a curve, packs it if need be, and has its tables checked."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache

from opgen.algebra.curve import Curve
from opgen.algebra.solver import Values
from opgen.codegen.algorithms.atomic.roles import roles_of
from opgen.codegen.selection.chosen import constants_on, zero_constant
from opgen.codegen.selection.coordinates import affine_coordinates
from opgen.codegen.selection.derived import with_affine_input
from opgen.codegen.selection.exceptional import exceptional_inputs
from opgen.codegen.selection.models import in_library_model
from opgen.codegen.selection.selector import Selector
from opgen.codegen.selection.workload import Workload, best_coordinates
from opgen.codegen.selection.zeros import Family
from opgen.errors import InputError
from opgen.ir.cost import cost_of
from opgen.ir.formula import Formula
from opgen.ir.plan import Operation, Plan, Representation, Subtraction
from opgen.library.plans import format_op_plan, load_plan, parse_plan, plan_names
from opgen.search.atomic.limits import Limits
from opgen.search.atomic.search import pack
from opgen.verify import require_proof
from opgen.verify.tables import as_formula, require_sound

# A few seconds. `opgen atomic --format op` keeps the result of a longer search.
_QUICK = Limits(effort=24)


def packed_plan(selector: Selector, argument: str | None) -> tuple[Plan, Values]:
    """Tables that hold on the selector's curve, with the values of their constants."""

    def search() -> str:
        plan = (
            _default_plan(selector)
            if argument is None
            else _on_curve(load_plan(argument), selector.curve)
        )
        roles_of(plan)
        if plan.tables:
            require_sound(plan)
        return format_op_plan(plan if plan.tables else pack(plan, _QUICK).plan)

    return _checked(selector.pins.decide("atomic tables", search), selector.curve)


@cache
def _checked(text: str, curve: Curve) -> tuple[Plan, Values]:
    plan = parse_plan(text, "<atomic tables>")
    require_sound(plan)
    constants: Values = {}
    for table in plan.tables:
        formula = _without_conditions(as_formula(plan, table, ()))
        constants = constants_on(curve, formula, constants)
        verdict = require_proof(formula)
        exceptions = exceptional_inputs(formula, verdict.vanishing, curve, constants)
        degenerates = zero_constant(formula, verdict, curve, constants) is not None
        if degenerates or Family.OTHER in exceptions.families:
            cause = f"`{table.operation}` may fail on points of {curve.name} other than P = ±Q"
            raise InputError(cause, "give the plan other formulas")
    return plan, constants


def _without_conditions(formula: Formula) -> Formula:
    """A point with Z = 1 becomes an affine one, so that every point of the curve is an input."""
    assumed = {name for condition in formula.conditions for name in condition.names}
    for port in formula.inputs:
        if assumed.intersection(port.variables):
            affine = affine_coordinates(port.coordinates.model)
            formula = with_affine_input(formula, port, affine) or formula
    return formula


def _in_model_of(plan: Plan, curve: Curve) -> Curve:
    """The library's plans serve a user's own model of the same curves too."""
    known = in_library_model(curve)
    return known if known and known.model == plan.model else curve


def _on_curve(plan: Plan, curve: Curve) -> Plan:
    """Without the formulas whose assumptions the curve does not meet."""
    curve = _in_model_of(plan, curve)
    if plan.model is None:
        cause = f"`{plan.name}` packs programs, and a scalar multiplication needs points"
        raise InputError(cause, "give a plan whose operations are sums of points", plan.location)
    if plan.model != curve.model:
        cause = f"`{plan.name}` is for `{plan.model.name}` curves, and {curve.name} is not one"
        raise InputError(cause, f"give a plan on `{curve.model.name}`, or leave `--plan` out")
    operations = []
    for operation in plan.operations:
        admitted = tuple(filter(curve.admits, operation.formulas))
        if operation.formulas and not admitted:
            curve.constants_for(operation.formulas[0])  # raises the assumption that is not met
        operations.append(replace(operation, formulas=admitted))
    return replace(plan, operations=tuple(operations))


def _default_plan(selector: Selector) -> Plan:
    """Of the library's plans that suit the curve: the simplest, most specific and cheapest."""

    def assumptions(plan: Plan) -> int:
        formulas = (formula for operation in plan.operations for formula in operation.formulas)
        return len({x for formula in formulas for x in formula.own_constants.assumptions})

    def price(plan: Plan) -> float:
        return math.fsum(
            float(op.runs) * min(plan.costs.price(cost_of(formula)) for formula in op.formulas)
            for op in plan.operations
        )

    def suits(plan: Plan) -> bool:
        curve = _in_model_of(plan, selector.curve)
        is_met = (any(map(curve.admits, operation.formulas)) for operation in plan.operations)
        return plan.model == curve.model and all(is_met)

    plans = filter(suits, map(load_plan, plan_names()))
    suitable = [_on_curve(plan, selector.curve) for plan in plans]
    if not suitable:
        return _plan_of_cheapest_formulas(selector)
    return min(suitable, key=lambda plan: (len(plan.operations), -assumptions(plan), price(plan)))


def _plan_of_cheapest_formulas(selector: Selector) -> Plan:
    space = best_coordinates(selector, Workload("atomic blocks", {"double": 1, "mixed-add": 1 / 3}))
    double, add = (
        selector.get(selector.job(name, space)).formula for name in ("double", "mixed-add")
    )
    operations = (
        Operation("doubling", "Q", (("Q", 2),), Fraction(1), ("doubling", "addition"), (double,)),
        Operation("addition", "Q", (("Q", 1), ("P", 1)), Fraction(1, 3), ("doubling",), (add,)),
    )
    return Plan("cheapest-formulas", operations, Representation(), Subtraction.MERGED)
