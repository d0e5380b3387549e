"""A field with no curve over it. It stands in for the curve when only programs are compiled."""

from dataclasses import dataclass
from random import Random

from opgen.algebra.curve import UnmetAssumption, suits
from opgen.algebra.field import Field
from opgen.algebra.solver import Unsolved, Values, constants_system
from opgen.ir.formula import Formula


@dataclass(frozen=True)
class BareField:
    name: str
    field: Field
    notice = ""

    def constants_for(self, formula: Formula) -> Values:
        """Those that its assumptions fix. Raises UnmetAssumption if it reads another."""

        def refusal(reason: str, remedy: str) -> UnmetAssumption:
            return UnmetAssumption(f"`{formula.name}` {reason}", remedy, formula.location)

        if not suits(formula.characteristic, self.field):
            reason = f"is for another characteristic than that of {self.field}"
            raise refusal(reason, "choose another field, or change its `characteristic`")
        try:
            values = constants_system(formula.constants).consequences(self.field, {}, Random(0))
        except Unsolved as failure:
            reason = f"assumes `{failure}`, which nothing in {self.field} meets"
            raise refusal(reason, "choose another field") from None
        for name in formula.constants.names:
            if name in formula.program.use_counts() and name not in values:
                remedy = f"add a line like `assume {name} = 3`, or make it an input"
                raise refusal(f"uses `{name}`, which has no value", remedy)
        return values
