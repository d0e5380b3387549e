"""The x86-64 paths of GF(2^m), and the intrinsics that their kernels use."""

from dataclasses import dataclass
from typing import Any

from opgen.low import i32, i64
from opgen.low.routines import Primitive
from opgen.low.targets import known_targets
from opgen.low.types import Vector

_X86 = known_targets()["x86_64"]
_instruction = _X86.instruction

PCLMUL = _X86.path("pclmul", "pclmul")
VPCLMUL = _X86.path("vpclmul", "pclmul", "avx2", "vpclmulqdq")
VPCLMUL512 = _X86.path("vpclmul512", "pclmul", "avx2", "vpclmulqdq", "avx512f", "avx512bw")
v128, v256, v512 = (_X86.vectors[f"v{bits}"] for bits in (128, 256, 512))


@dataclass(frozen=True)
class Vectors:
    """Operations on vectors of one width. Each works within the 128-bit lanes."""

    type: Vector
    load: Primitive
    store: Primitive
    clmul: Primitive
    straddle: Any  # (a, b): the high word of a, then the low word of b

    def _sized(self, name: str) -> Primitive:
        return _instruction(f"_mm_{name}" if self.type is v128 else f"_mm{self.type.bits}_{name}")

    def zero(self) -> Any:
        return self._sized(f"setzero_si{self.type.bits}")()

    def each_word(self, word: Any) -> Any:
        bits = i64.wrap(word) if isinstance(word, int) else i64(word)
        return self._sized("set1_epi64" if self.type is v512 else "set1_epi64x")(bits)

    def each_half_word(self, half: Any) -> Any:
        return self._sized("set1_epi32")(i32(half))

    def shift(self, name: str, a: Any, count: int) -> Any:
        return self._sized(name)(a, count) if count else a

    def word_up(self, a: Any) -> Any:
        return self.shift("slli_si128" if self.type is v128 else "bslli_epi128", a, 8)

    def word_down(self, a: Any) -> Any:
        return self.shift("srli_si128" if self.type is v128 else "bsrli_epi128", a, 8)

    def words_exchanged(self, a: Any) -> Any:
        return self.straddle(a, a) if self.type is v512 else self.shift("shuffle_epi32", a, 0x4E)

    def low_bytes(self, a: Any, b: Any) -> Any:
        return self._sized("packus_epi16")(a, b)

    def low_word(self, a: Any) -> Any:
        return self._sized("unpacklo_epi64")(a, self.zero())


V128 = Vectors(
    v128,
    _instruction("_mm_loadu_si128"),
    _instruction("_mm_storeu_si128"),
    _instruction("_mm_clmulepi64_si128"),
    _instruction("straddle128"),
)
V256 = Vectors(
    v256,
    _instruction("_mm256_loadu_si256"),
    _instruction("_mm256_storeu_si256"),
    _instruction("_mm256_clmulepi64_epi128"),
    lambda a, b: _instruction("_mm256_alignr_epi8")(b, a, 8),
)
V512 = Vectors(
    v512,
    _instruction("_mm512_loadu_si512"),
    _instruction("_mm512_storeu_si512"),
    _instruction("_mm512_clmulepi64_epi128"),
    lambda a, b: _instruction("_mm512_alignr_epi8")(b, a, 8),
)
