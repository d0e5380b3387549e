"""The instructions of one stage, one for each cycle."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, islice

from opgen.ir.microcode import Block, Instruction, Machine, Source, Stage
from opgen.ir.operations import Op
from opgen.ir.program import Step
from opgen.search.schedule.cycles.ahead import needed_steps
from opgen.search.schedule.cycles.graph import Graph, Node
from opgen.search.schedule.cycles.placing import Placement, place

IDLE = Instruction()


@dataclass(frozen=True)
class Registers:
    """Those of the values before a stage and after it, and of the constants, by encoding."""

    before: Mapping[str, int]
    after: Mapping[str, int]
    constants: Mapping[int, int]

    @property
    def kept(self) -> set[int]:
        return {*self.after.values(), *self.constants.values()}


def scheduled(
    stage: Stage, registers: Registers, machine: Machine, effort: int
) -> list[Instruction]:
    graph = Graph(machine, registers.constants)
    values = {name: graph.held(register) for name, register in registers.before.items()}
    values |= {name: graph.next_bit() for name in stage.bits}
    wanted = {r: stage.assigns.get(name, name) for name, r in registers.after.items()}
    graph.run(needed_steps(stage.steps, wanted.values()), values)
    nodes, names = graph.finish({r: graph.term(value, values) for r, value in wanted.items()})
    placement = place(nodes, machine, effort)
    return _instructions(nodes, names, placement, _allocated(nodes, placement, registers.kept))


def _allocated(nodes: Sequence[Node], placement: Placement, kept: Collection[int]) -> list[int]:
    """A register is free from the cycle of its last read."""
    last_use = list(placement.written)
    for n, node in enumerate(nodes):
        for operand in node.reads:
            last_use[operand] = max(last_use[operand], placement.issued[n])
    found = [0] * len(nodes)
    free_from: dict[int, int] = defaultdict(int)
    for n in sorted(range(len(nodes)), key=placement.written.__getitem__):
        register = nodes[n].register
        if register is None:
            spare = (r for r in count() if r not in kept)
            register = next(r for r in spare if free_from[r] <= placement.written[n])
        found[n], free_from[register] = register, last_use[n]
    return found


def _instructions(
    nodes: Sequence[Node], names: Sequence[str], placement: Placement, registers: Sequence[int]
) -> list[Instruction]:
    code = [IDLE] * placement.cycles
    for n, node in enumerate(nodes):
        if node.source is Source.NOTHING:
            continue
        issued, written, unit = placement.issued[n], placement.written[n], placement.units[n]
        if node.terms:
            a, b = (registers[x] if factor else None for x, factor in node.terms)
            if node.source is Source.PRODUCT:
                code[issued] = replace(code[issued], a=a, b=b, start=unit)
            else:
                signs = node.terms[0][1], node.terms[1][1]
                code[issued] = replace(code[issued], a=a, b=b, signs=signs)
        if node.condition is not None:
            code[issued - 1] = replace(code[issued - 1], a=registers[node.condition])
        code[written] = replace(
            code[written], source=node.source, unit=unit, target=registers[n], name=names[n]
        )
    return code


def atomic_block(
    block: Block, moves: int, registers: Registers, machine: Machine
) -> list[Instruction]:
    """One slot after another, and then this many moves, of which the last are dummies."""
    homes, kept = registers.after, registers.kept

    def spare() -> Iterator[int]:
        return (r for r in count() if r not in kept)

    code = []
    for op, target, *operands in block.slots:
        template = _slot(op, machine)
        temporaries = max(instruction.target for instruction in template)
        own = [*(homes[x] for x in (*operands, target)), *islice(spare(), temporaries)]
        code += [_renumbered(instruction, own) for instruction in template]
    # By way of spare registers, so that any permutation takes the same time.
    ways = list(islice(spare(), moves))
    pairs = [(homes[target], homes[source]) for target, source in block.moves.items()]
    pairs += [(way, homes[block.slots[-1][1]]) for way in ways[len(pairs) :]]
    code += [*(_copy(way, source) for way, (_, source) in zip(ways, pairs, strict=True)), IDLE]
    code += [*(_copy(target, way) for way, (target, _) in zip(ways, pairs, strict=True)), IDLE]
    return code


@cache
def _slot(op: Op, machine: Machine) -> list[Instruction]:
    """From registers 0 and 1 to register 2, which only the last instruction writes."""
    operands = ("a", "b") if op in (Op.ADD, Op.SUB, Op.MUL) else ("a",)
    stage = Stage("", [Step("_", op, operands)], {})
    registers = Registers({"a": 0, "b": 1}, {"a": 0, "b": 1, "_": 2}, {})
    return scheduled(stage, registers, machine, effort=0)


def _renumbered(instruction: Instruction, numbers: Sequence[int]) -> Instruction:
    a, b = (None if x is None else numbers[x] for x in (instruction.a, instruction.b))
    is_written = instruction.source is not Source.NOTHING
    return replace(instruction, a=a, b=b, target=numbers[instruction.target] * is_written)


def _copy(target: int, source: int) -> Instruction:
    return Instruction(source, signs=(1, 0), source=Source.SUM, target=target)
