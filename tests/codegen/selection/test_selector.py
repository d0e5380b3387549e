"""Which formulas and coordinates may serve the point functions, and on which curves."""

import re
from dataclasses import replace

import pytest

from opgen.algebra.encoding import decode_point
from opgen.codegen.algorithms.registry import algorithms
from opgen.codegen.generate import generate
from opgen.codegen.options import GenerateOptions
from opgen.codegen.request import Request, read_request
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.selector import Selector
from opgen.dsl.printer import format_definition
from opgen.errors import InputError, OpgenError
from opgen.ir.cost import CostModel
from opgen.ir.model import Model
from opgen.ir.roles import DOUBLE, HALVE, LADDER_STEP, role_of
from opgen.library import format_op, library, parse
from opgen.library.curves import load_curve
from tests.generated import compiled, multiply
from tests.tiny_curves import tiny_curve

FREE = "M=0,S=0,C=0,D=0,A=0,N=0,K=0,R=0,H=0,T=0"  # so that the user's formula wins


def fault(reference, *inputs, curve, **options):
    folder = reference / "faults" / "wrong-code"
    paths = tuple(str(folder / name) for name in inputs)
    return read_request(GenerateOptions(str(folder / curve), inputs=paths, limb_bits=32, **options))


def changed(name, *statements):
    """A library formula under the name `mine`, with more statements at its end."""
    text = format_op([replace(library().formula(name), name="mine", stated_cost="")])
    return parse(text.rstrip() + "".join(f"\n    {line}" for line in statements)).formulas()[-1]


def scaled(factor):
    return f"f = {factor}", "X3 = f^2*X3", "Y3 = f^3*Y3", "Z3 = f*Z3"


def is_taken(curve, formula, job_of):
    selector = Selector(curve, CostModel.parse(FREE, curve.field.p), [formula])
    return selector.get(job_of(selector)).formula.name == "mine"


def on_jacobian(operation):
    return lambda selector: selector.job(operation, selector.coordinates("jacobian"))


def name_of(prefix, role):
    plain = (f for f in library().formulas(prefix) if f.is_on_points_alone and not f.conditions)
    return next(
        f.full_name for f in plain if role_of(f) == role and not f.own_constants.assumptions
    )


@pytest.mark.parametrize(
    ("factor", "is_safe"),
    [
        ("Z1^2", True),
        ("Y1", True),  # only at order 2
        ("Z1 + 1", False),
        ("X1 - 5*Z1", False),  # at some scale of any point
        ("X1", False),  # P-256 has a point with x = 0
        ("X1 - Z1^2", True),  # and none with x = 1
        ("a + 3", False),
    ],
)
def test_a_doubling_serves_only_if_no_factor_vanishes_at_any_scale(factor, is_safe):
    formula = changed(name_of("shortw/jacobian/", DOUBLE), *scaled(factor))
    assert is_taken(load_curve("p256"), formula, on_jacobian("double")) == is_safe


def test_a_pinned_formula_meets_the_same_tests():
    request = Request(tiny_curve(251, a4=-3), cost="I=1000", limb_bits=32)
    pins, key = generate(request).pins, "double: jacobian -> jacobian"
    unsafe = format_op([changed(name_of("shortw/jacobian/", DOUBLE), *scaled("Z1 + 1"))])
    assert generate(replace(request, pinned=pins | {key: unsafe})).pins == pins


@pytest.mark.parametrize("factor", ["X2*Z3 + X3*Z2", "Z2"])
def test_a_ladder_step_must_hold_at_the_neutral_element(factor):
    formula = changed("binary/xz/ladder-step", f"f = {factor}", "X4 = f*X4", "Z4 = f*Z4")

    def job(selector):
        line = selector.coordinates("xz")
        return Job(LADDER_STEP, (selector.affine, line, line), line)

    assert is_taken(load_curve("b163"), changed("binary/xz/ladder-step"), job)
    # Either factor leaves all zeros: the first where R = -Q, and the second where Q is neutral.
    assert not is_taken(load_curve("b163"), formula, job)


def test_a_halving_must_hold_on_the_whole_subgroup():
    def job(selector):
        return selector.job(HALVE, selector.affine)

    curve, name = load_curve("b163"), "binary/affine/halve"
    assert is_taken(curve, changed(name), job)
    assert not is_taken(curve, changed(name, "assume trace(y1) = 0", "x3 = x3 + trace(y1)"), job)


def test_the_doubling_that_fails_at_one_scale_is_never_chosen(reference):
    request = fault(reference, "scale-dependent.op", curve="scale-dependent.toml")
    output = generate(replace(request, cost=FREE))
    assert [x.function for x in output.formulas if x.formula.name == "dbl"] == ["projective_dbl"]


@pytest.mark.parametrize(
    ("name", "cause"), [("wrong-negation", "negation"), ("select-on-trace", "refuted")]
)
def test_wrong_inputs_are_refused(name, cause, reference):
    with pytest.raises(OpgenError, match=cause):
        generate(fault(reference, f"{name}.op", curve=f"{name}.toml", cost="T=0,A=0,S=0.5"))


def test_coordinates_without_a_neutral_element_are_passed_over(reference, require, tmp_path):
    require("gcc")
    system = reference / "efd/g1p/data/edwards/inverted"
    inputs = (system / "addition/add-2007-bl", system / "doubling/dbl-2007-bl")
    request = fault(reference, *inputs, curve="curve1174.toml", only=("mul_bytes",))
    request = replace(request, pinned={"coordinates for windows": "inverted"})
    with compiled(request, tmp_path) as code:
        assert tuple(map(int, multiply(code, 0, request.curve.generator))) == (0, 1)


def test_all_points_of_order_n_are_multiplied_rightly(reference, require, tmp_path):
    require("gcc")
    request = fault(reference, curve="full-torsion.toml", only=("mul_bytes",))
    text = (reference / "faults" / "README.md").read_text()
    q, twice = (
        decode_point(request.curve, bytes.fromhex(x)) for x in re.findall(r"Q += (\w+)", text)
    )
    with compiled(request, tmp_path) as code:
        assert (multiply(code, 1, q), multiply(code, 2, q)) == (q, twice)
    with pytest.raises(InputError, match="a single subgroup of order n"):
        replace(request, algorithms=("glv",))


def renamed(curve):
    """In a copy of its model that shares no name with it, and has no `weierstrass` line."""
    text = format_definition(replace(curve.model, name="mine", weierstrass=None))
    names = {"a": "A", "b": "B", "mu": "sign", "x": "u", "y": "v"}
    text = re.sub(r"\b(a|b|mu|x|y)(?=\d?\b)", lambda match: names[match[1]], text)
    (model,) = (x for x in parse(text).scope.definitions if isinstance(x, Model))
    parameters = {names[name]: value for name, value in curve.parameters.items()}
    return replace(curve, model=model, parameters=parameters)


@pytest.mark.parametrize("name", ["k163", "t127-plus", "ss47", "secp256k1", "curve25519"])
def test_a_renamed_model_has_the_same_algorithms(name):
    curve = load_curve(name)
    copy = renamed(curve)
    assert [not x.unmet(copy) for x in algorithms().values()] == [
        not x.unmet(curve) for x in algorithms().values()
    ]


@pytest.mark.every(2)
@pytest.mark.parametrize(
    ("shape", "fixed", "wanted"),
    [
        ((2, 7, 2), {"a2": 1, "a6": 1}, ("ladder", "halve-and-add", "tau-window")),
        ((3, 5, 7), {"a2": 0, "a4": -1, "a6": 1}, ("tau-sqrt-memory", "triple-and-add")),
        pytest.param((3, 5, 3), {"a2": 1}, ("third-and-add",), marks=pytest.mark.full),
        pytest.param(
            (199, 1, 1), {"a4": 0}, ("glv", "double-base", "atomic"), marks=pytest.mark.full
        ),
    ],
)
def test_they_are_right_on_it(shape, fixed, wanted, require, tmp_path):
    require("gcc")
    curve = renamed(tiny_curve(*shape, **fixed))
    with compiled(Request(curve, algorithms=wanted, limb_bits=32), tmp_path) as code:
        for function, k in ((f, k) for f in code.manifest.algorithms.values() for k in range(32)):
            assert multiply(code, k, curve.generator, function) == curve.group.multiply(
                k, curve.generator
            )
