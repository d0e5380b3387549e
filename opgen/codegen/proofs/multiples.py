"""The subgroup as the integers modulo n, on which a map of the curve is a product by lambda."""

from dataclasses import dataclass
from functools import lru_cache
from math import gcd, isqrt

import z3

from opgen.algebra.curve import Curve
from opgen.algebra.fields import finite_field
from opgen.algebra.polynomials import roots
from opgen.codegen.selection.automorphisms import Vector, short_basis
from opgen.codegen.selection.chosen import Proved
from opgen.ir.program import evaluate
from opgen.low.domain import Stuck
from opgen.low.proofs.floors.cases import Cases, solved
from opgen.low.proofs.floors.quotients import bounds
from opgen.low.proofs.linear import ONE, Linear, linear

_Progression = tuple[int, int, int]  # the least and greatest value, and the step between values


@dataclass(frozen=True)
class Multiple:
    """(a + b*lambda)*P. The parts stay apart, since each is short where their sum is not."""

    a: Linear
    b: Linear = linear(0)  # noqa: RUF009

    def plus(self, other: "Multiple", factor: int = 1) -> "Multiple":
        return Multiple(self.a.plus(other.a, factor), self.b.plus(other.b, factor))

    @property
    def is_known(self) -> bool:
        return not (self.a.unknowns or self.b.unknowns)

    def is_plus_or_minus(self, known: "Multiple") -> bool:
        """Whether it can take no other values, though the sign may hang on a bit."""
        if self.b.terms or known.b.terms:
            return False
        (least, most, step), size = _progression(self.a), abs(known.a.least)
        return {least, most} <= {size, -size} and (least == most or step == 2 * size)


ZERO = Multiple(linear(0))


@dataclass(frozen=True)
class Eigenvalue:
    """value^2 = trace*value - norm, modulo n."""

    value: int
    trace: int
    norm: int

    def times(self, x: Multiple) -> Multiple:
        return Multiple(x.b * -self.norm, x.a.plus(x.b, self.trace))


def eigenvalue_of(curve: Curve, chosen: Proved) -> Eigenvalue:
    """Of an affine formula for an automorphism, or for the Frobenius map of GF(2) or GF(3)."""
    program, group, points = chosen.formula.program, curve.group, [curve.generator]
    if len(program.inputs) == len(program.outputs) == len(curve.generator):
        for _ in range(2):
            given = chosen.constants | dict(zip(program.inputs, points[-1], strict=True))
            values = evaluate(program, curve.field, given)
            points.append(tuple(values[name] for name in program.outputs))
        for norm in (1, curve.field.p) if curve.field.p <= 3 else (1,):
            left = group.add(points[2], group.multiply(norm, points[0]))
            for trace in range(-isqrt(4 * norm), isqrt(4 * norm) + 1):
                if left == group.multiply(trace, points[1]):
                    equation = map(finite_field(curve.order).integer, (norm, -trace, 1))
                    for value in map(int, roots(equation)):
                        if group.multiply(value, points[0]) == points[1]:
                            return Eigenvalue(value, trace, norm)
    raise Stuck(f"it is not known by what `{chosen.formula.name}` multiplies the subgroup")


def is_neutral(x: Multiple, n: int, eigenvalue: int, cases: Cases) -> bool:
    """Most multiples are too short to be neutral, and their bounds are a far smaller question."""
    basis = short_basis(n, eigenvalue) if x.b.terms else ((n, 0), (0, 1))
    if not x.is_known and not _meets_lattice(_progression(x.a), _progression(x.b), basis):
        return False
    total = x.a.plus(x.b, eigenvalue)
    residues = ((unknown, (c + n // 2) % n - n // 2) for unknown, c in total.terms.items())
    return cases.is_multiple(Linear({unknown: c for unknown, c in residues if c}), n)


def _progression(form: Linear) -> _Progression:
    step, start = gcd(*(form.terms[u] for u in form.unknowns)) or 1, form.terms.get(ONE, 0)
    least, most = bounds(Linear({u: form.terms[u] // step for u in form.unknowns}))
    return start + step * least, start + step * most, step


@lru_cache(maxsize=1 << 14)
def _meets_lattice(a: _Progression, b: _Progression, basis: tuple[Vector, Vector]) -> bool:
    s, t = z3.Ints("s t")
    constraints = []
    for i, (least, most, step) in enumerate((a, b)):
        x, steps = s * basis[0][i] + t * basis[1][i], z3.Int(i)
        constraints += [x == least + step * steps, steps >= 0, x <= most]
    return solved(constraints)[0]
