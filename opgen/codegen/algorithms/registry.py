"""The algorithms of `--algorithm`."""

from functools import cache

from opgen.codegen.algorithms import atomic, double_base, ladder
from opgen.codegen.algorithms.algorithm import Algorithm, Options
from opgen.codegen.algorithms.division import halving, parallel, thirding
from opgen.codegen.algorithms.frobenius import cyclic_window, tau, tau_factored, tau_fixed
from opgen.codegen.algorithms.windows import fixed, glv, sliding
from opgen.errors import InputError, suggest

_MODULES = (
    *(fixed, glv, sliding, ladder, double_base, atomic),
    *(halving, thirding, parallel),
    *(tau, tau_fixed, tau_factored, cyclic_window),
)
_SHORTEST_FOR_FROBENIUS = 32  # bits of the order


@cache
def algorithms() -> dict[str, Algorithm]:
    listed = [algorithm for module in _MODULES for algorithm in module.ALGORITHMS]
    return {algorithm.name: algorithm for algorithm in sorted(listed, key=lambda a: a.name)}


def algorithm_named(name: str) -> Algorithm:
    if name not in algorithms():
        remedy = suggest(name, algorithms(), f"choose from {', '.join(algorithms())}")
        raise InputError(f"there is no algorithm `{name}`", remedy)
    return algorithms()[name]


def default_algorithm(options: Options) -> Algorithm:
    """A Frobenius map is nearly free, and pays for a table on all but tiny curves."""
    frobenius, curve = algorithm_named("tau-fixed-window"), options.curve
    is_set = options.is_small or options.window is not None or options.max_points is not None
    first = first_default(options)
    if (
        not is_set
        and first.name == "fixed-window"
        and curve.field.p > 3
        and ladder.is_cheaper(curve)
    ):
        return algorithm_named("ladder")
    if is_set or curve.order.bit_length() < _SHORTEST_FOR_FROBENIUS or frobenius.unmet(curve):
        return first
    return frobenius


def first_default(options: Options) -> Algorithm:
    """That of the first release. Its settings keep their meaning, and its formulas their names."""
    curve = options.curve
    special = algorithm_named("ladder" if curve.field.p == 2 or options.is_small else "glv")
    return algorithm_named("fixed-window") if special.unmet(curve) else special
