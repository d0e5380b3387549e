"""Integers of many words, and the kernels that need not know what the words stand for."""

from collections.abc import Callable, Sequence
from typing import Any

from opgen.kernels.contracts import Contract
from opgen.kernels.interface import Kernels
from opgen.kernels.representations import Coefficients, Residue
from opgen.low import Type, Word, u32
from opgen.low.domain import Stuck
from opgen.low.proofs.integers import Integers
from opgen.low.proofs.linear import Linear, from_digits
from opgen.low.storage import assembled, flattened, word_types
from opgen.low.tree import Function

Prover = Callable[[Kernels, Contract, Function], None]


def any_integer(
    domain: Integers, types: Sequence[Word], largest: int, least: int = 0
) -> tuple[list[Any], Linear]:
    """The words, lowest first, of an unknown integer in this range, and the integer."""
    bits = types[0].bits
    digits = [domain.unknown(0, min(largest >> (bits * i), 2**bits - 1)) for i in range(len(types))]
    integer = from_digits(digits, bits)
    domain.facts.assume_within(integer, least, largest)
    return [digit if digit.unknowns else 0 for digit in digits], integer


def integer_of(domain: Integers, of: Type, value: Any) -> Linear:
    types = word_types(of)
    return from_digits(map(domain.value, flattened(of, value), types), types[0].bits)


def canonical_residue(F: Kernels) -> Residue:
    """The form of a coefficient, which must store each member of GF(p) in just one way."""
    form = F.ELEMENT_FORM.residue if isinstance(F.ELEMENT_FORM, Coefficients) else F.ELEMENT_FORM
    if not isinstance(form, Residue) or form.largest != F.field.p - 1:
        raise Stuck("an element is not stored as residues below p")
    return form


def _prove_choice(F: Kernels, contract: Contract, function: Function) -> None:
    domain, types = Integers(), word_types(F.Element)
    for bit in (0, 1):
        for _ in domain.cases():
            words = [[domain.unknown(0, 2**of.bits - 1) for of in types] for _ in range(2)]
            a, b = (assembled(F.Element, each) for each in words)
            if domain.evaluator.call(function, bit, a, b) != contract.meaning(F.field, bit, a, b):
                raise Stuck(f"its words are not shown to be the chosen ones when the bit is {bit}")


def _prove_is_zero(F: Kernels, contract: Contract, function: Function) -> None:
    """Only 0 is stored as all zeros. Each word in turn is taken to be another."""
    canonical_residue(F)
    domain, types = Integers(), word_types(F.Element)
    if domain.evaluator.call(function, domain.evaluator.constant(F.Element)) != 1:
        raise Stuck("it is not 1 for 0")
    for nonzero in range(len(types)):
        for _ in domain.cases():
            words = [domain.unknown(int(i == nonzero), 2**t.bits - 1) for i, t in enumerate(types)]
            result = domain.evaluator.call(function, assembled(F.Element, words))
            reason = f"it is not shown to be 0 when word {nonzero} is not"
            domain.require_within(domain.value(result, u32), 0, 0, reason)


ON_WORDS: dict[str, Prover] = {
    "select": _prove_choice,
    "cswap": _prove_choice,
    "is_zero": _prove_is_zero,
}
