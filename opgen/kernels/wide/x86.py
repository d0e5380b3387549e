"""The path with IFMA, and the instructions that its kernels use."""

from dataclasses import dataclass

from opgen.low.routines import Primitive
from opgen.low.targets import known_targets
from opgen.low.targets.instructions import VectorType

_X86 = known_targets()["x86_64"]

IFMA = _X86.path("ifma", "bmi2", "adx", "avx512f", "avx512vl", "avx512dq", "avx512ifma")


@dataclass(frozen=True)
class Instructions:
    vector: VectorType
    load: Primitive
    store: Primitive
    zero: Primitive
    each_word: Primitive
    add_low: Primitive
    add_high: Primitive
    shift_signed: Primitive
    shift_left: Primitive
    shift_each_left: Primitive
    subtract_where: Primitive
    truth_table: Primitive
    permute: Primitive
    permute_and_keep: Primitive


def instructions(lanes: int) -> Instructions:
    bits = 64 * lanes
    names = [f"loadu_si{bits}", f"storeu_si{bits}", f"setzero_si{bits}"]
    names += ["set1_epi64" if bits == 512 else "set1_epi64x", "madd52lo_epu64", "madd52hi_epu64"]
    names += ["srai_epi64", "slli_epi64", "sllv_epi64", "mask_sub_epi64", "ternarylogic_epi64"]
    names += ["permutexvar_epi64", "maskz_permutexvar_epi64"]
    return Instructions(
        _X86.vectors[f"v{bits}"], *(_X86.instruction(f"_mm{bits}_{x}") for x in names)
    )
