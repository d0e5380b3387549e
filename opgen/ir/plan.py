"""Plans for atomic blocks, and the register tables that carry them out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property, reduce
from typing import ClassVar

from opgen.errors import Location
from opgen.ir.cost import CostModel
from opgen.ir.expression import Apply, Call, Equation, Expression
from opgen.ir.formula import Formula, Space
from opgen.ir.model import Constants, Coordinates, Model
from opgen.ir.operations import Op

SLOT_TYPES = {
    "M": "product",
    "S": "square",
    "C": "cube",
    "I": "inverse",
    "A": "addition",
    "B": "subtraction",
    "N": "negation",
}


class Subtraction(StrEnum):
    NEG = "neg"  # negate, then add
    MERGED = "merged"  # an A slot adds or subtracts
    SPLIT = "split"  # a B slot subtracts


def slot_price(costs: CostModel, slot: str) -> Fraction:
    return Fraction(str(costs["A" if slot == "B" else slot]))


def variable_name(variable: str, point: str) -> str:
    """`X_Q` is the X of the point Q."""
    return f"{variable}_{point}"


def is_register(operand: Expression) -> bool:
    return isinstance(operand, str) and operand[:1] == "T" and operand[1:].isdecimal()


@dataclass(frozen=True)
class Operation:
    """Replaces the point `target` by a sum of multiples of points, `runs` times per bit.

    With a `program`, the points are lists of field values, and `terms` name those that it takes.
    """

    name: str
    target: str
    terms: tuple[tuple[str, int], ...]
    runs: Fraction
    after: tuple[str, ...]  # the operations that it may follow
    formulas: tuple[Formula, ...] = ()
    location: Location | None = field(default=None, compare=False)
    program: Formula | None = None

    @property
    def value(self) -> Expression:
        """The sum, as in `2*Q + P`, or the call."""
        if self.program:
            return Call(self.program.name, tuple(point for point, _ in self.terms))
        multiples = (point if n == 1 else Apply(Op.MUL, (n, point)) for point, n in self.terms)
        return reduce(lambda left, right: Apply(Op.ADD, (left, right)), multiples)


@dataclass(frozen=True)
class ValueList:
    """What stands in for a point's coordinates in a plan of programs."""

    variables: tuple[str, ...]
    characteristic: int

    model: ClassVar[None] = None
    constants: ClassVar[Constants] = Constants()

    @property
    def name(self) -> str:
        return f"({', '.join(self.variables)})"


@dataclass(frozen=True)
class Representation:
    """The coordinates of each point, and what is assumed of the curve and of fixed points."""

    points: tuple[tuple[str, Coordinates | ValueList], ...] = ()
    constants: Constants = field(default_factory=Constants)
    conditions: tuple[Equation, ...] = ()

    def coordinates(self, point: str) -> Coordinates:
        system = dict(self.points)[point]
        assert isinstance(system, Coordinates)
        return system

    def variables(self, point: str) -> tuple[str, ...]:
        return tuple(variable_name(name, point) for name in dict(self.points)[point].variables)

    @property
    def all_constants(self) -> Constants:
        return sum((system.constants for _, system in self.points), Constants()) + self.constants


@dataclass(frozen=True)
class Instruction:
    """One slot's work. A bare dummy has no `op`.

    An operand is a register, a variable of a point that the operation leaves alone, or a stored
    value: an expression in constants and fixed points.
    """

    target: str = ""
    op: Op | None = None
    operands: tuple[Expression, ...] = ()
    is_dummy: bool = False
    meaning: Expression | None = field(default=None, compare=False)  # in the formula's own names
    location: Location | None = field(default=None, compare=False)

    @property
    def value(self) -> Expression:
        assert self.op
        return Apply(self.op, self.operands)


@dataclass(frozen=True)
class Table:
    """An operation's register program, when its first block has the pattern `phase` (from 0).

    `loads` and `leaves` say what registers hold before and after, in the points as they then are.
    """

    operation: str
    phase: int
    loads: tuple[tuple[str, Expression], ...]
    instructions: tuple[Instruction, ...]
    leaves: tuple[tuple[str, Expression], ...]
    formula: str = field(default="", compare=False)  # the one it was made from
    location: Location | None = field(default=None, compare=False)

    @property
    def dummies(self) -> int:
        return sum(instruction.is_dummy for instruction in self.instructions)


@dataclass(frozen=True)
class Plan:
    """What to pack. With `patterns` and `tables` it is a packing, ready to check and to run."""

    name: str
    operations: tuple[Operation, ...]
    representation: Representation
    subtraction: Subtraction = Subtraction.NEG
    cost: str = ""
    patterns: tuple[str, ...] = ()
    tables: tuple[Table, ...] = ()
    title: str = ""
    location: Location | None = field(default=None, compare=False)

    @property
    def _space(self) -> Space | ValueList:
        spaces = [system for _, system in self.representation.points]
        return spaces[0] if spaces else self.operations[0].formulas[0].space

    @property
    def model(self) -> Model | None:
        return self._space.model

    @cached_property
    def costs(self) -> CostModel:
        return CostModel.parse(self.cost, self._space.characteristic, base="thesis")

    @property
    def moving_points(self) -> tuple[str, ...]:
        """The points that some operation replaces. The others are fixed."""
        return tuple(dict.fromkeys(operation.target for operation in self.operations))

    def with_weights(self, weights: str) -> "Plan":
        """The plan with `--cost` laid over its own prices."""
        return replace(self, cost=",".join(filter(None, [self.cost, weights])))

    def operation(self, name: str) -> Operation:
        return next(operation for operation in self.operations if operation.name == name)

    def table(self, operation: str, phase: int) -> Table:
        return next(t for t in self.tables if (t.operation, t.phase) == (operation, phase))

    def blocks(self, table: Table) -> list[tuple[str, Sequence[Instruction]]]:
        """Each block's pattern and instructions; the last is short if the table ends early."""
        blocks: list[tuple[str, Sequence[Instruction]]] = []
        rest = table.instructions
        while rest:
            pattern = self.patterns[(table.phase + len(blocks)) % len(self.patterns)]
            blocks.append((pattern, rest[: len(pattern)]))
            rest = rest[len(pattern) :]
        return blocks

    def next_phase(self, table: Table) -> int:
        return (table.phase + len(self.blocks(table))) % len(self.patterns)

    @property
    def block_counts(self) -> dict[str, int]:
        return {op.name: len(self.blocks(self.table(op.name, 0))) for op in self.operations}

    @property
    def cost_per_bit(self) -> Fraction:
        costs, counts = self.costs, self.block_counts
        cycle = sum((slot_price(costs, slot) for slot in "".join(self.patterns)), Fraction())
        return cycle * sum(op.runs * counts[op.name] for op in self.operations) / len(self.patterns)

    def resting_variables(self, operation: str) -> list[str]:
        """Those of the moving points that an operation leaves alone. Each keeps its register."""
        resting = (p for p in self.moving_points if p != self.operation(operation).target)
        return [name for point in resting for name in self.representation.variables(point)]

    def registers(self, table: Table) -> int:
        """How many it needs, apart from the stored values, which are only read."""
        written = {*dict(table.loads), *(i.target for i in table.instructions if i.target)}
        return len(written) + len(self.resting_variables(table.operation))
