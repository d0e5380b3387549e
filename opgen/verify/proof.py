"""Runs a formula on symbolic inputs, in every case of its signs and traces."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from flint import fmpz

from opgen.algebra.claims.protocol import Operands
from opgen.algebra.primes import is_prime
from opgen.ir.expression import Equation, value_of
from opgen.ir.formula import Formula
from opgen.ir.model import Constants
from opgen.ir.program import evaluate
from opgen.verify.assumptions import RarelyMet, Unmet, Values, solve
from opgen.verify.branch import Branch, ZeroTest
from opgen.verify.claims import symbolic_claims
from opgen.verify.claims.unknowns import Unknowns
from opgen.verify.polynomials import Polynomials, Undecided
from opgen.verify.symbols import Choices, EmptyCase, NeedsDeeperRoots, Symbols

_MAX_ROOT_DEPTH = 8
_WORK_PER_CASE = 2_000
_SMOOTH_BITS = 20


class NotShown(Exception):
    """A remainder that should be zero is not, or the program divides by zero."""

    characteristic: int | None = None  # the prime, if the general proof went through


def prove(formula: Formula, limit: int, special: Sequence[Equation] = ()) -> list[Branch]:
    """Every case that the assumptions allow, which may be none. Raises NotShown or Undecided.

    `5*a = 0` says nothing of a in characteristic 5, so each such prime gets a proof of its own.
    """
    arithmetic = Polynomials(formula.characteristic, limit)
    branches, cancelled = _at_enough_depth(formula, special, arithmetic)
    for prime in sorted({prime for n in cancelled for prime in primes_above_three(n)}):
        if not is_prime(prime):
            raise Undecided(f"the proof cancels {prime}, whose prime factors were not found")
        arithmetic = Polynomials(prime, arithmetic.work_left)
        try:
            branches += _at_enough_depth(formula, special, arithmetic)[0]
        except NotShown as failure:
            failure.characteristic = prime
            raise
    return branches


def primes_above_three(n: int) -> list[int]:
    """Those that divide `n`. A large cofactor that is not easily split is reported whole."""
    return [int(p) for p, _ in fmpz(n).factor_smooth(_SMOOTH_BITS) if p > 3]


def _at_enough_depth(
    formula: Formula, special: Sequence[Equation], arithmetic: Polynomials
) -> tuple[list[Branch], set[int]]:
    for depth in range(_MAX_ROOT_DEPTH + 1):
        with suppress(NeedsDeeperRoots):
            return _branches(formula, special, arithmetic, depth)
    raise Undecided(f"roots are nested more than {_MAX_ROOT_DEPTH} deep")


def _branches(
    formula: Formula, special: Sequence[Equation], arithmetic: Polynomials, depth: int
) -> tuple[list[Branch], set[int]]:
    """With the integers that they cancelled."""
    choices, branches, cancelled = Choices(), [], set()
    while True:
        arithmetic.spend(_WORK_PER_CASE)
        ring = Symbols(arithmetic, choices, depth)
        with suppress(EmptyCase):
            if branch := _branch(formula, special, ring):
                branches.append(branch)
        cancelled |= ring.field.cancelled_integers
        if not choices.advance():
            return branches, cancelled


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
        counts = constant_unknowns, len(ring.field.names)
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
        branch = Branch(ring, values, *counts, assumed + ring.cancelled, domain.divisors)
        zero_test = ZeroTest(branch)
        for claims in kinds:
            for residual in claims.residuals(operands):
                if not zero_test.passes(residual):
                    raise NotShown(f"`{residual.statement}` does not follow")
    except Unmet as unmet:
        raise NotShown(f"`{unmet}` does not follow") from None
    except ArithmeticError as error:
        raise NotShown(str(error) or "the program divides by zero") from None
    return replace(branch, assumed=assumed + ring.cancelled)
