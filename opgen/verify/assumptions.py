"""Gives symbolic values to names that are tied by equations.

An equation that is linear in a new unknown is solved for it. The rest join the triangular set, and
those that fit none are left to the Gröbner basis.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from opgen.ir.expression import Apply, Equation, parts_of, value_of
from opgen.ir.notation import format_equation
from opgen.ir.operations import FUNCTIONS
from opgen.verify import polynomials
from opgen.verify.fractions import Factor, Value
from opgen.verify.polynomials import Undecided
from opgen.verify.symbols import Symbols

Values = dict[str, Value]


class Unmet(Exception):
    """The equation is false whatever the new unknowns are."""

    def __init__(self, equation: Equation) -> None:
        super().__init__(format_equation(equation))


class RarelyMet(Unmet):
    """The condition may still hold for special values of the earlier unknowns."""


def solve(
    ring: Symbols,
    known: Mapping[str, Value],
    new: Mapping[str, str],
    equations: Sequence[Equation] = (),
    conditions: Sequence[Equation] = (),
) -> Values:
    """`known`, with general values for the names in `new`, which maps each to its label.

    An equation is solved for a name that no earlier one mentions if it can be, so that x = X/Z
    keeps X and Z as the unknowns. `conditions` are a formula's own equations on its inputs: what
    is cancelled to solve one, such as a in a*Z2 = a, goes to `ring.cancelled`.
    """
    elimination = _Elimination(ring, known, new, conditions)
    equations = [*conditions, *equations]
    plain = [equation for equation in equations if not _calls_function(equation)]
    mentioned: set[str] = set()
    unsolved = []
    for equation in plain:
        if not elimination.eliminate(equation, sorted(equation.names, key=mentioned.__contains__)):
            unsolved.append(equation)
        mentioned.update(equation.names)
    elimination.triangularise([e for e in unsolved if not elimination.eliminate(e, e.names)])
    for equation in equations:
        elimination.confirm(equation)
    return elimination.values


def _calls_function(equation: Equation) -> bool:
    return any(isinstance(x, Apply) and x.op in FUNCTIONS for x in parts_of(equation.difference))


class _Elimination:
    def __init__(
        self,
        ring: Symbols,
        known: Mapping[str, Value],
        new: Mapping[str, str],
        conditions: Sequence[Equation],
    ) -> None:
        self._ring = ring
        self._conditions = conditions
        self._cancelled: list[Value] = []
        self._open = {name: len(ring.field.names) + index for index, name in enumerate(new)}
        self._divisors: list[Value] = []
        self._differences: dict[int, tuple[Value, list[Value]]] = {}
        self.values = {**known, **{name: ring.free(label) for name, label in new.items()}}

    def _difference(self, equation: Equation) -> tuple[Value, list[Value]]:
        """Left less right, and what that divides by."""
        if id(equation) not in self._differences:
            divisors, recorded = self._ring.divisors, len(self._ring.divisors)
            try:
                difference = value_of(equation.difference, self._ring, self.values)
            except ZeroDivisionError:
                raise Unmet(equation) from None
            self._differences[id(equation)] = difference, divisors[recorded:]
            del divisors[recorded:]  # `confirm` records them, once their unknowns are final
        return self._differences[id(equation)]

    def _open_factor(self, equation: Equation) -> Factor | None:
        """The part of the equation that restricts new unknowns; each of several is a case."""
        difference = self._difference(equation)[0]
        numerator = difference.numerator
        factors = [f for f in numerator if not f.unknowns.isdisjoint(self._open.values())]
        if factors and equation in self._conditions:
            closed = {f: 1 for f in numerator if f not in factors}
            self._cancelled.append(self._ring.field.value(difference.coefficient, closed))
        elif factors:
            self._ring.field.note_integer(difference.coefficient.numerator)
        if len(factors) > 1:
            return factors[self._ring.choices.choose(range(len(factors)))]
        return factors[0] if factors else None

    def eliminate(self, equation: Equation, preferred: Sequence[str]) -> bool:
        """Whether nothing is left of the equation."""
        field, factor = self._ring.field, self._open_factor(equation)
        if factor is None:
            return True
        for name in (*preferred, *self._open):
            unknown = self._open.get(name, -1)
            if unknown in factor.unknowns and polynomials.degree(factor.polynomial, unknown) == 1:
                break
        else:
            return False
        parts = polynomials.coefficients(factor.polynomial, unknown)
        slope = field.polynomial(parts[1])
        if field.is_zero(slope):
            return False
        solution = -field.polynomial(parts.get(0, {})) * slope**-1
        solved = partial(field.substitute, unknown=unknown, replacement=solution)
        self._divisors.append(slope)
        if equation in self._conditions:
            self._cancelled.append(slope)
        try:
            self.values = {n: solved(value) for n, value in self.values.items()}
            self._divisors = list(map(solved, self._divisors))
            self._cancelled = list(map(solved, self._cancelled))
        except ZeroDivisionError:
            raise Unmet(equation) from None
        del self._open[name]
        self._differences.clear()
        return True

    def triangularise(self, equations: Sequence[Equation]) -> None:
        factors = list(dict.fromkeys(filter(None, map(self._open_factor, equations))))
        ordered = []
        while factors:
            options = [
                (_difficulty(factor, unknown), factor, unknown)
                for factor in factors
                for unknown in sorted(factor.unknowns.intersection(self._open.values()))
                if all(other is factor or unknown not in other.unknowns for other in factors)
            ]
            if not options:
                self._ring.field.restrict(factors.pop().polynomial)
                continue
            _, factor, unknown = min(options, key=lambda option: option[0])
            factors.remove(factor)
            ordered.append((unknown, factor.polynomial))
        for unknown, polynomial in reversed(ordered):
            parts = polynomials.coefficients(polynomial, unknown)
            self._divisors.append(self._ring.field.polynomial(parts[max(parts)]))
            self._ring.field.adjoin(unknown, polynomial)

    def confirm(self, equation: Equation) -> None:
        if any(map(self._ring.field.is_zero, self._divisors)):
            raise Undecided("the assumptions could not be solved without dividing by zero")
        difference, divisors = self._difference(equation)
        if any(map(self._ring.field.is_zero, divisors)):
            raise Unmet(equation)
        self._ring.divisors += self._divisors + divisors
        self._ring.cancelled += self._cancelled
        self._divisors, self._cancelled = [], []
        field = self._ring.field
        is_side_relation = any(f.polynomial in field.side_relations for f in difference.numerator)
        if field.is_zero(difference) or is_side_relation:
            return
        field.note_integer(field.content(difference))
        if difference.factors and _calls_function(equation):
            raise Undecided(f"`{format_equation(equation)}` cannot be solved")
        if difference.numerator and equation in self._conditions:
            raise RarelyMet(equation)
        raise Unmet(equation)


def _difficulty(factor: Factor, unknown: int) -> tuple[int, int, int]:
    parts = polynomials.coefficients(factor.polynomial, unknown)
    return max(parts), len(parts[max(parts)]), -unknown
