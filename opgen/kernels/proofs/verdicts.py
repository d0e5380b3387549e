"""What is known of a kernel."""

from dataclasses import dataclass
from enum import StrEnum

from opgen.errors import Location


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"  # it is beyond the provers, and right on the inputs that were tried
    UNDECIDED = "undecided"
    REFUTED = "refuted"


@dataclass(frozen=True)
class Finding:
    """`trace` has the `.low` statements at which a proof stopped, outermost first.

    `counterexample` has for each operand a bit, an encoding, or its stored words as one integer.
    """

    name: str
    cpu_path: str
    verdict: Verdict
    reason: str = ""
    trace: tuple[Location, ...] = ()
    counterexample: tuple[int, ...] | None = None
    limb_bits: int = 64
    profile: str = "fast"

    def as_json(self) -> dict[str, object]:
        operands = self.counterexample
        return {
            "name": self.name,
            "cpu_path": self.cpu_path,
            "limb_bits": self.limb_bits,
            "profile": self.profile,
            "verdict": self.verdict.value,
            "reason": self.reason,
            "lines": [f"{place.path}:{place.line}" for place in self.trace],
            "counterexample": None if operands is None else list(map(hex, operands)),
        }

    def explanation(self) -> list[str]:
        lines = [self.reason] if self.reason else []
        if self.counterexample is not None:
            lines.append(f"operands, as stored: {', '.join(map(hex, self.counterexample))}")
        return lines + [f"at {x.path}:{x.line}: {x.text.strip()}" for x in self.trace]
