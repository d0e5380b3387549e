"""The inputs of a program, in any domain. All that it claims is about field values."""

from collections.abc import Iterator
from typing import Generic

from opgen.algebra.claims.protocol import Domain, Operands, Residual
from opgen.ir.operations import T


class ElementClaims(Generic[T]):
    def __init__(self, domain: Domain[T]) -> None:
        self._domain = domain

    def add_inputs(self, operands: Operands[T]) -> None:
        formula = self._domain.formula
        operands.values |= self._domain.solve(
            operands.values, formula.free_scalars, formula.conditions
        )

    def residuals(self, operands: Operands[T]) -> Iterator[Residual[T]]:
        return iter(())
