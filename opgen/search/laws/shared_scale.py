"""A mixed addition that first brings its affine point to the other's Z, which may then cancel."""

from dataclasses import replace

from opgen.ir.expression import Equation
from opgen.ir.formula import Formula
from opgen.ir.operations import Op
from opgen.ir.program import Operand, ProgramBuilder
from opgen.passes import with_program
from opgen.search.laws.charts import chart_of


def with_shared_scale(formula: Formula) -> Formula | None:
    """The claim with Z2 = Z1 for Z2 = 1, if it is on two points in homogeneous coordinates."""
    if len(formula.inputs) != 2 or formula.properties or formula.guarantees:
        return None
    first, second = formula.inputs
    chart = chart_of(first.coordinates)
    weights = [set(scaling.values()) for scaling in chart.weights]
    if first.space != second.space or weights != [{1}] or len(chart.units) != 1:
        return None
    place = first.coordinates.variables.index(*chart.units)
    if formula.conditions != (Equation(second.variables[place], 1),):
        return None
    return replace(formula, conditions=(Equation(second.variables[place], first.variables[place]),))


def after_scaling(formula: Formula, law: Formula) -> Formula:
    """A program for `formula`, from one for its claim with a shared scale."""
    (shared,) = law.conditions
    scale = str(shared.right)
    builder = ProgramBuilder(formula.program.inputs, formula.constants.names)
    arguments: dict[str, Operand] = dict(builder.scope)
    for name in formula.inputs[1].variables:
        arguments[name] = scale if name == shared.left else builder.emit(Op.MUL, name, scale)
    results = builder.inline(law.program, arguments)
    for name, result in zip(formula.program.outputs, results, strict=True):
        builder.bind(name, result)
    return with_program(formula, builder.finish(formula.program.outputs))
