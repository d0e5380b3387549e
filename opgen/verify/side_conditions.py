"""What a proof needed to be non-zero: primes, curve constants, and factors in the inputs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import prod

from opgen.ir.expression import Expression
from opgen.ir.program import is_anonymous
from opgen.verify.branch import Branch
from opgen.verify.fractions import Factor, Value
from opgen.verify.notation import polynomial_expression
from opgen.verify.polynomials import Undecided
from opgen.verify.proof import primes_above_three

_LONGEST_WRITTEN = 8  # terms; a longer factor goes by the name of a value that has it
_LONGEST_SPLIT = 400


@dataclass(frozen=True)
class SideConditions:
    bad_primes: tuple[int, ...]
    nonzero: tuple[Expression, ...]
    vanishing: tuple[Expression, ...]


def side_conditions(branches: Sequence[Branch], on_inputs: bool = True) -> SideConditions:
    """Without `on_inputs`, factors that hold an input are left out."""
    bad_primes: dict[int, None] = {}
    nonzero: dict[Expression, None] = {}
    vanishing: dict[Expression, None] = {}
    for branch in branches:
        field = branch.ring.field
        excluded = prod(map(field.content, branch.assumed))
        nonzero |= dict.fromkeys(primes_above_three(excluded))
        for divisor in branch.divisors:
            primes = primes_above_three(field.content(divisor))
            bad_primes |= dict.fromkeys(prime for prime in primes if excluded % prime)
        factors = (f for value in branch.divisors + branch.assumed for f in value.numerator)
        wanted = (f for f in dict.fromkeys(factors) if on_inputs or branch.is_constant(f))
        for factor, expression in _written_factors(branch, wanted):
            (nonzero if branch.is_constant(factor) else vanishing)[expression] = None
    return SideConditions(tuple(sorted(bad_primes)), tuple(nonzero), tuple(vanishing))


def _written_factors(
    branch: Branch, factors: Iterable[Factor]
) -> Iterator[tuple[Factor, Expression]]:
    field = branch.ring.field
    named = {name: value for name, value in branch.values.items() if not is_anonymous(name)}
    names = _unknown_names(branch, named)
    known = dict.fromkeys(f for value in branch.values.values() for f in value.factors)
    divisors = sorted((f for f in known if len(f.polynomial) > 1), key=lambda f: len(f.polynomial))
    for whole in factors:
        for factor in _split(branch, whole, divisors):
            having = [n for f in (factor, whole) for n, v in named.items() if f in v.numerator]
            if len(factor.polynomial) > _LONGEST_WRITTEN and having:
                yield factor, having[0]
            else:
                yield factor, polynomial_expression(factor.polynomial, names, field.arithmetic.p)


def _unknown_names(branch: Branch, named: Mapping[str, Value]) -> list[str]:
    """A root is an unknown of its own, and goes by the name that the program gives it."""
    names = list(branch.ring.field.names)
    for name, value in named.items():
        for factor in value.numerator if len(value.factors) == value.coefficient == 1 else ():
            if len(factor.polynomial) == value.factors[factor] == 1:
                (unknown,) = factor.unknowns
                names[unknown] = name if unknown in branch.ring.roots else names[unknown]
    return names


def _split(branch: Branch, factor: Factor, divisors: Sequence[Factor]) -> list[Factor]:
    """Divides out the program's own values, which is how products hidden in sums come about."""
    field, parts = branch.ring.field, []
    rest = factor.polynomial
    with suppress(Undecided):
        for divisor in divisors if 1 < len(rest) <= _LONGEST_SPLIT else ():
            while divisor.unknowns <= factor.unknowns and len(rest) > 1:
                quotient = field.arithmetic.quotient(rest, divisor.polynomial)
                if quotient is None:
                    break
                parts.append(divisor)
                rest = quotient
        return parts + field.polynomial(rest).numerator
    return [factor]
