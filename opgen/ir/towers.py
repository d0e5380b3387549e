"""A nested tower, seen over a field further down."""

from dataclasses import replace

from opgen.ir.expression import Apply, Expression
from opgen.ir.model import Tower
from opgen.ir.operations import Op

GROUND = "ground"  # the field below the lowest tower


def base_name(tower: Tower) -> str:
    """The field in which the tower's coefficients lie."""
    return tower.base.name if tower.base else GROUND


def views_of(tower: Tower) -> dict[str, Tower]:
    """The same field over each of the fields below, from the top down, by their names."""
    views = {base_name(tower): tower}
    while base := tower.base:
        tower = replace(
            tower,
            own_constants=base.own_constants + tower.own_constants,
            generators=base.generators + tower.generators,
            equations=base.equations + tower.equations,
            basis=tuple(_times(low, high) for high in tower.basis for low in base.basis),
            base=base.base,
            definition=tower.family,
        )
        views[base_name(tower)] = tower
    return views


def _times(low: Expression, high: Expression) -> Expression:
    if 1 in (low, high):
        return low if high == 1 else high
    return Apply(Op.MUL, (low, high))
