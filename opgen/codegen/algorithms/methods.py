"""One setting of a scalar multiplication with its price, and the choice among settings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

from opgen.codegen.algorithms.algorithm import Built, Options
from opgen.codegen.algorithms.recoding.integers import integers
from opgen.codegen.lowering.context import Context
from opgen.errors import InputError
from opgen.low import Module
from opgen.words import count_of

_SOURCE = Path(__file__).with_suffix(".low")


@dataclass(frozen=True)
class Method:
    """`load()` gives a function from an integer k and an affine P to k*P/divisor, as a `G.Point`.

    `points` is the size of its table, and `price` its expected cost in products.
    """

    summary: str
    price: float
    points: int
    G: Module
    load: Callable[[], Any]
    divisor: int = 1
    constant_time: bool = False
    offset: int = 0  # for a half of a parallel algorithm: what it adds to k, modulo n

    def built(self, context: Context) -> Built:
        module = load_method(
            context, "", _SOURCE, G=self.G, product=self.load(), DIVISOR=self.divisor
        )
        multiply = module.multiply if self.constant_time else module.multiply_vartime
        return Built(multiply, self.summary)


def scalar_integers(context: Context) -> Module:
    return integers(context.curve.order.bit_length())


def load_method(context: Context, prefix: str, source: Path, **parameters: object) -> Module:
    """A file that may also declare Z and Integer."""
    Z = scalar_integers(context)
    return context.load(source, prefix=prefix, offered={"Z": Z, "Integer": Z.Integer}, **parameters)


def settings(flag: str, given: int | None, possible: range, usual: int | None = None) -> range:
    """The value of an option if it is given, and else the possible ones up to `usual`."""
    if given is None:
        return possible if usual is None else possible[: max(usual + 1 - possible.start, 1)]
    if given not in possible:
        cause = f"`{flag} {given}` does not suit this algorithm on this curve"
        raise InputError(cause, f"choose from {possible[0]} to {possible[-1]}")
    return range(given, given + 1)


class _Priced(Protocol):
    @property
    def price(self) -> float: ...

    @property
    def points(self) -> int: ...


_Choice = TypeVar("_Choice", bound=_Priced)


def cheapest(methods: Iterable[_Choice], options: Options) -> _Choice:
    candidates = list(methods)
    fitting = [
        m for m in candidates if options.max_points is None or m.points <= options.max_points
    ]
    if not fitting:
        least = min(method.points for method in candidates)
        cause = f"this algorithm, as set, stores at least {count_of(least, 'point')}"
        raise InputError(cause, f"raise `--max-points` to {least}, or choose a smaller table")
    return min(fitting, key=lambda method: method.price)


def normalising_price(context: Context, G: Module, count: int) -> float:
    """Of `stored` into affine coordinates."""
    inverse = context.selector.cost_model["I"]
    if count == 1 or G.IS_AFFINE:
        return 0
    return inverse + (count - 1) * (context.price("to-affine", G) - inverse + 3)


def table_forms(context: Context, G: Module, count: int) -> list[tuple[Module, float, float]]:
    """The coordinates T that a table may have, the price of getting it there, and of using it."""
    mixed = context.price("mixed-add", G)
    affine = (context.points("affine"), normalising_price(context, G, count), mixed)
    return [affine] if count == 1 else [affine, (G, 0, context.price("add", G))]
