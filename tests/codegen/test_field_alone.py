"""`--field`: a field with no curve, and programs over it, against PARI."""

import json
import subprocess
from random import Random

import pytest

from opgen import api
from opgen.check.runner import run_suites
from opgen.check.trial import Reference
from opgen.codegen.request import read_any_request
from opgen.errors import InputError
from tests.generated import compiled, language_of

HORNER = """
program ghash(y, x1, x2, h) -> (z):
    characteristic 2
    z = (y + x1)*h^2 + x2*h
"""
NORM = """
program norm(a, b, c) -> (n, inverse):
    characteristic 3
    parameters k
    assume k = -1
    n = a^3 + k*b^3 + c^3 - a*b*c
    inverse = 1/n
"""
SIDH_PRIME = 2**33 * 3**19 - 1


def gp(field, text):
    """The integers that it prints. `E(n)` is the element that n encodes, and `N` undoes that."""
    modulus = "+".join(f"{c}*t^{e}" for e, c in field.modulus)
    script = f"""p = {field.p}; g = ffgen(Mod(1, p)*({modulus}));
    E(n) = subst(Pol(digits(n, p)), x, g) + 0*g;
    N(e) = subst(e.pol, t, p);
    {text}"""
    return list(map(int, subprocess.check_output(["gp", "-qf"], input=script, text=True).split()))


def built(tmp_path, entries, source, toolchain="quick"):
    (tmp_path / "f.json").write_text(json.dumps({"field": entries}))
    if "program" in source:
        (tmp_path / "my.op").write_text(source)
        source = str(tmp_path / "my.op")
    order = api.Order(field=str(tmp_path / "f.json"), inputs=(source,), lang=language_of(toolchain))
    return compiled(read_any_request(order), tmp_path, toolchain)


def passes_suites(code):
    return set(run_suites(code, Reference(code.manifest.subject)).samples) == set(
        code.manifest.functions
    )


def test_a_program_over_a_binary_field(tmp_path, require):
    require("gp", "rustc")
    entries = {"p": 2, "m": 128, "modulus": "x^128 + x^7 + x^2 + x + 1"}
    with built(tmp_path, entries, HORNER, "rust-debug") as code:
        field = code.manifest.subject.field
        y, x1, x2, h = given = [field.random(Random(seed)) for seed in range(4)]
        steps = f"((E({int(y)}) + E({int(x1)}))*E({int(h)}) + E({int(x2)}))*E({int(h)})"
        assert [int(code.call("ghash", *given))] == gp(field, f"N({steps})")
        assert passes_suites(code)


def test_a_program_over_a_ternary_field(tmp_path, require):
    require("gp", "gcc")
    with built(tmp_path, {"p": 3, "m": 97, "modulus": "x^97 + x^12 + 2"}, NORM) as code:
        field = code.manifest.subject.field
        given = [field.random(Random(seed)) for seed in range(3)]
        text = f"[a, b, c] = apply(E, {list(map(int, given))}); n = a^3 - b^3 + c^3 - a*b*c;"
        assert list(map(int, code.call("norm", *given))) == gp(field, f"{text}\nN(n)\nN(1/n)")


def test_an_isogeny_step_over_a_quadratic_extension(tmp_path, require):
    """PARI's isogeny reaches another model, so curves are compared by j, and points by a ratio."""
    require("gp", "gcc")
    entries = {"p": SIDH_PRIME, "m": 2, "modulus": "x^2 + 1"}
    with built(tmp_path, entries, "montgomery/xz/isogeny-2-step") as code:
        field = code.manifest.subject.field
        r, z, *xs = (field.random(Random(seed)) for seed in range(5))
        steps = [code.call("xz_isogeny_2_step", (x * z, z), (r * z, z)) for x in xs]
        u, v, w = (X / Z for (X, Z), _, _ in steps)
        a = 4 * steps[0][1] / steps[0][2] - 2
        j = 256 * (a * a - 3) ** 3 / (a * a - 4)
        text = f"""r = E({int(r)}); [F, f] = ellisogeny(ellinit([0, -r - 1/r, 0, 1, 0], g), [r, 0]);
        [u, v, w] = [subst(f[1]/f[3]^2, x, E(n)) | n <- {list(map(int, xs))}];
        N(ellinit(F, g).j)
        N((u - v)/(u - w))"""
        assert [int(j), int((u - v) / (u - w))] == gp(field, text)
        assert passes_suites(code)


def test_a_prime_field_is_vendored_checked_and_timed(tmp_path, opgen, require):
    require("gcc")
    for command in (
        ["vendor", "ecc", "--field", "2^127-1", "--only", "fe_mul"],
        ["vendor", "ecc", "--check"],
        ["check", "ecc"],
        ["bench", "ecc", "--seconds", "0.01"],
    ):
        result = opgen(*command, cwd=tmp_path)
        assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.startswith("gf127, ") and "\nfe_mul " in result.stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"field": "2^255-19", "curve": "p256"}, "both given"),
        ({"field": "2^255-18"}, "not prime"),
        ({"field": "101", "window": 3}, "`--window` needs a curve"),
        ({"field": "101", "inputs": ("binary/xz/ladder-step-textbook",)}, "another characteristic"),
        ({"field": "101", "inputs": ("shortw/jacobian/double",)}, "uses `a`, which has no value"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(InputError, match=words):
        api.generate(api.Order(**options))
