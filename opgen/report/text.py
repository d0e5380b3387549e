"""Plain text for a terminal."""


def printable(text: str) -> str:
    """A user's text, without characters that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
