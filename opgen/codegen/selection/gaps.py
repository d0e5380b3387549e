"""Finds the inputs, other than P = ±Q and the neutral element, on which a formula fails.

The prover lists the factors that may vanish. With all points but one fixed, the zeros of a factor
are the roots of one polynomial, and the formula is tried on each. That is a test, not a proof.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from itertools import zip_longest
from random import Random

from opgen.algebra.curve import Curve
from opgen.algebra.field import Element, Field
from opgen.algebra.group import Point
from opgen.algebra.instances import Instance, Sampler
from opgen.algebra.judge import judge
from opgen.algebra.polynomials import Polynomial, roots
from opgen.algebra.solver import Values
from opgen.codegen.selection.derived import representation
from opgen.ir.claim import combination, role
from opgen.ir.expression import Expression, names_in, value_of
from opgen.ir.formula import Formula, Port
from opgen.ir.operations import Op, Ring, T, apply
from opgen.ir.program import evaluate

# Enough that a family of failing pairs shows a member with coordinates in the field.
_ANCHORS = (3, 7, 12, 18, 25, 33, 42, 52)


class Gap(IntEnum):
    NONE = 0
    OUTSIDE_SUBGROUP = 1
    INSIDE_SUBGROUP = 2


@dataclass(frozen=True)
class _Bivariate:
    """A polynomial in y whose coefficients, lowest first, are polynomials in x."""

    field: Field
    rows: tuple[Polynomial, ...]

    @classmethod
    def of(cls, field: Field, rows: Sequence[Polynomial]) -> "_Bivariate":
        length = max((index + 1 for index, row in enumerate(rows) if row), default=0)
        return cls(field, tuple(rows[:length]))

    def __add__(self, other: "_Bivariate") -> "_Bivariate":
        pairs = zip_longest(self.rows, other.rows, fillvalue=Polynomial(self.field, []))
        return self.of(self.field, [a + b for a, b in pairs])

    def __neg__(self) -> "_Bivariate":
        return _Bivariate(self.field, tuple(-row for row in self.rows))

    def __sub__(self, other: "_Bivariate") -> "_Bivariate":
        return self + -other

    def __mul__(self, other: "_Bivariate") -> "_Bivariate":
        terms = (self.times(row, power) for power, row in enumerate(other.rows))
        return sum(terms, _Bivariate(self.field, ()))

    def times(self, factor: Polynomial, y_power: int = 0) -> "_Bivariate":
        zeros = [Polynomial(self.field, [])] * y_power
        return self.of(self.field, zeros + [row * factor for row in self.rows])

    def at(self, x: Element) -> list[Element]:
        return [row(x) for row in self.rows]

    def without_y(self, other: "_Bivariate") -> Polynomial:
        """A polynomial that vanishes at the x of every common zero."""
        a, b = self, other
        while len(b.rows) > 1:
            while len(a.rows) >= len(b.rows):
                a = a.times(b.rows[-1]) - b.times(a.rows[-1], len(a.rows) - len(b.rows))
            a, b = b, a
        return b.rows[0] if b.rows else Polynomial(self.field, [])


class _Bivariates:
    def __init__(self, field: Field) -> None:
        self.field, self.characteristic = field, field.p
        zero, one = Polynomial(field, []), Polynomial(field, [field.one])
        self.x = _Bivariate(field, (Polynomial(field, [field.zero, field.one]),))
        self.y = _Bivariate(field, (zero, one))

    def constant(self, value: Element) -> _Bivariate:
        return _Bivariate.of(self.field, [Polynomial(self.field, [value])])

    def integer(self, n: int) -> _Bivariate:
        return self.constant(self.field.integer(n))

    def inverse(self, x: _Bivariate) -> _Bivariate:
        return self.constant(self._value(x).inverse())

    def function(self, op: Op, arguments: Sequence[_Bivariate]) -> _Bivariate:
        return self.constant(self.field.function(op, list(map(self._value, arguments))))

    def _value(self, x: _Bivariate) -> Element:
        if len(x.rows) > 1 or any(row.degree > 0 for row in x.rows):
            raise ArithmeticError("not a polynomial")
        return x.at(self.field.zero)[0] if x.rows else self.field.zero


def widest_gap(
    formula: Formula, vanishing: Sequence[Expression], curve: Curve, constants: Values
) -> Gap:
    if len(curve.model.coordinates) != 2:
        return Gap.NONE
    probe = _Probe(formula, curve, constants)
    gap = Gap.NONE
    for factor in vanishing:
        ports = probe.ports_behind(factor)
        for points in filter(probe.fails, probe.suspects(factor, ports)):
            involved = [points[port.name] for port in ports]
            # Pairs that torsion does not explain lie on a curve, which also meets the subgroup.
            if not _has_torsion(curve, involved) and (ports[1:] or curve.in_subgroup(involved[0])):
                return Gap.INSIDE_SUBGROUP
            gap = Gap.OUTSIDE_SUBGROUP
    return gap


class _Probe:
    def __init__(self, formula: Formula, curve: Curve, constants: Values) -> None:
        self.formula, self.curve, self.constants = formula, curve, constants
        self.group = curve.group
        self._doubles = role(formula) == "double"
        self.ring = _Bivariates(curve.field)
        self.lifted = {name: self.ring.constant(value) for name, value in constants.items()}
        self.sampler = Sampler(formula, Random(0), curve.field, constants)
        self.conversions = {
            port.name: representation(port.coordinates)
            for port in formula.inputs
            if port.space.model
        }

    def suspects(self, factor: Expression, ports: Sequence[Port]) -> Iterator[dict[str, Point]]:
        """Inputs at which `factor` is zero."""
        if not ports or (self.formula.givens and len(ports) == len(self.formula.inputs)):
            return
        unknown = ports[-1]
        for multiple in _ANCHORS:
            fixed = {
                port.name: self.group.multiply(multiple + 2 * index, self.curve.generator)
                for index, port in enumerate(self.formula.inputs)
                if port != unknown
            }
            if self.group.neutral in fixed.values():
                continue
            try:
                zeros, is_exhaustive = self._zeros(factor, unknown, fixed)
            except ArithmeticError:
                return
            for zero in zeros:
                with suppress(ArithmeticError):
                    yield self._meeting_givens(fixed | {unknown.name: zero}, ports)
            if is_exhaustive or len(ports) == 1:
                return

    def ports_behind(self, factor: Expression) -> list[Port]:
        names = set(names_in(factor))
        for step in reversed(self.formula.program.steps):
            if step.target in names:
                names.update(step.reads)
        return [port for port in self.formula.inputs if not names.isdisjoint(port.variables)]

    def _zeros(
        self, factor: Expression, unknown: Port, fixed: Mapping[str, Point]
    ) -> tuple[list[Point], bool]:
        """The values of `unknown`, and whether other fixed points could only show their like."""
        ring, model = self.ring, self.curve.model
        points = {name: tuple(map(ring.constant, point or ())) for name, point in fixed.items()}
        values = self._inputs(ring, self.lifted, points | {unknown.name: (ring.x, ring.y)})
        for step in self.formula.program.steps:
            if not values.keys() >= set(names_in(factor)):
                operands = [values[x] if isinstance(x, str) else x for x in step.operands]
                values[step.target] = apply(ring, step.op, operands)
        plane = self.lifted | dict(zip(model.coordinates, (ring.x, ring.y), strict=True))
        equation = value_of(model.equations[0].difference, ring, plane)
        function = value_of(factor, ring, values)
        polynomial = function.without_y(equation)
        if not polynomial:
            return [self.curve.generator], True
        likely = [self.curve.field.zero, *(point[0] for point in fixed.values() if point)]
        xs, rest = _divide_out(polynomial, likely)
        others, rest = _divide_out(rest, rest.roots() if rest.degree > 0 else [])
        field = self.curve.field
        zeros: list[Point] = [
            (x, y)
            for x in xs + others
            for y in roots(equation.at(x))
            if not Polynomial(field, function.at(x))(y)
        ]
        return zeros, rest.degree < 1

    def _inputs(
        self, ring: Ring[T], constants: Mapping[str, T], points: Mapping[str, Sequence[T]]
    ) -> dict[str, T]:
        values = dict(constants)
        for port in self.formula.inputs:
            conversion = self.conversions[port.name]
            if conversion is None:
                raise ArithmeticError("the relations are implicit")
            given = dict(zip(conversion.inputs, points[port.name], strict=True))
            results = evaluate(conversion, ring, {**constants, **given})
            values |= zip(port.variables, (results[x] for x in conversion.outputs), strict=True)
        return values

    def _meeting_givens(self, points: dict[str, Point], kept: Sequence[Port]) -> dict[str, Point]:
        """The points, with one outside `kept` moved so that P1 = P3 - P2 or the like holds."""
        for given in self.formula.givens:
            multiples = {term.point: n for term, n in combination(given.difference).items()}
            moved = next(port.name for port in self.formula.inputs if port not in kept)
            sign, total = -multiples.pop(moved), self.group.neutral
            for name, multiple in multiples.items():
                total = self.group.add(total, self.group.multiply(sign * multiple, points[name]))
            points[moved] = total
        return points

    def fails(self, points: Mapping[str, Point]) -> bool:
        given = list(points.values())
        pairs = [(p, q) for index, p in enumerate(given) for q in given[:index]]
        if self.group.neutral in given or any(p in (q, self.group.negate(q)) for p, q in pairs):
            return False
        if self.curve.weierstrass and given == [self.group.negate(given[0])] and self._doubles:
            return False  # the result is at infinity, which a zero denominator stands for
        affine = {name: point or () for name, point in points.items()}
        try:
            values = self._inputs(self.curve.field, self.constants, affine)
            return judge(Instance(self.sampler, values, dict(points), {})) is not None
        except ArithmeticError:  # the result has no affine coordinates
            return not self.curve.weierstrass


def _has_torsion(curve: Curve, points: Sequence[Point]) -> bool:
    """Whether a point, or its sum or difference with the first, has an order prime to n."""
    group = curve.group
    try:
        sums = [f(p, points[0]) for p in points[1:] for f in (group.add, group.subtract)]
        others = [point for point in (*points, *sums) if point != group.neutral]
        return any(group.multiply(curve.cofactor, point) == group.neutral for point in others)
    except ArithmeticError:  # only such points lack affine coordinates
        return True


def _divide_out(
    polynomial: Polynomial, candidates: Sequence[Element]
) -> tuple[list[Element], Polynomial]:
    """Those of the candidates that are roots, and the polynomial without them."""
    found = []
    for x in candidates:
        if not polynomial(x):
            found.append(x)
        while not polynomial(x):
            polynomial = divmod(polynomial, Polynomial(x.field, [-x, x.field.one]))[0]
    return found, polynomial
