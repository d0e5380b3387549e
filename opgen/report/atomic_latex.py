"""Typesets a checked plan's tables for a paper. The result needs amsmath."""

from collections.abc import Iterator
from itertools import zip_longest

from opgen.dsl.latex import Latex, escape
from opgen.dsl.plan_printer import format_contents, format_instruction
from opgen.ir.plan import Plan, Table
from opgen.report.atomic import (
    DOES_NOT_HIDE,
    HIDES,
    Cell,
    Grid,
    grids,
    halves,
    notes,
    optimality,
    summary,
)
from opgen.search.atomic.search import Packed


def as_latex(plan: Plan, packed: Packed | None) -> str:
    facts = [*summary(plan), *([("search", optimality(packed))] if packed else [])]
    parts = [rf"\noindent\textbf{{{escape(plan.name)}}}. {_sentences(facts)}"]
    parts += ["\n".join(_table(*pair)) for pair in zip(plan.tables, grids(plan), strict=True)]
    parts.append(rf"\noindent {escape(HIDES)} It does not hide {escape('; '.join(DOES_NOT_HIDE))}.")
    return "\n\n".join(parts) + "\n"


def _sentences(facts: list[tuple[str, str]]) -> str:
    return " ".join(escape(f"{label.capitalize()}: {text}.") for label, text in facts)


def _table(table: Table, grid: Grid) -> Iterator[str]:
    latex, columns = Latex(), halves(grid)

    def entry(cell: Cell | None) -> str:
        if cell is None:
            return "& & &"
        instruction = table.instructions[cell.slot - 1]
        work = r"\star" if cell.dummy else format_instruction(instruction, latex)
        meaning = (
            "" if instruction.meaning is None else f"$({latex.expression(instruction.meaning)})$"
        )
        return f"{cell.slot} & {cell.type} & ${work}$ & {meaning}"

    def across(text: str) -> str:
        return rf"\multicolumn{{{4 * len(columns)}}}{{|l|}}{{{text}}} \\ \hline"

    yield r"\begin{table}[htbp]\centering\footnotesize\setlength{\tabcolsep}{4pt}"
    yield rf"\caption{{{escape(grid.title.capitalize())}. {_sentences(notes(grid))}}}"
    yield rf"\begin{{tabular}}{{|{'rcll|' * len(columns)}}} \hline"
    yield across(f"Input: ${format_contents(table.loads, latex)}$")
    yield from (" & ".join(map(entry, row)) + r" \\" for row in zip_longest(*columns))
    yield r"\hline " + across(f"Output: ${format_contents(table.leaves, latex)}$")
    yield r"\end{tabular}"
    yield r"\end{table}"
