"""The routines that each multiplication gives its machine."""

from pathlib import Path
from typing import Any

from opgen.codegen.algorithms.ladder import ALGORITHMS, ladder_job
from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.chosen import constants_of
from opgen.codegen.selection.derived import differences
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.workload import Workload, best_coordinates
from opgen.codegen.small.machine import Machine
from opgen.codegen.small.values import Nodes
from opgen.ir.roles import CONVERT, NEGATE, RECOVER
from opgen.low import Module

SMALLEST_ORDER = 11  # below it, a chain meets exceptions before its last addition

_FOLDER = Path(__file__).parent
_EVERY_BIT = Workload("every bit", {"double": 1, "mixed-add": 1, "negate": 1})


def load_order_test(context: Context) -> Any:
    """n*P = O, on the machine that the default algorithm has anyway."""
    (ladder,) = ALGORITHMS
    if not ladder.unmet(context.curve):
        return context.shared(load_ladder).has_order_n
    chain = context.shared(load_chain)
    is_sound = context.curve.order >= SMALLEST_ORDER and len(chain.DENOMINATORS) == 1
    return chain.has_order_n if is_sound else None


def load_chain(context: Context) -> Module:
    selector, machine = context.selector, Machine(context)
    space = best_coordinates(selector, _EVERY_BIT)
    graph, P = machine.graph, machine.P

    def apply(operation: str, *points: Nodes) -> Nodes:
        return machine.apply(selector.job(operation, space), *points)

    R = graph.registers(len(space.variables))
    start, negative = apply("from-affine", P), apply("negate", R)
    program, constants = differences(space), constants_of(context.curve, space)
    assert program
    same, opposite = (graph.run(program, constants, [*x, *start]) for x in (R, negative))
    affine = apply("to-affine", R)
    denominators = list(dict.fromkeys(x for each in affine for x in each.denominators))
    compared = list(dict.fromkeys([*R, *same, *opposite, *denominators]))
    routines = {
        "start": start,
        "negate_if": graph.by_bit(negative, R),
        "double": apply("double", R),
        "add": apply("mixed-add", R, P),
        "compare": compared,
        "to_affine": affine,
    }
    return context.load(
        _FOLDER / "chain.low",
        prefix="chain_",
        M=machine.load("chain_", routines),
        GENERATOR=context.structs.generator,
        SAME=list(map(compared.index, same)),
        OPPOSITE=list(map(compared.index, opposite)),
        DENOMINATORS=list(map(compared.index, denominators)),
    )


def load_ladder(context: Context) -> Module:
    machine, step = Machine(context), ladder_job(context)
    graph, P, affine, line = machine.graph, machine.P, context.selector.affine, step.output
    R = graph.registers(4)
    R0, R1 = R[:2], R[2:]
    first = machine.apply(Job(CONVERT, (affine,), line), P)
    product = machine.apply(Job(RECOVER, step.inputs, affine), P, R0, R1)
    routines = {
        "start": [graph.integer(1), graph.integer(0), *first],
        "swap_if": graph.by_bit([*R1, *R0], R),
        "step": machine.apply(step, P, R0, R1),
        "recover": graph.by_bit(machine.apply(Job(NEGATE, (affine,), affine), P), product),
    }
    return context.load(
        _FOLDER / "ladder.low", prefix="ladder_", M=machine.load("ladder_", routines)
    )
