"""Reads what `openssl ecparam` writes: SEC 1's ECParameters as DER or PEM, and its `-text`."""

import re
from pathlib import Path
from typing import Any

from opgen.errors import InputError, Location
from opgen.library.curves.names import library_name
from opgen.library.curves.table import AUTO, Table

_DER_TAGS = (b"\x30", b"\x06")  # a sequence, for explicit parameters; an object identifier
_PEM_BLOCK = re.compile(r"^[ \t]*(-----BEGIN ([A-Z0-9 ]+)-----)", re.MULTILINE)
_TEXT_START = re.compile(r"^[ \t]*(ASN1 OID|Field Type):", re.MULTILINE)
_LABELS = {
    "ASN1 OID": "name",
    "Basis Type": "basis",
    "Prime": "p",
    "Polynomial": "modulus",
    "A": "a",
    "B": "b",
    "Generator": "generator",
    "Order": "order",
    "Cofactor": "cofactor",
}
# A label, and then a word, a number such as `7 (0x7)`, or lines of bytes.
_TEXT_FIELD = re.compile(
    rf"^[ \t]*({'|'.join(_LABELS)})(?: \(\w+\))?:(.*(?:\n\s*[0-9a-fA-F]{{2}}\b[0-9a-fA-F: \t]*$)*)",
    re.MULTILINE,
)
_FROM_KEY = "for a key, save its curve with `openssl ec -in KEY -param_out -out FILE`"


def is_der(data: bytes) -> bool:
    return data.startswith(_DER_TAGS)


def is_text(text: str) -> bool:
    """PEM or `-text`, unless it is quoted in a TOML file's note."""
    found = _PEM_BLOCK.search(text) or _TEXT_START.search(text)
    return bool(found) and not re.search("\"\"\"|'''", text)


def read_der(data: bytes, place: Location) -> Table | str:
    """The keys of a curve file, or the name of a library curve."""
    from asn1crypto.keys import ECDomainParameters

    try:
        parameters = ECDomainParameters.load(data, strict=True)
        if parameters.name == "named":
            return _library_curve(parameters.chosen.dotted, parameters.native, place)
        return Table(_entries(parameters.native, place), "", Path(place.path), {"": place})
    except (ValueError, TypeError, KeyError, AttributeError):
        cause = "these are not the parameters of an elliptic curve, or they are damaged"
        raise InputError(cause, f"write them with `openssl ecparam`; {_FROM_KEY}", place) from None


def _entries(parameters: dict[str, Any], place: Location) -> dict[str, object]:
    kind, field = parameters["field_id"]["field_type"], parameters["field_id"]["parameters"]
    if kind == "prime_field":
        field = {"p": field}
    else:
        # asn1crypto has the wrong identifiers for the bases, so they go by their parameters.
        middle = field["parameters"]
        if middle is None:
            raise normal_basis_error(place)
        exponents = [middle] if isinstance(middle, int) else middle.values()
        field = {"p": 2, "m": field["m"], "modulus": [field["m"], *exponents, 0]}
    return {
        "field": field,
        "a": int.from_bytes(parameters["curve"]["a"]),
        "b": int.from_bytes(parameters["curve"]["b"]),
        "generator": parameters["base"].hex(),
        "order": parameters["order"],
        "cofactor": parameters["cofactor"] or AUTO,
    }


def normal_basis_error(place: Location | None) -> InputError:
    cause = "the field has a normal basis, and opgen computes in a polynomial basis"
    return InputError(cause, "give the curve in a polynomial basis", place)


def _library_curve(identifier: str, name: str, place: Location) -> str:
    if own := library_name(name) or library_name(identifier):
        return own
    cause = f"the file only names its curve, `{name}`, and the library does not have that one"
    remedy = "write out the numbers: `openssl ecparam -in FILE -param_enc explicit -out NEW`"
    raise InputError(cause, remedy, place)


def read_text(text: str, path: Path) -> list[Table | str]:
    """One result for each PEM block of parameters, and one for `-text`. Keys are passed over."""
    from asn1crypto.pem import unarmor

    def place_of(offset: int) -> Location:
        line = text[offset:].partition("\n")[0]
        return Location(str(path), text.count("\n", 0, offset) + 1, text=line)

    results = []
    blocks = list(_PEM_BLOCK.finditer(text))
    for block in blocks:
        if block[2] in ("EC PARAMETERS", "SM2 PARAMETERS"):
            place = Location(str(path), place_of(block.start()).line)
            lines = (line.strip() for line in text[block.start() :].split("\n"))
            try:
                _, _, data = unarmor("\n".join(lines).encode())
            except ValueError:
                cause = "this PEM block is cut short or damaged"
                raise InputError(cause, "write it again with `openssl ecparam`", place) from None
            results.append(read_der(data, place))
    if _TEXT_START.search(text):
        values: dict[str, str] = {}
        places = {"": Location(str(path))}
        for found in _TEXT_FIELD.finditer(text):
            key = _LABELS[found[1]]
            places[key] = place_of(found.start())
            if values.setdefault(key, found[2].strip()) != found[2].strip():
                raise InputError(f"`{found[1]}` is given twice", "keep one curve", places[key])
        results.append(_from_labels(values, places))
    if not results:
        place = Location(str(path), place_of(blocks[0].start()).line)
        raise InputError(f"it holds `{blocks[0][2]}`, and no `EC PARAMETERS`", _FROM_KEY, place)
    return results


def _from_labels(values: dict[str, str], places: dict[str, Location]) -> Table | str:
    if "name" in values:
        return _library_curve(values["name"], values["name"], places["name"])
    if values.pop("basis", "") == "onBasis":
        raise normal_basis_error(places["basis"])
    for label, key in _LABELS.items():
        if key in ("a", "b", "generator", "order") and key not in values:
            raise InputError(f"`{label}:` is missing", "give all of the text", places[""])
    entries: dict[str, object] = {"cofactor": AUTO}
    for key, value in values.items():
        small = re.fullmatch(r"([0-9]{1,20})( \(0x[0-9a-f]+\))?", value)
        if small and small[2] and f" ({int(small[1]):#x})" != small[2]:
            raise InputError("its decimal and hexadecimal differ", "correct one", places[key])
        entries[key] = int(small[1]) if small else f"0x{value}"
    table = Table(entries, "", Path(places[""].path), places)
    if "modulus" in entries:
        bits = table.integer("modulus")
        entries |= {"p": 2, "modulus": [n for n in range(bits.bit_length()) if bits >> n & 1]}
    return table
