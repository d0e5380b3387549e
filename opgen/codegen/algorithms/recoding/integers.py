"""Signed integers of a fixed width, for recoding scalars."""

from functools import cache
from pathlib import Path

from opgen.low import Module, load

_GUARD_BITS = 8  # for the sign, for sums, and to keep rounded quotients close


def integers(bits: int) -> Module:
    """The module `integers.low`, for values of up to `bits` bits."""
    return _with_limbs((bits + _GUARD_BITS + 31) // 32)


@cache
def _with_limbs(count: int) -> Module:
    source = Path(__file__).with_name("integers.low")
    return load(source, prefix=f"int{32 * count}_", LIMBS=count)
