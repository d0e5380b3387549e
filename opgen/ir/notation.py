"""Writes expressions with the fewest brackets that read back the same."""

from opgen.ir.expression import Apply, Call, Equation, Expression, Vector
from opgen.ir.operations import Op

SUM, PRODUCT, POWER, ATOM = range(4)


def binding(expression: Expression) -> int:
    """How tightly the expression's outermost operation holds its operands."""
    match expression:
        case int() if expression < 0:
            return SUM
        case Apply(Op.ADD | Op.SUB | Op.NEG):
            return SUM
        case Apply(Op.MUL | Op.DIV | Op.INVERSE):
            return PRODUCT
        case Apply(Op.SQUARE | Op.CUBE | Op.POWER):
            return POWER
    return ATOM


class Notation:
    """The `.op` spelling. Other formats override what they spell differently."""

    minus = "-"

    def equation(self, equation: Equation) -> str:
        return f"{self.expression(equation.left)} = {self.expression(equation.right)}"

    def expression(self, expression: Expression, at_least: int = SUM) -> str:
        text = self._bare(expression)
        return text if binding(expression) >= at_least else self.bracket(text)

    def _bare(self, expression: Expression) -> str:
        match expression:
            case str():
                return self.name(expression)
            case Apply(Op.ADD | Op.SUB as op, (left, right)):
                sign = "+" if op is Op.ADD else self.minus
                return f"{self.expression(left)} {sign} {self.expression(right, PRODUCT)}"
            case Apply(Op.NEG, (operand,)):
                return self.minus + self.expression(operand, PRODUCT)
            case Apply(Op.MUL, (left, right)):
                return self.product(left, right)
            case Apply(Op.DIV, (top, bottom)):
                return self.quotient(top, bottom)
            case Apply(Op.INVERSE, (bottom,)):
                return self.quotient(1, bottom)
            case Apply(Op.SQUARE | Op.CUBE as op, (base,)):
                return self.power(base, 2 if op is Op.SQUARE else 3)
            case Apply(Op.POWER, (base, int(exponent))):
                return self.power(base, exponent)
            case Apply(op, operands):
                return self.call(op.value, operands)
            case Call(name, operands):
                return self.call(name, operands)
            case Vector(operands, weights):
                separator = " : " if weights else ", "
                return self.bracket(separator.join(map(self.expression, operands)))
        return str(expression).replace("-", self.minus)

    def name(self, name: str) -> str:
        return name

    def bracket(self, text: str) -> str:
        return f"({text})"

    def product(self, left: Expression, right: Expression) -> str:
        return f"{self.expression(left, PRODUCT)}*{self.expression(right, POWER)}"

    def quotient(self, top: Expression, bottom: Expression) -> str:
        return f"{self.expression(top, PRODUCT)}/{self.expression(bottom, POWER)}"

    def power(self, base: Expression, exponent: int) -> str:
        return f"{self.expression(base, ATOM)}^{self.expression(exponent, ATOM)}"

    def call(self, name: str, operands: tuple[Expression, ...]) -> str:
        return f"{name}({', '.join(map(self.expression, operands))})"


format_expression = Notation().expression
format_equation = Notation().equation
