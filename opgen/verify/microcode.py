"""Checks microcode: it replays the ROM cycle by cycle, finds hazards, and proves the results.

The proof is by induction over the stages. If the registers hold what a segment says when it begins,
then they hold what each segment that can follow says when it ends. Nothing is shared with the
scheduler, and nothing that it states is taken on trust.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from opgen.errors import CheckError
from opgen.ir.microcode import Control, Instruction, Microcode, Source, Stage
from opgen.ir.operations import Op
from opgen.ir.program import Operand
from opgen.verify.terms import Terms, Value


@dataclass(frozen=True)
class Fault:
    """`kind` is `hazard`, `control`, `timing` or `value`."""

    kind: str
    place: str
    message: str

    def __str__(self) -> str:
        return f"{self.kind} fault in {self.place}: {self.message}"


class _Found(Exception):
    pass


def find_faults(code: Microcode) -> list[Fault]:
    """The first of each stage."""
    faults = []
    for number, task in enumerate(code.tasks):
        patterns: dict[int, Sequence[Hashable]] = {}
        for n, stage in enumerate(task.stages):
            try:
                _StageCheck(code, number, n).run(patterns)
            except _Found as found:
                kind, message = found.args
                faults.append(Fault(kind, f"`{task.name}`, stage {n + 1} ({stage.title})", message))
    return faults


def require_sound(code: Microcode) -> None:
    if faults := find_faults(code):
        cause = "\n  ".join(["the microcode does not pass", *map(str, faults)])
        raise CheckError(cause, "this is a fault in opgen, and nothing was written")


class _Values(dict[str, Value]):
    """A value that nothing here defines may be any element."""

    def __init__(self, terms: Terms, known: Mapping[str, Value] | None = None) -> None:
        super().__init__(known or {})
        self._terms = terms

    def __missing__(self, name: str) -> Value:
        return self._terms.unknown(name)

    def of(self, x: Operand) -> Value:
        return self[x] if isinstance(x, str) else self._terms.constant(x)

    def during(self, stage: Stage, turn: str) -> "_Values":
        terms, values = self._terms, _Values(self._terms, self)
        values.update({name: terms.unknown((turn, n)) for n, name in enumerate(stage.bits)})
        for step in stage.steps:
            if step.op is Op.FROBENIUS:
                value = terms.frobenius(values.of(step.operands[0]), int(step.operands[1]))
            else:
                value = terms.apply(step.op, [values.of(x) for x in step.operands])
            values[step.target] = value
        return values


class _StageCheck:
    def __init__(self, code: Microcode, task: int, n: int) -> None:
        self._code, self._task, self._n = code, code.tasks[task], n
        self._stages = code.stages(task)
        self._stage, self._segment = self._stages[n]
        self._terms = Terms(code.machine.p, code.machine.m)

    def run(self, patterns: dict[int, Sequence[Hashable]]) -> None:
        stage, segment = self._stage, self._segment
        cycles = self._fetched()
        if self._n == 0:
            operands = dict(enumerate(self._task.operands))
            if stage.repeats > 1 or not segment.holds.items() <= operands.items():
                raise _Found("value", "it expects more than the operands")
        values = _Values(self._terms).during(stage, "now")
        registers = {register: values[name] for register, name in segment.holds.items()}
        datapath = _Datapath(self._code, self._terms, registers, has_dummies=bool(stage.blocks))
        for address, instruction in cycles:
            datapath.step(address, instruction)
        datapath.require_rest(len(stage.bits))
        self._check_blocks([instruction for _, instruction in cycles], patterns)
        values.update({name: values.of(x) for name, x in stage.assigns.items()})
        for holds, expected in self._expectations(values):
            for register, name in holds.items():
                if datapath.registers.get(register) != expected[name]:
                    raise _Found("value", f"r{register} is not shown to be `{name}` at the end")

    def _expectations(self, values: _Values) -> Iterator[tuple[Mapping[int, str], _Values]]:
        stage, n = self._stage, self._n
        for other in [*stage.choices.values()] or [n + 1, *[n] * (stage.repeats > 1)]:
            if other == len(self._stages):
                yield dict(enumerate(self._task.results)), values
                continue
            following, segment = self._stages[other]
            own = {*following.bits, *(step.target for step in following.steps)}
            is_ahead = not own.isdisjoint(segment.holds.values())
            yield segment.holds, values.during(following, "next") if is_ahead else values

    def _fetched(self) -> list[tuple[int, Instruction]]:
        """Each cycle's address and instruction, as the sequencer runs them."""
        rom, stage, address = self._code.instructions, self._stage, self._segment.address
        length = self._segment.cycles - bool(stage.choices)
        cycles: list[tuple[int, Instruction]] = []
        while True:
            if address >= len(rom):
                raise _Found("control", "it runs past the end of the ROM")
            last = rom[address]
            cycles += [(address, last), *[(address, Instruction())] * last.pause]
            address += 1
            if last.control is not Control.NEXT or len(cycles) >= length:
                break
        if len(cycles) != length:
            raise _Found("timing", f"it takes {len(cycles)} cycles, and not {length}")
        if not self._leads_on(last, address):
            raise _Found("control", f"address {address - 1} does not lead to what follows")
        return cycles + [(address, Instruction())] * bool(stage.choices)

    def _leads_on(self, last: Instruction, address: int) -> bool:
        rom, stage, stages = self._code.instructions, self._stage, self._stages
        if stage.choices:
            return last.control is Control.CHOOSE and all(
                [*rom[last.argument + code :][:1]]
                == [Instruction(control=Control.JUMP, argument=stages[other][1].address)]
                and stages[other][0].repeats == 1
                for code, other in stage.choices.items()
            )
        if self._n + 1 == len(stages):
            return last.control is Control.STOP and not last.pause and stage.repeats == 1
        following, segment = stages[self._n + 1]
        wanted = [(Control.LOOP, self._segment.address)] * (stage.repeats > 1)
        wanted += [(Control.COUNT, following.repeats - 1)] * (following.repeats > 1)
        found = [(last.control, last.argument)] * (last.control is not Control.NEXT)
        return found == wanted and address == segment.address

    def _check_blocks(
        self, cycles: Sequence[Instruction], patterns: dict[int, Sequence[Hashable]]
    ) -> None:
        """Blocks of one pattern use the same units in the same cycles."""
        blocks, lengths = self._stage.blocks, self._segment.block_cycles
        if blocks and (len(lengths), sum(lengths)) != (len(blocks), len(cycles)):
            raise _Found("timing", "its blocks do not fill it")
        activity = [(x.start, x.source, x.unit) for x in cycles]
        for block, (start, end) in zip(blocks, pairwise([0, *accumulate(lengths)]), strict=False):
            if patterns.setdefault(block.pattern, activity[start:end]) != activity[start:end]:
                raise _Found("timing", f"the block from cycle {start} is unlike its pattern")


class _Datapath:
    """Operands arrive one cycle after their addresses, and the result is stored as that ends."""

    def __init__(
        self, code: Microcode, terms: Terms, registers: Mapping[int, Value], has_dummies: bool
    ) -> None:
        self._code, self._terms, self._has_dummies = code, terms, has_dummies
        self.registers = {**registers, **{r: terms.constant(x) for r, x in code.constants.items()}}
        self._steps = (code.machine.m + code.machine.digit - 1) // code.machine.digit
        self._products: dict[int, tuple[Value, int]] = {}  # each with the cycle of its start
        self._being_written: int | None = None
        self._last_read: Value | None = None
        self._cycle = self._address = self._bits = 0

    def step(self, address: int, instruction: Instruction) -> None:
        self._address = address
        a, b = self._read(instruction.a), self._read(instruction.b)
        result = self._result(instruction, a, b)
        if (unit := instruction.start) is not None:
            if unit in self._products or not 0 <= unit < self._code.machine.multipliers:
                raise self._hazard(f"starts multiplier {unit}, which is not free")
            self._products[unit] = self._terms.product(self._there(a), self._there(b)), self._cycle
        self._being_written, self._last_read = None, a
        if result is not None:
            target = self._being_written = instruction.target
            if target in self._code.constants or not 0 <= target < self._code.registers:
                raise self._hazard(f"writes r{target}, which is no working register")
            self.registers[target] = result
        self._cycle += 1

    def require_rest(self, bits: int) -> None:
        if self._products or self._being_written is not None:
            raise self._hazard("ends the stage while a result is on its way")
        if self._bits != bits:
            raise _Found("value", f"it takes {self._bits} bits of the scalar, and not {bits}")

    def _read(self, register: int | None) -> Value | None:
        if register is None:
            return None
        if register == self._being_written:
            raise self._hazard(f"reads r{register} while it is being written")
        if register not in self.registers and not self._has_dummies:
            raise self._hazard(f"reads r{register}, which holds nothing")
        return self.registers.get(register, self._terms.unknown(("left over", register)))

    def _there(self, operand: Value | None) -> Value:
        if operand is None:
            raise self._hazard("uses an operand that was not read")
        return operand

    def _result(self, instruction: Instruction, a: Value | None, b: Value | None) -> Value | None:
        terms = self._terms
        match instruction.source:
            case Source.NOTHING:
                return None
            case Source.BIT:
                self._bits += 1
                return terms.unknown(("now", self._bits - 1))
            case Source.PRODUCT:
                product, started = self._products.pop(instruction.unit, ((), self._cycle))
                if self._cycle - started <= self._steps:
                    raise self._hazard(f"takes a product that multiplier {instruction.unit} lacks")
                return product
        first, second = (
            terms.combination((sign, self._there(x))) if sign else ()
            for sign, x in zip(instruction.signs, (a, b), strict=True)
        )
        if instruction.source is Source.SELECT:
            return terms.select(self._there(self._last_read), first, second)
        total = terms.combination((1, first), (1, second))
        return terms.frobenius(total) if instruction.source is Source.FROBENIUS else total

    def _hazard(self, what: str) -> _Found:
        return _Found("hazard", f"address {self._address}, in cycle {self._cycle}, {what}")
