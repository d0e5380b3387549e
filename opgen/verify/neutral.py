"""The neutral element in each coordinate system, stated or worked out from the model."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import product

from opgen.ir.expression import Expression, value_of
from opgen.ir.model import Coordinates, Model
from opgen.ir.program import evaluate
from opgen.ir.scaling import scaling_weights
from opgen.verify.assumptions import Unmet, Values, solve
from opgen.verify.fractions import Value
from opgen.verify.polynomials import Polynomials, Undecided
from opgen.verify.symbols import Choices, Symbols

_WORK = 1_000_000
_MAX_GUESSED_VARIABLES = 6


def _general(model: Model) -> tuple[Symbols, Values]:
    ring = Symbols(Polynomials(model.characteristic, _WORK), Choices())
    names = {name: name for name in model.constants.names}
    return ring, solve(ring, {}, names, model.constants.assumptions)


@lru_cache
def affine_neutral(model: Model) -> tuple[Expression, ...] | None:
    """P + (-P), if the law gives it coordinates."""
    if model.neutral is not None:
        return model.neutral
    ring, constants = _general(model)
    values = solve(ring, constants, {x: x for x in model.coordinates}, model.equations)
    point = [values[x] for x in model.coordinates]
    try:
        for law in (model.negation, model.addition):
            results = evaluate(law, ring, constants | dict(zip(law.inputs, point, strict=True)))
            point += [results[name] for name in law.outputs]
    except ZeroDivisionError:
        return None
    guesses: list[Expression] = [0, 1, -1, *constants]
    neutral = []
    for coordinate in point[-len(model.coordinates) :]:
        equal = (g for g in guesses if ring.equal(value_of(g, ring, constants), coordinate))
        neutral.append(next(equal, None))
    found = tuple(x for x in neutral if x is not None)
    if len(found) < len(neutral):
        raise Undecided(f"the model `{model.name}` does not state its neutral element")
    return found


@lru_cache
def neutral_at_infinity(system: Coordinates) -> tuple[Expression, ...] | None:
    """A stated one, or else small values that meet the curve's closure but are not affine.

    None for coordinates that have no scale, and so no point at infinity.
    """
    if system.neutral is not None:
        return system.neutral
    ring, constants = _general(replace(system.model, constants=system.constants))
    names = {name: name for name in (*system.model.coordinates, *system.variables)}
    first = len(ring.field.names)
    values = solve(ring, constants, names, system.relations)
    coordinates = [values[x] for x in system.model.coordinates]
    variables = [values[name] for name in system.variables]
    free = sorted({u for v in variables for f in v.factors for u in f.unknowns if u >= first})
    equations = [ring.field.polynomial(equation) for _, equation in ring.field.triangular_set]
    for equation in system.model.equations:
        curve = value_of(equation.difference, ring, values).numerator
        equations.append(ring.field.polynomial(ring.field.expand((f, 1) for f in curve)))
    # An x-only system leaves y in the curve equation, which then restricts nothing.
    scope = {*free, *range(first)}
    equations = [e for e in equations if all(f.unknowns <= scope for f in e.factors)]
    for guess in product((1, 0, -1), repeat=len(free) * (len(free) <= _MAX_GUESSED_VARIABLES)):
        at = dict(zip(free, guess, strict=False))
        numbers = [_number(variable, at) for variable in variables]
        is_pole = any(_is_pole(coordinate, at) for coordinate in coordinates)
        if is_pole and any(numbers) and all(_number(e, at) == 0 for e in equations):
            found = tuple(n for n in numbers if n is not None)
            if len(found) == len(numbers):
                return found
            break
    if any(scaling_weights(system)):
        raise Undecided(f"the coordinates `{system.name}` do not state their neutral element")
    return None


def _number(value: Value, at: Mapping[int, int]) -> int | None:
    with suppress(ZeroDivisionError, Unmet):
        for unknown, n in at.items():
            value = value.field.substitute(value, unknown, value.field.integer(n))
        if not value.factors and value.coefficient.denominator == 1:
            return int(value.coefficient)
    return None


def _is_pole(value: Value, at: Mapping[int, int]) -> bool:
    below = (factor for factor, exponent in value.factors.items() if exponent < 0)
    return any(_number(value.field.polynomial(factor.polynomial), at) == 0 for factor in below)
