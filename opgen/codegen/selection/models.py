"""Recognises a curve by its equation, so that a user's own model gains the library's formulas."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import product

from opgen.algebra.curve import Curve, fit_weierstrass, suits
from opgen.algebra.field import Element
from opgen.algebra.solver import Values
from opgen.codegen.selection.zeros import equations_of
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates, Map, Model
from opgen.library import library

_MOST_GUESSED_PARAMETERS = 2


@lru_cache(maxsize=16)
def in_library_model(curve: Curve) -> Curve | None:
    """The same points with the same law, in the most specific of the library's models."""
    if library().home_of(curve.model):
        return curve
    for model in sorted(library().models(), key=lambda model: len(model.constants.names)):
        if suits(model.characteristic, curve.field) and len(model.coordinates) == len(
            curve.generator
        ):
            for parameters in _likely_parameters(curve, model):
                other = replace(curve, model=model, parameters=parameters)
                with suppress(ArithmeticError):
                    if _is_same_group(curve, other):
                        return other
    return None


def _likely_parameters(curve: Curve, model: Model) -> Iterator[Values]:
    names, field = model.constants.names, curve.field
    if curve.weierstrass:
        yield from filter(None, [fit_weierstrass(model, curve.weierstrass)])
    elif len(names) <= _MOST_GUESSED_PARAMETERS:
        signs = [field.one, -field.one]
        values = dict.fromkeys([*curve.parameters.values(), field.zero, *signs])
        options = (signs if name in model.constants.signs else values for name in names)
        yield from (dict(zip(names, chosen, strict=True)) for chosen in product(*options))


def _is_same_group(a: Curve, b: Curve) -> bool:
    """On one curve, laws differ only in the neutral element, which any doubling shows."""
    if not b.group.contains(a.generator) or a.group.neutral != b.group.neutral:
        return False
    equations = [{f.monic() for f in equations_of(curve) if f} for curve in (a, b)]
    doubles = [curve.group.multiply(2, curve.generator) for curve in (a, b)]
    return equations[0] == equations[1] and doubles[0] == doubles[1]


def weierstrass_coefficients(curve: Curve) -> tuple[Element, ...] | None:
    """a1, a2, a3, a4, a6, also where the curve's model does not state them."""
    return curve.weierstrass or (in_library_model(curve) or curve).weierstrass


@lru_cache(maxsize=16)
def library_formulas(curve: Curve) -> list[Formula]:
    """Those from points of the curve to points of the curve."""
    known = in_library_model(curve)
    if known is None:
        return []
    return [f for f in library().formulas(f"{known.model.name}/") if stays_in(f, known.model)]


def library_coordinates(curve: Curve) -> list[Coordinates]:
    known = in_library_model(curve)
    spaces = (x for x in library().all_definitions() if isinstance(x, Coordinates))
    return [space for space in spaces if space.model == known.model] if known else []


def library_endomorphisms(curve: Curve) -> list[Map]:
    """The maps from the curve's model to itself, whatever they assume."""
    known = in_library_model(curve)
    maps = (x for x in library().all_definitions() if isinstance(x, Map))
    return [x for x in maps if x.source == x.target == known.model] if known else []


def stays_in(formula: Formula, model: Model) -> bool:
    ports = formula.inputs + formula.outputs
    return formula.is_on_points_alone and all(port.space.model == model for port in ports)
