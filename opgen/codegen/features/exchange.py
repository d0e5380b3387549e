"""Key exchange: Diffie and Hellman's, with the cofactor, and the function of RFC 7748."""

from collections.abc import Callable
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.codegen.algorithms.algorithm import Built, Options
from opgen.codegen.algorithms.ladder import ladder_job, load_ladder
from opgen.codegen.algorithms.shapes import montgomery_coefficient
from opgen.codegen.features.feature import Exports, Feature
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.lowering.whole_curve import points_of_any_order
from opgen.errors import InputError

_XDH = Path(__file__).with_name("xdh.low")
_LARGEST_XDH_COFACTOR = 128


def has_xdh(curve: Curve) -> bool:
    """RFC 7748 clears the cofactor by clearing bits."""
    h = curve.cofactor
    fits = h.bit_count() == 1 and h <= _LARGEST_XDH_COFACTOR
    return montgomery_coefficient(curve) is not None and curve.field.m == 1 and fits


def _xdh(context: Context) -> object:
    step = context.selector.get(ladder_job(context)).formula
    x, *others = step.inputs[0].variables
    if not set(others).isdisjoint(step.program.use_counts()):
        cause = f"the ladder step `{step.name}` reads more of the difference than `{x}`"
        raise InputError(cause, "leave it out, or leave out `xdh` with `--only`", step.location)
    bits = context.curve.field.p.bit_length()
    return context.load(_XDH, L=load_ladder(context, bits), BITS=bits).xdh


def _build(context: Context, options: Options, multiplication: Callable[[], Built]) -> Exports:
    whole = points_of_any_order(context) if context.curve.cofactor > 1 else None
    module = context.load(
        Path(__file__).with_suffix(".low"),
        E=encoding_of(context),
        H=whole or context.points(),
        IS_WHOLE=bool(whole),
        multiply=multiplication().multiply,
    )
    exports = {"ecdh": module.ecdh, "ecdh_cofactor": module.ecdh_cofactor}
    return exports | ({"xdh": _xdh(context)} if has_xdh(context.curve) else {})


FEATURES = [Feature("ecdh", ("ecdh", "ecdh_cofactor", "xdh"), _build)]
