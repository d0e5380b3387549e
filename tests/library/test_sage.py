"""`--format sage`. Sage is too large for CI, so a stand-in runs the part that tests samples."""

import math
import shutil
import subprocess
from itertools import combinations

import flint
import pytest

from opgen import api
from opgen.errors import InputError

KEYWORDS = """use shortw
formula keywords on affine:
    claim P3 = 2*P1
    lambda = (3*x1^2 + a)/y1*(1/2)
    run = lambda^2
    x3 = run - 2*x1
    y3 = lambda*(x1 - x3) - y1
"""


class PrimeField:
    def __init__(self, p):
        self.ring = flint.fmpz_mod_ctx(p)

    def __call__(self, x):
        return self.ring(int(x))

    def fraction_field(self):
        return self

    def degree(self):
        return 1


def script(name):
    formula = api.parse_formulas(KEYWORDS)[0] if name == "keywords" else api.load_formula(name)
    return api.convert([formula], "sage")


def with_a_fault(text):
    """The formula's last step is off by one."""
    *_, steps, claims = (
        text.partition("\n\n\nsamples = ")[0].partition("\n\n\nprove(")[0].split("\n\n")
    )
    return text.replace(f"{steps}\n\n{claims}", f"{steps} + 1\n\n{claims}")


def try_without_sage(text):
    names = {"GF": PrimeField, "Combinations": combinations, "gcd": math.gcd}
    exec(text.partition("\nprove(")[0].replace("^", "**"), names)


@pytest.mark.parametrize(
    "name",
    ["keywords", "shortw/jacobian/double", "montgomery/xz/ladder-step", "double-and-tangent"],
)
def test_the_samples_pass_and_a_fault_fails(name, capsys):
    text = script(name if "/" in name or name == "keywords" else f"shortw/projective/{name}")
    try_without_sage(text)
    assert "tested on 3 inputs" in capsys.readouterr().out
    with pytest.raises(AssertionError, match="fails on"):
        try_without_sage(with_a_fault(text))


def test_an_isogeny_is_refused():
    with pytest.raises(InputError, match="is an isogeny"):
        script("montgomery/xz/isogeny-2-image")


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("sage"), reason="sage is not installed")
@pytest.mark.parametrize(
    ("name", "last_word"),
    [
        ("keywords", "proved"),
        ("binary/xz/ladder-step", "proved"),
        ("binary/affine/halve", "inputs"),
        ("fp12/compressed-square", "proved"),
        ("gf3-6/mul-interpolation", "proved"),
    ],
)
def test_in_sage(name, last_word, tmp_path):
    def run(text):
        (tmp_path / "f.sage").write_text(text)
        return subprocess.run(["sage", "f.sage"], cwd=tmp_path, capture_output=True, text=True)

    text = script(name)
    assert run(text).stdout.split()[-1] == last_word
    faulty = with_a_fault(text)
    assert "AssertionError" in run(faulty).stderr
    if "\nprove(" in text:
        assert "is not proved" in run(faulty.replace("\ntest(", "\nprint(")).stderr
