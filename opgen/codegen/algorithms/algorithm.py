"""What a scalar multiplication is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from opgen.algebra.curve import Curve
from opgen.codegen.lowering.context import Context
from opgen.codegen.options import CodeOptions
from opgen.errors import InputError
from opgen.ir.formula import Formula

Options = CodeOptions[Curve, Formula]  # what is unset is the algorithm's to choose


@dataclass(frozen=True)
class Built:
    """`multiply(k: Scalar, P: Affine) -> Affine` takes any k below n and any P of the subgroup.

    `summary` goes into the header: the method, and the parameters that were chosen. `exports` are
    further public functions, by name. `appendix` is text for the end of the `h`, `c` or `rs` file,
    in which `$` is the prefix.
    """

    multiply: Any
    summary: str
    exports: Mapping[str, object] = field(default_factory=dict)
    appendix: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Algorithm:
    """`unmet` says which condition a curve fails, as the end of "it needs ...", or gives None."""

    name: str
    summary: str
    source: str
    constant_time: bool
    build: Callable[[Context, Options], Built]
    unmet: Callable[[Curve], str | None] = lambda curve: None
    options: tuple[str, ...] = ()
    reveals_point: bool = False  # its time hides the scalar, but P must be public
    is_provable: bool = False  # then `opgen verify --curve` proves its loop

    def require(self, curve: Curve) -> None:
        if need := self.unmet(curve):
            cause = f"`{self.name}` does not apply to {curve.name}: it needs {need}"
            raise InputError(cause, "see `opgen list algorithms --curve` for those that do")
