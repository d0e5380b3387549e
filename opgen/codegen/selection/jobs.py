"""What a formula is wanted for."""

from dataclasses import dataclass

from opgen.errors import InputError
from opgen.ir.model import Coordinates
from opgen.ir.roles import ADD, CONVERT, NAMED_ROLES, Role

# A role, the name of one, or `mixed-add`, `from-affine` or `to-affine`.
Operation = Role | str


class NoFormula(InputError):
    """No proved formula does a job on a curve."""


@dataclass(frozen=True)
class Job:
    """Every output is in the coordinates `output`. In `lanes`, a formula is priced by rounds."""

    role: Role
    inputs: tuple[Coordinates, ...]
    output: Coordinates
    lanes: int = 1

    def __str__(self) -> str:
        """Its key in a lock."""
        key = f"{self.role}: {', '.join(x.name for x in self.inputs)} -> {self.output.name}"
        return f"{key}, in {self.lanes} lanes" if self.lanes > 1 else key


def role_named(role: Role | str) -> Role:
    return NAMED_ROLES[role] if isinstance(role, str) else role


def job_in(operation: Operation, space: Coordinates, affine: Coordinates) -> Job:
    """The job of an operation on points in these coordinates."""
    match operation:
        case "mixed-add":
            return Job(ADD, (space, affine), space)
        case "from-affine":
            return Job(CONVERT, (affine,), space)
        case "to-affine":
            return Job(CONVERT, (space,), affine)
    role = role_named(operation)
    inputs = {term.point for _, claimed in role.claims for term, _ in claimed}
    return Job(role, (space,) * len(inputs), space)
