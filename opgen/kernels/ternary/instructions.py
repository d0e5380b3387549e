"""What the vector kernels of GF(3^m) need of a machine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from opgen.low import let
from opgen.low.types import Vector

Planes = Sequence[Any]  # the bits of the coefficients 1, and those of the coefficients -1


class Instructions(ABC):
    """On vectors of one type. All but the last four treat each 128-bit lane alike."""

    type: Vector

    @abstractmethod
    def load(self, words: Any, index: Any) -> Any: ...

    @abstractmethod
    def store(self, words: Any, index: Any, x: Any) -> None: ...

    @abstractmethod
    def constant(self, name: str, content: Sequence[int]) -> Any:
        """From the bytes of one lane, or of all."""

    @abstractmethod
    def each_byte(self, byte: int) -> Any: ...

    @abstractmethod
    def each_limb(self, limb: Any) -> Any: ...

    @abstractmethod
    def left(self, x: Any, count: int) -> Any:
        """Shifts each 64-bit limb."""

    @abstractmethod
    def right(self, x: Any, count: int) -> Any: ...

    @abstractmethod
    def align(self, high: Any, low: Any, start: int) -> Any:
        """16 bytes of (high, low), from byte `start` on."""

    @abstractmethod
    def look_up(self, table: Any, indices: Any) -> Any:
        """An index is below 16, or is 0x80 for zero."""

    @abstractmethod
    def interleaved(self, a: Any, b: Any, bits: int, half: int) -> Any:
        """Pieces of 8, 16 or 32 bits from a and b in turn, out of their low or high halves."""

    @abstractmethod
    def without(self, a: Any, b: Any) -> Any:
        """a & ~b"""

    def sum(self, a: Planes, b: Planes) -> Planes:
        """Six operations, where one of them can negate an operand."""
        plus, minus = let("plus", a[0] ^ b[0]), let("minus", a[1] ^ b[1])
        return self.without(plus ^ a[1], minus), self.without(minus ^ a[0], plus)

    def bytes_up(self, x: Any, count: int) -> Any:
        return self.align(x, self.type(), 16 - count)

    def funnel(self, low: Any, high: Any, count: int) -> Any:
        """For each pair of limbs, the 64 bits of (high, low) from bit `count` on."""
        return self.right(low, count) | self.left(high, 64 - count)

    def in_every_lane(self, word: Any) -> Any:
        """From a vector of 128 bits."""
        raise NotImplementedError

    def left_by(self, x: Any, counts: Any) -> Any:
        """Shifts each limb by its own count."""
        raise NotImplementedError

    def right_by(self, x: Any, counts: Any) -> Any:
        raise NotImplementedError

    def halves(self, x: Any) -> tuple[Any, Any]:
        raise NotImplementedError
