"""Programs of a compiler that builds for no operating system, such as one for microcontrollers."""

import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

_TEMPLATES = Path(__file__).with_name("templates")
_SYSTEMS = ("__unix__", "__APPLE__", "_WIN32")


def _answer(command: Sequence[str], *question: str) -> str:
    """Nothing if the compiler fails, which the build then explains."""
    asked = [*command, *question]
    result = subprocess.run(asked, input="", capture_output=True, text=True, errors="replace")
    return result.stdout.strip()


@cache
def is_bare(command: tuple[str, ...]) -> bool:
    macros = _answer(command, "-dM", "-E", "-x", "c", "-").split()
    return "-nostdlib" in command or (bool(macros) and set(macros).isdisjoint(_SYSTEMS))


@cache
def libraries(command: tuple[str, ...]) -> list[str | Path]:
    """The compiler's own C library and helpers, as far as it has them, since firmware has those."""
    c, helpers = (
        Path(_answer(command, question))
        for question in ("-print-file-name=libc.a", "-print-libgcc-file-name")
    )
    # clang names its own computer's files if it finds no others.
    has_c, has_helpers = (path.is_absolute() and path.is_file() for path in (c, helpers))
    is_complete = has_c and has_helpers and "-nostdlib" not in command
    found: list[str | Path] = ["-lc"] if is_complete else [_TEMPLATES / "memory.c"]
    return ["-nostdlib", "-static", *found, *["-lgcc"] * (has_helpers and "libgcc" in helpers.name)]


def runtime(command: tuple[str, ...]) -> list[str | Path]:
    """What follows the sources on the command line that links a program."""
    return ["-DOPGEN_BARE", _TEMPLATES / "bare.c", *libraries(command)]
