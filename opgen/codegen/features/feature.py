"""What a feature is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Built, Options
from opgen.codegen.lowering.context import Context

Exports = Mapping[str, object]
Multiplier = Callable[..., Built]  # builds in the feature's context, or in one that it is given


@dataclass(frozen=True)
class Feature:
    """`build` also gets the curve's constant-time multiplication, to be built if it is called.

    `names` has all that it may export; on some curves it exports fewer.
    """

    name: str
    names: tuple[str, ...]
    build: Callable[[Context, Options, Multiplier], Exports]
    unmet: Callable[[Curve], str | None] = lambda curve: None
    has_table: bool = False  # of the generator's multiples
    is_multiplication: bool = True  # then it runs in a path's inner representation, if there is one
