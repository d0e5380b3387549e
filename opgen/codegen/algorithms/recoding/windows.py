"""Signed windows in base 2 or 3: the width-w NAF, and Negre and Robert's Algorithm 5."""

from dataclasses import dataclass
from pathlib import Path

from opgen.low import Module, load


@dataclass(frozen=True)
class Window:
    base: int
    width: int

    @property
    def multiples(self) -> list[int]:
        """The positive digits."""
        return [n for n in range(self.base**self.width // 2 + 1) if n % self.base]

    @property
    def density(self) -> float:
        """The share of digits that are not zero."""
        return 1 / (self.width + 1 / (self.base - 1))

    def length(self, bound: int) -> int:
        """How many digits an integer below `bound` may have."""
        return digit_count(bound - 1, self.base) + 1

    def recoder(self, Z: Module, bound: int) -> Module:
        """`recode_vartime(k)` for k below `bound`, and `index(digit)` into `multiples`."""
        return load(
            Path(__file__).with_name("windows.low"),
            prefix=f"base{self.base}_width{self.width}_",
            Z=Z,
            BASE=self.base,
            WIDTH=self.width,
            LENGTH=self.length(bound),
        )


def digit_count(n: int, base: int) -> int:
    count = 0
    while base**count <= n:
        count += 1
    return count
