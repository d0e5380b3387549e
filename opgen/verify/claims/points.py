"""Claims about points, on symbolic inputs and by the model's affine law."""

from collections.abc import Iterator
from itertools import combinations

from opgen.algebra.claims.protocol import Operands, Residual
from opgen.ir.claim import combination
from opgen.ir.expression import Equation, names_in, value_of
from opgen.ir.formula import Port
from opgen.ir.notation import format_equation
from opgen.ir.scaling import scaling_weights
from opgen.verify.assumptions import Unmet, Values, solve
from opgen.verify.claims.point_inputs import add_general_points
from opgen.verify.claims.unknowns import Unknowns
from opgen.verify.fractions import Value
from opgen.verify.group import Group, Point
from opgen.verify.neutral import neutral_at_infinity
from opgen.verify.polynomials import Undecided

Residuals = Iterator[Residual[Value]]


class PointClaims:
    def __init__(self, domain: Unknowns) -> None:
        self._domain = domain

    def add_inputs(self, operands: Operands[Value]) -> None:
        add_general_points(self._domain, operands)

    def residuals(self, operands: Operands[Value]) -> Residuals:
        domain, points = self._domain, operands.points
        outputs = {port.name: port for port in domain.formula.outputs}
        claims = [x for x in domain.formula.claims if not domain.formula.is_about_isogeny(x)]
        while claims:
            claim = min(claims, key=lambda c: len(outputs.keys() & set(c.names) - points.keys()))
            claims.remove(claim)
            unread = [name for name in claim.names if name in outputs and name not in points]
            if unread and unread[0] not in names_in(claim.left):
                claim = Equation(claim.right, claim.left, claim.location)
            settled = {term.point for term in combination(claim.left)} - set(names_in(claim.right))
            if len(unread) > 1 or not settled.issuperset(unread):
                raise Undecided(f"`{format_equation(claim)}` does not settle one output by itself")
            group, claimed = domain.group.evaluate(claim.right, points, domain.maps)
            is_explicit = [claim.left] == unread
            for port in (outputs[name] for name in unread):
                with domain.listing_divisors():
                    variables = _variables(port, group, operands.values)
                    if is_explicit:
                        yield from _represents(port, group, variables, claimed)
                    points[port.name] = claimed if is_explicit else _decode(port, group, variables)
            if not is_explicit:
                got = group.evaluate(claim.left, points, domain.maps)[1]
                output = next(name for name in claim.names if name in outputs)
                yield Residual(output, format_equation(claim), got or (), claimed or ())


def _variables(port: Port, group: Group, values: Values) -> Values:
    system = port.coordinates
    if system.model.name != group.model.name:
        raise Undecided(f"{port.name} is on another curve than the point claimed for it")
    own = {name: name for name in system.constants.names if name not in group.constants}
    constants = solve(group.ring, group.constants, own, system.own_constants.assumptions)
    if any(name in equation.names for name in own for equation in system.relations):
        raise Undecided(f"the map gives no values for the constants of `{system.name}`")
    return constants | {a: values[b] for a, b in zip(system.variables, port.variables, strict=True)}


def _represents(port: Port, group: Group, variables: Values, point: Point) -> Residuals:
    """Every relation must hold, so that cached coordinates are checked too."""
    system, ring = port.coordinates, group.ring
    if point is None:
        _check_neutral(port, group, variables)
        return
    affine = dict(zip(group.model.coordinates, point, strict=True))
    for name in (name for name in affine if name in system.variables):
        statement = f"{name}{port.name[1:]} = {name}"
        yield Residual(port.name, statement, (variables[name],), (affine[name],))
    for relation in system.relations:
        try:
            difference = value_of(relation.difference, ring, variables | affine)
            if _could_be_vacuous(relation, port):
                others = {name: ring.free(name) for name in affine if name not in system.variables}
                ring.inverse(_dependence(relation, group, variables, others))
        except ZeroDivisionError:
            raise Unmet(relation) from None
        yield Residual(port.name, format_equation(relation), (difference,), (ring.integer(0),))


def _could_be_vacuous(relation: Equation, port: Port) -> bool:
    """Zero outputs meet x*Z = X whatever x is, but fail x = X/Z on their own."""
    system = port.coordinates
    affine = set(system.model.coordinates) - set(system.variables)
    sides = [set(names_in(side)) for side in (relation.left, relation.right)]
    return any(side & affine and side & set(system.variables) for side in sides)


def _dependence(relation: Equation, group: Group, variables: Values, point: Values) -> Value:
    """The part of the relation's dependence on the point that the outputs decide."""
    field = group.ring.field
    difference = value_of(relation.difference, group.ring, variables | point)
    marks = {u for value in point.values() for factor in value.factors for u in factor.unknowns}
    if all(factor.unknowns.isdisjoint(marks) for factor in difference.numerator):
        raise ZeroDivisionError
    if field.is_zero(difference):
        raise ZeroDivisionError
    kept = {f: n for f, n in difference.factors.items() if f.unknowns.isdisjoint(marks)}
    return field.value(difference.coefficient, kept)


def _check_neutral(port: Port, group: Group, variables: Values) -> None:
    system, ring = port.coordinates, group.ring
    neutral, wrong = neutral_at_infinity(system), Unmet(Equation(port.name, "O"))
    if neutral is None:
        raise wrong
    ratios = []
    for name, x, weight in zip(system.variables, neutral, scaling_weights(system), strict=True):
        wanted = value_of(x, ring, variables)
        if ring.field.is_zero(wanted) != ring.field.is_zero(variables[name]):
            raise wrong
        if not ring.field.is_zero(wanted):
            ratios.append((ring.inverse(variables[name]) * wanted, weight))
    if not all(ring.equal(r**v, s**w) for (r, w), (s, v) in combinations(ratios, 2)):
        raise wrong


def _decode(port: Port, group: Group, variables: Values) -> Point:
    """The point that the output stands for, for a claim such as 2*P3 = P1."""
    system = port.coordinates
    unknown = {name: name for name in group.model.coordinates if name not in system.variables}
    values = solve(group.ring, variables, unknown, system.relations + group.model.equations)
    return tuple(values[name] for name in group.model.coordinates)
