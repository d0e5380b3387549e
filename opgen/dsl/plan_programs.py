"""Reads the operations of a plan that call programs, as in `operation square: A = f(A)`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from opgen.dsl.blocks import Statement
from opgen.dsl.values import reference_to
from opgen.errors import InputError
from opgen.ir.expression import Call, Equation, Vector, renamed
from opgen.ir.formula import Formula
from opgen.ir.plan import Operation, ValueList

_CALL = re.compile(r"(\w[\w.-]*)\s*\(\s*([A-Z][A-Za-z0-9]*(?:\s*,\s*[A-Z][A-Za-z0-9]*)*)\s*\)")


def read_call(
    line: Statement, target: str, find: Callable[[Statement], list[Formula]]
) -> tuple[Formula, list[str]] | None:
    """The program and the lists of values that it takes, if the line is such a call."""
    found = _CALL.fullmatch(line.text)
    if not found or not found[1][0].isalpha():
        return None
    (program,), lists = find(line.tail(0, found.end(1))), re.split(r"\s*,\s*", found[2])
    if program.shape is None:
        raise line.error(
            f"`{program.name}` is no program", "write a sum of points, as in `2*Q + P`"
        )
    if target not in lists or len(set(lists)) < len(lists):
        raise line.error(
            f"this must take `{target}`, and each name once", f"as in `f({target}, P)`"
        )
    return program, lists


def as_candidate(formula: Formula, program: Formula, line: Statement) -> Formula:
    """A table must equal the operation's program on all inputs, so its formula must too."""
    counts = [(len(x.program.inputs), len(x.program.outputs)) for x in (formula, program)]
    if formula.shape is None or program.shape is None or counts[0] != counts[1]:
        cause = f"`{formula.name}` does not take and give what `{program.name}` does"
        raise line.error(cause, "remove it, or correct the operation")
    reference = reference_to(program, formula.space, line)
    outputs = dict(zip(program.scalar_outputs, formula.scalar_outputs, strict=True))
    shape = renamed(program.shape, outputs.__getitem__)
    assert isinstance(shape, Vector)
    return replace(
        formula,
        program=replace(formula.program, constants=(formula.parameters + program.parameters).names),
        own_constants=formula.own_constants + program.own_constants,
        shape=shape,
        guarantees=(Equation(shape, Call(reference.name, formula.scalars)),),
        references=(reference,),
        definitions=(),
        conditions=(),
        varying=(),
    )


def value_lists(operations: Sequence[Operation]) -> dict[str, ValueList]:
    """A list that is replaced is as long as the outputs. Another takes the inputs that are left."""
    calls = [(operation, operation.program) for operation in operations if operation.program]
    lengths = {operation.target: len(program.scalar_outputs) for operation, program in calls}
    lists: dict[str, ValueList] = {}
    for operation, program in sorted(calls, key=lambda call: len(call[0].terms)):
        names = [name for name, _ in operation.terms]
        unknown = [name for name in names if name not in lengths]
        left = len(program.scalars) - sum(lengths.get(name, 0) for name in names)
        lengths |= dict.fromkeys(unknown[:1], left)
        fits = left > 0 if unknown else left == 0
        if unknown[1:] or not fits or lengths[operation.target] != len(program.scalar_outputs):
            cause = (
                f"the inputs and outputs of `{program.name}` do not split into {', '.join(names)}"
            )
            remedy = "let each name have one length throughout, and join the fixed values in one"
            raise InputError(cause, remedy, operation.location)
        if program.characteristic != calls[0][1].characteristic:
            cause = f"`{program.name}` is for another characteristic than `{calls[0][1].name}`"
            raise InputError(cause, "stay with one field", operation.location)
        start = 0
        for name in names:
            variables = program.scalars[start : start + lengths[name]]
            lists.setdefault(name, ValueList(variables, program.characteristic))
            start += lengths[name]
    return lists
