"""What a `.low` file declares with: its parameters, and the decorators of its functions."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from opgen.low.emitter import error

REQUIRED = object()


@dataclass(frozen=True)
class Parameter:
    default: object


@dataclass(frozen=True)
class External:
    pass


def parameter(default: object = REQUIRED) -> Any:
    """`name: Type = parameter()` is a keyword of `load`."""
    return Parameter(default)


def external() -> Any:
    """`name: Type = external()` is defined by another file of the same `load`."""
    return External()


@dataclass(frozen=True)
class Static:
    """`n = Static("n")` lets a function's annotations name its generation-time parameter `n`."""

    name: str


class Decorator(Enum):
    MACRO = "macro"
    DEFAULT = "default"
    INLINE = "inline"
    NOINLINE = "noinline"
    FALLIBLE = "fallible"  # it has the signature of a function that can fail, even if it cannot

    def __call__(self, condition: object) -> "Decorator | None":
        """`@inline(n < 5)` applies only on a condition."""
        if callable(condition):
            raise error(f"`{self.value}` decorates functions only in a `.low` file")
        return self if condition else None


macro = Decorator.MACRO
default = Decorator.DEFAULT
inline = Decorator.INLINE
noinline = Decorator.NOINLINE
fallible = Decorator.FALLIBLE
# Annotates a generation-time parameter that is no integer.
static = object
