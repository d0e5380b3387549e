"""The AVX2 instructions of the ternary kernels."""

from collections.abc import Iterable

from opgen.low import Value, table, u8
from opgen.low.targets import known_targets

_X86 = known_targets()["x86_64"]
instruction = _X86.instruction

AVX2 = _X86.path("avx2", "avx2")
v128, v256 = _X86.vectors["v128"], _X86.vectors["v256"]
load128, store128 = instruction("_mm_loadu_si128"), instruction("_mm_storeu_si128")
load256 = instruction("_mm256_loadu_si256")


class LaneInstructions:
    """Instructions that treat each 128-bit lane of their vectors alike."""

    def __init__(self, stem: str) -> None:
        self.align = instruction(f"{stem}_alignr_epi8")
        self.left = instruction(f"{stem}_slli_epi64")
        self.right = instruction(f"{stem}_srli_epi64")
        self.look_up = instruction(f"{stem}_shuffle_epi8")
        self.equal_bytes = instruction(f"{stem}_cmpeq_epi8")
        self.each_byte = instruction(f"{stem}_set1_epi8")
        self.each_limb = instruction(f"{stem}_set1_epi64x")


LANES = {v128: LaneInstructions("_mm"), v256: LaneInstructions("_mm256")}

both_lanes = instruction("_mm256_broadcastsi128_si256")
lane = instruction("_mm256_extracti128_si256")
right_by = instruction("_mm256_srlv_epi64")
# By the size in bits of the pieces: the instructions for the low and the high half of each lane.
INTERLEAVE = {
    bits: [instruction(f"_mm256_unpack{half}_epi{bits}") for half in ("lo", "hi")]
    for bits in (8, 16, 32)
}


def constant(name: str, content: Iterable[int]) -> Value:
    """The vector with these 16 or 32 bytes."""
    data = list(content)
    load = load128 if len(data) == 16 else load256
    vector: Value = load(table(name, u8[len(data)], data), 0)
    return vector
