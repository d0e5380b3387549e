"""Finds random solutions of small systems of equations over a reference field.

An equation with one unknown left is a polynomial, and gives that unknown. When there is no such
equation, an unknown is guessed. A dead end means another attempt.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from opgen.algebra.expansion import resultants
from opgen.algebra.field import Element, Field
from opgen.algebra.polynomials import Polynomial
from opgen.ir.expression import Apply, Equation, Expression, names_in, parts_of, value_of
from opgen.ir.model import Constants
from opgen.ir.notation import format_equation, format_expression
from opgen.ir.operations import Op

Values = dict[str, Element]
_Entry = tuple[Equation, frozenset[str]]  # with its names

_PLAIN_ATTEMPTS = 12
_LARGEST_DEGREE = 100


class Unsolved(Exception):
    """No solution was found. `equation` failed; if `negated`, it held and should not have."""

    def __init__(self, equation: Equation, negated: bool = False) -> None:
        super().__init__(equation, negated)
        self.equation = equation
        self.negated = negated

    def __str__(self) -> str:
        if self.negated:
            return f"{format_expression(self.equation.left)} != 0"
        return format_equation(self.equation)


class System:
    """Equations, and expressions that must not vanish. `unknowns` are guessed in their order."""

    def __init__(
        self,
        unknowns: Iterable[str],
        equations: Iterable[Equation],
        nonzero: Iterable[Expression] = (),
    ) -> None:
        self.unknowns = tuple(unknowns)
        self._equations = [(equation, frozenset(equation.names)) for equation in equations]
        self._nonzero = [(Equation(x, 0), frozenset(names_in(x))) for x in nonzero]
        self._resultants: dict[tuple[tuple[str, ...], int], list[_Entry]] = {}

    def solve(
        self, field: Field, known: Mapping[str, Element], rng: Random, attempts: int = 300
    ) -> Values:
        """`known` with a value for every unknown; raises Unsolved."""
        failures = []
        for number in range(attempts):
            try:
                return self.attempt(field, known, rng, number)
            except Unsolved as failure:
                failures.append(failure)
        raise max(failures, key=lambda f: sum(f.args == other.args for other in failures[:20]))

    def attempt(
        self,
        field: Field,
        known: Mapping[str, Element],
        rng: Random,
        number: int = 0,
        wanted: Collection[str] | None = None,
    ) -> Values:
        """One try at the `wanted` unknowns (all, by default). Later tries vary the method."""
        order = [name for name in self.unknowns if wanted is None or name in wanted]
        values = dict(known)
        if number >= _PLAIN_ATTEMPTS and number % 2:
            rng.shuffle(order)
            if number % 4 == 3:
                values = self._eliminated(order, values).attempt(field, values, rng)
        equations = self._equations
        if number >= _PLAIN_ATTEMPTS and number % 4 == 0:
            equations = equations + self._resultants_for(tuple(order), field.p)
        search = _Propagation(field, values, equations, rng)
        for name in order:
            search.deduce()
            if name not in values:
                values[name] = field.random(rng)
        search.deduce()
        self._check_nonzero(field, values)
        return values

    def consequences(self, field: Field, known: Mapping[str, Element], rng: Random) -> Values:
        """`known` with what follows from it, taking any root and guessing nothing."""
        values = dict(known)
        _Propagation(field, values, self._equations, rng).deduce()
        self._check_nonzero(field, values)
        return values

    def _check_nonzero(self, field: Field, values: Values) -> None:
        for equation, names in self._nonzero:
            if names <= values.keys() and holds(equation, field, values) is not False:
                raise Unsolved(equation, negated=True)

    def _resultants_for(self, order: tuple[str, ...], p: int) -> list[_Entry]:
        """For equations that share their unknowns and are linear in none."""
        if (order, p) not in self._resultants:
            found = resultants([equation for equation, _ in self._equations], order, p)
            self._resultants[order, p] = [(x, frozenset(x.names)) for x in found]
        return self._resultants[order, p]

    def _eliminated(self, order: Sequence[str], known: Collection[str]) -> "System":
        """A system in fewer unknowns, for equations that can only be solved together."""
        left = [name for name in order if name not in known]
        equations = [e for e, names in self._equations if names <= {*left, *known}]
        for name in list(left):
            for equation in equations:
                value = isolated(name, equation.difference, 0)
                if value is not None:
                    equations = [_substituted(e, name, value) for e in equations if e != equation]
                    left.remove(name)
                    break
        return System(left, equations)


def constants_system(constants: Constants, further: Iterable[Equation] = ()) -> System:
    signs = [Equation(Apply(Op.SQUARE, (sign,)), 1) for sign in constants.signs]
    return System(constants.names, [*further, *constants.assumptions, *signs], constants.nonzero)


def holds(equation: Equation, field: Field, values: Mapping[str, Element]) -> bool | None:
    """None if a side has no value."""
    try:
        return value_of(equation.left, field, values) == value_of(equation.right, field, values)
    except ArithmeticError:
        return None


def _substituted(equation: Equation, name: str, value: Expression) -> Equation:
    return equation.renamed(lambda other: value if other == name else other)


def isolated(name: str, side: Expression, other: Expression) -> Expression | None:
    """`name` from side = other, if it occurs once and under + - * / alone."""
    if side == name:
        return other
    if not isinstance(side, Apply) or sum(part == name for part in parts_of(side)) != 1:
        return None
    a, b = side.operands[0], side.operands[-1]
    in_first = name in names_in(a)
    inner, rest = (a, b) if in_first else (b, a)
    undo = {Op.ADD: Op.SUB, Op.MUL: Op.DIV, Op.SUB: Op.ADD, Op.DIV: Op.MUL}
    if side.op is Op.NEG:
        return isolated(name, inner, Apply(Op.NEG, (other,)))
    if side.op in (Op.SUB, Op.DIV) and not in_first:
        return isolated(name, inner, Apply(side.op, (rest, other)))
    return isolated(name, inner, Apply(undo[side.op], (other, rest))) if side.op in undo else None


class _Propagation:
    """Adds to `values` what the equations force."""

    def __init__(
        self,
        field: Field,
        values: Values,
        equations: Iterable[_Entry],
        rng: Random,
    ) -> None:
        self._field, self._values, self._rng = field, values, rng
        self._open = list(equations)

    def deduce(self) -> None:
        while options := list(self._options()):
            name, equation, fraction = min(options, key=lambda option: option[2].top.degree)
            roots = [root for root in fraction.top.roots() if fraction.bottom(root)]
            if not roots:
                raise Unsolved(equation)
            self._values[name] = self._rng.choice(roots)

    def _options(self) -> Iterator[tuple[str, Equation, "_Fraction"]]:
        """Checks the equations that have no unknown left, and offers those that have one."""
        pending = [(entry, entry[1].difference(self._values)) for entry in self._open]
        self._open = [entry for entry, unknowns in pending if unknowns]
        for (equation, _), unknowns in pending:
            if not unknowns and not holds(equation, self._field, self._values):
                raise Unsolved(equation)
        for (equation, names), unknowns in pending:
            if len(unknowns) == 1:
                (name,) = unknowns
                fraction = self._as_fraction(equation, names, name)
                if fraction and fraction.top:
                    yield name, equation, fraction
                    if fraction.top.degree <= 1:
                        return

    def _as_fraction(
        self, equation: Equation, names: Iterable[str], unknown: str
    ) -> "_Fraction | None":
        ring = _RationalFunctions(self._field)
        values = {n: ring.constant(self._values[n]) for n in names if n != unknown}
        try:
            return value_of(equation.difference, ring, values | {unknown: ring.variable})
        except _NotRational:
            return None
        except ArithmeticError:
            raise Unsolved(equation) from None


class _NotRational(Exception):
    """The unknown stands under a root or a trace, or has too high a degree."""


@dataclass(frozen=True, slots=True)
class _Fraction:
    top: Polynomial
    bottom: Polynomial

    def __add__(self, other: "_Fraction") -> "_Fraction":
        if self.bottom is other.bottom:
            return _Fraction(self.top + other.top, self.bottom)
        top = self.top * other.bottom + other.top * self.bottom
        return _Fraction(top, self.bottom * other.bottom)

    def __neg__(self) -> "_Fraction":
        return _Fraction(-self.top, self.bottom)

    def __sub__(self, other: "_Fraction") -> "_Fraction":
        return self + -other

    def __mul__(self, other: "_Fraction") -> "_Fraction":
        if max(self.top.degree, self.bottom.degree) > _LARGEST_DEGREE:
            raise _NotRational
        return _Fraction(self.top * other.top, self.bottom * other.bottom)


class _RationalFunctions:
    """The ring of fractions in one variable."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._one = Polynomial(field, [field.one])
        self.variable = _Fraction(Polynomial(field, [field.zero, field.one]), self._one)
        self.characteristic = field.p

    def constant(self, value: Element) -> _Fraction:
        return _Fraction(Polynomial(self._field, [value]), self._one)

    def integer(self, n: int) -> _Fraction:
        return self.constant(self._field.integer(n))

    def inverse(self, x: _Fraction) -> _Fraction:
        if not x.top:
            raise ZeroDivisionError
        return _Fraction(x.bottom, x.top)

    def function(self, op: Op, arguments: Sequence[_Fraction]) -> _Fraction:
        if any(x.top.degree > 0 or x.bottom.degree > 0 for x in arguments):
            raise _NotRational
        zero = self._field.zero
        values = [x.top(zero) / x.bottom(zero) for x in arguments]
        return self.constant(self._field.function(op, values))
