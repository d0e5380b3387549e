"""The forms of equation that algorithms need, whatever the curve's model is called."""

from opgen.algebra.curve import WEIERSTRASS_KEYS, Curve
from opgen.algebra.field import Element
from opgen.codegen.selection.models import weierstrass_coefficients
from opgen.codegen.selection.zeros import equations_of


def is_ordinary_binary(curve: Curve) -> bool:
    """y^2 + x*y = x^3 + a*x^2 + b in characteristic 2."""
    return _has_coefficients(curve, 2, a1=1, a3=0, a4=0)


def is_ordinary_ternary(curve: Curve) -> bool:
    """y^2 = x^3 + a*x^2 + b in characteristic 3."""
    return _has_coefficients(curve, 3, a1=0, a3=0, a4=0)


def is_ternary_koblitz(curve: Curve) -> bool:
    """y^2 = x^3 - x ± 1 in characteristic 3."""
    return any(_has_coefficients(curve, 3, a1=0, a2=0, a3=0, a4=-1, a6=b) for b in (1, -1))


def montgomery_coefficient(curve: Curve) -> Element | None:
    """A, if the curve is B*y^2 = x^3 + A*x^2 + x."""
    terms = _terms(curve)
    if terms.keys() - {(2, 0)} != {(3, 0), (1, 0), (0, 2)} or terms[3, 0] != terms[1, 0]:
        return None
    return terms.get((2, 0), curve.field.zero) / terms[3, 0]


def is_edwards(curve: Curve) -> bool:
    """a*x^2 + b*y^2 = c + d*x^2*y^2 over a prime field."""
    return curve.field.m == 1 and _terms(curve).keys() == {(2, 0), (0, 2), (0, 0), (2, 2)}


def edwards_length(curve: Curve) -> int:
    """In bytes, of y and one more bit."""
    return curve.field.p.bit_length() // 8 + 1


def _terms(curve: Curve) -> dict[tuple[int, ...], Element]:
    """The coefficient of each x^i*y^j in the curve's equation, by (i, j)."""
    return equations_of(curve)[0].terms


def coefficient(curve: Curve, name: str) -> Element:
    """`a2`, say, of a curve that has one of these forms."""
    coefficients = weierstrass_coefficients(curve)
    assert coefficients
    return coefficients[WEIERSTRASS_KEYS.index(name)]


def _has_coefficients(curve: Curve, characteristic: int, **wanted: int) -> bool:
    if curve.field.p != characteristic or not weierstrass_coefficients(curve):
        return False
    return all(coefficient(curve, name) == value for name, value in wanted.items())
