"""`--with batch`, on each kind of field, through the suites of `opgen check`."""

import pytest

from opgen.check.runner import Status, check
from opgen.codegen.request import Request
from opgen.library.curves import load_curve
from tests.check.edits import CURVE, edit
from tests.generated import write

ONLY = ("mul_bytes_batch",)


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("name", "language", "options"),
    [
        ("ss17", "c", {}),
        ("tiny", "rust", {"limb_bits": 32}),
        full("tiny", "c", {"profile": "small"}),
        full("k163", "rust", {"wipe": True}),
        full("b163", "c", {"algorithms": ("fixed-window",), "dispatch": True, "wipe": True}),
        full("t127-plus", "rust", {}),
        full("oef7", "c", {}),
        full("p256", "rust", {"dispatch": True}),
        full("secp256k1", "c", {}),
        full("curve25519", "c", {"algorithms": ("ladder",)}),
        full("edwards25519", "c", {}),
    ],
)
def test_batches_pass_their_suite(name, language, options, require, tmp_path, monkeypatch):
    require("gcc", "rustc")
    monkeypatch.setenv("CC", "gcc -O1 -Wall -Wextra -Wpedantic -Werror")
    curve = CURVE if name == "tiny" else load_curve(name)
    results = list(check(write(Request(curve, language, only=ONLY, **options), tmp_path)))
    assert {result.status for result in results} == {Status.PASSED}, results


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [(r" & keep\[i\]", " | 1"), full(r"first_failure == 0", "1")],
)
def test_the_suite_sees_a_wrong_answer_to_a_bad_point(pattern, replacement, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "gcc -O0")
    generated = write(Request(CURVE, only=ONLY, limb_bits=32), tmp_path)
    edit(generated, pattern, replacement)
    (result,) = check(generated)
    assert result.status is Status.FAILED and "mul_bytes_batch" in result.detail
