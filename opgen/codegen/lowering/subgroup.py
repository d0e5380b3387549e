"""Derives from the curve the cheapest test that a point lies in the subgroup of prime order."""

from math import gcd
from pathlib import Path
from typing import Any

from opgen.algebra.curve import Curve
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.zeros import Family


def load_subgroup_test(context: Context) -> Any:
    """A function from an affine point of the curve, not at infinity, to a bit."""
    module = context.load(Path(__file__).with_suffix(".low"), G=context.points())
    return getattr(module, _test_for(context))


def _test_for(context: Context) -> str:
    curve = context.curve
    field, cofactor = curve.field, curve.cofactor
    if curve.weierstrass and cofactor % curve.order:
        a1, a2, a3, a4, _ = curve.weierstrass
        if field.p == 2 and a1 == 1 and not a3 and not a4:
            if cofactor == 2:
                return "is_a_double"
            if cofactor == 4 and field.m % 2:
                return "is_a_quadruple"
        if field.p == 3 and a2 == 1 and not (a1 or a3 or a4) and cofactor == 3:
            return "is_a_triple"
        if _cofactor_is_subfield_group(curve) and _adds_all_points(context):
            return "has_trace_zero"
    return "has_order_n"


def _cofactor_is_subfield_group(curve: Curve) -> bool:
    """Whether the curve is defined over GF(p), has `cofactor` points there, and that is prime to m.

    If the Frobenius map has the trace p + 1 - h on the generator, then #E(GF(p)) = h modulo n.
    It also divides h, which is below n.
    """
    field, group, h = curve.field, curve.group, curve.cofactor
    if field.m == 1 or h >= curve.order or gcd(h, field.m) > 1:
        return False
    if any(int(a) >= field.p for a in curve.parameters.values()):
        return False
    once, twice = (tuple(field.frobenius(x, k) for x in curve.generator) for k in (1, 2))
    left = group.add(twice, group.multiply(field.p, curve.generator))
    return left == group.multiply(field.p + 1 - h, once)


def _adds_all_points(context: Context) -> bool:
    """Whether the point functions hold outside the subgroup, and commute with the Frobenius map."""
    formulas, p = context.points().formulas, context.curve.field.p
    for operation in ("add", "double", "from-affine", "to-affine"):
        families = formulas.chosen(operation).exceptions.families
        # The double of a point of order 2 is at infinity, which a zero denominator stands for.
        is_harmless = operation == "double" and context.curve.weierstrass
        if Family.OUTSIDE in families or (Family.ORDER_TWO in families and not is_harmless):
            return False
    return all(int(x) < p for x in formulas.constants.values())
