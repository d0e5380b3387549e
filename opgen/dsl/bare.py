"""A formula that has claims and no statements. Only `opgen derive` can use one."""

from opgen.errors import InputError
from opgen.ir.formula import Formula


class BareClaim(InputError):
    """An error to every other reader. The program of `claim` has no steps."""

    def __init__(self, claim: Formula) -> None:
        outputs = claim.program.outputs
        remedy = f"assign each of {', '.join(outputs)}, or let `opgen derive` find a program"
        super().__init__(f"`{outputs[0]}` is never assigned", remedy, claim.location)
        self.claim = claim
