"""What a formula's proof says of multiples of P."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from opgen.algebra.curve import Curve
from opgen.codegen.proofs.multiples import ZERO, Eigenvalue, Multiple
from opgen.codegen.proofs.points import Point
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.zeros import Family
from opgen.ir.claim import combination
from opgen.ir.expression import Expression
from opgen.ir.model import Coordinates
from opgen.ir.roles import LADDER_STEP, RECOVER, role_of
from opgen.low.domain import Stuck

_MEETS = {
    Family.EQUAL: "equal points",
    Family.OPPOSITE: "opposite points",
    Family.FIRST_NEUTRAL: "the neutral element",
    Family.SECOND_NEUTRAL: "the neutral element",
}


class Claims:
    """Of a formula that selection admitted, so that it can fail on the four families alone."""

    def __init__(self, chosen: Chosen, eigenvalue: Callable[[Chosen], Eigenvalue]) -> None:
        formula = self._formula = chosen.formula
        if not formula.is_on_points_alone or Family.OTHER in chosen.exceptions.families:
            raise Stuck(f"`{formula.name}` is not proved for all points in general position")
        self._eigenvalue = eigenvalue(chosen) if formula.maps else None
        self._inputs = [port.name for port in formula.inputs]
        defined = {given.left for given in formula.givens}
        self._free = [name for name in self._inputs if name not in defined]
        self._results = {claim.left: claim.right for claim in formula.claims}
        if not all(port.name in self._results for port in formula.outputs):
            raise Stuck(f"`{formula.name}` divides a point, and which part it takes is only tested")
        self._handled = {case for case in _MEETS if _handles(chosen, case)}
        # Coordinates without y do not tell Q from -Q.
        ports = [x for x in (*formula.inputs, *formula.outputs) if x.name not in defined]
        self._is_up_to_sign = all(_lacks_sign(chosen.curve, x.coordinates) for x in ports)

    def fault(self, points: Sequence[Point], is_neutral: Callable[[Multiple], bool]) -> str:
        """What the formula meets here that its proof does not cover, if anything."""
        named = dict(zip(self._inputs, points, strict=True))
        multiples = {name: point.multiple or ZERO for name, point in named.items()}
        for given in self._formula.givens:
            left, right = (self._value(side, multiples) for side in (given.left, given.right))
            if is_neutral(left):
                return "the neutral element"
            if not self._are_related(left, right, is_neutral):
                return "points that lack the difference which it is given"
        for case, multiple, is_loose in self._cases([named[name] for name in self._free]):
            if (is_loose or case not in self._handled) and is_neutral(multiple):
                return _MEETS[case]
        return ""

    def results(self, multiples: Sequence[Multiple]) -> list[Multiple]:
        named = dict(zip(self._inputs, multiples, strict=True))
        return [self._value(self._results[port.name], named) for port in self._formula.outputs]

    def _are_related(
        self, left: Multiple, right: Multiple, is_neutral: Callable[[Multiple], bool]
    ) -> bool:
        if self._is_up_to_sign and left.is_known and right.is_plus_or_minus(left):
            return True
        return is_neutral(left.plus(right, -1))

    def _cases(self, free: Sequence[Point]) -> Iterator[tuple[Family, Multiple, bool]]:
        multiples = [point.multiple or ZERO for point in free]
        if len(free) > 2:
            raise Stuck(f"`{self._formula.name}` takes more than two independent points")
        neutral = (Family.FIRST_NEUTRAL, Family.SECOND_NEUTRAL)
        yield from zip(neutral, multiples, (point.is_loose for point in free), strict=False)
        if len(free) == 2:
            yield Family.EQUAL, multiples[0].plus(multiples[1], -1), False
            yield Family.OPPOSITE, multiples[0].plus(multiples[1]), False

    def _value(self, expression: Expression, multiples: Mapping[str, Multiple]) -> Multiple:
        total = ZERO
        for term, factor in combination(expression).items():
            if term.signs or term.point not in multiples:
                raise Stuck(f"the claim of `{self._formula.name}` does not fix its result")
            multiple = multiples[term.point]
            for _ in term.maps:
                assert self._eigenvalue
                multiple = self._eigenvalue.times(multiple)
            total = total.plus(multiple, factor)
        return total


def _handles(chosen: Chosen, case: Family) -> bool:
    """A ladder step and a recovery are admitted only if they do not degenerate in these cases."""
    role = role_of(chosen.formula)
    if role == LADDER_STEP and case is not Family.EQUAL:
        return chosen.verdict.handles(case)
    if role == RECOVER and case is Family.OPPOSITE:
        return case not in chosen.exceptions.families
    return chosen.handles(case)


def _lacks_sign(curve: Curve, space: Coordinates) -> bool:
    """Whether it names only those of the model's coordinates that negation keeps."""
    opposite = curve.group.negate(curve.generator)
    assert opposite
    pairs = zip(space.model.coordinates, curve.generator, opposite, strict=True)
    named = {name for relation in space.relations for name in relation.names} | {*space.variables}
    return not any(name in named for name, x, image in pairs if x != image)
