"""Runs a formula on symbolic inputs, in every case of its signs and traces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opgen.algebra.claims.protocol import Operands, Residual
from opgen.ir.expression import Equation, value_of
from opgen.ir.formula import Formula
from opgen.ir.model import Constants
from opgen.ir.program import evaluate
from opgen.verify.assumptions import RarelyMet, Unmet, Values, solve
from opgen.verify.claims import symbolic_claims
from opgen.verify.claims.unknowns import Unknowns
from opgen.verify.fractions import Factor, Value
from opgen.verify.polynomials import Polynomials, Undecided
from opgen.verify.symbols import Choices, NeedsDeeperRoots, Symbols

_MAX_ROOT_DEPTH = 8
_WORK_PER_CASE = 2_000


class NotShown(Exception):
    """A remainder that should be zero is not, or the program divides by zero."""


@dataclass(frozen=True)
class Branch:
    """One proved case. It holds wherever no member of `assumed` or `divisors` is zero."""

    ring: Symbols
    values: Values
    constant_unknowns: int  # the unknowns below this number are constants
    assumed: list[Value]  # stated to be non-zero, or divided by to solve the assumptions
    divisors: list[Value]  # divided by in the program, or to read its outputs

    def is_constant(self, factor: Factor) -> bool:
        return max(factor.unknowns) < self.constant_unknowns


def prove(formula: Formula, limit: int, special: Sequence[Equation] = ()) -> list[Branch]:
    """Every case that the assumptions allow, which may be none. Raises NotShown or Undecided."""
    arithmetic = Polynomials(formula.characteristic, limit)
    for depth in range(_MAX_ROOT_DEPTH + 1):
        try:
            return list(_branches(formula, special, arithmetic, depth))
        except NeedsDeeperRoots:
            continue
    raise Undecided(f"roots are nested more than {_MAX_ROOT_DEPTH} deep")


def _branches(
    formula: Formula, special: Sequence[Equation], arithmetic: Polynomials, depth: int
) -> Iterator[Branch]:
    choices = Choices()
    while True:
        arithmetic.spend(_WORK_PER_CASE)
        if branch := _branch(formula, special, Symbols(arithmetic, choices, depth)):
            yield branch
        if not choices.advance():
            return


def general_constants(ring: Symbols, constants: Constants, known: Values | None = None) -> Values:
    """Raises Unmet if the assumptions contradict one another."""
    options = (1,) if ring.characteristic == 2 else (1, -1)
    signs = {sign: ring.integer(ring.choices.choose(options)) for sign in constants.signs}
    parameters = {name: name for name in constants.parameters if name not in signs}
    values = solve(ring, (known or {}) | signs, parameters, constants.assumptions)
    for expression in constants.nonzero:
        try:
            ring.inverse(value_of(expression, ring, values))
        except ZeroDivisionError:
            raise Unmet(Equation(expression, 0)) from None
    return values


def _branch(formula: Formula, special: Sequence[Equation], ring: Symbols) -> Branch | None:
    try:
        constants = general_constants(ring, formula.constants)
        constant_unknowns = len(ring.field.names)
        parameters = general_constants(ring, formula.varying_parameters, constants)
        assumed, domain = list(ring.divisors), Unknowns(formula, ring, parameters)
        kinds, operands = symbolic_claims(domain), Operands(dict(parameters), {}, special)
        for claims in kinds:
            claims.add_inputs(operands)
    except (Unmet, ArithmeticError) as obstacle:
        if isinstance(obstacle, RarelyMet) and not special:
            raise Undecided(f"`{obstacle}` holds only in special cases; state one") from None
        return None
    inputs = {name: operands.values[name] for name in formula.program.inputs}
    try:
        with domain.listing_divisors():
            values = evaluate(formula.program, ring, constants | inputs)
        ring.stop_taking_roots()
        operands.values |= {name: values[name] for name in formula.program.outputs}
        for claims in kinds:
            for residual in claims.residuals(operands):
                if not _vanishes(residual, ring):
                    raise NotShown(f"`{residual.statement}` does not follow")
    except Unmet as unmet:
        raise NotShown(f"`{unmet}` does not follow") from None
    except ArithmeticError as error:
        raise NotShown(str(error) or "the program divides by zero") from None
    return Branch(ring, values, constant_unknowns, assumed + ring.cancelled, domain.divisors)


def _vanishes(residual: Residual[Value], ring: Symbols) -> bool:
    got, expected = residual.got, residual.expected
    if got is None or expected is None or len(got) != len(expected):
        return False
    return all(map(ring.equal, got, expected))
