"""Reads a formula's constants as exact scalars, and spells scalars in the formula's own names."""

from collections.abc import Iterable
from contextlib import suppress

from opgen.algebra.primes import prime_factors
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Equation, Expression, renamed, value_of
from opgen.ir.formula import Formula
from opgen.ir.operations import FUNCTIONS, Op, apply
from opgen.passes.dead_code import remove_dead_code
from opgen.search.polish.scalars import Scalar, Scalars
from opgen.search.polynomials import Polynomial
from opgen.search.terms import product, raised

_LARGEST_FACTORED = 1 << 32


class ExactConstants:
    """`values` holds every constant of the elementary `program`. Derived ones are written out."""

    def __init__(self, formula: Formula) -> None:
        self.program = elementary(remove_dead_code(formula.program), formula.characteristic)
        stated, constants = formula.constants, self.program.constant_names()
        self.stated = stated
        steps = [step for step in self.program.steps if step.target in constants]
        opaque = [step.target for step in steps if step.op in FUNCTIONS]
        names = [*stated.names, *opaque]
        signs = [names.index(sign) for sign in stated.signs]
        self.scalars = Scalars(formula.characteristic, len(names), signs)
        self.values = {name: self.scalars.symbol(place) for place, name in enumerate(names)}
        self.definitions: dict[str, Equation] = {}
        self._nonzero: list[Scalar] = []
        self._solve(stated.assumptions, stated.parameters)
        self._names = {self.values[name]: name for name in reversed(stated.names)}
        self._symbols: list[Expression] = list(names)
        for step in steps:
            if step.target in opaque:
                call = Apply(step.op, step.operands)
                spelt = renamed(call, lambda name: self.spell(self.values[name]))
                self._symbols[names.index(step.target)] = spelt
            else:
                x = [self.values[o] if isinstance(o, str) else o for o in step.operands]
                self.values[step.target] = apply(self.scalars, step.op, x)
        for expression in stated.nonzero:
            with suppress(ArithmeticError):
                self._nonzero.append(value_of(expression, self.scalars, self.values))

    def unstated_divisors(self, scalar: Scalar) -> list[Expression]:
        """What must not be zero for `scalar` to exist, beyond what the formula says already."""
        bottom, factors = scalar.number.denominator, self.scalars.factors
        primes = prime_factors(bottom) if bottom < _LARGEST_FACTORED else [bottom]
        found: list[Expression] = [
            q for q in primes if q > 3 and all(x.number.numerator % q for x in self._nonzero)
        ]
        stated = [factors[place] for x in self._nonzero for place, _ in x.powers]
        return found + [
            self._factor(place)
            for place, exponent in scalar.powers
            if exponent < 0 and not any((other % factors[place]).is_zero() for other in stated)
        ]

    def is_stated_nonzero(self, constant: Expression) -> bool:
        try:
            return not self.unstated_divisors(value_of(constant, self.scalars, self.values).inverse)
        except (ArithmeticError, KeyError):
            return False

    def spell(self, scalar: Scalar) -> Expression:
        if scalar.powers and scalar in self._names:
            return self._names[scalar]
        if scalar.is_negative:
            return Apply(Op.NEG, (self.spell(scalar.size),))
        powers = [(self._factor(place), n) for place, n in scalar.powers]
        top = _product(scalar.number.numerator, [(x, n) for x, n in powers if n > 0])
        bottom = _product(scalar.number.denominator, [(x, -n) for x, n in powers if n < 0])
        return top if bottom == 1 else Apply(Op.DIV, (top, bottom))

    def is_named(self, scalar: Scalar) -> bool:
        return scalar in self._names

    def _factor(self, place: int) -> Expression:
        name = self._names.get(self.scalars.symbol(place))
        return name or self._polynomial(self.scalars.factors[place])

    def _polynomial(self, polynomial: Polynomial) -> Expression:
        total: Expression = 0
        for exponents, coefficient in polynomial.terms():
            number = int(self.scalars.integer(int(coefficient)).number)
            powers = [(x, int(n)) for x, n in zip(self._symbols, exponents, strict=True) if n]
            term = _product(abs(number), powers)
            total = Apply(Op.SUB if number < 0 else Op.ADD, (total, term)) if total else term
        return total

    def _solve(self, assumptions: tuple[Equation, ...], parameters: tuple[str, ...]) -> None:
        """Eliminates the last parameter in which each assumption is linear."""
        for equation in assumptions:
            for name in reversed(parameters):
                is_free = name in equation.names and name not in self.definitions
                if is_free and self._isolate(name, equation):
                    self.definitions[name] = equation
                    break
        # An earlier solution may be in terms of a parameter that a later one eliminated.
        for _ in self.definitions:
            for name, equation in self.definitions.items():
                self._isolate(name, equation)

    def _isolate(self, name: str, equation: Equation) -> bool:
        scalars = self.scalars
        symbol = scalars.symbol(list(self.values).index(name))
        try:
            at_zero, at_one, general = (
                value_of(equation.difference, scalars, self.values | {name: x})
                for x in (scalars.zero, scalars.one, symbol)
            )
        except ArithmeticError:
            return False
        slope = at_one - at_zero
        if not slope.number or (general - at_zero - slope * symbol).number:
            return False
        if slope.powers and (at_zero.powers or not at_zero.number):
            return False  # the slope might be zero
        self.values[name] = -at_zero / slope
        return True


def _product(number: int, powers: Iterable[tuple[Expression, int]]) -> Expression:
    return product([number, *(raised(base, n) for base, n in powers)])
