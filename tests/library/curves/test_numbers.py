"""Numbers and keys as standards and papers print them."""

from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opgen.errors import InputError
from opgen.library.curves import load_curve
from opgen.library.curves.numbers import read_number
from opgen.library.curves.reader import read_curve
from opgen.library.curves.writer import curve_entries

P256 = 2**256 - 2**224 + 2**192 + 2**96 - 1
K163 = """
p = 2
f = "x^{163} + x^7 + x^6 + x^3 + 1"
a = "00 00000000 00000000 00000000 00000000 00000001"
b = "00 00000000 00000000 00000000 00000000 00000001"
G = "0302FE 13C0537B BC11ACAA 07D793DE 4E6D5E5C 94EEE8"
n = "04 00000000 00000000 00020108 A2E0CC0D 99F8A5EF"
h = "02"
"""
# Of 10^4 + 7 elements and 16 * 631 points.
SMALL = 'p = 10007\na = 1\nb = {b}\nn = {n}\nh = {h}\nG = "auto"'


def numbers(curve):
    return curve_entries(curve) | {"name": "", "source": ""}


@pytest.mark.parametrize(
    "text",
    [
        "FFFFFFFF 00000001 00000000 00000000 00000000 FFFFFFFF\n FFFFFFFF FFFFFFFF",
        "00:" + P256.to_bytes(32).hex(":"),
        "2^224*(2^32 - 1) + 2^192 + 2^96 - 1",
        "2^{224}(2^{32} − 1) + 2^{192} + 2^{96} – 1.",
        r"$2^{224} \cdot \left(2^{32}-1\right) + 2^{192}\, + 2^{96} - 1$",
        "2²⁵⁶ − 2²²⁴ + 2¹⁹² + 2⁹⁶ − 1",
        "2**256 - 0xFFFFFFFF × 2**192 + 2**96 - 1",
        f"{P256:,}",
        f"{P256:_}".replace("_", "\u00a0"),
        "(2p + 6)/2 - 3",
    ],
)
def test_one_prime_in_many_spellings(text):
    assert read_number(text, P256) == P256


@pytest.mark.parametrize("text", ["", "1.5", "1,5", "p", "2^(1/2)", "1/0", "0x", "1//2", "(1", "x"])
def test_what_is_no_number(text):
    assert read_number(text) is None


@given(st.text("019afxp()^*/+-{} ,²", max_size=14))
def test_any_text_is_settled_at_once(text):
    try:
        assert isinstance(read_number(text, 7), Fraction | None)
    except OverflowError:
        assert "^" in text or "**" in text.replace(" ", "") or "²" in text


def test_sec_2s_keys_and_compressed_generator():
    assert numbers(read_curve(K163, Path("c.toml"))) == numbers(load_curve("k163"))


def test_decimal_and_hexadecimal_mix_as_in_fips_186():
    curve = load_curve("p256")
    x, y, b = (int(v).to_bytes(32).hex(" ", 4) for v in (*curve.generator, curve.parameters["b"]))
    text = f'p = "{P256}"\nn = "{curve.order}"\na = "p - 3"\nb = "{b}"\nh = 1\n'
    for generator in (f'Gx = "{x}"\nGy = "{y}"', f'G = "04 {x} {y}"'):
        assert numbers(read_curve(text + generator, Path("c.toml"))) == numbers(curve)


def test_an_element_may_be_a_quotient():
    entries = curve_entries(load_curve("edwards25519"))
    text = 'model = "twisted-edwards"\na = -1\nd = "-121665/121666"\np = "2^255 - 19"\nh = "auto"\n'
    text += f'n = "{entries["order"]}"\nG = ["{entries["generator"][0]}", "4/5"]'
    assert numbers(read_curve(text, Path("c.toml"))) == numbers(load_curve("edwards25519"))


def test_digits_that_are_right_only_in_hexadecimal_are_refused_as_ambiguous():
    assert read_curve(SMALL.format(b='"149"', n='"631"', h='"16"'), Path("c.toml")).cofactor == 16
    for n, h, line in [('"631"', '"10"', 5), ('"02 77"', 16, 4), ('"277"', '"10"', 3)]:
        b = '"149"' if line > 3 else '"95"'
        with pytest.raises(InputError, match=f"c.toml:{line}: .* could be decimal or hexadecimal"):
            read_curve(SMALL.format(b=b, n=n, h=h), Path("c.toml"))
    with pytest.raises(InputError, match="`n` was read as decimal"):
        read_curve(SMALL.format(b=149, n='"02 78"', h=16), Path("c.toml"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('h = "02"', 'h = "04"', "c.toml:8: error: the cofactor is wrong"),
        ('h = "02"', "h = 2\ncofactor = 2", "`h` and `cofactor` are one key"),
        ("p = 2", "p = 2\na6 = 1", "`b` and `a6` are one key"),
        ("94EEE8", "94EE", "c.toml:6: error: the generator is wrong: 21 bytes"),
    ],
)
def test_faults_under_sec_2s_keys(old, new, message):
    with pytest.raises(InputError, match=message):
        read_curve(K163.replace(old, new), Path("c.toml"))


def test_a_is_ambiguous_in_characteristic_3():
    with pytest.raises(InputError, match="coefficient of x\\^2 or of x"):
        read_curve('p = 3\nf = "t^3 - t + 1"\na = 1\nb = 1', Path("c.toml"))
