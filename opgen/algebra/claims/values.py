"""Claims about field values, in any domain: `Z3 = 1`, `(X : Z) = reference(x, z)`."""

from collections.abc import Iterator, Sequence
from typing import Generic

from opgen.algebra.claims.protocol import Domain, Exceptional, Operands, Residual
from opgen.ir.claim import is_point_name
from opgen.ir.expression import (
    Apply,
    Call,
    Equation,
    Expression,
    Vector,
    entries,
    names_in,
    ratios_and_values,
)
from opgen.ir.notation import format_equation
from opgen.ir.operations import Op, T, apply, power
from opgen.ir.program import evaluate


class ValueClaims(Generic[T]):
    def __init__(self, domain: Domain[T]) -> None:
        self._domain, self._ring = domain, domain.ring
        self._references = {r.name: r.program for r in domain.formula.references}

    def add_inputs(self, operands: Operands[T]) -> None:
        """The inputs that are defined in other values. A ratio gets a scale of its own."""
        for definition in self._domain.formula.definitions:
            values = self._values(definition.right, operands)
            for part in ratios_and_values(definition.left):
                names = tuple(map(str, entries(part)))
                own, values = values[: len(names)], values[len(names) :]
                if isinstance(part, Vector):
                    own = self._at_any_scale(own, part, definition.right)
                operands.values |= zip(names, own, strict=True)

    def _at_any_scale(self, values: list[T], ratio: Vector, stated: Expression) -> list[T]:
        """In (A : C) = (a + 2 : 4) the unknown is C, so that a verdict can name it."""
        ring, weights = self._ring, ratio.weights
        if all(map(self._domain.is_zero, values)):
            raise Exceptional("a ratio of the inputs is all zeros")
        texts = entries(stated) if len(entries(stated)) == len(values) else ()
        numbers = (i for i, text in enumerate(texts) if isinstance(text, int) and weights[i] == 1)
        pivot = next((i for i in numbers if not self._domain.is_zero(values[i])), None)
        with self._domain.listing_divisors():
            if pivot is None:
                scale = self._domain.free("scale")
            else:
                scale = self._domain.free(str(ratio.operands[pivot])) * ring.inverse(values[pivot])
            ring.inverse(scale)
        return [x * power(ring, scale, weight) for x, weight in zip(values, weights, strict=True)]

    def residuals(self, operands: Operands[T]) -> Iterator[Residual[T]]:
        for claim in self._domain.formula.guarantees:
            if not self._domain.formula.is_about_isogeny(claim):
                yield from self._residuals(claim, operands)

    def _residuals(self, claim: Equation, operands: Operands[T]) -> Iterator[Residual[T]]:
        formula, statement = self._domain.formula, format_equation(claim)
        try:
            wanted = self._values(claim.right, operands)
        except ArithmeticError as error:
            if set(formula.program.outputs).isdisjoint(names_in(claim.right)):
                raise Exceptional(str(error) or f"`{statement}` divides by zero") from None
            yield Residual(self._output_in(claim.right), statement)
            return
        for part in ratios_and_values(claim.left):
            count = len(entries(part))
            expected, wanted = wanted[:count], wanted[count:]
            yield self._residual(part, expected, statement, operands)

    def _residual(
        self, part: Expression, expected: list[T], statement: str, operands: Operands[T]
    ) -> Residual[T]:
        output = self._output_in(part)
        if isinstance(part, Vector) and all(map(self._domain.is_zero, expected)):
            raise Exceptional(f"the ratio in `{statement}` is all zeros")
        try:
            with self._domain.listing_divisors():
                got = self._values(part, operands)
        except ArithmeticError:
            return Residual(output, statement, None, tuple(expected))
        if isinstance(part, Vector):
            expected = self._rescaled(expected, got, part.weights)
        return Residual(output, statement, tuple(got), tuple(expected))

    def _rescaled(self, ratio: list[T], like: list[T], weights: Sequence[int]) -> list[T]:
        """The same ratio, at the non-zero scale that `like` has if they are equal."""
        ring, is_zero = self._ring, self._domain.is_zero
        known = [
            (weight, index) for index, weight in enumerate(weights) if not is_zero(ratio[index])
        ]
        if any(is_zero(like[index]) for _, index in known):
            return ratio
        factors = [(weight, like[i] * ring.inverse(ratio[i])) for weight, i in reversed(known)]
        # Euclid's algorithm on the weights gives the least power of the scale that shows.
        least, scale = min(factors, key=lambda factor: factor[0])
        for weight, factor in factors:
            while weight % least:
                remainder = factor * power(ring, scale, -(weight // least))
                weight, factor, least, scale = least, scale, weight % least, remainder
        with self._domain.listing_divisors():
            ring.inverse(scale)
        return [x * power(ring, scale, w // least) for x, w in zip(ratio, weights, strict=True)]

    def _output_in(self, part: Expression) -> str:
        formula, names = self._domain.formula, set(names_in(part))
        ports = (port.name for port in formula.outputs if names.intersection(port.variables))
        scalars = (name for name in formula.scalar_outputs if name in names)
        return next(iter((*ports, *scalars, *formula.output_names)))

    def _values(self, part: Expression, operands: Operands[T]) -> list[T]:
        """A vector, a call of a program and a point each stand for several values."""
        model = self._domain.formula.model
        match part:
            case int():
                return [self._ring.integer(part)]
            case str() if part in operands.values:
                return [operands.values[part]]
            case Vector(inner):
                return [x for operand in inner for x in self._values(operand, operands)]
            case Call(name, inner) if name in self._references:
                program = self._references[name]
                given = zip(program.inputs, self._values(Vector(inner), operands), strict=True)
                values = evaluate(program, self._ring, operands.values | dict(given))
                return [values[output] for output in program.outputs]
            case Call(name, (point,)) if model and name in model.coordinates:
                return [self._values(point, operands)[model.coordinates.index(name)]]
            case Apply(op, inner) if not self._is_point(part, operands):
                x = [o if isinstance(o, int) else self._values(o, operands)[0] for o in inner]
                return [apply(self._ring, op, x)]
        affine = (
            self._domain.point(part, operands.points) if self._is_point(part, operands) else None
        )
        if affine is None:
            raise ArithmeticError("the neutral element has no coordinates")
        return list(affine)

    def _is_point(self, part: Expression, operands: Operands[T]) -> bool:
        match part:
            case str():
                return is_point_name(part) and part not in operands.values
            case Apply(Op.ADD | Op.SUB | Op.NEG | Op.MUL, inner):
                return any(self._is_point(operand, operands) for operand in inner)
            case Call(name, _):
                return any(name == named_map.name for named_map in self._domain.formula.maps)
        return False
