"""The forms of equation that algorithms need, whatever the curve's model is called."""

from opgen.algebra.curve import WEIERSTRASS_KEYS, Curve
from opgen.algebra.field import Element
from opgen.codegen.selection.models import weierstrass_coefficients


def is_ordinary_binary(curve: Curve) -> bool:
    """y^2 + x*y = x^3 + a*x^2 + b in characteristic 2."""
    return _has_coefficients(curve, 2, a1=1, a3=0, a4=0)


def is_ordinary_ternary(curve: Curve) -> bool:
    """y^2 = x^3 + a*x^2 + b in characteristic 3."""
    return _has_coefficients(curve, 3, a1=0, a3=0, a4=0)


def is_ternary_koblitz(curve: Curve) -> bool:
    """y^2 = x^3 - x ± 1 in characteristic 3."""
    return any(_has_coefficients(curve, 3, a1=0, a2=0, a3=0, a4=-1, a6=b) for b in (1, -1))


def coefficient(curve: Curve, name: str) -> Element:
    """`a2`, say, of a curve that has one of these forms."""
    coefficients = weierstrass_coefficients(curve)
    assert coefficients
    return coefficients[WEIERSTRASS_KEYS.index(name)]


def _has_coefficients(curve: Curve, characteristic: int, **wanted: int) -> bool:
    if curve.field.p != characteristic or not weierstrass_coefficients(curve):
        return False
    return all(coefficient(curve, name) == value for name, value in wanted.items())
