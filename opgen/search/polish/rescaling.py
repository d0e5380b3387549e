"""Pushes a constant factor or a sign through the network, in the hope that it cancels."""

from collections.abc import Callable, Sequence
from random import Random

from opgen.ir.operations import Op
from opgen.search.polish.network import ONE, RESULT, Network, Node, needs_negation
from opgen.search.polish.scalars import Scalar

# For each point that may be rescaled, the power of the factor that each output takes.
Freedom = Sequence[Sequence[int]]

DEGREES = {Op.ADD: 1, Op.MUL: 1, Op.SQUARE: 2, Op.CUBE: 3, Op.INVERSE: -1}
_PERSISTENCE = (0.0, 0.4, 0.6, 0.8, 0.95)
_PARAMETER_ODDS = 3  # how much likelier a curve constant is to be picked than a number
_FURTHEST = 40  # nodes


def rescale(
    network: Network, rng: Random, freedom: Freedom, is_safe: Callable[[Scalar], bool]
) -> Network | None:
    """The same values, up to `freedom`, with one factor moved some way up or down."""
    one = network.scalars.one
    places = [
        (key, index)
        for key, node in network.nodes.items()
        for index, (source, c) in enumerate(node.edges)
        if c is not one and source != ONE and (c.size is not one or needs_negation(node))
        for _ in range(_PARAMETER_ODDS if c.powers else 1)
    ]
    if not places:
        return None
    push = _Push(network, rng, freedom, is_safe)
    key, index = rng.choice(places)
    c = network.nodes[key].edges[index][1]
    part = rng.choice([c, c, c.size, *c.primes]) if c.size is not one else c
    (push.into_reader if rng.random() < 0.5 else push.into_source)(key, index, part)
    return push.result()


def flip_sign(network: Network, rng: Random, freedom: Freedom) -> Network | None:
    """The same values, up to `freedom`, with some of those in between negated."""
    push = _Push(network, rng, freedom, lambda _: True)
    key = rng.choice([key for key, node in network.nodes.items() if node.edges])
    push.into_reader(key, rng.randrange(len(network.nodes[key].edges)), network.scalars.minus_one)
    return push.result()


class _Push:
    """Each node is scaled at most once, and passes on the factors that this leaves around it."""

    def __init__(
        self, network: Network, rng: Random, freedom: Freedom, is_safe: Callable[[Scalar], bool]
    ) -> None:
        self._network = network
        self._nodes = dict(network.nodes)
        self._scaled: set[int] = set()
        self._readers = network.readers
        self._one = network.scalars.one
        self._rng = rng
        self._freedom = freedom
        self._is_safe = is_safe
        self._persistence = rng.choice(_PERSISTENCE)

    def result(self) -> Network | None:
        if not self._scaled:
            return None
        result = Network(self._network.scalars, self._nodes, self._network.next_id)
        result.readers = self._readers
        return result

    def into_source(self, key: int, index: int, part: Scalar) -> None:
        """Takes `part` off an edge, by multiplying the value that it reads."""
        source = self._nodes[key].edges[index][0]
        node = self._nodes[source]
        if node.op in DEGREES and (root := part.root(DEGREES[node.op])):
            self._scale(source, self._rng.randrange(len(node.edges)), root)

    def into_reader(self, key: int, index: int, part: Scalar) -> None:
        """Takes `part` off an edge, by dividing the value that reads it."""
        if self._nodes[key].op in DEGREES:
            self._scale(key, index, part.inverse)
        elif key == RESULT and key not in self._scaled:
            for weights in (weights for weights in self._freedom if weights[index]):
                root = part.inverse.root(weights[index])
                if root and self._is_safe(root):
                    self._scaled.add(key)
                    self._pass_down(key, self._multiply(key, [root**w for w in weights]))

    def _scale(self, key: int, index: int, factor: Scalar) -> None:
        if key in self._scaled or len(self._scaled) > _FURTHEST or factor is self._one:
            return
        self._scaled.add(key)
        op, edges, _ = self._nodes[key]
        factors = [factor if op is Op.ADD or i == index else self._one for i in range(len(edges))]
        below = self._multiply(key, factors)
        undo = factor ** -DEGREES[op]
        above = []
        for reader in dict.fromkeys(self._readers[key]):
            factors = [undo if x == key else self._one for x, _ in self._nodes[reader].edges]
            above.append((reader, self._multiply(reader, factors)))
        self._pass_down(key, below)
        for reader, changes in above:
            for place, change in changes:
                if part := self._left_over(reader, place, change):
                    self.into_reader(reader, place, part)

    def _pass_down(self, key: int, changes: list[tuple[int, Scalar]]) -> None:
        for place, change in changes:
            if part := self._left_over(key, place, change):
                self.into_source(key, place, part)

    def _left_over(self, key: int, index: int, change: Scalar) -> Scalar | None:
        """What to push on from an edge that has just changed, if anything."""
        c = self._nodes[key].edges[index][1]
        if c is self._one or self._rng.random() >= self._persistence:
            return None
        if c.size is self._one or change.size is self._one:
            return -self._one if c.is_negative and needs_negation(self._nodes[key]) else None
        return change if self._rng.random() < 0.6 else c.size

    def _multiply(self, key: int, factors: list[Scalar]) -> list[tuple[int, Scalar]]:
        node = self._nodes[key]
        edges = tuple((x, c * f) for (x, c), f in zip(node.edges, factors, strict=True))
        self._nodes[key] = Node(node.op, edges, node.literals)
        return [(index, f) for index, f in enumerate(factors) if f is not self._one]
