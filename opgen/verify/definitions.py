"""Proves what formulas are judged by: models, neutral elements and maps.

The library's own are proved by its tests, and not each time that they are used.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from opgen.algebra.laws import Laws
from opgen.errors import InputError
from opgen.files import LIBRARY_ROOT
from opgen.ir.expression import Apply, Call, Expression, parts_of, value_of
from opgen.ir.formula import Formula
from opgen.ir.model import Constants, Coordinates, Map, Model, Tower
from opgen.ir.notation import format_expression
from opgen.verify.group_law import curves_of, laws_of, prove_group_law
from opgen.verify.neutral import affine_neutral, neutral_at_infinity, neutral_variables, normal_form
from opgen.verify.obligations import Family, Obligation, Sample, Unproved, settle
from opgen.verify.polynomials import Undecided

_Definition = Model | Coordinates | Map


def prove_definitions(definitions: Iterable[object]) -> Unproved:
    """Those of the user's, in order. Raises InputError at the line that is wrong."""
    own = (
        d
        for d in definitions
        if isinstance(d, Model | Coordinates | Map) and not _is_the_librarys(d)
    )
    return sum(map(prove_definition, own), Unproved())


def prove_premises(formula: Formula) -> Unproved:
    """Every definition that the formula's claim rests on."""
    spaces = [formula.space, *(port.space for port in formula.ports)]
    models = [*(space.model for space in spaces), *(each.target for each in formula.maps)]
    unproved = prove_definitions({id(d): d for d in (*models, *spaces)}.values())
    parts = [
        x
        for e in formula.claims + formula.givens + formula.guarantees
        for x in parts_of(e.difference)
    ]
    on_sums = {
        part.name
        for part in parts
        if isinstance(part, Call) and any(isinstance(x, Apply) for x in parts_of(part))
    }
    if formula.torsion:  # an order is stated through the map to a Weierstrass curve
        on_sums.update(each.name for each in formula.maps if each.target != each.source)
    for each in (each for each in formula.maps if not _is_the_librarys(each)):
        try:
            unproved += prove_map(each, Constants(), each.name in on_sums)
        except InputError:  # the formula may assume what the map leaves unsaid
            unproved += prove_map(each, formula.parameters, each.name in on_sums)
    return unproved


def _is_the_librarys(definition: _Definition) -> bool:
    place = definition.lines.get("")
    return place is not None and Path(place.path).parent == LIBRARY_ROOT / "models"


def prove_definition(definition: _Definition) -> Unproved:
    match definition:
        case Model():
            return prove_group_law(definition) + _prove_affine_neutral(definition)
        case Coordinates():
            return _prove_neutral_variables(definition)
        case Map():
            return prove_map(definition, Constants(), is_homomorphism=False)


@lru_cache
def _prove_affine_neutral(model: Model) -> Unproved:
    def holds(sample: Sample) -> bool:
        laws = laws_of(model, sample)
        neutral = laws.neutral(sample.points[0])
        return neutral is not None and laws.equal(neutral, laws.values(model.neutral or ()))

    return _settle_neutral(
        model, model, holds, lambda: affine_neutral(replace(model, neutral=None))
    )


@lru_cache
def _prove_neutral_variables(system: Coordinates) -> Unproved:
    def holds(sample: Sample) -> bool:
        laws = laws_of(system.model, sample)
        stated = normal_form(system, laws, laws.values(system.neutral or ()))
        neutral = neutral_variables(system, laws, sample.points[0])
        return neutral is not None and laws.equal(neutral, stated)

    unstated = replace(system, neutral=None)
    return _settle_neutral(system, system.model, holds, lambda: neutral_at_infinity(unstated))


def _settle_neutral(
    owner: Model | Coordinates,
    model: Model,
    holds: Callable[[Sample], bool],
    right: Callable[[], tuple[Expression, ...] | None],
) -> Unproved:
    if owner.neutral is None:
        return Unproved()
    cause = f"this is not the neutral element of `{owner.name}`"
    remedy = "remove this line"
    obligation = Obligation(holds, cause, remedy, owner.lines.get("neutral"))
    try:
        fact = f"`{owner.name}` has the neutral element that it states"
        return settle(fact, curves_of(model, owner.constants), [obligation])
    except InputError as error:
        with suppress(Undecided):
            values = ", ".join(map(format_expression, right() or ()))
            remedy = f"it is ({values})" if values else f"{remedy}: it has no finite coordinates"
        raise InputError(error.cause, remedy, error.location) from None


@lru_cache
def prove_map(named_map: Map, assumed: Constants, is_homomorphism: bool) -> Unproved:
    """That it leads to its target; and, if asked, that it respects the group law."""
    source, target, name = named_map.source, named_map.target, named_map.name
    constants = source.constants + named_map.own_constants + assumed
    place = named_map.lines.get("image")
    if isinstance(source, Tower):
        return _prove_automorphism(named_map, source, constants)
    assert isinstance(target, Model)

    def ends(sample: Sample) -> tuple[Laws[Any], Laws[Any]]:
        laws = laws_of(source, sample)
        values = {key: laws.values([x])[0] for key, x in named_map.target_parameters}
        return laws, replace(laws, model=target, constants=values or laws.constants)

    def target_is_in_model(sample: Sample) -> bool:
        laws, needed = ends(sample)[1], target.constants
        zeros = [*laws.values(equation.difference for equation in needed.assumptions)]
        zeros += [sign * sign - laws.ring.integer(1) for sign in laws.values(needed.signs)]
        is_singular = any(map(laws.is_zero, laws.values(needed.nonzero)))
        return all(map(laws.is_zero, zeros)) and not is_singular

    def image_is_on_target(sample: Sample) -> bool:
        here, there = ends(sample)
        return there.contains(here.values(named_map.images, sample.points[0]))

    def respects_sums(sample: Sample) -> bool:
        (here, there), (p, q, _) = ends(sample), sample.points
        first, second, total = (here.values(named_map.images, x) for x in (p, q, here.add(p, q)))
        return there.equal(there.add(first, second), total)

    outside = f"the target of `{name}` is no curve of the model `{target.name}`"
    remedy = "check it" + ", and the `where` lines" * bool(named_map.target_parameters)
    obligations = [
        Obligation(target_is_in_model, outside, "check these", named_map.lines.get("where")),
        Obligation(image_is_on_target, f"the image of `{name}` is not on the curve", remedy, place),
    ]
    fact = f"the map `{name}` leads to its target"
    if is_homomorphism:
        cause = f"the map `{name}` does not respect the group law"
        remedy = "correct it, or apply it to single points only"
        obligations.append(Obligation(respects_sums, cause, remedy, place))
        fact += " and respects the group law"
    return settle(fact, curves_of(source, constants), obligations)


def _prove_automorphism(named_map: Map, tower: Tower, constants: Constants) -> Unproved:
    def holds(sample: Sample) -> bool:
        known = {**sample.constants, **dict(zip(tower.generators, sample.points[0], strict=True))}
        images = [value_of(x, sample.ring, known) for x in named_map.images]
        known |= zip(tower.generators, images, strict=True)
        residuals = (value_of(e.difference, sample.ring, known) for e in tower.equations)
        return all(map(sample.is_zero, residuals))

    cause = f"`{named_map.name}` is no automorphism: its images break the tower's equations"
    remedy = "send each generator to a root of its equation"
    family = Family(tower.characteristic, constants, tower.generators, tower.equations, tower)
    obligation = Obligation(holds, cause, remedy, named_map.lines.get("image"))
    return settle(f"the map `{named_map.name}` is an automorphism", family, [obligation])
