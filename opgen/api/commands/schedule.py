"""`opgen schedule`."""

from typing import Unpack

from opgen.api.options import ScheduleOptions
from opgen.flags import completed
from opgen.ir.formula import Formula
from opgen.report.schedule import as_json, as_table, closing_line, opening_lines
from opgen.search import schedule as scheduling
from opgen.search.schedule import Schedule

__all__ = ["Schedule", "as_json", "as_table", "closing_line", "opening_lines", "schedule"]


def schedule(formula: Formula, **options: Unpack[ScheduleOptions]) -> Schedule:
    options = completed(ScheduleOptions, options)
    multipliers, adders = options["multipliers"], options["adders"]
    units = scheduling.Units(multipliers or 1, adders) if multipliers or adders else None
    return scheduling.schedule(formula, units, options["registers"])
