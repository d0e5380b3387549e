"""Kinds of input on which a proof could claim too much, or give up too soon."""

import pytest

from opgen import api
from opgen.errors import InputError
from opgen.library import parse
from opgen.verify import Status, verify

PROVED, REFUTED, UNDECIDED = Status.PROVED, Status.REFUTED, Status.UNDECIDED

DOUBLE_FOR_A_ZERO = """
use shortw
formula double on jacobian:
    claim P3 = 2*P1
    {}
    S = X1*Y1^2; M = 3*X1^2/2
    X3 = M^2 - 2*S; Y3 = M*(S - X3) - Y1^4; Z3 = Y1*Z1
"""
ADD = """
use shortw
formula add on affine:
    claim P3 = P1 + P2
    {}
    s = (y2 - y1)/(x2 - x1)
    x3 = s^2 - x1 - x2; y3 = s*(x1 - x3) - y1
"""
GAUSSIAN = """
tower gaussian (i):
    characteristic large
    i^2 = -1
    basis 1, i
map conj on gaussian:
    image (-i)
formula f on gaussian:
    {}
"""


def last(text):
    return parse(text).formulas()[-1]


def program(lines):
    return verify(last(f"program f(x, y) -> r:\n    {lines}"))


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        ("claim r = y; r = select(trace(x), x, y)", REFUTED),
        ("claim r = y; r = select(trace(x) - 2, x, y)", REFUTED),
        ("claim r = y; r = select(x*trace(y)^2, x, y)", REFUTED),
        ("claim r = y; r = y*trace(x)/trace(x)", REFUTED),
        ("claim r = y; r = select(frobenius(x, 1) - x, x, y)", REFUTED),
        ("claim r = y; r = select(sqrt(x^2) - x, x, y)", REFUTED),
        ("claim r = y; d = sqrt(x^2) + x; r = y*d/d", REFUTED),
        ("characteristic 2; claim r = y; r = select(halftrace(x^2 + x) + x, x, y)", REFUTED),
        ("characteristic 3; claim r = y; r = select(sqrt(x^2) + x, x, y)", REFUTED),
        ("characteristic 5; claim r = y; r = select(trace(x), x, y)", REFUTED),
        ("claim r = y; t = trace(x); r = select(t, y + t, y)", PROVED),
        ("claim r = 0; t = trace(x); r = select(t, x, 0)*select(t, 0, y)", PROVED),
        ("claim r = x; w = sqrt(x^2); r = select(w - x, w, -w)", PROVED),
        ("claim r = y; r = select(sqrt(x) - y, x, y)", PROVED),
    ],
)
def test_a_trace_or_a_root_may_be_zero(lines, status):
    assert program(lines).status is status


@pytest.mark.parametrize(
    ("assumption", "prime"),
    [
        ("assume 5*a = 0", 5),
        ("assume 14*a = 0", 7),
        ("assume 6*a + 11 = 11 - 5*a", 11),
        ("parameters k; assume k = 13*a; assume k = 0", 13),
        ("assume a*(a - 7) = 0; assume a*(a - 2) = 0", 5),
        ("assume 1000003*a = 0", 1000003),
    ],
)
def test_an_assumption_says_less_modulo_its_content(assumption, prime):
    verdict = verify(last(DOUBLE_FOR_A_ZERO.format(assumption)))
    assert verdict.status is REFUTED and f"characteristic {prime}" in verdict.reason
    assert verdict.counterexample.field.startswith(f"GF({prime}")
    assert verify(last(DOUBLE_FOR_A_ZERO.format(f"{assumption}; nonzero {prime}"))).is_proved


def test_content_is_harmless_where_the_claim_still_holds():
    assert verify(last(DOUBLE_FOR_A_ZERO.format("assume 6*a = 0"))).is_proved
    verdict = verify(last(ADD.format("assume 5*a = 0")))
    assert verdict.is_proved and 5 not in verdict.nonzero


@pytest.mark.parametrize(
    "text",
    [
        ADD.format("claim unified; assume x2 = x1 + 1"),
        ADD.format("claim complete; assume y2 = 2*y1 + 1"),
        "use shortw\nformula f on affine:\n claim P3 = -P1; claim complete\n x3, y3 = x1, -y1",
        GAUSSIAN.format("claim C = A; claim complete; c0, c1 = a0, a1"),
    ],
)
def test_a_claim_about_no_input_is_refused(text):
    with pytest.raises(InputError, match="says nothing here"):
        verify(last(text))


@pytest.mark.parametrize(
    "text",
    [
        GAUSSIAN.format("claim C + conj(C) = A + conj(A); c0, c1 = a0, 7"),
        "program f(x) -> r:\n claim r - r = 0\n r = x",
        "program f(x) -> (r, s):\n claim r + 0*s = x\n r, s = x, x",
    ],
)
def test_a_claim_that_leaves_an_output_open_is_not_proved(text):
    verdict = verify(last(text))
    assert verdict.status is UNDECIDED and "other values" in verdict.reason


@pytest.mark.parametrize(
    ("lines", "factor", "status"),
    [
        ("inputs A; assume 4*A = a + 2", "A", PROVED),
        ("inputs A; assume 4*A = a - 2", "A", REFUTED),
        ("inputs A, B; assume A + B = a; assume A - B = 2", "(A/2)", PROVED),
        ("inputs A, C; assume 4*A = (a + 2)*C", "(A/C)", PROVED),
        ("inputs A, W; assume 4*A = (a + 2)*Z1; assume W*Z1 = 1", "A*W", PROVED),
    ],
)
def test_an_input_may_be_tied_to_the_curve(lines, factor, status):
    text = f"""use montgomery
formula double on xz:
    claim P3 = 2*P1; {lines}
    p = (X1 + Z1)^2; m = (X1 - Z1)^2
    X3 = p*m; Z3 = (p - m)*(m + {factor}*(p - m))"""
    assert verify(last(text)).status is status


@pytest.mark.parametrize(("value", "status"), [("x^2*y^2", PROVED), ("x^2*y^2 + 1", REFUTED)])
def test_assumptions_that_fit_no_triangular_set(value, status):
    assumed = "parameters k; assume x^2 + y^2 = k; assume x^4 + y^4 + 2*x^3*y^3 = k^2 + 2"
    assert program(f"{assumed}; claim r = x^3*y^3 - 1; r = {value}").status is status


def test_unused_values_are_named():
    formula = last(
        DOUBLE_FOR_A_ZERO.format("assume a = 0; l0 = X1^2; t = l0 + 1; l1 = t*Y1; k = 2")
    )
    for warnings in (verify(formula).warnings, api.optimize(formula, moves=0).warnings):
        assert "never used: l1, k." in warnings[0]
    assert not verify(last(DOUBLE_FOR_A_ZERO.format("assume a = 0"))).warnings
