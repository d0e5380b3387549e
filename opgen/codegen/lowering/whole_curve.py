"""Point functions that hold outside the subgroup of prime order too."""

from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.zeros import Family
from opgen.low import Module

_OPERATIONS = ("add", "mixed-add", "double", "negate", "from-affine", "to-affine")


def points_of_any_order(context: Context) -> Module | None:
    """The public coordinates or else the affine ones, if no formula of theirs fails anywhere."""
    candidates = (context.points(), context.points("affine"))
    return next((points for points in candidates if holds_everywhere(context, points)), None)


def holds_everywhere(context: Context, points: Module) -> bool:
    # The double of a point of order 2 is neutral. At infinity, a zero denominator stands for that.
    is_at_infinity = context.curve.group.neutral is None
    operations = ("add", "double", "negate") if points.IS_AFFINE else _OPERATIONS
    for operation in operations:
        families = points.formulas.chosen(operation).exceptions.families
        is_harmless = operation == "double" and is_at_infinity
        if Family.OUTSIDE in families or (Family.ORDER_TWO in families and not is_harmless):
            return False
    return True
