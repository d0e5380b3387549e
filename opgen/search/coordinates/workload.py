"""A plan as a workload: one formula for each operation, and what they cost for a bit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import fsum

from opgen.ir.cost import CostModel, cost_of
from opgen.ir.expression import Equation, renamed
from opgen.ir.formula import Formula, Port
from opgen.ir.model import Constants, Coordinates
from opgen.ir.plan import Operation, Plan
from opgen.ir.program import Program
from opgen.search.atomic.formula_sets import Implementation


def price_per_bit(plan: Plan, model: CostModel, formulas: Sequence[Implementation]) -> float:
    prices = (float(x.operation.runs) * run_price(plan, model, x) for x in formulas)
    return round(fsum(prices), 9)


def run_price(plan: Plan, model: CostModel, run: Implementation) -> float:
    """Whatever depends on fixed points alone is stored beforehand, and is free."""
    formula = run.formula
    ports = zip(run.points, formula.inputs, strict=True)
    fixed = [x for point, port in ports if point not in plan.moving_points for x in port.variables]
    program = formula.program
    stored = replace(program, constants=(*program.constants, *fixed)).constant_names()
    once = replace(program, steps=tuple(x for x in program.steps if x.target in stored), outputs=())
    return model.price(cost_of(formula)) - model.price(cost_of(replace(formula, program=once)))


def claim_of(
    operation: Operation, spaces: Mapping[str, Coordinates], constants: Constants
) -> Implementation:
    """The operation as a formula without steps. Its target is the first input."""
    points = tuple(sorted(dict(operation.terms), key=lambda point: point != operation.target))
    ports = {point: Port(f"P{n}", spaces[point]) for n, point in enumerate(points, 1)}
    output = Port(f"P{max(3, len(points) + 1)}", spaces[operation.target])
    claim = Equation(output.name, renamed(operation.value, lambda point: ports[point].name))
    formula = bare_formula(operation.name, tuple(ports.values()), output, claim, constants)
    return implementation(operation, formula, points)


def implementation(operation: Operation, formula: Formula, points: Sequence[str]) -> Implementation:
    systems = tuple(port.coordinates for port in formula.inputs)
    return Implementation(operation, formula, tuple(points), systems)


def conversion_claims(space: Coordinates, constants: Constants) -> list[Formula]:
    """From affine coordinates, and back."""
    affine, claim = affine_space(space), Equation("P3", "P1")
    into = bare_formula("from-affine", (Port("P1", affine),), Port("P3", space), claim, constants)
    back = bare_formula("to-affine", (Port("P1", space),), Port("P3", affine), claim, constants)
    return [into, replace(back, space=space)]


def affine_space(space: Coordinates) -> Coordinates:
    return Coordinates("affine", space.model, space.model.coordinates)


def bare_formula(
    name: str, inputs: tuple[Port, ...], output: Port, claim: Equation, constants: Constants
) -> Formula:
    variables = tuple(x for port in inputs for x in port.variables)
    program = Program(variables, (), (), output.variables)
    return Formula(
        name, output.space, inputs, (output,), (claim,), program, own_constants=constants
    )
