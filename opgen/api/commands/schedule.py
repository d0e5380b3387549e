"""`opgen schedule`."""

from dataclasses import replace
from typing import Unpack

from opgen.api.options import CycleOptions, GenerateOptions, ScheduleOptions
from opgen.errors import InputError
from opgen.flags import completed
from opgen.ir.formula import Formula
from opgen.ir.microcode import Microcode
from opgen.report import microcode
from opgen.report.schedule import as_json, as_table, closing_line, opening_lines
from opgen.search import schedule as scheduling
from opgen.search.schedule import Schedule

__all__ = [
    "Schedule",
    "as_json",
    "as_table",
    "closing_line",
    "in_cycles",
    "microcode",
    "opening_lines",
    "schedule",
]

_ITERATIONS = 100


def schedule(formula: Formula, **options: Unpack[ScheduleOptions]) -> Schedule:
    options = completed(ScheduleOptions, options)
    multipliers, adders = options["multipliers"], options["adders"]
    units = scheduling.Units(multipliers or 1, adders) if multipliers or adders else None
    return scheduling.schedule(formula, units, options["registers"])


def in_cycles(name: str, options: ScheduleOptions, clocked: CycleOptions) -> Microcode:
    """`name` is a formula, or an operation of the curve's accelerator."""
    # The compiler is slow to load, and a schedule in steps does without it.
    from opgen.codegen.hardware.generate import compile_microcode
    from opgen.codegen.hardware.one_formula import scheduled_formula
    from opgen.codegen.hardware.operations import PAIRINGS
    from opgen.codegen.request import read_any_request
    from opgen.library.inputs import load_formula

    carry, iterations = clocked["carry"], clocked["iterations"]
    if not (clocked["curve"] or clocked["field"]):
        raise InputError("cycles depend on the field", "add `--curve C` or `--field F`")
    if options["adders"] not in (None, 1) or options["registers"]:
        cause = "the accelerator has one adder, and as many registers as it needs"
        raise InputError(cause, "leave out `--adders` and `--registers`")
    if iterations and not carry:
        raise InputError("there is no loop", "add `--carry INPUT=OUTPUT`")
    order = GenerateOptions(
        clocked["curve"],
        "verilog",
        field=clocked["field"],
        multipliers=options["multipliers"],
        digit=clocked["digit"],
    )
    if name in ("mul", *PAIRINGS) and order.curve and not carry:
        order = replace(order, pairing=name in PAIRINGS, only=(name,))
        return compile_microcode(read_any_request(order)).microcode
    formula, request = load_formula(name), read_any_request(replace(order, inputs=(name,)))
    return scheduled_formula(request, formula, carry, iterations or _ITERATIONS)
