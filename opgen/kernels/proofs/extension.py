"""Proves the kernels of GF(p^m) from the contracts of those of GF(p)."""

from dataclasses import dataclass
from typing import Any

from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.composition import Composition, IsZero
from opgen.kernels.proofs.encodings import ENCODINGS
from opgen.kernels.proofs.helpers import SCALING
from opgen.kernels.proofs.polynomials import Polynomial
from opgen.kernels.proofs.words import ON_WORDS
from opgen.kernels.representations import generator
from opgen.low import Struct
from opgen.low.domain import Stuck
from opgen.low.storage import assembled, flattened, word_types
from opgen.low.tree import Function


@dataclass(frozen=True)
class _Parity:
    of: Polynomial


class _Coefficients(Composition):
    """The variables are an operand's coefficients, so code may take any element apart."""

    def __init__(self, F: Kernels) -> None:
        super().__init__(F, F.field.p)
        assert F.base
        self.base = F.base
        self._powers = [generator(F.field) ** i for i in range(F.field.m)]

    def any_element(self) -> Polynomial:
        return self._element([self.ring.variable() for _ in self._powers])

    def value(self, kind: Kind, meaning: Any) -> Any:
        if kind is not Kind.ELEMENT:
            return super().value(kind, meaning)
        rows = [(monomial, c.coefficients) for monomial, c in meaning.terms.items()]
        integer, ring = self.F.field.integer, self.ring
        columns = [
            ring.sum((monomial, integer(row[i])) for monomial, row in rows if row[i])
            for i in range(len(self._powers))
        ]
        return self.stored(self.F.Element, columns)

    def meaning(self, kind: Kind, value: Any) -> Any:
        if kind is not Kind.ELEMENT:
            return super().meaning(kind, value)
        of, words = self.base.Element, flattened(self.F.Element, value)
        length = len(word_types(of))
        parts = (assembled(of, words[i : i + length]) for i in range(0, len(words), length))
        return self._element([self.coefficient(kind, part) for part in parts])

    def decompose(self, of: Struct, opaque: Any) -> Any:
        if of is not self.base.Element:
            raise Stuck(f"the code looks inside a `{of}`")
        return self.stored(of, [opaque])

    def _element(self, coefficients: list[Polynomial]) -> Polynomial:
        return self.ring.sum(
            (monomial, c * power)
            for coefficient, power in zip(coefficients, self._powers, strict=True)
            for monomial, c in coefficient.terms.items()
        )


class _FirstNonzero(_Coefficients):
    """One coefficient is known not to be 0."""

    nonzero: Polynomial

    def outcome(self, contract: Contract, *operands: Any) -> Any:
        match contract.role, operands:
            case "is_zero", (x,) if not x or x == self.nonzero:
                return int(not x)
            case "select", (IsZero(), _, _):
                return self.ring.variable()
            case "parity", (x,):
                return _Parity(x)
        return super().outcome(contract, *operands)


def prove(F: Kernels, contract: Contract, function: Function) -> None:
    if contract.role == "parity":
        _prove_parity(F, function)
    elif contract is SCALING:
        _prove_scaling(F, function)
    elif special := (ON_WORDS | ENCODINGS).get(contract.role):
        special(F, contract, function)
    else:
        for lemma in _Coefficients(F).prove(contract, function):
            prove(F, *lemma)


def _prove_scaling(F: Kernels, function: Function) -> None:
    domain = _Coefficients(F)
    a, factor = domain.any_element(), domain.ring.variable()
    result = domain.evaluator.body(function)(domain.value(Kind.ELEMENT, a), factor)
    if domain.meaning(Kind.ELEMENT, result) != a * factor:
        raise Stuck("it is not shown to multiply each coefficient")


def _prove_parity(F: Kernels, function: Function) -> None:
    domain, m = _FirstNonzero(F), F.field.m
    run = domain.evaluator.body(function)
    for first in range(m + 1):
        coefficients = [
            domain.ring.variable() if i >= first else domain.ring.zero for i in range(m)
        ]
        domain.nonzero = coefficients[min(first, m - 1)]
        if run(domain.stored(F.Element, coefficients)) != _Parity(domain.nonzero):
            raise Stuck("it is not shown to be that of the first coefficient that is not 0")
