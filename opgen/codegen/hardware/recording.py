"""Records field operations as the stages of a task. Arithmetic among constants is done here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from opgen.algebra.field import Element, Field
from opgen.algebra.primes import split_twos
from opgen.errors import InputError
from opgen.ir.elementary import elementary
from opgen.ir.microcode import Stage, Task
from opgen.ir.operations import Op, apply
from opgen.ir.program import Operand, Program, Step, is_anonymous, renamed_steps


class Recording:
    """A value is a name, or the encoding of a constant."""

    def __init__(self, field: Field) -> None:
        self.field, self.title = field, "start"
        self.stages: list[Stage] = []
        self._steps: dict[Operand, Step] = {}  # of this stage, by target
        self._bits: list[str] = []
        self._known: dict[tuple[Op, tuple[Operand, ...]], str] = {}
        self._labels: dict[str, str] = {}
        self._numbers = count()

    def variable(self, label: str = "") -> str:
        name = f"_{next(self._numbers)}"
        self.label(name, label)
        return name

    def label(self, value: Operand, label: str) -> None:
        if isinstance(value, str) and is_anonymous(value) and label and not is_anonymous(label):
            self._labels.setdefault(value, label)

    def next_bit(self) -> str:
        self._bits.append(self.variable("bit"))
        return self._bits[-1]

    def emit(self, op: Op, *x: Operand) -> Operand:
        p = self.field.p
        match op, x:
            case Op.COPY, [value]:
                return value
            case Op.SELECT, [int(condition), first, second]:
                return second if condition else first
            case Op.SELECT, [_, first, second] if first == second:
                return first
            case Op.SQRT, [value] if p == 3:
                return self._square_root(value)
            case Op.CBRT | Op.THIRD_TRACE, _ if p == 2:
                raise self._lacking(op)
            case Op.SQRT | Op.CBRT, [value]:
                return self.frobenius(value, -1)
            case Op.SQUARE | Op.CUBE, [value] if p == (2 if op is Op.SQUARE else 3):
                return self.frobenius(value, 1)
        try:
            if op in (Op.HALF_TRACE, Op.THIRD_TRACE):
                self.field.function(op, [self.field.zero])
        except ArithmeticError:
            raise self._lacking(op) from None
        if all(isinstance(operand, int) for operand in x):
            elements = [self.field(int(operand)) for operand in x]
            return 0 if (op, x) == (Op.INVERSE, (0,)) else int(apply(self.field, op, elements))
        return self._step(op, x)

    def frobenius(self, x: Operand, times: int) -> Operand:
        if isinstance(x, int):
            return int(self.field.frobenius(self.field(x), times))
        # A root is m - 1 powers, so one after another would go round the whole circle.
        if (step := self._steps.get(x)) and step.op is Op.FROBENIUS:
            total = int(step.operands[1]) + times % self.field.m
            x, times = (step.operands[0], total) if total >= self.field.m else (x, times)
        return self._step(Op.FROBENIUS, (x, times % self.field.m)) if times % self.field.m else x

    def run(
        self, program: Program, inputs: Sequence[Operand], constants: Mapping[str, Element]
    ) -> list[Operand]:
        values: dict[str, Operand] = {name: int(x) for name, x in constants.items()}
        values |= zip(program.inputs, inputs, strict=True)
        p = self.field.p
        for step in elementary(program, p).steps:
            operands = (values[x] if isinstance(x, str) else x % p for x in step.operands)
            values[step.target] = self.emit(step.op, *operands)
            self.label(values[step.target], step.target)
        return [values[name] for name in program.outputs]

    def end_stage(self, assigns: Mapping[str, Operand], repeats: int = 1) -> None:
        self.stages.append(Stage(self.title, [*self._steps.values()], assigns, self._bits, repeats))
        if repeats > 1:
            self._known = {key: x for key, x in self._known.items() if x not in self._steps}
        self._steps, self._bits = {}, []

    def task(self, name: str, operands: Sequence[str], results: Mapping[str, Operand]) -> Task:
        """Ends the last stage. `results` are by label."""
        assigns = {self.variable(label): value for label, value in results.items()}
        self.end_stage(assigns)
        names: dict[str, str] = {}
        first: dict[str, str] = {}  # by label
        for value in dict.fromkeys((*operands, *assigns, *self._labels)):
            label = self._labels.get(value, value)
            is_first = first.setdefault(label, value) == value
            names[value] = label if is_first else f"{label}#{len(names)}"

        def renamed(x: Operand) -> Operand:
            return names.get(x, x) if isinstance(x, str) else x

        stages = [
            replace(
                stage,
                steps=renamed_steps(stage.steps, names),
                assigns={names.get(x, x): renamed(value) for x, value in stage.assigns.items()},
                bits=[names[x] for x in stage.bits],
            )
            for stage in self.stages
        ]
        return Task(name, [names[x] for x in operands], stages, [names[x] for x in assigns])

    def _step(self, op: Op, operands: tuple[Operand, ...]) -> str:
        if (op, operands) not in self._known:
            name = self._known[op, operands] = self.variable()
            self._steps[name] = Step(name, op, operands)
        return self._known[op, operands]

    def _lacking(self, op: Op) -> InputError:
        cause = f"a formula takes `{op.value}`, for which there is no code in {self.field}"
        return InputError(cause, "write that step with powers")

    def _square_root(self, x: Operand) -> Operand:
        """In characteristic 3: Tonelli and Shanks's method, with a fixed number of steps."""
        twos, odd = split_twos(self.field.size - 1)
        power = self._power(x, odd // 2)
        root = self.emit(Op.MUL, power, x)
        error, unit = self.emit(Op.MUL, power, root), self.field.two_power_unit
        for squarings in reversed(range(twos - 1)):
            is_wrong = self.emit(Op.SUB, self._power(error, 2**squarings), 1)
            root = self.emit(Op.SELECT, is_wrong, root, self.emit(Op.MUL, root, int(unit)))
            unit *= unit
            error = self.emit(Op.SELECT, is_wrong, error, self.emit(Op.MUL, error, int(unit)))
        return root

    def _power(self, x: Operand, exponent: int) -> Operand:
        digits = []
        while exponent:
            exponent, digit = divmod(exponent, 3)
            digits.append(digit)
        powers = (1, x, self.emit(Op.SQUARE, x))
        result: Operand = 1
        for digit in reversed(digits):
            result = self.emit(Op.MUL, self.frobenius(result, 1), powers[digit])
        return result
