"""Derives from the curve the cheapest test that a point lies in the subgroup of prime order."""

from math import gcd
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgen.algebra.curve import Curve
from opgen.codegen.selection.gaps import Gap
from opgen.codegen.selection.workload import job

if TYPE_CHECKING:
    from opgen.codegen.lowering.context import Context


def load_subgroup_test(context: "Context") -> Any:
    """A function from an affine point of the curve, not at infinity, to a bit."""
    module = context.load(Path(__file__).with_suffix(".low"), G=context.points())
    return getattr(module, _test_for(context))


def _test_for(context: "Context") -> str:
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


def _adds_all_points(context: "Context") -> bool:
    """Whether the point functions hold outside the subgroup, and commute with the Frobenius map."""
    book, p = context.book, context.curve.field.p
    operations = ("add", "double", "from-affine", "to-affine")
    formulas = [book.get(job(book, operation, context.main)) for operation in operations]
    constants = (formulas[0].constants[name] for name in context.main.constants.names)
    return all(int(x) < p for x in constants) and all(f.gap is Gap.NONE for f in formulas)
