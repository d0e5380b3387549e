"""What the manifest of an accelerator says of it: enough to write a testbench."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from opgen.backends.verilog import Ports
from opgen.codegen.hardware.operations import MILLER_LOOP, Operation
from opgen.ir.microcode import Microcode, label_of


@dataclass(frozen=True)
class Entry:
    """An operation. In atomic blocks it has no fixed `cycles`, but each pattern has its own."""

    name: str
    kind: str
    summary: str
    operands: Sequence[str]
    results: Sequence[str]
    cycles: int | None
    loop_cycles: int | None  # Miller's loop, with its first line
    block_cycles: Sequence[int]
    most_cycles: int


@dataclass(frozen=True)
class Accelerator:
    multipliers: int
    digit: int
    ports: Ports
    operations: Sequence[Entry]

    @classmethod
    def read(cls, record: dict[str, Any]) -> "Accelerator":
        operations = [Entry(**entry) for entry in record["operations"]]
        return cls(record["multipliers"], record["digit"], Ports(**record["ports"]), operations)


def entry_of(operation: Operation, code: Microcode, number: int) -> Entry:
    task, stages = operation.task, code.stages(number)
    blocks = {
        block.pattern: cycles
        for stage, segment in stages
        for block, cycles in zip(stage.blocks, segment.block_cycles, strict=True)
    }
    cycles = most = code.cycles(number)
    if operation.recoding:  # two steps a bit at most, each recoded and then run
        bits = operation.recoding.order.bit_length()
        most += 2 * bits * (bits + max(segment.cycles for _, segment in stages))
    operands, results = (list(map(label_of, xs)) for xs in (task.operands, task.results))
    return Entry(
        task.name,
        operation.kind,
        operation.summary,
        operands,
        results,
        None if blocks else cycles,
        code.cycles(number, MILLER_LOOP) or None,
        [blocks[pattern] for pattern in sorted(blocks)],
        most,
    )
