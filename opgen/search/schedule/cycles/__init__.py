"""Schedules in clock cycles, for the machine of `ir/microcode.py`."""

from opgen.search.schedule.cycles.assembly import assemble

__all__ = ["assemble"]
