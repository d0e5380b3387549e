"""Shares the moves among many starts by successive halving: the better ones get longer chains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, inf

from opgen.ir.expression import Expression
from opgen.search.walk.circuit import Circuit

_FIRST_LENGTH, _SHORTEST = 120, 20
_THINNING = 3  # each stage keeps one entrant in so many, for chains that are as many times longer
_FINALISTS = 3


@dataclass
class Entrant:
    """The best circuit that was lifted on the way from one start, and the lowest score seen."""

    circuit: Circuit[Expression]
    score: float = inf
    lifted_score: float = inf


class Tournament:
    def __init__(self, starts: Sequence[Circuit[Expression]], move_limit: int | None) -> None:
        self._entrants = [Entrant(start) for start in starts]
        affordable = (move_limit or inf) / (6 * len(starts))
        self._length = max(_SHORTEST, int(min(_FIRST_LENGTH, affordable)))

    @property
    def finalists(self) -> list[Circuit[Expression]]:
        return [entrant.circuit for entrant in _ranked(self._entrants)[:_FINALISTS]]

    def stages(self) -> Iterator[tuple[list[Entrant], int]]:
        """Entrants, with the moves for each. Score them before asking for the next stage."""
        entrants, length = self._entrants, self._length
        self._length *= 2
        while len(entrants) > 1:
            yield entrants, length
            entrants = _ranked(entrants)[: ceil(len(entrants) / _THINNING)]
            length *= _THINNING


def _ranked(entrants: Sequence[Entrant]) -> list[Entrant]:
    return sorted(entrants, key=lambda entrant: entrant.score)
