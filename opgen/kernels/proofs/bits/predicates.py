"""Proves `is_zero` and `parity`, by comparing their circuits with ones that are plainly right."""

from collections.abc import Sequence

from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.bits.images import images_of
from opgen.kernels.proofs.bits.layouts import Layout, layout_of
from opgen.low import u32
from opgen.low.domain import Stuck
from opgen.low.proofs.bits.circuits import CircuitLogic, satisfying
from opgen.low.proofs.bits.vectors import set_bits
from opgen.low.proofs.bits.words import Bit, bits_of, from_stored_bits, stored_width
from opgen.low.tree import Function


def prove(F: Kernels, contract: Contract, function: Function) -> None:
    if contract.role not in ("is_zero", "parity"):
        raise Stuck(f"`{contract.role}` is proved only from the kernels that it calls")
    logic, layout = CircuitLogic(), layout_of(F, Kind.ELEMENT)
    bits = [0] * stored_width(layout.type)
    for position in (position for place in layout.places for position in place):
        bits[position] = _variable(position)
    coefficients = _coefficients(F, layout)
    if contract.role == "is_zero":
        expected = logic.xor(logic.any_of(bit for marks in coefficients for bit in marks), 1)
    else:
        expected = _parity(logic, coefficients)
    returned = logic.evaluator.body(function)(from_stored_bits(layout.type, bits))
    answer, *others = bits_of(returned, u32)
    is_wrong = logic.any_of([logic.xor(answer, expected), *others])
    is_invalid = logic.any_of(logic.both(*marks) for marks in coefficients if len(marks) == 2)
    is_wrong = logic.both(is_wrong, logic.xor(is_invalid, 1))
    if is_wrong != 0 and (ones := satisfying(is_wrong)) is not None:
        marked = (mark for marks in coefficients for mark in marks if mark in ones)
        positions = [min(set_bits(mark)) - 1 for mark in marked]
        raise Stuck("it is not shown to give the right bit", (layout.with_bits(positions),))


def _variable(position: int) -> int:
    return 1 << (position + 1)


def _coefficients(F: Kernels, layout: Layout) -> list[tuple[int, ...]]:
    """Of the element, from t^0 up: the bits that say that it is 1, and in GF(3) that it is 2."""
    m = F.field.m
    if F.field.p == 3:
        digits = sorted(layout.digits, key=lambda digit: digit.exponent)
        if [digit.exponent for digit in digits] != list(range(m)):
            raise Stuck("an element is not stored as its m coefficients")
        return [tuple(map(_variable, digit.place)) for digit in digits]
    sums = [0] * m
    powers = images_of(F.field).powers(max(digit.exponent for digit in layout.digits))
    for digit in layout.digits:
        for exponent in set_bits(powers[digit.exponent]):
            sums[exponent] ^= _variable(digit.place[0])
    return [(total,) for total in sums]


def _parity(logic: CircuitLogic, coefficients: Sequence[tuple[int, ...]]) -> Bit:
    if len(coefficients[0]) == 1:
        return coefficients[0][0]
    first_is_one: Bit = 0
    for is_one, is_two in reversed(coefficients):
        first_is_one = logic.either(is_one, logic.both(logic.xor(is_two, 1), first_is_one))
    return first_is_one
