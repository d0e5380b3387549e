"""`opgen schedule`."""

from opgen import api
from opgen.api.options import CycleOptions, ScheduleOptions
from opgen.cli.options import Input, Json
from opgen.cli.output import printable, progress, say, say_json, say_table


def command(
    name: Input, options: ScheduleOptions, clocked: CycleOptions, as_json: Json = False
) -> None:
    """Order a formula's operations: in the fewest registers, or the fewest steps on K multipliers.

    With a curve or a field, in an accelerator's clock cycles. INPUT may then be `mul` or `eta_t`.

    Example: opgen schedule shortw/jacobian/add --multipliers 4
    """
    from opgen.api.commands import schedule

    if any(clocked.values()):
        with progress("scheduling"):
            code = schedule.in_cycles(name, options, clocked)
        if as_json:
            say_json(schedule.microcode.as_json(code))
        else:
            say(printable("\n".join(schedule.microcode.as_lines(code))))
        return
    with progress("scheduling"):
        found = api.schedule(api.load_formula(name), **options)
    if as_json:
        say_json(schedule.as_json(found))
        return
    say(printable("\n".join(schedule.opening_lines(found))))
    say_table(*schedule.as_table(found))
    say(schedule.closing_line(found))
