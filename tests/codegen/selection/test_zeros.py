"""The zeros that are proved from a few points are those that trying every pair finds."""

from itertools import product

import pytest

from opgen.codegen.selection.multivariate import Intractable, RationalFunctions
from opgen.codegen.selection.zeros import Family, zeros_in_two_points
from opgen.library.curves import load_curve
from tests.tiny_curves import tiny_curve


def polynomials(curve):
    """Products of factors that vanish where P = Q + kG, P = -Q + kG, or P = ±kG."""
    ring = RationalFunctions(curve.field, 4)
    x1, y1, x2, y2 = map(ring.variable, range(4))

    def sum_is(k, sign):
        x = ring.constant(curve.group.multiply(k, curve.generator)[0])
        rise, run = y2 - y1 if sign > 0 else y2 + y1, x2 - x1
        return rise * rise - (x1 + x2 + x) * run * run

    at = ring.constant(curve.group.multiply(5, curve.generator)[0])
    return {
        "chord": x1 - x2,
        "a sum": (x1 - x2) * sum_is(9, 1),
        "a difference that hides at G": sum_is(2, -1),
        "a sum that hides at 3G": sum_is(6, 1),
        "one point": (x1 - x2) * (x2 - at),
        "opposite y": y1 + y2,
        "a line": x1 + x2 + x2,
    }


@pytest.mark.parametrize("kind", polynomials(tiny_curve(101)))
def test_the_proof_agrees_with_trying_every_pair(kind):
    curve = tiny_curve(101)
    f, group = polynomials(curve)[kind].top, curve.group
    points = [group.multiply(k, curve.generator) for k in range(1, curve.order)]
    pairs = product(points, repeat=2)
    has_others = any(p[0] != q[0] and not f(p + q) for p, q in pairs)
    try:
        is_cleared = Family.OTHER not in zeros_in_two_points(curve, f)
    except Intractable:
        is_cleared = False
    assert is_cleared == (not has_others) == (kind == "chord")


def test_zeros_off_the_sums_and_differences_are_never_cleared():
    curve = load_curve("p256")
    assert zeros_in_two_points(curve, polynomials(curve)["chord"].top) == {"equal", "opposite"}
    with pytest.raises(Intractable):
        zeros_in_two_points(curve, polynomials(curve)["opposite y"].top)
