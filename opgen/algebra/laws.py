"""A model's laws exactly as written, in any ring, and the neutral element that they lead to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from opgen.algebra.series import Series, SeriesRing, TooFewTerms
from opgen.ir.expression import Expression, value_of
from opgen.ir.model import Model
from opgen.ir.operations import Ring, T
from opgen.ir.program import Program, evaluate

_Result = TypeVar("_Result")
_SERIES_LENGTHS = (2, 3, 5, 9)


@dataclass(frozen=True)
class Laws(Generic[T]):
    """No special case is handled: where a law divides by zero, ZeroDivisionError is raised."""

    model: Model
    ring: Ring[T]
    is_zero: Callable[[T], bool]
    constants: Mapping[str, T]

    def values(self, expressions: Iterable[Expression], point: Sequence[T] = ()) -> tuple[T, ...]:
        """Of expressions in the constants and the point's coordinates."""
        known = {**self.constants, **dict(zip(self.model.coordinates, point, strict=False))}
        return tuple(value_of(x, self.ring, known) for x in expressions)

    def residuals(self, point: Sequence[T]) -> tuple[T, ...]:
        return self.values((equation.difference for equation in self.model.equations), point)

    def contains(self, point: Sequence[T]) -> bool:
        return all(map(self.is_zero, self.residuals(point)))

    def equal(self, p: Sequence[T], q: Sequence[T]) -> bool:
        return all(self.is_zero(a - b) for a, b in zip(p, q, strict=True))

    def add(self, p: Sequence[T], q: Sequence[T]) -> tuple[T, ...]:
        return self._run(self.model.addition, [*p, *q])

    def double(self, p: Sequence[T]) -> tuple[T, ...]:
        return self._run(self.model.doubling, p)

    def negate(self, p: Sequence[T]) -> tuple[T, ...]:
        return self._run(self.model.negation, p)

    def _run(self, law: Program, operands: Sequence[T]) -> tuple[T, ...]:
        given = {**self.constants, **dict(zip(law.inputs, operands, strict=True))}
        values = evaluate(law, self.ring, given)
        return tuple(values[name] for name in law.outputs)

    def neutral(self, point: Sequence[T]) -> tuple[T, ...] | None:
        """P + (-P) for any point P; None if that is not affine. May raise ArithmeticError."""
        with suppress(ZeroDivisionError):
            return self.add(point, self.negate(point))

        def limit(_: "Laws[Series[T]]", near: Sequence[Series[T]]) -> tuple[T, ...] | None:
            has_pole = any(x.terms and x.order < 0 for x in near)
            return None if has_pole else tuple(x.coefficient(0) for x in near)

        return self.near_neutral(point, limit)

    def near_neutral(
        self,
        point: Sequence[T],
        read: Callable[["Laws[Series[T]]", Sequence[Series[T]]], _Result],
    ) -> _Result:
        """What `read` makes of P(t) - P, where P(t) moves along the curve from P.

        That tends to the neutral element even where the law gives it no value. The series grow
        for as long as `read` raises TooFewTerms.
        """
        for length in _SERIES_LENGTHS:
            with suppress(TooFewTerms):
                ring = SeriesRing(self.ring, self.is_zero, length)
                constants = {name: ring.constant(x) for name, x in self.constants.items()}
                laws = Laws(self.model, ring, lambda x: not x.terms, constants)
                opposite = [ring.constant(x) for x in self.negate(point)]
                return read(laws, laws.add(self._branch(point, laws, ring), opposite))
        raise TooFewTerms

    def _branch(
        self, point: Sequence[T], laws: "Laws[Series[T]]", ring: SeriesRing[T]
    ) -> list[Series[T]]:
        """The curve through the point, as power series, by Hensel's lifting."""

        def errors(terms: Sequence[Sequence[T]], exponent: int) -> list[T]:
            moved = [ring.polynomial(*x) for x in terms]
            return [residual.coefficient(exponent) for residual in laws.residuals(moved)]

        one, axes = self.ring.integer(1), range(len(point))
        steps = ([[x, one] if i == axis else [x] for i, x in enumerate(point)] for axis in axes)
        gradients = list(zip(*(errors(step, 1) for step in steps), strict=True))
        terms = [[x] for x in point]
        for exponent in range(1, ring.length):
            rows = [[*g, e] for g, e in zip(gradients, errors(terms, exponent), strict=True)]
            found = self._solve(rows, free=one if exponent == 1 else ring.zero)
            terms = [[*known, c] for known, c in zip(terms, found, strict=True)]
        return [ring.polynomial(*x) for x in terms]

    def _solve(self, rows: list[list[T]], free: T) -> list[T]:
        """x with row . (x, 1) = 0 for each row. The one unknown that is left open is `free`."""
        count, pivots = len(rows[0]) - 1, {}
        for index in range(len(rows)):
            columns = (c for c in reversed(range(count)) if not self.is_zero(rows[index][c]))
            if (column := next(columns, None)) is not None:
                scale = self.ring.inverse(rows[index][column])
                pivot = [entry * scale for entry in rows[index]]
                rows = [[a - r[column] * b for a, b in zip(r, pivot, strict=True)] for r in rows]
                rows[index], pivots[column] = pivot, index
        if len(pivots) != count - 1:
            raise ArithmeticError("the point is not a smooth point of a curve")
        (left,) = set(range(count)) - pivots.keys()
        solved = {column: -(rows[i][left] * free + rows[i][-1]) for column, i in pivots.items()}
        return [solved.get(column, free) for column in range(count)]
