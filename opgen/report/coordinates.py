"""Explains a search for coordinates, and writes its result as one file."""

from dataclasses import dataclass, replace

from opgen.ir.cost import cost_of
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates
from opgen.ir.notation import format_equation
from opgen.library.plans import format_op_plan
from opgen.report.text import printable
from opgen.search.coordinates.search import Choice, System


@dataclass(frozen=True)
class CoordinatesLog:
    choice: Choice
    command: str
    has_comments = True

    def explanation(self) -> list[str]:
        choice = self.choice
        lines = [
            f"coordinates for {choice.plan.name}",
            f"before: {_summary(choice.given)}",
            f"after:  {_summary(choice.best)}",
            *(f"{point} in {_relations(x)}" for point, x in choice.best.spaces.items()),
            f"tried:  {', '.join(choice.tried) or 'nothing'}",
            *["interrupted: this is the best so far"] * choice.was_interrupted,
            f"command: {self.command}",
        ]
        return [" ".join(printable(line).splitlines()) for line in lines]

    def as_text(self) -> str:
        """The coordinates, their formulas and conversions, and the plan on them."""
        plan = self.choice.plan
        operations = (
            replace(operation, formulas=tuple(map(self._credited, operation.formulas)))
            for operation in plan.operations
        )
        conversions = list(map(self._credited, self.choice.conversions))
        text = format_op_plan(replace(plan, operations=tuple(operations)), conversions)
        return "".join(f"# {line}\n" for line in self.explanation()) + "\n" + text

    def as_json(self) -> dict[str, object]:
        return {
            "plan": self.choice.plan.name,
            "before": _entry(self.choice.given),
            "after": _entry(self.choice.best),
            "tried": list(self.choice.tried),
            "text": self.as_text(),
            "interrupted": self.choice.was_interrupted,
            "command": self.command,
        }

    def _credited(self, formula: Formula) -> Formula:
        cost = str(cost_of(formula))
        return replace(formula, source="Found by opgen", note=self.command, stated_cost=cost)


def _summary(system: System) -> str:
    costs = "; ".join(f"{x.operation.name} {cost_of(x.formula)}" for x in system.formulas)
    return f"{system.price:.3f}M a bit ({costs})"


def _relations(space: Coordinates) -> str:
    relations = ", ".join(map(format_equation, space.relations))
    return f"{space.name}: {relations}" if relations else space.name


def _entry(system: System) -> dict[str, object]:
    return {
        "price": system.price,
        "coordinates": {point: _relations(space) for point, space in system.spaces.items()},
        "costs": {x.operation.name: str(cost_of(x.formula)) for x in system.formulas},
    }
