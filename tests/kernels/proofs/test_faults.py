"""Wrong kernels are never proved, and their verdicts lead to the fault."""

import re
import shutil
from pathlib import Path
from random import Random

import pytest

from benchmarks.proofs import moduli, mutants
from opgen import api
from opgen.algebra.fields import finite_field
from opgen.api.commands.generate import generate_into
from opgen.kernels import prime
from opgen.kernels.proofs.prover import Prover
from opgen.kernels.runtime import runtime_for
from opgen.library.curves import load_curve
from opgen.low import PORTABLE, link
from opgen.low.storage import from_stored, to_stored
from opgen.progress import silent
from tests.low.harness import Compiled

SECOND_FOLD = "    return below_p(add_words(folded, word_product(layout.gap, excess), N + 1))"
SHORT_FOLD = """    lowest = add_words(folded, word_product(layout.gap, excess), 2)
    return below_p([*lowest, *resized(folded, N - 1, 2)])"""


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Changes a copy of a file of the kernels of GF(p)."""
    folder = shutil.copytree(Path(prime.__file__).parent, tmp_path / "prime")
    monkeypatch.setattr(prime, "_FOLDER", folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def change(name, old, new):
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))

    return change


def kernel(field, role):
    F = runtime_for(field).kernels(PORTABLE)
    (contract,) = (x for x in F.contracts if x.role == role)
    return F, contract, F.function(contract)


def test_a_carry_that_is_rarely_dropped_is_refuted_with_an_input(edit, require, tmp_path):
    require("gcc")
    edit("mersenne.low", SECOND_FOLD, SHORT_FOLD)
    field = load_curve("secp256k1").field
    F, contract, function = kernel(field, "mul")
    found = Prover(F).finding(contract, function)
    assert found.verdict == "refuted"
    assert any("lowest = add_words" in line.text for line in found.trace), found.explanation()

    a, b = found.counterexample
    with Compiled({PORTABLE: link({"mul": function})}, PORTABLE, "gcc", tmp_path) as program:

        def product(*operands):
            words = program.call("mul", *(from_stored(F.Element, x) for x in operands))
            return to_stored(F.Element, words)

        assert max(a, b) < field.p and product(a, b) != a * b % field.p
        x, y = (Random(seed).randrange(field.p) for seed in (1, 2))
        assert product(x, y) == x * y % field.p


def test_a_fault_that_no_search_finds_is_undecided_at_its_line(edit):
    trap = (
        "    trap = ((a.words[0] - 0x123456789ABCDEF) | (0x123456789ABCDEF - a.words[0])) >> 63\n"
    )
    edit(
        "field.low",
        "    return u32(to_integer(a)[0] & 1)",
        f"{trap}    return u32(a.words[0] & trap)",
    )
    F, contract, function = kernel(finite_field(2**127 - 1), "parity")
    found = Prover(F, search=10_000).finding(contract, function)
    assert found.verdict == "undecided" and found.counterexample is None
    assert Path(found.trace[0].path).name == "field.low" and "& trap" in found.trace[0].text


def test_proofs_are_kept_by_content(edit, tmp_path, monkeypatch):
    field, proofs = load_curve("secp256k1").field, []
    prove = Prover._prove
    monkeypatch.setattr(Prover, "_prove", lambda *given: proofs.append(given) or prove(*given))

    def verdict(cache=tmp_path / "cache"):
        proofs.clear()
        F, contract, function = kernel(field, "reduce")
        return Prover(F, cache).finding(contract, function).verdict, len(proofs)

    assert verdict() == ("proved", 1)
    edit("mersenne.low", "    spare =", '    "A remark."\n    spare =')
    edit("mersenne.low", "excess", "overflow")
    assert verdict() == ("proved", 1)  # the remark is a statement of its own
    edit("mersenne.low", "A remark", "Another remark")
    edit("mersenne.low", "overflow", "excess")
    assert verdict() == ("proved", 0)
    for file in (tmp_path / "cache" / "proofs").iterdir():
        file.write_bytes(b"prov\xff")
    assert verdict() == ("proved", 1)
    (tmp_path / "file").touch()
    assert verdict(tmp_path / "file") == ("proved", 1)
    edit("words.low", "add_carry(a[i], b[i], carry)", "add_carry(a[i], b[i], 0)")
    assert verdict() == verdict() == ("refuted", 1)


@pytest.mark.parametrize("seed", range(len(moduli.SHAPES)))
def test_a_drawn_field_is_proved_and_no_wrong_mutant_of_it(seed):
    rng, (_, field) = Random(seed), moduli.draw(1300 + seed, scale=0.15)
    _, F = rng.choice(list(moduli.builds(field)))
    assert [x for x in Prover(F, search=0).all_kernels() if x.verdict != "proved"] == []
    trials = [mutants.trial(F, rng) for _ in range(3)]
    assert not [trial for trial in trials if trial.is_falsely_proved]


def test_generate_refuses_a_wrong_kernel_and_writes_nothing(edit, tmp_path):
    edit("mersenne.low", SECOND_FOLD, SHORT_FOLD)
    order = api.Order("secp256k1", only=("fe_mul",))
    with pytest.raises(api.CheckError, match=r"(?s)`fe_reduce` is wrong.*operands.*mersenne.low"):
        generate_into(tmp_path / "out", order, silent)
    assert not (tmp_path / "out").exists()


def test_the_header_says_what_is_proved_whatever_the_cache_holds(tmp_path, monkeypatch):
    def evidence(**options):
        order = api.Order("secp256k1", only=("fe_inverse", "fe_mul", "scalar_mul"), **options)
        header = " ".join(api.generate(order)["secp256k1.h"].replace("\n *", " ").split())
        return re.search("Proved for (.*) Tested, (.*) Trusted: (.*?instructions)", header).groups()

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    proved, tested, trusted = evidence()
    assert "fe_mul," in proved and "mod_n_mul," in proved and "fe_sqrt" not in proved
    assert "fe_inverse" in tested and "fe_inverse" not in proved and "compiler" in trusted
    assert list(tmp_path.glob("opgen/proofs/*")) and evidence() == (proved, tested, trusted)
    proved, tested, _ = evidence(inversion="chain")
    assert "fe_inverse" in proved and "fe_inverse" not in tested
