"""A formula as the walk sees it: circuits to start from, and the givens that they read."""

from collections.abc import Sequence
from dataclasses import dataclass

from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Expression
from opgen.ir.formula import Formula
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Program, Step
from opgen.ir.scaling import is_homogeneous, output_scalings
from opgen.search.walk.circuit import Circuit, Kind, Node

MINUS_ONE = Apply(Op.NEG, (1,))

_SIGNS: dict[Op, tuple[Expression, ...]] = {
    Op.COPY: (1,),
    Op.NEG: (MINUS_ONE,),
    Op.ADD: (1, 1),
    Op.SUB: (1, MINUS_ONE),
}
_GATES = {Op.MUL: Kind.PRODUCT, Op.SQUARE: Kind.SQUARE, Op.CUBE: Kind.CUBE}


@dataclass(frozen=True)
class Opaque:
    """An inverse, a root, a trace or a select in one of the starting programs."""

    program: int
    step: Step


# The constant 1, the name of one of the problem's inputs, or an opaque step.
Given = int | str | Opaque


class Problem:
    """With a `window`, the walk sees only those steps of the formula's elementary program.

    `inputs` and `outputs` are the values that pass into and out of what it sees.
    """

    def __init__(
        self, formula: Formula, alternatives: Sequence[Formula] = (), window: range | None = None
    ) -> None:
        self.formula, self.window = formula, window
        programs = (start.program for start in (formula, *alternatives))
        self.programs = [elementary(program, formula.characteristic) for program in programs]
        self.inputs, self.outputs = formula.program.inputs, formula.program.outputs
        if window:
            self.inputs, self.outputs = boundary(self.programs[0], window)
        self.givens: list[Given] = [1, *self.inputs]
        self.starts = [_Reader(self, index).circuit() for index in range(len(self.programs))]

    def output_scaling(self) -> list[tuple[int, int]]:
        """For each output, the number of its point or ratio and its weight there."""
        if self.window:
            return [(-1, 0)] * len(self.outputs)
        scaling = {
            name: (number, weight)
            for number, weights in enumerate(output_scalings(self.formula))
            for name, weight in weights.items()
        }
        return [scaling.get(name, (-1, 0)) for name in self.formula.program.outputs]


def boundary(program: Program, window: range) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The values that these steps read from earlier ones, and those that they leave for later."""
    constants = program.constant_names()
    steps = [program.steps[index] for index in window]
    own = dict.fromkeys(step.target for step in steps if step.target not in constants)
    reads = dict.fromkeys(name for step in steps for name in step.reads)
    later = {*program.outputs, *(x for step in program.steps[window.stop :] for x in step.reads)}
    inputs = tuple(name for name in reads if name not in own and name not in constants)
    return inputs, tuple(name for name in own if name in later)


class _Reader:
    """Turns one program into a circuit. Its constant steps become coefficients."""

    def __init__(self, problem: Problem, index: int) -> None:
        self._problem, self._index = problem, index
        self._program: Program = problem.programs[index]
        self._constants: dict[Operand, Expression] = {x: x for x in self._program.constants}
        self._nodes: list[Node[Expression]] = []
        self._places: dict[Operand, int] = {}

    def circuit(self) -> Circuit[Expression]:
        # The 1 comes first, so that an input that is assumed constant gives way to it.
        if not is_homogeneous(self._problem.formula):
            self._one()
        for name in self._problem.inputs:
            self._places[name] = self._add(Node(Kind.GIVEN, given=self._problem.givens.index(name)))
        window = self._problem.window or range(len(self._program.steps))
        for index, step in enumerate(self._program.steps):
            if all(map(self._is_constant, step.operands)):
                operands = tuple(map(self._constant, step.operands))
                is_copy = step.op is Op.COPY
                self._constants[step.target] = operands[0] if is_copy else Apply(step.op, operands)
            elif index in window:
                self._places[step.target] = self._add(self._node(step))
        outputs = tuple(map(self._place, self._problem.outputs))
        return Circuit(tuple(self._nodes), outputs)

    def _node(self, step: Step) -> Node[Expression]:
        if step.op is Op.MUL and any(map(self._is_constant, step.operands)):
            value, factor = sorted(step.operands, key=self._is_constant)
            return Node(Kind.SUM, (self._places[value],), (self._constant(factor),))
        operands = tuple(map(self._place, step.operands))
        if step.op in _SIGNS:
            return Node(Kind.SUM, operands, _SIGNS[step.op])
        if step.op in _GATES:
            return Node(_GATES[step.op], operands)
        self._problem.givens.append(Opaque(self._index, step))
        operands = operands[:1] if step.op is Op.FROBENIUS else operands
        return Node(Kind.GIVEN, operands, given=len(self._problem.givens) - 1)

    def _is_constant(self, operand: Operand) -> bool:
        return isinstance(operand, int) or operand in self._constants

    def _constant(self, operand: Operand) -> Expression:
        return self._constants.get(operand, operand)

    def _place(self, operand: Operand) -> int:
        if self._is_constant(operand):
            return self._add(Node(Kind.SUM, (self._one(),), (self._constant(operand),)))
        return self._places[operand]

    def _one(self) -> int:
        if 1 not in self._places:
            self._places[1] = self._add(Node(Kind.GIVEN, given=0))
        return self._places[1]

    def _add(self, node: Node[Expression]) -> int:
        self._nodes.append(node)
        return len(self._nodes) - 1
