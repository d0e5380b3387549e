"""What a caller chooses about a walk, and what it hears back."""

from dataclasses import dataclass
from enum import StrEnum

DEFAULT_MOVES = 20_000


class Unwalkable(Exception):
    """The walk can do nothing for a formula. The message says why."""


class TooLarge(Unwalkable):
    """The core cannot hold the whole formula."""


class Technique(StrEnum):
    """The ways of changing a formula. Each can be switched off. core/move.h keeps this order."""

    SQUARES = "squares"  # trade a product for a square
    TWO_PRODUCTS = "two-products"  # solve for two products at once
    SPECULATION = "speculation"  # add products on the chance that they help
    SUMS = "sums"  # guess sums as factors
    FROBENIUS = "frobenius"  # solve for squares in characteristic 2, and cubes in 3
    RESCALING = "rescaling"  # multiply a projective result by a function of the inputs
    CONSTANTS = "constants"  # move constant factors about


@dataclass(frozen=True)
class Budget:
    """The walk ends at the first limit that it meets. Only `moves` gives a repeatable result."""

    moves: int | None = None
    seconds: float | None = None

    @property
    def move_limit(self) -> int | None:
        return DEFAULT_MOVES if self.moves is None and self.seconds is None else self.moves


@dataclass(frozen=True)
class Progress:
    moves: int
    seconds: float
    cost: float  # the lowest price so far, before any clean-up
