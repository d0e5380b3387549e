"""Curves so small that a test can try every point and every scalar."""

import json
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

from opgen.algebra.curve import WEIERSTRASS_KEYS
from opgen.algebra.fields import finite_field
from opgen.algebra.group import Group
from opgen.algebra.polynomials import roots
from opgen.algebra.primes import is_prime
from opgen.library import library
from opgen.library.curves.reader import read_curve
from opgen.library.curves.writer import curve_entries


def _points(field, coefficients):
    a1, a2, a3, a4, a6 = coefficients
    return [
        (x, y)
        for x in map(field, range(field.size))
        for y in roots([-(((x + a2) * x + a4) * x + a6), a1 * x + a3, field.one])
    ]


def all_points(curve):
    """Every affine point, inside the subgroup or not."""
    if curve.weierstrass:
        return _points(curve.field, curve.weierstrass)
    pairs = product(map(curve.field, range(curve.field.size)), repeat=2)
    return [point for point in pairs if curve.group.contains(point)]


@cache
def tiny_curve(p, m=1, cofactor=1, **fixed):
    """A Weierstrass curve over GF(p^m) with this cofactor, found by counting points.

    It has its field's usual form unless `fixed` gives some of a1 .. a6, as in a curve file:
    `tiny_curve(2, 7, 4, a2=0)`, `tiny_curve(3, 5, 7, a2=0, a4=-1, a6=1)`, `tiny_curve(101, a4=-3)`.
    """
    field, rng = finite_field(p, m), Random(0)
    usual = {2: {"a1": 1, "a4": 0}, 3: {"a1": 0, "a4": 0}}.get(p, {"a1": 0, "a2": 0})
    model = next(model for model in library().models() if model.name == "weierstrass")
    for _ in range(1 if len(usual | fixed | {"a3": 0}) == 5 else 1000):
        numbers = {key: rng.randrange(field.size) for key in WEIERSTRASS_KEYS}
        numbers |= {"a3": 0} | usual | fixed
        values = {key: field(n) if n >= 0 else -field(-n) for key, n in numbers.items()}
        points = _points(field, values.values())
        order, rest = divmod(len(points) + 1, cofactor)
        is_singular = len(points) + 1 - field.size in (0, 1, 2)
        if rest or order <= cofactor or not is_prime(order) or is_singular:
            continue
        group = Group(model, field, values)
        generator = next(filter(None, (group.multiply(cofactor, point) for point in points)))
        entries = numbers | {
            "field": {"p": p, "m": m, "modulus": field.modulus},
            "order": order,
            "cofactor": cofactor,
            "generator": list(map(int, generator)),
        }
        return read_curve(json.dumps(entries), Path("tiny.json"))
    raise LookupError(f"no curve over {field} with cofactor {cofactor} was found")


def write_curve(curve, folder):
    """The path of a new curve file in `folder`."""
    path = Path(folder, f"{curve.name}.json")
    path.write_text(json.dumps(curve_entries(curve), indent=1))
    return path
