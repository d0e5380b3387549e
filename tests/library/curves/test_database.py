"""Entries of the Standard Curve Database."""

import json

import pytest

from opgen.errors import InputError
from opgen.library.curves import library_name, load_curve
from opgen.library.curves.writer import curve_entries
from tests.tiny_curves import tiny_curve


def polynomial(terms):
    return [{"power": power, "coeff": hex(c)} for power, c in terms if c]


def entry_of(curve, form, parameters):
    """The curve as the database's schema has it."""
    field = curve.field

    def element(x):
        return {"poly": polynomial(enumerate(x.coefficients))} if field.m > 1 else {"raw": repr(x)}

    shape = {"type": "Prime", "p": hex(field.p)}
    if field.modulus:
        shape = {"type": "Extension", "base": hex(field.p), "degree": field.m}
        shape["poly"] = polynomial(field.modulus)
    return {
        "name": curve.name,
        "category": "test",
        "field": shape,
        "form": form,
        "params": {key: element(curve.parameters[key]) for key in parameters},
        "generator": dict(zip("xy", map(element, curve.generator), strict=True)),
        "order": hex(curve.order),
        "cofactor": hex(curve.cofactor),
    }


def saved(folder, *entries):
    (folder / "curves.json").write_text(json.dumps({"name": "test", "curves": entries}, indent=1))
    return str(folder / "curves.json")


def numbers(curve):
    return curve_entries(curve) | {"name": "", "source": ""}


@pytest.mark.parametrize(
    "chosen", [slice(0, None, 8), pytest.param(slice(None), marks=pytest.mark.full)]
)
@pytest.mark.parametrize("file", ["secg.json", "bls.json"])
def test_the_entries_are_read_and_agree_with_the_library(reference, file, chosen):
    path = reference / "curve-files" / file
    for entry in json.loads(path.read_text())["curves"][chosen]:
        curve = load_curve(f"{path}:{entry['name']}")
        assert (curve.name, curve.order) == (entry["name"], int(entry["order"], 16))
        assert curve.is_generator_found == ("generator" not in entry)
        if library_name(curve.name):
            assert numbers(curve) == numbers(load_curve(curve.name))


@pytest.mark.parametrize(
    ("name", "form", "parameters"),
    [
        ("oef7", "Weierstrass", "ab"),
        ("curve25519", "Montgomery", "ab"),
        ("edwards25519", "TwistedEdwards", "ad"),
    ],
)
def test_other_forms_and_fields(tmp_path, name, form, parameters):
    curve = load_curve(name)
    path = saved(tmp_path, entry_of(curve, form, parameters))
    assert numbers(load_curve(path)) == numbers(load_curve(f"{path}:{name}")) == numbers(curve)


def test_a_missing_generator_is_found_and_reported(opgen, tmp_path):
    entry = entry_of(load_curve("curve25519"), "Montgomery", "ab") | {"cofactor": ""}
    del entry["generator"]
    curve = load_curve(saved(tmp_path, entry))
    assert curve.in_subgroup(curve.generator) and curve.cofactor == 8
    entry = entry_of(tiny_curve(101, 1, 2), "Weierstrass", "ab")
    path = saved(tmp_path, entry | {"generator": {"x": {"raw": ""}, "y": {"raw": ""}}})
    notice = f"no generator, so opgen took ({load_curve(path).generator[0]!r}, "
    result = opgen("generate", "--curve", f"{path}:tiny", "--only", "fe_add", "-o", tmp_path)
    assert result.returncode == 0 and notice in result.stderr


def test_a_generator_is_found_where_all_of_the_torsion_is_rational(tmp_path):
    text = 'p = 43\nb = 3\nn = 7\nh = 7\nG = "auto"'
    (tmp_path / "c.toml").write_text(text)
    curve = load_curve(tmp_path / "c.toml")
    assert curve.generator and curve.in_subgroup(curve.generator)
    (tmp_path / "c.toml").write_text(text.replace("n = 7", "n = 5"))
    with pytest.raises(InputError, match=r"c\.toml:3: error: no point of this order"):
        load_curve(tmp_path / "c.toml")


def test_entries_are_named_exactly_or_by_an_alias(tmp_path):
    entry = entry_of(tiny_curve(101), "Weierstrass", "ab")
    first = entry | {"name": "secp160r1", "aliases": ["wtls/seven"]}
    path = saved(tmp_path, first, entry | {"name": "secp160k1", "order": "0x4"})
    assert load_curve(f"{path}:Seven").name == load_curve(f"{path}:wtls/seven").name == "secp160r1"
    for argument, message in [
        ("", "holds 2 curves\n.*secp160r1, secp160k1"),
        (":secp160r2", "no curves called `secp160r2`\n.*name one"),
        (":secp160k1", 'order is not prime\n *"name": "secp160k1"'),
    ]:
        with pytest.raises(InputError, match=message):
            load_curve(path + argument)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"field": {"type": "Binary", "basis": "normal"}}, "normal basis"),
        ({"field": {"type": "Tower"}}, "no field of the type `Tower`"),
        ({"form": "Hessian"}, "the form `Hessian`"),
        ({"params": {"a": {"raw": "1"}}}, "`b` is missing"),
        ({"params": 7}, "schema"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_curve(saved(tmp_path, entry_of(tiny_curve(101), "Weierstrass", "ab") | change))
