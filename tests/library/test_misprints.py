"""Each formula of docs/errata.md is refuted as printed, and proved with only the correction."""

from random import Random

import pytest

from opgen.algebra.instances import Sampler
from opgen.algebra.judge import judge
from opgen.errors import InputError
from opgen.library import parse
from opgen.verify import verify

JACOBIAN_TRIPLING = """
use shortw
formula f on jacobian:
    claim P3 = 3*P1
    theta = 3*X1^2 + a*Z1^4; omega = 12*X1*Y1^2 - theta^2; alpha = theta*omega; beta = 8*Y1^4
    X3 = 8*Y1^2*(beta - alpha) + X1*omega^2
    Y3 = Y1*(4*(alpha - beta)*(2*beta - alpha) - omega^3)
    Z3 = {}
"""
HESSIAN_DOUBLING_WITH_I = """
use twisted-hessian
formula f on projective:
    claim P3 = 2*P1
    parameters i
    assume i^2 = -1
    alpha = (Y1 - i*Z1)*(Y1 + i*Z1); beta = Y1*Z1
    gamma = (alpha - beta)*(Y1 + Z1); theta = (alpha + beta)*(Z1 - Y1)
    omega = 3*gamma - 2*d*X1*{}
    X3 = -2*X1*theta; Y3 = (theta - omega)*Z1; Z3 = (theta + omega)*Y1
"""
DBL_2012_C = """
use twisted-hessian
formula f on projective:
    claim P3 = 2*P1
    eta = Y1 + Z1; beta = Y1*Z1; alpha = {}
    gamma = (alpha - 2*beta)*eta; theta = alpha*(Z1 - Y1); omega = 3*gamma - d*X1*(2*beta)
    X3 = -2*X1*theta; Y3 = (theta - omega)*Z1; Z3 = (theta + omega)*Y1
"""
UNTWISTING = """
use hessian
use twisted-hessian
map untwist on twisted-hessian to hessian:
    parameters b
    assume b^3 = a
    where d = {}/3
    image (b*x, y)
formula f on affine:
    claim P3 = untwist(P1)
    P3 in hessian/affine
    x3 = b*x1; y3 = y1
"""
THIRDING = """
use ternary
formula f on affine:
    claim 3*P3 = P1
    assume a = -1
    B = halftrace(-y1) + trace(-y1); A = {}
    x3 = cbrt(b*A/(1 - A)); y3 = cbrt(b*B/(1 - A))
"""
SCALED_DOUBLING = """
use ternary
coordinates printed (X, Y, Z):
    parameters c
    assume a = 1, b*c^3 = -1
    x = X/({0}*Z)
    y = Y/({0}*Z)
formula f on printed:
    claim P3 = 2*P1
    U = (X1 + Y1 - Z1)^3; V = (Z1 - X1 + Y1)^3; F = (X1 - Y1)*U; G = (X1 + Y1)*V
    X3 = -(F + G); Y3 = G - F; Z3 = -Z1*(U + V)
"""
ONE_PLUS_MU_TAU = """
use supersingular
formula f on {}:
    claim P3 = P1 + mu*tau(P1)
    {}
"""
AFFINE = ONE_PLUS_MU_TAU.format(
    "affine", "A = x1^3 - x1; x3 = x1 + mu - ({})/A^2; y3 = y1 - y1^3/A^3"
)
PROJECTIVE = ONE_PLUS_MU_TAU.format(
    "projective",
    "A = X1^3 - X1*Z1^2; Z3 = Z1*A^3; Y3 = Y1*A^3 - Y1^3*Z1^7; X3 = ((X1 + mu*Z1)*A^2 - {})*A",
)
JACOBIAN_LINES = "A = X1^3 - X1*Z1^4; Y3 = Y1*A^3 - Y1^3*Z1^12; B = (X1 + mu*Z1^2)*A^2; {}"
JACOBIAN = ONE_PLUS_MU_TAU.format("jacobian", JACOBIAN_LINES)
MODIFIED = ONE_PLUS_MU_TAU.format("modified", JACOBIAN_LINES + "; T3 = Z3^2")
JACOBIAN_PRINTED = "X3 = (B - Y1^2*Z1^8)*Z1*A; Z3 = (Z1*A)^3"
JACOBIAN_RESCALED = "X3 = B - Y1^2*Z1^8; Z3 = Z1*A"
JACOBIAN_CORRECTED = "X3 = B - (A + mu*Z1^6)*Z1^8; Z3 = Z1*A"
SPARSE_PRODUCT = """
use gf3-6
formula f on gf3-6:
    inputs r0, yp, yq
    given B = -r0^2 + yp*yq*sigma - r0*rho - rho^2
    claim C = A*B
    {}
    u = -a4*r0 - a2; v = -a5*r0 - a3; r = r0^2; y = yp*yq
    c0 = u - a0*r - a1*y; c1 = v + a0*y - a1*r
    c2 = -a0*r0 - a4 + u - a2*r - a3*y; c3 = -a1*r0 - a5 + v + a2*y - a3*r
    c4 = -a2*r0 - a0 - a4 - a4*r - a5*y; c5 = -a3*r0 - a1 - a5 + a4*y - a5*r
"""
CUBE = """
use gf3-6
formula f on gf3-6:
    claim C = A^3
    {}
    c0 = a0^3 + a2^3 + a4^3; c1 = -a1^3 - a3^3 - a5^3
    c2 = a2^3 - a4^3; c3 = a5^3 - a3^3; c4 = a4^3; c5 = -a5^3
"""
POWER_Q = """
use gf3-6
formula f on gf3-6:
    claim C = power_q(A)
    assume e = 1
    c0 = a0 + a2 + a4; c1 = -a1 - a3 - a5; c2 = a2 - a4; c3 = a5 - a3; c4 = a4; c5 = {}
"""

MISPRINTS = {
    "thesis-tripling": (JACOBIAN_TRIPLING, "2*Z1*omega", "Z1*omega"),
    "thesis-hessian-omega": (HESSIAN_DOUBLING_WITH_I, "theta", "beta"),
    "thesis-two-alphas": (DBL_2012_C, "eta^2 - 2*beta", "eta^2 - beta"),
    "negre-robert-thirding": (THIRDING, "B^2 - x1", "x1 - B^2"),
    "negre-robert-scale": (SCALED_DOUBLING, "b", "c"),
    "avanzi-heuberger-affine": (AFFINE, "A - mu", "A + mu"),
    "avanzi-heuberger-projective": (PROJECTIVE, "Y1^2*Z1^5", "(A + mu*Z1^3)*Z1^4"),
    "avanzi-heuberger-jacobian": (JACOBIAN, JACOBIAN_PRINTED, JACOBIAN_CORRECTED),
    "avanzi-heuberger-jacobian-numerator": (JACOBIAN, JACOBIAN_RESCALED, JACOBIAN_CORRECTED),
    "avanzi-heuberger-modified": (MODIFIED, JACOBIAN_PRINTED, JACOBIAN_CORRECTED),
    "beuchat-sparse-product": (SPARSE_PRODUCT, "", "assume b = 1"),
    "beuchat-cube": (CUBE, "", "assume b = 1"),
    "beuchat-power-q": (POWER_Q, "-a4", "-a5"),
}


@pytest.mark.parametrize(("text", "printed", "corrected"), MISPRINTS.values(), ids=MISPRINTS)
def test_a_misprint_is_refuted_and_its_correction_proved(text, printed, corrected):
    wrong, right = (parse(text.format(part)).formulas()[0] for part in (printed, corrected))
    assert any(judge(Sampler(wrong, Random(seed)).instance()) for seed in range(8))
    assert verify(wrong).status.value == "refuted"
    assert verify(right).status.value == "proved"


def test_the_misprinted_map_of_the_thesiss_equation_2_8_is_refused():
    wrong, right = (parse(UNTWISTING.format(part)).formulas()[0] for part in ("d", "d/b"))
    with pytest.raises(InputError, match="the image of `untwist` is not on the curve"):
        verify(wrong)
    assert verify(right).is_proved
