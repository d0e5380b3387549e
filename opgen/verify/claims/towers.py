"""Claims in a tower field, on symbolic inputs. The tower's generators join the unknowns."""

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import add

from opgen.algebra.claims.protocol import Operands, Residual
from opgen.algebra.claims.towers import output_of, tower_unknowns
from opgen.algebra.towers import images_under
from opgen.ir.expression import Apply, Call, Equation, Expression, value_of
from opgen.ir.formula import Port
from opgen.ir.notation import format_equation
from opgen.ir.operations import apply
from opgen.verify import polynomials
from opgen.verify.assumptions import Values, solve
from opgen.verify.claims.unknowns import Unknowns
from opgen.verify.fractions import Value
from opgen.verify.polynomials import Polynomial, Undecided


class TowerClaims:
    def __init__(self, domain: Unknowns) -> None:
        formula = domain.formula
        self._domain, self._formula, self._ring = domain, formula, domain.ring
        self._defined = {g.left: g.right for g in formula.givens if isinstance(g.left, str)}
        self._ports = {port.name: port for port in formula.ports}
        self._generators = Values()

    def add_inputs(self, operands: Operands[Value]) -> None:
        formula, ring, tower = self._formula, self._ring, self._formula.tower
        inputs = {name: name for name in tower_unknowns(formula)}
        operands.values |= solve(ring, operands.values, inputs, conditions=formula.conditions)
        self._first_generator = len(ring.field.names)
        for name, equation in zip(tower.generators, tower.equations, strict=True):
            unknown = len(ring.field.names)
            self._generators[name] = ring.free(name)
            self._adjoin(unknown, equation)
        for given in formula.givens:
            if not isinstance(given.left, str):
                zero = self._value(given.difference, operands.values, self._generators)
                ring.field.note_integer(zero.coefficient.numerator)
                for part in self._coefficients(zero):
                    ring.field.restrict(part)

    def _adjoin(self, unknown: int, equation: Equation) -> None:
        known = self._domain.constants | self._generators
        factors = []
        if known.keys() >= set(equation.names):
            factors = value_of(equation.difference, self._ring, known).numerator
        factors = [factor for factor in factors if unknown in factor.unknowns]
        if len(factors) != 1:
            raise Undecided("each equation of a tower must define the next generator")
        self._ring.field.adjoin(unknown, factors[0].polynomial)

    def _coefficients(self, value: Value) -> list[Polynomial]:
        """Of its numerator: an equation in the tower is one equation for each of them."""
        field = self._ring.field
        if field.is_zero(value):
            return []
        parts = [field.reduced(field.expand((factor, 1) for factor in value.numerator))]
        for index in range(len(self._generators)):
            unknown = self._first_generator + index
            parts = [c for part in parts for c in polynomials.coefficients(part, unknown).values()]
        return parts

    def residuals(self, operands: Operands[Value]) -> Iterator[Residual[Value]]:
        field, values = self._ring.field, operands.values
        for claim in self._formula.claims:
            output, left_out = output_of(self._formula, claim), set()
            for port in (port for port in self._formula.hidden if port.name == output):
                for name in (name for name in port.variables if name not in values):
                    left_out.add(len(field.names))
                    values[name] = self._ring.free(name)
            parts = self._coefficients(self._value(claim.difference, values, self._generators))
            # A coefficient that the program leaves out may take up the one equation that it is in.
            kept = [f for f in parts if left_out.isdisjoint(polynomials.unknowns(f))]
            if len(parts) - len(kept) != len(left_out):
                raise Undecided(
                    f"the coefficients of {output} that are left out cannot be set apart"
                )
            zeros = (self._ring.integer(0),) * len(kept)
            yield Residual(
                output, format_equation(claim), tuple(map(field.polynomial, kept)), zeros
            )

    def _value(self, part: Expression, values: Values, generators: Mapping[str, Value]) -> Value:
        """A map moves the generators and fixes the rest, so it is applied at the leaves."""
        match part:
            case str() if part in self._defined:
                return self._value(self._defined[part], values, generators)
            case str() if part in self._ports:
                return self._element(self._ports[part], values, generators)
            case Call(name, (operand,)):
                known = self._domain.constants | dict(generators)
                moved = images_under(self._domain.maps[name], list(generators))
                images = (value_of(image, self._ring, known) for image in moved)
                return self._value(operand, values, dict(zip(generators, images, strict=True)))
            case Apply(op, operands):
                x = [
                    o if isinstance(o, int) else self._value(o, values, generators)
                    for o in operands
                ]
                return apply(self._ring, op, x)
        return value_of(part, self._ring, {**values, **generators})

    def _element(self, port: Port, values: Values, generators: Mapping[str, Value]) -> Value:
        basis = (value_of(vector, self._ring, generators) for vector in port.tower.basis)
        return reduce(
            add, (values[name] * b for name, b in zip(port.variables, basis, strict=True))
        )
