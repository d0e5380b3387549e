"""Claims in a tower field, on random inputs."""

from collections.abc import Iterator
from functools import cached_property

from opgen.algebra.claims.numbers import Numbers
from opgen.algebra.claims.protocol import Exceptional, Operands, Residual
from opgen.algebra.field import Element
from opgen.algebra.solver import System, Unsolved, Values
from opgen.algebra.towers import TowerElement, TowerRing
from opgen.ir.expression import Apply, Call, Equation, Expression, names_in, renamed
from opgen.ir.notation import format_equation
from opgen.ir.operations import Op


class TowerClaims:
    def __init__(self, domain: Numbers) -> None:
        self._domain, self._formula = domain, domain.formula
        self._defined = {g.left: g.right for g in self._formula.givens if isinstance(g.left, str)}

    @cached_property
    def _ring(self) -> TowerRing:
        return TowerRing(self._formula.tower, self._domain.ring, self._domain.constants)

    def add_inputs(self, operands: Operands[Element]) -> None:
        domain, formula, ring, values = self._domain, self._formula, self._ring, operands.values
        system = System(formula.program.inputs, formula.conditions)
        values |= system.attempt(domain.ring, values, domain.rng, operands.attempt)
        for given in (given for given in formula.givens if not isinstance(given.left, str)):
            try:
                for port in formula.inputs:
                    if conjugate := _norm_partner(given, port.name):
                        unit = self._value(Apply(Op.DIV, (conjugate, port.name)), values)
                        values |= zip(port.variables, ring.coordinates(unit), strict=True)
                if self._value(given.difference, values).terms:
                    raise Unsolved(given)
            except ArithmeticError:
                raise Unsolved(given) from None

    def residuals(self, operands: Operands[Element]) -> Iterator[Residual[Element]]:
        for claim in self._formula.claims:
            port = next(port for port in self._formula.outputs if port.name in claim.names)
            sides = [claim.left, claim.right]
            if port.name not in names_in(claim.left):
                sides.reverse()
            try:
                got, expected = (self._value(side, operands.values) for side in sides)
            except ZeroDivisionError:
                yield Residual(port.name, format_equation(claim))
                continue
            except ArithmeticError as error:
                raise Exceptional(str(error)) from None
            coordinates = (tuple(self._ring.coordinates(x)) for x in (got, expected))
            yield Residual(port.name, format_equation(claim), *coordinates)

    def _value(self, side: Expression, values: Values) -> TowerElement:
        formula, ring, side = self._formula, self._ring, self._expanded(side)
        elements = {name: ring.scalar(values[name]) for name in formula.scalars}
        for port in (*formula.inputs, *formula.outputs):
            if port.name in names_in(side):
                elements[port.name] = ring.element(values[name] for name in port.variables)
        return ring.value_of(side, elements, self._domain.maps)

    def _expanded(self, side: Expression) -> Expression:
        defined = self._defined
        return renamed(side, lambda n: self._expanded(defined[n]) if n in defined else n)


def _norm_partner(given: Equation, name: str) -> Call | None:
    """conj(A) in a given A*conj(A) = 1. By Hilbert's Theorem 90, its solutions are conj(R)/R."""
    match given.left, given.right:
        case Apply(Op.MUL, (str(a), Call() as call) | (Call() as call, str(a))), 1 if a == name:
            return call
    return None
