"""What formulas and programs declare alike."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from opgen.dsl.assignments import Assignment
from opgen.dsl.blocks import Statement
from opgen.dsl.directives import Directives
from opgen.ir.cost import parse_counts
from opgen.ir.formula import Formula
from opgen.ir.model import Constants


def borrowed_constants(assignments: Iterable[Assignment]) -> Constants:
    """Those of the formulas that are called, which become the caller's."""
    return sum((x.callee.own_constants for x in assignments if x.callee), Constants())


def refuse_clashes(header: Statement, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            remedy = (
                "rename the constant or the output, or use another point or letter in the claim"
            )
            raise header.error(f"`{name}` would name two different values", remedy)


def with_notes(formula: Formula, lines: Directives) -> Formula:
    """With its `source`, `note` and `cost` lines, and its place."""
    if cost := lines.optional("cost"):
        parse_counts(cost.text, cost.location)
    return replace(
        formula,
        source=lines.text("source"),
        note=lines.text("note"),
        stated_cost=cost.text if cost else "",
        location=lines.header.location,
    )
