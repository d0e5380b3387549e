"""Proves a kernel from the contracts of those that it calls, as for an exponent chain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, product, repeat
from typing import Any

from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.helpers import SCALING, frobenius_step, is_scaling, takes_one_element
from opgen.kernels.proofs.polynomials import Polynomial, Polynomials
from opgen.kernels.reference import ReferenceField
from opgen.low import Struct
from opgen.low.domain import Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.storage import assembled, flattened, word_types
from opgen.low.tree import Function, Intrinsic

Lemma = tuple[Contract, Function]

_NOT_POLYNOMIAL = ("parity", "from_bytes", "to_bytes")
_SUMS = (Kind.UNREDUCED, Kind.UNREDUCED_LANES)


@dataclass(frozen=True)
class IsZero:
    """The bit that tells whether the polynomial's value is 0."""

    of: Polynomial

    def __eq__(self, other: object) -> bool:
        return isinstance(other, IsZero) and other.of in (self.of, -self.of)


@dataclass(frozen=True)
class StoredWord:
    """A word of a coefficient that is not known. Code may move it, and do nothing else."""

    of: Any
    index: int


@dataclass(frozen=True)
class Sum:
    """An unreduced sum of so many products."""

    value: Any
    terms: int


class Composition(ReferenceField):
    """An element is a polynomial in the operands. `lemmas` gathers what is left to prove."""

    def __init__(self, F: Kernels, order: int) -> None:
        super().__init__(F)
        self.ring = Polynomials(F.field, order)
        self.evaluator = Evaluator(self)
        self.lemmas: list[Lemma] = []

    def prove(self, contract: Contract, function: Function) -> list[Lemma]:
        run = self.evaluator.body(function)
        for operands in product(*map(self._every, contract.operands)):
            if contract.role == "sqrt":
                square = self.ring.lifted(operands[0]) * operands[0]
                root = self.meaning(Kind.ELEMENT, run(self.value(Kind.ELEMENT, square)))
                holds = root * root == square
            else:
                found = run(*map(self.value, contract.operands, operands))
                if len(contract.results) > 1:
                    found = tuple(map(self.meaning, contract.results, found))
                else:
                    found = self.meaning(contract.results[0], found)
                holds = found == self.outcome(contract, *operands)
            if not holds:
                raise Stuck("the contracts of the kernels that it calls give another result")
        return self.lemmas

    def any_element(self) -> Polynomial:
        return self.ring.variable()

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        if not isinstance(callee, Function):
            return None
        if contract := self.F.contract_of(callee):
            return partial(self._counting_terms, self.F, self.apply, contract)
        if self.F.base and (contract := self.F.base.contract_of(callee)):
            return partial(self._counting_terms, self.F.base, self._on_coefficients, contract)
        if is_scaling(self.F, callee):
            return partial(self._scaled, callee)
        if takes_one_element(self.F, callee):
            return partial(self._helper, callee, self.evaluator.body(callee))
        return None

    def outcome(self, contract: Contract, *operands: Any) -> Any:
        ring, role = self.ring, contract.role
        if role in _NOT_POLYNOMIAL or (role == "sqrt" and ring.p != 2):
            raise Stuck(f"`{role}` is no polynomial")
        if Kind.LOOSE in contract.results or Kind.PUBLIC in (*contract.operands, *contract.results):
            raise Stuck(f"`{role}` changes the bound of an element")
        if (choices := self.F.choices(contract.operands[0])) and operands[0] not in choices:
            raise Stuck(f"`{role}` is given a word that is not known to be below {len(choices)}")
        if role in ("is_zero", "equal"):
            return IsZero(operands[0] - sum(operands[1:], ring.zero))
        if role == "times_constant_term":
            return operands[0] * self.constant_term(operands[1])
        powers = {("square", 2): 1, ("cube", 3): 1, ("sqrt", 2): -1}
        if (role, ring.p) in powers and not contract.in_lanes:
            return ring.frobenius(operands[0], powers[role, ring.p])
        return contract.meaning(ring, *operands)

    def meaning(self, kind: Kind, value: Any) -> Any:
        if self.F.choices(kind):
            return value
        if isinstance(value, Sum):
            value = value.value
        if kind is Kind.BYTES or (type(value) is tuple and not _is_known(value)):
            raise Stuck("the code puts an element together from words")
        given, lifted = super().meaning(kind, value), self.ring.lifted
        return tuple(map(lifted, given)) if type(given) is tuple else lifted(given)

    def decompose(self, of: Struct, opaque: Any) -> Any:
        if not self.F.base or of not in (self.F.Element, self.F.base.Element):
            raise Stuck(f"the code looks inside a `{of}`")
        return self.stored(of, [self.constant_term(opaque)])

    def constant_term(self, x: Polynomial) -> Polynomial:
        if self.ring.frobenius(x) != x:
            raise Stuck("the code takes a coefficient of an element that may lie outside GF(p)")
        return x

    def stored(self, of: Struct, coefficients: Sequence[Polynomial]) -> Any:
        """The value that begins with these coefficients, and goes on with zeros."""
        assert self.F.base
        length = len(word_types(self.F.base.Element))
        words = [StoredWord(c, i) for c in coefficients for i in range(length)]
        return assembled(of, chain(words, repeat(0)))

    def coefficient(self, kind: Kind, value: Any) -> Any:
        """What an operand of a kernel of GF(p) stands for."""
        assert self.F.base
        if type(value) is not tuple:
            return value.value if isinstance(value, Sum) else value
        if _is_known(value):
            return self.ring.integer(int(ReferenceField(self.F.base).meaning(kind, value)))
        words = flattened(self.F.base.type_of(kind), value)
        whole = getattr(words[0], "of", None)
        if kind is Kind.ELEMENT and words == [StoredWord(whole, i) for i in range(len(words))]:
            return whole
        raise Stuck("the words of a coefficient do not belong together")

    def _every(self, kind: Kind) -> list[Any]:
        if kind is Kind.LANES and self.F.lanes:
            return [tuple(self.any_element() for _ in range(self.F.lanes.count))]
        if kind not in (Kind.ELEMENT, Kind.BIT, Kind.BITS):
            raise Stuck(f"it takes {kind.value}")
        return list(self.F.choices(kind)) or [self.any_element()]

    def _on_coefficients(self, contract: Contract, *arguments: Any) -> Any:
        if Kind.BYTES in contract.operands:
            raise Stuck(f"`{contract.role}` is no polynomial")
        return self.outcome(contract, *map(self.coefficient, contract.operands, arguments))

    def _counting_terms(
        self, F: Kernels, apply: Callable[..., Any], contract: Contract, *arguments: Any
    ) -> Any:
        result = apply(contract, *arguments)
        if contract.results[0] not in _SUMS:
            return result
        terms = 1
        if contract.operands[0] in _SUMS:
            if any(
                type(x) is tuple and any(flattened(F.type_of(contract.results[0]), x))
                for x in arguments
            ):
                raise Stuck("a sum of products is put together from words")
            terms = sum(x.terms for x in arguments if isinstance(x, Sum))
        most = (F.lanes if contract.in_lanes and F.lanes else F).UNREDUCED_TERMS
        if terms > most:
            raise Stuck(f"a sum has more than {most} products")
        return Sum(result, terms)

    def _scaled(self, callee: Function, a: Any, factor: Any) -> Any:
        if (SCALING, callee) not in self.lemmas:
            self.lemmas.append((SCALING, callee))
        product = self.meaning(Kind.ELEMENT, a) * self.coefficient(Kind.ELEMENT, factor)
        return self.value(Kind.ELEMENT, product)

    def _helper(self, callee: Function, body: Callable[..., Any], *arguments: Any) -> Any:
        """One that looks inside its element may be a power of the Frobenius map."""
        try:
            return body(*arguments)
        except Stuck:
            known = [None if isinstance(x, Polynomial) else x for x in arguments]
            is_fixed = known.count(None) == 1 and _is_known(tuple(filter(None, known)))
            if not (lemma := is_fixed and frobenius_step(self.F, callee, known)):
                raise
        self.lemmas.append(lemma)
        return self.apply(lemma[0], arguments[known.index(None)])


def _is_known(value: Any) -> bool:
    return all(map(_is_known, value)) if type(value) is tuple else isinstance(value, int)
