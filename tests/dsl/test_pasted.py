"""LaTeX source, Magma and Sage read as the plain statements that they stand for."""

import pytest

from opgen.errors import InputError
from opgen.library import parse
from opgen.verify import verify

HEAD = "use shortw\nformula double on jacobian:\n    claim P3 = 2*P1\n"
CLEAN = """
alpha = 3*X1^2 + a*Z1^4
beta = 4*X1*Y1^2
X3 = alpha^2 - 2*beta
Y3 = alpha*(beta - X3) - 8*Y1^4
Z3 = 2*Y1*Z1
"""
ALIGN = r"""
% the usual doubling
\begin{align*}
  \alpha &= 3X^2_1 + aZ_1^{4}, & \beta &= 4X_1Y_1^2, \\
  X_3 &= \alpha^2 - 2\beta \label{eq:x} \\[2pt] % x
  Y_{3} &= \alpha\left(\beta - X_3\right) \nonumber \\
        &\quad - 8\,Y^{4}_{1} \\
  Z_3 &=& 2 \cdot Y_1Z_1.
\end{align*}
"""
ALGORITHM = r"""
\begin{algorithmic}[1]
\State $\alpha \gets 3X_1^2 + a\mathit{Z}_1^4$ \Comment{the slope's $y'$ part}
\State $\beta \leftarrow 4X_1Y_1^2$; $X_3 \gets \alpha^2 - 2\beta$
\State \(Y_3 \gets \alpha\bigl(\beta - X_3\bigr) - 8Y_1^4\) \quad $Z_3 \gets 2Y_1\;Z_1$
\end{algorithmic}
"""
MAGMA = """
/* Doubling;
   # X3 := 0;
*/ alpha := 3*X1^2 /* ; */ + a*Z1^4; // X1^2
// beta := 0;
beta := 4*X1*Y1^2  // four times the product
X3 := alpha^2 - 2*beta;
Y3 := alpha*(beta
             - X3) - 8*Y1^4; Z3 := 2*Y1*Z1;
"""


def read(body):
    return parse(HEAD + body, "my.op").formulas()[0]


@pytest.mark.parametrize("body", [ALIGN, ALGORITHM, MAGMA])
def test_source_code_reads_like_clean_text(body):
    assert read(body) == read(CLEAN)


@pytest.mark.parametrize(
    ("pasted", "clean"),
    [
        (r"t = \frac{X_1 + 1}{2Y_1}Z_1", "t = ((X1 + 1)/(2*Y1))*Z1"),
        (r"t = \dfrac{1}{Z_1^2}", "t = 1/Z1^2"),
        (r"t = \sqrt{X_1} + \sqrt[3]{Y_1} + \mathrm{Tr}(Z_1)", "t = √(X1) + cbrt(Y1) + Tr(Z1)"),
        (r"\lambda_1 = X_1; t = \lambda^2_1X_1", "lambda1 = X1; t = lambda1^2*X1"),
        ("t = X1; t += Y1 - Z1; t *= X1 + 1", "t = X1; t = t + (Y1 - Z1); t = t*(X1 + 1)"),
        ("t := X1; t -:= Y1 + 1; t ^:= 2;", "t = X1; t = t - (Y1 + 1); t = t^2"),
        ("t = X1*-Y1 + -Z1 - -2", "t = X1*(-Y1) + (-Z1) - (-2)"),
        ("t := Sqrt(X1);", "t = sqrt(X1)"),
        ("Sqrt = Y1; t = Sqrt(X1)", "Sqrt = Y1; t = Sqrt*X1"),
        ("X_1Y_1 = Z1; t = X_1Y_1", "X_1Y1 = Z1; t = X_1Y1"),
        ("t = sqrt(\n  X1\n)", "t = sqrt(X1)"),
    ],
)
def test_each_spelling_has_its_meaning(pasted, clean):
    rest = "\nX3 = t; Y3 = Y1; Z3 = Z1"
    assert read(pasted + rest) == read(clean + rest)


@pytest.mark.parametrize(
    ("line", "marked", "words"),
    [
        ("t = (X1 - 1)//2", "//2", "could be a comment or Sage's division"),
        ("t = X1 /* Y1", "/* Y1", "never closed"),
        ("t = X1 & Y1", "& Y1", "ampersand"),
        ("t = X1 % 2", "% 2", "percent sign"),
        (r"t &= \hat{X_1}", r"\hat{X_1}", r"LaTeX's `\hat`"),
        (r"t &= \frac12", "12", "lacks braces"),
        (r"t &= \alpha Q_1", "α Q_1", "`alpha` is not defined"),
        ("A = X1; AA = Y1; t = AAX_1", "AAX_1", "could be `AA*X_1` or `A*A*X_1`"),
        ("t += X1", "t += X1", "`t` is not defined"),
        ("claim", "", "claim P3 = 2*P1"),
        ("X1 + Y1", "X1 + Y1", "expected an assignment"),
    ],
)
def test_ambiguity_is_named(line, marked, words):
    with pytest.raises(InputError) as caught:
        read(line + "\n" + CLEAN)
    place = caught.value.location
    assert (place.line, len(line) + 1 - place.column) == (4, len(marked))
    assert words in str(caught.value)


def test_text_stays_text():
    formula = read(r"source https://a.b/c $x^2_1$ /* d" + '\n note "\\\\alpha // & b"' + CLEAN)
    assert (formula.source, formula.note) == ("https://a.b/c $x^2_1$ /* d", "\\alpha // & b")


def test_a_bad_formula_does_not_hide_the_next():
    document = parse(HEAD.replace("double", "bad") + " what is this\n" + HEAD + CLEAN)
    assert verify(document.formula("shortw/jacobian/double")).is_proved


@pytest.mark.parametrize("name", ["latex.op", "magma.op"])
def test_ladder_doublings_from_papers_and_scripts(name, reference):
    (formula,) = parse((reference / "faults/language" / name).read_text()).formulas()
    assert verify(formula).is_proved
