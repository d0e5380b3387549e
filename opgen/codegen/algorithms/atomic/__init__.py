"""Scalar multiplication in atomic blocks: one loop body, driven by a table of register indices."""

from opgen.codegen.algorithms.algorithm import Algorithm, Built, Options
from opgen.codegen.lowering.context import Context

_SMALLEST_ORDER = 5


def _build(context: Context, options: Options) -> Built:
    # Z3 is slow to load, and no other algorithm needs it.
    from opgen.codegen.algorithms.atomic.machine import build

    return build(context, options.plan or None)


ALGORITHMS = [
    Algorithm(
        name="atomic",
        summary="Atomic blocks: the same sequence of field operations for every scalar",
        source="Chuengsatiansup 2013, chapter 5",
        constant_time=False,
        build=_build,
        unmet=lambda curve: (
            None if curve.order >= _SMALLEST_ORDER else "a subgroup of order 5 or more"
        ),
        options=("plan",),
    )
]
