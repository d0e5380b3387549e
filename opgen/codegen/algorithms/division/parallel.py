"""Negre and Robert's splits for two threads: k = high + low/base^n, for a split n.

One thread multiplies by `high` as usual, while the other halves or thirds its way through `low`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from jinja2 import Template

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.division.division import Division
from opgen.codegen.algorithms.division.halving import (
    halving_unmet,
    montgomery_halving,
    regular_halving,
)
from opgen.codegen.algorithms.division.thirding import thirding_unmet
from opgen.codegen.algorithms.ladder import ladder_job, load_ladder
from opgen.codegen.algorithms.methods import Method, cheapest, load_method, settings
from opgen.codegen.algorithms.recoding.windows import digit_count
from opgen.codegen.algorithms.windows.sliding import horner_methods, windows
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.selection.jobs import Job
from opgen.errors import InputError
from opgen.ir.roles import RECOVER

_SOURCE = Path(__file__).with_suffix(".low")
_LADDER = Path(__file__).with_name("short_ladder.low")
_TWO_LANES = 0.6  # the share of its price that a ladder step takes on the fastest path
_PARTNERS = {"double": 2, "triple": 3}

Halves = tuple[list[Method], list[Method]]  # the candidates for `high`, and for `low`


def _halving(context: Context, options: Options, bound: int, split: int) -> Halves:
    G, shapes = context.points(), windows(2, options)
    high = [method for w in shapes for method in horner_methods(context, G, w, bound)]
    halving = Division(context, 2)
    return high, [halving.and_add(window, split) for window in shapes]


def _ladder(context: Context, bound: int) -> Method:
    """It spares its inversion if y can be recovered in the coordinates of the join."""
    selector, bits, step = context.selector, bound.bit_length(), ladder_job(context)
    G = context.points()
    if not selector.has(Job(RECOVER, step.inputs, G.space)):
        G = context.points("affine")

    def load() -> object:
        ladder = load_ladder(context, bits)
        # Hosts of the first release may call this one.
        context.functions.of(selector.get(Job(RECOVER, step.inputs, selector.affine)))
        return load_method(context, "ladder_", _LADDER, G=G, climb=ladder.climb).short_multiple

    price = bits * _TWO_LANES * selector.price(step)
    price += selector.price(Job(RECOVER, step.inputs, G.space))
    return Method("a Montgomery ladder", price, 2, G, load, constant_time=True)


def _ladders(context: Context, options: Options, bound: int, split: int) -> Halves:
    return [_ladder(context, bound)], [montgomery_halving(context, split)]


def _regular(context: Context, options: Options, bound: int, split: int) -> Halves:
    return [_ladder(context, bound)], [regular_halving(context, split)]


def _regular_unmet(curve: Curve) -> str | None:
    return halving_unmet(curve) or (None if curve.order > 4 else "an order above 4")


def _thirding(context: Context, options: Options, bound: int, split: int) -> Halves:
    if options.partner not in ("", *_PARTNERS):
        raise InputError(f"`{options.partner}` is no partner", "choose `double` or `triple`")
    bases = [base for name, base in _PARTNERS.items() if options.partner in ("", name)]
    if options.window == 1 and not options.partner:
        bases = [3]
    shapes = (window for base in bases for window in windows(base, options))
    high = [m for w in shapes for m in horner_methods(context, context.points(), w, bound)]
    thirding = Division(context, 3)
    return high, [thirding.and_add(window, split) for window in windows(3, options)]


@dataclass(frozen=True)
class _Pair:
    high: Method
    low: Method
    split: int

    @property
    def price(self) -> float:
        """That of the slower half. The quicker one breaks ties."""
        quicker, slower = sorted([self.high.price, self.low.price])
        return slower + quicker / 1000

    @property
    def points(self) -> int:
        return self.high.points + self.low.points

    @property
    def summary(self) -> str:
        return f"{self.high.summary} beside {self.low.summary}, split at {self.split}"


@dataclass(frozen=True)
class _Parallel:
    name: str
    base: int
    halves: Callable[[Context, Options, int, int], Halves]  # of the bound on `high`, and the split
    spare_digits: int = 1  # those of the order that the split must leave

    def choose(self, context: Context, options: Options) -> _Pair:
        def best(split: int) -> _Pair:
            bound = context.curve.order // self.base**split + 1
            halves = product(*self.halves(context, options, bound, split))
            return cheapest((_Pair(high, low, split) for high, low in halves), options)

        longest = max(digit_count(context.curve.order, self.base) - self.spare_digits, 1)
        splits = settings("--split", options.split, range(1, longest + 1))
        # The price falls while `high` is the slower half, and then rises.
        while len(splits) > 1:
            middle = len(splits) // 2
            is_falling = best(splits[middle]).price < best(splits[middle - 1]).price
            splits = splits[middle:] if is_falling else splits[:middle]
        return best(splits[0])

    def build(self, context: Context, options: Options) -> Built:
        pair, stem = self.choose(context, options), self.name.replace("-", "_")
        high, low = pair.high, pair.low
        job = "".join(map(str.capitalize, self.name.split("-"))) + "Job"
        module = load_method(
            context,
            f"{stem}_",
            _SOURCE,
            G=context.points(),
            E=encoding_of(context),
            JOB=job,
            HIGH=high.G,
            LOW=low.G,
            DIVISOR=low.divisor,
            OFFSET=low.offset,
            high_product=high.load(),
            low_product=low.load(),
        )
        suffix = "" if low.constant_time else "_vartime"
        steps = ("split", f"high{suffix}", f"low{suffix}", "join")
        exports = {f"{stem}_{step}": getattr(module, step) for step in steps}
        names = {"stem": stem, "suffix": suffix, "job": job, "point": context.points().Point.name}
        appendix = {k: _worker(k, names) for k in ("h", "c", "rs")} if options.threads else {}
        multiply = getattr(module, f"in_turn{suffix}")
        return Built(multiply, pair.summary, exports, appendix)


def _worker(suffix: str, names: dict[str, str]) -> str:
    template: Template = Template(_SOURCE.with_name(f"worker.{suffix}.j2").read_text("utf-8"))
    return template.render(names)


ALGORITHMS = [
    Algorithm(
        name="parallel-halve",
        summary="Double-and-add beside halve-and-add, for two threads",
        source="Taverne and others, as in Negre and Robert, section 2",
        constant_time=False,
        build=_Parallel("parallel-halve", 2, _halving).build,
        unmet=halving_unmet,
        options=("window", "max_points", "split", "threads"),
    ),
    Algorithm(
        name="parallel-montgomery",
        summary="The Montgomery ladder beside a ladder of halvings, for two threads",
        source="Negre and Robert, section 3.2",
        constant_time=True,
        build=_Parallel("parallel-montgomery", 2, _ladders).build,
        unmet=halving_unmet,
        options=("split", "threads"),
    ),
    Algorithm(
        name="parallel-regular",
        summary="The Montgomery ladder beside regular halvings of a public P, for two threads",
        source="after Negre and Robert, section 3.2, with no inversion in the loop",
        constant_time=True,
        build=_Parallel("parallel-regular", 2, _regular, spare_digits=2).build,
        unmet=_regular_unmet,
        options=("split", "threads"),
        reveals_point=True,
    ),
    Algorithm(
        name="parallel-third",
        summary="Double-and-add or triple-and-add beside third-and-add, for two threads",
        source="Negre and Robert, section 5.3",
        constant_time=False,
        build=_Parallel("parallel-third", 3, _thirding).build,
        unmet=thirding_unmet,
        options=("window", "max_points", "split", "partner", "threads"),
    ),
]
