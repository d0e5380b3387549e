"""A bit as a truth table over a few forms of GF(3).

When a table says "g is 1" for a linear or bilinear g in its forms, it becomes a table over g alone.
So sums and products on bit planes are recognised by what they compute, however they are written.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

from opgen.low.proofs.bits import tables
from opgen.low.proofs.bits.circuits import ON_TABLES, Circuit, is_on_vectors
from opgen.low.proofs.bits.digits import DigitLogic, Place, Summaries, Summary
from opgen.low.proofs.bits.forms import Form
from opgen.low.proofs.bits.tables import IS_ONE, IS_TWO, Polynomial
from opgen.low.proofs.bits.vectors import combination
from opgen.low.proofs.bits.words import Bit, stored_width
from opgen.low.tree import Function, Intrinsic
from opgen.low.types import Array, Struct, Type, Vector, Word, part_types, size

_MOST_FORMS = 6  # of one table
_MOST_IN_A_SUM = 3  # forms of which another is found to be the sum


class Common(NamedTuple):
    """The tables of some bits over one basis of forms, and the atoms that those have."""

    basis: list[int]
    tables: tuple[int, ...]
    support: int


class TernaryLogic(DigitLogic):
    """A bit that is not 0 or 1 is the numbers of some forms, and a table over them."""

    p = 3
    widest_summarised = 2048

    def __init__(self, summaries: Summaries) -> None:
        super().__init__(summaries)
        self._numbered: list[Form] = []  # of g and -g, only one
        self._supports: list[int] = []
        self._numbers: dict[tuple[int, Form], int] = {}
        self._sums: dict[tuple[int, ...], tuple[int, ...] | None] = {}
        self._products: dict[tuple[int, int], Form | None] = {}
        self._tables: dict[tuple[object, ...], int] = {}
        self._known_bases: dict[tuple[Bit, ...], Common | None] = {}

    def spelt(self, digit: Form) -> tuple[Bit, Bit]:
        ones, twos = digit
        if ones < 2 and twos < 2:
            return ones, twos
        is_negated = twos > ones
        form = (twos, ones) if is_negated else digit
        key = (form[0].bit_length(), form)  # powers of 2 have few hashes among them
        number = self._numbers.setdefault(key, len(self._numbered))
        if number == len(self._numbered):
            self._numbered.append(form)
            self._supports.append(ones | twos)
        is_one, is_two = ((number,), IS_ONE), ((number,), IS_TWO)
        return (is_two, is_one) if is_negated else (is_one, is_two)

    def digit(self, *bits: Bit) -> Form | None:
        one, two = bits
        if type(one) is int or type(two) is int:
            return bits if bits in self.forms.constants else None
        if one[0] != two[0] or len(one[0]) > 1:
            return None
        form = self._numbered[one[0][0]]
        if one[1] == IS_ONE and two[1] == IS_TWO:
            return form
        return self.space.negated(form) if one[1] == IS_TWO and two[1] == IS_ONE else None

    def zero_with(self, bit: Bit) -> Form | None:
        if isinstance(bit, int):
            return self.forms.constants[bit]
        numbers, table = bit
        return self._numbered[numbers[0]] if len(numbers) == 1 and not table & 1 else None

    def places(self, of: Type) -> list[Place] | None:
        """A struct of two equal members of words is taken for two planes."""
        parts = part_types(of)
        if isinstance(of, Struct) and of.name and len(parts) == 2 and _are_planes(*parts):
            width = stored_width(parts[0])
            return [(position, width + position) for position in range(width)]
        places: list[Place] = []
        for part in parts:
            if not (inner := self.places(part)):
                return None
            start = 2 * len(places)
            places += [(start + one, start + two) for one, two in inner]
        return places

    def is_worth_keeping(self, summary: Summary) -> bool:
        return bool(summary.products.terms) or any(len(terms) > 1 for terms in summary.linear)

    def gate(self, symbol: str, a: Bit, b: Bit) -> Bit:
        if not (common := self._on_common_forms((a, b))):
            return self.unknown()
        return self._bit(common.basis, ON_TABLES[symbol](*common.tables))

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        """A byte shuffle is too slow gate by gate, so each of its bits is found at once."""
        if isinstance(callee, Intrinsic) or any(x.type is size for x in callee.parameters):
            return None
        if not is_on_vectors(callee):
            return super().replacement(callee)
        body = self.evaluator.body(callee)
        return lambda *given: self.through_circuits(callee, given) or body(*given)

    def output(self, circuit: Circuit, inputs: list[tuple[Bit, ...]]) -> Bit:
        """The bits of one argument recur in other outputs, so they get a basis of their own."""
        parts = []
        basis: list[int] = []
        seen = 0
        for bits in inputs:
            if (common := self._known_bases.get(bits)) is None:
                common = self._known_bases[bits] = self._on_common_forms(bits)
            if not common or common.support & seen or len(basis + common.basis) > _MOST_FORMS:
                return self.gate_by_gate(circuit, inputs)
            parts.append((range(len(basis), len(basis + common.basis)), common.tables))
            basis += common.basis
            seen |= common.support
        key = (circuit, *parts)
        if key not in self._tables:
            widened = [
                tables.substituted(table, tuple(map(tables.digit, positions)), len(basis))
                for positions, own in parts
                for table in own
            ]
            self._tables[key] = circuit.run(widened, tables.everywhere(len(basis)), ON_TABLES)
        return self._bit(basis, self._tables[key])

    def _on_common_forms(self, bits: Sequence[Bit]) -> Common | None:
        """None if the basis would be too long."""
        basis: list[int] = []
        in_basis: dict[int, Polynomial] = {}
        seen = 0
        for number in sorted({n for bit in bits if type(bit) is tuple for n in bit[0]}):
            support = self._supports[number]
            if support & seen and (polynomial := self._as_sum(number, basis)):
                in_basis[number] = polynomial
                continue
            if len(basis) == _MOST_FORMS:
                return None
            in_basis[number] = tables.digit(len(basis))
            basis.append(number)
            seen |= support
        count, true = len(basis), tables.everywhere(len(basis))
        lifted = tuple(
            tables.substituted(bit[1], tuple(map(in_basis.__getitem__, bit[0])), count)
            if type(bit) is tuple
            else bit * true
            for bit in bits
        )
        return Common(basis, lifted, seen)

    def _as_sum(self, number: int, basis: list[int]) -> Polynomial | None:
        """Missing a relation is safe: the table then has points that cannot occur."""
        support = self._supports[number]
        related = [i for i, other in enumerate(basis) if self._supports[other] & support]
        key = (number, *(basis[i] for i in related))
        if key not in self._sums:
            self._sums[key] = None
            for signs in product((1, 2), repeat=min(len(related), _MOST_IN_A_SUM)):
                terms = zip(key[1:], signs, strict=False)
                if combination(self.space, self._numbered, terms) == self._numbered[number]:
                    self._sums[key] = signs
        found = self._sums[key]
        return tuple((c, (i,)) for c, i in zip(found, related, strict=False)) if found else None

    def _bit(self, basis: list[int], table: int) -> Bit:
        kept, table = tables.essential(table, len(basis))
        if not kept:
            return table
        numbers = tuple(basis[i] for i in kept)
        if len(kept) == 1 or not (polynomial := tables.polynomials_by_table(len(kept)).get(table)):
            return numbers, table
        total = self.space.zero
        for c, positions in polynomial:
            factors = [numbers[i] for i in positions]
            term = (
                self._numbered[factors[0]] if len(factors) == 1 else self._times(*sorted(factors))
            )
            if term is None:
                return self.unknown()
            total = self.space.add(total, term if c == 1 else self.space.negated(term))
        return self.spelt(total)[0]

    def _times(self, first: int, second: int) -> Form | None:
        """Both planes of a digit must come to the same atom."""
        if (first, second) not in self._products:
            x, y = self._numbered[first], self._numbered[second]
            self._products[first, second] = self.forms.product(x, y)
        return self._products[first, second]


def _are_planes(first: Type, second: Type) -> bool:
    word = first.element if isinstance(first, Array) else first
    return first == second and isinstance(word, Word | Vector)
