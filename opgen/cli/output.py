"""Results on standard output, and progress on standard error."""

import json
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from opgen.api.common import printable as printable
from opgen.api.common import write_text

if TYPE_CHECKING:
    from opgen.api.commands.derive import CoordinatesLog
    from opgen.api.searching import SearchLog

_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_LOG_LINES = 10.0
_COLOURS = {"proved": "green", "refuted": "red", "undecided": "yellow", "error": "red"}
_EXIT_STATUSES = {"error": 2, "refuted": 1, "undecided": 3}  # the worst first
_CLEAR_LINE = "\r\x1b[K"


def say(text: str = "", *, error: bool = False) -> None:
    """Print a line, over any progress line. Colours are dropped in a pipe."""
    if sys.stderr.isatty():
        sys.stderr.write(_CLEAR_LINE)
        sys.stderr.flush()
    typer.echo(text, err=error)


def coloured(word: str) -> str:
    return typer.style(word, fg=_COLOURS.get(word.strip()), bold=True)


def exit_status(verdicts: Collection[str]) -> int:
    return next((status for word, status in _EXIT_STATUSES.items() if word in verdicts), 0)


def say_json(value: object) -> None:
    say(json.dumps(value, indent=2))


def say_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows)]
    say(typer.style(lines[0], bold=True))
    for line in lines[1:]:
        say(printable(line))


def deliver(text: str, path: Path | None) -> None:
    if path is None or str(path) == "-":
        say(text.removesuffix("\n"))
    else:
        write_text(path, text)


def deliver_search(log: "SearchLog | CoordinatesLog", path: Path | None, as_json: bool) -> None:
    """The formulas, and an explanation on standard error unless it is printed with them."""
    if path or not as_json:
        deliver(log.as_text(), path)
    if as_json:
        say_json(log.as_json())
    elif path or not log.has_comments:
        say("\n".join(log.explanation()), error=True)


@contextmanager
def progress(status: str) -> Iterator[Callable[[str], None]]:
    """Shows the latest status if the work takes long. Yields the function that updates it."""
    latest, started, done = [status], time.monotonic(), threading.Event()
    is_terminal = sys.stderr.isatty()

    def show() -> None:
        pause = _QUIET_SECONDS
        while not done.wait(pause):
            line = f"{printable(latest[0])} ({time.monotonic() - started:.0f} s)"
            sys.stderr.write(_CLEAR_LINE + line[-79:] if is_terminal else line + "\n")
            sys.stderr.flush()
            pause = 0.2 if is_terminal else _SECONDS_BETWEEN_LOG_LINES

    painter = threading.Thread(target=show, daemon=True)
    painter.start()
    try:
        yield lambda text: latest.__setitem__(0, text)
    finally:
        done.set()
        painter.join()
        if is_terminal:
            sys.stderr.write(_CLEAR_LINE)
