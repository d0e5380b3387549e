"""From a field to the kernels of its family."""

from opgen.algebra.field import Field
from opgen.kernels import binary, extension, prime, ternary
from opgen.kernels.family import FieldOptions, FieldRuntime
from opgen.kernels.interface import Kernels

__all__ = ["FieldOptions", "FieldRuntime", "Kernels", "runtime_for"]


def runtime_for(field: Field, options: FieldOptions | None = None) -> FieldRuntime:
    options = options or FieldOptions()
    if field.p == 2:
        return binary.runtime(field, options)
    if field.p == 3:
        return ternary.runtime(field, options)
    return prime.runtime(field, options) if field.m == 1 else extension.runtime(field, options)
