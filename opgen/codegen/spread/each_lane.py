"""Runs formulas on points that lie side by side in wide elements, with lazy reduction."""

from typing import Any

from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.each_lane import EachLane
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.spread.context import WideContext
from opgen.codegen.spread.emission import in_every_lane
from opgen.codegen.spread.functions import plan_of
from opgen.codegen.spread.plan import Atom
from opgen.kernels.wide import Wide
from opgen.low import Module, Struct, Value


class _EachWideLane(EachLane):
    _lanes: Wide

    def first(self, P: Value, to: Struct) -> Any:
        return to(*(self._lanes.unpack(x, 1)[0] for x in P))

    def _body(self, chosen: Chosen, result: Struct, *points: Value) -> Any:
        variables = (x for point in points for x in point)
        given: dict[Atom, Value] = dict(zip(chosen.formula.program.inputs, variables, strict=True))
        plan = plan_of(self._context, self._lanes, chosen)
        return result(*in_every_lane(self._lanes, plan, given))


def each_wide_lane(context: Context, G: Module) -> list[EachLane]:
    """One for each width, if the path has wide elements that can hold these points."""
    if not isinstance(context, WideContext) or G.IS_FLAGGED:
        return []
    return [_EachWideLane(context, W) for W in (context.wide, context.half_wide)]
