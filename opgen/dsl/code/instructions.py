"""Spells each step of a program with the calls that a dialect has."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from opgen.errors import InputError
from opgen.ir.dialect import Dialect
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Expression, names_in
from opgen.ir.formula import Formula
from opgen.ir.notation import format_expression
from opgen.ir.operations import Op

_HOLES = ("out", "x", "y")
_RUST_OPERATORS = (
    ("$x + $y", Apply(Op.ADD, ("x", "y"))),
    ("$x - $y", Apply(Op.SUB, ("x", "y"))),
    ("$x * $y", Apply(Op.MUL, ("x", "y"))),
    ("-$x", Apply(Op.NEG, ("x",))),
)
_LARGEST_COUNT = 32  # for a call that takes a small integer, whose limit only its library knows


@dataclass(frozen=True)
class Instruction:
    template: str  # empty for a plain copy
    result: str
    operands: dict[str, str]  # the value in each hole
    number: int = 0


def _rational(expression: Expression) -> Fraction | None:
    if not isinstance(expression, Apply):
        return Fraction(expression) if isinstance(expression, int) else None
    x = [value for value in map(_rational, expression.operands) if value is not None]
    if len(x) < len(expression.operands):
        return None
    exponents = {Op.COPY: 1, Op.SQUARE: 2, Op.CUBE: 3, Op.INVERSE: -1}
    match expression.op:
        case Op.ADD | Op.SUB:
            return x[0] + x[1] if expression.op is Op.ADD else x[0] - x[1]
        case Op.NEG:
            return -x[0]
        case Op.MUL:
            return x[0] * x[1]
        case Op.DIV if x[1]:
            return x[0] / x[1]
        case op if x[0] and (op in exponents or op is Op.POWER):
            return x[0] ** (exponents.get(op) or int(x[1]))
    return None


def _as_multiple(meaning: Expression) -> tuple[Expression, str] | None:
    """The constant and the hole, for a call that multiplies by a constant."""
    match meaning:
        case Apply(Op.MUL, (factor, str(hole))) | Apply(Op.MUL, (str(hole), factor)) if (
            hole in _HOLES and not set(names_in(factor)).intersection(_HOLES)
        ):
            return factor, hole
        case Apply(Op.MUL, (str(hole), str(factor))) if hole in _HOLES and factor not in _HOLES:
            return factor, hole
        case Apply(Op.DIV, (str(hole), int(divisor))) if hole in _HOLES:
            return Apply(Op.INVERSE, (divisor,)), hole
        case Apply(Op.ADD, (str(hole), other)) if hole in _HOLES and other == hole:
            return 2, hole
    return None


class Selector:
    """Values are the names in `given`, or `%N` for the result of an instruction."""

    def __init__(self, formula: Formula, dialect: Dialect) -> None:
        self._formula, self._places = formula, dict(dialect.places)
        # A call that leaves its operands alone saves a copy, and one without `&` reads better.
        self._calls = sorted(
            dialect.calls, key=lambda c: ("out" in names_in(c[1]), c[0].count("&"))
        )
        self._calls += _RUST_OPERATORS if dialect.language == "rust" else ()
        self.copy_template = next((t for t, x in self._calls if x == "x" and "$out" in t), "")
        self.instructions: list[Instruction] = []
        self.given: set[str] = set()
        program = elementary(formula.program, formula.characteristic)
        constants: dict[str, Expression] = {name: name for name in program.constants}
        values: dict[str, str] = {}

        def operand(x: str | int) -> str:
            if isinstance(x, int) or x in constants:
                return self._constant(constants[x] if isinstance(x, str) else x)
            return values.get(x) or self._given(x)

        for step in program.steps:
            known = [constants.get(x) if isinstance(x, str) else x for x in step.operands]
            fixed = tuple(x for x in known if x is not None)
            if len(fixed) == len(known):
                constants[step.target] = fixed[0] if step.op is Op.COPY else Apply(step.op, fixed)
            elif step.op is Op.MUL and fixed:
                varying = step.operands[known.index(None)]
                values[step.target] = self._multiple(fixed[0], operand(varying))
            else:
                values[step.target] = self._apply(step.op, *map(operand, step.operands))
        self.outputs = {name: self._own(name, operand(name)) for name in program.outputs}
        self._drop_unused()

    def _own(self, name: str, value: str) -> str:
        """An output may not be an input itself, which another output may overwrite."""
        if name not in self._places and not any(f"${name}" in x for x in self._ending):
            raise self._missing(f"the output `{name}` has no place", f'place {name} "r->x"')
        return self._emit("", {"x": value}) if value in self.given else value

    @property
    def _ending(self) -> tuple[str, ...]:
        return self._formula.dialect.ending if self._formula.dialect else ()

    def _drop_unused(self) -> None:
        needed = set(self.outputs.values())
        for instruction in reversed(self.instructions):
            if instruction.result in needed:
                needed.update(instruction.operands.values())
        self.instructions = [x for x in self.instructions if x.result in needed]

    def _emit(self, template: str, operands: dict[str, str], number: int = 0) -> str:
        for earlier in self.instructions:
            if (earlier.template, earlier.operands, earlier.number) == (template, operands, number):
                return earlier.result
        self.instructions.append(
            Instruction(template, f"%{len(self.instructions)}", operands, number)
        )
        return self.instructions[-1].result

    def _given(self, name: str) -> str:
        if name not in self._places:
            raise self._missing(f"`{name}` has no place in the source", f'place {name} "{name}"')
        self.given.add(name)
        return name

    def _missing(self, cause: str, line: str) -> InputError:
        return InputError(cause, f"add a line like `dialect {line}`", self._formula.location)

    def _call(self, op: Op, operands: tuple[str, ...]) -> str | None:
        for template, meaning in self._calls:
            if isinstance(meaning, Apply) and meaning.op is op:
                holes = [x for x in dict.fromkeys(meaning.operands) if x in _HOLES]
                if len(holes) == len(operands):
                    return self._emit(template, dict(zip(map(str, holes), operands, strict=True)))
        return None

    def _apply(self, op: Op, *x: str) -> str:
        if op is Op.COPY:
            return x[0]
        if found := self._call(op, x):
            return found
        has = {meaning.op for _, meaning in self._calls if isinstance(meaning, Apply)}
        match op:
            case Op.SQUARE:
                return self._apply(Op.MUL, x[0], x[0])
            case Op.CUBE:
                return self._apply(Op.MUL, self._apply(Op.SQUARE, x[0]), x[0])
            case Op.NEG if self._formula.characteristic == 2:
                return x[0]
            case Op.SUB if self._formula.characteristic == 2:
                return self._apply(Op.ADD, *x)
            case Op.SUB if Op.NEG in has and (negated := self._call(Op.NEG, x[1:])):
                return self._apply(Op.ADD, negated, x[0])
            case Op.NEG | Op.ADD if zero := self._call(Op.SUB, (x[-1], x[-1])):
                negated = self._apply(Op.SUB, zero, x[-1])
                return negated if op is Op.NEG else self._apply(Op.SUB, x[0], negated)
        meaning = format_expression(Apply(op, ("x", "y", "x")[: len(x)]))
        holes = ", ".join(("$out", "$x", "$y")[: len(x) + 1])
        line = f'call "fe_{op.value}({holes})" = {meaning}'
        raise self._missing(f"the source has no call for {meaning}", line)

    def _constant(self, constant: Expression, depth: int = 0) -> str:
        """As an element."""
        if isinstance(constant, str) and constant in self._places:
            return self._given(constant)
        for template, meaning in self._calls:
            if meaning == constant:
                return self._emit(template, {})
        if _rational(constant) not in (None, 1):
            return self._multiple(constant, self._constant(1))
        if isinstance(constant, Apply) and _rational(constant) is None:
            return self._apply(constant.op, *(self._constant(x, depth) for x in constant.operands))
        for definition in self._definitions(constant, depth):
            return self._constant(definition, depth + 1)
        shown = format_expression(constant)
        raise self._missing(f"the source has no name for {shown}", f'call "NAME" = {shown}')

    def _definitions(self, name: Expression, depth: int) -> Iterator[Expression]:
        """What the formula's assumptions say that a constant is."""
        for equation in self._formula.constants.assumptions if depth < 8 else ():
            for side, other in ((equation.left, equation.right), (equation.right, equation.left)):
                if isinstance(name, str) and side == name and name not in names_in(other):
                    yield other

    def _multiple(self, constant: Expression, value: str, depth: int = 0) -> str:
        number = _rational(constant)
        for template, meaning in self._calls:
            factor, hole = _as_multiple(meaning) or (None, "")
            if factor == constant or (factor and number and _rational(factor) == number):
                return self._emit(template, {hole: value})
        if number is not None:
            return self._rational_multiple(number, value)
        match constant:
            case str() if constant not in self._places:
                for definition in self._definitions(constant, depth):
                    return self._multiple(definition, value, depth + 1)
            case Apply(Op.ADD | Op.SUB | Op.NEG as op, parts):
                return self._apply(op, *(self._multiple(x, value, depth) for x in parts))
            case Apply(Op.MUL | Op.SQUARE, parts):
                return self._multiple(parts[0], self._multiple(parts[-1], value, depth), depth)
        return self._apply(Op.MUL, self._constant(constant, depth), value)

    def _rational_multiple(self, number: Fraction, value: str) -> str:
        if number == 1:
            return value
        if number <= 0:
            positive = self._multiple(_literal(-number), value) if number else value
            return self._apply(Op.NEG, positive) if number else self._apply(Op.SUB, value, value)
        if number.denominator > 1:
            if number.numerator == 1 and (number.denominator == 2 or number.denominator % 2):
                line = f'call "fe_divide($out, $x)" = x/{number.denominator}'
                raise self._missing(f"the source has no call for x/{number.denominator}", line)
            first = Fraction(1, 2) if number.numerator == 1 else Fraction(number.numerator)
            return self._multiple(_literal(number / first), self._multiple(_literal(first), value))
        for template, meaning in self._calls if number <= _LARGEST_COUNT else ():
            factor, hole = _as_multiple(meaning) or (None, "")
            if factor == "n" and "$n" in template:
                return self._emit(template, {hole: value}, int(number))
        if number % 2:
            return self._apply(Op.ADD, self._multiple(int(number) - 1, value), value)
        half = self._multiple(int(number) // 2, value)
        return self._apply(Op.ADD, half, half) if number == 2 else self._multiple(2, half)


def _literal(number: Fraction) -> Expression:
    return Apply(Op.DIV, (number.numerator, number.denominator))
