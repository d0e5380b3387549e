"""Claims in a tower field, on random inputs."""

from collections.abc import Iterator
from functools import cached_property

from opgen.algebra.claims.numbers import Numbers
from opgen.algebra.claims.protocol import Exceptional, Operands, Residual
from opgen.algebra.field import Element
from opgen.algebra.solver import System, Unsolved, Values, holds
from opgen.algebra.tower_subgroups import Subgroup
from opgen.algebra.towers import TowerElement, TowerRing
from opgen.ir.expression import Equation, Expression, names_in, renamed
from opgen.ir.formula import Formula, Port
from opgen.ir.notation import format_equation


class TowerClaims:
    def __init__(self, domain: Numbers) -> None:
        self._domain, self._formula = domain, domain.formula
        self._defined = {g.left: g.right for g in self._formula.givens if isinstance(g.left, str)}
        self._restrictions = [g for g in self._formula.givens if not isinstance(g.left, str)]

    @cached_property
    def _ring(self) -> TowerRing:
        return TowerRing(self._formula.tower, self._domain.ring, self._domain.constants)

    @cached_property
    def _subgroups(self) -> dict[Port, Subgroup]:
        named = {name for given in self._restrictions for name in given.names}
        return {
            port: Subgroup(self._ring, port.name, self._restrictions, self._domain.maps)
            for port in self._formula.ports
            if port.name in named
        }

    def add_inputs(self, operands: Operands[Element]) -> None:
        domain, values = self._domain, operands.values
        system = System(tower_unknowns(self._formula), self._formula.conditions)
        values |= system.attempt(domain.ring, values, domain.rng, operands.attempt)
        try:
            for port, subgroup in self._subgroups.items():
                member = subgroup.member(self._value(port.name, values), domain.rng)
                values |= zip(port.variables, self._ring.coordinates(member), strict=True)
            for given in self._restrictions:
                if self._value(given.difference, values).terms:
                    raise Unsolved(given)
        except ArithmeticError:
            raise Unsolved(self._restrictions[0]) from None
        for condition in self._formula.conditions:
            if not holds(condition, domain.ring, values):
                raise Unsolved(condition)

    def residuals(self, operands: Operands[Element]) -> Iterator[Residual[Element]]:
        for claim in self._formula.claims:
            output = output_of(self._formula, claim)
            if output not in names_in(claim.left):
                claim = Equation(claim.right, claim.left)
            try:
                expected = self._ring.coordinates(self._value(claim.right, operands.values))
                for port in (port for port in self._formula.hidden if port.name == claim.left):
                    # What the program leaves out is taken to be right.
                    left_out = dict(zip(port.variables, expected, strict=True))
                    operands.values = left_out | operands.values
                got = self._ring.coordinates(self._value(claim.left, operands.values))
            except ZeroDivisionError:
                yield Residual(output, format_equation(claim))
                continue
            except ArithmeticError as error:
                raise Exceptional(str(error)) from None
            yield Residual(output, format_equation(claim), tuple(got), tuple(expected))

    def _value(self, side: Expression, values: Values) -> TowerElement:
        ring, side = self._ring, self._expanded(side)
        ports, elements = {port.name: port for port in self._formula.ports}, {}
        for name in names_in(side):
            if name in ports:
                elements[name] = ring.element(values[x] for x in ports[name].variables)
            elif name not in ring.names:
                elements[name] = ring.scalar(values[name])
        return ring.value_of(side, elements, self._domain.maps)

    def _expanded(self, side: Expression) -> Expression:
        defined = self._defined
        return renamed(side, lambda n: self._expanded(defined[n]) if n in defined else n)


def tower_unknowns(formula: Formula) -> list[str]:
    """The free inputs, and the coefficients that are left out of an input."""
    hidden = (x for x in formula.hidden if set(x.variables).isdisjoint(formula.scalar_outputs))
    variables = (name for port in (*formula.inputs, *hidden) for name in port.variables)
    return list(dict.fromkeys([*variables, *formula.free_scalars]))


def output_of(formula: Formula, claim: Equation) -> str:
    """The element, or the bare value, that a claim is about."""
    hidden = (x for x in formula.hidden if set(x.variables).intersection(formula.scalar_outputs))
    outputs = (*formula.output_names, *(port.name for port in hidden))
    return next(name for name in outputs if name in claim.names)
