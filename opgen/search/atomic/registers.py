"""Turns a solution into register tables."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count

from opgen.ir.expression import Expression
from opgen.ir.operations import Op
from opgen.ir.plan import Instruction, Plan, Table
from opgen.search.atomic.candidates import TableKey
from opgen.search.atomic.counts import spanned
from opgen.search.atomic.packer import Solution
from opgen.search.atomic.slots import Placement

_DUMMY_OPS = {
    "M": (Op.MUL, 2),
    "S": (Op.SQUARE, 1),
    "C": (Op.CUBE, 1),
    "I": (Op.INVERSE, 1),
    "A": (Op.ADD, 2),
    "B": (Op.SUB, 2),
    "N": (Op.NEG, 1),
}


def packed_plan(solution: Solution) -> Plan:
    candidate = solution.candidate
    early = {name: graph.early_values() for name, graph in candidate.graph_set.graphs.items()}

    def table(key: TableKey, placement: Placement) -> Table:
        handed_on = {
            here: early[name][node]
            for (name, node), here in placement.graph.ahead.items()
            if here in placement.handed_on
        }
        taken = {node: early[key[0]][node] for node in placement.taken}
        letters = spanned(solution.patterns, key[1], candidate.blocks[key[0]])
        return _table(key, placement, letters, taken, handed_on)

    return replace(
        candidate.plan,
        operations=tuple(replace(op, formulas=()) for op in candidate.plan.operations),
        representation=candidate.graph_set.formula_set.representation,
        patterns=solution.patterns,
        tables=tuple(table(*entry) for entry in solution.placements.items()),
    )


def _table(
    key: TableKey,
    placement: Placement,
    letters: str,
    taken: Mapping[int, Expression],
    handed_on: Mapping[int, Expression],
) -> Table:
    nodes = placement.graph.nodes
    homes = {node: number for number, node in enumerate(sorted(placement.live[0]), 1)}
    loads = [(f"T{home}", nodes[node].source or taken[node]) for node, home in homes.items()]
    instructions = tuple(_instructions(placement, letters, homes))
    results = [*((node, name) for name, node in placement.outputs.items()), *handed_on.items()]
    leaves = [(f"T{homes[node]}", value) for node, value in results]
    formula = placement.graph.implementation.formula.full_name
    return Table(*key, tuple(loads), instructions, tuple(leaves), formula)


def _instructions(
    placement: Placement, letters: str, homes: dict[int, int]
) -> Iterator[Instruction]:
    """Gives each value the lowest free register, and leaves `homes` as it is at the end."""
    nodes = placement.graph.nodes

    def operand(node: int) -> Expression:
        source = nodes[node].source
        return f"T{homes[node]}" if node in homes or source is None else source

    for recipe, letter, live in zip(placement.slots, letters, placement.live[1:], strict=True):
        if recipe:
            op = recipe.op
            operands = tuple(map(operand, recipe.operands))
        else:
            # A dummy reads the newest live values, as a real operation would.
            op, arity = _DUMMY_OPS[letter]
            operands = tuple(f"T{home}" for home in (list(homes.values()) * 2)[-arity:])
        for node in homes.keys() - live:
            del homes[node]
        home = next(number for number in count(1) if number not in homes.values())
        if recipe:
            homes[recipe.target] = home
        meaning = nodes[recipe.target].meaning if recipe else None
        yield Instruction(f"T{home}", op, operands, recipe is None, meaning)
