"""What a caller chooses about a search."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from opgen.algebra.curve import Curve
from opgen.dsl.identities import Identity
from opgen.errors import InputError, suggest
from opgen.passes import PASSES
from opgen.search.walk import Budget, Technique

TECHNIQUES = tuple(dict.fromkeys([*PASSES, "inversions", *map(str, Technique), "walk", "polish"]))


@dataclass(frozen=True)
class Options:
    budget: Budget = field(default_factory=Budget)
    seed: int = 0
    target: float | None = None  # stop at this price or below
    curve: Curve | None = None  # assume its small parameters
    allow_exceptions: bool = False  # a unified or complete formula need not stay so
    without: frozenset[str] = frozenset()  # of TECHNIQUES
    identities: tuple[Identity, ...] = ()
    whole_front: bool = False  # also finish the candidates that other cost models would choose
    is_brief: bool = False  # polish one find, and not at length

    def shared_among(self, searches: int) -> "Options":
        """For one of several searches: each gets all the moves, but a share of the time."""
        seconds = self.budget.seconds
        return replace(self, budget=replace(self.budget, seconds=seconds and seconds / searches))

    def after(self, elapsed: float) -> "Options":
        """With what is left of a budget in seconds."""
        seconds = self.budget.seconds
        left = seconds and max(0, seconds - elapsed)
        return replace(self, budget=replace(self.budget, seconds=left))


def parse_techniques(texts: Iterable[str]) -> frozenset[str]:
    names = [name for text in texts for name in text.replace(",", " ").split()]
    for name in names:
        if name not in TECHNIQUES:
            remedy = suggest(name, TECHNIQUES, f"choose from {', '.join(TECHNIQUES)}")
            raise InputError(f"`{name}` is not a technique", remedy)
    return frozenset(names)
