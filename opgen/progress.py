"""The callback through which long work says, in a short line, what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


def silent(status: str) -> None:
    """The default, for a caller that does not listen."""
