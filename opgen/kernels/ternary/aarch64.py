"""The AArch64 path of GF(3^m), and its instructions."""

from collections.abc import Sequence
from typing import Any

from opgen.kernels.ternary.instructions import Instructions
from opgen.low import CpuPath, table, u64
from opgen.low.targets import known_targets

_ARM = known_targets()["aarch64"]
_instruction = _ARM.instruction

NEON = _ARM.path("neon", "neon")


class _Neon(Instructions):
    type = _ARM.vectors["v128"]

    def load(self, words: Any, index: Any) -> Any:
        return _instruction("vld1q_u64")(words, index)

    def store(self, words: Any, index: Any, x: Any) -> None:
        _instruction("vst1q_u64")(words, index, x)

    def constant(self, name: str, content: Sequence[int]) -> Any:
        words = [int.from_bytes(content[i : i + 8], "little") for i in (0, 8)]
        return self.load(table(name, u64[2], words), 0)

    def each_byte(self, byte: int) -> Any:
        return self.each_limb(int.from_bytes([byte] * 8))

    def each_limb(self, limb: Any) -> Any:
        return _instruction("vdupq_n_u64")(limb)

    def left(self, x: Any, count: int) -> Any:
        return _instruction("vshlq_n_u64")(x, count) if count < 64 else self.type()

    def right(self, x: Any, count: int) -> Any:
        return _instruction("vshrq_n_u64")(x, count) if count else x

    def align(self, high: Any, low: Any, start: int) -> Any:
        if start % 16 == 0:
            return high if start else low
        if start == 8:
            return _instruction("vextq_u64")(low, high, 1)
        low, high = map(_instruction("vreinterpretq_u8_u64"), (low, high))
        return _instruction("vreinterpretq_u64_u8")(_instruction("vextq_u8")(low, high, start))

    def look_up(self, table: Any, indices: Any) -> Any:
        return _instruction("table_bytes")(table, indices)

    def interleaved(self, a: Any, b: Any, bits: int, half: int) -> Any:
        return _instruction(f"zip_{'high' if half else 'low'}{bits}")(a, b)

    def without(self, a: Any, b: Any) -> Any:
        return _instruction("vbicq_u64")(a, b)


INSTRUCTIONS: dict[CpuPath, list[Instructions]] = {NEON: [_Neon()]}
