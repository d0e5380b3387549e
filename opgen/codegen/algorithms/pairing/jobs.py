"""What `pairing.low` needs done in the tower, and which formulas claim to do it."""

from collections.abc import Iterable, Iterator
from functools import cache

from opgen.algebra.fields import finite_field
from opgen.codegen.selection.multivariate import Multivariate, RationalFunctions
from opgen.dsl.bare import BareClaim
from opgen.ir.expression import Apply, Call, Equation, Expression, value_of
from opgen.ir.formula import Formula
from opgen.ir.model import Tower
from opgen.library import library, parse

_JOBS = """
use gf3-6

formula multiply on gf3-6:
    claim C = A*B
formula multiply_sparse on gf3-6:
    inputs r0, yp, yq
    given B = -r0^2 + yp*yq*sigma - r0*rho - rho^2
    claim C = A*B
formula cube on gf3-6:
    claim C = A^3
formula conjugate on gf3-6:
    claim C = conj(A)
formula root_q on gf3-6:
    claim power_q(C) = A
formula to_unitary on gf3-6:
    claim C*A = conj(A)
formula power_q_plus_one on gf3-6:
    given A*conj(A) = 1
    claim C = A*power_q(A)
"""


@cache
def jobs() -> list[Formula]:
    """Each is a claim with no statements, under the name by which `pairing.low` calls it."""
    document, claims = parse(_JOBS, "<pairing jobs>"), []
    for name in document.formula_names:
        try:
            document.formula(name)
        except BareClaim as bare:
            claims.append(bare.claim)
    return claims


def tower() -> Tower:
    return jobs()[0].tower


def formulas_for(job: Formula, inputs: Iterable[Formula]) -> Iterator[Formula]:
    """The user's, and then the library's."""
    for formula in (*inputs, *library().formulas(f"{tower().name}/")):
        if formula.space == job.space and not formula.conditions and _claims_alike(formula, job):
            yield formula


def _claims_alike(a: Formula, b: Formula) -> bool:
    """Whether the equations are the same polynomials in the operands and their images."""
    if _arity(a) != _arity(b) or set(a.maps) != set(b.maps):
        return False
    symbols: dict[Expression, str] = {}
    sides = [
        [_in_symbols(formula, equation, symbols) for equation in equations]
        for formula in (a, b)
        for equations in (formula.givens, formula.claims)
    ]
    ring = RationalFunctions(finite_field(a.characteristic), len(symbols))
    values = {name: ring.variable(index) for index, name in enumerate(symbols.values())}

    def polynomials(differences: list[Expression]) -> set[Multivariate]:
        return {f.monic() for x in differences if (f := value_of(x, ring, values).top)}

    try:
        a_givens, a_claims, b_givens, b_claims = map(polynomials, sides)
    except ArithmeticError:
        return False
    return a_givens == b_givens and a_claims == b_claims


def _arity(formula: Formula) -> list[int]:
    parts = (formula.inputs, formula.scalars, formula.outputs, formula.scalar_outputs)
    return [len(part) for part in parts]


def _in_symbols(formula: Formula, equation: Equation, symbols: dict[Expression, str]) -> Expression:
    """The difference of the sides, with operands known by position and each image as a symbol."""
    ports = [port.name for port in formula.inputs + formula.outputs]
    positions = {name: f"#{index}" for index, name in enumerate([*ports, *formula.scalars])}

    def rewritten(x: Expression) -> Expression:
        if isinstance(x, Apply):
            return Apply(x.op, tuple(map(rewritten, x.operands)))
        if isinstance(x, Call):
            x = Call(x.name, tuple(map(rewritten, x.operands)))
        elif isinstance(x, str):
            x = positions.get(x, x)
        return x if isinstance(x, int) else symbols.setdefault(x, f"symbol{len(symbols)}")

    return rewritten(equation.difference)
