import json
import shlex
import shutil
from dataclasses import replace

import pytest

from opgen.codegen.prices import cost_model
from opgen.dsl.identities import load_identities
from opgen.errors import CheckError, InputError
from opgen.ir.cost import CostModel, cost_as_written, cost_of
from opgen.library import format_op, library
from opgen.library.curves import load_curve
from opgen.library.inputs import load_formula
from opgen.report.search import explain, new_assumptions
from opgen.search import optimize as driver
from opgen.search.exceptions import same_up_to_constants
from opgen.search.front import measures_of
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget
from opgen.verify import verify

EFD = CostModel.parse("efd")
DOUBLE = "shortw/jacobian/double"
NO_SEARCH = frozenset({"walk", "polish", "squares"})


def test_the_result_is_never_dearer_than_the_input():
    formula = library().formula("montgomery/xz/ladder-step")
    result = optimize(formula, EFD, Options(Budget(moves=200)))
    assert result.price <= EFD.price(cost_of(formula)) and result.after.is_proved


def test_the_user_hears_when_the_walk_skips_a_formula(monkeypatch):
    monkeypatch.setattr("opgen.search.walk.samples.fingerprint_fields", lambda _: [])
    start = library().formula("montgomery/xz/double")
    result = optimize(start, CostModel.parse(), Options(Budget(100)))
    assert any("the walk gave nothing: no inputs" in line for line in explain(result))


def test_a_unified_formula_stays_so_even_if_it_does_not_say_so():
    formula = replace(library().formula("edwards/projective/add-textbook"), properties=frozenset())
    result = optimize(formula, EFD, Options(Budget(moves=50_000), target=10.8))
    assert result.price <= 10.8 and result.after.is_unified
    assert same_up_to_constants(formula, result.formula)


@pytest.mark.full
def test_a_rescaled_result_says_where_it_may_fail():
    formula = library().formula("edwards/projective/double-textbook")
    result = optimize(formula, EFD, Options(Budget(moves=100_000), target=6.2))
    assert result.price <= 6.2
    assert any("the result is rescaled; it may fail where" in line for line in explain(result))


def test_a_curve_s_parameters_are_used_and_stated():
    options = Options(Budget(moves=50_000), target=7.0, curve=load_curve("p256"))
    result = optimize(library().formula(DOUBLE), EFD, options)
    assert result.price <= 7.0 and new_assumptions(result) == ["a = -3"]


def test_a_curve_sets_the_prices_that_the_user_leaves_open():
    formula, short, long = library().formula(DOUBLE), load_curve("curve25519"), load_curve("p256")
    assert cost_model("", formula, short)["D"] < cost_model("", formula, long)["D"]
    assert cost_model("D=0.7", formula, short)["D"] == 0.7


def test_only_what_the_proof_needs_is_assumed():
    options = Options(curve=load_curve("secp256k1"), without=NO_SEARCH)
    assert new_assumptions(optimize(library().formula(DOUBLE), EFD, options)) == ["a = 0"]


def test_a_wrong_find_is_never_returned(monkeypatch):
    formula = library().formula(DOUBLE)
    wrong = replace(formula, program=library().formula(f"{DOUBLE}-halved-a-0").program)
    monkeypatch.setattr(driver, "walk", lambda *_, **__: (x for x in [wrong]))
    assert optimize(formula, EFD, Options(without=frozenset({"polish"}))).price == 7.4


def test_an_interrupt_returns_the_best_so_far():
    def interrupt(status):
        if "moves" in status:
            raise KeyboardInterrupt

    result = optimize(library().formula(DOUBLE), EFD, Options(Budget(seconds=600)), interrupt)
    assert result.was_interrupted and result.price == 7.4


def test_no_member_of_the_front_matches_another():
    options = Options(Budget(moves=500), whole_front=True)
    front = optimize(library().formula(DOUBLE), EFD, options).front
    counts = list(map(measures_of, front))
    assert len(front) > 1 and all(verify(formula, cases=False).is_proved for formula in front)
    assert not any(all(map(int.__le__, x, y)) for x in counts for y in counts if x is not y)


def identities(tmp_path, text):
    (tmp_path / "mine.op").write_text(text)
    return Options(without=NO_SEARCH, identities=load_identities(tmp_path / "mine.op"))


def test_a_user_s_identity_is_a_move(tmp_path):
    formula = library().formula(DOUBLE)
    options = identities(tmp_path, "identity trade:\n    2*u*v = (u + v)^2 - u^2 - v^2\n")
    assert optimize(formula, EFD, Options(without=NO_SEARCH)).price == 7.8
    assert optimize(formula, EFD, options).price == 7.4


def test_an_identity_is_proved_in_the_formula_s_characteristic(tmp_path):
    formula, dream = library().formula(DOUBLE), "identity dream:\n    (u + v)^2 = u^2 + v^2\n"
    with pytest.raises(CheckError, match=r"mine.op:2.*`dream` is false in large characteristic"):
        optimize(formula, EFD, identities(tmp_path, dream))
    assert optimize(formula, EFD, identities(tmp_path, dream + "    characteristic 2")).price == 7.8


@pytest.mark.parametrize(
    "text, cause",
    [("use shortw", "no identity"), ("identity x:", "no equation"), ("identity x:\n 1 = 1", "0 n")],
)
def test_bad_identity_files(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        identities(tmp_path, text)


@pytest.mark.full
def test_the_output_explains_and_repeats_itself(opgen, tmp_path):
    run = opgen("optimize", DOUBLE, "--cost", "efd", "--moves", 100, "-o", "out.op", cwd=tmp_path)
    text = (tmp_path / "out.op").read_text()
    assert run.returncode == 0 and not run.stdout
    assert "# before: 3M + 6S" in text and "# saved:  0.4M, by -2M +2S" in text
    assert verify(load_formula(tmp_path / "out.op")).is_proved
    command = next(line for line in text.splitlines() if line.startswith("# command: "))
    assert opgen(*shlex.split(command)[3:]).stdout == text


def test_json(opgen):
    run = opgen("optimize", DOUBLE, "--cost", "efd", "--target", 7.4, "--json")
    (result,) = json.loads(run.stdout)["results"]
    assert (result["before"]["price"], result["after"]["price"]) == (7.8, 7.4)
    assert result["front"] and "claim P3 = 2*P1" in result["after"]["formula"]


def test_efd_output_stands_beside_its_input(opgen, reference, tmp_path):
    shutil.copytree(reference / "efd/g1p/data/edwards", tmp_path / "g1p/data/edwards")
    folder = tmp_path / "g1p/data/edwards/projective/doubling"
    flags = "--moves", 0, "--cost", "small-constants", "--format", "efd", "-o", folder / "found"
    assert opgen("optimize", folder / "dbl-2007-bl-2", *flags).returncode == 0
    found = load_formula(folder / "found")
    assert "\nparameter " in (folder / "found").read_text() and verify(found).is_proved
    assert all(cost_as_written(found)[kind] == cost_of(found)[kind] for kind in "MSD")


def test_a_wrong_input_exits_1_and_writes_nothing(opgen, tmp_path):
    text = format_op([library().formula(DOUBLE)]).replace("claim P3 = 2*P1", "claim P3 = 3*P1")
    (tmp_path / "wrong.op").write_text(text)
    run = opgen("optimize", "wrong.op", "-o", "out.op", cwd=tmp_path)
    assert run.returncode == 1 and "refuted" in run.stderr and not (tmp_path / "out.op").exists()


@pytest.mark.every(2)
@pytest.mark.parametrize(
    "flags, message",
    [
        ("--moves 1 --seconds 1", "choose one budget"),
        ("--without sqares", "did you mean `squares`"),
        ("--curve b233", "b233 is not one"),
        ("--front --format efd", "holds one formula"),
    ],
)
def test_bad_options_exit_2(opgen, flags, message):
    run = opgen("optimize", DOUBLE, *flags.split())
    assert run.returncode == 2 and message in run.stderr
