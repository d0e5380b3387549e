"""Loads `machine.low`, with the tables of some routines."""

from collections.abc import Mapping
from pathlib import Path

from opgen.codegen.lowering.context import Context
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.jobs import Job
from opgen.codegen.small.assembler import assemble
from opgen.codegen.small.values import Graph, Nodes
from opgen.errors import InputError
from opgen.low import Module

_MOST_INDICES = 256  # an index is a byte


class Machine:
    """Gathers routines. Each starts on the first registers, and leaves its results there."""

    def __init__(self, context: Context) -> None:
        curve = context.curve
        self._context = context
        self._formulas: dict[Chosen, None] = {}
        self.graph = Graph(curve.field, has_square=context.selector.cost_model["S"] < 1)
        self.P = self.graph.point(len(curve.generator))

    def apply(self, job: Job, *points: Nodes) -> Nodes:
        """The bare formula for a job. It handles no exceptions."""
        chosen = self._context.selector.get(job)
        self._formulas[chosen] = None
        return self.graph.formula(chosen, *points)

    def _or_neutral(self, affine: Nodes) -> Nodes:
        """The coordinates of the neutral element in their place, if the bit is 1."""
        curve = self._context.curve
        neutral = curve.group.neutral or [curve.field.zero] * len(affine)
        return self.graph.by_bit(list(map(self.graph.constant, neutral)), affine)

    def load(self, prefix: str, routines: Mapping[str, Nodes]) -> Module:
        routines = {**routines, "or_neutral": self._or_neutral(self.graph.registers(len(self.P)))}
        tables = {name: assemble(results) for name, results in routines.items()}
        every = [each for table in tables.values() for each in table]
        registers = 1 + max(each.register for each in every)
        if max(registers, len({each.number for each in every})) > _MOST_INDICES:
            cause = f"the formulas need over {_MOST_INDICES} registers or constants"
            raise InputError(cause, "give shorter ones, or leave out `--profile small`")
        module = self._context.load(
            Path(__file__).with_suffix(".low"),
            prefix=prefix,
            tables=tables,
            REGISTERS=registers,
            NAME=prefix.upper(),
        )
        for chosen in self._formulas:
            self._context.functions.run_by(module.run.specialise(), chosen)
        return module
