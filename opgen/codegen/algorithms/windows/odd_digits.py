"""The shape and price of the constant-time windows of `odd_digits.low`."""

from collections.abc import Iterable
from dataclasses import dataclass

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Options
from opgen.codegen.lowering.context import Context
from opgen.errors import InputError
from opgen.low import Module
from opgen.words import count_of

_WIDEST = 8
_WIDEST_UNASKED = 5  # a larger table costs more stack than it saves time


@dataclass(frozen=True)
class Layout:
    """The scalar is `parts` odd integers, each at most `largest` in absolute value.

    No combination of the parts' points is neutral if its coefficients are all below `shortest`,
    unless they are all 0.
    """

    largest: int
    shortest: int
    parts: int
    width: int
    is_affine: bool  # whether the table is brought to affine coordinates

    @property
    def entries(self) -> int:
        return 1 << self.width - 1

    @property
    def windows(self) -> int:
        return -(-self.largest.bit_length() // self.width)

    @property
    def careful_windows(self) -> int:
        """How many of the lowest windows can meet equal, opposite or neutral points."""
        slack = (2 << self.width) - 2
        sums = ((self.largest >> self.width * i | 1) + slack for i in range(self.windows))
        return sum(total >= self.shortest for total in sums)

    @property
    def summary(self) -> str:
        windows = f"signed windows of {self.width} bits"
        return f"{windows}, with masked look-ups in a table of {count_of(self.entries, 'point')}"


def widths(curve: Curve, options: Options) -> list[int]:
    widest = min(_WIDEST, curve.order.bit_length() - 1)
    if options.max_points is not None:
        widest = min(widest, options.max_points.bit_length())
    if options.window is None:
        return list(range(1, min(widest, _WIDEST_UNASKED) + 1))
    if not 1 <= options.window <= widest:
        cause = f"a window of {options.window} bits does not fit this curve and memory"
        raise InputError(cause, f"choose `--window` from 1 to {widest}")
    return [options.window]


def cheapest_layout(context: Context, layouts: Iterable[Layout], points: Module) -> Layout:
    return min(layouts, key=lambda layout: _price(context, layout, points))


def _price(context: Context, layout: Layout, points: Module) -> float:
    weights = context.selector.cost_model

    def price(operation: str) -> float:
        return context.price(operation, points)

    lookups = layout.parts * layout.windows
    members = len(context.selector.affine.variables if layout.is_affine else points.space.variables)
    total = (layout.windows - 1) * layout.width * price("double")
    total += (layout.entries - 1) * price("add")
    total += lookups * layout.entries * members * weights["A"] / 4
    if not layout.is_affine:
        return total + (lookups - 1) * price("add")
    total += weights["I"] + layout.entries * (price("to-affine") - weights["I"] + 3)
    return total + (lookups - 1) * price("mixed-add")
