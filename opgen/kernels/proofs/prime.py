"""Proves the kernels of GF(p) on their words, as integers."""

from dataclasses import dataclass
from typing import Any

from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.encodings import ENCODINGS
from opgen.kernels.proofs.words import ON_WORDS, any_integer, integer_of
from opgen.kernels.representations import Residue, SignedSum
from opgen.low import Word
from opgen.low.domain import Stuck
from opgen.low.proofs.integers import Integers
from opgen.low.proofs.linear import Linear, linear
from opgen.low.storage import assembled, flattened, word_types
from opgen.low.tree import Function

_BROKEN = "the result is not shown to be in its range"
_WRONG = "the result is not shown to be right: a carry or some bits may be lost here"


@dataclass(frozen=True)
class _Scaled:
    """integer * factor in GF(p). The integer is from 0 to `largest`, if that is given."""

    domain: Integers
    p: int
    integer: Linear
    factor: int = 1
    largest: int | None = None

    def __add__(self, other: "_Scaled") -> "_Scaled":
        total = (self.integer * self.factor).plus(other.integer, other.factor)
        return _Scaled(self.domain, self.p, total)

    def __neg__(self) -> "_Scaled":
        return _Scaled(self.domain, self.p, self.integer, -self.factor)

    def __sub__(self, other: "_Scaled") -> "_Scaled":
        return self + -other

    def __mul__(self, other: "_Scaled") -> "_Scaled":
        product = self.domain.product(self.integer, other.integer)
        if self.largest is not None and other.largest is not None:
            self.domain.facts.assume_within(product, 0, self.largest * other.largest)
        return _Scaled(self.domain, self.p, product, self.factor * other.factor % self.p)

    def __truediv__(self, other: Any) -> "_Scaled":
        return _Scaled(self.domain, self.p, self.integer, self.factor * int(1 / other) % self.p)


def prove(F: Kernels, contract: Contract, function: Function) -> None:
    if special := (ON_WORDS | ENCODINGS).get(contract.role):
        special(F, contract, function)
    elif all(kind in (*F.forms, Kind.WORD) for kind in (*contract.operands, *contract.results)):
        _prove_arithmetic(F, contract, function)
    else:
        raise Stuck("it is no arithmetic on integers")


def _prove_arithmetic(F: Kernels, contract: Contract, function: Function) -> None:
    domain, p = Integers(), F.field.p
    form = F.forms[contract.results[0]]
    for _ in domain.cases():
        arguments, operands = zip(*(_operand(F, x, domain) for x in contract.operands), strict=True)
        expected = contract.meaning(F.field, *operands)
        result = domain.evaluator.call(function, *arguments)
        if isinstance(form, Residue):
            stored = integer_of(domain, form.type, result)
            error = stored.plus(expected.integer, -expected.factor * form.scale % p)
            domain.require_multiple(error, p, _WRONG)
            domain.require_within(stored, 0, form.largest, _BROKEN)
        elif isinstance(form, SignedSum):
            _require_signed_sum(domain, form, contract, result, expected)
        else:
            raise Stuck("its result is no residue")


def _operand(F: Kernels, kind: Kind, domain: Integers) -> tuple[Any, _Scaled]:
    if kind is Kind.WORD:
        word = domain.unknown(0, 2**32 - 1)
        return word, _Scaled(domain, F.field.p, word, 1, 2**32 - 1)
    form, p = F.forms[kind], F.field.p
    if isinstance(form, Residue):
        words, integer = any_integer(domain, word_types(form.type), form.largest)
        scaled = _Scaled(domain, p, integer, pow(form.scale, -1, p), form.largest)
        return assembled(form.type, words), scaled
    if isinstance(form, SignedSum) and len(word_types(form.type)) == 1:
        largest = form.terms * form.largest_product
        integer = domain.unknown(-largest, largest)
        return assembled(form.type, [integer]), _Scaled(domain, p, integer)
    raise Stuck("an operand is no residue")


def _require_signed_sum(
    domain: Integers, form: SignedSum, contract: Contract, result: Any, expected: _Scaled
) -> None:
    """It is the very integer. A sum then has no more terms than its operands together."""
    (word,) = flattened(form.type, result)
    exact = expected.integer * expected.factor
    if Kind.ELEMENT in contract.operands:
        domain.require_within(exact, 0, form.largest_product, _BROKEN)
    if (form.terms * form.largest_product) >> (form.bits - 1):
        raise Stuck(_BROKEN)
    domain.require_within(domain.value(linear(word) - exact, Word("", form.bits)), 0, 0, _WRONG)
