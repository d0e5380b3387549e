"""Explains a search's result: what it saved, what it assumes, and how to get it again."""

from collections.abc import Iterator
from dataclasses import replace

from opgen.ir.cost import KINDS, Cost, CostModel, cost_of
from opgen.ir.formula import Formula
from opgen.ir.notation import format_equation, format_expression
from opgen.library.formats import convert
from opgen.search.derive import DERIVED
from opgen.search.exceptions import changed_exceptions, exceptional_inputs
from opgen.search.front import registers_of
from opgen.search.optimize import Result
from opgen.search.polish.constants import ExactConstants
from opgen.verify import Outcome
from opgen.words import count_of

_FOUND = "Found by opgen"


def explain(result: Result) -> list[str]:
    """A few lines of plain text."""
    old, new = result.original, result.formula
    before = "start: " if result.is_derived else "before:"
    lines = [f"{before} {summary(old, result.model)}", f"after:  {summary(new, result.model)}"]
    if new is old and not result.is_derived:
        lines.append("nothing cheaper was found")
    elif not result.is_derived:
        saved = round(result.model.price(cost_of(old)) - result.price, 9)
        lines.append(f"saved:  {saved:g}M, by {_difference(cost_of(old), cost_of(new))}")
    lines.append(f"prices: {_prices(result)}")
    if assumptions := new_assumptions(result):
        lines.append(f"now assumes: {', '.join(assumptions)}")
    lines += [f"exceptional inputs: {change}" for change in _exceptions(result) or ["no change"]]
    lines += result.warnings
    return lines + ["interrupted: this is the best so far"] * result.was_interrupted


def _exceptions(result: Result) -> list[str]:
    if not result.is_derived:
        return changed_exceptions(result.original, result.before, result.formula, result.after)
    failing = [x.inputs for x in result.after.cases.values() if x.outcome is Outcome.FAILS]
    return [f"it {exceptional_inputs(result.after)}", *(f"{inputs} fails" for inputs in failing)]


def new_assumptions(result: Result) -> list[str]:
    old, new = result.original.constants, result.formula.constants
    known = old.nonzero if result.is_derived else (*old.nonzero, *result.before.nonzero)
    exact = ExactConstants(result.formula)
    needed = [x for x in result.after.nonzero if not exact.is_stated_nonzero(x)]
    nonzero = [x for x in (*new.nonzero, *needed) if x not in known]
    return [
        *(format_equation(x) for x in new.assumptions if x not in old.assumptions),
        *dict.fromkeys(f"{format_expression(x)} != 0" for x in nonzero),
    ]


def credited(formula: Formula, original: Formula, command: str) -> Formula:
    """A new formula, with its origin, its cost and the command that found it."""
    if original.source == DERIVED and not original.note:
        return replace(formula, note=command, stated_cost=str(cost_of(formula)))
    if formula is original:
        return formula
    origin = original.full_name + (f" ({original.source})" if original.source else "")
    source, note = f"{_FOUND} from {origin}", command
    if original.source.startswith((_FOUND, DERIVED)):
        source, note = original.source, f"{original.note}; then {command}"
    return replace(formula, source=source, note=note, stated_cost=str(cost_of(formula)))


def as_json(result: Result, command: str) -> dict[str, object]:
    def entry(formula: Formula) -> dict[str, object]:
        cost, model = cost_of(formula), result.model
        return {
            **({"rounds": len(model.timing(cost).rounds)} if model.lanes > 1 else {}),
            "cost": str(cost),
            "counts": cost.as_dict(),
            "price": result.model.price(cost),
            "registers": registers_of(formula),
            "formula": convert([credited(formula, result.original, command)], "op"),
        }

    old, new = result.original, result.formula
    return {
        "name": old.name,
        "before": entry(old),
        "after": entry(new),
        "front": [entry(formula) for formula in result.front],
        "assumptions": new_assumptions(result),
        "exceptions": _exceptions(result),
        "warnings": list(result.warnings),
        "interrupted": result.was_interrupted,
        "command": command,
    }


def front_lines(result: Result) -> Iterator[str]:
    for number, formula in enumerate(result.front, 1):
        yield f"front {number}: {summary(formula, result.model)}"


def summary(formula: Formula, model: CostModel) -> str:
    cost = cost_of(formula)
    rounds = ""
    if model.lanes > 1:
        count = len(model.timing(cost).rounds)
        rounds = f" in {count_of(count, 'round')} of {model.lanes} lanes"
    registers = count_of(registers_of(formula), "register")
    return f"{cost}{rounds} = {model.price(cost):g}M, {registers}"


def _difference(old: Cost, new: Cost) -> str:
    changes = [f"{new[kind] - old[kind]:+}{kind}" for kind in KINDS if new[kind] != old[kind]]
    return " ".join(changes) or "a better order"


def _prices(result: Result) -> str:
    costs = cost_of(result.original), cost_of(result.formula)
    kinds = [kind for kind in KINDS if any(cost[kind] for cost in costs)]
    return ", ".join(f"{kind} = {result.model[kind]:g}" for kind in kinds or "M")
