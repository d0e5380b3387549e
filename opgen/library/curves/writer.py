"""Writes a curve with the keys of a curve file."""

import json

from opgen.algebra.bare_field import BareField
from opgen.algebra.curve import WEIERSTRASS_KEYS, Curve


def curve_entries(curve: Curve | BareField) -> dict[str, object]:
    """What `json.dumps` turns into a curve file. A user's own model appears by name only."""
    field = curve.field
    modulus = field.modulus and [list(term) for term in field.modulus]
    over = {"p": hex(field.p), "m": field.m, "modulus": modulus}
    if isinstance(curve, BareField):
        return {"name": curve.name, "field": over}
    entries: dict[str, object] = {"name": curve.name, "source": curve.source, "field": over}
    if curve.weierstrass:
        entries |= zip(WEIERSTRASS_KEYS, map(repr, curve.weierstrass), strict=True)
    else:
        entries["model"] = curve.model.name
        entries["parameters"] = {name: repr(value) for name, value in curve.parameters.items()}
    return entries | {
        "order": hex(curve.order),
        "cofactor": hex(curve.cofactor),
        "generator": list(map(repr, curve.generator)),
    }


def format_curve(curve: Curve | BareField) -> str:
    lines = (f'  "{key}": {json.dumps(value)}' for key, value in curve_entries(curve).items())
    return "{\n" + ",\n".join(lines) + "\n}\n"
