"""`opgen check` passes right code, and fails wrong code."""

import json
import re

import pytest

from opgen.check import process
from opgen.check.outputs import find_outputs
from opgen.check.runner import Status, check
from opgen.codegen.request import Request
from opgen.errors import CheckError, InputError
from tests.check.edits import CURVE, edit, opening
from tests.generated import write


def test_the_command_finds_every_output_and_times_it(tiny, opgen, require, tmp_path):
    require("rustc")
    write(Request(CURVE, "rust", only=("mul_bytes",), limb_bits=32), tmp_path / "crate/src")
    (tmp_path / "host.c").write_bytes(b"/* \xff is no UTF-8 */")
    tiny.source.write_bytes(tiny.source.read_bytes().replace(b"\n", b"\r\n"))
    result = opgen("check", tmp_path)
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("values passed") == 2 and "no test" not in result.stdout
    assert "calls of 1 function;" in result.stdout
    assert re.search(r"tiny_mul_bytes takes [\d.]+ µs", result.stdout)


def test_the_command_exits_1_on_a_failure(tiny, opgen, tmp_path):
    edit(tiny, opening("fe_neg"), r"\1 syntax error")
    result = opgen("check", tmp_path, "--json")
    (entry,) = json.loads(result.stdout)["results"]
    assert result.returncode == 1 and "does not compile" in entry["detail"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "symptom"),
    [
        (opening("fe_inverse"), r"\1 *out = *a; return;", "`fe_inverse` is wrong"),
        (opening("point_add"), r"\1 tiny_formula_add(out, P, Q); return;", "is wrong"),
        (opening("mul_bytes"), r"\1 if (!scalar[0]) return 0;", "`mul_bytes` is wrong"),
        (opening("mul_bytes"), r"\1 out[0] = 4;", "when its arguments alias"),
        (opening("decode"), r"\1 if (data[0] == 5) return 1;", "without zeroing"),
        (opening("is_a_multiple").replace(r"\w+", r"static \w+"), r"\1 return 1;", "NotInSubgroup"),
        (r"(tiny_GENERATOR =[\s{]+)", r"\1 1 ^ ", "`GENERATOR` is not"),
        (opening("encode"), r"\1 __builtin_trap();", "the program stopped in `encode`"),
    ],
)
def test_an_edit_that_changes_an_answer_fails(tiny, pattern, replacement, symptom):
    edit(tiny, pattern, replacement)
    (result,) = check(tiny)
    assert result.status is Status.FAILED and symptom in result.detail


def test_what_is_missing_is_named(tiny, tmp_path, monkeypatch):
    monkeypatch.delenv("CC")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="C compiler is not installed"):
        list(check(tiny))
    with pytest.raises(InputError, match="`rustc` is not installed"):
        list(check(write(Request(CURVE, "rust"), tmp_path)))
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no generated code"):
        find_outputs(tmp_path / "empty")


def test_a_damaged_output_is_not_passed_over(tiny, tmp_path):
    write(Request(CURVE, prefix="whole"), tmp_path)
    edit(tiny, r'"prefix":"t', '"prefix":"T')
    for text in (tiny.source.read_text(), "int main(void);"):
        tiny.source.write_text(text)
        with pytest.raises(CheckError, match="manifest at its end is missing or damaged"):
            find_outputs(tmp_path)
    tiny.source.unlink()
    with pytest.raises(CheckError, match=r"tiny\.c is missing"):
        find_outputs(tmp_path)


def test_a_hang_fails(tiny, monkeypatch):
    monkeypatch.setattr(process, "PATIENCE_SECONDS", 0.5)
    edit(tiny, opening("decode"), r"\1 for (;;) {}")
    (result,) = check(tiny)
    assert result.status is Status.FAILED and "`decode` did not return in 0.5 s" in result.detail
