"""Gathers the commands, and turns errors into messages and exit statuses."""

import gc
import importlib
import io
import keyword
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from opgen.api.common import VERSION, OpgenError
from opgen.cli.output import printable, say
from opgen.cli.parameters import with_declared_options

_CLOSED_PIPE = 141  # what a shell reports for SIGPIPE

# The manual's jobs, with the commands that each adds.
_JOBS = {
    "Design a formula": {
        "derive": "Find a formula from its claim alone.",
        "verify": "Prove formulas, kernels and loops, or refute them.",
        "cost": "Count operations, and compare.",
        "optimize": "Search for a cheaper formula.",
        "fuse": "Share work between operations in sequence.",
        "campaign": "Run many searches, and keep what they find.",
        "report": "Write one HTML page to read or share.",
    },
    "Improve the one in your library": {
        "import": "Read a C or Rust function as a program.",
        "convert": "Write a formula as op, efd, op3, LaTeX, Sage or calls.",
    },
    "Vendor a curve": {
        "generate": "Write C, Rust or Verilog for a curve or a field.",
        "check": "Compile and test generated code.",
        "bench": "Measure generated code.",
        "vendor": "Keep generated code in another project.",
    },
    "Build for a microcontroller or an FPGA, with generate": {
        "schedule": "Order operations for few registers, steps or cycles.",
        "atomic": "Pack operations into atomic blocks.",
    },
    "Look up": {
        "list": "Browse the library.",
        "show": "Print an entry as a file to start from.",
    },
}
COMMANDS = {name: summary for job in _JOBS.values() for name, summary in job.items()}


class _Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for job, commands in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])


app = typer.Typer(
    cls=_Group,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done or proved, 1 refuted or failed, 2 bad input, 3 undecided.",
)


class _Command(TyperCommand):
    """Prints arguments as the manual does. Typer would add braces and Python types."""

    def _arguments(self) -> list[TyperArgument]:
        return [p for p in self.params if isinstance(p, TyperArgument)]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(str(p.metavar) for p in self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = self._arguments()
        options = (p.get_help_record(ctx) for p in self.get_params(ctx) if p not in arguments)
        sections = {
            "Arguments": [(p.metavar, p.help) for p in arguments if p.help],
            "Options": [record for record in options if record],
        }
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        say(f"opgen {VERSION}")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Derive, prove and improve elliptic-curve formulas, and compile them.

    \b
    Example: opgen show shortw/jacobian/double > my.op
             opgen optimize my.op -o better.op
             opgen generate better.op --curve p256 --lang c -o out
    """


for name, summary in COMMANDS.items():
    module = importlib.import_module(f"opgen.cli.commands.{name}{'_' * keyword.iskeyword(name)}")
    app.command(name, cls=_Command, short_help=summary)(with_declared_options(module.command))


def main() -> None:
    gc.set_threshold(100_000)  # most objects are parts of trees that live until the end
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _run()
    except (SystemExit, BrokenPipeError) as ending:
        # Typer answers a closed pipe with status 1, which would mean "refuted".
        cause: BaseException | None = ending
        while cause and not isinstance(cause, BrokenPipeError):
            cause = cause.__context__
        if cause:
            os._exit(_CLOSED_PIPE)  # an ordinary exit would try to write what is still buffered
        raise


def _run() -> None:
    try:
        app(prog_name="opgen")
    except OpgenError as error:
        say(printable(str(error)), error=True)
        sys.exit(error.exit_status)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        remedy = "check the path, its permissions and the free space"
        say(printable(str(OpgenError(f"{error.strerror or error}{place}", remedy))), error=True)
        sys.exit(OpgenError.exit_status)
