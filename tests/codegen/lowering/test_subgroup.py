"""Each derived subgroup test, on every point of tiny curves, against independent arithmetic."""

import json
from pathlib import Path
from random import Random

import pytest

from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.subgroup import characters, load_characters, load_subgroup_test
from opgen.codegen.selection.selector import Selector
from opgen.ir.cost import CostModel
from opgen.kernels.reference import ReferenceField
from opgen.kernels.runtime import runtime_for
from opgen.library.curves import load_curve
from opgen.library.curves.reader import read_curve
from opgen.low import PORTABLE
from opgen.low.evaluator import Evaluator
from tests.codegen.draws.arithmetic import Field
from tests.codegen.draws.curves import FAMILIES, TinyCurve, odd_primes_dividing


def context_of(curve):
    selector = Selector(curve, CostModel.parse("I=100", curve.field.p))
    return Context(selector, runtime_for(curve.field).kernels(PORTABLE))


def verdicts(context, test, points):
    function, evaluator = test.specialise().function, Evaluator(ReferenceField(context.F))
    flag = () if context.curve.group.neutral else (0,)
    return [bool(evaluator.call(function, (*point, *flag))) for point in points]


def tiny(model, shape, cofactor, seed=0, cyclic=None, **fixed):
    """A curve with this cofactor. `cyclic` says whether it has just one point of order 2."""
    family = next(family for family in FAMILIES if family.model == model)
    field, rng = Field(*shape), Random(seed)
    for _ in range(3000):
        parameters = {name: rng.choice(field.elements) for name in family.parameters.split()}
        parameters |= {name: field.zero + value for name, value in fixed.items()}
        try:
            group = family.group(field, *parameters.values())
        except KeyError:
            continue
        order, rest = divmod(len(group.points), cofactor)
        if rest or odd_primes_dividing(order) != [order] or cofactor % order == 0:
            continue
        if cyclic in (None, len(group.of_order_dividing(2)) == 2):
            return TinyCurve(family, parameters, group, order, group.of_order_dividing(order)[1])
    raise LookupError("there is no such curve")


def is_right_on_every_point(drawn, load):
    entries = drawn.entries(drawn.family.model or None)
    curve = read_curve(json.dumps(entries), Path("tiny.json"))
    context, members = context_of(curve), drawn.group.of_order_dividing(drawn.order)
    affine = {point: x for point in drawn.group.points if (x := drawn.group.coordinates(point))}
    points = [tuple(map(curve.field, x)) for x in affine.values()]
    assert verdicts(context, load(context), points) == [point in members for point in affine]


# The model, the field, the cofactor, whether its 2-part is cyclic, and what the test must take.
CHARACTERS = [
    ("shortw", (103,), 2, True, "1 character"),
    ("shortw", (109,), 4, True, "1 character"),
    ("shortw", (103,), 4, True, "1 square root and 1 character"),
    ("shortw", (103,), 4, False, "2 characters"),
    ("shortw", (103,), 8, True, "2 square roots and 1 character"),
    ("shortw", (103,), 8, False, "2 square roots and 1 character"),
    ("shortw", (103,), 16, True, "3 square roots and 1 character"),
    ("shortw", (103,), 6, True, "1 character"),
    ("shortw", (11, 1), 3, None, None),  # there is no cube root of unity
    ("shortw", (5, 3), 8, True, "1 square root and 1 character"),
    ("montgomery", (109,), 8, True, "1 square root and 1 character"),
    ("montgomery", (139,), 4, True, "1 square root and 1 character"),
    ("twisted-edwards", (109,), 8, True, "1 square root and 1 character"),
    ("twisted-edwards", (139,), 4, True, "1 square root and 1 character"),
    ("twisted-edwards", (109,), 8, False, "2 characters"),
    ("edwards", (139,), 4, True, "1 square root and 1 character"),
    ("hessian", (103,), 9, None, "2 characters"),
    ("binary", (2, 7), 2, None, "1 trace"),
    ("binary", (2, 7), 4, None, "2 traces"),
    ("binary", (2, 7), 8, None, "3 traces"),
    ("binary", (2, 7), 16, None, "4 traces"),
    ("binary", (2, 6), 6, None, "1 trace and 1 character"),
    ("ternary", (3, 5), 3, None, "1 trace"),
    ("ternary", (3, 5), 18, None, "2 traces and 1 character"),
    ("ternary", (3, 4), 4, True, "1 character"),
    ("", (2, 7), 8, None, "3 traces"),
    ("", (3, 5), 18, None, "2 traces and 1 character"),
    ("", (103,), 4, True, "1 square root and 1 character"),
]


@pytest.mark.parametrize("seed", [0, *(pytest.param(k, marks=pytest.mark.full) for k in (1, 2, 3))])
@pytest.mark.parametrize(("model", "shape", "cofactor", "cyclic", "summary"), CHARACTERS)
def test_traces_and_characters_tell_every_coset(model, shape, cofactor, cyclic, summary, seed):
    def load(context):
        test = characters.character_test(context.curve)
        assert (test and test.summary) == summary
        return load_characters(context, test) if test else load_subgroup_test(context)

    is_right_on_every_point(tiny(model, shape, cofactor, seed, cyclic), load)


@pytest.mark.parametrize(
    ("p", "cofactor", "fixed"), [(151, 9, {"a": 0}), (139, 12, {"a": 0}), (149, 10, {"b": 0})]
)
def test_an_automorphism_tells_every_coset(p, cofactor, fixed, monkeypatch):
    def load(context):
        test = load_subgroup_test(context)
        assert test.node.name == "is_in_kernel"
        return test

    monkeypatch.setattr("opgen.codegen.lowering.subgroup.character_test", lambda curve: None)
    is_right_on_every_point(tiny("shortw", (p,), cofactor, **fixed), load)


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("bls12-381", "is_in_kernel"),
        ("edwards25519", "is_a_multiple"),
        ("curve25519", "is_a_multiple"),
        pytest.param("curve448", "is_a_multiple", marks=pytest.mark.full),
        pytest.param("edwards448", "is_a_multiple", marks=pytest.mark.full),
    ],
)
def test_the_library_curves_need_no_multiplication_by_n(name, method):
    curve, rng = load_curve(name), Random(1)
    context, group = context_of(curve), curve.group
    test = load_subgroup_test(context)
    assert test.node.name == method
    strays = [group.multiply(curve.order, group.random_point(rng)) for _ in range(6)]
    cosets = {group.multiply(k, stray) for stray in strays for k in range(1, 9)} - {group.neutral}
    outside = [*cosets, *(group.add(point, curve.generator) for point in cosets)]
    assert len(cosets) >= min(curve.cofactor - 1, 7) and not any(verdicts(context, test, outside))
    assert all(verdicts(context, test, [curve.random_point(rng) for _ in range(8)]))
