"""The constants and functions behind the traits of the public Rust types."""

from typing import Any

from opgen.codegen.features.scalars import scalars_of
from opgen.codegen.interface import Interface
from opgen.codegen.prime_traits import prime_constants
from opgen.codegen.request import Request
from opgen.kernels.interface import Kernels
from opgen.low import Struct

Items = dict[str, object]


def associated_items(interface: Interface, request: Request) -> dict[Struct, Items]:
    """Each type has `equal`, `select` and constants, of which the first is its default value."""
    context = interface.context
    items = {context.F.Element: _of_ring(context.F)}
    if "scalar_equal" in interface.exports:
        scalars = scalars_of(context, request)
        items[scalars.Scalar] = _of_ring(scalars, context.curve.order)
    affine, points = context.points("affine"), context.points()
    items[affine.Point] = _of_group(affine) | {"GENERATOR": interface.exports["GENERATOR"]}
    if points.Point is not affine.Point:
        conversions = {"from_affine": points.from_affine, "to_affine": points.to_affine}
        items[points.Point] = _of_group(points) | conversions
    return items


def of_field(F: Kernels) -> Items:
    """For a field alone."""
    return _of_ring(F, F.field.p if F.field.m == 1 else 0)


def _of_ring(field: Any, prime: int = 0) -> Items:
    """With `prime`, also the constants of the crate `ff`."""
    items = {"ZERO": field.ZERO, "ONE": field.ONE, "equal": field.equal, "select": field.select}
    constants = prime_constants(prime) if prime > 3 else {}
    return items | {name: field.constant(name, value) for name, value in constants.items()}


def _of_group(group: Any) -> Items:
    return {"IDENTITY": group.NEUTRAL, "equal": group.equal, "select": group.select}
