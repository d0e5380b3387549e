"""What each kernel computes, on the values that its operands stand for.

Every kernel may assume the invariants of its operands' representations, and must keep those of its
results.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from opgen.algebra.field import Element, Field


class Kind(Enum):
    """Of an operand or a result, with what it stands for in a meaning."""

    ELEMENT = "an element"
    UNREDUCED = "a sum of products: an element"
    LANES = "a tuple of elements"
    UNREDUCED_LANES = "sums of products: a tuple of elements"
    BIT = "a u32 that is 0 or 1: that integer"
    BITS = "a u32 with one bit for each lane: that integer"
    BYTES = "a big-endian encoding: its integer"
    LOOSE = "an element within the wider bound of a factor"
    PUBLIC = "an element of the public kernels, where these are a path's inner ones"
    WORD = "any u32: that integer"


ELEMENT, UNREDUCED, LANES, UNREDUCED_LANES, BIT, BITS, BYTES, LOOSE, PUBLIC, WORD = Kind


@dataclass(frozen=True)
class Contract:
    """`role` is the kernel's name in `Kernels`, or in `Lanes` if `in_lanes`.

    Any of the `arguments` but a kind is known at generation time. `meaning(field, *operands)` takes
    the others, and gives the result, a tuple of several, or None if the kernel must fail. `field`
    may be any ring that has the methods that the meaning calls. Where `is_up_to_sign`, the meaning
    binds only if it is not None, and its negative will do as well.
    """

    role: str
    arguments: tuple[Kind | int | str, ...]
    results: tuple[Kind, ...]
    meaning: Callable[..., Any]
    in_lanes: bool = False
    is_up_to_sign: bool = False

    @property
    def operands(self) -> list[Kind]:
        return [kind for kind in self.arguments if isinstance(kind, Kind)]

    @property
    def known(self) -> list[int | str]:
        return [n for n in self.arguments if not isinstance(n, Kind)]

    @property
    def name(self) -> str:
        """Such as `fe_mul`, `fe_frobenius_minus_1` and `lanes_permute_03`."""
        known = [str(n).replace("-", "minus_") for n in self.known]
        return "_".join(["lanes" if self.in_lanes else "fe", self.role, *known])

    def holds(self, field: Field, operands: Sequence[Any], results: Sequence[Any] | None) -> bool:
        """On concrete values. `results` is None if the kernel failed."""
        expected = self.meaning(field, *operands)
        if self.is_up_to_sign:
            return results is not None and (expected is None or results[0] in (expected, -expected))
        if results is None or expected is None:
            return results is None and expected is None
        return tuple(results) == (expected if len(self.results) > 1 else (expected,))


def _unary(role: str, meaning: Callable[..., Any]) -> Contract:
    return Contract(role, (ELEMENT,), (ELEMENT,), meaning)


def _ring(element: Kind, unreduced: Kind) -> list[Contract]:
    one, two = (element,), (element, element)
    sums = (unreduced, unreduced)
    return [
        Contract("add", two, one, lambda _, a, b: a + b),
        Contract("sub", two, one, lambda _, a, b: a - b),
        Contract("neg", one, one, lambda _, a: -a),
        Contract("mul", two, one, lambda _, a, b: a * b),
        Contract("square", one, one, lambda _, a: a * a),
        Contract("mul_unreduced", two, (unreduced,), lambda _, a, b: a * b),
        Contract("square_unreduced", one, (unreduced,), lambda _, a: a * a),
        Contract("add_unreduced", sums, (unreduced,), lambda _, a, b: a + b),
        Contract("sub_unreduced", sums, (unreduced,), lambda _, a, b: a - b),
        Contract("reduce", (unreduced,), one, lambda _, a: a),
    ]


def _choices(element: Kind, in_lanes: bool) -> list[Contract]:
    arguments, both = (BIT, element, element), (element, element)
    return [
        Contract("select", arguments, (element,), lambda _, bit, a, b: a if bit else b, in_lanes),
        Contract(
            "cswap", arguments, both, lambda _, bit, a, b: (b, a) if bit else (a, b), in_lanes
        ),
    ]


def frobenius(k: int) -> Contract:
    return Contract("frobenius", (ELEMENT, k), (ELEMENT,), lambda field, a: field.frobenius(a, k))


def _parity(field: Field, a: Element) -> int:
    """As SEC 1 needs it. For odd p, a and -a differ in the first coefficient that is not 0."""
    if field.p == 2:
        return int(a) % 2
    return next((c % 2 for c in a.coefficients if c), 0)


def _times_constant_term(field: Field, a: Element, b: Element) -> Element:
    return a * b.coefficients[0]


def _square_root(field: Field, a: Element) -> Element | None:
    return field.sqrt(a) if field.is_square(a) else None


CONTRACTS = [
    *_ring(ELEMENT, UNREDUCED),
    Contract("add_loose", (ELEMENT, ELEMENT), (LOOSE,), lambda _, a, b: a + b),
    Contract("sub_loose", (ELEMENT, ELEMENT), (LOOSE,), lambda _, a, b: a - b),
    Contract("mul_loose", (LOOSE, LOOSE), (ELEMENT,), lambda _, a, b: a * b),
    Contract("square_loose", (LOOSE,), (ELEMENT,), lambda _, a: a * a),
    Contract("times_word", (ELEMENT, WORD), (ELEMENT,), lambda _, a, word: a * word),
    Contract("from_public", (PUBLIC,), (ELEMENT,), lambda _, a: a),
    Contract("to_public", (ELEMENT,), (PUBLIC,), lambda _, a: a),
    _unary("halve", lambda field, a: a / field.integer(2)),
    _unary("cube", lambda _, a: a * a * a),
    _unary("inverse", lambda field, a: field.one / a if a else a),
    Contract("times_constant_term", (ELEMENT, ELEMENT), (ELEMENT,), _times_constant_term),
    Contract("sqrt", (ELEMENT,), (ELEMENT,), _square_root, is_up_to_sign=True),
    _unary("cbrt", lambda field, a: field.frobenius(a, -1)),
    frobenius(1),
    frobenius(-1),
    _unary("trace", lambda field, a: field.trace(a)),
    _unary("half_trace", lambda field, a: field.half_trace(a)),
    _unary("half_trace_vartime", lambda field, a: field.half_trace(a)),
    _unary("third_trace", lambda field, a: field.third_trace(a)),
    *_choices(ELEMENT, in_lanes=False),
    Contract("is_zero", (ELEMENT,), (BIT,), lambda _, a: int(not a)),
    Contract("equal", (ELEMENT, ELEMENT), (BIT,), lambda _, a, b: int(a == b)),
    Contract("parity", (ELEMENT,), (BIT,), _parity),
    Contract("from_bytes", (BYTES,), (ELEMENT,), lambda K, n: K(n) if n < K.size else None),
    Contract("to_bytes", (ELEMENT,), (BYTES,), lambda _, a: int(a)),
]


def _in_each_lane(single: Contract) -> Contract:
    def meaning(field: Field, *operands: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(single.meaning(field, *lane) for lane in zip(*operands, strict=True))

    return Contract(single.role, single.arguments, single.results, meaning, in_lanes=True)


def permute(picks: str) -> Contract:
    def meaning(_: Field, a: Sequence[Element], b: Sequence[Element]) -> tuple[Element, ...]:
        return tuple((*a, *b)[int(pick, 16)] for pick in picks)

    return Contract("permute", (LANES, LANES, picks), (LANES,), meaning, in_lanes=True)


def _select_each(
    _: Field, bits: int, a: Sequence[Element], b: Sequence[Element]
) -> tuple[Element, ...]:
    return tuple((a if bits >> lane & 1 else b)[lane] for lane in range(len(a)))


def lane_contracts(count: int) -> list[Contract]:
    elements = (ELEMENT,) * count
    # A sample of the permutations. Any other gets its contract when code asks for it.
    blend = [lane + count * (lane % 2) for lane in range(count)]
    samples = (blend, [count - 1] * count, range(1, count + 1))
    return [
        *map(_in_each_lane, _ring(LANES, UNREDUCED_LANES)),
        _in_each_lane(Contract("cube", (LANES,), (LANES,), lambda _, a: a * a * a)),
        *_choices(LANES, in_lanes=True),
        Contract("select_each", (BITS, LANES, LANES), (LANES,), _select_each, in_lanes=True),
        Contract("pack", elements, (LANES,), lambda _, *each: each, in_lanes=True),
        Contract("unpack", (LANES,), elements, lambda _, a: a, in_lanes=True),
        *(permute("".join(f"{lane:x}" for lane in picks)) for picks in samples),
    ]
