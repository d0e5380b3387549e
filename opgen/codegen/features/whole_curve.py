"""Points of any order and their square roots, as EdDSA and hashing to a curve need them."""

from collections.abc import Callable
from pathlib import Path

from opgen.algebra.encoding import has_compression
from opgen.codegen.algorithms.algorithm import Built, Options
from opgen.codegen.algorithms.shapes import is_edwards
from opgen.codegen.features.feature import Exports, Feature
from opgen.codegen.features.mul_add import load_interleaved
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.encoding import encoding_of
from opgen.codegen.lowering.whole_curve import points_of_any_order
from opgen.errors import InputError
from opgen.low import Module

_SOURCE = Path(__file__).with_suffix(".low")
_EDWARDS = _SOURCE.with_name("edwards.low")
_ROOTS = _SOURCE.with_name("roots.low")


def _edwards(context: Context, options: Options, multiplication: Callable[[], Built]) -> Exports:
    module = context.load(_EDWARDS, E=encoding_of(context))
    return {name: getattr(module, name) for name in _COMPRESSION}


def _whole_curve(
    context: Context, options: Options, multiplication: Callable[[], Built]
) -> Exports:
    curve, E = context.curve, encoding_of(context)
    if not (H := points_of_any_order(context)):
        cause = f"no formulas are proved to add all points of {curve.name}"
        raise InputError(cause, "leave out `whole-curve`, or give complete formulas as an INPUT")

    def load(_: Context) -> Module:
        joint = load_interleaved(context, options, H, 256**context.scalars.BYTES).sum_vartime
        return context.load(_SOURCE, H=H, joint=joint)

    module = context.shared(load, _SOURCE)  # it uses no wide elements
    exports = {"decode_any": E.decode_any, "mul_add_any_vartime": module.mul_add_any_vartime}
    if is_edwards(curve):
        return exports | {"decompress_any": context.load(_EDWARDS, E=E).decompress_any}
    return exports | ({"decompress_any": E.decompress_any} if has_compression(curve) else {})


def _roots(context: Context, options: Options, multiplication: Callable[[], Built]) -> Exports:
    return {"fe_sqrt_checked": context.load(_ROOTS).fe_sqrt_checked}


_COMPRESSION = ("compress", "decompress")
FEATURES = [
    Feature(
        "edwards",
        _COMPRESSION,
        _edwards,
        lambda curve: None if is_edwards(curve) else "an Edwards curve over a prime field",
        is_multiplication=False,
    ),
    Feature(
        "whole-curve",
        ("decode_any", "decompress_any", "mul_add_any_vartime"),
        _whole_curve,
        has_table=True,
    ),
    Feature("sqrt", ("fe_sqrt_checked",), _roots, is_multiplication=False),
]
