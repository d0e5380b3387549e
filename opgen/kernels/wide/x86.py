"""The path with IFMA, and the instructions that its kernels use."""

from dataclasses import dataclass

from opgen.low.targets import known_targets
from opgen.low.targets.instructions import Instruction, VectorType

_X86 = known_targets()["x86_64"]

IFMA = _X86.path("ifma", "bmi2", "adx", "avx512f", "avx512vl", "avx512dq", "avx512ifma")


@dataclass(frozen=True)
class Instructions:
    vector: VectorType
    load: Instruction
    store: Instruction
    zero: Instruction
    each_word: Instruction
    add_low: Instruction
    add_high: Instruction
    shift_signed: Instruction
    shift_each_left: Instruction
    truth_table: Instruction
    permute: Instruction
    permute_and_keep: Instruction


def instructions(lanes: int) -> Instructions:
    bits = 64 * lanes
    names = [f"loadu_si{bits}", f"storeu_si{bits}", f"setzero_si{bits}"]
    names += ["set1_epi64" if bits == 512 else "set1_epi64x", "madd52lo_epu64", "madd52hi_epu64"]
    names += ["srai_epi64", "sllv_epi64", "ternarylogic_epi64"]
    names += ["permutexvar_epi64", "maskz_permutexvar_epi64"]
    return Instructions(
        _X86.vectors[f"v{bits}"], *(_X86.instruction(f"_mm{bits}_{x}") for x in names)
    )
