"""Lays a program out as a person would: short lines, the author's names, and XX for X^2."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain, count
from string import ascii_uppercase

from opgen.ir.cost import KINDS
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Expression, names_in, parts_of
from opgen.ir.formula import Formula
from opgen.ir.operations import Op
from opgen.ir.program import Operand, ProgramBuilder, Step, is_anonymous
from opgen.passes.fingerprints import Fingerprinter
from opgen.passes.ordering import order_for_registers

_LONGEST_INLINE = 9  # names, numbers and operators
_LONGEST_INLINE_CONSTANT, _LONGEST_CONSTANT = 3, 25


def similarity(formula: Formula, original: Formula) -> Callable[[Formula], float]:
    """Scores versions of `formula` by the values shared with `original`, and for few minuses."""
    fingerprinter = Fingerprinter.for_both(formula, original)
    theirs = fingerprinter.of(elementary(original.program, original.characteristic))
    worth = {theirs[name]: 1 for name in theirs}
    worth |= {theirs[name]: 3 for name in theirs if not is_anonymous(name)}

    def score(candidate: Formula) -> float:
        values = set(fingerprinter.of(candidate.program).values())
        minuses = sum(step.op is Op.SUB for step in candidate.program.steps)
        squared = {step.operands[0] for step in candidate.program.steps if step.op is Op.SQUARE}
        odd = sum(step.op is Op.SUB and step.target in squared for step in candidate.program.steps)
        return sum(worth.get(value, 0) for value in values) - odd - minuses / 8

    return score


def named(formula: Formula, original: Formula) -> Formula:
    """A value that `original` also computes takes the name that it has there."""
    program = order_for_registers(formula.program)
    layout = _Layout(formula, _inherited_names(formula, original))
    lines = [(step.target, layout.add(step)) for step in program.steps]
    builder = ProgramBuilder(program.inputs, program.constants)
    constants = program.constant_names()
    for target, line in sorted(lines, key=lambda pair: pair[0] not in constants):
        if line is not None:
            builder.assign(layout.names[target], line)
    return replace(formula, program=builder.finish(program.outputs))


def _inherited_names(formula: Formula, original: Formula) -> dict[str, str]:
    fingerprinter = Fingerprinter.for_both(formula, original)
    old = elementary(original.program, original.characteristic)
    theirs, ours = fingerprinter.of(old), fingerprinter.of(formula.program)
    # A name that its author assigned again and again stands for a register, not for a value.
    registers = {step.target.partition("_v")[0] for step in old.steps if "_v" in step.target}
    free = {
        theirs[name]: name
        for name in (step.target for step in reversed(old.steps))
        if not is_anonymous(name) and name.partition("_v")[0] not in registers
        if not re.fullmatch(r"t[0-9]+", name)
        if name not in old.outputs and name not in formula.program.constants
    }
    targets = (step.target for step in formula.program.steps)
    return {name: free.pop(ours[name]) for name in targets if ours[name] in free}


class _Layout:
    def __init__(self, formula: Formula, inherited: dict[str, str]) -> None:
        program = formula.program
        fixed = (*program.inputs, *program.constants, *program.outputs)
        self.names = inherited | {name: name for name in fixed}
        self._taken = set(self.names.values())
        self._uses = program.use_counts()
        self._constants = program.constant_names()
        steps = (step for step in program.steps if step.target in self._constants)
        self._parts_of_constants = {name for step in steps for name in step.reads}
        self._inputs = program.inputs
        self._has_one_input = len(formula.inputs) == 1
        self._values: dict[str, Expression] = {}
        self._letters = _fresh_names(formula)

    def add(self, step: Step) -> Expression | None:
        """This step's line, unless it is written inside the step that reads it."""
        has_constant = any(isinstance(x, int) or x in self._constants for x in step.operands)
        value = _tidy(step.op, [self._value(x) for x in step.operands], has_constant)
        size = sum(1 for _ in parts_of(value))
        if step.target in self._constants:
            is_part = self._uses[step.target] == 1 and step.target in self._parts_of_constants
            longest = _LONGEST_CONSTANT if is_part else _LONGEST_INLINE_CONSTANT
            is_inline = size <= longest or not names_in(value)
        else:
            is_inline = self._uses[step.target] == 1 and size <= _LONGEST_INLINE
        if is_inline and step.target not in self.names:
            self._values[step.target] = value
            return None
        if step.target not in self.names:
            name = next(x for x in self._suggestions(step, value) if x not in self._taken)
            self.names[step.target] = name
            self._taken.add(name)
        return value

    def _value(self, operand: Operand) -> Expression:
        if isinstance(operand, int):
            return operand
        return self._values[operand] if operand in self._values else self.names[operand]

    def _suggestions(self, step: Step, value: Expression) -> Iterator[str]:
        if step.target in self._constants:
            return (f"k{n}" for n in count(1))
        match value:
            case Apply(Op.SQUARE, (str(x),)) if len(self._stem(x)) <= 2 and x[0].isupper():
                return chain([self._stem(x) * 2], self._letters)
            case Apply(Op.MUL, (str(x), str(y))) if {x, y}.issubset(self._inputs):
                return chain([self._stem(x) + self._stem(y)], self._letters)
        return self._letters

    def _stem(self, name: str) -> str:
        is_plain = self._has_one_input and name in self._inputs and name[-2:-1].isalpha()
        return name.removesuffix("1") if is_plain else name


def _fresh_names(formula: Formula) -> Iterator[str]:
    """Capital letters that could not be taken for a point, an element, a coordinate or a cost."""
    avoided = {"O", "P", *KINDS, *(name[0].upper() for name in formula.program.inputs)}
    avoided |= {name for claim in (*formula.claims, *formula.givens) for name in claim.names}
    letters = [letter for letter in ascii_uppercase if letter not in avoided]
    return chain(letters, (f"t{n}" for n in count(1)))


def _tidy(op: Op, x: list[Expression], has_constant: bool) -> Expression:
    """One operation, arranged to need few brackets. No count changes."""
    if op is Op.COPY:
        return x[0]
    if op is Op.MUL and not has_constant:
        x.sort(key=lambda part: (not _is_product(part), isinstance(part, Apply)))
    if op not in (Op.ADD, Op.SUB) or has_constant:
        return Apply(op, tuple(x))
    terms = [*_terms(x[0], Op.ADD), *_terms(x[1], op)]
    return reduce(lambda total, term: Apply(term[0], (total, term[1])), terms[1:], terms[0][1])


def _is_product(expression: Expression) -> bool:
    return isinstance(expression, Apply) and expression.op is Op.MUL


def _terms(expression: Expression, sign: Op) -> Iterator[tuple[Op, Expression]]:
    if isinstance(expression, Apply) and expression.op in (Op.ADD, Op.SUB):
        left, right = expression.operands
        yield from _terms(left, sign)
        yield from _terms(right, Op.ADD if expression.op is sign else Op.SUB)
    else:
        yield sign, expression
