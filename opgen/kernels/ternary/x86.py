"""The x86-64 paths of GF(3^m), and their instructions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from opgen.kernels.ternary.instructions import Instructions, Planes
from opgen.low import CpuPath, i8, i64, let, table, u8
from opgen.low.routines import Primitive
from opgen.low.targets import known_targets
from opgen.low.types import Vector

_X86 = known_targets()["x86_64"]
_instruction = _X86.instruction

AVX2 = _X86.path("avx2", "avx2")
AVX512 = _X86.path("avx512", "avx2", "avx512f", "avx512vl", "avx512bw", "avx512vbmi2")

# Truth tables, in which the operands are 0xF0, 0xCC and 0xAA.
_SUM_OF_THREE = 0xF0 ^ 0xCC ^ 0xAA
_FIRST_IF_OTHERS_AGREE = 0xF0 & ~(0xCC ^ 0xAA)


@dataclass(frozen=True)
class _Avx2(Instructions):
    type: Vector

    def _sized(self, name: str) -> Primitive:
        bits = self.type.bits
        return _instruction(f"_mm{bits if bits > 128 else ''}_{name}".format(si=f"si{bits}"))

    def load(self, words: Any, index: Any) -> Any:
        return self._sized("loadu_{si}")(words, index)

    def store(self, words: Any, index: Any, x: Any) -> None:
        self._sized("storeu_{si}")(words, index, x)

    def constant(self, name: str, content: Sequence[int]) -> Any:
        data = [*content] * (self.type.bits // 8 // len(content))
        return self.load(table(name, u8[len(data)], data), 0)

    def each_byte(self, byte: int) -> Any:
        return self._sized("set1_epi8")(i8.wrap(byte))

    def each_limb(self, limb: Any) -> Any:
        return self._sized("set1_epi64x")(i64(limb))

    def left(self, x: Any, count: int) -> Any:
        return self._sized("slli_epi64")(x, count)

    def right(self, x: Any, count: int) -> Any:
        return self._sized("srli_epi64")(x, count)

    def align(self, high: Any, low: Any, start: int) -> Any:
        return self._sized("alignr_epi8")(high, low, start)

    def bytes_up(self, x: Any, count: int) -> Any:
        """gcc does not find this in an `align` with zero, which is slower on Intel's CPUs."""
        return self._sized("slli_si128" if self.type.bits == 128 else "bslli_epi128")(x, count)

    def look_up(self, table: Any, indices: Any) -> Any:
        return self._sized("shuffle_epi8")(table, indices)

    def interleaved(self, a: Any, b: Any, bits: int, half: int) -> Any:
        return self._sized(f"unpack{'hi' if half else 'lo'}_epi{bits}")(a, b)

    def without(self, a: Any, b: Any) -> Any:
        return self._sized("andnot_{si}")(b, a)

    def in_every_lane(self, word: Any) -> Any:
        return self._sized("broadcastsi128_si256" if self.type.bits == 256 else "broadcast_i32x4")(
            word
        )

    def left_by(self, x: Any, counts: Any) -> Any:
        return self._sized("sllv_epi64")(x, counts)

    def right_by(self, x: Any, counts: Any) -> Any:
        return self._sized("srlv_epi64")(x, counts)

    def halves(self, x: Any) -> tuple[Any, Any]:
        if self.type.bits == 256:
            return self._sized("castsi256_si128")(x), self._sized("extracti128_si256")(x, 1)
        return self._sized("castsi512_si256")(x), self._sized("extracti64x4_epi64")(x, 1)


class _Avx512(_Avx2):
    def funnel(self, low: Any, high: Any, count: int) -> Any:
        return self._sized("shrdi_epi64")(low, high, count)

    def sum(self, a: Planes, b: Planes) -> Planes:
        """Four gates of three inputs. No three of them add in this encoding."""
        gate = self._sized("ternarylogic_epi64")
        odd = [let("odd", gate(a[i], b[i], a[1 - i], _SUM_OF_THREE)) for i in (0, 1)]
        return [gate(odd[i], a[1 - i], b[1 - i], _FIRST_IF_OTHERS_AGREE) for i in (0, 1)]


# From the narrowest vectors to the widest.
INSTRUCTIONS: dict[CpuPath, list[Instructions]] = {
    AVX512: [_Avx512(_X86.vectors[name]) for name in ("v128", "v256", "v512")],
    AVX2: [_Avx2(_X86.vectors[name]) for name in ("v128", "v256")],
}
