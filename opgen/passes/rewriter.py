"""Rebuilds a program step by step, keeping its names and carrying signs along for free."""

from typing import NamedTuple

from opgen.ir.operations import Op
from opgen.ir.program import Operand, Program, ProgramBuilder, Step, is_anonymous


class Signed(NamedTuple):
    """`sign` times a handle of the new program, or times a literal that is not negative."""

    operand: Operand
    sign: int = 1

    @classmethod
    def integer(cls, n: int) -> "Signed":
        return cls(abs(n), -1 if n < 0 else 1)

    def times(self, sign: int) -> "Signed":
        return Signed(self.operand, self.sign * sign)


class Rewriter:
    """`rewriter[name]` is what stands for a value of the old, elementary program."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._builder = ProgramBuilder(program.inputs, program.constants)
        self._values = {name: Signed(name) for name in (*program.inputs, *program.constants)}
        self._named = set(self._values)
        self._negations: dict[Operand, str] = {}

    def __getitem__(self, operand: Operand) -> Signed:
        return Signed.integer(operand) if isinstance(operand, int) else self._values[operand]

    def define(self, name: str, value: Signed) -> None:
        """Let `value` stand for `name`, and take that name if it has none."""
        self._values[name] = value
        if name in self._program.outputs:
            self._builder.bind(name, self._plain(value))
            self._values[name] = value if isinstance(value.operand, int) else self._bound(name)
        elif not is_anonymous(name) and value.sign == 1 and self._is_unnamed(value.operand):
            self._builder.bind(name, value.operand)
            self._bound(name)

    def keep(self, step: Step) -> None:
        self.define(step.target, self.emit(step.op, *(self[x] for x in step.operands)))

    def emit(self, op: Op, *x: Signed) -> Signed:
        emit = self._builder.emit
        match op:
            case Op.COPY | Op.NEG:
                return x[0].times(-1 if op is Op.NEG else 1)
            case Op.SUB:
                return self.emit(Op.ADD, x[0], x[1].times(-1))
            case Op.ADD if x[0].sign == x[1].sign:
                return Signed(emit(op, x[0].operand, x[1].operand), x[0].sign)
            case Op.ADD:
                plus, minus = x if x[0].sign == 1 else x[::-1]
                return Signed(emit(Op.SUB, plus.operand, minus.operand))
            case Op.MUL if x[0].operand != x[1].operand:
                return Signed(emit(op, x[0].operand, x[1].operand), x[0].sign * x[1].sign)
            case Op.MUL | Op.SQUARE:
                return Signed(emit(Op.SQUARE, x[0].operand), x[0].sign * x[-1].sign)
            case Op.CUBE | Op.INVERSE:
                return Signed(emit(op, x[0].operand), x[0].sign)
            case Op.FROBENIUS:
                assert isinstance(x[1].operand, int)
                return Signed(emit(op, x[0].operand, x[1].operand * x[1].sign), x[0].sign)
            case _:
                return Signed(emit(op, *map(self._plain, x)))

    def multiple(self, factor: int, value: Signed) -> Signed:
        if abs(factor) == 1:
            return value.times(factor)
        return self.emit(Op.MUL, Signed.integer(factor), value)

    def finish(self) -> Program:
        return self._builder.finish(self._program.outputs)

    def _is_unnamed(self, operand: Operand) -> bool:
        return isinstance(operand, str) and operand not in self._named

    def _bound(self, name: str) -> Signed:
        self._named.add(self._builder.scope[name])
        return Signed(self._builder.scope[name])

    def _plain(self, value: Signed) -> Operand:
        if value.sign == 1 or value.operand == 0:
            return value.operand
        if value.operand not in self._negations:
            self._negations[value.operand] = self._builder.emit(Op.NEG, value.operand)
        return self._negations[value.operand]
