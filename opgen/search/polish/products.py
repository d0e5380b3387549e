"""Swaps a gate for another that serves as well, because the two differ by known values.

Multiplying out in the network's own inputs and gates shows this exactly. It covers factoring
and expanding, squares for products and back, and Karatsuba's variants.
"""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from opgen.ir.operations import Op
from opgen.search.polish.network import ONE, Draft, Form, Network, Node, combined
from opgen.search.polish.prices import Prices
from opgen.search.polish.scalars import Scalar
from opgen.search.polish.sums import SumBuilder, ratio, rederive

GATES = (Op.MUL, Op.SQUARE, Op.CUBE)

_PROPOSALS = 8
_NOISE = (0.5, 2.0, 6.0)  # in additions
_Proposal = tuple[Op, tuple[Form, ...]]


class _Span:
    """Decides whether a product is a linear combination of the network's inputs and gates.

    A monomial is a negative key, so that it can stand in one form beside the nodes.
    """

    def __init__(self, network: Network) -> None:
        self._one = network.scalars.one
        self._width = network.next_id
        self._rows: dict[int, Form] = {}
        self.dependencies: list[Form] = []  # combinations of gates that are zero
        for key in network.of_kind(*GATES):
            op, edges, _ = network.nodes[key]
            factors = tuple(combined([(network.forms[x], c)]) for x, c in edges)
            relation = self._expanded(op, factors) | {key: network.scalars.minus_one}
            row = self._reduced(relation)
            if (pivot := min(row)) < 0:
                self._rows[pivot] = combined([(row, -row[pivot].inverse)])
            else:
                self.dependencies.append(row)

    def express(self, op: Op, factors: tuple[Form, ...]) -> Form | None:
        form = self._reduced(self._expanded(op, factors))
        return form if form and min(form) >= 0 else None

    def _reduced(self, form: Form) -> Form:
        while form and (pivot := min(form)) in self._rows:
            form = combined(((form, self._one), (self._rows[pivot], form[pivot])))
        return form

    def _expanded(self, op: Op, factors: tuple[Form, ...]) -> Form:
        width = self._width
        if op is Op.CUBE:  # only in characteristic 3, where it is additive
            return {ONE if x == ONE else -width * width - x: c**3 for x, c in factors[0].items()}
        return combined(
            ({self._monomial(x, y): c for y, c in factors[-1].items()}, factor)
            for x, factor in factors[0].items()
        )

    def _monomial(self, x: int, y: int) -> int:
        if ONE in (x, y):
            return max(x, y)
        return -min(x, y) * self._width - max(x, y)


class _Swap(NamedTuple):
    op: Op
    factors: tuple[Form, ...]
    value: Form  # the new gate's value, in the old gates


def swap_gate(network: Network, prices: Prices, rng: Random, squares: bool) -> Network | None:
    """Unless `squares`, a gate keeps its kind. A gate that is a sum of others goes first."""
    gates, span = network.of_kind(*GATES), _Span(network)
    if span.dependencies:
        return _dropped(network, rng.choice(span.dependencies), prices, rng)
    for key in rng.sample(gates, min(len(gates), 3)):
        barred, swaps = network.downstream(key), []
        for op, factors in _proposals(network, key, barred, rng):
            is_allowed = squares or op is network.nodes[key].op
            if is_allowed and all(factor.keys() - {ONE} for factor in factors):
                form = span.express(op, factors)
                if form and key in form and len(form) > 1 and len(barred.intersection(form)) == 1:
                    swaps.append(_Swap(op, factors, form))
        if swaps:
            noise = rng.choice(_NOISE)
            swap = min(
                swaps,
                key=lambda x: _estimated_additions(network, key, x, prices) + noise * rng.random(),
            )
            return _swapped(network, key, swap, prices, rng)
    return None


def without_idle_terms(network: Network, prices: Prices, rng: Random) -> Network:
    """Tries each term of each factor in turn, so that u*(v - 1) + u becomes u*v."""
    span = _Span(network)
    for key in network.of_kind(*GATES):
        for swap in _shorter_factors(network, key, span) if key in network.nodes else ():
            candidate = _swapped(network, key, swap, prices, rng)
            if prices.of(candidate) < prices.of(network):
                network, span = candidate, _Span(candidate)
                break
    return network


def _shorter_factors(network: Network, key: int, span: _Span) -> Iterator[_Swap]:
    op, edges, _ = network.nodes[key]
    barred, factors = network.downstream(key), [network.forms[source] for source, _ in edges]
    for side, factor in enumerate(factors):
        for atom in factor:
            shorter = {x: c for x, c in factor.items() if x != atom}
            changed = (*factors[:side], shorter, *factors[side + 1 :])
            form = span.express(op, changed) if shorter.keys() - {ONE} else None
            if form and key in form and len(form) > 1 and len(barred.intersection(form)) == 1:
                yield _Swap(op, changed, form)


def _estimated_additions(network: Network, key: int, swap: _Swap, prices: Prices) -> float:
    """Roughly how many additions the network would spend around the new gate."""
    one, additions = network.scalars.one, prices.of_gate(swap.op) / prices.addition
    for x, form in network.forms.items():
        if key in form and _is_needed_whole(network, x):
            additions += len(combined(((form, one), (swap.value, -form[key] / swap.value[key]))))
    for factor in swap.factors:
        known = (form for form in network.forms.values() if form.keys() == factor.keys())
        if not any(ratio(factor, form) for form in known):
            additions += min(len(factor), 2)
    return additions


def _is_needed_whole(network: Network, key: int) -> bool:
    return any(network.nodes[x].op is not Op.ADD for x in network.readers.get(key, ()))


def _swapped(network: Network, key: int, swap: _Swap, prices: Prices, rng: Random) -> Network:
    sums, draft = SumBuilder(network, network.downstream(key), prices, rng), Draft(network)
    gate, _ = draft.add(Node(swap.op, tuple(sums.build(draft, form) for form in swap.factors)))
    share = swap.value.pop(key).inverse
    rest = sums.build(draft, combined([(swap.value, -share)]))
    draft.redefine(key, draft.add_sum([(gate, share), rest]))
    return _with_sums_rederived(draft.finish(), gate, prices, rng)


def _dropped(network: Network, relation: Form, prices: Prices, rng: Random) -> Network | None:
    """Without the last gate of a linear relation."""
    key = next(x for x in reversed(network.nodes) if x in relation)
    if network.nodes[key].op not in GATES:
        return None
    sums, draft = SumBuilder(network, network.downstream(key), prices, rng), Draft(network)
    factor = -relation.pop(key).inverse
    draft.redefine(key, sums.build(draft, combined([(relation, factor)])))
    return draft.finish()


def _with_sums_rederived(network: Network, gate: int, prices: Prices, rng: Random) -> Network:
    """Derives anew the sums that the new gate has entered, where that is no worse."""
    price = prices.of(network)
    for key in [key for key in network.of_kind(Op.ADD) if gate in network.forms[key]]:
        if len(network.readers.get(key, ())) > 1 or _is_needed_whole(network, key):
            candidate = rederive(network, key, prices, rng)
            if (candidate_price := prices.of(candidate)) <= price + prices.addition:
                network, price = candidate, candidate_price
    return network


def _proposals(network: Network, key: int, barred: set[int], rng: Random) -> Iterator[_Proposal]:
    """Products near the gate `key`: one of its factors gains a multiple of a related value."""
    nodes, forms, one = network.nodes, network.forms, network.scalars.one
    factors = [source for source, _ in nodes[key].edges]
    totals = [form for x, form in forms.items() if key in form and x != key]
    related = [(x, None) for factor in factors for x in _related_values(network, factor)]
    partners = [x for form in totals for x in form if nodes[x].op in GATES and x != key]
    partners += [x for factor in factors for x in network.readers[factor] if nodes[x].op in GATES]
    choices = [*related, *((x, gate) for gate in partners for x, _ in nodes[gate].edges)]
    choices = [choice for choice in choices if choice[0] not in barred]
    for _ in range(_PROPOSALS):
        u, v = (factors[0], factors[-1]) if rng.random() < 0.5 else (factors[-1], factors[0])
        w, partner = rng.choice(choices)
        multiples = [forms[v][x] / c for x, c in forms[w].items() if x in forms[v]]
        multiples += [c + c for c in multiples[:1]]
        if partner is not None:
            multiples += _factoring(network, key, partner, totals)
        c = rng.choice(multiples) if multiples and rng.random() < 0.8 else rng.choice((one, -one))
        less, more = (combined(((forms[v], one), (forms[w], x))) for x in (-c, c))
        if nodes[key].op is Op.CUBE:
            yield Op.CUBE, (less,)
            continue
        other = forms[rng.choice(choices)[0]]
        shapes = [(forms[u], less), (less,), (forms[w], less), (less, more), (other, forms[w])]
        shapes.append((combined(((other, one), (forms[w], rng.choice((one, -one))))),))
        for shape in shapes:
            is_square = len(shape) == 1 or shape[0] == shape[-1]
            yield (Op.SQUARE, shape[:1]) if is_square else (Op.MUL, shape)


def _factoring(network: Network, gate: int, partner: int, totals: list[Form]) -> list[Scalar]:
    """The c for which u*(v - c*w) takes in both u*v and u*w, wherever the two are summed."""

    def scale(key: int) -> Scalar:
        edges = network.nodes[key].edges
        return edges[0][1] * edges[-1][1]

    shares = (form[partner] / form[gate] for form in totals if partner in form)
    return [-share * scale(partner) / scale(gate) for share in shares]


def _related_values(network: Network, key: int) -> list[int]:
    """The value, its terms, and the sums that share one with it."""
    atoms = network.forms[key].keys()
    return [x for x, form in network.forms.items() if not atoms.isdisjoint(form)] + [key]
