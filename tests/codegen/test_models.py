"""Other models, a user's own, and users' formulas as functions."""

import json
from dataclasses import replace
from math import isqrt
from pathlib import Path
from random import Random

import pytest

from opgen.algebra.curve import UnmetAssumption
from opgen.algebra.fields import finite_field
from opgen.algebra.group import Group
from opgen.algebra.primes import is_prime
from opgen.algebra.solver import constants_system
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.codegen.selection import candidates
from opgen.codegen.selection.jobs import NoFormula
from opgen.codegen.selection.selector import Selector
from opgen.dsl.printer import format_definition
from opgen.errors import CheckError
from opgen.ir.cost import CostModel
from opgen.ir.model import Model
from opgen.library import library, parse
from opgen.library.curves import load_curve
from opgen.library.curves.reader import read_curve
from opgen.library.inputs import load_formulas
from opgen.low import Failure
from tests.generated import compiled, multiply, passes_suites
from tests.own_models import INTERSECTION
from tests.tiny_curves import tiny_curve

QUARTIC = """
model quartic (u, v):
    characteristic large
    parameters k
    nonzero k^2 - 1
    curve v^2 = u^4 + 2*k*u^2 + 1
    neutral (0, 1)
    addition:
        D = 1 - (u1*u2)^2
        u3 = (u1*v2 + v1*u2)/D
        v3 = ((1 + (u1*u2)^2)*(v1*v2 + 2*k*u1*u2) + 2*u1*u2*(u1^2 + u2^2))/D^2
    doubling:
        D = 1 - u1^4
        u3 = 2*u1*v1/D
        v3 = ((1 + u1^4)*(v1^2 + 2*k*u1^2) + 4*u1^4)/D^2
    negation:
        u3 = -u1
        v3 = v1
"""
BINARY_EDWARDS = """
model binary-edwards (x, y):
    characteristic 2
    parameters d
    nonzero d
    curve d*(x + y + x^2 + y^2) = (x + x^2)*(y + y^2)
    neutral (0, 0)
    addition:
        B = d*(x1 + y1)*(x2 + y2)
        x3 = (d*(x1 + x2) + B + (x1 + x1^2)*(x2*(y1 + y2 + 1) + y1*y2))/(d + (x1 + x1^2)*(x2 + y2))
        y3 = (d*(y1 + y2) + B + (y1 + y1^2)*(y2*(x1 + x2 + 1) + x1*x2))/(d + (y1 + y1^2)*(x2 + y2))
    doubling:
        x3 = (d*(x1 + y1)^2 + (x1 + x1^2)*(x1 + y1^2))/(d + (x1 + x1^2)*(x1 + y1))
        y3 = (d*(x1 + y1)^2 + (y1 + y1^2)*(y1 + x1^2))/(d + (y1 + y1^2)*(x1 + y1))
    negation:
        x3 = y1
        y3 = x1
"""
SHORTW = next(model for model in library().models() if model.name == "shortw")
CUBIC = format_definition(replace(SHORTW, name="cubic", weierstrass=None)) + "\n"
CHORD = "(y2 - y1)/(x2 - x1)"
# Brier and Joye's slope is 0/0 on distinct points with y2 = -y1.
UNIFIED = "(x1^2 + x1*x2 + x2^2 + a)/(y1 + y2)"
OWN_DOUBLE = """
use shortw
formula mine on jacobian:
    claim P3 = 2*P1
    assume a = -3
    Kappa = 3*(X1 - Z1^2)*(X1 + Z1^2)
    Sigma = 4*X1*Y1^2
    X3 = Kappa^2 - 2*Sigma
    Y3 = Kappa*(Sigma - X3) - 8*Y1^4
    Z3 = 2*Y1*Z1
"""


def model_of(source):
    if "\n" not in source:
        return next(model for model in library().models() if model.name == source)
    return next(d for d in parse(source).scope.definitions if isinstance(d, Model))


def small_curve(model):
    """A subgroup of more than 4*sqrt(q) points fixes the curve's order by Hasse's bound."""
    field, rng = finite_field(2, 11) if model.characteristic else finite_field(1019), Random(0)
    while True:
        group = Group(model, field, constants_system(model.constants).solve(field, {}, rng))
        try:
            point = total = group.multiply(12, group.random_point(rng))
            order = 1
            while total != group.neutral:
                total, order = group.add(total, point), order + 1
        except ArithmeticError:
            continue
        if is_prime(order) and 4 * isqrt(field.size) + 4 < order:
            entries = {"field": {"p": field.p, "m": field.m, "modulus": field.modulus}}
            entries |= {"model": model.name, "order": order}
            entries["parameters"] = {name: int(x) for name, x in group.parameters.items()}
            entries |= {"cofactor": round(field.size / order), "generator": list(map(int, point))}
            return read_curve(json.dumps(entries), Path("small.json"), [model])


@pytest.mark.every(3)
@pytest.mark.parametrize(
    ("source", "algorithms"),
    [
        ("twisted-edwards", ()),
        ("edwards", ()),
        ("montgomery", ("fixed-window", "ladder")),
        ("hessian", ()),
        ("twisted-hessian", ()),
        pytest.param(QUARTIC, (), id="own quartic"),
        pytest.param(INTERSECTION, (), id="own, with three coordinates"),
        pytest.param(BINARY_EDWARDS, (), id="own, in characteristic 2"),
        pytest.param(CUBIC, (), id="own cubic"),
    ],
)
@pytest.mark.parametrize("searches", [False, pytest.param(True, marks=pytest.mark.full)])
def test_any_model_multiplies_every_scalar_and_refuses_other_cosets(
    source, algorithms, searches, require, tmp_path, monkeypatch
):
    require("gcc")
    if not searches:
        monkeypatch.setattr(candidates, "searched_formulas", lambda *_: ())
    curve, rng = small_curve(model_of(source)), Random(1)
    group = curve.group
    with compiled(Request(curve, algorithms=algorithms), tmp_path) as code:
        passes_suites(code)
        multiples = [group.neutral]
        while len(multiples) < curve.order:
            multiples.append(group.add(multiples[-1], curve.generator))
        for function in code.manifest.algorithms.values():
            for k, product in enumerate(multiples):
                assert multiply(code, k, curve.generator, function) == product
        for point in (group.random_point(rng) for _ in range(200)):
            wanted = group.multiply(7, point) if point in multiples else Failure.NotInSubgroup
            assert multiply(code, 7, point) == wanted


def test_a_doubling_that_the_library_lacks_is_searched_for():
    curve, prices = small_curve(model_of(INTERSECTION)), CostModel.parse("efd")
    selector = Selector(curve, prices)
    job = selector.job("double", selector.coordinates("homogeneous"))
    assert selector.price(job) <= 6.2 < selector.estimate(job)  # the EFD's record is 3M + 4S


def test_edwards25519_agrees_with_rfc_8032(require, tmp_path):
    """The public key of its first test vector, from the clamped hash of the secret key."""
    require("gcc")
    scalar = bytes.fromhex("307c83864f2833cb427a2ef1c00a013cfdff2768d980c0a3a520f006904de94f")
    key = bytes.fromhex("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a")
    curve = load_curve("edwards25519")
    with compiled(Request(curve, only=("mul_bytes",)), tmp_path) as code:
        x, y = multiply(code, int.from_bytes(scalar, "little"), curve.generator)
    assert (int(y) | int(x) % 2 << 255).to_bytes(32, "little") == key


@pytest.mark.full
def test_a_law_with_further_exceptions_in_the_subgroup_is_refused(monkeypatch):
    monkeypatch.setattr("opgen.codegen.selection.candidates.library_formulas", lambda curve: [])
    curve = small_curve(model_of(CUBIC.replace(CHORD, UNIFIED)))
    with pytest.raises(NoFormula, match="other than P = ±Q"):
        generate(Request(curve))


def test_a_cheap_addition_with_further_exceptions_is_exported_but_not_chosen():
    text = f"use shortw\nformula unified on affine:\n    claim P3 = P1 + P2\n    s = {UNIFIED}\n"
    (formula,) = parse(text + "    x3 = s^2 - x1 - x2\n    y3 = s*(x1 - x3) - y1\n").formulas()
    output = generate(Request(load_curve("p256"), inputs=(formula,), cost="I=0,M=0,S=0,D=0,A=1"))
    assert [u.function for u in output.formulas if u.formula.name == "unified"] == [
        "affine_unified"
    ]


def test_a_formula_keeps_its_names_and_states_its_terms(require, tmp_path):
    require("gcc")
    request = Request(tiny_curve(251, a4=-3), inputs=tuple(parse(OWN_DOUBLE).formulas()))
    with compiled(request, tmp_path) as code:
        assert "jacobian_mine" in code.manifest.functions
        passes_suites(code)
    header = (tmp_path / "tiny.h").read_text()
    comment = header[header.index("shortw/jacobian/mine") : header.index("tiny_jacobian_mine(")]
    assert all(part in comment for part in ("Cost: ", "a = -3", "Exceptional inputs"))
    assert "Kappa" in (tmp_path / "tiny.c").read_text()


def test_an_unmet_assumption_is_named():
    request = Request(load_curve("secp256k1"), inputs=tuple(parse(OWN_DOUBLE).formulas()))
    with pytest.raises(UnmetAssumption, match="`mine` assumes `a = -3`, which secp256k1"):
        generate(request)


def test_a_formula_that_degenerates_on_the_curve_is_refused():
    text = "use shortw\nformula scale on jacobian:\n    claim P3 = P1\n"
    text += "    X3 = a^2*X1\n    Y3 = a^3*Y1\n    Z3 = a*Z1\n"
    inputs = tuple(parse(text).formulas())
    assert generate(Request(tiny_curve(251, a4=-3), inputs=inputs)).files
    with pytest.raises(UnmetAssumption, match="degenerates on secp256k1, where `a` is zero"):
        generate(Request(load_curve("secp256k1"), inputs=inputs))


def test_a_wrong_formula_is_never_compiled():
    inputs = tuple(parse(OWN_DOUBLE.replace("8*Y1", "4*Y1")).formulas())
    with pytest.raises(CheckError, match="`mine` is refuted"):
        generate(Request(load_curve("p256"), inputs=inputs))


def all_become_functions(formulas, curve, folder):
    admitted = tuple(formula for formula in formulas if curve.admits(formula))
    assert admitted
    with compiled(Request(curve, inputs=admitted), folder) as code:
        assert len(code.manifest.formulas) >= len(admitted)
        passes_suites(code)


@pytest.mark.parametrize(
    ("prefixes", "name"),
    [
        (("supersingular/", "gf3-"), "ss17"),
        pytest.param(("binary/",), "k163", marks=pytest.mark.full),
        pytest.param(("ternary/",), "t127-plus", marks=pytest.mark.full),
        pytest.param(("shortw/",), "p256", marks=pytest.mark.full),
        pytest.param(("twisted-edwards/",), "edwards25519", marks=pytest.mark.full),
        pytest.param(("montgomery/",), "curve25519", marks=pytest.mark.full),
    ],
)
def test_library_formulas_become_functions(prefixes, name, require, tmp_path):
    require("gcc")
    formulas = [formula for prefix in prefixes for formula in library().formulas(prefix)]
    all_become_functions(formulas, load_curve(name), tmp_path)


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("g12o/data/shortw/lopezdahab-1", "b163"),
        pytest.param("g12o/data/shortw", "b163", marks=pytest.mark.full),
        pytest.param("g1p/data/shortw", "p256", marks=pytest.mark.full),
        pytest.param("g1p/data/twisted", "edwards25519", marks=pytest.mark.full),
        pytest.param("g1p/data/montgom", "curve25519", marks=pytest.mark.full),
    ],
)
def test_efd_formulas_become_functions(folder, name, reference, require, tmp_path):
    require("gcc")
    all_become_functions(load_formulas([reference / "efd" / folder]), load_curve(name), tmp_path)
