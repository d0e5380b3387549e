"""The x86-64 paths of GF(2^m), and the intrinsics that their kernels use."""

from dataclasses import dataclass
from typing import Any

from opgen.low import IMMEDIATE, CpuPath, i32, i64, instruction, native, v128, v256, x86
from opgen.low.routines import Primitive
from opgen.low.types import Vector

PCLMUL = CpuPath("pclmul", ("pclmul",))
VPCLMUL = CpuPath("vpclmul", ("pclmul", "avx2", "vpclmulqdq"))

# SSE2 has this shuffle only for doubles; using it keeps the path to the one flag -mpclmul.
_straddle128 = native(
    "straddle128",
    {"a": v128, "b": v128},
    v128,
    c="return _mm_castpd_si128(_mm_shuffle_pd(_mm_castsi128_pd(a), _mm_castsi128_pd(b), 1));",
    rust="let (a, b) = unsafe { (_mm_castsi128_pd(a), _mm_castsi128_pd(b)) };\n"
    "unsafe { _mm_castpd_si128(_mm_shuffle_pd::<1>(a, b)) }",
    feature="sse2",
    doc="The high word of a, then the low word of b.",
)
_align256 = instruction("_mm256_alignr_epi8", (v256, v256, IMMEDIATE), v256, "avx2")

_CLMUL_256_C = """\
#if defined(OPGEN_VALGRIND)
#define $_clmul256(a, b, words) _mm256_set_m128i( \\
    _mm_clmulepi64_si128(_mm256_extracti128_si256(a, 1), _mm256_extracti128_si256(b, 1), words), \\
    _mm_clmulepi64_si128(_mm256_castsi256_si128(a), _mm256_castsi256_si128(b), words))
#else
#define $_clmul256(a, b, words) _mm256_clmulepi64_epi128(a, b, words)
#endif"""

_CLMUL_256_RUST = """\
#[cfg(opgen_valgrind)]
unsafe {
    let (a0, a1) = (_mm256_castsi256_si128(a), _mm256_extracti128_si256::<1>(a));
    let (b0, b1) = (_mm256_castsi256_si128(b), _mm256_extracti128_si256::<1>(b));
    let low = _mm_clmulepi64_si128::<WORDS>(a0, b0);
    _mm256_set_m128i(_mm_clmulepi64_si128::<WORDS>(a1, b1), low)
}
#[cfg(not(opgen_valgrind))]
unsafe {
    _mm256_clmulepi64_epi128::<WORDS>(a, b)
}"""

_clmul256 = native(
    "clmul256",
    {"a": v256, "b": v256, "WORDS": IMMEDIATE},
    v256,
    c_expression="$_clmul256({0}, {1}, {2})",
    c_support=_CLMUL_256_C,
    rust=_CLMUL_256_RUST,
    feature="vpclmulqdq",
    doc="VPCLMULQDQ. Valgrind cannot run it, and gets two PCLMULQDQ in its place.",
)


@dataclass(frozen=True)
class Vectors:
    """Operations on vectors of one width. Each works within the 128-bit lanes."""

    type: Vector
    load: Primitive
    store: Primitive
    clmul: Primitive
    straddle: Any  # (a, b): the high word of a, then the low word of b

    def _instruction(self, name: str, *operands: Any) -> Primitive:
        stem, feature = ("_mm", "sse2") if self.type is v128 else ("_mm256", "avx2")
        return instruction(f"{stem}_{name}", operands, self.type, feature)

    def zero(self) -> Any:
        return self._instruction(f"setzero_si{self.type.bits}")()

    def each_word(self, word: Any) -> Any:
        bits = i64.wrap(word) if isinstance(word, int) else i64(word)
        return self._instruction("set1_epi64x", i64)(bits)

    def each_half_word(self, half: Any) -> Any:
        return self._instruction("set1_epi32", i32)(i32(half))

    def shift(self, name: str, a: Any, count: int) -> Any:
        return self._instruction(name, self.type, IMMEDIATE)(a, count) if count else a

    def word_up(self, a: Any) -> Any:
        return self.shift("slli_si128" if self.type is v128 else "bslli_epi128", a, 8)

    def word_down(self, a: Any) -> Any:
        return self.shift("srli_si128" if self.type is v128 else "bsrli_epi128", a, 8)

    def words_exchanged(self, a: Any) -> Any:
        return self.shift("shuffle_epi32", a, 0x4E)

    def low_bytes(self, a: Any, b: Any) -> Any:
        return self._instruction("packus_epi16", self.type, self.type)(a, b)

    def low_word(self, a: Any) -> Any:
        return self._instruction("unpacklo_epi64", self.type, self.type)(a, self.zero())


V128 = Vectors(
    v128,
    x86.load128,
    x86.store128,
    instruction("_mm_clmulepi64_si128", (v128, v128, IMMEDIATE), v128, "pclmul"),
    _straddle128,
)
V256 = Vectors(v256, x86.load256, x86.store256, _clmul256, lambda a, b: _align256(b, a, 8))

LANE_INSTRUCTIONS = {
    "join_lanes": instruction("_mm256_set_m128i", (v128, v128), v256, "avx2"),
    "low_lane": instruction("_mm256_castsi256_si128", (v256,), v128, "avx2"),
    "extract_lane": instruction("_mm256_extracti128_si256", (v256, IMMEDIATE), v128, "avx2"),
    "permute_lanes": instruction(
        "_mm256_permute2x128_si256", (v256, v256, IMMEDIATE), v256, "avx2"
    ),
    "blend": instruction("_mm256_blend_epi32", (v256, v256, IMMEDIATE), v256, "avx2"),
    "blend_by_mask": instruction("_mm256_blendv_epi8", (v256, v256, v256), v256, "avx2"),
}
