"""Claims about points, on random inputs and by the model's affine law."""

from collections.abc import Iterable, Iterator, Mapping
from random import Random

from opgen.algebra.claims.numbers import Numbers
from opgen.algebra.claims.point_inputs import PointInputs
from opgen.algebra.claims.protocol import Exceptional, Operands, Residual
from opgen.algebra.field import Element, Field
from opgen.algebra.group import Group, Point
from opgen.algebra.solver import System, Unsolved, Values, constants_system, holds
from opgen.ir.expression import Equation, Expression, names_in, value_of
from opgen.ir.formula import Port
from opgen.ir.notation import format_equation

_DECODINGS = 24  # tries at the few points that one representation may stand for

Residuals = Iterator[Residual[Element]]


class PointClaims:
    def __init__(self, domain: Numbers) -> None:
        self._domain = domain
        self._inputs = PointInputs(domain)

    def add_inputs(self, operands: Operands[Element]) -> None:
        self._inputs.add_to(operands)

    def residuals(self, operands: Operands[Element]) -> Residuals:
        formula, points = self._domain.formula, operands.points
        claims = [claim for claim in formula.claims if not formula.is_about_isogeny(claim)]
        ports = {port.name: port for port in formula.outputs}
        while claims:
            claim = min(claims, key=lambda c: sum(n in ports and n not in points for n in c.names))
            claims.remove(claim)
            named = [name for name in claim.names if name in ports]
            port = ports[next((name for name in named if name not in points), named[0])]
            if port.name not in names_in(claim.left):
                claim = Equation(claim.right, claim.left, claim.location)
            if claim.left == port.name and port.name not in (*points, *names_in(claim.right)):
                group, points[port.name] = self._claimed(claim, points)
                variables = self._variables(port, group, operands.values)
                yield from _represents(port, group, variables, points[port.name])
            else:
                yield self._implicit(claim, port, operands)

    def _claimed(self, claim: Equation, points: Mapping[str, Point]) -> tuple[Group, Point]:
        try:
            return self._domain.group_and_point(claim.right, points)
        except ArithmeticError as error:
            raise Exceptional(str(error)) from None

    def _variables(self, port: Port, group: Group, values: Values) -> Values:
        """The constants and the output's variables, by the names that its coordinates use."""
        system, constants = port.coordinates, self._domain.constants | group.parameters
        if group is not self._domain.group:
            constants = constants_system(system.constants).solve(group.field, constants, Random(0))
        names = zip(system.variables, port.variables, strict=True)
        return constants | {own: values[name] for own, name in names}

    def _implicit(
        self, claim: Equation, port: Port, operands: Operands[Element]
    ) -> Residual[Element]:
        """For a claim such as 2*P3 = P1: some point that the output stands for must meet it."""
        domain, model, points = self._domain, port.coordinates.model, operands.points
        group = domain.group
        if not domain.formula.shares_model_with(port):
            group = self._claimed(claim, points)[0]
        variables = self._variables(port, group, operands.values)
        system = System(model.coordinates, (*port.coordinates.relations, *model.equations))
        rng = Random(0)
        residual = Residual[Element](port.name, f"{port.name} is a point of the curve")
        for attempt in range(_DECODINGS):
            try:
                found = system.attempt(group.field, variables, rng, attempt)
                points[port.name] = tuple(found[name] for name in model.coordinates)
                got = domain.group_and_point(claim.left, points, group)[1]
            except (Unsolved, ArithmeticError):
                continue
            expected = self._claimed(claim, points)[1]
            residual = Residual(port.name, format_equation(claim), got or (), expected or ())
            if got == expected:
                break
        points.setdefault(port.name, None)
        return residual


def _represents(port: Port, group: Group, variables: Values, point: Point) -> Residuals:
    system = port.coordinates
    if point is None:
        raise Exceptional(f"{port.name} is the neutral element")
    affine = group.named(point)
    for name, suffixed in zip(system.variables, port.variables, strict=True):
        if name in system.model.coordinates:
            yield Residual(port.name, suffixed, (variables[name],), (affine[name],))
    yield from _broken(port, system.relations, group.field, variables | affine)
    yield from _broken(port, system.model.equations, group.field, affine)
    if group.field.size >> 32:  # in a small field, a chance agreement is too likely
        yield from _vacuous_relations(port, group, variables, affine)


def _vacuous_relations(port: Port, group: Group, variables: Values, affine: Values) -> Residuals:
    """Zero outputs meet a relation such as x*Z = X for every point, and so for a shifted one."""
    system = port.coordinates
    hidden = [x for x in group.model.coordinates if x not in system.variables]
    shifted = {x: affine[x] + group.field.random(Random(f"shift {x}")) for x in hidden}
    for relation in (r for r in system.relations if shifted.keys() & set(r.names)):
        if holds(relation, group.field, variables | shifted):
            yield Residual(port.name, f"{format_equation(relation)} fixes no point")


def _broken(port: Port, equations: Iterable[Equation], field: Field, values: Values) -> Residuals:
    """The side that holds the output's variables is what was got."""
    system = port.coordinates
    own = {name: name + port.name[1:] for name in (*system.variables, *system.model.coordinates)}
    for equation in (e for e in equations if not holds(e, field, values)):
        got, expected = equation.left, equation.right
        if set(system.variables).isdisjoint(names_in(got)):
            got, expected = expected, got
        text = format_equation(equation.renamed(lambda name: own.get(name, name)))
        yield Residual(port.name, text, _value(got, field, values), _value(expected, field, values))


def _value(side: Expression, field: Field, values: Values) -> tuple[Element] | None:
    try:
        return (value_of(side, field, values),)
    except ArithmeticError:
        return None
