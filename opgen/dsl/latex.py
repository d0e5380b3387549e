"""Typesets a formula for a paper. The result needs amsmath."""

import re

from opgen.ir.cost import cost_of
from opgen.ir.expression import Expression
from opgen.ir.formula import Formula
from opgen.ir.nesting import statements
from opgen.ir.notation import ATOM, POWER, PRODUCT, Notation

_LOWER_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_UPPER_GREEK = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK_NAMES = frozenset(f"{_LOWER_GREEK} {_UPPER_GREEK}".split())
_ESCAPES = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    **{character: "\\" + character for character in "#$%&_{}"},
}


def escape(text: str) -> str:
    """A user's text, safe in a LaTeX paragraph."""
    words = " ".join(text.split())
    return "".join(_ESCAPES.get(c, c) for c in words if c.isprintable())


def split_name(name: str) -> tuple[str, str, int]:
    """A name's letters, subscript and number of primes: `X1_prime` is X, 1 and 1."""
    bare = name.replace("_prime", "")
    stem, subscript = re.split(r"(?=[0-9_])|$", bare, maxsplit=1)
    return stem, subscript.strip("_").replace("_", ","), name.count("_prime")


class Latex(Notation):
    def name(self, name: str) -> str:
        stem, subscript, primes = split_name(name)
        if stem in GREEK_NAMES:
            stem = "\\" + stem
        elif len(stem) > 1:
            stem = rf"\mathit{{{stem}}}"
        marked = stem + (f"_{{{subscript}}}" if subscript else "")
        return "{" + marked + "'" * primes + "}" if primes else marked

    def product(self, left: Expression, right: Expression) -> str:
        second = self.expression(right, POWER)
        gap = r"\," if isinstance(left, int) and not second[0].isdigit() else r" \cdot "
        return self.expression(left, PRODUCT) + gap + second

    def quotient(self, top: Expression, bottom: Expression) -> str:
        return rf"\frac{{{self.expression(top)}}}{{{self.expression(bottom)}}}"

    def power(self, base: Expression, exponent: int) -> str:
        return f"{self.expression(base, ATOM)}^{{{exponent}}}"

    def call(self, name: str, operands: tuple[Expression, ...]) -> str:
        inside = ", ".join(map(self.expression, operands))
        if name in ("sqrt", "cbrt"):
            return rf"\sqrt{'[3]' * (name == 'cbrt')}{{{inside}}}"
        head = self.name(name) if name in GREEK_NAMES else rf"\operatorname{{{escape(name)}}}"
        return f"{head}({inside})"


def format_latex(formula: Formula) -> str:
    latex = Latex()
    claims = [f"${latex.equation(e)}$" for e in formula.claims + formula.guarantees]
    known = (
        formula.definitions
        + formula.givens
        + formula.own_constants.assumptions
        + formula.conditions
    )
    assumed = [f"${latex.equation(equation)}$" for equation in known]
    assumed += [rf"${latex.expression(x)} \neq 0$" for x in formula.own_constants.nonzero]
    cost = re.sub("[A-Z]", lambda kind: rf"\mathbf{{{kind[0]}}}", str(cost_of(formula)))
    rows = [
        f"  {latex.name(name)} &= {latex.expression(value)}"
        for name, value in statements(formula.program)
    ]
    credit = f" ({escape(formula.source)})" if formula.source else ""
    where = f", where {', '.join(assumed)}" if assumed else ""
    return (
        rf"\noindent\textbf{{{escape(formula.full_name)}}}{credit}" + "\n"
        f"computes {' and '.join(claims)}{where}, in ${cost}$:\n"
        "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n"
    )
