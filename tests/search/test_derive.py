import json
import shutil

import pytest

from opgen.errors import InputError, UndecidedError
from opgen.ir.cost import CostModel, cost_of
from opgen.library.inputs import load_claims, load_formula
from opgen.search.derive import derive
from opgen.search.laws.starts import starting_formulas
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget
from opgen.verify import verify
from tests.own_models import INTERSECTION

full = pytest.mark.full

EDWARDS = """
use twisted-edwards
coordinates cached (U, V, W, Z):
    x = (U - V)/Z
    y = (U + V)/Z
    x*y = W/(d*Z)
coordinates completed (X, Z, Y, T):
    x = X/Z
    y = Y/T
"""
XYZZ = """
use shortw
coordinates xyzz (X, Y, ZZ, ZZZ):
    x = X/ZZ
    y = Y/ZZZ
    ZZ^3 = ZZZ^2
"""
TO_SHORTW = """
use montgomery
map shift on montgomery to shortw:
    where a = (3 - a^2)/(3*b^2), b = (2*a^3 - 9*a)/(27*b^3)
    image ((3*x + a)/(3*b), y/b)
"""
LADDER = "given P1 = P3 - P2; claim P4 = 2*P2; claim P5 = P2 + P3"


@pytest.fixture
def claim(tmp_path):
    def read(header, coordinates, lines):
        body = "".join(f"    {line.strip()}\n" for line in lines.split(";"))
        path = tmp_path / "claim.op"
        path.write_text(f"{header}\nformula wanted on {coordinates}:\n{body}")
        return load_claims(path)[0]

    return read


def prices(formula):
    return CostModel.parse("efd", formula.characteristic)


def derived(formula, target, moves=30_000):
    return derive(formula, prices(formula), Options(Budget(moves), target=target))


# Each target is the published cost, or else that of the textbook's formula.
@pytest.mark.parametrize(
    ("header", "coordinates", "lines", "target"),
    [
        ("use twisted-edwards", "extended", "claim P3 = P1 + P2; assume a = -1", 8),
        ("use montgomery", "xz", "given P1 = P3 - P2; claim P5 = P2 + P3", 5.6),
        ("use binary", "lopez-dahab", "claim 2*P1 = P3", 4),
        ("use supersingular", "modified", "claim P3 = 3*P1", 0.4),
        ("use supersingular", "jacobian", "claim P3 = tau(P1)", 0.15),
        ("use shortw", "jacobian", "claim P3 = P1; P3 in affine", 103.8),
        ("use shortw", "jacobian", "claim P3 = P1; claim Z3 = 1", 103.8),
        (EDWARDS, "extended", "claim P3 = P1; P1 in completed", 4),
        *(
            pytest.param(*row, marks=full)
            for row in [
                ("use binary", "xz", f"{LADDER}; assume Z1 = 1", 5.8),
                ("use shortw", "jacobian", "claim P3 = P1 + P2; P2 in affine", 10.2),
                ("use shortw", "jacobian", "claim P3 = P1 + P2; assume Z2 = Z1", 6.6),
                ("use shortw", "jacobian", "claim P3 = 4*P1", 14.8),
                ("use shortw", "jacobian", "claim P3 = 2*P1 + P2; assume Z2 = 1", 17.6),
                ("use shortw", "affine", "claim P3 = P1 + P2", 102.8),
                ("use binary", "affine", "claim P3 = 2*P1", 102.4),
                ("use ternary", "scaled", "claim P3 = 2*P1", 3.1),
                ("use edwards", "projective", "claim P3 = P1 + P2; assume Z2 = 1", 9),
                ("use supersingular", "projective", "claim P3 = P1 + mu*tau(P1)", 10.1),
                ("use montgomery", "xz", "claim P3 = 3*P1", 11),
                ("use montgomery", "xz", "claim P3 = 5*P1", 16),
                (XYZZ, "xyzz", "claim P3 = P1 + P2; assume ZZ2 = 1; assume ZZZ2 = 1", 9.6),
                (EDWARDS, "extended", "claim P3 = P1 + P2; P2 in cached; assume a = -1", 8),
                (EDWARDS, "projective", "claim P3 = 2*P1; P3 in completed", 3.2),
                (INTERSECTION, "projective", "claim P3 = 2*P1", 6.2),
                (INTERSECTION, "projective", "claim P3 = P1 + P2", 14.6),
                (TO_SHORTW, "projective", "claim P3 = shift(P1); P3 in shortw/jacobian", 2.8),
            ]
        ),
    ],
    ids=lambda value: str(value).split("\n")[-1],
)
def test_a_claim_alone_reaches_the_known_cost(claim, header, coordinates, lines, target):
    result = derived(claim(header, coordinates, lines), target)
    assert result.price <= target and verify(result.formula).is_proved


@pytest.mark.parametrize(
    ("header", "coordinates", "kind", "target"),
    [
        ("use twisted-edwards", "extended", "unified", 9),
        pytest.param("use shortw", "projective", "unified", 18, marks=full),
        pytest.param("use shortw", "projective", "complete", 18, marks=full),
    ],
)
def test_a_claimed_property_is_kept(claim, header, coordinates, kind, target):
    result = derived(claim(header, coordinates, f"claim P3 = P1 + P2; claim {kind}"), target)
    assert result.price <= target and kind in result.formula.properties
    assert verify(result.formula).is_unified


def test_every_start_is_right_and_the_program_is_not_read(claim):
    bare = claim("use hessian", "projective", "claim P3 = P1 + P2")
    starts = starting_formulas(bare, prices(bare), moves=1500)
    assert len(starts) == 5 and all(verify(x, cases=False).is_proved for x in starts)
    again = starting_formulas(starts[-1], prices(bare), moves=1500)
    assert [x.program for x in again] == [x.program for x in starts]


def test_a_mixed_addition_also_starts_from_laws_with_a_shared_scale(claim):
    bare = claim("use edwards", "projective", "claim P3 = P1 + P2; assume Z2 = 1")
    starts = starting_formulas(bare, prices(bare), moves=900)
    assert len(starts) == 3 + 1 and all(verify(x, cases=False).is_proved for x in starts)


@full
def test_allowing_exceptions_leads_to_another_law(claim):
    unified = claim("use shortw", "projective", "claim P3 = P1 + P2; claim unified")
    start = derived(unified, None, moves=0).original
    options = Options(Budget(30_000), target=13.6, allow_exceptions=True)
    assert optimize(start, prices(start), options).price <= 13.6


@pytest.mark.parametrize(
    ("header", "coordinates", "lines", "error", "words"),
    [
        ("use binary", "affine", "claim 2*P3 = P1", InputError, "sum of points"),
        ("use montgomery", "xz", "claim P3 = P1 + P2", UndecidedError, "determine the result"),
        ("use shortw", "jacobian", "claim P3 = 2*P1; assume a = a + 1", InputError, "assumptions"),
    ],
)
def test_what_cannot_be_derived_is_refused(claim, header, coordinates, lines, error, words):
    with pytest.raises(error, match=words):
        derived(claim(header, coordinates, lines), None)


def test_the_command_writes_a_file_that_verifies(opgen, tmp_path):
    path = tmp_path / "claim.op"
    path.write_text("use montgomery\nformula double on xz:\n    claim P3 = 2*P1\n")
    refused = opgen("verify", path)
    assert refused.returncode == 2 and "opgen derive" in refused.stdout + refused.stderr
    run = opgen("derive", path, "--cost", "efd", "--target", "3.6", "-o", tmp_path / "found.op")
    assert run.returncode == 0
    found = load_formula(tmp_path / "found.op")
    assert (cost_of(found)["M"], cost_of(found)["S"]) == (2, 2) and verify(found).is_proved
    assert "opgen derive" in found.note


@full
def test_an_empty_folder_of_the_efd_is_a_claim(opgen, reference, tmp_path):
    source, model = reference / "efd/g12o/data/shortw", tmp_path / "g12o/data/shortw"
    (model / "xz/doubling").mkdir(parents=True)
    shutil.copy(source / "coordinates", model)
    shutil.copy(source / "xz/variables", model / "xz")
    arguments = "derive", model / "xz/doubling", "--cost", "efd", "--target", "1.6"
    assert json.loads(opgen(*arguments, "--json").stdout)["results"][0]["after"]["price"] <= 1.6
    assert opgen(*arguments, "--format", "efd", "-o", model / "xz/doubling/new").returncode == 0
    assert opgen("verify", model / "xz/doubling").returncode == 0
