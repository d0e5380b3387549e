"""Derives a sum afresh, from whatever the rest of the network has computed."""

from collections.abc import Collection
from random import Random

from opgen.ir.operations import Op
from opgen.search.polish.network import ONE, Draft, Edge, Form, Network, combined
from opgen.search.polish.prices import Prices
from opgen.search.polish.scalars import Scalar


def rederive(network: Network, key: int, prices: Prices, rng: Random) -> Network:
    """The same value for the sum `key`. The sums that only it reads are mostly left to die."""
    barred = network.downstream(key)
    pending = [key]
    while pending:
        for source, _ in network.nodes[pending.pop()].edges:
            is_private = network.nodes[source].op is Op.ADD and len(network.readers[source]) == 1
            if is_private and rng.random() < 0.8:
                barred.add(source)
                pending.append(source)
    draft = Draft(network)
    draft.redefine(key, SumBuilder(network, barred, prices, rng).build(draft, network.forms[key]))
    return draft.finish()


def ratio(form: Form, other: Form) -> Scalar | None:
    """The c with form = c*other, for forms on the same atoms."""
    ratios = {c / other[atom] for atom, c in form.items()}
    return ratios.pop() if len(ratios) == 1 else None


class SumBuilder:
    """The values of a network that a new sum may read."""

    def __init__(
        self, network: Network, barred: Collection[int], prices: Prices, rng: Random
    ) -> None:
        self._network = network
        self._forms = {key: form for key, form in network.forms.items() if key not in barred}
        self._by_atoms: dict[frozenset[int], list[int]] = {}
        for key, form in self._forms.items():
            self._by_atoms.setdefault(frozenset(form), []).append(key)
        self._prices = prices
        self._rng = rng
        self._noise = rng.choice((0.3, 1.0, 2.0))
        self._factor_weight = rng.random() / max(prices.addition, prices.weights["D"] / 2)

    def build(self, draft: Draft, form: Form) -> Edge:
        """Greedily takes off whichever multiple of a known value leaves least to do."""
        terms = []
        while form:
            source, c = self._whole(form) or self._best_part(form)
            terms.append((source, c))
            form = combined(((form, draft.scalars.one), (self._forms[source], -c)))
        if self._rng.random() < 0.7:
            self._rng.shuffle(terms)
        return draft.add_sum(terms)

    def _whole(self, form: Form) -> Edge | None:
        for key in self._by_atoms.get(frozenset(form), ()):
            if c := ratio(form, self._forms[key]):
                return key, c
        return None

    def _best_part(self, form: Form) -> Edge:
        one, atoms = self._network.scalars.one, form.keys()
        scored: list[tuple[float, int, int, Scalar]] = []
        for key, other in self._forms.items():
            if atoms.isdisjoint(other):
                continue
            cancelled: dict[Scalar, list[int]] = {}
            for atom, c in other.items():
                if atom in form:
                    cancelled.setdefault(form[atom] / c, []).append(atom)
            union = frozenset(atoms | other.keys())
            for c, gone in cancelled.items():
                left = len(union) - len(gone)
                is_known = left > 1 and union.difference(gone) in self._by_atoms
                if is_known and self._whole(combined(((form, one), (other, -c)))):
                    left = 1
                if left < len(form):
                    score = left + self._factor_charge(key, c) + self._noise * self._rng.random()
                    scored.append((score, len(scored), key, c))
        return min(scored)[2:]

    def _factor_charge(self, key: int, c: Scalar) -> float:
        nodes = self._network.nodes
        if key == ONE or c.size is self._network.scalars.one:
            return 0.0
        for reader in self._network.readers[key]:
            if any(x == key and factor.size is c.size for x, factor in nodes[reader].edges):
                return 0.0
        return self._factor_weight * self._prices.of_factor(c.size)
