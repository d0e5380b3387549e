"""Gathers the results of searches, and writes them as one file that explains itself."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from opgen.ir.formula import Formula
from opgen.ir.notation import format_equation
from opgen.library.formats import convert
from opgen.report.search import as_json, credited, explain, front_lines, summary
from opgen.report.text import printable
from opgen.search.carrying import Carried
from opgen.search.optimize import Result
from opgen.search.parameters import declare_constants

_COMMENT_MARKS = {"op": "#", "latex": "%"}


def _cost(result: Result) -> str:
    return summary(result.formula, result.model)


def _named_apart(formulas: Sequence[Formula]) -> Iterator[Formula]:
    """The front of `f` has an `f-front-1`, and so may an input that an earlier search wrote."""
    taken: set[str] = set()
    for formula in formulas:
        while formula.full_name in taken:
            formula = replace(formula, name=f"{formula.name}-again")
        taken.add(formula.full_name)
        yield formula


class SearchLog:
    def __init__(self, command: str, format_name: str) -> None:
        self.formulas: list[Formula] = []
        self.lines: list[str] = []
        self.was_interrupted = False
        self._results: list[Result] = []
        self._command = command
        self._format = format_name

    def check_format(self, formulas: Sequence[Formula]) -> None:
        """Refuses now what could not be written after the search."""
        convert(formulas, self._format)

    def add(self, result: Result, whole_front: bool = False) -> None:
        self._results.append(result)
        self.was_interrupted |= result.was_interrupted
        self.lines += [result.original.full_name, *explain(result)]
        self.formulas.append(credited(result.formula, result.original, self._command))
        if whole_front:
            self.lines += front_lines(result)
            for number, other in enumerate(result.front, 1):
                other = credited(other, result.original, self._command)
                self.formulas.append(replace(other, name=f"{other.name}-front-{number}"))

    def add_orders(self, results: Sequence[Result]) -> None:
        """Only the cheaper order is written, and both are reported."""
        self.add(results[0])
        for other in results[1:]:
            self._results.append(other)
            self.lines.append(f"the other order, {other.original.name}: {_cost(other)}")

    def add_carried(self, carried: Carried) -> None:
        self.add(carried.best)
        if not carried.relations:
            self.lines.append("no value was found worth carrying")
            return
        self._results.append(carried.plain)
        self.lines.append(f"carrying: {', '.join(map(format_equation, carried.relations))}")
        self.lines.append(f"without carrying: {_cost(carried.plain)}")
        original = carried.plain.original
        self.formulas += [credited(x, original, self._command) for x in carried.conversions]

    @property
    def has_comments(self) -> bool:
        return self._format in _COMMENT_MARKS

    def explanation(self) -> list[str]:
        """A title, and then a few lines for each result."""
        return [printable(line) for line in (*self.lines, f"command: {self._command}")]

    def as_text(self) -> str:
        """A valid file. The explanation leads it as comments, or joins the EFD's `source`."""
        formulas, lines = self.formulas, [" ".join(x.splitlines()) for x in self.explanation()]
        if self._format == "efd":
            formulas = [replace(declare_constants(x), note="; ".join(lines[1:])) for x in formulas]
        text = convert(list(_named_apart(formulas)), self._format)
        if mark := _COMMENT_MARKS.get(self._format):
            return "".join(f"{mark} {line}".rstrip() + "\n" for line in lines) + "\n" + text
        return text

    def as_json(self) -> dict[str, object]:
        return {"results": [as_json(result, self._command) for result in self._results]}
