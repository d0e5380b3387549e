"""(2,3) double-base chains, after chapter 4 of Chuengsatiansup's thesis.

Between two additions lies a run of doublings and triplings. A run may use other coordinates than
the additions do, which carry a value from one step to the next. It may use formulas that fuse
steps, and it ends with whichever step gains most from carrying nothing further.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.methods import Method, load_method, scalar_integers, settings
from opgen.codegen.algorithms.recoding.chains import Chains
from opgen.codegen.algorithms.recoding.windows import digit_count
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.coordinates import is_projective
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.selector import Selector
from opgen.ir.model import Coordinates
from opgen.ir.roles import CONVERT, TRIPLE, Role, multiple_by

Step = tuple[int, int]  # doublings and triplings
_DOUBLING, _TRIPLING = (1, 0), (0, 1)
_FUSED = [step for step in product(range(5), range(3)) if sum(step) > 1]
_TYPICAL_RUNS = [(3, 0), (2, 2), (4, 1), (0, 2)]
_SAMPLES = 8


def _role(step: Step) -> Role:
    return multiple_by(2 ** step[0] * 3 ** step[1])


@dataclass(frozen=True)
class Runs:
    """How to double and triple a point of `home`. `price_of` is None for a job with no formula."""

    home: Coordinates
    inner: Coordinates
    price_of: Callable[[Job], float | None]

    def _price(self, role: Role, source: Coordinates, target: Coordinates) -> float:
        price = self.price_of(Job(role, (source,), target))
        return float("inf") if price is None else price

    @cached_property
    def steps(self) -> dict[Step, float]:
        """Those inside a run, with the fused ones that save most first."""
        prices = {s: self._price(_role(s), self.inner, self.inner) for s in (_DOUBLING, _TRIPLING)}

        def saving(step: Step) -> float:
            apart = step[0] * prices[_DOUBLING] + step[1] * prices[_TRIPLING]
            together = self._price(_role(step), self.inner, self.inner)
            return (apart - together) / apart if together < apart else 0

        fused = sorted((step for step in _FUSED if saving(step) > 0), key=saving, reverse=True)
        return {step: self._price(_role(step), self.inner, self.inner) for step in fused} | prices

    @cached_property
    def endings(self) -> dict[Step, float]:
        """The steps that lead back to `home`, if a run leaves it; the better first."""
        if self.inner == self.home:
            return {}
        prices = {s: self._price(_role(s), self.inner, self.home) for s in (_DOUBLING, _TRIPLING)}
        return dict(sorted(prices.items(), key=lambda item: item[1] - self.steps[item[0]]))

    def price(self, doublings: int, triplings: int) -> float:
        total = 0.0
        for (a, b), price in self.endings.items():
            if a <= doublings and b <= triplings:
                total = self._price(CONVERT, self.home, self.inner) + price
                doublings, triplings = doublings - a, triplings - b
                break
        for (a, b), price in self.steps.items():
            while a <= doublings and b <= triplings:
                total, doublings, triplings = total + price, doublings - a, triplings - b
        return total


def _cheapest_coordinates(selector: Selector) -> str:
    """The names of the coordinates for additions and for runs, or nothing if no formula triples."""
    spaces = [x for x in selector.systems.values() if is_projective(x)]
    inners = [space for space in spaces if selector.estimate(selector.job("triple", space))]
    prices = {}
    for home, inner in product(spaces, inners):
        if home == inner or selector.estimate(Job(TRIPLE, (inner,), home)):
            runs, addition = Runs(home, inner, selector.estimate), selector.job("mixed-add", home)
            price = fmean(runs.price(*run) for run in _TYPICAL_RUNS)
            prices[f"{home.name} {inner.name}"] = price + (
                selector.estimate(addition) or float("inf")
            )
    return min(prices, key=prices.__getitem__, default="")


def _best_chains(order: int, options: Options, price: Callable[[int, int], float]) -> Chains:
    """`price` is that of a run and its addition."""
    possible = settings("--split", options.split, range(digit_count(order, 3)))
    scalars = [Random(seed).randrange(order) for seed in range(_SAMPLES)]
    candidates = [Chains(order, triplings) for triplings in possible[:: len(possible) // 16 + 1]]
    return min(
        candidates, key=lambda c: math.fsum(price(*run) for k in scalars for run in c.runs(k))
    )


def _build(context: Context, options: Options) -> Built:
    selector = context.selector
    names = selector.pins.decide(
        "coordinates for double-base", lambda: _cheapest_coordinates(selector)
    ).split()
    G = context.points(names[0]) if names else context.points()

    def price_of(wanted: Job) -> float | None:
        if wanted.role == TRIPLE and not names:
            return context.price("double", G) + context.price("add", G)
        return selector.price(wanted) if selector.has(wanted) else None

    runs = Runs(G.space, selector.coordinates(names[1]) if names else G.space, price_of)
    addition = context.price("mixed-add", G)
    chains = _best_chains(context.curve.order, options, lambda a, b: runs.price(a, b) + addition)
    module = load_method(
        context,
        "double_base_",
        Path(__file__).with_name("double_base.low"),
        G=G,
        Inner=context.structs.of(runs.inner),
        C=chains.recoder(scalar_integers(context)),
        steps=[(*step, _role(step)) for step in runs.steps],
        endings=[(*step, _role(step)) for step in runs.endings],
    )
    summary = (
        f"a (2,3) chain of at most {chains.doublings} doublings and {chains.triplings} triplings"
    )
    return Method(summary, 0, 1, G, lambda: module.product_vartime).built(context)


def _unmet(curve: Curve) -> str | None:
    if curve.field.p == 3:
        return "a characteristic other than 3, where `triple-and-add` takes its place"
    return None if curve.order > 3 else "an order above 3"


ALGORITHMS = [
    Algorithm(
        name="double-base",
        summary="A greedy (2,3) chain, over runs of doublings and triplings that share work",
        source="Chuengsatiansup 2013, Algorithm 3 and chapter 4",
        constant_time=False,
        build=_build,
        unmet=_unmet,
        options=("split",),
    )
]
