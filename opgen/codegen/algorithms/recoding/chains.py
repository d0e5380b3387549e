"""Greedy (2,3) double-base chains: Algorithm 3 of Chuengsatiansup's thesis, its sign corrected."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from opgen.low import Module, load


@dataclass(frozen=True)
class Chains:
    """Chains for integers below `bound`, in which 3 has no power above `triplings`."""

    bound: int
    triplings: int

    @property
    def doublings(self) -> int:
        return (self.bound // int(3**self.triplings)).bit_length()

    def recoder(self, Z: Module) -> Module:
        """`recode_vartime(k)` gives a `Chain`."""
        return load(
            Path(__file__).with_name("chains.low"),
            prefix=f"chain{self.triplings}_",
            Z=Z,
            MAX_A=self.doublings,
            MAX_B=self.triplings,
            LENGTH=self.bound.bit_length() + 3,  # each term halves what is left, or better
        )

    def runs(self, k: int) -> list[tuple[int, int]]:
        """The doublings and triplings that follow each term of k's chain, for estimating costs."""
        exponents = [*self._exponents(k), (0, 0)]
        return [(a - next_a, b - next_b) for (a, b), (next_a, next_b) in pairwise(exponents)]

    def _exponents(self, n: int) -> Iterator[tuple[int, int]]:
        max_a, max_b = self.doublings, self.triplings
        while n:
            choices = []
            for b in range(max_b, -1, -1):
                above = (n // 3**b).bit_length()
                near = (min(a, max_a) for a in (above, above - 1) if a >= 0)
                choices += [(abs(n - (3**b << a)), a, b) for a in near]
                if above > max_a:
                    break
            n, max_a, max_b = min(choices)
            yield max_a, max_b
