"""Turns a plan into calls of the wide kernels: spread over the lanes, or once in every lane."""

from collections.abc import Mapping, Sequence
from functools import cache

from opgen.codegen.spread.plan import Atom, Form, Plan, atoms
from opgen.kernels.wide import Wide
from opgen.kernels.wide.sums import Sum, Term
from opgen.low import Struct, Value, let

Place = tuple[Value, int]  # a wide value, and one of its lanes


def over_lanes(W: Wide, plan: Plan, given: Mapping[Atom, Place]) -> Value:
    """One evaluation, a round of products at a time. Output i ends in lane i of a `Loose`."""
    plan.move_multiples_inwards()
    places = dict(given)
    for number, products in enumerate(plan.rounds(), start=1):
        lanes = _lanes_of(plan, products, W.count)
        pairs = [plan.products[lanes[i]] if i in lanes else (None, None) for i in range(W.count)]
        left, right = zip(*pairs, strict=True)
        factors = [
            _sum(W, plan, x, [places] * W.count, W.Factor) for x in dict.fromkeys([left, right])
        ]
        result = let(
            f"round {number}", (W.module.mul if left != right else W.module.square)(*factors)
        )
        places |= {product: (result, lane) for lane, product in lanes.items()}
    unused = [None] * (W.count - len(plan.outputs))
    return _sum(W, plan, [*plan.outputs, *unused], [places] * W.count, W.Loose)


def in_every_lane(W: Wide, plan: Plan, given: Mapping[Atom, Value]) -> list[Value]:
    """Eight evaluations, a product at a time. The outputs are tight."""
    values = dict(given)

    @cache
    def total(form: Form, to: Struct) -> Value:
        places = [{x: (values[x], lane) for x in atoms(form)} for lane in range(W.count)]
        return _sum(W, plan, [form] * W.count, places, to)

    for product, pair in plan.products.items():
        values[product] = W.product(*(total(form, W.Factor) for form in dict.fromkeys(pair)))
    return [total(form, W.Element) for form in plan.outputs]


def _lanes_of(plan: Plan, products: Sequence[int], count: int) -> dict[int, int]:
    """A product goes where an output wants it, if that lane is free."""
    lanes: dict[int, int] = {}
    for lane, form in enumerate(plan.outputs):
        wanted = (x for x in products if x in atoms(form) and x not in lanes.values())
        if (product := next(wanted, None)) is not None:
            lanes[lane] = product
    free = (lane for lane in range(count) if lane not in lanes)
    return lanes | dict(zip(free, (x for x in products if x not in lanes.values()), strict=False))


def _sum(
    W: Wide,
    plan: Plan,
    forms: Sequence[Form | None],
    places: Sequence[Mapping[Atom, Place]],
    to: Struct,
) -> Value:
    """`forms` and `places` are by lane."""
    sources: dict[int, Value] = {}

    def term(place: Place, multiple: int, is_large: bool) -> Term:
        value, lane = place
        sources.setdefault(id(value), value)
        return Term(list(sources).index(id(value)), lane, multiple, is_large)

    lanes = tuple(
        None
        if form is None
        else tuple(term(at[x.atom], k, x.is_large) for x, k in form if x.atom is not None)
        for form, at in zip(forms, places, strict=True)
    )
    constants = (sum(k for part, k in form or () if part.atom is None) for form in forms)
    stored = tuple(constant * W.layout.scale % W.layout.p for constant in constants)
    return W.sum(Sum(lanes, stored, plan.large), list(sources.values()), to)
