"""What the prover found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from opgen.ir.expression import Expression


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDECIDED = "undecided"


class Outcome(StrEnum):
    CORRECT = "correct"
    FAILS = "fails"
    EXCLUDED = "excluded"  # the coordinates or the assumptions leave no such input
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Case:
    """What the formula does on a family of exceptional inputs, such as `P2 = -P1`."""

    inputs: str
    outcome: Outcome


@dataclass(frozen=True)
class Counterexample:
    """Field elements are the integers sum(c_i p^i). `got` is empty if the program gives nothing."""

    field: str
    values: Mapping[str, int]
    outputs: Mapping[str, int]
    output: str
    statement: str
    got: tuple[int, ...]
    expected: tuple[int, ...]


@dataclass(frozen=True)
class Verdict:
    """A proof covers the curves where no `nonzero` is zero, and inputs where no `vanishing` is.

    `vanishing` is written in the program's inputs and named values. `cases` has the keys `equal`,
    `opposite`, `first-neutral` and `second-neutral`, as far as the formula has such operands.
    """

    status: Status
    reason: str = ""
    counterexample: Counterexample | None = None
    cases: Mapping[str, Case] = field(default_factory=dict)
    vanishing: tuple[Expression, ...] = ()
    nonzero: tuple[Expression, ...] = ()
    relies_on: tuple[str, ...] = ()
    tested: tuple[str, ...] = ()  # what random tests showed, and no proof did
    warnings: tuple[str, ...] = ()

    @property
    def is_proved(self) -> bool:
        return self.status is Status.PROVED

    def handles(self, case: str) -> bool:
        return case in self.cases and self.cases[case].outcome is Outcome.CORRECT

    @property
    def is_unified(self) -> bool:
        return self.handles("equal")
