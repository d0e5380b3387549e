"""What binutils say of a linked program, whatever its architecture."""

import subprocess
from pathlib import Path

from opgen.errors import CheckError


def _lines(*command: str | Path) -> list[list[str]]:
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise CheckError(
            f"cannot run `{command[0]}`: {error.strerror}", "install binutils"
        ) from None
    if result.returncode:
        raise CheckError(f"`{command[0]}` cannot read the program: {result.stderr.strip()}")
    return [line.split() for line in result.stdout.splitlines()]


def function_at(program: Path, landmark: str, offset: int) -> str:
    """The name of the function at this distance from a symbol, if the program has names."""
    rows = [row for row in _lines("nm", "-nC", program) if len(row) > 2]
    origin = next((int(row[0], 16) for row in rows if row[2] == landmark), 0)
    # Thumb code has odd addresses, and ARM's `$t` and `$d` only mark where code and data begin.
    names = [
        " ".join(name)
        for address, kind, *name in rows
        if kind in "tTwW" and name[0][0] not in "$." and int(address, 16) & ~1 <= origin + offset
    ]
    return names[-1] if names else ""


def stored_bytes(program: Path) -> int:
    """Of code, constants and initial values: what takes room in flash."""
    text, data, *_ = _lines("size", "-B", program)[1]
    return int(text) + int(data)
