"""One case of a proof, and the test of its residuals."""

from dataclasses import dataclass

from opgen.algebra.claims.protocol import Residual
from opgen.verify.assumptions import Values
from opgen.verify.fractions import Factor, Value
from opgen.verify.groebner import Ideal
from opgen.verify.polynomials import ONE, monomial
from opgen.verify.symbols import Symbols

_MOST_UNITS = 8


@dataclass(frozen=True)
class Branch:
    """One proved case. It holds wherever no member of `assumed` or `divisors` is zero."""

    ring: Symbols
    values: Values
    constant_unknowns: int  # the unknowns below this number are constants
    parameter_unknowns: int  # and below this, also the parameters that come with the inputs
    assumed: list[Value]  # stated to be non-zero, or divided by to solve the assumptions
    divisors: list[Value]  # divided by in the program, or to read its outputs

    def is_constant(self, factor: Factor) -> bool:
        return max(factor.unknowns) < self.constant_unknowns


class ZeroTest:
    """Decides residuals by the triangular set, and where that leaves some, by a Gröbner basis."""

    def __init__(self, branch: Branch) -> None:
        self._branch, self._field = branch, branch.ring.field
        self._ideals: dict[int, Ideal] = {}  # by the number of unknowns, which claims may add to

    def passes(self, residual: Residual[Value]) -> bool:
        got, expected = residual.got, residual.expected
        if got is None or expected is None or len(got) != len(expected):
            return False
        return all(self._is_zero(a - b) for a, b in zip(got, expected, strict=True))

    def _is_zero(self, value: Value) -> bool:
        field = self._field
        if field.is_zero(value):
            return True
        if not field.side_relations:
            return False
        if (count := len(field.names)) not in self._ideals:
            self._ideals[count] = self._ideal(count)
        numerator = field.reduced(field.expand((factor, 1) for factor in value.numerator))
        multiplier = self._ideals[count].multiplier_for(numerator)
        field.note_integer(multiplier or 0)
        return multiplier is not None

    def _ideal(self, count: int) -> Ideal:
        """Each factor that the verdict lists as non-zero gets an unknown for its inverse."""
        branch, field = self._branch, self._field
        listed = (f for value in branch.assumed + branch.divisors for f in value.numerator)
        units = list(dict.fromkeys(listed))[:_MOST_UNITS]
        inverses = (count + index for index, f in enumerate(units) if not branch.is_constant(f))
        graded = {*range(branch.constant_unknowns, count), *inverses}
        ideal = Ideal(field.arithmetic, count + len(units), graded)
        for _, equation in field.triangular_set:
            ideal.add(equation)
        for index, unit in enumerate(units):
            product = field.arithmetic.multiply({monomial(count + index): 1}, unit.polynomial)
            ideal.add(field.arithmetic.combine(1, product, -1, ONE))
        for equation in field.side_relations:
            ideal.add(equation)
        return ideal
