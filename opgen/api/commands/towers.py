"""A formula on a nested tower, in the operations of the fields below it."""

import os
from collections.abc import Iterator

from opgen.errors import InputError
from opgen.ir.formula import Formula
from opgen.ir.model import Kind, Tower
from opgen.ir.towers import base_name, views_of
from opgen.library import library
from opgen.library.inputs import read_inputs
from opgen.passes import descent
from opgen.verify import require_proof


def descend(formula: Formula, field: str) -> Formula:
    """The formula with its coefficients in `field`, a lower tower or `ground`. It is proved."""
    fields = list(views_of(formula.tower)) if formula.space.kind is Kind.TOWER else []
    if field not in fields:
        remedy = f"choose from {', '.join(fields)}" if fields else "give a formula on a tower"
        raise InputError(f"`{formula.name}` cannot be written over `{field}`", remedy)
    if field != fields[0] and (formula.conditions or formula.definitions or formula.guarantees):
        cause = f"`{formula.name}` speaks of single coefficients, which are not carried down"
        raise InputError(cause, f"state it over `{field}` yourself", formula.location)
    lower = (
        formula if field == fields[0] else next(x for name, x in descents(formula) if name == field)
    )
    require_proof(lower)
    return lower


def descents(formula: Formula) -> Iterator[tuple[str, Formula]]:
    """Over each field further down, with that field's name."""
    while formula.space.kind is Kind.TOWER and (base := formula.tower.base):
        formula = descent.descend(formula, _candidates(formula, base))
        yield base_name(base), formula


def _candidates(formula: Formula, base: Tower) -> list[Formula]:
    """Those of the formula's own file, of the file that defines the base, and of the library."""
    places = (formula.location, base.lines.get(""))
    paths = dict.fromkeys(place.path for place in places if place and os.path.isfile(place.path))
    own = [found.content for found in read_inputs(paths) if isinstance(found.content, Formula)]
    return own + library().formulas(f"{base.name}/")
