"""What every command shares, and the command line needs before it runs one."""

from opgen.errors import CheckError, InputError, OpgenError, UndecidedError
from opgen.files import write_text
from opgen.report.text import printable
from opgen.version import VERSION

__all__ = [
    "VERSION",
    "CheckError",
    "InputError",
    "OpgenError",
    "UndecidedError",
    "printable",
    "write_text",
]
