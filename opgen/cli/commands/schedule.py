"""`opgen schedule`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from opgen.cli.options import Input, Json
from opgen.cli.output import printable, progress, say, say_json, say_table

if TYPE_CHECKING:
    from opgen.search.schedule import Schedule


def command(
    name: Input,
    registers: Annotated[int | None, Option(metavar="N", min=1, help="The most registers.")] = None,
    multipliers: Annotated[
        int | None, Option(metavar="K", min=1, help="Run up to K products in a step.")
    ] = None,
    adders: Annotated[
        int | None, Option(metavar="K", min=1, help="Run up to K sums in a step; else any number.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Order a formula's operations: in the fewest registers, or the fewest steps on K multipliers.

    Example: opgen schedule shortw/jacobian/add --multipliers 4
    """
    from opgen.library.inputs import load_formula
    from opgen.search.schedule import Units, schedule

    units = Units(multipliers or 1, adders) if multipliers or adders else None
    with progress("scheduling"):
        found = schedule(load_formula(name), units, registers)
    if as_json:
        say_json(_as_json(found))
    else:
        _show(found)


def _as_json(found: "Schedule") -> dict[str, object]:
    from opgen.ir.notation import format_expression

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


def _show(found: "Schedule") -> None:
    from itertools import zip_longest

    from opgen.ir.notation import format_expression

    figures = {"registers": found.registers}
    if found.units:
        figures = {"rounds": found.rounds, "steps": len(found.steps)} | figures
    standing = {True: "the fewest", False: "the fewest found"}
    say(printable(found.formula.full_name))
    for goal, figure in figures.items():
        say(f"  {goal:10} {figure} ({standing[goal in found.minimal]})")
    say(f"\nload {', '.join(f'{register} = {name}' for register, name in found.loads.items())}")
    rows: list[tuple[str, ...]] = []
    for number, step in enumerate(found.steps, 1):
        columns: list[list[str]] = [[str(number)], [], []]
        for work in step:
            text = f"{work.register} = {format_expression(work.value)}"
            columns[2 - work.on_multiplier].append(f"{text}  ({work.name})" if work.name else text)
        rows += zip_longest(*columns, fillvalue="")
    say_table(("step", "multipliers", "adders"), rows)
    say("then " + ", ".join(f"{x} = {format_expression(v)}" for x, v in found.results.items()))
