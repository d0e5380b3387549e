"""The cost model for searching a formula, in general or for one curve."""

from dataclasses import replace

from opgen.algebra.curve import Curve
from opgen.ir.cost import LARGEST_SMALL_MULTIPLE, CostModel
from opgen.ir.formula import Formula
from opgen.kernels.runtime import FieldOptions, runtime_for

_WORD = 1 << 32
_SHORT_CONSTANT = 0.2  # the price of a product by one word


def cost_model(
    weights: str, formula: Formula, curve: Curve | None = None, lanes: int | None = None
) -> CostModel:
    return replace(_without_lanes(weights, formula, curve), lanes=lanes or 1)


def _without_lanes(weights: str, formula: Formula, curve: Curve | None) -> CostModel:
    """What `weights` leave open is priced as in the code generated for the curve's field."""
    if curve is None:
        return CostModel.parse(weights, formula.characteristic, constants=formula.constants.names)
    prices = dict(runtime_for(curve.field, FieldOptions()).weights)
    # If every parameter folds away, what is left under D is a fraction, which is never short.
    longest = max((min(int(x), int(-x)) for x in curve.parameters.values()), default=0)
    if LARGEST_SMALL_MULTIPLE < longest < _WORD:
        prices["D"] = _SHORT_CONSTANT
    base = ",".join(f"{kind}={price:.3g}" for kind, price in prices.items())
    return CostModel.parse(weights, formula.characteristic, base, formula.constants.names)
