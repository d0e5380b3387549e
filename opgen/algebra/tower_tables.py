"""The coordinates of a tower's constants on its basis, with the parameters left symbolic."""

from collections.abc import Iterable, Mapping

from opgen.algebra.expansion import Expanded, Expansions, NotRational
from opgen.errors import InputError
from opgen.ir.expression import Apply, Expression
from opgen.ir.model import Tower
from opgen.ir.operations import Op

Coordinates = list[Expression]


class TowerTable:
    """`integers` are the values of those `parameters` that are known."""

    def __init__(
        self, tower: Tower, parameters: Iterable[str], integers: Mapping[str, int]
    ) -> None:
        # Later generators come first, so that each equation leads with a power of its own.
        self._ring = ring = Expansions(
            (*reversed(tower.generators), *parameters), tower.characteristic
        )
        self._count = len(tower.generators)
        ring.values |= {
            x: ring.integer(n) for x, n in integers.items() if x not in tower.generators
        }
        self._equations = [
            ring.of(equation.difference).top for equation in reversed(tower.equations)
        ]
        basis = [ring.of(member).top for member in tower.basis]
        leading = [ring.coefficients(f, self._count) for f in (*basis, *self._equations)]
        is_monic = all(terms[max(terms)] in (1, -1) for terms in leading)
        if not is_monic or any(len(f) != 1 or f.leading_coefficient() != 1 for f in basis):
            cause = f"`{tower.name}` needs monic equations, and a basis of plain monomials"
            raise InputError(
                cause, "write it like `i^2 = -1` and `basis 1, i`", tower.lines.get("")
            )
        self._basis = [max(terms) for terms in leading[: len(basis)]]

    def coordinates(self, constant: Expression) -> Coordinates:
        """Raises NotRational if it divides by a generator, or takes a root."""
        ring, value = self._ring, self._ring.of(constant)
        if any(map(any, ring.coefficients(value.bottom, self._count))):
            raise NotRational
        top = value.top
        for equation in self._equations:
            top %= equation
        terms = ring.coefficients(top, self._count)
        return [
            self._quotient(terms[key], value.bottom) if key in terms else 0 for key in self._basis
        ]

    def _quotient(self, top: Expanded, bottom: Expanded) -> Expression:
        above = self._ring.expression(top)
        return above if bottom == 1 else Apply(Op.DIV, (above, self._ring.expression(bottom)))
