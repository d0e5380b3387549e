"""`opgen check` tries the inputs on which rare faults show."""

from collections import Counter

import pytest

from opgen.check import points
from opgen.check.points import stray_points
from opgen.check.runner import Status, check
from opgen.check.suites import exhaustive
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from tests.check.edits import CURVE, edit, opening
from tests.codegen.test_models import QUARTIC, model_of, small_curve
from tests.generated import write
from tests.tiny_curves import all_points, tiny_curve


def order_of(curve, point):
    orders = (k for k in range(1, curve.cofactor + 1) if curve.cofactor % k == 0)
    orders = sorted(k * m for k in orders for m in (1, curve.order))
    return next(k for k in orders if curve.group.multiply(k, point) == curve.group.neutral)


@pytest.mark.parametrize("shape", [(239, 1, 4), (2, 7, 6), (3, 5, 3), (251, 1, 12)])
def test_every_point_or_every_order_is_found(shape, monkeypatch):
    curve = tiny_curve(*shape)
    outside = [p for p in all_points(curve) if order_of(curve, p) not in (1, curve.order)]
    assert Counter(stray_points(curve).outside) == Counter(outside)
    monkeypatch.setattr(points, "TINY_FIELD", 0)
    found = stray_points(curve).outside
    assert set(found) <= set(outside)
    assert {order_of(curve, p) for p in found} == {order_of(curve, p) for p in outside}


def test_points_of_order_n_outside_the_subgroup_are_found(reference):
    curve = load_curve(str(reference / "faults/wrong-code/full-torsion.toml"))
    others = stray_points(curve).of_order_n
    assert others and all(curve.group.multiply(curve.order, p) is None for p in others)


def test_one_wrong_pair_on_a_tiny_curve_fails(tiny):
    x, y = CURVE.group.multiply(23, CURVE.generator)
    fault = f"scalar[0] == 173 && point[1] == {int(x)} && point[2] == {int(y)} && out != point"
    edit(tiny, opening("mul_bytes"), rf"\1 if ({fault}) return 0;")
    (result,) = check(tiny)
    assert result.status is Status.FAILED and "`mul_bytes` is wrong for (ad, 04" in result.detail


def test_a_carry_that_is_lost_once_in_2_to_the_66_fails(require, tmp_path, monkeypatch):
    require("gcc")
    monkeypatch.setenv("CC", "gcc -O0")
    generated = write(Request(load_curve("secp256k1"), only=("fe_mul",)), tmp_path)
    second_fold = r"add_chain_5\((\w+), folded, \w+\);"
    lost = r"\g<0> for (int i = 2; i < 5; i++) \1[i] = folded[i];"
    edit(generated, second_fold, lost)
    result = next(x for x in check(generated) if x.path != "adx")  # that one is all assembly
    assert result.status is Status.FAILED and "`fe_mul` is wrong" in result.detail


@pytest.mark.full
@pytest.mark.parametrize("model", ["twisted-edwards", "hessian", pytest.param(QUARTIC, id="own")])
def test_other_models_pass_on_every_point(model, require, tmp_path, monkeypatch):
    require("gcc")
    monkeypatch.setenv("CC", "gcc -O1")
    for module in (points, exhaustive):
        monkeypatch.setattr(module, "TINY_FIELD", 1024)
    (result,) = check(write(Request(small_curve(model_of(model)), limb_bits=32), tmp_path))
    assert result.status is Status.PASSED and "every point" in result.detail, result.detail
