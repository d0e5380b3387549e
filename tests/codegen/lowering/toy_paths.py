"""Portable paths with any number of lanes, or with an inner representation, for the tests."""

from dataclasses import dataclass, replace

from opgen.kernels.interface import Inner, Lanes
from opgen.kernels.representations import Representation
from opgen.kernels.runtime import FieldOptions, runtime_for
from opgen.low import PORTABLE, define, load, u32, u64

LANES = """
from opgen.kernels.interface import Kernels
from opgen.low import Struct, macro, parameter, static, u32

F: Kernels = parameter()
Element = Struct("Vector", {{"lane": F.Element[{count}]}})

def pack({elements}) -> Element:
    return Element([{names}])

def unpack(a: Element) -> (F.Element,) * {count}:
    return tuple(a.lane)

def permute(a: Element, b: Element, picks: static) -> Element:
    return Element([[*a.lane, *b.lane][int(pick, 16)] for pick in picks])

def select_each(bits: u32, a: Element, b: Element) -> Element:
    return Element([F.select((bits >> i) & 1, a.lane[i], b.lane[i]) for i in range({count})])

def select(bit: u32, a: Element, b: Element) -> Element:
    return Element([F.select(bit, x, y) for x, y in zip(a.lane, b.lane)])

def cswap(bit: u32, a: Element, b: Element) -> (Element, Element):
    return select(bit, b, a), select(bit, a, b)

@macro
def multiple(k: int, a: Element):
    return Element([k * x for x in a.lane])
"""
UNARY = """
def {0}(a: Element) -> Element:
    return Element([F.{0}(x) for x in a.lane])
"""
BINARY = """
def {0}(a: Element, b: Element) -> Element:
    return Element([F.{0}(x, y) for x, y in zip(a.lane, b.lane)])
"""


@dataclass(frozen=True)
class SideBySide(Representation):
    single: Representation
    count: int
    bits: int

    def decode(self, field, stored):
        parts = [(stored >> self.bits * i) % (1 << self.bits) for i in range(self.count)]
        lanes = [self.single.decode(field, part) for part in parts]
        return None if None in lanes else [lane[0] for lane in lanes]

    def sample(self, rng):
        return sum(self.single.sample(rng) << self.bits * i for i in range(self.count))


def portable_only(field, change):
    runtime = runtime_for(field)
    return replace(runtime, paths=(PORTABLE,), kernels=lambda path: change(runtime.kernels(path)))


def with_lanes(F, count, folder):
    """Each lane is an element of F, and each kernel a row of calls."""
    lanes = range(count)
    text = LANES.format(
        count=count,
        elements=", ".join(f"x{i}: F.Element" for i in lanes),
        names=", ".join(f"x{i}" for i in lanes),
    )
    text += "".join(map(UNARY.format, ("neg", "square")))
    text += "".join(map(BINARY.format, ("add", "sub", "mul")))
    (folder / "lanes.low").write_text(text)
    module = load(folder / "lanes.low", prefix="vector_", F=F)
    bits = sum(words.length * words.element.bits for words in F.Element.members.values())
    form = SideBySide(module.Element, F.ELEMENT_FORM, count, bits)
    return replace(F, lanes=Lanes.of(module, count=count, ELEMENT_FORM=form))


def with_narrow_limbs_inside(F):
    """For GF(2^m): the inner elements have 32-bit limbs, where the public ones have 64."""
    narrow = runtime_for(F.field, FieldOptions(limb_bits=32)).kernels(PORTABLE)
    ((wide_words,), (narrow_words,)) = (K.Element.members.values() for K in (F, narrow))

    def split(a):
        (words,) = a
        halves = [u32(half) for word in words for half in (word, word >> 32)]
        return narrow.Element([*halves, 0, 0][: narrow_words.length])

    def join(a):
        (words,) = a
        halves = [*map(u64, words), *[0] * 2 * wide_words.length]
        return F.Element(
            [halves[2 * i] | halves[2 * i + 1] << 32 for i in range(wide_words.length)]
        )

    from_public = define("fe_to_narrow", {"a": F.Element}, split)
    to_public = define("fe_from_narrow", {"a": narrow.Element}, join)
    return replace(F, inner=Inner(narrow, from_public, to_public))
