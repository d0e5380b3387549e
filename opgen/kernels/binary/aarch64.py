"""The AArch64 path of GF(2^m), and the instructions that its kernels use."""

from typing import Any

from opgen.kernels.binary.instructions import Vectors
from opgen.low import u64
from opgen.low.targets import known_targets

_ARM = known_targets()["aarch64"]
_instruction = _ARM.instruction

PMULL = _ARM.path("pmull", "neon", "pmull")


class _Neon(Vectors):
    def zero(self) -> Any:
        return self.each_word(0)

    def each_word(self, word: Any) -> Any:
        return _instruction("vdupq_n_u64")(word)

    def product(self, a: Any, b: Any, word: int) -> Any:
        return _instruction("pmull_high" if word else "pmull_low")(a, b)

    def left(self, a: Any, count: int) -> Any:
        return _instruction("vshlq_n_u64")(a, count) if count else a

    def right(self, a: Any, count: int) -> Any:
        return _instruction("vshrq_n_u64")(a, count) if count else a

    def straddle(self, a: Any, b: Any) -> Any:
        return _instruction("vextq_u64")(a, b, 1)

    def low_word(self, a: Any) -> Any:
        return _instruction("vzip1q_u64")(a, self.zero())

    def low_bytes(self, a: Any, b: Any) -> Any:
        return _instruction("even_bytes")(a, b)

    def queue(self, bits: Any) -> Any:
        return self.each_word(u64(bits) << 32)

    def next_mask(self, queue: Any) -> tuple[Any, Any]:
        return _instruction("negative_words")(queue), self.left(queue, 1)


NEON = _Neon(_ARM.vectors["v128"], _instruction("vld1q_u64"), _instruction("vst1q_u64"))
