"""From the results of a routine to its table: scheduled in the fewest registers, and replayed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from opgen.codegen.lowering.registers import best_order
from opgen.codegen.small.values import CONSTANT, COORDINATE, REGISTER, Node, Nodes
from opgen.errors import CheckError
from opgen.ir.operations import Op


@dataclass(frozen=True)
class Instruction:
    """register = op(operands). `number` is that of a constant or of a coordinate."""

    op: Op | str
    register: int
    operands: tuple[int, ...] = ()
    number: int = 0


@dataclass(frozen=True, eq=False)
class _Value:
    """What a register holds for a while. A constant or a coordinate is fetched for each use."""

    node: Node
    operands: tuple["_Value", ...] = ()


def assemble(results: Nodes) -> list[Instruction]:
    """Instructions that leave result i in register i."""
    values: dict[object, _Value] = {}

    def value_of(node: Node, user: object) -> _Value:
        key = (node, user) if node.op in (CONSTANT, COORDINATE) else node
        if key not in values:
            values[key] = _Value(node, tuple(value_of(x, node) for x in node.operands))
        return values[key]

    wanted = [value_of(node, place) for place, node in enumerate(results)]
    given = [x for x in values.values() if x.node.op == REGISTER]
    reads = {x: x.operands for x in values.values() if x not in given}
    instructions = _allocated(given, best_order(reads, wanted, given), wanted)
    require_computes(instructions, results)
    return instructions


def require_computes(instructions: Sequence[Instruction], results: Nodes) -> None:
    """Runs them on the graph, where a value that is overwritten too soon gives another node."""
    graph = results[0].graph
    held: dict[int, Node] = {}

    def read(register: int) -> Node:
        return held.get(register) or graph.node(REGISTER, number=register)

    for each in instructions:
        operands = list(map(read, each.operands))
        is_copy = each.op is Op.COPY
        held[each.register] = (
            operands[0] if is_copy else graph.node(each.op, *operands, number=each.number)
        )
    if list(map(read, range(len(results)))) != list(results):
        remedy = "nothing was written; this is a fault of opgen, so report it with the curve"
        raise CheckError("a table of register indices does not compute its formula", remedy)


def _allocated(
    given: Sequence[_Value], order: Sequence[_Value], wanted: Sequence[_Value]
) -> list[Instruction]:
    """A result goes straight to its place if that is free, and other values try to keep it so."""
    born = {value: time for time, value in enumerate(order)}
    dies = {x: time for time, value in enumerate(order) for x in value.operands}
    dies |= dict.fromkeys(wanted, len(order))
    live = (sum(born.get(x, -1) <= time < dies[x] for x in dies) for time in range(len(order)))
    registers = range(max(len(wanted), *live, 0))

    def harm(value: _Value, register: int) -> int:
        if register >= len(wanted):
            return 1
        if wanted[register] is value:
            return 0
        return 2 if dies[value] > born.get(wanted[register], -1) else 1

    homes = {value: value.node.number for value in given}
    instructions = []
    for time, value in enumerate(order):
        operands = tuple(homes[x] for x in value.operands)
        homes = {x: register for x, register in homes.items() if dies[x] > time}
        free = (register for register in registers if register not in homes.values())
        homes[value] = min(free, key=lambda register: harm(value, register))
        instructions.append(Instruction(value.node.op, homes[value], operands, value.node.number))
    return instructions + _moves({place: homes[value] for place, value in enumerate(wanted)})


def _moves(sources: dict[int, int]) -> list[Instruction]:
    """Copies that fill each place from its source, as if all at once."""
    moves = []
    while pending := [place for place, source in sources.items() if place != source]:
        place = next((x for x in pending if x not in sources.values()), None)
        if place is None:  # only cycles are left: open one
            spare = next(x for x in count() if x not in sources and x not in sources.values())
            moves.append(Instruction(Op.COPY, spare, (pending[0],)))
            sources = {
                x: spare if source == pending[0] else source for x, source in sources.items()
            }
        else:
            moves.append(Instruction(Op.COPY, place, (sources[place],)))
            sources[place] = place
    return moves
