"""`opgen verify --curve` and `--field`."""

import json

import pytest

from opgen import api
from opgen.library.curves.lone_fields import load_field


def test_each_kernel_has_a_verdict_on_each_path_and_limb_size(opgen):
    process = opgen("verify", "--field", "2^127-1", "--json")
    assert process.returncode == 0, process.stderr
    every = json.loads(process.stdout)["results"]
    small = {(x["cpu_path"], x["verdict"]) for x in every if x["profile"] == "small"}
    assert small == {("umaal", "proved"), ("portable", "proved")}
    results = [x for x in every if x["profile"] == "fast"]
    for name, verdict in (("mul", "proved"), ("inverse", "tested"), ("inverse_chain", "proved")):
        rows = [x for x in results if x["name"] == f"fe_{name}"]
        builds = [(x["cpu_path"], x["limb_bits"]) for x in rows]
        assert builds == [("adx", 64), ("umulh", 64), ("portable", 64), ("portable", 32)]
        assert {x["verdict"] for x in rows} == {verdict}


def test_formulas_and_kernels_are_proved_in_one_run(opgen):
    process = opgen("verify", "shortw/affine/double", "--field", "oef7")
    assert process.returncode == 0, process.stderr
    assert "proved    shortw/affine/double" in process.stdout
    assert "fe_mul" in process.stdout and "fp_reduce" in process.stdout


@pytest.mark.parametrize(
    "text", ["2^255-19", "2**255 - 19", "2²⁵⁵ − 19", hex(2**255 - 19), "curve25519"]
)
def test_a_prime_is_read_as_people_write_it(text):
    assert load_field(text).size == 2**255 - 19


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.toml", "[field]\np = 3\nm = 5\nmodulus = [[5, 1], [1, 2], [0, 1]]\n"),
        ("f.toml", '\ufeffname = "mine"\r\np = 3\r\nmodulus = "t^5 - t + 1"\r\n'),
        ("f.json", '{"field": {"p": "0x3", "m": 5, "modulus": [[5, 1], [1, 2], [0, 1]]}}'),
    ],
)
def test_a_file_may_have_only_a_field(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    assert load_field(str(tmp_path / name)).modulus == ((5, 1), (1, 2), (0, 1))


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("2^255-17", "is not prime"),
        ("2^233", "a curve file"),
        ("-7", "is not prime"),
        ("2^99999-1", "at most 2\\^2048"),
        ("2^2203-1", "at most 2\\^2048"),
        ("25", "write 0x before it"),
        ("7/2", "is no integer"),
        ("p265", "is no integer"),
        ("missing.toml", "cannot read it"),
    ],
)
def test_a_bad_field_is_explained(field, message):
    with pytest.raises(api.InputError, match=message):
        load_field(field)


@pytest.mark.parametrize(
    ("arguments", "cause"), [((), "nothing to prove"), (("--curve=p256", "--field=7"), "not both")]
)
def test_bad_arguments_are_explained(arguments, cause, opgen):
    process = opgen("verify", *arguments)
    assert process.returncode == 2 and cause in process.stderr
