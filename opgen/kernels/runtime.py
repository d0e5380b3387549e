"""From a field to the kernels of its family."""

from opgen.algebra.field import Field
from opgen.kernels import binary, extension, prime, small, ternary
from opgen.kernels.family import FieldOptions, FieldRuntime
from opgen.kernels.interface import Kernels

__all__ = ["BUILDS", "FieldOptions", "FieldRuntime", "Kernels", "runtime_for"]

# Each has kernels of its own.
BUILDS = (FieldOptions(64), FieldOptions(32), FieldOptions(32, is_small=True))


def runtime_for(field: Field, options: FieldOptions | None = None) -> FieldRuntime:
    options = options or FieldOptions()
    if options.is_small:
        return small.runtime(field)
    if field.p == 2:
        return binary.runtime(field, options)
    if field.p == 3:
        return ternary.runtime(field, options)
    return prime.runtime(field, options) if field.m == 1 else extension.runtime(field, options)
