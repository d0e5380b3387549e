import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opgen.errors import InputError
from opgen.files import LIBRARY_ROOT
from opgen.library.curves import load_curve
from opgen.library.curves.reader import read_curve
from opgen.library.curves.writer import curve_entries
from tests.own_models import INTERSECTION
from tests.tiny_curves import all_points, tiny_curve

SMALL = """\
a4 = -3
a6 = 3
order = 193
cofactor = 1
generator = [1, 1]
[field]
p = 197
"""


def library_text(name):
    return (LIBRARY_ROOT / "curves" / f"{name}.toml").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("b233", "[74, 1]", "[87, 1]", "the modulus is reducible"),
        ("b409", "[87, 1]", "[79, 1]", "the modulus is reducible"),
        ("b233", "[233, 1]", "[232, 1]", "the modulus has degree 232"),
        ("b233", "[74, 1]", "[74, 1], [74, 1]", "repeats an exponent"),
        ("ss97", "[97, 1]", "[97, 2]", "not monic"),
        ("k163", "a6 = 1", "a6 = 0", "singular"),
        ("k163", "cofactor = 2", "cofactor = 4", "outside the Hasse interval"),
        ("k163", "cofactor = 2", "cofacter = 2", "did you mean `cofactor`"),
        ("k163", "cofactor = 2", "cofactor = 2.0", "not an integer"),
        ("k163", "cofactor = 2", "cofactor = = 2", "not valid TOML"),
        ("k163", "modulus", "modulos", "did you mean `modulus`"),
        ("k163", "a6 = 1", 'a6 = "t^163 + 1"', "degree 163 or more"),
        ("k163", "a6 = 1", 'a6 = "x^2 + y"', "not an integer"),
        ("k163", "a6 = 1", 'a6 = "3f"', "in hexadecimal after 0x"),
        ("k163", "a6 = 1", 'a6 = "0x"', "not an integer"),
        ("secp256k1", "a6 = 7", "parameters = {b = 7}", "name a `model`"),
        ("secp256k1", "a6 = 7", 'a6 = "2^256"', "too large"),
        ("secp256k1", "a6 = 7", 'a6 = "9^9999"', "more than 4096 bits"),
        ("secp256k1", "fc2f", "fc31", "`p` is not prime"),
        ("secp256k1", "4141", "4143", "the order is not prime"),
        ("edwards25519", '"twisted-edwards"', '"twisted-edward"', "did you mean"),
        ("edwards25519", '"twisted-edwards"', '"binary"', "do not lie over"),
        ("curve25519", "a = 486662", "a = -2", "singular: `montgomery` needs `a^2 - 4 != 0`"),
        ("curve25519", "[9,", "[10,", "the generator is not on the curve"),
        ("curve25519", "[9,", "[", "not a list of coordinates"),
    ],
)
def test_a_fault_is_named_with_its_line(name, old, new, message):
    text = library_text(name)
    assert old in text
    with pytest.raises(InputError) as caught:
        read_curve(text.replace(old, new), Path("my.toml"))
    assert message in str(caught.value)
    assert caught.value.location.path == "my.toml" and new in caught.value.location.text


@pytest.mark.parametrize("name", ["b163", "ss17", "oef7"])
def test_elements_may_be_polynomials(name):
    curve = load_curve(name)
    p, degrees = curve.field.p, range(curve.field.m)
    generator = [
        "".join(f" - {-(int(x) // p**n) % p}*z^{n}" for n in degrees) for x in curve.generator
    ]
    text = json.dumps(curve_entries(curve) | {"generator": generator})
    assert list(map(int, read_curve(text, Path("c.json")).generator)) == list(
        map(int, curve.generator)
    )


def test_a_wrong_prime_order_is_refused():
    with pytest.raises(InputError, match=r"c.toml:3: error: the order is wrong"):
        read_curve(SMALL.replace("193", "101"), Path("c.toml"))


def test_a_wrong_cofactor_inside_the_hasse_interval_is_refused():
    entries = curve_entries(tiny_curve(101, 1, 8)) | {"cofactor": 9}
    with pytest.raises(InputError, match="does not annihilate"):
        read_curve(json.dumps(entries), Path("c.json"))


@pytest.mark.parametrize(
    "modulus",
    ['"t^17 - t + 1"', '"x^{17} + 2x + 1"', "[0, [1, 2], 17]", "[[17, 1], [1, -1], [0, 1]]"],
)
def test_a_file_reads_as_people_type_it(tmp_path, modulus):
    text = library_text("ss17").replace("[[17, 1], [1, -1], [0, 1]]", modulus)
    text = text.replace('"0x319961c"', '"0X0319 961C"').replace("m = 17\n", "")
    path = tmp_path / "my curve.toml"
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert curve_entries(load_curve(path)) == curve_entries(load_curve("ss17")) | {
        "name": "my curve"
    }


def test_a_curve_outside_the_usual_forms_takes_the_general_model():
    for curve in (tiny_curve(101, a1=1, a2=2, a3=3), tiny_curve(2, 5, a1=0, a2=0, a3=1, a4=1)):
        assert curve.model.name == "weierstrass"
        assert len(all_points(curve)) + 1 == curve.order


def test_a_users_model_may_have_three_coordinates(tmp_path):
    (tmp_path / "jacobi.op").write_text(INTERSECTION)
    (tmp_path / "c.toml").write_text(
        'model = "jacobi.op"\na = 3\norder = 23\ncofactor = 4\n'
        "generator = [98, 64, 21]\nfield.p = 103"
    )
    curve = load_curve(tmp_path / "c.toml")
    assert len({curve.group.multiply(k, curve.generator) for k in range(99)}) == curve.order


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-5, 120)
    | st.floats()
    | st.text("0x1^t+- .op", max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("pmaxy"), inner),
    max_leaves=4,
)
KEYS = ["name", "field", "p", "m", "modulus", "a1", "a6", "order", "cofactor", "generator", "model"]


@given(st.sampled_from(KEYS), VALUES)
def test_any_value_is_read_or_refused_cleanly(key, value):
    entries = curve_entries(tiny_curve(3, 3))
    (entries["field"] if key in entries["field"] else entries)[key] = value
    try:
        curve = read_curve(json.dumps(entries), Path("c.json"))
    except InputError as error:
        assert error.location and error.remedy
    else:
        assert curve.in_subgroup(curve.generator)


def test_the_manuals_examples_are_curve_files():
    text = (Path(__file__).parents[3] / "docs" / "curves.md").read_text()
    blocks = re.findall(r"```toml\n(.*?)```", text, re.DOTALL)
    generators = [read_curve(block, Path("c.toml")).generator for block in blocks]
    assert generators == [load_curve(name).generator for name in ("ss17", "k163", "curve25519")]


def test_a_pasted_character_that_breaks_toml_is_named(tmp_path):
    (tmp_path / "c.toml").write_text('name = "c"\norder\u00a0= 97\n', encoding="utf-8")
    with pytest.raises(InputError, match="no-break space") as caught:
        load_curve(tmp_path / "c.toml")
    assert caught.value.location.line == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "the file is empty"),
        (f"```toml\n{SMALL}```", "Markdown fence"),
        ('{"order": 7,}', "no comma after a last item"),
        ('{\n// ours\n"order": 7}', "no comments"),
    ],
)
def test_what_breaks_the_syntax_is_named(text, message):
    with pytest.raises(InputError, match=message):
        read_curve(text, Path("c.toml"))
