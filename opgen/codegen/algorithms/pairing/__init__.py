"""The eta_T and modified Tate pairings on y^2 = x^3 - x + b over GF(3^m), for `--pairing`."""

from functools import partial
from math import gcd
from pathlib import Path
from typing import Any

from opgen.algebra.curve import Curve
from opgen.algebra.pairing import Pairing
from opgen.codegen.algorithms.pairing.jobs import formulas_for, jobs, tower
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.errors import InputError
from opgen.ir.formula import Formula

_TYPED = ("eta_t", "eta_t_with_roots", "tate", "final_exponentiation")


def unmet(curve: Curve) -> str | None:
    """The condition that a curve fails, as the end of "it needs ..."."""
    field = curve.field
    if field.p != 3:
        return f"a field of characteristic 3, not {field}"
    if not curve.is_supersingular:
        return "a supersingular curve, and this one is ordinary"
    if gcd(field.m, 6) != 1:
        return f"a field GF(3^m) with m prime to 6, not {field}"
    if curve.weierstrass not in [tuple(map(field.integer, (0, 0, 0, -1, b))) for b in (1, -1)]:
        return "the equation y^2 = x^3 - x + b with b = 1 or b = -1"
    return None


def require(curve: Curve) -> None:
    if need := unmet(curve):
        cause = f"`--pairing` does not apply to {curve.name}: it needs {need}"
        raise InputError(cause, "leave it out, or choose a curve such as ss97")


def reference(curve: Curve) -> Pairing:
    """The pairings from their definitions, to test generated code against."""
    return Pairing(curve, tower())


def exports(context: Context) -> dict[str, object]:
    """The public functions, for a curve that meets the conditions."""
    curve = context.curve
    assert curve.weierstrass
    b = 1 if curve.weierstrass[-1] == 1 else -1
    epsilon = 1 if curve.field.m % 6 == 1 else -1
    signs = {"b": curve.field.integer(b), "e": curve.field.integer(epsilon * b)}

    def formula(job: Formula) -> Any:
        candidates = partial(formulas_for, job, context.selector.inputs)
        return context.functions.of(
            context.selector.cheapest(f"pairing {job.name}", candidates, signs)
        )

    module = context.load(
        Path(__file__).with_name("pairing.low"),
        prefix="pairing_",
        Value=context.structs.of(tower(), "PairingValue"),
        encoding=encoding_of(context),
        m=curve.field.m,
        b=b,
        epsilon=epsilon,
        **{job.name: formula(job) for job in jobs()},
    )
    functions = {name: getattr(module, name) for name in (*_TYPED, "eta_t_bytes", "tate_bytes")}
    return functions | {"pairing_encode": module.encode}
