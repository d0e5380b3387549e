"""Expressions, points and programs in Sage's spelling. `run` is the script's `Run`."""

from collections.abc import Iterable, Iterator, Sequence
from keyword import iskeyword

from opgen.ir.claim import Term, combination, is_point_name
from opgen.ir.expression import Call, Equation, Expression, Vector, names_in, parts_of
from opgen.ir.formula import Formula
from opgen.ir.nesting import statements
from opgen.ir.notation import POWER, Notation
from opgen.ir.operations import FUNCTIONS
from opgen.ir.program import Program

_RESERVED = {"run", "add", "double", "negate", "any", "zip", "Integer"}


class Sage(Notation):
    def __init__(self, formula: Formula) -> None:
        self._coordinates = formula.model.coordinates if formula.model else ()
        self._references = {reference.name for reference in formula.references}
        self._values = {*formula.program.inputs, *formula.program.outputs}

    def name(self, name: str) -> str:
        name = name.replace(".", "_")
        return f"{name}_" if iskeyword(bare := name.rstrip("_")) or bare in _RESERVED else name

    def function_name(self, name: str) -> str:
        return f"of_{name.replace('-', '_')}"

    def quotient(self, top: Expression, bottom: Expression) -> str:
        """Sage would make a rational number of two integers, which no finite field takes."""
        if names_in(top):
            return super().quotient(top, bottom)
        return f"run({self.expression(top)})/{self.expression(bottom, POWER)}"

    def call(self, name: str, operands: tuple[Expression, ...]) -> str:
        if name in self._references:
            return f"{self.function_name(name)}({self.entries(Vector(operands))})"
        if name in self._coordinates:
            return f"{self.point(operands[0])}[{self._coordinates.index(name)}]"
        is_built_in = any(name == op.value for op in FUNCTIONS)
        return super().call(f"run.{name}" if is_built_in else self.function_name(name), operands)

    def entries(self, part: Expression) -> str:
        """A vector, a call of a program and a point each stand for several values."""
        if isinstance(part, Vector):
            return ", ".join(map(self.entries, part.operands))
        if isinstance(part, Call) and part.name in self._references:
            return f"*{self.expression(part)}"
        return f"*{self.point(part)}" if self._is_point(part) else self.expression(part)

    def _is_point(self, part: Expression) -> bool:
        calls = (x.name for x in parts_of(part) if isinstance(x, Call))
        if any(name in self._coordinates or name in self._references for name in calls):
            return False
        return any(is_point_name(name) and name not in self._values for name in names_in(part))

    def point(self, expression: Expression) -> str:
        first, *others = (self._multiple(term, n) for term, n in combination(expression).items())
        for other in others:
            first = f"add({first}, {other})"
        return first

    def _multiple(self, term: Term, n: int) -> str:
        text = term.point
        for name in reversed(term.maps):
            text = f"{self.function_name(name)}({text})"
        for sign in term.signs:
            text = f"run.signed({self.name(sign)}, {text}, negate({text}))"
        if abs(n) > 1:
            text = (
                f"double({text})" if abs(n) == 2 else f"run.multiple({abs(n)}, {text}, add, double)"
            )
        return f"negate({text})" if n < 0 else text

    def pair(self, equation: Equation) -> str:
        return f"({self.expression(equation.left)}, {self.expression(equation.right)})"

    def names(self, names: Iterable[str]) -> str:
        return ", ".join(map(self.name, names))

    def assignments(self, program: Program) -> Iterator[str]:
        for name, value in statements(program):
            text = self.expression(value)
            yield f"{self.name(name)} = {text if names_in(value) else f'run({text})'}"

    def function(self, name: str, parameters: str, body: Sequence[str]) -> list[str]:
        return [f"def {name}({parameters}):", *(f"    {line}" for line in body), ""]
