"""A field that is given without a curve."""

import os
from pathlib import Path

from opgen.algebra.bare_field import BareField
from opgen.algebra.field import Field
from opgen.algebra.fields import finite_field
from opgen.algebra.primes import is_prime
from opgen.errors import InputError
from opgen.files import read_text
from opgen.library.curves import is_curve_file, is_own_format, library_name, load_curve
from opgen.library.curves.fields import FIELD_KEYS, MAX_FIELD_BITS, read_field
from opgen.library.curves.names import remedy_for
from opgen.library.curves.numbers import could_be_either_base, read_number
from opgen.library.curves.table import Table

_KEYS = {"name", "source", "note", "field", *FIELD_KEYS}
_REMEDY = "give a prime such as 2^255-19, or a curve file, which needs only its `field`"


def load_field(name: str) -> Field:
    """From a prime such as `2^255-19`, a curve file that has only its field, or any curve."""
    if library_name(name):
        return load_curve(name).field
    if not (os.path.exists(name) or is_curve_file(name)):
        return _prime_field(name)
    if is_own_format(name):
        table = Table.parse(read_text(Path(name)), Path(name))
        if table.entries.keys() <= _KEYS:
            return _field_of(table)
    return load_curve(name).field


def load_bare_field(name: str) -> BareField:
    """Named after its library curve or its file, or else by its size."""
    field = load_field(name)
    stem = Path(name.rpartition(":")[0] or name).stem if is_curve_file(name) else ""
    return BareField(library_name(name) or stem or f"gf{field.size.bit_length()}", field)


def bare_field_of(table: Table) -> BareField:
    """From what `curve_entries` made of it."""
    return BareField(table.string("name"), read_field(table.table("field"), trusted=True))


def _field_of(table: Table) -> Field:
    beside = {key: table.entries[key] for key in FIELD_KEYS if key in table.entries}
    if "field" in table.entries and beside:
        raise table.error(next(iter(beside)), "the field is given twice", "keep `field` alone")
    given = Table(beside, table.text, table.path) if beside else table.table("field")
    return read_field(given, trusted=False)


def _prime_field(text: str) -> Field:
    too_large = InputError(f"a field has at most 2^{MAX_FIELD_BITS} elements", "check the number")
    try:
        number = read_number(text)
    except OverflowError:
        raise too_large from None
    if number is None or number.denominator != 1:
        raise InputError(
            f"`{text}` is no integer, library curve or file", remedy_for(text) or _REMEDY
        )
    p = number.numerator
    if p.bit_length() > MAX_FIELD_BITS:
        raise too_large
    if p < 2 or not is_prime(p):
        is_hexadecimal = could_be_either_base(text) and is_prime(int(read_number(f"0x{text}") or 0))
        remedy = "it was read as decimal: write 0x before it" if is_hexadecimal else _REMEDY
        raise InputError(f"`{text}` is not prime", remedy)
    return finite_field(p)
