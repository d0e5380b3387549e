"""Proves the conversions between the planes of GF(3^m) and the integer sum(c_i * 3^i)."""

from collections.abc import Sequence
from typing import Any

from opgen.kernels.contracts import Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.bits.layouts import Layout, layout_of
from opgen.low import Failure
from opgen.low.domain import Failed, Stuck
from opgen.low.proofs.bits.words import stored_width
from opgen.low.proofs.radix.domain import Radix, as_sum
from opgen.low.proofs.radix.identities import Tests
from opgen.low.proofs.radix.sums import Atom, Sum
from opgen.low.storage import assembled, flattened, word_types
from opgen.low.tree import Function


def prove_to_bytes(F: Kernels, function: Function) -> None:
    """Both integers are below 256^BYTES, so it is enough that they agree modulo that."""
    domain, layout = Radix(), _layout(F)
    bits = [Sum({})] * stored_width(layout.type)
    for position in (position for place in layout.places for position in place):
        bits[position] = domain.atom(Atom(1))
    width = word_types(layout.type)[0].bits
    words = [_number(bits[i : i + width], 2) for i in range(0, len(bits), width)]
    element = assembled(layout.type, (word if word.terms else 0 for word in words))
    encoding = domain.evaluator.body(function)(element)
    difference = _number(encoding[::-1], 256).plus(_integer(layout, bits), -1)
    if domain.tests or Tests(domain).excess(difference).if_passed % 256**F.BYTES:
        raise Stuck("its bytes are not shown to spell the element's integer")


def prove_from_bytes(F: Kernels, function: Function) -> None:
    """The input equals the result's integer if it passes, and else exceeds it by 3^m or more."""
    domain, layout = Radix(), _layout(F)
    encoding = _any_bytes(F, domain)
    element = domain.evaluator.body(function)(encoding)
    bits, tests = _bits(domain, layout, element), Tests(domain)
    if any(tests.largest_if_passed(bits[position]) for position in layout.padding):
        raise Stuck("the padding of its result is not shown to be zero")
    if any(tests.largest_if_passed(bits[one].plus(bits[two])) > 1 for one, two in layout.places):
        raise Stuck("the planes of its result are not shown to be disjoint")
    excess = tests.excess(_number(encoding[::-1], 256).plus(_integer(layout, bits), -1))
    if excess.if_passed:
        raise Stuck("its result is not shown to have the integer that the bytes spell")
    if excess.if_failed is not None and excess.if_failed < F.field.size:
        raise Stuck("it may refuse an encoding that is in range")
    for failing in range(len(domain.tests)):
        _prove_refusal(F, function, Radix(failing))


def _prove_refusal(F: Kernels, function: Function, domain: Radix) -> None:
    try:
        domain.evaluator.body(function)(_any_bytes(F, domain))
    except Failed as failed:
        if failed.failure is Failure.NotCanonical:
            return
    raise Stuck("it does not refuse an encoding out of range")


def _layout(F: Kernels) -> Layout:
    layout = layout_of(F, Kind.ELEMENT)
    is_canonical = sorted(digit.exponent for digit in layout.digits) == list(range(F.field.m))
    if not is_canonical or len(set(word_types(layout.type))) > 1:
        raise Stuck("an element is not stored as its m coefficients, in words of one type")
    return layout


def _any_bytes(F: Kernels, domain: Radix) -> tuple[Sum, ...]:
    return tuple(domain.atom(Atom(255)) for _ in range(F.BYTES))


def _bits(domain: Radix, layout: Layout, value: Any) -> list[Sum]:
    bits = []
    for word, of in zip(flattened(layout.type, value), word_types(layout.type), strict=True):
        rest = as_sum(word)
        for _ in range(of.bits):
            bit, rest = domain.split(rest, 1)
            bits.append(bit)
    return bits


def _number(digits: Sequence[Any], base: int) -> Sum:
    """From its digits, lowest first."""
    total = Sum({})
    for i, digit in enumerate(digits):
        total = total.plus(as_sum(digit), base**i)
    return total


def _integer(layout: Layout, bits: Sequence[Sum]) -> Sum:
    digits = sorted(layout.digits, key=lambda digit: digit.exponent)
    return _number([bits[x.place[0]].plus(bits[x.place[1]], 2) for x in digits], 3)
