"""The annealing walk over linear spans of fingerprints; docs/search-method.md explains it."""

from opgen.search.walk.options import Budget, Progress, Technique, TooLarge, Unwalkable
from opgen.search.walk.rounds import walk

__all__ = ["Budget", "Progress", "Technique", "TooLarge", "Unwalkable", "walk"]
