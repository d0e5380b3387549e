"""Decides which of the programs that claims name must be printed, and under what names."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count

from opgen.ir.expression import Apply, Call, Equation, Expression, Vector
from opgen.ir.formula import Formula, Reference
from opgen.ir.model import LARGE, PlainField


def with_references(formulas: Sequence[Formula]) -> list[Formula]:
    """The formulas, each after those of its references that are not among them.

    A search leaves a program's name to its result, so the original then needs another.
    """
    printed = {formula.name: formula for formula in formulas if formula.shape}
    printed = {name.replace("-", "_"): x for name, x in printed.items()} | printed  # as calls do
    blocks: list[Formula] = []
    for formula in formulas:
        for reference in (x for x in formula.references if not x.is_built_in):
            stem = reference.name
            for name in chain([stem, f"{stem}_reference"], (f"{stem}_v{n}" for n in count(2))):
                if name not in printed:
                    printed[name] = _as_program(name, reference, formula.characteristic)
                    blocks.append(printed[name])
                if _is_same(printed[name], reference, formula.characteristic):
                    formula = _renamed(formula, stem, name)
                    break
        blocks.append(formula)
    return blocks


def _as_program(name: str, reference: Reference, characteristic: int) -> Formula:
    program = reference.program
    return Formula(
        name=name,
        space=PlainField(characteristic),
        inputs=(),
        outputs=(),
        claims=(),
        program=program,
        scalars=program.inputs,
        scalar_outputs=program.outputs,
        shape=reference.shape,
        own_constants=reference.own_constants,
    )


def _is_same(block: Formula, reference: Reference, characteristic: int) -> bool:
    return (
        block.characteristic in (LARGE, characteristic)
        and (block.shape, block.own_constants) == (reference.shape, reference.own_constants)
        and block.program.inputs == reference.program.inputs
        and block.program.steps == reference.program.steps
    )


def _renamed(formula: Formula, old: str, new: str) -> Formula:
    def expression(part: Expression) -> Expression:
        if isinstance(part, Apply | Call | Vector):
            part = replace(part, operands=tuple(map(expression, part.operands)))
        return replace(part, name=new) if isinstance(part, Call) and part.name == old else part

    def equations(stated: Sequence[Equation]) -> tuple[Equation, ...]:
        return tuple(Equation(expression(e.left), expression(e.right)) for e in stated)

    return replace(
        formula,
        guarantees=equations(formula.guarantees),
        definitions=equations(formula.definitions),
        references=tuple(replace(r, name=new) if r.name == old else r for r in formula.references),
    )
