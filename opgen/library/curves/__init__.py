"""Concrete curves by library name or from a file."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from opgen.algebra.curve import Curve
from opgen.errors import InputError, Location
from opgen.files import decode_text, read_bytes, read_text
from opgen.ir.model import Model
from opgen.library.curves import database, openssl
from opgen.library.curves.names import FOLDER, curve_names, library_name, remedy_for
from opgen.library.curves.reader import read_curve, read_table
from opgen.library.curves.table import Table
from opgen.library.curves.writer import curve_entries

__all__ = ["curve_names", "is_curve_file", "is_own_format", "library_name", "load_curve"]

SUFFIXES = (".toml", ".json", ".pem", ".der")


def load_curve(name: str | Path, models: Iterable[Model] = ()) -> Curve:
    """A library curve (`b233`, `B-233`, `sect233r1`), or else a file, which is validated.

    `FILE:NAME` is an entry of the Standard Curve Database. A curve file may name one of `models`
    as well as the library's.
    """
    if isinstance(name, str) and (own := library_name(name)):
        return _library_curve(own)
    path, entry = _file_and_entry(str(name))
    if not path.suffix and len(path.parts) < 2 and not os.path.isfile(path):
        remedy = remedy_for(str(name)) or "see `opgen list curves`, or give a curve file"
        raise InputError(f"there is no library curve or file `{name}`", remedy)
    first, *others = (
        _library_curve(found) if isinstance(found, str) else read_table(found, models)
        for found in _descriptions(path, entry)
    )
    if any(curve_entries(other) != curve_entries(first) for other in others):
        raise InputError("it describes different curves", "keep one", Location(str(path)))
    return first


def is_curve_file(name: str) -> bool:
    """Whether the name is plainly meant as that of a file with a curve."""
    path, _ = _file_and_entry(name)
    return path.suffix.lower() in SUFFIXES


def is_own_format(name: str) -> bool:
    """Whether it is a plain file with opgen's keys, and not OpenSSL's or the database's."""
    path, entry = _file_and_entry(name)
    found = _descriptions(path, entry)[0] if os.path.isfile(path) else None
    return isinstance(found, Table) and bool(found.text)


def _file_and_entry(name: str) -> tuple[Path, str]:
    file, _, entry = name.rpartition(":")
    has_entry = not os.path.exists(name) and (file.endswith(".json") or os.path.isfile(file))
    return (Path(file), entry) if has_entry else (Path(name), "")


def _descriptions(path: Path, entry: str) -> list[Table | str]:
    """Each time that the file gives its curve: by its keys, or by a name in the library."""
    data = read_bytes(path)
    if not entry and openssl.is_der(data):
        return [openssl.read_der(data, Location(str(path)))]
    text = decode_text(data, path)
    if not entry and openssl.is_text(text):
        return openssl.read_text(text, path)
    table = Table.parse(text, path)
    return [database.read_entry(table, entry) if entry or database.is_database(table) else table]


@cache
def _library_curve(name: str) -> Curve:
    path = FOLDER / f"{name}.toml"
    return read_curve(read_text(path), path, trusted=True)
