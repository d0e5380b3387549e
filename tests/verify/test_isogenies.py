import pytest

from opgen.errors import InputError
from opgen.ir.notation import format_expression
from opgen.library import format_op, library, parse
from opgen.verify import Status, verify


def last(text):
    return parse(text).formulas()[-1]


def by_definition(model, degree, ending=""):
    """P + sum((P + Q) - Q) over the kernel, coordinate by coordinate: not how opgen states it."""
    found = next(each for each in library().models() if each.name == model)
    a1, a2, a3, a4, _ = (f"({format_expression(x)})" for x in found.weierstrass)

    def line(name, slope, p, q):
        return (
            f"s = {slope}; x{name} = s^2 + {a1}*s - {a2} - x{p} - x{q}\n"
            f"    y{name} = s*(x{p} - x{name}) - y{p} - {a1}*x{name} - {a3}"
        )

    steps = ["u, v = x1, y1; xQ, yQ = x2, y2"]
    for k in range(1, degree):
        steps += [line("S", "(yQ - y1)/(xQ - x1)", 1, "Q"), "u, v = u + xS - xQ, v + yS - yQ"]
        tangent = f"(3*x2^2 + 2*{a2}*x2 + {a4} - {a1}*y2)/(2*y2 + {a1}*x2 + {a3})"
        if k < degree - 1:
            steps += [line("N", tangent if k == 1 else "(yQ - y2)/(xQ - x2)", 2, "Q")]
            steps += ["xQ, yQ = xN, yN"]
    body = "\n    ".join([*steps, "x3, y3 = u, v", ending])
    return f"""use {model}
formula f on affine:
    given order(P2) = {degree}; given phi = isogeny(P2); claim P3 = phi(P1)
    {body}"""


def slow(*arguments):
    return pytest.param(*arguments, marks=pytest.mark.full)


@pytest.mark.parametrize(
    ("model", "degree"),
    [
        ("shortw", 2),
        ("shortw", 3),
        ("weierstrass", 2),
        ("binary", 2),
        ("binary", 3),
        ("ternary", 2),
        ("ternary", 3),
        slow("supersingular", 2),
    ],
)
def test_velu_agrees_with_the_definition(model, degree):
    assert verify(last(by_definition(model, degree))).is_proved
    for mutation in ("x3 = x3 + 1", "y3 = y3 + 1"):
        assert verify(last(by_definition(model, degree, mutation))).status is Status.REFUTED


SHORTW = """use shortw
formula f on {space}:
    given order(P2) = 2; given phi = isogeny(P2); P2 in affine
    outputs A, B; claim (A, B) = (phi(a), phi(b))
    t = 3*x2^2 + a
    A, B = {u}^4*(a - 5*t), {u}^6*(b - 7*x2*t)
    {rest}
"""
IMAGE = """claim P{1} = phi(P{0})
    r = t/(x{0} - x2); x{1} = {2}^2*(x{0} + r); y{1} = {2}^3*y{0}*(1 - r/(x{0} - x2))"""


@pytest.mark.parametrize(
    ("u", "rest", "holds"),
    [
        (1, "", True),
        (1, "B = -B", False),  # a twist
        (2, IMAGE.format(1, 3, 2), True),
        (2, IMAGE.format(1, 3, 1), False),
        (2, IMAGE.format(1, 3, 2) + "; " + IMAGE.format(4, 5, 2), True),
        (2, IMAGE.format(1, 3, 2) + "; " + IMAGE.format(4, 5, "(-2)"), False),
    ],
)
def test_one_isomorphism_must_serve_the_codomain_and_every_image(u, rest, holds):
    verdict = verify(last(SHORTW.format(space="affine", u=u, rest=rest)))
    assert verdict.status is (Status.PROVED if holds else Status.REFUTED)
    assert not verdict.relies_on


ODD = """use montgomery
formula f on xz:
    given order(P2) = 5; given phi = isogeny(P2)
    outputs A; claim A = phi(a); claim P3 = phi(P1)
    u = X2/Z2; v = (u^2 - 1)^2/(4*u*(u^2 + a*u + 1))
    A = (6*(1/u + 1/v - u - v) + a)*(u*v)^2
    X3, Z3 = X1*((u*X1 - Z1)*(v*X1 - Z1))^2, Z1*((X1 - u*Z1)*(X1 - {}*Z1))^2
"""


@pytest.mark.full
def test_degree_five():
    assert verify(last(ODD.format("v"))).is_proved
    assert verify(last(ODD.format("u"))).status is Status.REFUTED


EDWARDS = """use twisted-edwards
coordinates yz (Y, Z):
    y = Y/Z
formula f on yz:
    given order(P2) = 3; given phi = isogeny(P2)
    outputs A, D; claim (A, D) = (phi(a), phi(d)); claim P3 = phi(P1)
    A, D = a^3*Z2^8, d^3*Y2^{}
    U, V = (Z1 + Y1)*(Z2*Y1 + Y2*Z1)^2, (Z1 - Y1)*(Z2*Y1 - Y2*Z1)^2
    Y3, Z3 = U - V, U + V
"""


def test_a_model_that_reaches_weierstrass_form_by_a_map():
    formula = last(EDWARDS.format(8))
    verdict = verify(formula)
    assert verdict.is_proved and "twist" in verdict.relies_on[0]
    assert last(format_op([formula])) == formula
    assert verify(last(EDWARDS.format(6))).status is Status.REFUTED


@pytest.mark.parametrize("name", ["isogeny-2-step", "isogeny-4-step"])
def test_every_point_of_the_order_counts_unless_excluded(name):
    lines = format_op([library().formula(name)]).splitlines()
    text = "\n".join(line for line in lines if "nonzero" not in line)
    assert verify(last(text)).status is Status.REFUTED


def test_a_point_of_given_order_needs_no_isogeny():
    text = (
        "use shortw\nformula f on affine:\n given order(P1) = {}; claim P3 = 2*P1; x3, y3 = x1, -y1"
    )
    assert verify(last(text.format(3))).is_proved
    assert verify(last(text.format(4))).status is Status.REFUTED


@pytest.mark.parametrize(
    ("model", "lines", "message"),
    [
        ("montgomery", "given order(P2) = 3; given f = isogeny(P2)", "which curve the image"),
        ("montgomery", "given f = isogeny(P2)", "order of `P2` is not given"),
        ("montgomery", "given order(P2) = 99; given f = isogeny(P2)", "from 2 to 13"),
        ("montgomery", "given order(2*P2) = 3; given f = isogeny(P2)", "not how an order"),
        ("shortw", "given order(P2) = 3; given f = isogeny(P2); claim unified", "do not fit"),
        (
            "shortw",
            "given order(P2) = 3; given f = isogeny(P2); claim x3 = f(x1)",
            "cannot be used",
        ),
        (
            "shortw",
            "given order(P2) = 3; given f = isogeny(P2); claim x3 = x(P3)",
            "on the codomain",
        ),
        ("supersingular", "given order(P2) = 3; given f = isogeny(P2)", "no point of"),
        ("edwards", "given order(P2) = 3; given f = isogeny(P2)", "no Weierstrass form"),
    ],
)
def test_mistakes_are_named(model, lines, message):
    with pytest.raises(InputError, match=message):
        last(f"use {model}\nformula g on affine:\n {lines}\n claim P3 = f(P1)\n x3, y3 = x1, y1")
