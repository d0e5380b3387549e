"""The neutral element in each coordinate system, stated or worked out from the model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from opgen.algebra.laws import Laws
from opgen.algebra.series import Series, TooFewTerms
from opgen.algebra.solver import isolated
from opgen.ir.expression import Apply, Equation, Expression, value_of
from opgen.ir.model import Constants, Coordinates, Model
from opgen.ir.operations import Op, T, power
from opgen.ir.scaling import scaling_weights
from opgen.verify import polynomials
from opgen.verify.assumptions import Unmet, solve
from opgen.verify.fractions import Value
from opgen.verify.notation import value_expression
from opgen.verify.polynomials import Polynomials, Undecided
from opgen.verify.symbols import Choices, NeedsDeeperRoots, Symbols

_WORK = 1_000_000
_OBSTACLES = (ArithmeticError, NeedsDeeperRoots, Undecided, Unmet)


@lru_cache
def affine_neutral(model: Model) -> tuple[Expression, ...] | None:
    """None if the neutral element has no affine coordinates. Raises Undecided."""
    if model.neutral is not None or model.weierstrass:
        return model.neutral
    try:
        laws, point, first = _general_point(model, model.constants)
        neutral = laws.neutral(point)
        return tuple(_in_constants(x, first) for x in neutral) if neutral else None
    except _OBSTACLES:
        raise Undecided(f"the model `{model.name}` does not state its neutral element") from None


@lru_cache
def neutral_at_infinity(system: Coordinates) -> tuple[Expression, ...] | None:
    """The stated one, or else the limit of the variables; None if they have no limit."""
    if system.neutral is not None:
        return system.neutral
    try:
        laws, point, first = _general_point(system.model, system.constants)
        neutral = neutral_variables(system, laws, point)
        return tuple(_in_constants(x, first) for x in neutral) if neutral else None
    except _OBSTACLES:
        if any(scaling_weights(system)):
            cause = f"the coordinates `{system.name}` do not state their neutral element"
            raise Undecided(cause) from None
        return None


def _general_point(model: Model, constants: Constants) -> tuple[Laws[Value], list[Value], int]:
    """Also the number of the first unknown that is not a constant."""
    ring = Symbols(Polynomials(model.characteristic, _WORK), Choices())
    signs = [Equation(Apply(Op.SQUARE, (sign,)), 1) for sign in constants.signs]
    known = solve(ring, {}, {n: n for n in constants.names}, [*constants.assumptions, *signs])
    first = len(ring.field.names)
    values = solve(ring, known, {x: x for x in model.coordinates}, model.equations)
    laws = Laws(model, ring, ring.field.is_zero, known)
    return laws, [values[x] for x in model.coordinates], first


def _in_constants(value: Value, first: int) -> Expression:
    """A value that is constant on the curve, without the unknowns from `first` on.

    Modulo the curve, w - value reduces to a*w + b, and a and b are proportional term by term.
    """
    field = value.field
    unknown = len(field.names)
    difference = field.unknown("w") - value
    (factor,) = (f for f in difference.numerator if unknown in f.unknowns)
    parts = polynomials.coefficients(field.remainder(factor), unknown)
    a, b = parts[1], parts.get(0, {})
    for other in range(first, unknown):
        exponent = polynomials.degree(a, other)
        a, b = (polynomials.coefficients(f, other).get(exponent, {}) for f in (a, b))
    return value_expression(-field.polynomial(b) * field.polynomial(a) ** -1)


def neutral_variables(
    system: Coordinates, laws: Laws[T], point: Sequence[T]
) -> tuple[T, ...] | None:
    """What the variables tend to at the neutral element, in `normal_form`; None if at no scale
    they stay finite. `point` is any point. Raises ArithmeticError if the relations do not tell.
    """

    def limits(series: Laws[Series[T]], near: Sequence[Series[T]]) -> dict[str, T | None]:
        found: dict[str, T | None] = {}
        for part in _independent_parts(system):
            variables = _represent(part, series, near)
            found |= zip(part.variables, _limit(variables, scaling_weights(part)), strict=True)
        return found

    found = laws.near_neutral(point, limits)
    finite = [x for name in system.variables if (x := found[name]) is not None]
    return normal_form(system, laws, finite) if len(finite) == len(found) else None


def normal_form(system: Coordinates, laws: Laws[T], variables: Sequence[T]) -> tuple[T, ...]:
    """The same for all values of the variables that differ only in scale."""
    ring, values = laws.ring, dict(zip(system.variables, variables, strict=True))
    for part in _independent_parts(system):
        weights = zip(part.variables, scaling_weights(part), strict=True)
        scaled = {name: w for name, w in weights if w and not laws.is_zero(values[name])}
        scale, weight = ring.integer(1), 0
        for name, other_weight in scaled.items():  # Euclid's algorithm on the weights
            other = values[name]
            while other_weight:
                quotient, rest = divmod(weight, other_weight)
                scale, other = other, scale * power(ring, other, -quotient)
                weight, other_weight = other_weight, rest
        values |= {x: values[x] * power(ring, scale, -(w // weight)) for x, w in scaled.items()}
    return tuple(values.values())


def _independent_parts(system: Coordinates) -> Iterator[Coordinates]:
    """Variables that no relation joins have scales of their own, as in x = X/Z and y = Y/T."""
    groups = [{name} for name in system.variables]
    for relation in system.relations:
        joined = [group for group in groups if group.intersection(relation.names)]
        groups = [group for group in groups if group not in joined] + [set().union(*joined)]
    for group in filter(None, groups):
        variables = tuple(name for name in system.variables if name in group)
        relations = tuple(r for r in system.relations if group.intersection(r.names))
        yield replace(system, variables=variables, relations=relations, neutral=None)


def _represent(system: Coordinates, laws: Laws[T], point: Sequence[T]) -> list[T]:
    """Variables for the point, in which one that the relations leave open is 1."""
    own = [name for name in system.variables if name not in system.model.coordinates]
    if len(own) - len(system.relations) > any(scaling_weights(system)):
        raise ArithmeticError("the variables are free in more than their scale")
    for first in [*reversed(own)] or [""]:
        known = {**laws.constants, **dict(zip(system.model.coordinates, point, strict=True))}
        for name in (first, *reversed(own)):
            _deduce(system.relations, laws, known)
            known.setdefault(name, laws.ring.integer(1))
        if all(laws.is_zero(value_of(r.difference, laws.ring, known)) for r in system.relations):
            return [known[name] for name in system.variables]
    raise ArithmeticError("the relations cannot be solved for the variables")


def _deduce(relations: Sequence[Equation], laws: Laws[T], known: dict[str, T]) -> None:
    for relation in [*relations] * len(relations):
        unknown = [name for name in relation.names if name not in known]
        value = isolated(unknown[0], relation.difference, 0) if len(unknown) == 1 else None
        if value is not None:
            known[unknown[0]] = value_of(value, laws.ring, known)


def _limit(variables: Sequence[Series[T]], weights: Sequence[int]) -> Iterator[T | None]:
    """At t = 0, after the scaling by a power of t that keeps all finite and not all zero."""
    pairs = list(zip(variables, weights, strict=True))
    orders = [Fraction(x.order, w) for x, w in pairs if w and x.terms]
    if any(weights) and not orders:
        raise TooFewTerms
    for x, w in pairs:
        exponent = w * min(orders, default=0)
        if x.order > exponent:
            yield x.ring.zero
        elif not x.terms:
            raise TooFewTerms
        else:
            yield x.terms[0] if x.order == exponent else None
