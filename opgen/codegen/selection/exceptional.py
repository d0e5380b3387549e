"""Proves on which points of one curve a formula may fail, at any scale of their coordinates.

A formula's proof holds wherever the factors that it lists are not zero. Each is written here as a
polynomial in the affine coordinates and the scales of the inputs. It must be a product of powers of
the scales and a polynomial in at most two points, whose zeros `zeros` then finds.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from opgen.algebra.curve import Curve
from opgen.algebra.solver import Values
from opgen.codegen.selection.coordinates import consequences, represent
from opgen.codegen.selection.multivariate import (
    Intractable,
    Multivariate,
    Quotient,
    RationalFunctions,
)
from opgen.codegen.selection.zeros import (
    LARGEST_DEGREE,
    Family,
    is_zero_everywhere,
    zeros_in_one_point,
    zeros_in_two_points,
)
from opgen.ir.expression import Expression, names_in, parts_of, value_of
from opgen.ir.formula import Formula, Port
from opgen.ir.model import Coordinates
from opgen.ir.notation import format_expression
from opgen.ir.operations import apply
from opgen.ir.program import Program, evaluate
from opgen.ir.scaling import scaling_weights

_LONGEST_QUOTED = 30  # in symbols

SymbolicPoint = Sequence[Quotient] | None  # None is the neutral element of the coordinates


@dataclass(frozen=True)
class Exceptions:
    """The families of inputs on which a factor has zeros. For `OTHER`, `reason` says which."""

    families: frozenset[Family]
    reason: str = ""


def exceptional_inputs(
    formula: Formula, factors: Iterable[Expression], curve: Curve, constants: Values
) -> Exceptions:
    """Inputs that the coordinates cannot represent count too."""
    subject = "the coordinates"
    try:
        inputs = _Inputs(formula, curve, constants)
        inputs.bind({port.name: inputs.general_point(i) for i, port in enumerate(formula.inputs)})
        families: set[Family] = set()
        for denominator in inputs.denominators:
            families |= inputs.zeros(denominator)
        for factor in factors:
            if Family.OTHER in families:
                break
            is_short = sum(1 for _ in parts_of(factor)) <= _LONGEST_QUOTED
            subject = f"`{format_expression(factor)}`" if is_short else "a factor"
            families |= inputs.zeros(inputs.value(factor).top)
    except ArithmeticError as error:
        return Exceptions(frozenset([Family.OTHER]), f"{subject} may vanish, since {error}")
    reason = f"{subject} can vanish there" if Family.OTHER in families else ""
    return Exceptions(frozenset(families), reason)


def ladder_step_degenerates(formula: Formula, curve: Curve, constants: Values) -> bool:
    """Whether an output may be all zeros where Q or R is neutral, or R = -Q.

    The listed factors vanish there, and a polynomial step is either right or gives all zeros.
    """
    assert formula.model
    inputs = _Inputs(formula, curve, constants)
    try:
        point = inputs.general_point(0)
        opposite = inputs.by_law(formula.model.negation, point)
        twice = inputs.by_law(formula.model.doubling, point)
        for case in ((point, None, point), (point, opposite, None), (twice, opposite, point)):
            inputs.bind(dict(zip((port.name for port in formula.inputs), case, strict=True)))
            for port in formula.outputs:
                values = (inputs.value(name).top for name in reversed(port.variables))
                witness = next((value for value in values if not inputs.is_zero(value)), None)
                if witness is None or Family.OTHER in inputs.zeros(witness):
                    return True
    except ArithmeticError:
        return True
    return False


@dataclass(frozen=True)
class _Part:
    """Powers of some scales, times a polynomial in the inputs at these positions."""

    scales: set[str]
    points: list[int]
    f: Multivariate


class _Inputs:
    """A formula's values, as fractions in each input's affine coordinates, and then its scales."""

    def __init__(self, formula: Formula, curve: Curve, constants: Values) -> None:
        self._formula, self._curve, self._constants = formula, curve, constants
        self._size = len(curve.generator)
        self._scales = [name for port in formula.inputs for name in port.variables]
        self._first_scale = self._size * len(formula.inputs)
        self._ring = RationalFunctions(curve.field, self._first_scale + len(self._scales))
        self._steps = {step.target: step for step in formula.program.steps}
        self._values: dict[str, Quotient] = {}
        self._may_be_zero: set[str] = set()  # the scales that can be zero in a point
        self.denominators: list[Multivariate] = []

    def general_point(self, position: int) -> list[Quotient]:
        return [self._ring.variable(self._size * position + i) for i in range(self._size)]

    def by_law(self, law: Program, point: Sequence[Quotient]) -> list[Quotient]:
        given = self._ring.constants(self._constants) | dict(zip(law.inputs, point, strict=True))
        values = evaluate(law, self._ring, given)
        return [values[name] for name in law.outputs]

    def bind(self, points: Mapping[str, SymbolicPoint]) -> None:
        self._values = self._ring.constants(self._constants)
        for port in self._formula.inputs:
            point = points[port.name]
            variables = self._neutral(port) if point is None else self._represent(port, point)
            self._values |= zip(port.variables, variables, strict=True)
            self.denominators += [variable.bottom for variable in variables]
            # The prover may name an input's affine coordinates, as in x1.
            for name, value in zip(port.coordinates.model.coordinates, point or (), strict=False):
                if (label := name + port.name[1:]) not in self._steps:
                    self._values.setdefault(label, value)

    def _represent(self, port: Port, point: Sequence[Quotient]) -> list[Quotient]:
        space = port.coordinates
        known = self._ring.constants({x: self._constants[x] for x in space.constants.names})
        known |= zip(space.model.coordinates, point, strict=True)
        return represent(space, self._ring, known, partial(self._scale, port))

    def _neutral(self, port: Port) -> list[Quotient]:
        space = port.coordinates
        assert space.neutral
        scale, variables = self._scale(port, space.variables[-1]), []
        for expression, weight in zip(space.neutral, scaling_weights(space), strict=True):
            value = value_of(expression, self._ring, self._values)
            for _ in range(weight):
                value *= scale
            variables.append(value)
        return variables

    def _scale(self, port: Port, variable: str) -> Quotient:
        name = port.variables[port.coordinates.variables.index(variable)]
        if not is_divided_by(port.coordinates, variable, self._curve, self._constants):
            self._may_be_zero.add(name)
        return self._ring.variable(self._first_scale + self._scales.index(name))

    def value(self, expression: Expression) -> Quotient:
        needed = set(names_in(expression)) - self._values.keys()
        for step in reversed(self._steps.values()):
            if step.target in needed:
                needed |= set(step.reads) - self._values.keys()
        if not needed <= self._steps.keys():
            raise Intractable("it holds a root")
        for step in self._steps.values():
            if step.target in needed:
                operands = [self._values[x] if isinstance(x, str) else x for x in step.operands]
                self._values[step.target] = apply(self._ring, step.op, operands)
        return value_of(expression, self._ring, self._values)

    def _parts(self, f: Multivariate) -> list[_Part]:
        parts = []
        for exponents, coefficient in f.split(range(self._first_scale)).items():
            variables = {v for e in coefficient.terms for v, n in enumerate(e) if n}
            held = sorted({variable // self._size for variable in variables})
            kept = [self._size * point + i for point in held for i in range(self._size)]
            (polynomial,) = coefficient.split(kept).values()
            scales = {name for name, n in zip(self._scales, exponents, strict=True) if n}
            parts.append(_Part(scales, held, polynomial.monic()))
        return parts

    def _is_zero(self, part: _Part) -> bool:
        return bool(part.points) and is_zero_everywhere(self._curve, part.f, len(part.points))

    def is_zero(self, f: Multivariate) -> bool:
        """On all points of the subgroup."""
        return all(map(self._is_zero, self._parts(f)))

    def zeros(self, f: Multivariate) -> frozenset[Family]:
        parts = self._parts(f)
        if not parts:
            raise Intractable("it is zero on the whole curve")
        if len(parts) == 1:
            return self._zeros(parts[0])
        # The other parts vanish on the subgroup. If that is tiny, they need not do so outside it.
        remaining = [part for part in parts if not self._is_zero(part)] or parts[:1]
        if len(remaining) > 1:
            raise Intractable("it depends on the scale of the coordinates")
        families = self._zeros(remaining[0])
        return families | {Family.OUTSIDE} if self._curve.order <= LARGEST_DEGREE else families

    def _zeros(self, part: _Part) -> frozenset[Family]:
        held = part.points
        if part.scales & self._may_be_zero:
            raise Intractable("a variable of the coordinates can be zero")
        if not held:
            return frozenset()
        defined = {given.left for given in self._formula.givens}
        free = [i for i, port in enumerate(self._formula.inputs) if port.name not in defined]
        if len(held) == 1:
            families = zeros_in_one_point(self._curve, part.f)
            if held == free[1:2] and Family.FIRST_NEUTRAL in families:
                return families - {Family.FIRST_NEUTRAL} | {Family.SECOND_NEUTRAL}
            return families
        if len(held) > 2 or not set(held) <= set(free):
            raise Intractable("it ties the points together")
        return zeros_in_two_points(self._curve, part.f)


def is_divided_by(space: Coordinates, variable: str, curve: Curve, constants: Values) -> bool:
    """Whether reading a point from its variables divides by this one, so that it is never zero."""
    ring = RationalFunctions(curve.field, len(space.variables))
    known = ring.constants({name: constants[name] for name in space.constants.names})
    known |= {name: ring.variable(i) for i, name in enumerate(space.variables)}
    try:
        consequences(space, ring, known | {variable: ring.integer(0)})
    except ZeroDivisionError:
        return True
    return False
