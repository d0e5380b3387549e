"""The x86-64 instructions that treat a wide vector as 128-bit blocks, for `blocks.low`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from opgen.low import barrier, i8, table, u8, u64
from opgen.low.targets import known_targets

SOURCE = Path(__file__).with_suffix(".low")

_instruction = known_targets()["x86_64"].instruction


class Blocks(ABC):
    count: int

    @abstractmethod
    def joined(self, blocks: Sequence[Any]) -> Any: ...

    @abstractmethod
    def block(self, x: Any, i: int) -> Any: ...

    @abstractmethod
    def permuted(self, x: Any, y: Any, picks: Sequence[int]) -> Any:
        """The picks number the blocks of x, and then those of y."""

    @abstractmethod
    def mask(self, bits: Any) -> Any:
        """For `blended`, from a word with one bit for each block."""

    @abstractmethod
    def blended(self, mask: Any, x: Any, y: Any) -> Any:
        """The blocks of x whose bits are set, and the other blocks of y."""


class _TwoBlocks(Blocks):
    count = 2

    def joined(self, blocks: Sequence[Any]) -> Any:
        return _instruction("_mm256_set_m128i")(*reversed(blocks))

    def block(self, x: Any, i: int) -> Any:
        if i == 0:
            return _instruction("_mm256_castsi256_si128")(x)
        return _instruction("_mm256_extracti128_si256")(x, i)

    def permuted(self, x: Any, y: Any, picks: Sequence[int]) -> Any:
        low, high = picks
        if (low % 2, high % 2) == (0, 1):
            return _instruction("_mm256_blend_epi32")(x, y, 0x0F * (low // 2) + 0xF0 * (high // 2))
        return _instruction("_mm256_permute2x128_si256")(x, y, low + 16 * high)

    def mask(self, bits: Any) -> Any:
        own = _instruction("_mm256_loadu_si256")(table("LANE_BITS", u8[32], [1] * 16 + [2] * 16), 0)
        everywhere = _instruction("_mm256_set1_epi8")(i8(barrier(bits)))
        return _instruction("_mm256_cmpeq_epi8")(everywhere & own, own)

    def blended(self, mask: Any, x: Any, y: Any) -> Any:
        return _instruction("_mm256_blendv_epi8")(y, x, mask)


class _FourBlocks(Blocks):
    count = 4

    def joined(self, blocks: Sequence[Any]) -> Any:
        low, high = TWO_BLOCKS.joined(blocks[:2]), TWO_BLOCKS.joined(blocks[2:])
        return _instruction("_mm512_inserti64x4")(
            _instruction("_mm512_zextsi256_si512")(low), high, 1
        )

    def block(self, x: Any, i: int) -> Any:
        if i == 0:
            return _instruction("_mm512_castsi512_si128")(x)
        return _instruction("_mm512_extracti32x4_epi32")(x, i)

    def permuted(self, x: Any, y: Any, picks: Sequence[int]) -> Any:
        sources = [pick // 4 for pick in picks]
        if [pick % 4 for pick in picks] == [0, 1, 2, 3]:
            words = sum(3 * source << (2 * i) for i, source in enumerate(sources))
            return _instruction("_mm512_mask_blend_epi64")(u8(words), x, y)
        if sources[0] == sources[1] and sources[2] == sources[3]:
            order = sum(pick % 4 << (2 * i) for i, pick in enumerate(picks))
            return _instruction("_mm512_shuffle_i64x2")(*((x, y)[i] for i in sources[::2]), order)
        name = "LANES_" + "".join(map(str, picks))
        order_of_words = table(name, u64[8], [2 * pick + i for pick in picks for i in (0, 1)])
        indices = _instruction("_mm512_loadu_si512")(order_of_words, 0)
        return _instruction("_mm512_permutex2var_epi64")(x, indices, y)

    def mask(self, bits: Any) -> Any:
        spread = (bits | (bits << 2)) & 0x33
        return u8(barrier(3 * ((spread | (spread << 1)) & 0x55)))

    def blended(self, mask: Any, x: Any, y: Any) -> Any:
        return _instruction("_mm512_mask_blend_epi64")(mask, y, x)


TWO_BLOCKS, FOUR_BLOCKS = _TwoBlocks(), _FourBlocks()
