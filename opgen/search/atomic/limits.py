"""What bounds a search for atomic blocks, and so what "optimal" refers to."""

import re
from dataclasses import dataclass

from opgen.errors import InputError
from opgen.ir.plan import Plan
from opgen.words import count_of

MAX_SPARE_SLOTS = 6  # of each type in a cycle, beyond what the counts demand
MAX_GIVEN_BLOCKS = 64  # for one operation, in a given pattern
MAX_SPARE_BLOCKS = 4  # likewise, beyond those that it needs alone

_MOST_BLOCK_CHOICES = 600


@dataclass(frozen=True)
class Limits:
    patterns: int = 2  # in a cycle, at most
    ahead: int = 2  # field operations that may be computed ahead, at most
    registers: int | None = None
    blocks: tuple[int, ...] | None = None  # for each operation, exactly
    effort: int = 200  # in millions of Z3's resource units

    def scope(self, plan: Plan) -> str:
        """These limits in words."""
        parts = ["the given pattern"]
        if not plan.patterns:
            parts = [f"up to {count_of(self.patterns, 'pattern')}"]
            parts.append(f"{MAX_SPARE_SLOTS} spare slots of a type")
        if self.blocks:
            parts.append(f"blocks {':'.join(map(str, self.blocks))}")
        elif plan.patterns:
            parts.append(f"{MAX_SPARE_BLOCKS} spare blocks an operation")
        else:
            in_cycle = f" or {most_blocks(plan, 2)} in a cycle" * (self.patterns > 1)
            parts.append(f"{count_of(most_blocks(plan, 1), 'block')} an operation{in_cycle}")
        parts.append(f"{count_of(self.ahead, 'step')} ahead")
        parts += [] if self.registers is None else [count_of(self.registers, "register")]
        return ", ".join(parts)


def most_blocks(plan: Plan, length: int) -> int:
    """For one operation, in a cycle of so many patterns that the solver chooses."""
    affordable = int(_MOST_BLOCK_CHOICES ** (1 / len(plan.operations)))
    return min(8 if length == 1 else 4, affordable)


def parse_blocks(text: str | None, plan: Plan) -> tuple[int, ...] | None:
    """`4:6`, in the order of the plan's operations."""
    if text is None:
        return None
    names = [operation.name for operation in plan.operations]
    counts = tuple(int(x) if re.fullmatch("[0-9]{1,3}", x) else 0 for x in text.split(":"))
    if len(counts) != len(names) or not all(1 <= count <= MAX_GIVEN_BLOCKS for count in counts):
        remedy = f"give {':'.join(names)}, each from 1 to {MAX_GIVEN_BLOCKS}"
        raise InputError(f"`{text}` is not a number of blocks for each operation", remedy)
    return counts
