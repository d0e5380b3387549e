import json
from fractions import Fraction

import pytest

from opgen import api
from opgen.api.commands.derive import find_coordinates
from opgen.errors import InputError
from opgen.ir.notation import format_equation
from opgen.library import library
from opgen.library.plans import load_plan
from opgen.search.atomic.formula_sets import formula_sets
from opgen.search.coordinates import changes
from opgen.search.coordinates.workload import price_per_bit
from opgen.verify import verify

full = pytest.mark.full


@pytest.fixture
def plan(tmp_path):
    """A doubling for each bit, and an addition for every third if there is one."""

    def write(double, add=None, head=""):
        lines = [f"{head}plan mine:", " operation doubling: Q = 2*Q", "  runs 1", f"  {double}"]
        if add:
            lines += [
                " operation addition: Q = Q + P",
                "  runs 1/3",
                "  after doubling",
                f"  {add}",
            ]
        (tmp_path / "mine.op").write_text("\n".join(lines) + "\n")
        return tmp_path / "mine.op"

    return write


PLAIN = "formulas shortw/jacobian/double-a-minus-3", "formulas shortw/jacobian/mixed-add"


def relations(space):
    return list(map(format_equation, space.relations))


@pytest.mark.parametrize("name", ["shortw/jacobian/mixed-add", "shortw/modified/double"])
@pytest.mark.parametrize(("variable", "factor"), [("X", 3), ("Y", 2)])
def test_a_formula_carried_to_scaled_coordinates_is_proved(name, variable, factor):
    formula = library().formula(name)
    change = changes.scaled(formula.space, variable, factor)
    moved = changes.carried_over(formula, {port.name: change for port in formula.ports})
    assert relations(moved.space) != relations(formula.space)
    assert verify(moved, cases=False).is_proved


def test_what_hangs_on_a_fixed_point_alone_is_free(plan):
    workload = load_plan(plan("formulas shortw/jacobian/double", "formulas shortw/jacobian/add"))
    (formulas,) = formula_sets(workload)
    prices = workload.with_weights("efd").costs
    # Z2^2 and Z2^3 are stored, which leaves 11M + 3S of the addition.
    expected = 7.8 + (11 + 3 * 0.8) / 3
    assert price_per_bit(workload, prices, formulas.implementations) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "words"), [({"target": 9}, "not for a search"), ({"curve": "p256"}, "not for a")]
)
def test_options_for_one_formula_are_refused(plan, options, words):
    with pytest.raises(InputError, match=words):
        find_coordinates(plan(*PLAIN), **options)


def test_a_plan_of_programs_has_no_coordinates(tmp_path):
    text = "program f(a) -> (c):\n c = a^2\nplan p:\n operation s: A = f(A)\n  runs 1\n"
    (tmp_path / "p.op").write_text(text)
    with pytest.raises(InputError, match="have no coordinates"):
        find_coordinates(tmp_path / "p.op")


def test_two_scalars_cost_one_doubling_and_half_an_addition():
    assert [x.runs for x in load_plan("two-scalars").operations] == [1, Fraction(1, 2)]
    assert formula_sets(load_plan("two-scalars"))


@full
def test_a_doubling_alone_comes_to_carry_a_z4(plan, opgen, tmp_path):
    arguments = plan("formulas shortw/jacobian/double"), "--coordinates", "--moves", 6000
    found = json.loads(opgen("derive", *arguments, "-o", tmp_path / "out.op", "--json").stdout)
    assert "a*Z^4" in found["after"]["coordinates"]["Q"]
    assert found["after"]["price"] < found["before"]["price"] - 1
    formulas = api.load_formulas([tmp_path / "out.op"])
    assert {"doubling", "from-affine", "to-affine"} <= {x.name for x in formulas}
    assert all(verify(x).is_proved for x in formulas) and load_plan(tmp_path / "out.op")


@full
def test_a_binary_plan_needs_no_formulas_and_finds_better_weights(plan):
    path = plan("", head="use binary\n")
    path.write_text(path.read_text().replace("mine:", "mine:\n cost S=0.2,D=0,A=0\n Q in jacobian"))
    choice = find_coordinates(path, moves=12_000)
    assert choice.best.price < choice.given.price
    assert all(verify(x.formula).is_proved for x in choice.best.formulas)


@full
def test_plain_jacobian_formulas_pack_as_well_as_those_that_store_2y(plan):
    packed = api.atomic(plan(*PLAIN))
    assert packed.plan.cost_per_bit <= Fraction(141, 10)
    assert "y = Y/(2*Z^3)" in relations(packed.plan.representation.coordinates("Q"))
