"""The x86-64 paths of GF(2^m), and the intrinsics that their kernels use."""

from dataclasses import dataclass
from typing import Any

from opgen.kernels.binary.instructions import Vectors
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
class _Sse(Vectors):
    clmul: Primitive

    def _sized(self, name: str) -> Primitive:
        return _instruction(f"_mm_{name}" if self.type is v128 else f"_mm{self.type.bits}_{name}")

    def _shift(self, name: str, a: Any, count: int) -> Any:
        return self._sized(name)(a, count) if count else a

    def zero(self) -> Any:
        return self._sized(f"setzero_si{self.type.bits}")()

    def each_word(self, word: Any) -> Any:
        bits = i64.wrap(word) if isinstance(word, int) else i64(word)
        return self._sized("set1_epi64" if self.type is v512 else "set1_epi64x")(bits)

    def product(self, a: Any, b: Any, word: int) -> Any:
        return self.clmul(a, b, 0x11 * word)

    def left(self, a: Any, count: int) -> Any:
        return self._shift("slli_epi64", a, count)

    def right(self, a: Any, count: int) -> Any:
        return self._shift("srli_epi64", a, count)

    def straddle(self, a: Any, b: Any) -> Any:
        if self.type is v128:
            return _instruction("straddle128")(a, b)
        return self._sized("alignr_epi8")(b, a, 8)

    def word_up(self, a: Any) -> Any:
        return self._shift("slli_si128" if self.type is v128 else "bslli_epi128", a, 8)

    def word_down(self, a: Any) -> Any:
        return self._shift("srli_si128" if self.type is v128 else "bsrli_epi128", a, 8)

    def words_exchanged(self, a: Any) -> Any:
        return self.straddle(a, a) if self.type is v512 else self._shift("shuffle_epi32", a, 0x4E)

    def low_word(self, a: Any) -> Any:
        return self._sized("unpacklo_epi64")(a, self.zero())

    def low_bytes(self, a: Any, b: Any) -> Any:
        return self._sized("packus_epi16")(a, b)

    def queue(self, bits: Any) -> Any:
        return self._sized("set1_epi32")(i32(bits))

    def next_mask(self, queue: Any) -> tuple[Any, Any]:
        return self._shift("srai_epi32", queue, 31), self._shift("slli_epi32", queue, 1)


def _vectors(of: Vector, stem: str, clmul: str) -> Vectors:
    load, store = (_instruction(f"{stem}_{verb}u_si{of.bits}") for verb in ("load", "store"))
    return _Sse(of, load, store, _instruction(f"{stem}_{clmul}"))


V128 = _vectors(v128, "_mm", "clmulepi64_si128")
V256 = _vectors(v256, "_mm256", "clmulepi64_epi128")
V512 = _vectors(v512, "_mm512", "clmulepi64_epi128")
