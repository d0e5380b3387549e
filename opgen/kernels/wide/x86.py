"""The path with IFMA, and the instructions that its kernels use."""

from opgen.low.targets import known_targets

_X86 = known_targets()["x86_64"]

IFMA = _X86.path("ifma", "bmi2", "adx", "avx512f", "avx512dq", "avx512ifma")
v512 = _X86.vectors["v512"]

load = _X86.instruction("_mm512_loadu_si512")
store = _X86.instruction("_mm512_storeu_si512")
zero = _X86.instruction("_mm512_setzero_si512")
each_word = _X86.instruction("_mm512_set1_epi64")
add_low = _X86.instruction("_mm512_madd52lo_epu64")
add_high = _X86.instruction("_mm512_madd52hi_epu64")
shift_signed = _X86.instruction("_mm512_srai_epi64")
shift_each_left = _X86.instruction("_mm512_sllv_epi64")
truth_table = _X86.instruction("_mm512_ternarylogic_epi64")
permute = _X86.instruction("_mm512_permutexvar_epi64")
permute_and_keep = _X86.instruction("_mm512_maskz_permutexvar_epi64")
