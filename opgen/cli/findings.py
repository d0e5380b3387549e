"""Gathers the results of searches, and writes them as one file that explains itself."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opgen.cli.output import deliver, printable, say, say_json
from opgen.ir.formula import Formula
from opgen.ir.notation import format_equation
from opgen.library.formats import convert
from opgen.report import search as account
from opgen.search.carrying import Carried
from opgen.search.optimize import Result


def _cost(result: Result) -> str:
    return account.summary(result.formula, result.model)


class Findings:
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
        self.lines += [result.original.full_name, *account.account(result)]
        self.formulas.append(account.credited(result.formula, result.original, self._command))
        if whole_front:
            self.lines += account.front_lines(result)
            for number, rival in enumerate(result.front, 1):
                rival = account.credited(rival, result.original, self._command)
                self.formulas.append(replace(rival, name=f"{rival.name}-front-{number}"))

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
        self.formulas += [account.credited(x, original, self._command) for x in carried.conversions]

    def deliver(self, output: Path | None, as_json: bool) -> None:
        lines = [printable(line) for line in (*self.lines, f"command: {self._command}")]
        if output or not as_json:
            deliver(account.as_text(self.formulas, lines, self._format), output)
        if as_json:
            say_json({"results": [account.as_json(x, self._command) for x in self._results]})
        elif output or self._format in ("efd", "op3"):
            say("\n".join(lines), error=True)
