"""Derives from the curve the cheapest test that a point lies in the subgroup of prime order."""

from functools import partial
from math import gcd
from pathlib import Path
from typing import Any

from opgen.algebra.curve import Curve
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.lowering.subgroup.chains import Chain, chains_for
from opgen.codegen.lowering.subgroup.characters import CharacterTest, character_test
from opgen.codegen.lowering.whole_curve import holds_everywhere
from opgen.codegen.small.routines import load_order_test
from opgen.low import Value

_FOLDER = Path(__file__).parent


def load_subgroup_test(context: Context) -> Any:
    """A function from an affine point of the curve, not at infinity, to a bit."""
    curve, G = context.curve, context.points()
    test = character_test(curve) if curve.cofactor > 1 else None
    if test and not test.powers:
        return load_characters(context, test)
    if context.F.is_small and curve.cofactor > 1 and (by_machine := load_order_test(context)):
        return by_machine
    if _cofactor_is_subfield_group(curve) and _commutes_with_frobenius(context):
        return context.load(_FOLDER / "frobenius.low", G=G).has_trace_zero
    chain = min(chains_for(context), key=partial(_chain_price, context))
    if test and test.powers * _power_price(context) < _chain_price(context, chain):
        return load_characters(context, test)
    automorphism = context.functions.of(chain.automorphism) if chain.automorphism else None
    module = context.load(_FOLDER / "chains.low", G=G, chain=chain, automorphism=automorphism)
    return module.is_in_kernel if automorphism else module.has_order_n


def load_characters(context: Context, test: CharacterTest) -> Any:
    lowering = Lowering(context.F, test.program, test.constants)

    def values(point: Value) -> dict[str, Value]:
        given = dict(zip(test.program.inputs, point, strict=False))
        outputs = test.program.outputs
        return dict(zip(outputs, lowering.run(given, outputs), strict=True))

    return context.load(_FOLDER / "characters.low", test=test, values=values).is_a_multiple


def _chain_price(context: Context, chain: Chain) -> float:
    G, doublings = context.points(), chain.steps.count(None)
    additions = len(chain.steps) - doublings
    return doublings * context.price("double", G) + additions * context.price("mixed-add", G)


def _power_price(context: Context) -> float:
    """Of a square root or a character: a squaring for each bit, and at worst half a product."""
    return context.curve.field.size.bit_length() * (context.selector.cost_model["S"] + 0.5)


def _cofactor_is_subfield_group(curve: Curve) -> bool:
    """Whether the curve is defined over GF(p), has `cofactor` points there, and that is prime to m.

    If the Frobenius map has the trace p + 1 - h on the generator, then #E(GF(p)) = h modulo n.
    It also divides h, which is below n.
    """
    field, group, h = curve.field, curve.group, curve.cofactor
    if not curve.weierstrass or field.m == 1 or h >= curve.order or gcd(h, field.m) > 1:
        return False
    if any(int(a) >= field.p for a in curve.parameters.values()):
        return False
    once, twice = (tuple(field.frobenius(x, k) for x in curve.generator) for k in (1, 2))
    left = group.add(twice, group.multiply(field.p, curve.generator))
    return left == group.multiply(field.p + 1 - h, once)


def _commutes_with_frobenius(context: Context) -> bool:
    """Whether the point functions hold outside the subgroup, in coordinates over GF(p)."""
    G, p = context.points(), context.curve.field.p
    return holds_everywhere(context, G) and all(int(x) < p for x in G.formulas.constants.values())
