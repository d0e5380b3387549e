import pytest

from opgen.errors import InputError
from opgen.library import parse
from opgen.library.inputs import load_formula, load_formulas
from opgen.verify import verify

HEAD = "use shortw\nformula double on jacobian:\n    claim P3 = 2*P1\n"
CLEAN = """\
    alpha = 3*X1^2 + a*Z1^4
    beta = 4*X1*Y1^2
    X3 = alpha^2 - 2*beta
    Y3 = alpha*(beta - X3) - 8*Y1^4
    Z3 = 2*Y1*Z1
"""
PASTED = [
    "α = 3X₁² + aZ₁⁴".replace("aZ", "a·Z") + "; β ← 4X₁Y₁²\n"
    "X₃ := α² − 2β;\tY₃ = α(β − X₃) − 8Y₁⁴, Z₃ = 2×Y₁×Z₁.",
    "1: alpha = 3 X_1^2 + a Z_{1}^{4}\n2: beta = 4 X1 Y1**2  # twice\n"
    "3: X3 = alpha^2 -\n   2 beta\n4: Y3 = alpha [beta - X3]\n   - 8 Y1^4\n5: Z3 <- 2\\cdot Y1 Z1",
    "𝛼 = 3𝑋₁²\u00a0+ 𝑎\u2062𝑍₁⁴\n𝛽 = 4𝑋₁𝑌₁²\nX3 = 𝛼²–2𝛽\nY3 = 𝛼(𝛽–X3)–8Y1⁴\nZ3 = 2Y1⋅Z1\n",
]


def error_of(text):
    with pytest.raises(InputError) as caught:
        parse(text, "my.op").formulas()
    return caught.value


@pytest.mark.parametrize("body", PASTED)
def test_pasted_text_reads_like_clean_text(body):
    assert parse(HEAD + body).formulas() == parse(HEAD + CLEAN).formulas()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_read_however_they_were_saved(tmp_path, encoding, line_end):
    path = tmp_path / "my.op"
    path.write_bytes((HEAD + PASTED[0]).replace("\n", line_end).encode(encoding))
    assert load_formulas([path]) == parse(HEAD + CLEAN).formulas()


@pytest.mark.parametrize(
    ("line", "column", "cause", "remedy"),
    [
        ("t = X1 + Y11", 10, "`Y11` is not defined", "`Y1`"),
        ("t = x1", 5, "`x1` is not defined", "`X1`"),
        ("t = X12", 5, "`X12` is not defined", "`X1^2`"),
        ("t = aZ1", 5, "`aZ1` is not defined", "`a*Z1`"),
        ("t = (X1+Y1)2", 12, "power or a factor", "`^2`"),
        ("t = X1/2 Y1", 10, "above or below", "a/(b*c)"),
        ("t = X1^2^3", 9, "`^` is not expected", "(x^2)^3"),
        ("t = 0.5*X1", 6, "no decimal numbers", "(1/2)"),
        ("t = (X1 + Y1", 5, "never closed", ")"),
        ("t = X1 $ Y1", 8, "dollar sign", "remove"),
        ("t = X1^Y1", 5, "plain number", "x^4"),
        ("t = X1^1025", 5, "limit of 1024", "frobenius"),
        ("t = X1^(9^999)", 5, "limit of 1024", "frobenius"),
        ("t = sqtr(X1)", 5, "`sqtr` is not defined", "`sqrt`"),
        ("asume a = -3", 1, "not a keyword", "`assume`"),
        ("t = " + "(" * 101 + "X1" + ")" * 101, 105, "nested more than 100", "name"),
        ("t = X1" + " + X1" * 201, 5, "more than 200", "name"),
        ("t = " + "9" * 401, 5, "400 digits", "parameter"),
        ("claim P3 = P1*P1", 7, "cannot be multiplied", "P3 = 2*P1"),
    ],
)
def test_mistakes_get_place_cause_and_remedy(line, column, cause, remedy):
    error = error_of(f"{HEAD}{line}\n{CLEAN}".replace(line, " " + line))
    assert (error.location.path, error.location.line) == ("my.op", 4)
    assert error.location.column == column + 1
    assert cause in error.cause
    assert remedy in error.remedy


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("use shortw", "use shorw", "did you mean `shortw`"),
        ("on jacobian", "on jacobain", "did you mean `jacobian`"),
        ("formula", "fromula", "did you mean `formula`"),
        ("jacobian:", "jacobian", "no colon"),
        ("Z3 =", "z3 =", "`Z3` is never assigned"),
        ("claim P3 = 2*P1", "", "nothing says what the formula computes"),
        ("Z3 = 2*Y1*Z1", "P3 = double(P1)", "calls itself"),
        ("P3 = 2*P1", "P1 = 2*P1", "`P1` stands on both sides"),
        ("Z3 =", "t = frobenius(X1, 1024); " * 20 + "Z3 =", "more than 20000 operations"),
    ],
)
def test_mistakes_in_declarations(old, new, expected):
    assert expected in str(error_of((HEAD + CLEAN).replace(old, new)))


def test_reassigned_names_become_single_assignment():
    body = "X1 = X1^2; T = X1 + Y1; T = T*T; X3 = T; Y3, Z3 = X1, Z1"
    steps = parse(HEAD + body).formulas()[0].program.steps
    assert [(step.target, *step.operands) for step in steps] == [
        ("X1_v1", "X1"),
        ("T_v1", "X1_v1", "Y1"),
        ("T", "T_v1", "T_v1"),
        ("X3", "T"),
        ("Y3", "X1_v1"),
        ("Z3", "Z1"),
    ]


def test_calls_that_double_in_size_are_refused_quickly():
    text = HEAD.replace("double", "f0") + CLEAN
    for n in range(1, 30):
        text += (
            f"formula f{n} on jacobian:\n claim P3 = P1\n P2 = f{n - 1}(P1); P3 = f{n - 1}(P2)\n"
        )
    assert "more than 20000 operations" in error_of(text).cause


def test_a_file_uses_another(tmp_path):
    (tmp_path / "base.op").write_text(HEAD + CLEAN)
    calls = "formula four on jacobian:\n claim P3 = 4*P1\n P2 = double(P1)\n P3 = double(P2)"
    (tmp_path / "my.op").write_text(f'use "base.op"\n{calls}')
    once, twice = (load_formula(tmp_path / name) for name in ("base.op", "my.op"))
    assert len(twice.program.steps) == 2 * len(once.program.steps)
    (tmp_path / "base.op").write_text('use "my.op"')
    with pytest.raises(InputError, match="circle"):
        load_formula(tmp_path / "my.op")


PAGE = """use twisted-edwards
formula pasted on extended:
claim P3 = P1 + P2
The "madd" addition formulas [database entry; Sage output; three-operand code]:
Assumptions: Z2=1 and a=-1 and 2d=2*d.
• Cost: 7M + 1*2d + 8add + 1*2.
Cost: 7M + 6add + 1*2 dependent upon the first point.
Source: 2008 Hisil–Wong–Carter–Dawson; formula #5.
Strongly unified.
Explicit formulas:
      A = (Y1-X1)*(Y2-X2)
      B = (Y1+X1)*(Y2+X2)
compute C = T1 2d T2
      2Z = 2*Z1
      E = B-A; F = 2Z-C; G = 2Z+C; H = B+A
      X3 = E*F; Y3 = G*H; T3 = E*H; Z3 = F*G
"""


def test_a_page_of_the_efd_reads_as_it_stands():
    (formula,) = parse(PAGE).formulas()
    assert formula.source == "2008 Hisil–Wong–Carter–Dawson; formula #5."
    assert (formula.own_constants.parameters, formula.properties) == (("d_x2",), {"unified"})
    assert verify(formula).is_proved
    assert "costs" in verify(parse(PAGE.replace("8add", "9add")).formulas()[0]).reason
    place = error_of(PAGE.replace("a=-1", "a=$")).location
    assert place.text[place.column - 1] == "$"


def test_an_input_that_serves_as_a_register_stays_an_input():
    body = "X1 = X1; Y1 = -Y1; Z1 = Z1; X3 = X1; Y3 = Y1; Z3 = Z1"
    (formula,) = parse(HEAD.replace("P3 = 2*P1", "-P1 = P3") + body).formulas()
    assert formula.program.outputs == ("X3", "Y3", "Z3")
