"""The cost per bit of atomic blocks, against the published figures: `python -m benchmarks.atomic`.

Each published pattern is packed anew from the plan's formulas. Then the pattern is left free.
"""

import sys
import time
from dataclasses import dataclass, replace

from opgen.cli.output import progress, say_table
from opgen.dsl.plans import parse_patterns
from opgen.ir.plan import Plan
from opgen.library.plans import load_plan
from opgen.search.atomic.limits import Limits
from opgen.search.atomic.search import pack


@dataclass(frozen=True)
class Row:
    """With a `pattern`, the published cost must be reproduced; without one, it must be beaten."""

    plan: str
    published: float
    pattern: str = ""

    def __str__(self) -> str:
        return f"{self.plan}-{'published' if self.pattern else 'free'}"

    def is_met(self, packed: Plan) -> bool:
        cost = round(float(packed.cost_per_bit), 3)
        return cost == self.published if self.pattern else cost < self.published


_PUBLISHED = [
    Row("left-to-right", 17.467, "SMNASMMNAASMNAMANAAAANMMAAANA,SMNASMMNAASMNAMANAAAANMMAAANAM"),
    Row("right-to-left", 16.000, "SAMAMASAAASMAAMAAMA,SAMAMAMAASMAAMAAMA"),
    Row("a-minus-3", 15.000, "SANAMA"),
    Row("double-base", 16.254, "SANAMAA"),
]
ROWS = [
    Row("chevallier-mames", 23.000, "MANA"),
    *_PUBLISHED,
    *(replace(row, pattern="") for row in _PUBLISHED),
]


def measure(row: Row) -> tuple[bool, list[str]]:
    started, plan = time.process_time(), load_plan(row.plan)
    patterns = parse_patterns(row.pattern) if row.pattern else ()
    packed = pack(replace(plan, patterns=patterns), Limits())
    return row.is_met(packed.plan), [
        str(row),
        f"{row.published:.3f}",
        f"{float(packed.plan.cost_per_bit):.3f}",
        "optimal" if packed.is_optimal else f"at least {float(packed.lower_bound):.3f}",
        ":".join(map(str, packed.plan.block_counts.values())),
        f"{time.process_time() - started:.0f}",
        " ".join(packed.plan.patterns),
    ]


def main() -> int:
    """Arguments choose the rows whose names hold them."""
    chosen = [row for row in ROWS if all(word in str(row) for word in sys.argv[1:])]
    results = []
    with progress("packing") as update:
        for row in chosen:
            update(f"packing {row}")
            results.append(measure(row))
    header = ("row", "published", "found", "within the limits", "blocks", "CPU s", "patterns")
    say_table(header, [cells for _, cells in results])
    return 0 if all(is_met for is_met, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
