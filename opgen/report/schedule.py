"""A schedule for people, and for programs."""

from collections.abc import Iterator
from itertools import zip_longest

from opgen.ir.notation import format_expression
from opgen.search.schedule import Schedule


def as_json(found: Schedule) -> dict[str, object]:
    return {
        "name": found.formula.name,
        "registers": found.registers,
        "rounds": found.rounds,
        "minimal": list(found.minimal),
        "load": dict(found.loads),
        "steps": [
            [
                {
                    "unit": "multiplier" if work.on_multiplier else "adder",
                    "register": work.register,
                    "value": format_expression(work.value),
                    "name": work.name,
                }
                for work in step
            ]
            for step in found.steps
        ],
        "results": {name: format_expression(value) for name, value in found.results.items()},
    }


def opening_lines(found: Schedule) -> Iterator[str]:
    figures = {"registers": found.registers}
    if found.units:
        figures = {"rounds": found.rounds, "steps": len(found.steps)} | figures
    yield found.formula.full_name
    for goal, figure in figures.items():
        yield f"  {goal:10} {figure} (the fewest{'' if goal in found.minimal else ' found'})"
    yield f"\nload {', '.join(f'{register} = {name}' for register, name in found.loads.items())}"


def as_table(found: Schedule) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    rows: list[tuple[str, ...]] = []
    for number, step in enumerate(found.steps, 1):
        products: list[str] = []
        sums: list[str] = []
        for work in step:
            text = f"{work.register} = {format_expression(work.value)}"
            column = products if work.on_multiplier else sums
            column.append(f"{text}  ({work.name})" if work.name else text)
        rows += zip_longest([str(number)], products, sums, fillvalue="")
    return ("step", "multipliers", "adders"), rows


def closing_line(found: Schedule) -> str:
    return "then " + ", ".join(f"{x} = {format_expression(v)}" for x, v in found.results.items())
