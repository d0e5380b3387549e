"""Gives the values that outlive a stage their registers, and joins the stages in one ROM."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from opgen.ir.microcode import Control, Instruction, Machine, Microcode, Segment, Stage, Task
from opgen.ir.operations import Op
from opgen.search.schedule.cycles import ahead
from opgen.search.schedule.cycles.segments import IDLE, Registers, atomic_block, scheduled
from opgen.verify.microcode import require_sound

# In nodes placed. A cycle saved in a loop is saved many times.
_LOOP_EFFORT = 160_000
_TRIAL_EFFORT = 30_000
_STRAIGHT_EFFORT = 10_000


@dataclass(frozen=True)
class _Piece:
    """A stage's instruction for each cycle, before it has an address."""

    code: Sequence[Instruction]
    holds: Mapping[int, str]
    block_cycles: Sequence[int] = ()


def assemble(tasks: Sequence[Task], machine: Machine) -> Microcode:
    """The result has passed the checker."""
    ports = max(len(each) for task in tasks for each in (task.operands, task.results))
    values = sorted({max(x, 1) if x >= machine.p else 1 for t in tasks for x in _constants(t)})
    constants = dict(zip(values, count(ports), strict=False))
    rom: list[Instruction] = []
    segments = [_linked(task, _Assembler(task, machine, constants).pieces(), rom) for task in tasks]
    registers = max(ports + len(constants), *(instruction.target + 1 for instruction in rom))
    by_register = {register: value for value, register in constants.items()}
    microcode = Microcode(machine, tasks, segments, rom, by_register, registers)
    require_sound(microcode)
    return microcode


def _constants(task: Task) -> Iterator[int]:
    for stage in task.stages:
        operands = [x for s in stage.steps for x in s.operands[: 1 if s.op is Op.FROBENIUS else 3]]
        yield from (x for x in (*operands, *stage.assigns.values()) if isinstance(x, int))


class _Assembler:
    def __init__(self, task: Task, machine: Machine, constants: Mapping[int, int]) -> None:
        self._task, self._machine, self._constants = task, machine, constants

    def pieces(self) -> list[_Piece]:
        stages = list(self._task.stages)
        for n, loop in enumerate(self._task.stages):
            if loop.repeats > 1:
                pairs = (ahead.moved_ahead(stages[n - 1], loop, x) for x in ahead.choices(loop))
                stages = self._fastest([[*stages[: n - 1], *x, *stages[n + 1 :]] for x in pairs], n)
        moves = max((len(block.moves) for stage in stages for block in stage.blocks), default=0)
        pieces = []
        for stage, (registers, live) in zip(stages, self._registers(stages), strict=True):
            holds = {registers.before[name]: name for name in live}
            if stage.blocks:
                # The cycle after a block is idle, or else it is the jump to the next table.
                blocks = [atomic_block(x, moves, registers, self._machine) for x in stage.blocks]
                code = [instruction for block in blocks for instruction in (*block, IDLE)]
                pieces.append(_Piece(code[:-1], holds, [len(block) + 1 for block in blocks]))
            else:
                effort = _LOOP_EFFORT if stage.repeats > 1 else _STRAIGHT_EFFORT
                pieces.append(_Piece(self._scheduled(stage, registers, effort), holds))
        return pieces

    def _fastest(self, versions: list[list[Stage]], loop: int) -> list[Stage]:
        def cycles(stages: list[Stage]) -> int:
            registers = [each for each, _ in self._registers(stages)]
            before = self._scheduled(stages[loop - 1], registers[loop - 1], 0)
            body = self._scheduled(stages[loop], registers[loop], _TRIAL_EFFORT)
            return len(before) + stages[loop].repeats * len(body)

        return min(versions, key=cycles) if len(versions) > 1 else versions[0]

    def _scheduled(self, stage: Stage, registers: Registers, effort: int) -> list[Instruction]:
        return scheduled(stage, registers, self._machine, effort)

    def _registers(self, stages: Sequence[Stage]) -> Iterator[tuple[Registers, list[str]]]:
        """For each stage, with the values that it needs."""
        task = self._task
        live = _live(stages, task.results)
        slots = (slot for stage in stages for block in stage.blocks for slot in block.slots)
        moves = (move for s in stages for block in s.blocks for move in block.moves.items())
        cells = {name for _, *names in slots for name in names}.union(*moves)
        homes = {name: register for register, name in enumerate(task.operands)}
        for n, stage in enumerate(stages):
            if stage.blocks:
                yield Registers(homes, homes, self._constants), sorted(live[n])
                continue
            before = {name: homes[name] for name in sorted(live[n])}
            wanted = _live_after(stages, live, n)
            taken = {*before.values(), *self._constants.values()}
            free = (register for register in count() if register not in taken)
            names = sorted(wanted | cells if stage.choices else wanted)
            homes = {name: before[name] if name in before else next(free) for name in names}
            if n == len(stages) - 1:
                homes = {name: register for register, name in enumerate(task.results)}
            after = {name: register for name, register in homes.items() if name in wanted}
            yield Registers(before, after, self._constants), list(before)


def _live(stages: Sequence[Stage], results: Sequence[str]) -> list[set[str]]:
    """The values that are needed before each stage, and after the last."""
    live: list[set[str]] = [*(set() for _ in stages), set(results)]
    size = -1
    while size != (size := sum(map(len, live))):
        for n, stage in reversed(list(enumerate(stages))):
            wanted = [stage.assigns.get(name, name) for name in _live_after(stages, live, n)]
            steps = ahead.needed_steps(stage.steps, wanted)
            read = {x for x in wanted if isinstance(x, str)}.union(*(s.reads for s in steps))
            live[n] |= read - {*stage.bits, *(step.target for step in steps)}
    return live


def _live_after(stages: Sequence[Stage], live: Sequence[set[str]], n: int) -> set[str]:
    following = [*stages[n].choices.values()] or [n + 1, *[n] * (stages[n].repeats > 1)]
    return set().union(*(live[other] for other in following))


def _linked(task: Task, pieces: Sequence[_Piece], rom: list[Instruction]) -> list[Segment]:
    """Adds the pieces to the ROM. A stage with choices ends in a table of jumps."""
    segments = []
    jumps: dict[int, int] = {}  # from an address to a stage
    for n, (stage, piece) in enumerate(zip(task.stages, pieces, strict=True)):
        address = len(rom)
        rom += _with_pauses(piece.code)
        if stage.choices:
            rom[-1] = replace(rom[-1], control=Control.CHOOSE, argument=len(rom))
            jumps |= {len(rom) + code: other for code, other in stage.choices.items()}
            rom += [Instruction(control=Control.STOP)] * (max(stage.choices) + 1)
        elif stage.repeats > 1:
            rom[-1] = replace(rom[-1], control=Control.LOOP, argument=address)
        elif n == len(pieces) - 1:
            rom[-1] = replace(rom[-1], control=Control.STOP)
        elif (repeats := task.stages[n + 1].repeats) > 1:
            rom[-1] = replace(rom[-1], control=Control.COUNT, argument=repeats - 1)
        cycles = len(piece.code) + bool(stage.choices)
        segments.append(Segment(address, cycles, piece.holds, piece.block_cycles))
    for address, other in jumps.items():
        rom[address] = Instruction(control=Control.JUMP, argument=segments[other].address)
    return segments


def _with_pauses(code: Sequence[Instruction]) -> list[Instruction]:
    """Idle cycles take no room, but for the first and the last."""
    kept = [
        t for t, instruction in enumerate(code) if instruction != IDLE or t in (0, len(code) - 1)
    ]
    ends = [*kept[1:], len(code)]
    return [replace(code[t], pause=end - t - 1) for t, end in zip(kept, ends, strict=True)]
