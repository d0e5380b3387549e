"""A bit as a form over GF(2)."""

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from typing import Any

from opgen.low.domain import Stuck
from opgen.low.proofs.bits.circuits import ON_TABLES, Circuit, is_on_vectors
from opgen.low.proofs.bits.digits import DigitLogic, Place, Summaries, Summary
from opgen.low.proofs.bits.vectors import set_bits
from opgen.low.proofs.bits.words import Bit, Bits, from_stored_bits, stored_width
from opgen.low.storage import flattened, to_stored
from opgen.low.tree import Function, Intrinsic
from opgen.low.types import Type

_MOST_FORMS = 8  # of one truth table


class BinaryLogic(DigitLogic):
    p = 2
    widest_summarised = 128
    xor = staticmethod(operator.xor)  # type: ignore[assignment]

    def __init__(self, summaries: Summaries) -> None:
        super().__init__(summaries)
        self._products = 0

    def gate(self, symbol: str, a: int, b: int) -> Bit:
        if (a ^ b) == 1:
            return int(symbol == "|")
        self._products += 1
        if (product := self.forms.product(a, b)) is None:
            return self.unknown()
        return product if symbol == "&" else product ^ a ^ b

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        summarised = super().replacement(callee)
        if summarised or isinstance(callee, Intrinsic) or not is_on_vectors(callee):
            return summarised
        return partial(self._on_vectors, callee, self.evaluator.body(callee))

    def _on_vectors(self, function: Function, body: Callable[..., Any], *given: Any) -> Any:
        """A look-up in a table, or a gate of three inputs, may multiply and yet be linear."""
        products = self._products
        result = body(*given)
        if self._products == products:
            return result
        return self.through_circuits(function, given) or result

    def output(self, circuit: Circuit, inputs: list[tuple[int, ...]]) -> Bit:
        forms = list(dict.fromkeys(bit for bits in inputs for bit in bits if bit > 1))
        if len(forms) > _MOST_FORMS:
            return self.gate_by_gate(circuit, inputs)
        numbers = tuple(bit if bit < 2 else 2 + forms.index(bit) for own in inputs for bit in own)
        total = 0
        for monomial in _monomials(circuit, numbers, len(forms)):
            total ^= reduce(self.both, (forms[i] for i in set_bits(monomial)), 1)
        return total

    def look_up(self, items: Sequence[Any], index: Bits, of: Type) -> Any:
        """A known table that is linear in its index gives a sum of rows, one for each bit."""
        if any(index[len(items).bit_length() - 1 :]):
            raise Stuck(f"an index may be outside an array of {len(items)}")
        if not all(type(word) is int for item in items for word in flattened(of, item)):
            raise Stuck("an index that is not known reads a table that is not known")
        rows = [to_stored(of, item) for item in items]
        if any(row != rows[i & i - 1] ^ rows[i & -i] for i, row in enumerate(rows)):
            raise Stuck("a table is not linear in its index")
        bits = [0] * stored_width(of)
        for i, bit in enumerate(index):
            for position in set_bits(rows[1 << i]) if bit else ():
                bits[position] ^= bit
        return from_stored_bits(of, bits)

    def spelt(self, digit: int) -> tuple[int]:
        return (digit,)

    def digit(self, *bits: int) -> int:
        return bits[0]

    def zero_with(self, bit: int) -> int:
        return bit

    def places(self, of: Type) -> list[Place]:
        return [(position,) for position in range(stored_width(of))]

    def is_worth_keeping(self, summary: Summary) -> bool:
        return len(summary.products.terms) > summary.products.outputs


@lru_cache(maxsize=1024)
def _monomials(circuit: Circuit, inputs: tuple[int, ...], count: int) -> list[int]:
    """The circuit as a polynomial, with a bit for each variable of a monomial.

    An input is 0, 1, or 2 + i for variable i.
    """
    points = range(1 << count)
    true = (1 << len(points)) - 1
    variables = [sum(1 << point for point in points if (point >> i) & 1) for i in range(count)]
    table = circuit.run([[0, true, *variables][i] for i in inputs], true, ON_TABLES)
    for i, variable in enumerate(variables):  # Moebius's transform
        table ^= (table << (1 << i)) & variable
    return set_bits(table)
