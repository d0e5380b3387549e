"""Avanzi and Heuberger's multiplications, over the digits zeta^unit * phi^f * psi^g."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from pathlib import Path

from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.algorithms.frobenius.roles import one_plus_mu_tau_role, tau_role
from opgen.codegen.algorithms.frobenius.tau import (
    best_window,
    load_tau,
    ring_of,
    supersingular_unmet,
)
from opgen.codegen.algorithms.methods import (
    Method,
    cheapest,
    normalising_price,
    settings,
)
from opgen.codegen.algorithms.recoding.frobenius import Number
from opgen.codegen.algorithms.recoding.normal_basis import normal_basis
from opgen.codegen.algorithms.recoding.tau_digits import (
    MINUS_TWO,
    exponent_bound,
    factored_digits,
    one_plus_mu_tau,
)
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.jobs import Operation
from opgen.codegen.selection.workload import Workload
from opgen.low import Module
from opgen.words import count_of

_WIDTHS = range(2, 8)  # wider digits outgrow a word
_UNASKED_WIDTHS = _WIDTHS[1:]  # at width 2 there is nothing to factor: that is `tau-naf`


@dataclass(frozen=True)
class _Generator:
    value: Number
    name: str
    price: float


def _generators(context: Context, G: Module) -> list[_Generator]:
    other = one_plus_mu_tau(ring_of(context))
    return [
        _Generator(MINUS_TWO, "-2", context.price("double", G)),
        _Generator(other, "1 + mu*tau", context.price(one_plus_mu_tau_role(context.curve), G)),
    ]


def _method(
    context: Context,
    G: Module,
    has_table: bool,
    converts: bool,
    width: int,
    phi: _Generator,
    psi: _Generator,
) -> Method:
    ring, weights = ring_of(context), context.selector.cost_model
    phi_powers, psi_powers = (exponent_bound(x.value, width) for x in (phi, psi))
    points = phi_powers if has_table else 1

    def load() -> object:
        module = load_tau(
            context,
            "sqrt_memory" if has_table else "low_memory",
            factored_digits(ring, width, phi.value, psi.value),
            Path(__file__).with_suffix(".low"),
            G=G,
            T=context.points("affine"),
            PHI_IS_MINUS_TWO=phi.value == MINUS_TWO,
            ONE_PLUS_MU_TAU=one_plus_mu_tau_role(context.curve),
            PHI_POWERS=phi_powers,
            PSI_POWERS=psi_powers,
            BASES=normal_basis(context.curve.field) if converts else None,
        )
        return module.sqrt_memory_vartime if has_table else module.low_memory_vartime

    passes, digits = phi_powers * psi_powers // points, ring.m / (width + 0.5)
    price = max(digits - passes, 0) * context.price("mixed-add", G)
    price += (passes - 1) * context.price("add", G) + normalising_price(context, G, points)
    price += (phi_powers - 1) * phi.price + phi_powers // points * (psi_powers - 1) * psi.price
    if converts:
        price += (digits + points) * 2 * ring.m * weights["A"]
    else:
        price += passes * ring.m * context.price(tau_role(context.curve), G)
    summary = (
        f"factored tau-adic digits of width {width}, with phi = {phi.name} and psi = {psi.name}"
    )
    if converts:
        summary += ", through a normal basis"
    summary += f" ({count_of(points, 'point')})"
    return Method(summary, price, points, G, load)


def _build(has_table: bool, context: Context, options: Options) -> Built:
    """Unless told otherwise, it stores fewer points than `tau-window`: that is what it is for."""
    widths = _UNASKED_WIDTHS if options.window is None else _WIDTHS
    if has_table and options.window is None and options.max_points is None:
        options = replace(options, max_points=max(best_window(context, options).points - 1, 1))

    def methods() -> Iterator[Method]:
        converts = options.basis_conversion
        counts: dict[Operation, float] = {
            tau_role(context.curve): 0 if converts else 2,
            "mixed-add": 0.25,
            one_plus_mu_tau_role(context.curve): 0.02,
        }
        G = context.points(Workload("factored digits", counts))
        for width in settings("--window", options.window, widths):
            for phi, psi in permutations(_generators(context, G)):
                yield _method(context, G, has_table, converts, width, phi, psi)

    return cheapest(methods(), options).built(context)


ALGORITHMS = [
    Algorithm(
        name="tau-low-memory",
        summary="Three nested Horner schemes over factored digits, with no table",
        source="Avanzi and Heuberger, Algorithms 1 and 2",
        constant_time=False,
        build=partial(_build, False),
        unmet=supersingular_unmet,
        options=("window", "max_points", "basis_conversion"),
    ),
    Algorithm(
        name="tau-sqrt-memory",
        summary="Two nested Horner schemes over factored digits, with a small table",
        source="Avanzi and Heuberger, Algorithms 3 and 4",
        constant_time=False,
        build=partial(_build, True),
        unmet=supersingular_unmet,
        options=("window", "max_points", "basis_conversion"),
    ),
]
