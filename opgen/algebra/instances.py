"""Random instances of a formula: constants and inputs that meet all that it assumes."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from random import Random

from opgen.algebra.claims import numeric_claims
from opgen.algebra.claims.numbers import Numbers
from opgen.algebra.claims.protocol import Operands
from opgen.algebra.field import Element, Field
from opgen.algebra.fields import finite_field
from opgen.algebra.group import Group, Point
from opgen.algebra.solver import Unsolved, Values, constants_system
from opgen.errors import InputError
from opgen.ir.expression import Equation
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE
from opgen.ir.program import evaluate

_ATTEMPTS = 300
_PROBE_ATTEMPTS = 24
_CURVES_DRAWN = 16

# Modulo the first prime, -1, 2, 3, 5 and 7 are squares; modulo the second, cube roots are unique.
_PRIMES = (2**61 - 1351, 2**61 - 339, 2**61 - 1)
# Half-traces and third-traces need the first degrees, and roots of unity the last.
_DEGREES = {2: (61, 59, 60), 3: (37, 41, 36)}


class NoInstance(InputError):
    """No values were found that meet a formula's assumptions."""

    def __init__(self, failure: Unsolved, field: Field) -> None:
        self.assumption = str(failure)
        cause = f"no values in {field} were found that meet `{self.assumption}`"
        super().__init__(cause, "check that the assumptions agree", failure.equation.location)


def sample_fields(characteristic: int) -> Iterator[Field]:
    """Fields of about 60 bits, the most useful first. No single one suits every assumption."""
    if characteristic == LARGE:
        yield from map(finite_field, _PRIMES)
    else:
        degrees = _DEGREES.get(characteristic, _other_degrees(characteristic))
        yield from (finite_field(characteristic, m) for m in degrees)


def _other_degrees(p: int) -> list[int]:
    """An odd one, and an even one that has more roots of unity."""
    odd = 60 // p.bit_length() | 1
    return [odd, odd + 1]


def default_field(characteristic: int) -> Field:
    return next(sample_fields(characteristic))


@dataclass(frozen=True)
class Instance:
    """`values` hold the constants and the program's inputs.

    `points` hold what each input, and each name that a given defines, stands for. `hidden` holds
    the values that the claims speak of and the program does not get.
    """

    sampler: "Sampler"
    values: Values
    points: dict[str, Point]
    hidden: Values

    def run(self) -> Values:
        """Every value of the formula's program; may raise ArithmeticError."""
        return evaluate(self.sampler.formula.program, self.sampler.field, self.values)


class Sampler:
    """Draws one curve or tower for a formula, and then any number of inputs on it.

    `fixed` gives some of the constants. Without a `field`, it takes the first of `sample_fields`
    in which the assumptions can be met. Raises NoInstance.
    """

    def __init__(
        self,
        formula: Formula,
        rng: Random,
        field: Field | None = None,
        fixed: Mapping[str, Element] | None = None,
    ) -> None:
        self.formula = formula
        self._rng = rng
        self._varying = constants_system(formula.varying_parameters)
        system, failures = constants_system(formula.constants), []
        fixed = {name: x for name, x in (fixed or {}).items() if name not in formula.varying}
        without_inputs: tuple[Field, Values] | None = None
        for self.field in [field] if field else sample_fields(formula.characteristic):
            try:
                for _ in range(_CURVES_DRAWN if formula.constants.names else 2):
                    self._use(system.solve(self.field, fixed, rng))
                    if self._has_inputs():
                        return
                without_inputs = without_inputs or (self.field, self.constants)
            except Unsolved as failure:
                failures.append(NoInstance(failure, self.field))
        if without_inputs is None:
            raise failures[0]
        self.field, constants = without_inputs  # `instance` tries harder, and names the equation
        self._use(constants)

    def _use(self, constants: Values) -> None:
        self.constants = constants
        self.domain = Numbers(self.formula, self.field, constants, self._rng)
        self.claims = numeric_claims(self.domain)

    def _has_inputs(self) -> bool:
        """A condition such as y1 = 0 can be met on some curves only; Z2 = 1 on all."""
        formula = self.formula
        match formula.conditions:
            case [] if not formula.varying:
                return True
            case [Equation(str(name), 1)] if name.isupper() and name in formula.program.inputs:
                return True
        probe = copy(self)
        probe._rng = Random(0)
        probe._use(self.constants)
        try:
            probe._draw((), {}, _PROBE_ATTEMPTS)
        except NoInstance:
            return False
        return True

    @property
    def group(self) -> Group:
        return self.domain.group

    def instance(
        self,
        givens: Sequence[Equation] = (),
        points: Mapping[str, tuple[Element, ...]] | None = None,
    ) -> Instance:
        """Random inputs. Further `givens`, such as P2 = -P1, and affine `points` narrow them."""
        return self._draw(givens, points or {}, _ATTEMPTS)

    def _draw(
        self, givens: Sequence[Equation], points: Mapping[str, Point], attempts: int
    ) -> Instance:
        failure = None
        for attempt in range(attempts):
            try:
                return self._varied(attempt)._attempt(Operands({}, dict(points), givens, attempt))
            except Unsolved as unsolved:
                failure = unsolved
        assert failure
        raise NoInstance(failure, self.field)

    def _varied(self, attempt: int) -> "Sampler":
        """Where the curve comes with the inputs, each instance lies on another."""
        if not self.formula.varying:
            return self
        varied = copy(self)
        varied._use(self._varying.attempt(self.field, self.constants, self._rng, attempt))
        return varied

    def _attempt(self, operands: Operands[Element]) -> Instance:
        operands.values.update(self.constants)
        formula = self.formula
        try:
            for claims in self.claims:
                claims.add_inputs(operands)
        except ArithmeticError:
            raise Unsolved(formula.definitions[0]) from None
        passed = (*(x for x in self.constants if x not in formula.varying), *formula.program.inputs)
        values = {name: operands.values[name] for name in passed}
        hidden = {name: x for name, x in operands.values.items() if name not in values}
        return Instance(self, values, operands.points, hidden)
