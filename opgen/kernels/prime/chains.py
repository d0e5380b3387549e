"""Short ways to a fixed power of an element, and to a fixed multiple of one."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

_WIDEST_WINDOW = 5


class Step(NamedTuple):
    """From a^base to a^(base * 2^squarings + factor); the factor 0 means no multiplication."""

    base: int
    squarings: int
    factor: int

    @property
    def exponent(self) -> int:
        return (self.base << self.squarings) + self.factor


@dataclass(frozen=True)
class Chain:
    kept: tuple[Step, ...]  # their results are bases and factors of later steps
    start: int  # 1, or a kept exponent
    steps: tuple[Step, ...]  # each continues from the one before

    @property
    def multiplications(self) -> int:
        return sum(step.factor > 0 for step in self.kept + self.steps)

    @property
    def squarings(self) -> int:
        return sum(step.squarings for step in self.kept + self.steps)


@cache
def addition_chain(exponent: int) -> Chain:
    """The shortest of the sliding-window chains, with and without windows of many ones."""
    bits = f"{exponent:b}"
    leading_ones = len(bits) - len(bits.lstrip("1"))
    chains = [
        _windowed(bits, _odd_powers(width) + _runs_of_ones(run))
        for width in range(1, _WIDEST_WINDOW + 1)
        for run in (1, leading_ones)
    ]
    return min(chains, key=lambda chain: chain.multiplications + chain.squarings)


def _odd_powers(width: int) -> list[Step]:
    return [Step(1, 1, 0), *(Step(odd, 0, 2) for odd in range(1, 2**width - 1, 2))]


def _runs_of_ones(length: int) -> list[Step]:
    """Steps to the exponent 2^length - 1."""
    if length == 1:
        return []
    last = 1 if length % 2 else length // 2
    return [*_runs_of_ones(length - last), Step(2 ** (length - last) - 1, last, 2**last - 1)]


def _windowed(bits: str, available: list[Step]) -> Chain:
    recipes = {step.exponent: step for step in reversed(available)}
    windows = [f"{odd:b}" for odd in sorted({1, *recipes}, reverse=True) if odd % 2]
    steps = []
    done = 0
    while (at := bits.find("1", done)) >= 0:
        window = next(window for window in windows if bits.startswith(window, at))
        steps.append(Step(int("0" + bits[:done], 2), at + len(window) - done, int(window, 2)))
        done = at + len(window)
    if done < len(bits):
        steps.append(Step(int(bits[:done], 2), len(bits) - done, 0))
    needed = {step.factor for step in steps}
    for exponent, step in sorted(recipes.items(), reverse=True):
        if exponent in needed:
            needed |= {step.base, step.factor}
    kept = tuple(recipes[exponent] for exponent in sorted(needed & recipes.keys()))
    return Chain(kept, steps[0].factor, tuple(steps[1:]))


class Move(NamedTuple):
    """A kernel applied to the multiple x so far, and to the element a."""

    kernel: str
    operands: str


@cache
def cheap_multiples(p: int, most: int) -> dict[int, tuple[Move, ...]]:
    """The fewest moves to each multiple modulo p that takes at most `most`."""
    found: dict[int, tuple[Move, ...]] = {1: ()}
    for _ in range(most):
        for k, moves in list(found.items()):
            for reached, move in (
                (2 * k, Move("add", "xx")),
                (k + 1, Move("add", "xa")),
                (k - 1, Move("sub", "xa")),
                (1 - k, Move("sub", "ax")),
                (-k, Move("neg", "x")),
                (k * (p + 1) // 2, Move("halve", "x")),
            ):
                found.setdefault(reached % p, (*moves, move))
    return found
