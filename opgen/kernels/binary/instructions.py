"""What the kernels of GF(2^m) need of a machine with carry-less products."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from opgen.low.routines import Primitive
from opgen.low.types import Vector


@dataclass(frozen=True)
class Vectors(ABC):
    """Operations on vectors of one width. Each works within the 128-bit lanes."""

    type: Vector
    load: Primitive
    store: Primitive

    @abstractmethod
    def zero(self) -> Any: ...

    @abstractmethod
    def each_word(self, word: Any) -> Any: ...

    @abstractmethod
    def product(self, a: Any, b: Any, word: int) -> Any:
        """Carry-less, of the low words or of the high ones."""

    @abstractmethod
    def left(self, a: Any, count: int) -> Any:
        """Each word shifted."""

    @abstractmethod
    def right(self, a: Any, count: int) -> Any: ...

    @abstractmethod
    def straddle(self, a: Any, b: Any) -> Any:
        """The high word of a, then the low word of b."""

    def word_up(self, a: Any) -> Any:
        return self.straddle(self.zero(), a)

    def word_down(self, a: Any) -> Any:
        return self.straddle(a, self.zero())

    def words_exchanged(self, a: Any) -> Any:
        return self.straddle(a, a)

    @abstractmethod
    def low_word(self, a: Any) -> Any:
        """With zero above it."""

    @abstractmethod
    def low_bytes(self, a: Any, b: Any) -> Any:
        """The pieces of 16 bits of a and then of b, which are below 256, as bytes."""

    @abstractmethod
    def queue(self, bits: Any) -> Any:
        """A vector that gives up the bits of a `u32`, from the top."""

    @abstractmethod
    def next_mask(self, queue: Any) -> tuple[Any, Any]:
        """All ones if its next bit is set, and the rest of the queue."""
