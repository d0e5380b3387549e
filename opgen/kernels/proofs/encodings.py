"""Proves the byte encodings of GF(p) and GF(p^m), as integers."""

from collections.abc import Callable, Sequence
from typing import Any

from opgen.kernels.contracts import Contract
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.words import Prover, any_integer, canonical_residue, integer_of
from opgen.low import u8, u32
from opgen.low.domain import Failed, Stuck
from opgen.low.proofs.integers import Integers
from opgen.low.proofs.linear import Linear, combination
from opgen.low.storage import assembled, flattened, to_stored, word_types
from opgen.low.tree import Function, Intrinsic

Words = tuple[Any, ...]


class _Conversions(Integers):
    """A product with a constant, as into Montgomery's form or out of it, is taken by its contract.

    Its words are new unknowns that stand for an integer below p times a known factor.
    """

    def __init__(self, F: Kernels) -> None:
        super().__init__()
        self._base, self._form, self._p = F.base or F, canonical_residue(F), F.field.p
        self._types = word_types(self._form.type)
        self._multiples: dict[Words, tuple[Words, int]] = {}

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        contract = self._base.contract_of(callee) if isinstance(callee, Function) else None
        return self._times_constant if contract and contract.role == "mul" else None

    def any_coefficient(self) -> tuple[Words, Linear]:
        """Its stored words, and the integer below p that they stand for."""
        words, integer = any_integer(self, self._types, self._p - 1)
        return self._multiple(tuple(words), self._form.scale), integer

    def coefficients(self, stored: Sequence[Any]) -> list[Linear]:
        """The integers below p that these words stand for."""
        length, integers = len(self._types), []
        for start in range(0, len(stored), length):
            words, factor = self._as_multiple(tuple(stored[start : start + length]))
            if factor != self._form.scale % self._p:
                raise Stuck("a coefficient is stored at the wrong scale")
            integers.append(self._integer(words))
        return integers

    def _times_constant(self, a: Any, b: Any) -> Any:
        of = self._form.type
        if (
            not all(isinstance(word, int) for word in flattened(of, b))
            or to_stored(of, b) >= self._p
        ):
            raise Stuck("a factor is no known element")
        words, factor = self._as_multiple(tuple(flattened(of, a)))
        factor *= to_stored(of, b) * pow(self._form.scale, -1, self._p)
        return assembled(of, self._multiple(words, factor))

    def _multiple(self, words: Words, factor: int) -> Words:
        if factor % self._p == 1:
            return words
        stored = tuple(self.unknown(0, 2**of.bits - 1) for of in self._types)
        self._multiples[stored] = (words, factor % self._p)
        return stored

    def _as_multiple(self, stored: Words) -> tuple[Words, int]:
        if stored in self._multiples:
            return self._multiples[stored]
        reason = "a coefficient is not shown to be below p"
        self.require_within(self._integer(stored), 0, self._p - 1, reason)
        return stored, 1

    def _integer(self, words: Words) -> Linear:
        return integer_of(self, self._form.type, assembled(self._form.type, words))


def _encoding(F: Kernels, coefficients: Sequence[Linear]) -> Linear:
    return combination((c, F.field.p**i) for i, c in enumerate(coefficients))


def _any_element(F: Kernels, domain: _Conversions) -> tuple[Any, Linear]:
    stored, integers = zip(*(domain.any_coefficient() for _ in range(F.field.m)), strict=True)
    return assembled(F.Element, (x for words in stored for x in words)), _encoding(F, integers)


def _prove_from_bytes(F: Kernels, contract: Contract, function: Function) -> None:
    domain, size = _Conversions(F), F.field.size
    for least, most in ((0, size - 1), (size, 256**F.BYTES - 1)):
        for _ in domain.cases():
            digits, encoding = any_integer(domain, [u8] * F.BYTES, most, least)
            try:
                result = domain.evaluator.call(function, tuple(reversed(digits)))
            except Failed:
                if least < size:
                    raise Stuck("it is not shown to accept every encoding") from None
                continue
            if least >= size:
                raise Stuck("it is not shown to refuse an integer that is too large")
            error = _encoding(F, domain.coefficients(flattened(F.Element, result))) - encoding
            domain.require_within(error, 0, 0, "the element is not shown to have this encoding")


def _prove_to_bytes(F: Kernels, contract: Contract, function: Function) -> None:
    domain = _Conversions(F)
    for _ in domain.cases():
        element, encoding = _any_element(F, domain)
        result = domain.evaluator.call(function, element)
        error = integer_of(domain, u8[F.BYTES], result[::-1]) - encoding
        domain.require_within(error, 0, 0, "the bytes are not shown to be the element's encoding")


def _prove_parity(F: Kernels, contract: Contract, function: Function) -> None:
    """In GF(p)."""
    domain = _Conversions(F)
    for _ in domain.cases():
        element, integer = _any_element(F, domain)
        result = domain.evaluator.call(function, element)
        error = domain.value(result, u32) - domain.cut(integer, 1)[0]
        domain.require_within(error, 0, 0, "it is not shown to be the lowest bit")


ENCODINGS: dict[str, Prover] = {
    "from_bytes": _prove_from_bytes,
    "to_bytes": _prove_to_bytes,
    "parity": _prove_parity,
}
