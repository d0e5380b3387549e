"""The one protocol behind which every kind of claim sits.

A kind makes inputs, and lists residuals: pairs of values that must be equal. It runs in two
domains. On the prover's unknowns the two steps give the symbolic inputs and the residuals to
reduce. On random field elements they are sampling and judging, which the search may use too.

A kind whose steps are plain field arithmetic is written once, for any `Domain`.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Generic, Protocol

from opgen.ir.expression import Equation, Expression
from opgen.ir.formula import Formula
from opgen.ir.operations import Ring, T


@dataclass
class Operands(Generic[T]):
    """What the names of a formula stand for in one run."""

    values: dict[str, T]  # constants and inputs, and later the outputs
    points: dict[str, tuple[T, ...] | None]  # affine, or None for a neutral element at infinity
    givens: Sequence[Equation] = ()  # beyond the formula's own, such as P2 = -P1
    attempt: int = 0  # sampling varies its method after failures


@dataclass(frozen=True)
class Residual(Generic[T]):
    """`output` meets `statement` if `got` equals `expected`. None is no value, and equals none."""

    output: str
    statement: str
    got: tuple[T, ...] | None = None
    expected: tuple[T, ...] | None = None


class Exceptional(ArithmeticError):
    """The claimed result is not an affine point, or has no value, so nothing can be compared."""


class Claims(Protocol[T]):
    """A formula's claims of one kind."""

    def add_inputs(self, operands: Operands[T]) -> None:
        """Adds the most general inputs that the formula allows, or random ones."""

    def residuals(self, operands: Operands[T]) -> Iterator[Residual[T]]:
        """Adds the points that the outputs stand for on the way. Callers stop at a failure."""


class Domain(Protocol[T]):
    """Where the claims of one formula are evaluated, with its constants fixed."""

    @property
    def formula(self) -> Formula: ...

    @property
    def ring(self) -> Ring[T]: ...

    def is_zero(self, x: T) -> bool: ...

    def free(self, name: str) -> T:
        """A new unknown, or a random element."""

    def solve(
        self, known: Mapping[str, T], new: Sequence[str], equations: Sequence[Equation]
    ) -> dict[str, T]:
        """`known`, with values for the `new` names that meet the equations."""

    def point(
        self, expression: Expression, points: Mapping[str, tuple[T, ...] | None]
    ) -> tuple[T, ...] | None:
        """A sum of multiples of points, by the model's law."""

    def listing_divisors(self) -> AbstractContextManager[None]:
        """What is divided by meanwhile is a condition of the proof, which the verdict lists."""
