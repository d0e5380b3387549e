"""Lets a path compute in its own representation of an element, behind the public types."""

from typing import Any

from opgen.kernels.interface import Kernels
from opgen.low import Array, Routine, Struct, Type, Value
from opgen.low.definitions import Definition
from opgen.low.routines import bare


def through_inner(F: Kernels, public: Routine | Definition, inner: Routine | Definition) -> Routine:
    """A function with the signature of `public` that does its work by calling `inner`.

    They are the same function, built on `F` and on `F.inner.kernels`.
    """
    outside, inside = (x.specialise() if isinstance(x, Definition) else x for x in (public, inner))
    if (outside.parameters, outside.results) == (inside.parameters, inside.results):
        return inside
    assert outside.results is not None
    results = [bare(result) for result in outside.results]

    def body(*arguments: Value) -> Any:
        wanted = map(bare, inside.parameters.values())
        returned = inside(*(_converted(F, x, to) for x, to in zip(arguments, wanted, strict=True)))
        values = returned if isinstance(returned, tuple) else (returned,)
        return [_converted(F, x, to) for x, to in zip(values, results, strict=True)]

    return Routine(outside.name, outside.parameters, body, outside.results, outside.doc)


def _converted(F: Kernels, value: Value, to: Type) -> Any:
    assert F.inner
    if value.type == to:
        return value
    if to is F.inner.kernels.Element:
        return F.inner.from_public(value)
    if to is F.Element:
        return F.inner.to_public(value)
    if isinstance(to, Array):
        return to([_converted(F, item, to.element) for item in value])
    assert isinstance(to, Struct)
    return to(*(_converted(F, x, of) for x, of in zip(value, to.members.values(), strict=True)))
