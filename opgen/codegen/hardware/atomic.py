"""An atomic plan as a task: a stage for each table and sign, among which a recoder chooses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from opgen.codegen.algorithms import atomic
from opgen.codegen.algorithms.atomic.choice import packed_plan
from opgen.codegen.algorithms.atomic.machine import StoredPoints
from opgen.codegen.algorithms.atomic.microcode import Microcode
from opgen.codegen.algorithms.atomic.roles import Roles, roles_of
from opgen.codegen.algorithms.recoding.integers import integers
from opgen.codegen.hardware.kernels import primitive
from opgen.codegen.hardware.recording import Recording
from opgen.codegen.hardware.tracing import Tracer
from opgen.codegen.lowering.context import Context
from opgen.ir.expression import Expression
from opgen.ir.microcode import FINISHED, Block, Stage, Task
from opgen.ir.operations import Op
from opgen.ir.plan import Plan, Table, is_register
from opgen.ir.program import Operand, Step

_SOURCE = Path(atomic.__file__).with_name("in_hardware.low")
_FACTS = 3
_SLOTS = {"M": Op.MUL, "S": Op.SQUARE, "C": Op.CUBE, "I": Op.INVERSE, "N": Op.NEG, "B": Op.SUB}


def atomic_task(context: Context, name: str, argument: str | None) -> tuple[Task, Plan, Roles]:
    plan, constants = packed_plan(context.selector, argument)
    roles = roles_of(plan)
    code = Microcode(plan, roles)
    cells = context.F.Element[code.size]
    run_tables = primitive("run_tables", [cells], cells)
    module = context.load(
        _SOURCE,
        Z=integers(context.curve.order.bit_length() + 8),
        PATTERNS=plan.patterns,
        roles=roles,
        code=code,
        points=StoredPoints(context, plan, constants),
        run_tables=run_tables,
    )
    tracer = Tracer(context.F)
    tracer.hooks[context.scalars.bit.specialise().function] = tracer.scalar_bit
    tracer.hooks[run_tables.intrinsic] = partial(
        _Tables(plan, roles, code).record, tracer.recording
    )
    return tracer.task(name, module.multiply.specialise().function, _FACTS), plan, roles


def _cell(number: int) -> str:
    return f"cell {number}"


class _Tables:
    """A code is twice the operation's place in `roles.operations`, plus 1 for a negative digit."""

    def __init__(self, plan: Plan, roles: Roles, code: Microcode) -> None:
        self._plan, self._roles, self._code = plan, roles, code
        self._rows = [code.rows(pattern) for pattern in range(len(plan.patterns))]
        self._codes = range(2 * len(roles.operations))

    def record(self, recording: Recording, first_values: Sequence[Operand]) -> tuple[str, ...]:
        cells = tuple(map(_cell, range(self._code.size)))
        recording.end_stage(dict(zip(cells, first_values, strict=True)))
        first, phases = len(recording.stages), range(len(self._plan.patterns))

        def choices(phase: int, before: str | None) -> dict[int, int]:
            operations = self._roles.operations
            allowed = (c for c in self._codes if before in (None, *operations[c // 2].after))
            finished = first + len(phases) * len(self._codes)
            return {c: first + phase * len(self._codes) + c for c in allowed} | {FINISHED: finished}

        recording.stages[-1] = replace(recording.stages[-1], choices=choices(0, None))
        for phase in phases:
            for code in self._codes:
                table = self._plan.table(self._roles.operations[code // 2].name, phase)
                following = choices(self._plan.next_phase(table), table.operation)
                recording.stages.append(replace(self._stage(table, code), choices=following))
        recording.title = "end"
        return cells

    def _stage(self, table: Table, code: int) -> Stage:
        """Its steps are the proved table's. The blocks come from the rows that software runs."""
        bank, moving = code % 2, (*self._code.state, *self._code.ahead)

        def home(value: Expression) -> str:
            return _cell(self._code.home(value, bank))

        held = {register: home(value) for register, value in table.loads}
        steps: list[Step] = []
        for instruction in table.instructions:
            if instruction.op and not instruction.is_dummy:
                operands = (
                    held[str(x)] if is_register(x) else home(x) for x in instruction.operands
                )
                steps.append(Step(f"slot {len(steps)}", instruction.op, tuple(operands)))
                held[instruction.target] = steps[-1].target
        assigns = {home(value): held[x] for x, value in table.leaves if value in moving}
        blocks = []
        for n, (letters, _) in enumerate(self._plan.blocks(table)):
            pattern = (table.phase + n) % len(self._plan.patterns)
            row = self._rows[pattern][self._code.first_rows[code] + n]
            slots = [
                (_SLOTS.get(letter, Op.SUB if subtracts else Op.ADD), _cell(t), _cell(a), _cell(b))
                for letter, (t, a, b, subtracts) in zip(letters, row.slots, strict=True)
            ]
            pairs = ((_cell(new), _cell(old)) for new, old in enumerate(row.renumbering))
            moves = {new: old for new, old in pairs if new != old and new in assigns}
            blocks.append(Block(pattern, slots, moves))
        title = f"{table.operation}, {'negative' if bank else 'positive'} digit"
        return Stage(title, steps, assigns, blocks=blocks)
