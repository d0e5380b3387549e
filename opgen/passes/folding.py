"""Puts known small integers in the place of constants and inputs, and simplifies around them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from opgen.ir.cost import LARGEST_SMALL_MULTIPLE
from opgen.ir.expression import Expression, names_in, value_of
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE
from opgen.ir.operations import Op, apply
from opgen.ir.program import Program
from opgen.passes.rewriter import Rewriter, Signed


@dataclass(frozen=True)
class _Rationals:
    characteristic: int

    def integer(self, n: int) -> Fraction:
        return Fraction(n)

    def inverse(self, x: Fraction) -> Fraction:
        if self.characteristic and x.numerator % self.characteristic == 0:
            raise ZeroDivisionError
        return 1 / x

    def function(self, op: Op, arguments: Sequence[Fraction]) -> Fraction:
        roots = {2: Op.SQRT, 3: Op.CBRT}
        if op in (Op.FROBENIUS, roots.get(self.characteristic)):
            return arguments[0]
        raise ArithmeticError


def _as_integer(value: Fraction, p: int) -> int | None:
    if p == LARGE:
        return int(value) if value.denominator == 1 else None
    residue = value.numerator * pow(value.denominator, -1, p) % p
    return residue - p if residue > p // 2 else residue


def integer_value(expression: Expression, known: Mapping[str, int], p: int) -> int | None:
    """What the expression comes to in characteristic `p`, if that is plainly an integer."""
    if not known.keys() >= set(names_in(expression)):
        return None
    values = {name: Fraction(value) for name, value in known.items()}
    try:
        return _as_integer(value_of(expression, _Rationals(p), values), p)
    except ArithmeticError:
        return None


def known_integers(formula: Formula) -> dict[str, int]:
    """What assumptions such as `a = -3`, `b3 = 3*b` and `Z2 = 1` pin down."""
    equations = (*formula.constants.assumptions, *formula.conditions)
    sides = [side for e in equations for side in ((e.left, e.right), (e.right, e.left))]
    known: dict[str, int] = {}
    for _ in equations:
        for name, expression in sides:
            if isinstance(name, str) and name not in known:
                value = integer_value(expression, known, formula.characteristic)
                if value is not None and abs(value) <= LARGEST_SMALL_MULTIPLE:
                    known[name] = value
    return known


def fold_constants(program: Program, known: Mapping[str, int], p: int) -> Program:
    """For an elementary program in characteristic `p`."""
    rewriter = Rewriter(program)
    for name in (*program.inputs, *program.constants):
        if name in known:
            rewriter.define(name, Signed.integer(known[name]))
    for step in program.steps:
        x = [rewriter[operand] for operand in step.operands]
        if step.op is not Op.FROBENIUS:
            x = [_reduced(operand, p) for operand in x]
        value = _simplified(step.op, x, p) or rewriter.emit(step.op, *x)
        rewriter.define(step.target, Signed(value.operand) if p == 2 else value)
    return rewriter.finish()


def _reduced(value: Signed, p: int) -> Signed:
    if isinstance(value.operand, str):
        return value
    return Signed.integer(_as_integer(Fraction(value.operand * value.sign), p) or 0)


def _simplified(op: Op, x: list[Signed], p: int) -> Signed | None:
    numbers = [value.operand * value.sign for value in x if isinstance(value.operand, int)]
    if len(numbers) == len(x) and max(map(abs, numbers)) < 1 << 32:
        try:
            result = _as_integer(apply(_Rationals(p), op, numbers), p)
        except ArithmeticError:
            result = None
        if result is not None:
            return Signed.integer(result)
    match op, [value.operand for value in x]:
        case Op.MUL, [0, _] | [_, 0]:
            return Signed(0)
        case Op.MUL, [1, _]:
            return x[1].times(x[0].sign)
        case Op.MUL, [_, 1]:
            return x[0].times(x[1].sign)
        case Op.ADD | Op.SUB, [_, 0]:
            return x[0]
        case Op.ADD | Op.SUB, [0, _]:
            return x[1].times(-1 if op is Op.SUB else 1)
        case Op.SELECT, [0 | 1 as condition, _, _]:
            return x[2 if condition else 1]
    return None
