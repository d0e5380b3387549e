"""Prices and temperatures for the core, in ticks: ten thousand to the dearest gate."""

from opgen.ir.cost import CostModel
from opgen.ir.rounds import task
from opgen.search.walk.native import Machine, Measures, Stage

TICKS = 10_000
VALUE_TICKS = 10  # the unit of a price that goes by a constant's value

# When gates are what counts, the rest only steers. Firm steering keeps the sums short, which some
# finds need; others lie beyond long sums and many constants.
FIRM = {"D": 300, "A": 120, "K": 40, "unlisted": 400, "bits": 1, "by_value": 2}
LIGHT = {"D": 70, "A": 40, "K": 10, "unlisted": 150, "bits": 0, "by_value": 0}
# When everything counts, nothing is quite free.
_LEAST = {"D": 150, "A": 40, "K": 30}
_UNLISTED = 400
_BITS = 2
_TIME_TICKS = 100  # the unit of a time in lanes
# In lanes an operation still costs this part of its price, or circuits would grow without end.
_SHARE_IN_LANES = 5


def in_ticks(price: float, model: CostModel) -> int:
    unit = max(model["M"], model["S"]) or max(model["D"], model["A"]) or 1
    return round(min(price / unit, 10_000) * TICKS)


def true_prices(model: CostModel) -> Measures:
    ticks = {kind: max(1, in_ticks(model[kind], model)) for kind in "MSCDAK"}
    ticks |= {kind: max(ticks[kind], least) for kind, least in _LEAST.items()}
    if model.is_by_value:
        ticks |= {"D": _LEAST["D"], "K": _LEAST["K"]}
    if model.lanes > 1:
        ticks = {kind: max(1, price // _SHARE_IN_LANES) for kind, price in ticks.items()}
    by_value, time = VALUE_TICKS * model.is_by_value, _TIME_TICKS * (model.lanes > 1)
    return Measures(**ticks, unlisted=_UNLISTED, bits=_BITS, by_value=by_value, time=time)


def machine_of(model: CostModel) -> Machine:
    prices = (model[kind] * task(kind, model[kind], ()).is_product for kind in "MSCD")
    return Machine(model.lanes, tuple(in_ticks(price, model) // _TIME_TICKS for price in prices))


def gate_prices(model: CostModel, steering: dict[str, int] = FIRM) -> Measures:
    return true_prices(model)._replace(**steering)


def exploring(prices: Measures, moves: int, is_deep: bool = False) -> Stage:
    """Hot enough to pass through circuits with a gate or two more."""
    thoroughness = 70 if is_deep else 0
    constant_moves = (
        2 if prices.D > TICKS // 10 or prices.by_value == VALUE_TICKS or prices.time else 0
    )
    return Stage(
        moves, constant_moves, thoroughness, TICKS // 10, 3 * TICKS // 10, 3 * TICKS, prices
    )


def refining(prices: Measures, moves: int) -> list[Stage]:
    """Cools from where a constant comes and goes to where an addition does."""
    dear, cheap = max(prices.D, 3 * prices.A), prices.A
    return [
        Stage(moves // 2, 10, 0, cheap, dear // 2, 6 * dear, prices),
        Stage(moves - moves // 2, 10, 0, cheap // 4, 2 * cheap // 3, 8 * cheap, prices),
    ]
