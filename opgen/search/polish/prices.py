"""What a network costs, with a small charge for constants that are hard to read."""

import math
from collections.abc import Iterable, Mapping
from functools import cache

from opgen.ir.cost import LARGEST_SMALL_MULTIPLE, CostModel
from opgen.ir.operations import Op
from opgen.ir.rounds import Task, task, timing
from opgen.search.polish.constants import ExactConstants
from opgen.search.polish.network import ONE, RESULT, Edge, Network, needs_negation
from opgen.search.polish.scalars import Scalar

# What a model calls free is still not to be spent for nothing.
_LEAST = {"D": 0.005, "A": 0.001, "K": 0.001, "N": 0.0005}
_COMPLEXITY = 0.02  # of an addition, for each bit or term of a constant
_FRACTION = 0.5  # of an addition, for a fraction bar
_NEW_ASSUMPTION = 2.0  # products
_SHARE_IN_LANES = 0.05  # of the price without lanes, which leads across the plateaus of rounds


class Prices:
    def __init__(self, model: CostModel, exact: ExactConstants, start: Network) -> None:
        self.weights = {kind: max(weight, _LEAST.get(kind, 0)) for kind, weight in model.weights}
        self.addition = self.weights["A"]
        self._exact, self.lanes = exact, model.lanes
        self._by_value = model.constant_prices(exact.stated) if model.is_by_value else None
        self._one = start.scalars.one
        kinds = {Op.MUL: "M", Op.SQUARE: "S", Op.CUBE: "C"}
        self._kinds = kinds | {Op.ADD: "A"}
        self._of_op = {op: self.weights[kinds[op]] if op in kinds else 0.0 for op in Op}
        factors = (c for node in start.nodes.values() for _, c in node.edges)
        self._divisors = {x for c in factors for x in exact.unstated_divisors(c)}
        self.of_factor = cache(self._of_factor)
        self.recipe = cache(self._recipe)
        self._of_complexity = cache(self._complexity)

    def of(self, network: Network) -> float:
        one, total, negations = self._one, 0.0, 0
        multiples: dict[int, set[Scalar]] = {}
        for key, node in network.nodes.items():
            minuses = 0
            for source, c in node.edges:
                if c is not one:
                    minuses += c.is_negative
                    if c.size is not one:
                        multiples.setdefault(source, set()).add(c.size)
            total += self.addition if node.op is Op.ADD else self._of_op[node.op]
            if minuses and needs_negation(node):
                negations += minuses if key == RESULT else 1
        total += math.fsum(map(self._of_complexity, multiples.pop(ONE, ())))
        total += math.fsum(self.recipe(frozenset(sizes))[0] for sizes in multiples.values())
        total += negations * self.weights["N"]
        if self.lanes > 1:
            return _SHARE_IN_LANES * total + self._of_rounds(network, multiples)
        return total

    def _of_rounds(self, network: Network, multiples: Mapping[int, set[Scalar]]) -> float:
        tasks: list[Task] = []
        places: dict[Edge, int] = {}
        for key, node in network.nodes.items():
            operands = [places[x, c.size] for x, c in node.edges if x != ONE]
            kind = self._kinds.get(node.op, "")
            places[key, self._one] = len(tasks)
            tasks.append(task(kind, self.weights.get(kind, 0), operands))
            for size, base in self.recipe(frozenset(multiples.get(key, ())))[1].items():
                places[key, size] = len(tasks)
                tasks.append(task("D", self.of_factor((size / base).size), [places[key, base]]))
        return timing(tasks, self.lanes).price

    def of_gate(self, op: Op) -> float:
        return self._of_op[op]

    def is_safe_factor(self, c: Scalar) -> bool:
        """Whether results may be multiplied by `c`, which must then never be zero."""
        return self._divisors.issuperset(self._exact.unstated_divisors(c.inverse))

    def _of_factor(self, size: Scalar) -> float:
        if size is self._one:
            return 0.0
        if size.number == 1 and all(place in size.domain.signs for place, _ in size.powers):
            return self.weights["N"]
        if self._by_value:
            least = self.weights["D"] if size.number.denominator > 1 else _LEAST["K"]
            price = max(self._by_value.of(self._exact.spell(size)), least)
            return price + self._of_complexity(size)
        number = size.number
        is_small = not size.powers and number.denominator == 1 and number <= LARGEST_SMALL_MULTIPLE
        price = self.weights["K"] if is_small else max(self.weights["K"], self.weights["D"])
        return price + self._of_complexity(size)

    def _complexity(self, size: Scalar) -> float:
        if self._exact.is_named(size):
            return _COMPLEXITY * self.addition
        top, bottom, factors = size.number.numerator, size.number.denominator, size.domain.factors
        marks = top.bit_length() + top.bit_count() + bottom.bit_length() - 2
        marks += sum(abs(n) + 3 * len(factors[place]) for place, n in size.powers)
        is_fraction = bottom > 1 or any(n < 0 for _, n in size.powers)
        is_new = is_fraction and not self.is_safe_factor(size.inverse)
        charge = (_COMPLEXITY * marks + _FRACTION * is_fraction) * self.addition
        return charge + _NEW_ASSUMPTION * is_new * self.weights["M"]

    def _recipe(self, sizes: Iterable[Scalar]) -> tuple[float, dict[Scalar, Scalar]]:
        """The price of these multiples of one value, and the multiple that each is made from."""
        total, sources = 0.0, dict[Scalar, Scalar]()
        for size in sorted(sizes, key=lambda x: (self.of_factor(x), x.number, x.powers)):
            prices = {x: self.of_factor((size / x).size) for x in (self._one, *sources)}
            sources[size] = min(prices, key=prices.__getitem__)
            total += prices[sources[size]]
        return total, sources
