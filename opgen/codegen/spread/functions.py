"""Chosen formulas as functions on wide elements, and whether those beat scalar code."""

from collections.abc import Sequence
from math import fsum

from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.selection.chosen import Chosen, Proved
from opgen.codegen.spread.emission import Place, in_every_lane, over_lanes
from opgen.codegen.spread.plan import Atom, Plan, is_polynomial
from opgen.kernels.wide import Wide
from opgen.low import Routine, Value, define
from opgen.low.lifting import Lifting
from opgen.low.timing import estimate
from opgen.low.tree import Function
from opgen.low.types import part_types
from opgen.words import count_of

_MARGIN = 1.25  # for the loads, stores and spills that an estimate leaves out


def plan_of(context: Context, W: Wide, chosen: Chosen, carried: str | None = None) -> Plan:
    return Plan(W.layout, Lowering(context.F, chosen.formula.program, chosen.constants), carried)


def spread_function(
    W: Wide, chosen: Chosen, plan: Plan, operands: Sequence[Sequence[str]], inline: bool
) -> Routine:
    """Each operand is a wide element with these inputs of the plan in its lanes."""

    def body(*arguments: Value) -> Value:
        pairs = zip(arguments, operands, strict=True)
        given: dict[Atom, Place] = {x: (at, i) for at, names in pairs for i, x in enumerate(names)}
        return over_lanes(W, plan, given)

    name, rounds = chosen.formula.name, len(plan.rounds())
    doc = f"The proved formula `{name}`, in {count_of(rounds, 'round')} of products."
    parameters = {f"P{i + 1}": W.Loose for i in range(len(operands))}
    return define(
        f"spread_{name}".replace("vartime", "vt"), parameters, body, doc=doc, inline=inline
    )


def lifted_formula(
    context: Context, W: Wide, chosen: Proved, function: Function, lifting: Lifting
) -> Routine | None:
    """Its function on eight points, with no sum reduced before it has to be. It must not divide."""
    lowering, results = (
        Lowering(context.F, chosen.formula.program, chosen.constants),
        function.results,
    )
    types = [*(parameter.type for parameter in function.parameters), *results]
    if not is_polynomial(lowering) or any({*part_types(of)} != {context.F.Element} for of in types):
        return None

    def body(*points: Value) -> list[Value]:
        pairs = zip(chosen.formula.inputs, points, strict=True)
        given: dict[Atom, Value] = {
            x: v for port, P in pairs for x, v in zip(port.variables, P, strict=True)
        }
        outputs = iter(in_every_lane(W, Plan(W.layout, lowering), given))
        return [lifting.type(of)(*(next(outputs) for _ in part_types(of))) for of in results]

    parameters = {parameter.name: lifting.type(parameter.type) for parameter in function.parameters}
    return define(f"{function.name[:28]}_x{W.count}", parameters, body, doc=function.doc)


def is_faster(W: Wide, work: Sequence[tuple[float, Routine]], scalar_price: float) -> bool:
    """Whether so many calls of each take less time than scalar code of this price, in products."""
    cycles = fsum(count * estimate(routine.function).cycles for count, routine in work)
    return round(_MARGIN * cycles) < round(scalar_price * W.scalar_cycles)
