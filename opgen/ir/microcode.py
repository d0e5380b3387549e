"""What an accelerator is to compute, and the microcode with which it does.

The machine has a register file with two read ports and one write port, an adder with a Frobenius
network behind it, and digit-serial multipliers. One instruction issues in a cycle.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

from opgen.ir.operations import Op
from opgen.ir.program import Operand, Step, is_anonymous

WRITE_LATENCY = 2  # from an instruction that writes to the first that may read
FINISHED = 6  # the recoder's code after the last point operation


def label_of(name: str) -> str:
    """What its author called a value, if anything. A task's names are made distinct after `#`."""
    return "" if is_anonymous(name) else name.partition("#")[0]


@dataclass(frozen=True)
class Machine:
    """For GF(p^m). A multiplier takes `digit` coefficients in a cycle."""

    p: int
    m: int
    multipliers: int
    digit: int

    @property
    def product_latency(self) -> int:
        """From the instruction that starts a product to the first that may write it."""
        return -(-self.m // self.digit) + 1


@dataclass(frozen=True)
class Block:
    """An atomic block. Each slot is an operation, its result, and two operands. `moves` follow."""

    pattern: int
    slots: Sequence[tuple[Op, str, str, str]]
    moves: Mapping[str, str]


@dataclass(frozen=True)
class Stage:
    """`repeats` times: take `bits` from the scalar, run `steps`, and make all `assigns` at once.

    An integer operand is the element with that encoding, but for the count of FROBENIUS. The
    inverse of 0 is 0. Later stages see all that a stage without repeats computes.

    The next stage follows, or else the one that `choices` has for the recoder's next code.
    """

    title: str
    steps: Sequence[Step]
    assigns: Mapping[str, Operand]
    bits: Sequence[str] = ()
    repeats: int = 1
    choices: Mapping[int, int] = field(default_factory=dict)
    blocks: Sequence[Block] = ()  # how to do the steps, if they are an atomic table


@dataclass(frozen=True)
class Task:
    """The operands start in registers 0, 1, ..., and the results end there."""

    name: str
    operands: Sequence[str]
    stages: Sequence[Stage]
    results: Sequence[str]


@dataclass(frozen=True)
class Recoding:
    """How a scalar becomes codes: 0 and 1 add and subtract, 2 doubles and 4 triples.

    The code before a subtraction has 1 added.
    """

    order: int
    is_left_to_right: bool
    has_tripling: bool


class Source(Enum):
    """What an instruction writes."""

    NOTHING = 0
    SUM = 1
    FROBENIUS = 2  # of the sum
    SELECT = 3  # the first term if the instruction before read 0 on port a, else the second
    BIT = 4  # the scalar's next
    PRODUCT = 5


class Control(Enum):
    NEXT = 0
    COUNT = 1  # the loop that follows repeats `argument` more times
    LOOP = 2  # back to `argument`, while repeats are left
    STOP = 3
    JUMP = 4
    CHOOSE = 5  # to `argument` plus the recoder's next code


@dataclass(frozen=True)
class Instruction:
    """The sum is signs[0]*a + signs[1]*b. The multiplier `start` takes a and b as they are."""

    a: int | None = None
    b: int | None = None
    signs: tuple[int, int] = (0, 0)  # modulo p
    start: int | None = None
    source: Source = Source.NOTHING
    unit: int = 0  # the multiplier whose product is written
    target: int = 0
    pause: int = 0  # idle cycles that follow
    control: Control = Control.NEXT
    argument: int = 0
    name: str = ""  # of the value written

    def describe(self, p: int) -> str:
        """Such as `start m0 on r1, r2; r3 = m1`."""
        a, b = (
            f"{'-' * (sign == 2)}r{register}" if sign else "0"
            for sign, register in zip(self.signs, (self.a, self.b), strict=True)
        )
        total = " + ".join(x for x in (a, b) if x != "0").replace("+ -", "- ") or "0"
        value = {
            Source.SUM: total,
            Source.FROBENIUS: f"({total})^{p}" if total.count("r") > 1 else f"{total}^{p}",
            Source.SELECT: f"{a} if that was 0, else {b}",
            Source.BIT: "the next bit",
            Source.PRODUCT: f"m{self.unit}",
        }.get(self.source)
        parts = [f"r{self.target} = {value}"] if value else []
        if self.start is not None:
            parts.insert(0, f"m{self.start} starts r{self.a} * r{self.b}")
        elif self.a is not None and self.signs == (0, 0):
            parts.insert(0, f"test r{self.a}")
        return "; ".join(parts)


@dataclass(frozen=True)
class Segment:
    """A stage's microcode begins at `address`, and takes `cycles` each time.

    `holds` is what registers then hold: earlier values, and the stage's own that were moved ahead.
    """

    address: int
    cycles: int
    holds: Mapping[int, str]
    block_cycles: Sequence[int] = ()


@dataclass(frozen=True)
class Microcode:
    """Each task has a segment for each stage. `constants` are in their registers from power-up."""

    machine: Machine
    tasks: Sequence[Task]
    segments: Sequence[Sequence[Segment]]
    instructions: Sequence[Instruction]
    constants: Mapping[int, int]
    registers: int

    def stages(self, task: int) -> list[tuple[Stage, Segment]]:
        return list(zip(self.tasks[task].stages, self.segments[task], strict=True))

    def cycles(self, task: int, title: str | None = None) -> int:
        """Of a task, or of its stages with one title. Atomic tables are left out."""
        counted = (x for x in self.stages(task) if title in (None, x[0].title) and not x[0].blocks)
        return sum(stage.repeats * segment.cycles for stage, segment in counted)
