"""`opgen schedule`."""

from opgen import api
from opgen.api.options import ScheduleOptions
from opgen.cli.options import Input, Json
from opgen.cli.output import printable, progress, say, say_json, say_table


def command(name: Input, options: ScheduleOptions, as_json: Json = False) -> None:
    """Order a formula's operations: in the fewest registers, or the fewest steps on K multipliers.

    Example: opgen schedule shortw/jacobian/add --multipliers 4
    """
    from opgen.api.commands import schedule

    with progress("scheduling"):
        found = api.schedule(api.load_formula(name), **options)
    if as_json:
        say_json(schedule.as_json(found))
        return
    say(printable("\n".join(schedule.opening_lines(found))))
    say_table(*schedule.as_table(found))
    say(schedule.closing_line(found))
