"""The job that a formula on points does, apart from how its claims were spelt."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from opgen.ir.claim import Term, combination
from opgen.ir.expression import Equation, Expression
from opgen.ir.formula import Formula
from opgen.ir.model import Map

Sum = tuple[tuple[Term, int], ...]  # of multiples of terms, in their order
Relation = tuple[Sum, Sum]


@dataclass(frozen=True)
class Role:
    """Claims in which the inputs are P, Q, R and the outputs U, V, W, in order.

    Two formulas with one role do the same job. A map counts by its definition, not its name alone.
    """

    claims: frozenset[Relation]
    givens: frozenset[Relation] = frozenset()
    maps: frozenset[Map] = frozenset()

    @property
    def statement(self) -> str:
        """Such as `U = 2*P`."""
        claims, givens = _format_relations(self.claims), _format_relations(self.givens)
        return f"{claims} given {givens}" if givens else claims

    def __str__(self) -> str:
        """`double`, `add`, `ladder-step` and so on, or else the statement."""
        return next((name for name, role in NAMED_ROLES.items() if role == self), self.statement)


def role_of(formula: Formula) -> Role:
    """For a formula on points."""
    letters = {port.name: f"{'PQR'[i % 3]}{i // 3 or ''}" for i, port in enumerate(formula.inputs)}
    letters |= {p.name: f"{'UVW'[i % 3]}{i // 3 or ''}" for i, p in enumerate(formula.outputs)}

    def side(expression: Expression) -> Sum:
        terms = combination(expression).items()
        return _sum({replace(t, point=letters.get(t.point, t.point)): n for t, n in terms})

    def relations(equations: Iterable[Equation]) -> frozenset[Relation]:
        return frozenset((side(equation.left), side(equation.right)) for equation in equations)

    return Role(relations(formula.claims), relations(formula.givens), frozenset(formula.maps))


def computing(terms: Mapping[Term, int], maps: Iterable[Map] = ()) -> Role:
    """U is this sum of the inputs."""
    return Role(frozenset([(_points(U=1), _sum(terms))]), maps=frozenset(maps))


def multiple_by(k: int) -> Role:
    return computing({Term("P"): k})


def image_under(named_map: Map) -> Role:
    return computing({Term("P", (named_map.name,)): 1}, [named_map])


def _sum(terms: Mapping[Term, int]) -> Sum:
    return tuple(sorted(terms.items()))


def _points(**multiples: int) -> Sum:
    return _sum({Term(point): n for point, n in multiples.items()})


def _format_relations(relations: Iterable[Relation]) -> str:
    return ", ".join(sorted(f"{_format_sum(a)} = {_format_sum(b)}" for a, b in relations))


def _format_sum(terms: Sum) -> str:
    text = ""
    for term, n in terms:
        image = term.point
        for name in reversed(term.maps):
            image = f"{name}({image})"
        factors = [*term.signs, image] if abs(n) == 1 else [str(abs(n)), *term.signs, image]
        if text:
            text += " - " if n < 0 else " + "
        elif n < 0:
            text = "-"
        text += "*".join(factors)
    return text or "0"


CONVERT, NEGATE, DOUBLE, TRIPLE = map(multiple_by, (1, -1, 2, 3))
HALVE = Role(frozenset([(_points(U=2), _points(P=1))]))
THIRD = Role(frozenset([(_points(U=3), _points(P=1))]))
ADD = computing({Term("P"): 1, Term("Q"): 1})
SUBTRACT = computing({Term("P"): 1, Term("Q"): -1})

_DIFFERENCE = frozenset([(_points(P=1), _points(Q=-1, R=1))])
DIFFERENTIAL_ADD = Role(frozenset([(_points(U=1), _points(Q=1, R=1))]), _DIFFERENCE)
RECOVER = Role(frozenset([(_points(U=1), _points(Q=1))]), _DIFFERENCE)
LADDER_STEP = Role(
    frozenset([(_points(U=1), _points(Q=2)), (_points(V=1), _points(Q=1, R=1))]), _DIFFERENCE
)

NAMED_ROLES = {
    "convert": CONVERT,
    "negate": NEGATE,
    "double": DOUBLE,
    "triple": TRIPLE,
    "halve": HALVE,
    "third": THIRD,
    "add": ADD,
    "subtract": SUBTRACT,
    "differential-add": DIFFERENTIAL_ADD,
    "ladder-step": LADDER_STEP,
    "recover": RECOVER,
}
