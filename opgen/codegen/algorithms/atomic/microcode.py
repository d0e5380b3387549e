"""Turns checked tables into rows of register indices.

The registers begin with the moving points and what is computed ahead, then come temporaries, and
last the stored values. A table need not leave a point where it found it, so each row also says
how the registers are renumbered after it.

A negative digit runs the same table in the other *bank*. From left to right that bank holds the
stored values of -P. From right to left it holds a second total, which is subtracted at the end.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from opgen.codegen.algorithms.atomic.roles import Roles
from opgen.errors import InputError
from opgen.ir.expression import Expression, names_in
from opgen.ir.operations import Op
from opgen.ir.plan import Plan, Table, is_register
from opgen.verify.tables import computed_ahead


@dataclass(frozen=True)
class Row:
    """One block. Each slot is its result's register, two operands, and 1 if it subtracts."""

    slots: Sequence[tuple[int, int, int, int]]
    renumbering: Sequence[int]
    is_last: bool


class Microcode:
    def __init__(self, plan: Plan, roles: Roles) -> None:
        self._plan, self._roles = plan, roles
        variables = plan.representation.variables
        self.state: list[Expression] = [x for p in plan.moving_points for x in variables(p)]
        self.ahead = list(dict.fromkeys(x for t in plan.tables for x in computed_ahead(plan, t)))
        read = (
            x
            for table in plan.tables
            for x in (
                *dict(table.loads).values(),
                *(x for i in table.instructions for x in i.operands),
            )
        )
        is_held = {*self.state, *self.ahead}.__contains__
        self.stored = [x for x in dict.fromkeys(read) if not is_register(x) and not is_held(x)]
        signed = set(variables(roles.addend if roles.is_left_to_right else roles.total))
        # The values of which the other bank has its own.
        self.banked = [x for x in (*self.state, *self.stored) if signed.intersection(names_in(x))]
        for table in plan.tables:
            taken = {name for x in computed_ahead(plan, table) for name in names_in(x)}
            if table.operation != roles.addition.name and signed & taken:
                cause = f"`{table.operation}` takes a value ahead that depends on a digit's sign"
                raise InputError(cause, "only the addition can")

    @cached_property
    def working(self) -> int:
        """One to spare, if a dummy names no register of its own."""
        tables = self._plan.tables
        has_bare_dummy = any(i.op is None for table in tables for i in table.instructions)
        needed = max(map(self._plan.registers, tables)) + has_bare_dummy
        return max(needed, len(self.state) + len(self.ahead))

    @property
    def size(self) -> int:
        return self.working + len(self.stored) + len(self.banked)

    def home(self, value: Expression, bank: int = 0) -> int:
        if bank and value in self.banked:
            return self.working + len(self.stored) + self.banked.index(value)
        if value in self.stored:
            return self.working + self.stored.index(value)
        return [*self.state, *self.ahead].index(value)

    def rows(self, pattern: int) -> list[Row]:
        """For each operation, bank and block: its row when that block meets this pattern."""
        plan = self._plan
        return [
            self._banked(
                self._rows(plan.table(op.name, (pattern - block) % len(plan.patterns)))[block], bank
            )
            for op in self._roles.operations
            for bank in (0, 1)
            for block in range(plan.block_counts[op.name])
        ]

    @property
    def first_rows(self) -> list[int]:
        """Where each operation begins in `rows`, in either bank."""
        counts = self._plan.block_counts
        lengths = [counts[op.name] for op in self._roles.operations for _ in (0, 1)]
        return [sum(lengths[:index]) for index in range(len(lengths))]

    def _banked(self, row: Row, bank: int) -> Row:
        other = list(range(self.size))
        for value in self.banked:
            first, second = self.home(value), self.home(value, bank)
            other[first], other[second] = second, first
        slots = [(other[a], other[b], other[c], flag) for a, b, c, flag in row.slots]
        return Row(slots, [other[row.renumbering[x]] for x in other], row.is_last)

    def _rows(self, table: Table) -> list[Row]:
        cells = {register: self.home(value) for register, value in table.loads}
        slots = list(self._slots(table, cells))
        rows = []
        for pattern, _ in self._plan.blocks(table):
            block, slots = slots[: len(pattern)], slots[len(pattern) :]
            renumbering = range(self.size) if slots else self._renumbering(table, cells)
            rows.append(Row(block, renumbering, is_last=not slots))
        return rows

    def _slots(self, table: Table, cells: dict[str, int]) -> Iterator[tuple[int, int, int, int]]:
        """A result takes any cell that no other register stands for, so a `load` copies nothing."""
        resting = [self.home(name) for name in self._plan.resting_variables(table.operation)]
        for instruction in table.instructions:
            operands = [
                cells[str(x)] if is_register(x) else self.home(x) for x in instruction.operands
            ]
            operands = operands or list(cells.values())[-2:]  # a bare dummy reads the newest values
            cells.pop(instruction.target, None)
            cell = next(n for n in count() if n not in resting and n not in cells.values())
            if instruction.target:
                cells[instruction.target] = cell
            yield cell, operands[0], operands[-1], int(instruction.op is Op.SUB)

    def _renumbering(self, table: Table, cells: dict[str, int]) -> list[int]:
        resting = self._plan.resting_variables(table.operation)
        sources = {
            self.home(value): cells[register]
            for register, value in table.leaves
            if value in (*self.state, *self.ahead)
        }
        sources |= {self.home(name): self.home(name) for name in resting}
        rest = [cell for cell in range(self.working) if cell not in sources.values()]
        if len(rest) + len(sources) != self.working:
            cause = f"`{table.operation}` leaves a value that is only a copy of another"
            raise InputError(cause, "compute it in a slot")
        moved = [sources[n] if n in sources else rest.pop(0) for n in range(self.working)]
        return [*moved, *range(self.working, self.size)]
