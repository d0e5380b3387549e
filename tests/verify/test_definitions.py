"""Models, neutral elements and maps are proved, and a wrong one is refused at its own line."""

import re
import shutil
from dataclasses import replace
from random import Random

import pytest

from opgen.algebra.fields import finite_field
from opgen.algebra.group import Group
from opgen.errors import InputError
from opgen.files import LIBRARY_ROOT
from opgen.ir.model import Constants, Coordinates, Map, Model
from opgen.ir.notation import format_expression
from opgen.library import format_op, library, parse
from opgen.library.curves import load_curve
from opgen.library.inputs import load_formula, load_formulas
from opgen.verify import definitions, obligations, verify
from opgen.verify.definitions import prove_definition, prove_map
from opgen.verify.neutral import affine_neutral, neutral_at_infinity
from opgen.verify.obligations import Unproved

LIBRARY = [d for d in library().all_definitions() if isinstance(d, Model | Coordinates | Map)]
NEGATE = "\nformula f on affine:\n    claim P3 = -P1\n    x3 = x1\n    y3 = -y1\n"
# Twisted Edwards curves moved by (2a + 1, 0), with a law that is 0/0 wherever Q = -P.
MOVED = """
model moved (x, y):
    characteristic large
    parameters a, d
    curve a*(x - 2*a - 1)^2 + y^2 = 1 + d*(x - 2*a - 1)^2*y^2
    addition:
        u = x1 - 2*a - 1; w = x2 - 2*a - 1; e = d*u*w*y1*y2
        x3 = (u*y2 + y1*w)/(1 + e) + 2*a + 1
        y3 = (y1*y2 - a*u*w)*(u + w)/((1 - e)*(u + w))
    doubling:
        u = x1 - 2*a - 1; e = d*u^2*y1^2
        x3 = 2*u*y1/(1 + e) + 2*a + 1
        y3 = (y1^2 - a*u^2)/(1 - e)
    negation:
        x3 = 4*a + 2 - x1
        y3 = y1
"""


def text_of(name):
    return (LIBRARY_ROOT / "models" / f"{name}.op").read_text()


def refusal(text):
    with pytest.raises(InputError) as caught:
        for formula in parse(text, "mine.op").formulas():
            verify(formula)
    assert caught.value.location.path == "mine.op"
    return caught.value


def written(values):
    return values and ", ".join(map(format_expression, values))


@pytest.mark.parametrize("definition", LIBRARY, ids=lambda d: getattr(d, "full_name", d.name))
def test_the_librarys_definitions_are_proved(definition):
    if isinstance(definition, Map):
        assert prove_map(definition, Constants(), is_homomorphism=True) == Unproved()
    else:
        assert prove_definition(definition) == Unproved()


@pytest.mark.parametrize("p", [2, 3])
def test_the_general_weierstrass_law_holds_in_small_characteristic(p):
    (model,) = (d for d in LIBRARY if isinstance(d, Model) and d.name == "weierstrass")
    assert prove_definition(replace(model, characteristic=p)) == Unproved()


def test_the_librarys_are_not_proved_at_each_use(monkeypatch):
    monkeypatch.setattr(definitions, "prove_definition", pytest.fail)
    assert verify(*parse("use hessian\nuse shortw" + NEGATE).formulas()).is_proved


def test_the_efds_models_are_proved(reference):
    models = sorted((reference / "efd").glob("*/data/*"))
    assert len(models) >= 9
    for folder in models:
        formula = load_formula(min(folder.glob("*/doubling/*")))
        assert formula.model.weierstrass_form and prove_definition(formula.model) == Unproved()


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "message"),
    [
        ("twisted-edwards", "-x1\n        y3 = y1", "x1\n y3 = -y1", "negation:", "not give -P"),
        ("shortw", "slope*(x1 - x3) - y1", "slope*(x3 - x1) + y1", "addition:", "not associative"),
        ("shortw", "(x2 - x1)", "(x1 - x1)", "addition:", "divides by zero"),
        ("shortw", "(3*x1^2 + a)/(2*y1)\n", "(y1 + y1)/(x1 + x1)\n", "doubling:", "leaves"),
        ("edwards", "x3 = 2*x1", "x3 = -2*x1", "doubling:", "not give P + P"),
        ("shortw", "x^3 + a*x + b", "x^3 - a*x + b", "curve", "not for this curve"),
        ("hessian", "3*d*x*y", "3*d*x*y + x", "curve", "not for this curve"),
        ("binary", "(1, a, 0, 0, b)", "(1, 0, 0, a, b)", "weierstrass", "not this Weierstrass"),
        ("edwards", "neutral (0, c)", "neutral (0, -c)", "neutral", "it is (0, c)"),
        ("montgomery", "    addition", "    neutral (0, 0)\n    addition", "neutral", "no finite"),
        ("hessian", "neutral (1, -1, 0)", "neutral (0, -1, 1)", "neutral", "it is (-1, 1, 0)"),
        ("shortw", "neutral (1, 1, 0)", "neutral (0, 1, 0)", "neutral", "it is (1, 1, 0)"),
        ("binary", "neutral (1, 0)", "neutral (0, 0)", "neutral", "it is (1, 0)"),
        ("ternary", "(1, 1, 0, 0)", "(1, 1, 0, 1)", "neutral", "it is (1, 1, 0, 0)"),
        ("shortw", "(beta*x, y)", "(x, beta*y)", "image", "not on the curve"),
        ("twisted-edwards", "b = 4/(a - d)", "b = 0", "where", "no curve of the model"),
        ("gf3-6", "rho + e)", "-rho)", "image", "no automorphism"),
        ("shortw", "    negation:", "    doubling: x3 = x1\n    negation:", "doubling: x", "twice"),
        ("shortw", "coordinates xz", "coordinates jacobian", "coordinates jacobian (X, Z", "twice"),
        ("shortw", "map iota", "map omega", "map omega", "twice"),
        ("montgomery", "    image", "    where b = 1\n    image", "where b = 1", "twice"),
    ],
)
def test_a_wrong_line_is_refused(name, old, new, line, message):
    assert old in text_of(name)
    error = refusal(text_of(name).replace(old, new))
    assert message in str(error) and error.location.text.strip().startswith(line)


@pytest.mark.parametrize("count", [2, pytest.param(100, marks=pytest.mark.full)])
@pytest.mark.parametrize("name", [d.name for d in LIBRARY if isinstance(d, Model)])
def test_any_slip_in_a_law_is_blamed_on_that_law(name, count):
    text, rng = text_of(name).partition("\ncoordinates")[0], Random(name)
    names = list(re.finditer(r"\b[xy][12]\b", text))
    for found in rng.sample(names, min(count, len(names))):
        law = re.findall(r"(addition|doubling|negation):", text[: found.start()])[-1]
        mutant = f"{text[: found.start()]}({found[0]} + 1){text[found.end() :]}"
        assert refusal(mutant).location.text.strip() == f"{law}:", mutant


@pytest.mark.parametrize(
    ("model", "system"),
    [
        ("shortw", "(X, Y, Z):\n x = X/Z^2\n y = Y/Z^3\n neutral (4*a^2, -8*a^3, 0)"),
        ("shortw", "(X, Z, Y, T):\n x = X/Z\n y = Y/T\n neutral (2, 0, 3, 0)"),
        ("shortw", "(X, Y, U, V):\n x*U = X\n y*V = Y\n U^3 = V^2\n neutral (1, 1, 0, 0)"),
        ("montgomery", "(Z, X, Y):\n x = X/Z^2\n y = Y/Z^3\n neutral (0, b, b)"),
        ("edwards", "(X, Y, Z):\n x = Z/X\n y = Z/Y\n neutral (1, 0, 0)"),
    ],
)
def test_a_neutral_element_may_stand_at_any_scale(model, system):
    coordinates = parse(f"use {model}\ncoordinates mine {system}\n").scope.definitions[-1]
    assert prove_definition(coordinates) == Unproved()


def test_missing_neutral_elements_are_worked_out():
    for definition in LIBRARY:
        if not isinstance(definition, Map) and definition.neutral:
            find = neutral_at_infinity if isinstance(definition, Coordinates) else affine_neutral
            found = written(find(replace(definition, neutral=None)))
            assert found in (written(definition.neutral), "-1, 1, 0")
    (model,) = parse(MOVED).scope.definitions
    assert written(affine_neutral(model)) == "2*a + 1, 1"
    field = finite_field(101)
    assert Group(model, field, {"a": field(5), "d": field(2)}).neutral == (11, 1)


def test_what_is_not_proved_is_tested_and_the_verdict_says_so(monkeypatch):
    monkeypatch.setattr(obligations, "WORK_LIMIT", 100)
    text = text_of("montgomery").partition("coordinates projective")[0] + NEGATE
    verdict = verify(*parse(text.replace("montgomery", "long")).formulas())
    assert verdict.is_proved and verdict.tested == ("`long` has a group law, in 40 random trials",)


def test_a_fault_under_one_sign_is_found():
    text = text_of("supersingular").replace("y3 = -y1", "y3 = mu*y1")
    assert refusal(text).location.text.strip() == "negation:"


def test_a_map_may_rest_on_its_formulas_assumptions():
    text = "use shortw\nmap w on shortw:\n parameters k\n image (k*x, y)\n"
    text += "formula f on affine:\n claim P3 = w(P1)\n assume a = 0\n{}\n x3 = k*x1; y3 = y1\n"
    assert verify(*parse(text.format(" assume k^2 + k = -1")).formulas()).is_proved
    assert refusal(text.format(" assume k = 2")).location.line == 4


def test_a_map_on_a_sum_must_respect_the_group_law():
    text = "use twisted-edwards\nmap t on twisted-edwards:\n image (-x, -y)\n"
    text += "formula f on affine:\n claim P3 = t({})\n x3 = {}x1; y3 = -y1\n"
    assert verify(*parse(text.format("P1", "-")).formulas()).is_proved
    assert refusal(text.format("-P1", "")).location.line == 3


def test_a_map_is_checked_on_a_tower_whose_generators_lie_in_no_sample_field():
    text = "tower t (u, v):\n characteristic large\n u^2 = 13\n v^3 = u + 9\n"
    text += (
        " basis 1, u, v, u*v, v^2, u*v^2\nmap f on t:\n parameters k\n assume k^3 = 1\n image {}"
    )
    assert prove_definition(parse(text.format("(u, k*v)")).scope.definitions[-1]) == Unproved()
    assert "no automorphism" in refusal(text.format("(-u, k*v)")).cause


def test_a_name_may_hide_the_librarys_or_change_between_formulas():
    own = "use shortw\ncoordinates affine (x, y):\n title {}\n" + NEGATE
    formulas = [parse(own.format(n).replace(" f ", f" f{n} ")).formulas()[0] for n in (1, 2)]
    assert [f.space for f in parse(format_op(formulas)).formulas()] == [f.space for f in formulas]
    assert "defined twice" in refusal((text_of("shortw") + NEGATE) * 2).cause


@pytest.fixture
def tree(reference, tmp_path):
    folder = tmp_path / "g1p" / "data" / "twistedhessian"
    return shutil.copytree(reference / "efd/g1p/data/twistedhessian", folder)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("negation x = x1/y1\nnegation y = 1/y1", "negation x = x1\nnegation y = y1", "negation x"),
        ("negation y", "negation x = x1\nnegation y", "negation x = x1"),
        ("a0 = 1", "neutral x = 0\nneutral y = 1\na0 = 1", "neutral x"),
        ("u = (-3 /", "u = (3 /", "toweierstrass u"),
        ("x =  3 (a", "x = -3 (a", "fromweierstrass x"),
    ],
)
def test_a_wrong_line_of_the_efd_is_refused(tree, old, new, line):
    (tree / "coordinates").write_text((tree / "coordinates").read_text().replace(old, new))
    with pytest.raises(InputError) as caught:
        load_formulas([tree])
    assert caught.value.location.path.endswith("coordinates")
    assert caught.value.location.text.startswith(line)


def test_a_curve_of_an_efd_model_gets_its_neutral_element_and_is_not_singular(tree, tmp_path):
    models, path = [load_formulas([tree])[0].model], tmp_path / "c.toml"
    text = 'model = "twistedhessian"\na = {}\nd = {}\nn = 347\nh = 3\nG = [829, 590]\np = 1009'
    path.write_text(text.format(607, 969))
    assert load_curve(path, models).group.neutral == (0, -1)
    path.write_text(text.format(1, 3))
    with pytest.raises(InputError, match="singular"):
        load_curve(path, models)
