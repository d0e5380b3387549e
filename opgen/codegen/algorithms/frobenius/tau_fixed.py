"""Regular windows in base tau, with masked look-ups: constant time on a Koblitz curve.

Where a path has lanes, each lane sums one block of the digits, and Frobenius powers join them.
"""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.frobenius.roles import tau_role, zeta_role
from opgen.codegen.algorithms.frobenius.tau import koblitz_unmet, ring_of
from opgen.codegen.algorithms.methods import (
    Method,
    cheapest,
    load_method,
    scalar_integers,
    settings,
    table_forms,
)
from opgen.codegen.algorithms.recoding.tau_regular import WIDTHS, RegularDigits, regular_digits
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.each_lane import EachLane, each_lane
from opgen.codegen.selection.jobs import Operation
from opgen.codegen.selection.workload import Workload
from opgen.kernels.integers import ceil_div
from opgen.low import Module
from opgen.words import count_of

_SOURCE = Path(__file__).with_suffix(".low")
_IN_LANES = Path(__file__).with_name("tau_fixed_in_lanes.low")
_WIDEST_UNASKED = {2: 5, 3: 4}  # a larger table costs more stack than it saves time


@dataclass(frozen=True)
class Plan:
    """Each of the `blocks` has `length` digits."""

    digits: RegularDigits
    order: int
    blocks: int = 1

    @property
    def length(self) -> int:
        return ceil_div(len(self.digits.remainders), self.blocks)

    def may_vanish(self, bound: Fraction) -> bool:
        """Whether a non-zero number so large may kill a point: then n divides its norm."""
        return bound**2 >= self.order

    def careful(self, stride: int) -> int:
        """How many of the lowest sums of `stride` digits may meet P = ±Q or the neutral element."""
        addend, count = self.digits.sum_of(stride), self.blocks * self.length
        bounds = (self.digits.left_before(i) + 2 * addend for i in range(0, count, stride))
        return sum(map(self.may_vanish, bounds))


def _price(context: Context, plan: Plan, G: Module, addition: float) -> float:
    """Of the digits, and of joining the blocks."""
    digits, lanes = plan.digits, context.F.lanes
    taus = digits.step * context.price(tau_role(context.curve), G)
    lookup = digits.entries * len(G.space.variables) * context.selector.cost_model["A"] / 4
    total = (plan.length - 1) * (taus + addition + lookup)
    if lanes and plan.blocks > 1:
        total = total * lanes.PERCENT / 100 + (plan.blocks - 1) * 2 * context.price("add", G)
        total += (plan.blocks - 1) * plan.length * taus / 2
    return total


def _fits_lanes(context: Context, each: EachLane, plan: Plan, G: Module, T: Module) -> bool:
    curve, digits = context.curve, plan.digits
    if plan.may_vanish(digits.sum_of(plan.length) + 2 * digits.largest):
        return False
    units: list[Operation] = ["negate", *([zeta_role(curve)] if curve.field.p == 3 else [])]
    return (
        all(int(x) < curve.field.p for x in G.formulas.constants.values())
        and each.can("add", G.space, T.space)
        and each.can(tau_role(curve), G.space)
        and (T is G or each.can("convert", T.space, to=G.space))
        and all(each.can(role, T.space) for role in units)
    )


def _load(context: Context, plan: Plan, G: Module, T: Module, addition: float) -> object:
    curve, digits, each = context.curve, plan.digits, each_lane(context, G)
    if each and _fits_lanes(context, each, in_lanes := replace(plan, blocks=each.count), G, T):
        plan = min(plan, in_lanes, key=lambda x: _price(context, x, G, addition))
    parameters = {"each": each} if plan.blocks > 1 else {}
    module = load_method(
        context,
        "tau_fixed_",
        _IN_LANES if parameters else _SOURCE,
        G=G,
        T=T,
        X=digits.recoder(scalar_integers(context), plan.blocks * plan.length),
        TAU=tau_role(curve),
        ZETA=zeta_role(curve) if curve.field.p == 3 else None,
        plan=plan,
        recipes=list(map(astuple, digits.recipes)),
        **parameters,
    )
    return module.in_blocks if parameters else module.windows


def _methods(context: Context, G: Module, width: int) -> Iterator[Method]:
    """Priced without lanes, so that every path has the same table."""
    digits = regular_digits(ring_of(context), width)
    plan, count = Plan(digits, context.curve.order), digits.entries
    summary = f"regular tau-adic windows of width {width}, with masked look-ups in a table of "
    table = sum(x.shift for x in digits.recipes) * context.price(tau_role(context.curve), G)
    table += (count - 1) * context.price("add", G)
    for T, conversion, addition in table_forms(context, G, count):
        price = table + conversion + _price(context, plan, G, addition)
        load = partial(_load, context, plan, G, T, addition)
        yield Method(summary + count_of(count, "point"), price, count, G, load, constant_time=True)


def best_method(context: Context, options: Options) -> Method:
    p = context.curve.field.p
    widths = settings("--window", options.window, WIDTHS[p], _WIDEST_UNASKED[p])
    counts: dict[Operation, float] = {tau_role(context.curve): _WIDEST_UNASKED[p] - 1, "add": 1}
    G = context.points(Workload("tau-fixed-window", counts))
    return cheapest((method for w in widths for method in _methods(context, G, w)), options)


def _build(context: Context, options: Options) -> Built:
    return best_method(context, options).built(context)


ALGORITHMS = [
    Algorithm(
        name="tau-fixed-window",
        summary="Frobenius-and-add with regular windows and masked look-ups",
        source="Joye and Tunstall's regular recoding, in base tau",
        constant_time=True,
        build=_build,
        unmet=koblitz_unmet,
        options=("window", "max_points"),
    )
]
