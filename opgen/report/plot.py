"""Places a Pareto front on a plane: the price of its products against its other operations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from opgen.ir.cost import Cost, CostModel

WIDTH, HEIGHT = 440, 250

_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 24, 18, 44
_LINEAR_KINDS = "DANK"


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Plot:
    """`marks` follow the costs that were given."""

    marks: list[Mark]
    x_ticks: list[Mark]
    y_ticks: list[Mark]
    width: int = WIDTH
    height: int = HEIGHT


def plot(costs: Sequence[Cost], model: CostModel) -> Plot:
    xs = [
        math.fsum(model[k] * n for k, n in cost.counts if k not in _LINEAR_KINDS) for cost in costs
    ]
    ys = [float(sum(cost[kind] for kind in _LINEAR_KINDS)) for cost in costs]
    x_ticks, y_ticks = _ticks(xs, 0.2), _ticks(ys, 1)

    def across(x: float) -> float:
        return round(_LEFT + (WIDTH - _LEFT - _RIGHT) * _share(x, x_ticks), 1)

    def up(y: float) -> float:
        return round(HEIGHT - _BOTTOM - (HEIGHT - _TOP - _BOTTOM) * _share(y, y_ticks), 1)

    return Plot(
        [Mark(across(x), up(y), str(cost)) for x, y, cost in zip(xs, ys, costs, strict=True)],
        [Mark(across(x), HEIGHT - _BOTTOM, f"{x:g}") for x in x_ticks],
        [Mark(_LEFT, up(y), f"{y:g}") for y in y_ticks],
    )


def _share(value: float, ticks: Sequence[float]) -> float:
    return (value - ticks[0]) / (ticks[-1] - ticks[0])


def _ticks(values: Sequence[float], finest: float) -> list[float]:
    """Round numbers that enclose the values."""
    rough = max((max(values) - min(values)) / 5, finest)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * n for n in (1, 2, 5, 10) if unit * n >= rough - 1e-9)
    first, last = math.ceil(min(values) / step - 1.5), math.floor(max(values) / step + 1.5)
    return [round(n * step, 6) for n in range(max(first, 0), last + 1)]
