"""Proves a kernel that is linear or bilinear in its operands' digits, for each value of its bits.

The kernel runs on variables, and each result is multiplied out and compared with the contract's
meaning, monomial by monomial. Its padding must come to zero.
"""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any

from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.bits.images import Linear, Operand, Product, images_of
from opgen.kernels.proofs.bits.layouts import Digit, Layout, layout_of
from opgen.low import Failure
from opgen.low.domain import Failed, Stuck
from opgen.low.proofs.bits.binary import BinaryLogic
from opgen.low.proofs.bits.digits import Summaries
from opgen.low.proofs.bits.forms import Form
from opgen.low.proofs.bits.ternary import TernaryLogic
from opgen.low.proofs.bits.vectors import Vector
from opgen.low.proofs.bits.words import from_stored_bits, stored_bits
from opgen.low.tree import Function

_IN_LANES = (Kind.LANES, Kind.UNREDUCED_LANES)


def prove(F: Kernels, contract: Contract, function: Function, summaries: Summaries) -> None:
    for bits in product(*filter(None, map(F.choices, contract.operands))):
        with _without_collections():
            _Proof(F, contract, bits, summaries).run(function)


@contextmanager
def _without_collections() -> Iterator[None]:
    """Searching a proof's many tuples for cycles would take a third of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Proof:
    def __init__(
        self, F: Kernels, contract: Contract, bits: Iterable[int], summaries: Summaries
    ) -> None:
        self._F, self._contract = F, contract
        self._ring = images_of(F.field)
        self._logic = BinaryLogic(summaries) if F.field.p == 2 else TernaryLogic(summaries)
        self._variables: list[dict[int, Digit]] = []  # of each operand
        self._arguments: list[Any] = []
        self._operands: list[Any] = []
        known = iter(bits)
        for kind in contract.operands:
            if F.choices(kind):
                self._add_bit(next(known))
            else:
                self._add_operand(kind)

    def _add_bit(self, bit: int) -> None:
        self._variables.append({})
        self._arguments.append(bit)
        self._operands.append(bit)

    def _add_operand(self, kind: Kind) -> None:
        logic, layout = self._logic, layout_of(self._F, kind)
        variables = {logic.forms.variable(): digit for digit in layout.digits}
        digits = list(map(logic.space.unit, variables))
        lanes = tuple(
            Operand(self._ring, {i: x.exponent for i, x in variables.items() if x.lane == lane})
            for lane in range(layout.lanes)
        )
        self._variables.append(variables)
        self._arguments.append(logic.written(layout.type, layout.places, digits))
        self._operands.append(lanes if kind in _IN_LANES else lanes[0])

    def run(self, function: Function) -> None:
        contract = self._contract
        if Kind.BYTES in (*contract.operands, *contract.results):
            expected = self._operands[0]  # the layout of the bytes is the encoding
        else:
            expected = contract.meaning(self._ring, *self._operands)
        try:
            returned = self._logic.evaluator.body(function)(*self._arguments)
        except Failed:
            raise self._stuck("it fails on a valid input", ()) from None
        if len(contract.results) == 1:
            returned, expected = [returned], [expected]
        for kind, value, meaning in zip(contract.results, returned, expected, strict=True):
            lanes = meaning if kind in _IN_LANES else [meaning]
            self._check(layout_of(self._F, kind), value, lanes)

    def _check(self, layout: Layout, value: Any, lanes: Sequence[Linear | Product]) -> None:
        logic, bits = self._logic, stored_bits(layout.type, value)
        if (forms := logic.read(bits, layout.places)) is None:
            raise Stuck("the planes of its result are not shown to be those of a polynomial")
        padding = [logic.zero_with(bits[position]) for position in layout.padding]
        if None in padding:
            raise Stuck("the padding of its result is not shown to be zero")
        weighted = [(form, logic.space.unit(i)) for i, form in enumerate(padding)]
        self._compare(weighted, Linear(self._ring, {}), "the padding of its result is not zero")
        powers = self._ring.powers(max(digit.exponent for digit in layout.digits))
        for lane, meaning in zip(range(layout.lanes), lanes, strict=True):
            digits = zip(forms, layout.digits, strict=True)
            weighted = [(form, powers[x.exponent]) for form, x in digits if x.lane == lane]
            self._compare(weighted, meaning, "its result is another polynomial in the operands")

    def _compare(
        self, weighted: list[tuple[Form, Vector]], meaning: Linear | Product, reason: str
    ) -> None:
        forms = self._logic.forms
        for i, row in forms.expanded(weighted):
            if row != (wanted := meaning.row(i, forms.columns)):
                zeros = [forms.space.zero] * forms.columns
                pairs = enumerate(zip(row or zeros, wanted or zeros, strict=True))
                raise self._stuck(reason, [i, *[j for j, (x, y) in pairs if x != y][:1]])

    def _stuck(self, reason: str, ones: Sequence[int]) -> Stuck:
        """With the input on which these variables are 1 and the others 0."""
        witness = []
        for kind, variables, argument in zip(
            self._contract.operands, self._variables, self._arguments, strict=True
        ):
            positions = [variables[i].place[0] for i in ones if i in variables]
            is_bit = self._F.choices(kind)
            witness.append(argument if is_bit else layout_of(self._F, kind).with_bits(positions))
        return Stuck(reason, tuple(witness))


def prove_refusals(F: Kernels, from_bytes: Function, summaries: Summaries) -> None:
    """In GF(2^m). Each bit above x^m in turn is taken to be the first such that is set."""
    layout = layout_of(F, Kind.BYTES)
    for first, position in enumerate(layout.padding):
        logic = BinaryLogic(summaries)
        bits = [logic.space.unit(logic.forms.variable()) for _ in range(8 * F.BYTES)]
        for earlier in layout.padding[:first]:
            bits[earlier] = 0
        bits[position] = 1
        try:
            logic.evaluator.body(from_bytes)(from_stored_bits(layout.type, bits))
        except Failed as failed:
            if failed.failure is Failure.NotCanonical:
                continue
        raise Stuck("it does not refuse an encoding out of range", (layout.with_bits([position]),))
