"""What a claim about points says, in a form that does not depend on how it was spelt."""

from collections import Counter
from dataclasses import dataclass

from opgen.ir.expression import Apply, Call, Expression
from opgen.ir.formula import Formula
from opgen.ir.operations import Op


@dataclass(frozen=True, order=True)
class Term:
    """A point under some maps (outermost first), times some signs."""

    point: str
    maps: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()


def is_point_name(name: str) -> bool:
    return name[:1] == "P" and name[1:].isdecimal()


def combination(expression: Expression) -> dict[Term, int]:
    """The expression as a sum of multiples of terms; raises ValueError if it is not one."""
    terms = _terms(expression)
    if not all(term.point for term in terms):
        raise ValueError("a number cannot be added to a point")
    return {term: n for term, n in sorted(terms.items()) if n}


def _terms(expression: Expression) -> dict[Term, int]:
    match expression:
        case int():
            return {Term(""): expression}
        case str():
            return {
                Term(expression) if is_point_name(expression) else Term("", (), (expression,)): 1
            }
        case Call(name, (operand,)):
            terms = combination(operand)
            return {Term(t.point, (name, *t.maps), t.signs): n for t, n in terms.items()}
        case Apply(Op.NEG, (operand,)):
            return _product(_terms(-1), _terms(operand))
        case Apply(Op.ADD | Op.SUB as op, (left, right)):
            total = Counter(_terms(left))
            (total.update if op is Op.ADD else total.subtract)(_terms(right))
            return dict(total)
        case Apply(Op.MUL, (left, right)):
            return _product(_terms(left), _terms(right))
    raise ValueError("points can only be added, negated, mapped, and multiplied by integers")


def _product(left: dict[Term, int], right: dict[Term, int]) -> dict[Term, int]:
    total: Counter[Term] = Counter()
    for a, m in left.items():
        for b, n in right.items():
            if a.point and b.point:
                raise ValueError("two points cannot be multiplied")
            signs = tuple(sorted(set(a.signs) ^ set(b.signs)))
            total[Term(a.point or b.point, a.maps + b.maps, signs)] += m * n
    return dict(total)


def signature(formula: Formula) -> str:
    """The claims with inputs named P, Q, R and outputs U, V, W in order: `U = 2*P`.

    Two formulas on points with one signature do the same job.
    """
    letters = {port.name: f"{'PQR'[i % 3]}{i // 3 or ''}" for i, port in enumerate(formula.inputs)}
    letters |= {p.name: f"{'UVW'[i % 3]}{i // 3 or ''}" for i, p in enumerate(formula.outputs)}

    def side(expression: Expression) -> str:
        terms = [(_format_term(t, letters), n) for t, n in combination(expression).items()]
        text = "".join(
            f" {'-' if n < 0 else '+'} {'' if abs(n) == 1 else f'{abs(n)}*'}{term}"
            for term, n in terms
        )
        return text[3:] if text[1:2] == "+" else "-" + text[3:] if text else "0"

    if not formula.model:
        return ""
    claims = ", ".join(sorted(f"{side(c.left)} = {side(c.right)}" for c in formula.claims))
    givens = ", ".join(sorted(f"{side(g.left)} = {side(g.right)}" for g in formula.givens))
    return f"{claims} given {givens}" if givens else claims


def _format_term(term: Term, letters: dict[str, str]) -> str:
    text = letters.get(term.point, term.point)
    for name in reversed(term.maps):
        text = f"{name}({text})"
    return "*".join([*term.signs, text])


_ROLES = {
    "U = P": "convert",
    "U = -P": "negate",
    "U = 2*P": "double",
    "U = 3*P": "triple",
    "2*U = P": "halve",
    "3*U = P": "third",
    "U = P + Q": "add",
    "U = P - Q": "subtract",
    "U = Q + R given P = -Q + R": "differential-add",
    "U = 2*Q, V = Q + R given P = -Q + R": "ladder-step",
    "U = Q given P = -Q + R": "recover",
}


def role(formula: Formula) -> str:
    """`double`, `add`, `ladder-step` and so on, or else the signature."""
    text = signature(formula)
    return _ROLES.get(text, text)
