import pytest

from opgen import api
from opgen.errors import InputError
from opgen.ir.cost import cost_of
from opgen.library import format_op, parse
from opgen.verify import Status, verify

PRODUCTS = """
program schoolbook(a0, a1, b0, b1) -> (c0, c1, c2):
    c0 = a0*b0;  c1 = a0*b1 + a1*b0;  c2 = a1*b1

program karatsuba(a0, a1, b0, b1) -> (c0, c1, c2):
    characteristic {}
    claim equals schoolbook
    c0 = a0*b0;  c2 = a1*b1;  c1 = (a0 + a1)*(b0 + b1) + {}*(c0 + c2)
"""
RATIOS = """
program plain(x, y, z) -> (X : Y : Z), t:
    weights 2, 3, 1
    X, Y, Z, t = x, y, z, x*y

program scaled(u, v, w) -> (U : V : W), s:
    claim equals plain
    U, V, W, s = {}
"""


def last(text):
    return parse(text).formulas()[-1]


@pytest.mark.parametrize(
    ("characteristic", "factor", "holds"),
    [
        (2, 1, True),
        (3, 1, False),
        (3, 2, True),
        (5, 4, True),
        (7, 4, False),
        ("large", 4, False),
        ("large", "(-1)", True),
        ("2^127 - 1", "(2^127 - 2)", True),
    ],
)
def test_equality_depends_on_the_characteristic(characteristic, factor, holds):
    verdict = verify(last(PRODUCTS.format(characteristic, factor)))
    assert verdict.status is (Status.PROVED if holds else Status.REFUTED)
    assert holds or verdict.counterexample.output == "c1"


@pytest.mark.parametrize(
    ("outputs", "holds"),
    [
        ("4*u, 8*v, 2*w, u*v", True),
        ("u^3, u^3*v, u*w, u*v", True),
        ("2*u, 2*v, 2*w, u*v", False),
        ("4*u, -8*v, 2*w, u*v", False),
        ("4*u, 8*v, 2*w, 2*u*v", False),
        ("0, 0, 0, u*v", False),
        ("25*u, 125*v, 5*w, u*v", False),
    ],
)
def test_a_ratio_may_take_any_factor_but_zero(outputs, holds):
    assert verify(last(RATIOS.format(outputs))).status is (
        Status.PROVED if holds else Status.REFUTED
    )


def test_the_factor_of_a_ratio_is_listed():
    assert verify(last(RATIOS.format("u^3, u^3*v, u*w, u*v"))).vanishing == ("u",)


@pytest.mark.parametrize("text", [PRODUCTS.format(2, 1), RATIOS.format("4*u, 8*v, 2*w, u*v")])
def test_programs_read_back(text):
    formulas = parse(text).formulas()
    assert parse(format_op(formulas)).formulas() == formulas
    assert last(format_op(formulas[-1:])) == formulas[-1]


@pytest.mark.parametrize("characteristic", [2, 3, 5, "large"])
def test_a_search_keeps_the_original_as_the_specification(characteristic):
    text = PRODUCTS.replace("):\n", f"):\n    characteristic {characteristic}\n", 1)
    found = api.optimize(parse(text).formula("schoolbook"), moves=1500).formula
    assert cost_of(found)["M"] == 3
    printed = format_op([found])
    assert "claim equals schoolbook_reference" in printed
    assert verify(last(printed)).is_proved
    assert verify(last(printed + "    c1 = c1 + a0\n")).status is Status.REFUTED


@pytest.mark.parametrize(
    ("header", "line", "message"),
    [
        ("f(a) -> b", "claim equals g", "no program `g`"),
        ("f(a) -> b", "claim equals f", "calls itself"),
        ("f(a) -> b", "claim equals schoolbook", "1 value, and the right side 3|takes 4 values"),
        ("f(a) -> b", "claim equals shortw/affine/add", "is a formula"),
        ("f(a) -> b", "claim unified", "only a formula on points"),
        ("f(a) -> b", "characteristic 9", "not a characteristic"),
        ("f(a) -> b", "weights 2, 1", "do not fit"),
        ("f(a) -> (b : c)", "weights 2, 4", "do not fit"),
        ("f(a) -> (b, c)", "claim b = a", "no claim names the output `c`"),
        ("f(a) -> (b, c)", "claim (b, c) = (a : a)", "only the right side is a ratio"),
        ("f(a) -> (b, c)", "inputs k = 1", "`k` is not an input"),
        ("f(a) -> (a, b)", "", "two different values"),
        ("f(a) -> b + c", "", "the outputs' names"),
        ("f(a)", "", "not how a program begins"),
    ],
)
def test_mistakes_are_named(header, line, message):
    with pytest.raises(InputError, match=message):
        last(PRODUCTS.format(2, 1) + f"program {header}:\n    {line}\n    b = a; c = a\n")
