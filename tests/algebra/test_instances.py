from random import Random

import pytest

from opgen.algebra.fields import finite_field
from opgen.algebra.instances import NoInstance, Sampler
from opgen.algebra.judge import judge
from opgen.ir.expression import Apply, Equation
from opgen.ir.operations import Op
from opgen.library import parse

MODIFIED_NEGATION = """
use shortw
formula f on modified:
    claim P3 = -P1
    {}
    X3 = X1; Y3 = -Y1; Z3 = Z1; T3 = {}
"""
PROJECTIVE_ADDITION = """
use shortw
formula f on projective:
    claim P3 = P1 + P2
    {}
    u = Y2*Z1 - Y1*Z2; v = X2*Z1 - X1*Z2
    A = u^2*Z1*Z2 - v^3 - 2*v^2*X1*Z2
    X3 = v*A; Y3 = u*(v^2*X1*Z2 - A) - v^3*Y1*Z2; Z3 = v^3*Z1*Z2
"""
HALVING = """
use binary
formula f on affine:
    claim 2*P3 = P1
    assume trace(x1 + a) = 0
    l = halftrace(x1 + a); x3 = sqrt(y1 + x1*l + {}); y3 = x3*(x3 + l)
"""
DIFFERENTIAL_ADDITION = """
use binary
formula f on xz:
    given P1 = P3 - P2
    claim P5 = P2 + P3
    assume Z1 = 1
    Z5 = (X2*Z3 + X3*Z2)^2; X5 = {}*Z5 + X2*Z3*X3*Z2
"""
COMPLEX = """
tower complex (i):
    characteristic large
    i^2 = -1
    basis 1, i
map conj on complex:
    image (-i)
formula f on complex:
    claim C*A = 1
    {}
    c0 = a0; c1 = -a1
"""


def sampler(text, seed=0, **options):
    return Sampler(parse(text).formulas()[0], Random(seed), **options)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (MODIFIED_NEGATION, ("", "T1"), ("", "-T1")),
        (MODIFIED_NEGATION, ("assume Z1 = 1; claim Z3 = 1", "a"), ("claim Z3 = 1", "T1")),
        (HALVING, ("x1",), ("1",)),
        (DIFFERENTIAL_ADDITION, ("X1",), ("X2",)),
        (COMPLEX, ("given A*conj(A) = 1",), ("",)),
    ],
)
def test_right_outputs_pass_and_wrong_ones_do_not(text, right, wrong):
    for seed in range(3):
        assert judge(sampler(text.format(*right), seed).instance()) is None
        assert judge(sampler(text.format(*wrong), seed).instance())


def test_a_mismatch_names_the_relation_and_both_values():
    instance = sampler(MODIFIED_NEGATION.format("", "-T1")).instance()
    fault = judge(instance)
    assert (fault.output, fault.statement) == ("P3", "T3 = a*Z3^4")
    assert (fault.got, fault.expected) == ((-instance.values["T1"],), (instance.values["T1"],))


def test_implicit_and_simultaneous_assumptions_are_met():
    lines = "parameters i, e, u, v; assume i^2 = -1, e^4 = b, a^2 + e^2 = 1, u + v = a, u - v = b"
    c = sampler(MODIFIED_NEGATION.format(lines, "T1")).constants
    assert c["i"] ** 2 == -1 and c["e"] ** 4 == c["b"] and c["a"] ** 2 + c["e"] ** 2 == 1
    assert (c["u"] + c["v"], c["u"] - c["v"]) == (c["a"], c["b"])


@pytest.mark.parametrize("lines", ["assume a = 0, a = 1", "assume a = 0, b = 0", "assume Z1 = 0"])
def test_contradictions_fail_cleanly(lines):
    with pytest.raises(NoInstance, match="no values"):
        sampler(MODIFIED_NEGATION.format(lines, "T1")).instance()


def test_conditions_hold_on_a_fixed_curve():
    field = finite_field(10007)
    text = PROJECTIVE_ADDITION.format("assume Z1 = Z2, X2 = 1")
    source = sampler(text, field=field, fixed={"a": field(2), "b": field(3)})
    for _ in range(5):
        instance = source.instance()
        values, (x, y) = instance.values, instance.points["P2"]
        assert values["Z1"] == values["Z2"] and values["X2"] == 1 == x * values["Z2"]
        assert y**2 == x**3 + 2 * x + 3
        assert judge(instance) is None


def test_points_can_be_forced():
    source = sampler(PROJECTIVE_ADDITION.format(""))
    equal = source.instance([Equation("P2", "P1")])
    assert equal.points["P1"] == equal.points["P2"] and equal.values["Z1"] != equal.values["Z2"]
    assert judge(equal).got is None
    point = equal.points["P1"]
    opposite = source.instance([Equation("P2", Apply(Op.NEG, ("P1",)))], {"P1": point})
    assert opposite.points["P2"] == (point[0], -point[1])
    assert opposite.run()["Z3"] == 0


def test_a_curve_is_drawn_on_which_the_conditions_can_be_met():
    for seed in range(8):
        instance = sampler(MODIFIED_NEGATION.format("assume y1 = 0", "T1"), seed).instance()
        assert instance.values["Y1"] == 0
