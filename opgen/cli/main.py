"""Gathers the commands, and turns errors into messages and exit statuses."""

import importlib
import io
import keyword
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand

from opgen.api.common import VERSION, OpgenError
from opgen.cli.output import printable, say
from opgen.cli.parameters import with_declared_options

_CLOSED_PIPE = 141  # what a shell reports for SIGPIPE

# In the order of the work, from a formula to vendored code.
COMMANDS = {
    "list": "Browse the library.",
    "show": "Print an entry as a file to start from.",
    "verify": "Prove formulas, or refute them.",
    "cost": "Count operations, and compare.",
    "convert": "Write a formula as op, efd, op3, LaTeX, Sage or calls.",
    "import": "Read a C or Rust function as a program.",
    "derive": "Find a formula from its claim alone.",
    "optimize": "Search for a cheaper formula.",
    "campaign": "Run many searches, and keep what they find.",
    "fuse": "Share work between operations in sequence.",
    "schedule": "Order operations for few registers or steps.",
    "atomic": "Pack operations into atomic blocks.",
    "generate": "Write C or Rust for a curve.",
    "check": "Compile and test generated code.",
    "bench": "Time generated code.",
    "vendor": "Keep generated code in another project.",
    "report": "Write one HTML page to read or share.",
}

app = typer.Typer(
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
    """Prove elliptic-curve formulas, search for cheaper ones, and emit C or Rust.

    \b
    Example: opgen show shortw/jacobian/double > my.op
             opgen optimize my.op -o better.op
             opgen generate better.op --curve p256 --lang c -o out
    """


for name, summary in COMMANDS.items():
    module = importlib.import_module(f"opgen.cli.commands.{name}{'_' * keyword.iskeyword(name)}")
    app.command(name, cls=_Command, short_help=summary)(with_declared_options(module.command))


def main() -> None:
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
