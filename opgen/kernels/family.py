"""What a field family provides.

A family is a package here with a function `runtime(field, options) -> FieldRuntime`. It loads its
files with `load_family`, so it writes only `Element`, `ELEMENT_FORM`, `add`, `neg`, `mul`,
`inverse`, `sqrt`, `frobenius`, `trace`, `parity`, `from_bytes` and `to_bytes`, and whatever else it
has or can do faster than `common.low`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.algebra.field import Field
from opgen.kernels.interface import Kernels
from opgen.low import CpuPath, Data, Module, Value, load

COMMON = Path(__file__).with_name("common.low")

OnCoefficients = Callable[[Kernels, Sequence[Value]], list[Value]]


@dataclass(frozen=True)
class FieldOptions:
    limb_bits: int = 64  # 32 leaves only the portable path
    inversion: str = "fastest"  # or "chain": an exponent chain, which can be proved
    is_small: bool = False  # the least code, whatever the options above say
    # For GF(p^m), in place of the schoolbook's: from the coefficients to those of the result.
    mul: OnCoefficients | None = None
    square: OnCoefficients | None = None


@dataclass(frozen=True)
class FieldRuntime:
    paths: tuple[CpuPath, ...]  # fastest first; the last is PORTABLE
    weights: Mapping[str, float]  # rough costs of S, C, I, D, A and N, where M is 1
    kernels: Callable[[CpuPath], Kernels]  # each call makes new types: call it once for a path


def load_family(
    files: Sequence[Path],
    field: Field,
    encode: Callable[[int], Data],
    prefix: str = "fe_",
    **parameters: object,
) -> Module:
    """The family's files, completed by `common.low`."""
    offered = {"field": field, "encode": encode, "BYTES": field.byte_length, "PREFIX": prefix}
    return load(*files, COMMON, prefix=prefix, offered=offered, **parameters)
