"""The AVX2 instructions of the ternary kernels."""

from collections.abc import Iterable

from opgen.low import IMMEDIATE, CpuPath, Value, i8, i64, instruction, table, u8, v128, v256
from opgen.low.types import Vector
from opgen.low.x86 import load128, load256, store128

__all__ = ["AVX2", "LANES", "constant", "load128", "store128"]

AVX2 = CpuPath("avx2", ("avx2",))


class LaneInstructions:
    """Instructions that treat each 128-bit lane of their vectors alike."""

    def __init__(self, stem: str, v: Vector) -> None:
        self.align = instruction(f"{stem}_alignr_epi8", (v, v, IMMEDIATE), v, "avx2")
        self.left = instruction(f"{stem}_slli_epi64", (v, IMMEDIATE), v, "avx2")
        self.right = instruction(f"{stem}_srli_epi64", (v, IMMEDIATE), v, "avx2")
        self.look_up = instruction(f"{stem}_shuffle_epi8", (v, v), v, "avx2")
        self.equal_bytes = instruction(f"{stem}_cmpeq_epi8", (v, v), v, "avx2")
        self.each_byte = instruction(f"{stem}_set1_epi8", (i8,), v, "avx2")
        self.each_limb = instruction(f"{stem}_set1_epi64x", (i64,), v, "avx2")


LANES = {v128: LaneInstructions("_mm", v128), v256: LaneInstructions("_mm256", v256)}

both_lanes = instruction("_mm256_broadcastsi128_si256", (v128,), v256, "avx2")
lane = instruction("_mm256_extracti128_si256", (v256, IMMEDIATE), v128, "avx2")
right_by = instruction("_mm256_srlv_epi64", (v256, v256), v256, "avx2")
# By the size in bits of the pieces: the instructions for the low and the high half of each lane.
INTERLEAVE = {
    bits: [
        instruction(f"_mm256_unpack{half}_epi{bits}", (v256, v256), v256, "avx2")
        for half in ("lo", "hi")
    ]
    for bits in (8, 16, 32)
}


def constant(name: str, content: Iterable[int]) -> Value:
    """The vector with these 16 or 32 bytes."""
    data = list(content)
    load = load128 if len(data) == 16 else load256
    vector: Value = load(table(name, u8[len(data)], data), 0)
    return vector
