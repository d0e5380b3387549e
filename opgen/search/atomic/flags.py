"""The options of a search for atomic blocks as a user spells them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from opgen.dsl.plans import parse_patterns
from opgen.errors import InputError
from opgen.ir.cost import CostModel
from opgen.ir.plan import Plan, Subtraction
from opgen.search.atomic.limits import Limits, parse_blocks
from opgen.search.atomic.search import Packed, pack
from opgen.search.atomic.variants import with_variants

_RANGES = {
    "patterns": (1, 4),
    "registers": (1, 1000),
    "ahead": (0, 4),
    "variants": (0, 8),
    "effort": (1, 1_000_000),
}


@dataclass(frozen=True, kw_only=True)
class Flags:
    cost: str = ""
    subtraction: str | None = None
    patterns: int = Limits.patterns
    pattern: str | None = None
    blocks: str | None = None
    registers: int | None = None
    ahead: int = Limits.ahead
    variants: int = 0
    effort: int = Limits.effort

    def __post_init__(self) -> None:
        CostModel.parse(self.cost)
        if self.subtraction not in (None, *Subtraction):
            remedy = f"choose from {', '.join(Subtraction)}"
            raise InputError(f"`{self.subtraction}` is not a way to subtract", remedy)
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise InputError(f"`--{name}` cannot be {value}", f"give {least} to {most}")

    def applied_to(self, plan: Plan) -> Plan:
        if plan.tables and (self.blocks or self.variants or self.pattern):
            remedy = "remove the tables, or the options that ask for a search"
            raise InputError("this plan has its tables already", remedy, plan.location)
        return replace(
            plan.with_weights(self.cost),
            subtraction=Subtraction(self.subtraction or plan.subtraction),
            patterns=plan.patterns if self.pattern is None else parse_patterns(self.pattern),
        )

    def pack(self, plan: Plan, progress: Callable[[str], None] = lambda _: None) -> Packed:
        plan, blocks = self.applied_to(plan), parse_blocks(self.blocks, plan)
        limits = Limits(self.patterns, self.ahead, self.registers, blocks, self.effort)
        return pack(with_variants(plan, self.variants, progress), limits, progress)
