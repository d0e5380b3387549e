"""Reads an entry of the Standard Curve Database (Jancar and Sedlacek)."""

import re
from typing import Any

from opgen.errors import InputError, Location
from opgen.library.curves.names import misspelt, spelling
from opgen.library.curves.openssl import normal_basis_error
from opgen.library.curves.table import AUTO, Table

_MODELS = {"Edwards": "edwards", "TwistedEdwards": "twisted-edwards", "Montgomery": "montgomery"}
_NAMES_LISTED = 40


def is_database(file: Table) -> bool:
    """A category of curves, or one curve alone."""
    return "curves" in file.entries or {"form", "params"} <= file.entries.keys()


def read_entry(file: Table, wanted: str) -> Table:
    """The entry with that name or alias, under the keys of a curve file."""
    place = Location(str(file.path))
    if not is_database(file):
        cause = f"`:{wanted}` names an entry, but this is no file of the Standard Curve Database"
        raise InputError(cause, "give the file's name alone", place)
    curves: Any = file.entries.get("curves", [file.entries])
    try:
        entry = _find(curves, wanted, place)
        found = re.search(rf'"name"\s*:\s*"{re.escape(entry["name"])}"', file.text)
        place = file.line(file.text.count("\n", 0, found.end()) + 1) if found else place
        table = Table({}, "", file.path, {"": place})
        table.entries.update(_entries(entry, table))
    except (KeyError, TypeError, AttributeError) as error:
        fault = f"`{error.args[0]}` is missing" if isinstance(error, KeyError) else "a wrong type"
        cause = f"this does not follow the Standard Curve Database's schema: {fault}"
        raise InputError(cause, "compare it with the database's schema.json", place) from None
    return table


def _find(curves: list[Any], wanted: str, place: Location) -> Any:
    names = [curve["name"] for curve in curves]
    if wanted in names:
        matches = [curve for curve in curves if curve["name"] == wanted]
    else:
        matches = [curve for curve in curves if not wanted or spelling(wanted) in _spellings(curve)]
    if len(matches) == 1:
        return matches[0]
    cause = f"it holds {len(matches) or 'no'} curves" + f" called `{wanted}`" * bool(wanted)
    meant = not matches and misspelt(wanted, {name: name for name in names})
    listed = ", ".join(names[:_NAMES_LISTED]) + ", ..." * (len(names) > _NAMES_LISTED)
    usual = f"name one as FILE:NAME; it has {listed or 'none'}"
    raise InputError(cause, f"did you mean `{meant}`?" if meant else usual, place)


def _spellings(curve: Any) -> set[str]:
    """An alias is written with its category, as `nist/P-256`."""
    names = [curve["name"], *curve.get("aliases", ())]
    return {spelling(x) for name in names for x in (name, name.rpartition("/")[2])}


def _entries(entry: Any, table: Table) -> dict[str, object]:
    field, form = entry["field"], entry["form"]
    if field.get("basis") == "normal":
        raise normal_basis_error(table.places[""])
    if field.get("type") not in ("Prime", "Binary", "Extension", None):
        raise table.error("", f"opgen has no field of the type `{field['type']}`", "choose another")
    if form != "Weierstrass" and form not in _MODELS:
        raise table.error("", f"the form `{form}` is unknown", "write a curve file with a `model`")

    def terms(polynomial: Any) -> list[list[int]]:
        return [[term["power"], table.as_integer("coeff", term["coeff"])] for term in polynomial]

    def element(value: Any) -> object:
        if "poly" in value:
            return "".join(f"{c:+}*t^{power}" for power, c in terms(value["poly"])) or 0
        return value["raw"]

    p = field["p"] if "p" in field else field.get("base", 2)
    entries: dict[str, object] = {
        "name": entry["name"],
        "source": f"Standard Curve Database, {entry.get('category', '')}/{entry['name']}",
        "p": p,
        "order": entry["order"],
        "cofactor": entry.get("cofactor") or AUTO,
    }
    if "p" not in field:
        entries |= {"m": field["degree"], "modulus": terms(field["poly"])}
    parameters = {key: element(value) for key, value in entry["params"].items()}
    if form in _MODELS:
        entries |= {"model": _MODELS[form], "parameters": parameters}
    elif table.as_integer("p", p) == 2:
        entries |= {"a": parameters["a"], "b": parameters["b"]}
    else:
        entries |= {"a4": parameters["a"], "a6": parameters["b"]}
    point = entry.get("generator")
    coordinates = [element(point[key]) for key in "xy"] if point else ["", ""]
    return entries | {"generator": AUTO if coordinates == ["", ""] else coordinates}
