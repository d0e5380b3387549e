"""The kernels of `--profile small` are proved for any modulus, and faulty ones are not."""

import shutil

import pytest

from opgen.algebra.fields import finite_field
from opgen.kernels import small
from opgen.kernels.family import FieldOptions
from opgen.kernels.proofs.prover import Prover
from opgen.library.curves import load_curve
from tests.kernels.harness import CompiledField

DENSE = [(e, 1) for e in range(36, -1, -1)]  # 2 generates the units modulo 37
FIELDS = {
    "a cube in the square root": lambda: finite_field(61),
    "one word": lambda: finite_field(2**32 - 5),
    "written out": lambda: finite_field(2**96 - 17),
    "dense binary": lambda: finite_field(2, 36, DENSE),
    "whole ternary word": lambda: finite_field(3, 32),
    "extension": lambda: finite_field(2**61 - 1, 3),
}
MORE = {
    "five": lambda: finite_field(5),
    "many roots of unity": lambda: finite_field(2**64 - 2**32 + 1),
    "rolled": lambda: finite_field(2**521 - 1),
    "two": lambda: finite_field(2),
    "three": lambda: finite_field(3),
    "whole binary words": lambda: finite_field(2, 64),
    "degree 33": lambda: finite_field(3, 33),
    "degree 2": lambda: finite_field(7, 2),
    "brainpool": lambda: load_curve("brainpoolp256r1").field,
}
CASES = [*FIELDS, *(pytest.param(name, marks=pytest.mark.full) for name in MORE)]


@pytest.mark.parametrize("name", CASES)
def test_every_kernel_is_proved(name):
    runtime = small.runtime((FIELDS | MORE)[name]())
    for path in runtime.paths:
        findings = Prover(runtime.kernels(path)).all_kernels()
        assert [x for x in findings if x.verdict != "proved"] == []


@pytest.mark.full
@pytest.mark.parametrize("name", [*FIELDS, *MORE])
def test_compiled_kernels_agree_with_the_reference(name, require, tmp_path):
    require("gcc")
    field, options = (FIELDS | MORE)[name](), FieldOptions(is_small=True)
    with CompiledField(field, "portable", "sanitizers", tmp_path, options) as compiled:
        compiled.check_against_reference()


@pytest.mark.parametrize(
    ("name", "file", "old", "new"),
    [
        ("written out", "prime", "umaal(upper, 1, carry, top)", "umaal(upper, 1, carry, 0)"),
        ("written out", "prime", "lambda i: ~P[i], 1,", "lambda i: ~P[i], 0,"),
        ("dense binary", "binary", "ceil_div(M - 1, FOLDED)", "ceil_div(M - 2, FOLDED)"),
        ("whole ternary word", "ternary", "word -= top", "word += top"),
        ("extension", "extension", "+ moved * FACTORS", "- moved * FACTORS"),
    ],
)
def test_a_faulty_product_is_not_proved(name, file, old, new, tmp_path, monkeypatch):
    folder = shutil.copytree(small._FOLDER, tmp_path / "kernels")
    monkeypatch.setattr(small, "_FOLDER", folder)
    source = folder / file / "small.low"
    assert old in source.read_text()
    source.write_text(source.read_text().replace(old, new))
    runtime = small.runtime(FIELDS[name]())
    F = runtime.kernels(runtime.paths[0])
    (contract,) = (x for x in F.contracts if x.role == "mul")
    assert Prover(F, search=20000).finding(contract, F.function(contract)).verdict != "proved"
