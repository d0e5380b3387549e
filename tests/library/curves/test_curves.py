import json
import re
import subprocess
from dataclasses import replace
from random import Random

import pytest

from opgen.algebra.curve import UnmetAssumption
from opgen.algebra.encoding import compress_point, decode_point, encode_point, has_compression
from opgen.algebra.fields import finite_field
from opgen.algebra.instances import Sampler
from opgen.algebra.judge import judge
from opgen.algebra.security import security_of
from opgen.files import LIBRARY_ROOT
from opgen.library import library, parse
from opgen.library.curves import curve_names, load_curve
from opgen.library.curves.writer import curve_entries
from tests.curve_names import WITHOUT_VECTORS
from tests.tiny_curves import all_points, tiny_curve, write_curve

VECTOR_CURVES = [name for name in curve_names() if name not in WITHOUT_VECTORS]
TINY = [(2, 7, 2), (2, 7, 4), (3, 5, 1), (3, 5, 2), (3, 5, 3), (5, 3, 1)]
TINY += [(101, 1, cofactor) for cofactor in (1, 2, 3, 4)]


def point(curve, coordinates):
    return coordinates and tuple(curve.field(int(x, 16)) for x in coordinates)


@pytest.mark.parametrize("name", curve_names())
def test_library_curves_pass_validation(name):
    validated = load_curve(LIBRARY_ROOT / "curves" / f"{name}.toml")
    assert curve_entries(validated) == curve_entries(load_curve(name))


@pytest.mark.parametrize("name", VECTOR_CURVES)
@pytest.mark.parametrize(
    "chosen", [slice(-1, None), pytest.param(slice(-1), marks=pytest.mark.full)]
)
def test_point_vectors(reference, name, chosen):
    data, curve = json.loads((reference / "vectors" / f"{name}.json").read_text()), load_curve(name)
    entries = curve_entries(curve)
    assert all(data[key] == entries[key] for key in entries.keys() - {"source"})
    for case in data["add"]:
        p, q, total = (point(curve, value) for value in case.values())
        assert curve.group.add(p, q) == total
    for case in data["mul"][chosen]:
        base, product = (point(curve, value) for key, value in case.items() if key != "k")
        assert curve.group.multiply(int(case["k"], 16), base) == product


@pytest.mark.parametrize("name", ["b163", "ss97", "oef7", "p256", "t127-plus"])
def test_a_vector_file_is_a_curve_file(reference, name):
    assert (
        load_curve(reference / "vectors" / f"{name}.json").generator == load_curve(name).generator
    )


@pytest.mark.parametrize("shape", TINY, ids=str)
def test_tiny_curves_have_the_points_that_pari_counts(require, shape):
    require("gp")
    curve = tiny_curve(*shape)
    p, terms = curve.field.p, curve.field.modulus or [(1, 1)]
    modulus = "+".join(f"{c}*x^{e}" for e, c in terms)
    a = ",".join(f"t^0*subst(Polrev({c.coefficients}),x,t)" for c in curve.weierstrass)
    script = f"t=ffgen(Mod(1,{p})*({modulus}));print(ellcard(ellinit([{a}])))"
    answer = subprocess.run(["gp", "-q"], input=script, capture_output=True, text=True).stdout
    assert int(answer) == curve.order * curve.cofactor
    assert sum(map(curve.in_subgroup, all_points(curve))) == curve.order - 1


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("bn254", "u=4965661367192848881;p=36*u^4+36*u^3+24*u^2+6*u+1;n=p-6*u^2;b=3"),
        ("bls12-381", "u=-0xd201000000010000;n=u^4-u^2+1;p=(u-1)^2*n/3+u;b=4"),
    ],
)
def test_pairing_friendly_curves_are_what_pari_derives(require, name, family):
    require("gp")
    curve = load_curve(name)
    script = f"{family};E=ellinit([0,b],p);G={list(map(int, curve.generator))};"
    script += "print(concat([p,n,ellcard(E)/n],lift(ellmul(E,G,3^150))))"
    answer = subprocess.run(["gp", "-q"], input=script, capture_output=True, text=True).stdout
    product = map(int, curve.group.multiply(3**150, curve.generator))
    assert json.loads(answer) == [curve.field.p, curve.order, curve.cofactor, *product]


@pytest.mark.parametrize("shape", TINY, ids=str)
def test_every_point_survives_encoding(shape, tmp_path):
    curve = load_curve(write_curve(tiny_curve(*shape), tmp_path))
    for p in [None, *all_points(curve)]:
        assert decode_point(curve, encode_point(curve, p)) == p
        if has_compression(curve):
            assert decode_point(curve, compress_point(curve, p)) == p


@pytest.mark.parametrize(("name", "alias"), [("p256", "prime256v1"), ("b233", "sect233r1")])
def test_the_generator_is_compressed_as_openssl_does_it(require, name, alias):
    require("openssl")
    command = (
        f"openssl ecparam -name {alias} -param_enc explicit -conv_form compressed -outform DER"
    )
    der = subprocess.run(command.split(), capture_output=True).stdout
    curve = load_curve(name)
    assert compress_point(curve, curve.generator) in der
    assert compress_point(curve, curve.group.negate(curve.generator)) not in der


def test_bad_encodings_are_refused():
    curve = load_curve("p256")
    good = encode_point(curve, curve.generator)
    for bad in (good[:-1], b"\5" + good[1:], good[:-1] + b"\0", b"\4" + b"\xff" * 64, good[:33]):
        with pytest.raises(ValueError):
            decode_point(curve, bad)


def test_security_follows_the_family_and_the_size():
    statuses = {"ss97": "broken", "t127-plus": "research", "oef13": "weak", "oef7": "weak"}
    statuses |= {"B-233": "deprecated", "K-163": "weak", "P-224": "current", "bn254": "weak"}
    assert {name: load_curve(name).security.status for name in statuses} == statuses


@pytest.mark.parametrize(("p", "m"), [(2, 272), (3, 161), (2**61 - 1, 4)])
def test_a_composite_degree_is_weak_in_every_family(p, m):
    security = security_of(finite_field(p, m), load_curve("p224").order, is_supersingular=False)
    assert security.status == "weak" and f"degree {m} is composite" in security.reason


def test_a_small_embedding_degree_is_weak_in_an_extension_too():
    p = 2**61 - 1
    security = security_of(finite_field(p, 5), (p**5 + 1) // (p + 1), is_supersingular=True)
    assert security.status == "weak" and "degree is 2," in security.reason


def test_curves_whose_logarithms_transfer_are_weak(tmp_path):
    u = 4965661367192848881  # a Barreto-Naehrig curve, of embedding degree 12
    p = 36 * u**4 + 36 * u**3 + 24 * u**2 + 6 * u + 1
    text = f'a6 = 3\norder = "{p - 6 * u**2}"\ncofactor = 1\ngenerator = [1, 2]\nfield.p = "{p}"'
    (tmp_path / "bn.toml").write_text(text)
    curve = load_curve(tmp_path / "bn.toml")
    assert curve.security.status == "weak" and "degree is 12" in curve.security.reason
    assert "anomalous" in replace(curve, order=p).security.reason


def library_forms(curve):
    return [form for model in library().models() if (form := curve.in_model(model))]


def test_a_curve_fits_the_models_whose_equation_it_has():
    forms = {form.model.name: form.parameters for form in library_forms(load_curve("p256"))}
    assert forms.keys() == {"shortw", "weierstrass"}
    assert forms["shortw"]["a"] == forms["weierstrass"]["a4"] == -3
    assert load_curve("ss97").parameters == {"mu": -1}
    assert [form.model.name for form in library_forms(load_curve("curve25519"))] == ["montgomery"]


def formula(lines):
    text = f"use shortw\nformula f on affine:\n claim P3 = P1\n {lines}\n x3 = x1*k/k; y3 = y1\n"
    return parse(text).formulas()[0]


def test_derived_constants_get_their_values():
    curve = load_curve("secp256k1")
    assert curve.constants_for(formula("parameters k; assume 2*k = 6*b"))["k"] == 21


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("secp256k1", "parameters k; assume k = 1, a = -3", "assumes `a = -3`"),
        ("p256", "parameters k; assume k^2 = -1", "assumes `k^2 = -1`"),
        ("secp256k1", "parameters k; assume k = 1; nonzero a", "assumes `a != 0`"),
        ("p256", "parameters k", "uses `k`"),
        ("b233", "parameters k", "is for `shortw` curves"),
    ],
)
def test_an_unmet_assumption_is_named(name, lines, message):
    with pytest.raises(UnmetAssumption, match=re.escape(message)):
        load_curve(name).constants_for(formula(lines))


@pytest.mark.parametrize("name", ["edwards25519", "curve25519", "ss17"])
def test_random_points_lie_in_the_subgroup(name):
    curve = load_curve(name)
    assert curve.in_subgroup(curve.random_point(Random(1)))


def test_a_towers_sign_is_never_guessed():
    curve, cube = load_curve("ss97"), library().formula("gf3-6/cube")
    with pytest.raises(UnmetAssumption, match="uses `b`"):
        curve.constants_for(cube)
    assert curve.constants_for(cube, {"b": curve.field.one}) == {"b": 1}


@pytest.mark.parametrize(
    "name", ["k163", "b163", "t127-plus", "t127-minus", "ss47", "edwards25519"]
)
def test_library_formulas_hold_with_the_constants_of_a_curve(name):
    curve = load_curve(name)
    formulas = [f for f in library().formulas(f"{curve.model.name}/") if curve.admits(f)]
    assert len(formulas) >= 5
    for formula in formulas:
        sampler = Sampler(formula, Random(0), curve.field, curve.constants_for(formula))
        assert judge(sampler.instance()) is None, formula.full_name
