"""Finds the parameters that come with the inputs, and so are no constants of the program."""

from dataclasses import replace

from opgen.ir.expression import names_in
from opgen.ir.formula import Formula


def with_varying_parameters(formula: Formula) -> Formula:
    """A parameter varies if an input is tied to it, unless the program reads it as a constant.

    Parameters that assumptions link vary together. A point of given order is tied to the curve.
    """
    constants = formula.parameters
    tied = {name for definition in formula.definitions for name in names_in(definition.right)}
    for condition in formula.conditions:
        if {*formula.scalars, *constants.names}.issuperset(condition.names):
            tied.update(condition.names)
    if formula.torsion:
        tied.update(formula.space.constants.names)

    assumptions = replace(formula, torsion=()).parameters.assumptions

    def linked(names: set[str]) -> set[str]:
        groups = (a.names for a in assumptions if names & set(a.names))
        more = names.union(*groups) - set(constants.signs)
        return names if more <= names else linked(more)

    free = linked(tied) - linked(set(formula.program.use_counts()))
    free.update(name for point in formula.torsion for name in point.constants.names)
    formula = replace(formula, varying=tuple(x for x in constants.parameters if x in free))
    return replace(formula, program=replace(formula.program, constants=formula.constants.names))
