"""GF(p) in four or eight lanes with IFMA, for any prime: eight products at the price of about two.

A sum is not reduced until a product needs it, and then only as far as its bounds demand. Each
struct has fixed bounds, and each kernel a claim that holds within those of its operands. So code
that passes the type check cannot overflow.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from opgen.kernels.integers import ceil_div
from opgen.kernels.interface import Kernels
from opgen.kernels.representations import Residue
from opgen.kernels.wide.limbs import LANES, Bounds, Layout
from opgen.kernels.wide.sums import Sum, Term, recipe_for
from opgen.kernels.wide.x86 import IFMA, instructions
from opgen.low import Routine, Struct, Type, Value, define, i64, load, mask, u64
from opgen.low.storage import word_types
from opgen.low.timing import estimate
from opgen.low.tree import Function

SOURCES = [Path(__file__).with_name(f"{x}.low") for x in ("limbs", "products", "sums", "lanes")]
_MOST_INLINED_LIMBS = 5  # of a product that is always inlined; gcc would not choose to
_BITS = range(96, 640)  # below, a lane is mostly empty; above, a product's sums leave the registers


@dataclass(frozen=True)
class Claim:
    """`role` is `mul`, `square`, `sum`, `blend`, `gather` or `scatter`."""

    role: str
    sum: Sum | None = None


def suits_lanes(F: Kernels) -> bool:
    """Whether these kernels are those of a prime field, on a path that IFMA can extend."""
    is_prime = isinstance(F.ELEMENT_FORM, Residue) and set(word_types(F.Element)) == {u64}
    is_tuned = F.path.target is not None and F.path.runs_wherever(IFMA)
    return is_prime and is_tuned and F.field.p.bit_length() in _BITS and _can_reduce(F.field.p)


def _can_reduce(p: int) -> bool:
    """Not so where p folds but is far below its limbs' range, as a factor of 2^k - c is."""
    layout = Layout(p)
    forms = (layout.product, layout.loose)
    return all(recipe_for(layout, in_each_lane(LANES, 1), [form], layout.tight) for form in forms)


class Wide:
    """It also has the members of `Lanes` that batches and combs need, on tight elements."""

    path = IFMA
    Unreduced, UNREDUCED_TERMS, cube = None, 0, None

    def __init__(self, F: Kernels, count: int = LANES) -> None:
        self.F, self.count, self._instructions = F, count, instructions(count)
        self.layout = Layout(F.field.p, count)
        module = load(*SOURCES, prefix="wide_", F=F, layout=self.layout, V=self._instructions)
        self.module = module
        self.Element: Struct = module.Tight
        self.Factor: Struct = module.Factor
        self.Loose: Struct = module.Loose
        self.bounds: dict[Type, Bounds] = {
            module.Tight: self.layout.tight,
            module.Factor: self.layout.factor,
            module.Product: self.layout.product,
            module.Loose: self.layout.loose,
        }
        self.summands = (module.Tight, module.Product, module.Loose)
        self._routine = cache(self._new_routine)
        self._claims: list[tuple[Routine, Claim]] = [
            *((getattr(module, role).specialise(), Claim(role)) for role in ("mul", "square")),
            *((getattr(module, role).specialise(), Claim(role)) for role in ("gather", "scatter")),
            *((module.blend.specialise(of), Claim("blend")) for of in (self.Element, self.Loose)),
        ]

    @property
    def scalar_cycles(self) -> float:
        """Of a scalar product. A MULX has two carries, beside which half of it can run."""
        assert IFMA.target and IFMA.target.assembler
        product, carry = (IFMA.target.assembler.mnemonics[x].timing for x in ("mulx", "adcx"))
        assert product and carry
        words, p = ceil_div(self.layout.p.bit_length(), 64), self.layout.p
        dense = sum(2 < (p >> 64 * i) % 2**64 < 2**64 - 2**33 for i in range(words))
        return words * (words + max(dense, 1)) * (product.issue / 2 + 2 * carry.issue)

    @cached_property
    def PERCENT(self) -> int:
        """The products of a formula overlap, so their latency does not count."""
        product = estimate(self.module.mul.specialise().function)
        return round(100 * product.issue / self.scalar_cycles)

    def claim_of(self, function: Function) -> Claim | None:
        named = ((x, claim) for x, claim in self._claims if x.name == function.name)
        return next((claim for x, claim in named if x.function is function), None)

    def samples(self) -> list[Function]:
        """The kernels, with sums that take each way of reducing."""
        for of in self.summands:
            for multiples in ((1, 1), (1, -1), (9, -6)):
                self._routine(in_each_lane(self.count, *multiples), (of, of), self.Element)
            self._routine(in_each_lane(self.count, 1, -1), (of, of), self.Factor)
        return [routine.function for routine, _ in self._claims]

    def sum(self, wanted: Sum, sources: Sequence[Value], to: Struct) -> Value:
        """Where a word would overflow, the sources are made tight first."""
        if not (routine := self._routine(wanted, tuple(x.type for x in sources), to)):
            sources = list(map(self.tight, sources))
            routine = self._routine(wanted, (self.Element,) * len(sources), to)
        assert routine, "the multiples are too large"
        result: Value = routine(*sources)
        return result

    def _new_routine(self, wanted: Sum, types: tuple[Type, ...], to: Struct) -> Routine | None:
        recipe = recipe_for(self.layout, wanted, [self.bounds[x] for x in types], self.bounds[to])
        if recipe is None:
            return None
        routine = define(
            "wide_sum",
            {chr(ord("a") + i): of for i, of in enumerate(types)},
            lambda *sources: self.module.combination(recipe, sources, to),
            doc=_described(wanted),
            inline=True,
        )
        self._claims.append((routine, Claim("sum", wanted)))
        return routine

    def converted(self, a: Value, to: Struct) -> Value:
        if a.type is to:
            return a
        routine = self._routine(in_each_lane(self.count, 1), (a.type,), to)
        assert routine
        result: Value = routine(a)
        return result

    def tight(self, a: Value) -> Value:
        return self.converted(a, self.Element)

    @cached_property
    def product(self) -> Callable[..., Any]:
        """Of one factor or two, in a function that is inlined only if the limbs are few."""
        mul, square = self.module.mul, self.module.square
        if self.layout.length > _MOST_INLINED_LIMBS:
            mul = define("wide_product", dict.fromkeys("ab", self.Factor), mul)
            square = define("wide_squared", {"a": self.Factor}, square)
        return lambda *factors: mul(*factors) if len(factors) == 2 else square(*factors)

    def mul(self, *operands: Value) -> Value:
        return self.tight(self.product(*(self.converted(x, self.Factor) for x in operands)))

    square = mul

    def add(self, a: Value, b: Value) -> Value:
        return self.sum(in_each_lane(self.count, 1, 1), [a, b], self.Element)

    def sub(self, a: Value, b: Value) -> Value:
        return self.sum(in_each_lane(self.count, 1, -1), [a, b], self.Element)

    def neg(self, a: Value) -> Value:
        return self.sum(in_each_lane(self.count, -1), [a], self.Element)

    def select(self, bit: Value, a: Value, b: Value) -> Any:
        return self.module.blend(a.type, self._instructions.each_word(i64(mask(u64, bit))), a, b)

    def select_each(self, bits: Value, a: Value, b: Value) -> Any:
        return self.module.blend(a.type, self.module.lane_masks(bits), a, b)

    def may_be_zero(self, a: Value, lane: int) -> Any:
        return self.module.may_be_zero(lane, self.tight(a))

    def exchanged(self, a: Value, distance: int) -> Value:
        assert isinstance(a.type, Struct)
        lanes = tuple((Term(0, lane ^ distance, 1),) for lane in range(self.count))
        return self.sum(Sum(lanes, (0,) * self.count), [a], a.type)

    def pack(self, *elements: Value) -> Any:
        """One element in each of the first lanes, and zeros in the others."""
        padded = [*elements, *[self.F.ZERO] * (self.count - len(elements))]
        stored = self.module.gather(self.F.Element[self.count](padded))
        return stored if self.module.RATIO == 1 else self._rescaled(stored)

    @cached_property
    def _rescaled(self) -> Routine:
        def body(a: Value) -> Value:
            return self.mul(a, self.module.constant(self.module.RATIO))

        doc = "From the scale of an element's stored integer to that of the lanes."
        return define("wide_rescaled", {"a": self.Element}, body, doc=doc)

    def unpack(self, a: Value, count: int = 0) -> tuple[Value, ...]:
        return tuple(self.module.unpack(count or self.count, self.tight(a)))


def widths(F: Kernels) -> tuple[Wide, Wide]:
    """With all the lanes, and with half of them."""
    return Wide(F), Wide(F, LANES // 2)


def in_each_lane(count: int, *multiples: int) -> Sum:
    """One for each source."""
    lanes = (tuple(Term(i, lane, k) for i, k in enumerate(multiples)) for lane in range(count))
    return Sum(tuple(lanes), (0,) * count)


def _described(wanted: Sum) -> str:
    def text(lane: int, terms: Sequence[Term]) -> str:
        parts = [
            f"{x.multiple * wanted.large**x.is_large:+} {chr(ord('a') + x.source)}"
            + (f"[{x.lane}]" if x.lane != lane else "")
            for x in terms
        ]
        return " ".join([*parts, *["+constant"] * bool(wanted.constants[lane])]) or "0"

    texts = ["any" if x is None else text(lane, x) for lane, x in enumerate(wanted.lanes)]
    return f"In each lane: {texts[0]}." if len(set(texts)) == 1 else f"By lane: {'; '.join(texts)}."
