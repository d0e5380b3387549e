"""The second phase: spends as few constants, additions and small multiples as it can.

It anneals with three exact moves: derive a sum afresh, push a factor through the program, and
swap a product for an equivalent one. docs/search.md explains them.
"""

from collections.abc import Callable
from math import exp
from random import Random

from opgen.ir.cost import CostModel
from opgen.ir.formula import Formula
from opgen.ir.operations import Op
from opgen.ir.scaling import output_scalings
from opgen.search.polish.constants import ExactConstants
from opgen.search.polish.denominators import clear_denominators
from opgen.search.polish.network import Network, network_of
from opgen.search.polish.prices import Prices
from opgen.search.polish.products import swap_gate, without_idle_terms
from opgen.search.polish.rescaling import Freedom, flip_sign, rescale
from opgen.search.polish.sums import rederive
from opgen.search.polish.writer import formula_of

_SWAP_SHARE, _SUM_SHARE = 0.04, 0.26  # of the moves; the rest rescale
_SWAP_SHARE_IN_LANES = 0.2  # where one product more or less may cost a round
_MOVE_IN_LANES = 10  # what a move then counts for, as it is that much slower
_HOT, _COLD = 0.45, 0.1  # in additions
_SETTLING_MOVES = 12
_MOVES_PER_RUN, _MOVES_PER_TIE = 1500, 12
_TIE = 0.1  # of an addition; less than any operation costs


def polish(
    formula: Formula,
    model: CostModel,
    moves: int,
    *,
    seed: int = 0,
    squares: bool = True,
    should_stop: Callable[[], bool] = lambda: False,
    preference: Callable[[Formula], float] | None = None,
) -> Formula:
    """An unproved candidate without names. Its outputs are those of `formula`, up to a constant.

    Unless `squares`, it trades no product for a square, nor the other way. Among candidates of one
    price, it prefers those that `preference` scores higher.
    """
    exact = ExactConstants(formula)
    best = network_of(exact.program, exact)
    exact.scalars.freeze_factors()
    prices = Prices(model, exact, best)
    annealer = _Annealer(prices, _freedom(formula), Random(seed), squares)
    moves //= _MOVE_IN_LANES if model.lanes > 1 else 1
    runs = max(1, moves // _MOVES_PER_RUN)
    for run in range(runs):
        best = annealer.anneal(best, moves // runs, run % 2 == 1, should_stop)
    if moves:
        best = without_idle_terms(best, prices, Random(seed))

    def write(network: Network) -> Formula:
        return formula_of(network, formula, exact, prices)

    if preference and not should_stop():
        best = annealer.break_ties(best, moves // _MOVES_PER_TIE, lambda x: preference(write(x)))
    return write(best)


def _freedom(formula: Formula) -> Freedom:
    """A projective result may be multiplied by a constant, unless a claim pins its variables."""
    scalings = (scaling for scaling in output_scalings(formula) if any(scaling.values()))
    return [[scaling.get(name, 0) for name in formula.program.outputs] for scaling in scalings]


class _Annealer:
    def __init__(self, prices: Prices, freedom: Freedom, rng: Random, squares: bool) -> None:
        self._prices = prices
        self._freedom = freedom
        self._rng = rng
        self._squares = squares
        self._swap_share = _SWAP_SHARE_IN_LANES if prices.lanes > 1 else _SWAP_SHARE

    def anneal(
        self, network: Network, moves: int, afresh: bool, should_stop: Callable[[], bool]
    ) -> Network:
        """The best network met. `afresh` starts from plain scales, even if they are dearer."""
        prices, rng = self._prices, self._rng
        best = network
        cleared = self._cleared(network)
        network = cleared if afresh else min(network, cleared, key=prices.of)
        best = min(best, network, key=prices.of)
        price, best_price = prices.of(network), prices.of(best)
        hot = _HOT * max(prices.addition, rng.random() * prices.weights["D"] / 3)
        for move in range(moves):
            if should_stop():
                break
            if not (candidate := self._neighbour(network, rng.random())):
                continue
            temperature = hot * (_COLD * prices.addition / hot) ** (move / moves)
            rise = prices.of(candidate) - price
            if rise <= 0 or rng.random() < exp(-rise / temperature):
                network, price = candidate, price + rise
                if price < best_price - 1e-9:
                    best, best_price = network, price
        return best

    def break_ties(
        self, network: Network, moves: int, score: Callable[[Network], float]
    ) -> Network:
        limit = self._prices.of(network) + _TIE * self._prices.addition
        best_score = score(network)
        for move in range(moves):
            if move % 3:
                candidate = flip_sign(network, self._rng, self._freedom)
            else:
                candidate = self._neighbour(network, self._rng.random() ** 3)
            if (
                candidate
                and self._prices.of(candidate) <= limit
                and (new := score(candidate)) >= best_score
            ):
                network, best_score = candidate, new
        return network

    def _neighbour(self, network: Network, draw: float) -> Network | None:
        if draw < self._swap_share:
            candidate = swap_gate(network, self._prices, self._rng, self._squares)
            return candidate and self._settled(candidate)
        if draw < self._swap_share + _SUM_SHARE and (sums := network.of_kind(Op.ADD)):
            return rederive(network, self._rng.choice(sums), self._prices, self._rng)
        return self._rescaled(network)

    def _rescaled(self, network: Network) -> Network | None:
        return rescale(network, self._rng, self._freedom, self._prices.is_safe_factor)

    def _cleared(self, network: Network) -> Network:
        return clear_denominators(network, self._freedom, self._prices.is_safe_factor)

    def _settled(self, network: Network) -> Network:
        """A new gate seldom has the right scale, so it is judged after a few tries at that."""
        network = min(network, self._cleared(network), key=self._prices.of)
        price = self._prices.of(network)
        for _ in range(_SETTLING_MOVES):
            if (candidate := self._rescaled(network)) and (
                new := self._prices.of(candidate)
            ) <= price:
                network, price = candidate, new
        return network
