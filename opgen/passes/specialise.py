"""Narrows a formula to the curves that share one curve's small parameters."""

from collections.abc import Mapping
from dataclasses import replace

from opgen.algebra.field import Element
from opgen.ir.cost import LARGEST_SMALL_MULTIPLE, cost_of
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Equation
from opgen.ir.formula import Formula
from opgen.ir.model import Constants
from opgen.ir.operations import Op
from opgen.passes import with_program
from opgen.passes.dead_code import remove_dead_code
from opgen.passes.folding import fold_constants, integer_value, known_integers


def specialise(formula: Formula, constants: Mapping[str, Element]) -> Formula:
    """Fold the small `constants` that the program reads, stating each as an assumption."""
    read = remove_dead_code(formula.program).use_counts()
    formula = assume_small(formula, {name: x for name, x in constants.items() if name in read})
    p = formula.characteristic
    folded = fold_constants(elementary(formula.program, p), known_integers(formula), p)
    result = with_program(formula, remove_dead_code(folded))
    return formula if cost_of(result) == cost_of(formula) else result


def assume_small(formula: Formula, constants: Mapping[str, Element]) -> Formula:
    """The same program, with `assume a = -3` for each constant that is a small integer."""
    p, stated = formula.characteristic, known_integers(formula)
    small = {
        name: value
        for name in formula.constants.names
        if name in constants and name not in stated
        if (value := _small_integer(constants[name])) is not None
    }
    for assumption in formula.constants.assumptions:
        # In a tiny field 1/2 is a small integer too, but a proof is for every field.
        known = stated | small
        is_settled = known.keys() >= set(assumption.names)
        if is_settled and integer_value(assumption.difference, known, p) != 0:
            small = {name: value for name, value in small.items() if name not in assumption.names}
    assumptions = tuple(
        Equation(name, value if value >= 0 else Apply(Op.NEG, (-value,)))
        for name, value in small.items()
    )
    return replace(formula, own_constants=formula.own_constants + Constants((), (), assumptions))


def _small_integer(x: Element) -> int | None:
    value, p = int(x), x.field.p
    if value >= p:
        return None
    value = value - p if value > p // 2 else value
    return value if abs(value) <= LARGEST_SMALL_MULTIPLE else None
