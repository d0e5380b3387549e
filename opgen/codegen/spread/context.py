"""The context of a path that adds wide elements to another."""

from opgen.codegen.lowering.context import Context
from opgen.kernels.wide import Wide, widths


class WideContext(Context):
    """It shares the other's types and functions, so only what uses wide elements is built anew."""

    def __init__(self, other: Context) -> None:
        vars(self).update(vars(other))
        self.wide, self.half_wide = widths(other.F)


def wide_of(context: Context) -> Wide | None:
    return context.wide if isinstance(context, WideContext) else None
