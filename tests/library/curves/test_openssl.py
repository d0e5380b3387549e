"""OpenSSL's parameter files, and generated code against OpenSSL's keys."""

import hashlib
import re
import subprocess

import pytest
from asn1crypto.keys import ECPrivateKey, PrivateKeyInfo

from opgen.algebra.encoding import decode_point
from opgen.codegen.request import Request
from opgen.errors import InputError
from opgen.library.curves import library_name, load_curve
from opgen.library.curves.writer import curve_entries
from tests.generated import compiled, multiply

EXPLICIT = "-param_enc explicit"
FORMS = ["", "-outform DER", "-text", "-text -noout", "-genkey"]
POINT_FORMS = ["-conv_form compressed", "-conv_form hybrid"]
COMPOSITE_ORDER = ("Oakley-EC2N-3", "Oakley-EC2N-4")
QUICK = ("secp112r2", "c2pnb176v1")
OTHERS = """secp128r2 secp160k1 secp160r1 secp192k1 prime192v1 secp224k1 secp224r1 prime239v3
    brainpoolP160t1 brainpoolP320r1 brainpoolP512t1 wap-wsg-idm-ecid-wtls8 SM2 sect113r1 sect131r2
    sect163r1 sect193r1 sect239k1 c2tnb191v3 c2pnb208w1 c2tnb239v2 c2pnb304w1 c2tnb431r1"""


@pytest.fixture
def openssl(require, tmp_path):
    """Runs a command in the test's folder, and returns the file that holds its output."""
    require("openssl")

    def run(command, name="out"):
        words = ["openssl", *command.split()]
        result = subprocess.run(words, capture_output=True, check=True, cwd=tmp_path)
        (tmp_path / name).write_bytes(result.stdout)
        return tmp_path / name

    return run


def numbers(curve):
    return curve_entries(curve) | {"name": "", "source": ""}


def listed(openssl):
    names = re.findall(r"^  ([\w-]+) *:", openssl("ecparam -list_curves").read_text(), re.MULTILINE)
    assert len(names) > 20
    return names


@pytest.mark.parametrize(
    "chosen", [slice(0, None, 8), pytest.param(slice(None), marks=pytest.mark.full)]
)
def test_every_listed_curve_is_read_or_refused_with_the_cause(openssl, chosen):
    for name in [*listed(openssl)[chosen], *COMPOSITE_ORDER]:
        explicit = openssl(f"ecparam -name {name} {EXPLICIT} -text", "explicit.pem")
        if name in COMPOSITE_ORDER:
            with pytest.raises(InputError, match="the order is not prime"):
                load_curve(explicit)
            continue
        curve, named = load_curve(explicit), openssl(f"ecparam -name {name}")
        if library_name(name):
            assert numbers(load_curve(named)) == numbers(load_curve(name)) == numbers(curve)
            continue
        for argument in (named, name):
            with pytest.raises(InputError, match="-param_enc explicit"):
                load_curve(argument)


@pytest.mark.parametrize("name", ["secp224r1", "SM2", "sect163k1"])
def test_every_form_gives_the_library_curve(openssl, name):
    forms = [*FORMS, *(f"{EXPLICIT} {form}" for form in FORMS + POINT_FORMS)]
    for form in [*forms, f"{EXPLICIT} -text -noout {POINT_FORMS[0]}"]:
        path = openssl(f"ecparam -name {name} {form}")
        assert numbers(load_curve(path)) == numbers(load_curve(name)), form


def test_text_reads_as_it_is_pasted(openssl):
    path = openssl(f"ecparam -name secp112r1 {EXPLICIT} -text")
    wanted, text = numbers(load_curve(path)), path.read_text()
    for lines in (["Our curve:", *text.split("\n")], [f"  {x} " for x in text.split("\n")]):
        path.write_text("\r\n".join(lines), encoding="utf-16")
        assert numbers(load_curve(path)) == wanted


@pytest.mark.parametrize(
    ("form", "old", "new", "message"),
    [
        ("-text -noout", "65:9e", "65:9f", r"out:9: error: the generator is wrong: .* not on the"),
        ("-text -noout", "1 (0x1)", "2 (0x2)", "out:14: error: the cofactor is wrong"),
        ("-text -noout", "1 (0x1)", "1 (0x2)", "decimal and hexadecimal differ"),
        ("-text -noout", "Order", "Odour", "`Order:` is missing"),
        ("", "-----END", "", "out:1: error: this PEM block is cut short"),
        ("", "MIG", "MIH", "out:1: error: these are not the parameters"),
    ],
)
def test_damage_is_named(openssl, form, old, new, message):
    path = openssl(f"ecparam -name secp112r1 {EXPLICIT} {form}")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_curve(path)


def test_no_damaged_der_gives_another_curve_or_a_traceback(openssl):
    path = openssl(f"ecparam -name sect113r1 {EXPLICIT} -no_seed -outform DER")
    good, wanted = path.read_bytes(), numbers(load_curve(path))
    for index, byte in enumerate(good):
        for damaged in (good[:index], good[:index] + bytes([byte ^ 0x82]) + good[index + 1 :]):
            path.write_bytes(damaged)
            try:
                assert numbers(load_curve(path)) == wanted
            except InputError as error:
                assert error.location and error.remedy


def test_two_curves_or_a_bare_key_are_refused(openssl):
    path = openssl("ecparam -name prime256v1", "both.pem")
    path.write_text(path.read_text() + openssl("ecparam -name secp256k1").read_text())
    with pytest.raises(InputError, match="different curves"):
        load_curve(path)
    for form in ("PEM", "DER"):
        with pytest.raises(InputError, match="-param_out"):
            load_curve(openssl(f"ecparam -name prime256v1 -genkey -noout -outform {form}"))


@pytest.mark.parametrize(
    "name", [*QUICK, *(pytest.param(name, marks=pytest.mark.full) for name in OTHERS.split())]
)
def test_generated_code_agrees_on_keys_and_shared_secrets(name, openssl, require, tmp_path):
    require("gcc")
    curve = load_curve(openssl(f"ecparam -name {name} {EXPLICIT}", "curve.pem"))
    keys = []
    for party in "ab":
        openssl(f"ecparam -name {name} -genkey -noout", party)
        stored = openssl(f"pkcs8 -topk8 -nocrypt -in {party} -outform DER").read_bytes()
        key = ECPrivateKey.load(PrivateKeyInfo.load(stored)["private_key"].contents)
        keys.append((key["private_key"].native, decode_point(curve, key["public_key"].native)))
    with compiled(Request(curve, only=("mul_bytes",)), tmp_path) as code:
        for secret, public in keys:
            assert multiply(code, secret, curve.generator) == public
        x, _ = multiply(code, keys[0][0], keys[1][1])
    if name != "SM2":  # OpenSSL has no plain key exchange on it
        openssl("pkey -in b -pubout", "peer")
        shared = openssl("pkeyutl -derive -inkey a -peerkey peer").read_bytes()
        assert int.from_bytes(shared) == int(x)


@pytest.mark.parametrize("name", ["x448", "ed448"])
def test_the_448_bit_curves_give_openssls_public_keys(name, openssl):
    size = 56 if name == "x448" else 57
    secret = openssl(f"genpkey -algorithm {name} -outform DER", "key").read_bytes()[-size:]
    public = openssl("pkey -inform DER -in key -pubout -outform DER").read_bytes()[-size:]
    secret = secret if name == "x448" else hashlib.shake_256(secret).digest(56)
    curve, scalar = load_curve(name), int.from_bytes(secret, "little") & ~3 | 1 << 447
    x, y = map(int, curve.group.multiply(scalar, curve.generator))
    assert int.from_bytes(public, "little") == (x if name == "x448" else y | x % 2 << 455)
