"""Finds what opgen generated in a folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from opgen.codegen.manifest import MARKER, Manifest, read_manifest
from opgen.errors import CheckError, InputError, Location
from opgen.files import MAX_FILE_BYTES, read_text

# It shows an output whose manifest has been cut off.
_OPENING = re.compile(
    rb"^( \*|//) (Paths, of which the compiler's flags choose|Machine\. Multipliers: )",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Generated:
    """`source` is the `.c`, `.rs` or `.v` file."""

    source: Path
    manifest: Manifest


def find_outputs(place: Path) -> list[Generated]:
    """Those in or below a folder, or the one that a file is."""
    if not os.path.exists(place):
        raise InputError("there is no such folder", "check the path", Location(str(place)))
    files = _files(place) if place.is_dir() else [place]
    sources = dict.fromkeys(filter(None, map(_source_of, files)))
    found = [Generated(source, read_manifest(read_text(source), source)) for source in sources]
    if not found:
        remedy = "give the folder that `opgen generate` or `opgen vendor` wrote to"
        raise InputError("there is no generated code here", remedy, Location(str(place)))
    return found


def _files(folder: Path) -> Iterator[Path]:
    for root, folders, files in os.walk(folder):
        # A build folder may hold copies.
        is_built = "CACHEDIR.TAG" in files and Path(root) != folder
        folders[:] = sorted(name for name in folders if name[0] != "." and not is_built)
        yield from (
            Path(root, name) for name in sorted(files) if name.endswith((".c", ".h", ".rs", ".v"))
        )


def _source_of(file: Path) -> Path | None:
    """The generated source that a file is or declares. A host's own file need not be text."""
    try:
        is_plain = file.is_file() and file.stat().st_size <= MAX_FILE_BYTES
        data = file.read_bytes() if is_plain else b""
    except OSError as error:
        cause = f"cannot read it: {error.strerror}"
        raise InputError(cause, "check its permissions", Location(str(file))) from None
    if not _OPENING.search(data) and MARKER.encode() not in data:
        return None
    source = file.with_suffix(".c") if file.suffix == ".h" else file
    if not source.exists():
        raise CheckError(f"{source.name} is missing", "generate it again", Location(str(file)))
    return source
