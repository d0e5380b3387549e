"""The most general input points that a formula's assumptions allow."""

from collections.abc import Mapping, Sequence

from opgen.algebra.claims.protocol import Operands
from opgen.ir.expression import Apply, Equation, names_in
from opgen.ir.formula import Formula, Port
from opgen.ir.operations import Op
from opgen.ir.scaling import scaling_weights
from opgen.verify.assumptions import Unmet, Values, solve
from opgen.verify.claims.unknowns import Unknowns
from opgen.verify.fractions import Value
from opgen.verify.group import Group, Point
from opgen.verify.neutral import neutral_at_infinity
from opgen.verify.polynomials import Undecided


def add_general_points(domain: Unknowns, operands: Operands[Value]) -> None:
    """Raises Unmet if no inputs fit."""
    formula, group, special = domain.formula, domain.group, operands.givens
    ports = {port.name: port for port in (*formula.inputs, *formula.hidden)}
    givens = {str(given.left): given.right for given in (*formula.givens, *special)}
    if len(givens) < len(formula.givens) + len(special):
        raise Undecided("a point is defined twice")
    keys = _keys(formula)
    conditions = [condition.renamed(lambda n: keys.get(n, n)) for condition in formula.conditions]
    known = {x.point: [group.constants[n] for n in x.derived.parameters] for x in formula.torsion}
    # A scalar that a condition names is solved for with the first point that shares one with it.
    tied = {name for condition in conditions for name in condition.names}
    free = (name for name in formula.free_scalars if name not in tied)
    values = group.constants | {name: group.ring.free(name) for name in free}
    points = operands.points
    while waiting := [name for name in ports if name not in points]:
        ready = (n for n in waiting if set(waiting).isdisjoint(names_in(givens.get(n, 0))))
        name = min(ready, key=givens.__contains__, default="")
        if not name:
            raise Undecided("the givens define one another in a circle")
        later = tuple(f"{other}." for other in waiting if other != name)
        now = [c for c in conditions if not any(n.startswith(later) for n in c.names)]
        conditions = [condition for condition in conditions if condition not in now]
        scalars = {n: n for c in now for n in c.names if n in formula.scalars and n not in values}
        if name in givens or name in known:
            point = domain.point(givens[name], points) if name in givens else tuple(known[name])
            points[name], values = (
                point,
                _represent(ports[name], group, point, values, now, scalars),
            )
        else:
            values = _free_point(ports[name], group, values, now, scalars)
            points[name] = tuple(values[f"{name}.{x}"] for x in group.model.coordinates)
    scalars = {name: name for name in formula.free_scalars if name not in values}
    values = solve(group.ring, values, scalars, conditions=conditions)
    operands.values |= {name: values[name] for name in formula.free_scalars}
    operands.values |= {name: values[key] for name, key in keys.items() if key in values}


def _keys(formula: Formula) -> dict[str, str]:
    """X1 is `P1.X`. A model's names must not meet the formula's: d2 may be a parameter."""
    keys = {}
    for port in (*formula.inputs, *formula.hidden):
        for name in _own_names(port):
            if name + port.name[1:] not in formula.program.constants + formula.scalars:
                keys[name + port.name[1:]] = f"{port.name}.{name}"
    return keys


def _own_names(port: Port) -> tuple[str, ...]:
    system = port.coordinates
    return tuple(dict.fromkeys(system.model.coordinates + system.variables))


def _localised(port: Port, equations: Sequence[Equation]) -> list[Equation]:
    keys = {name: f"{port.name}.{name}" for name in _own_names(port)}
    return [equation.renamed(lambda name: keys.get(name, name)) for equation in equations]


def _labels(port: Port, known: Mapping[str, object]) -> dict[str, str]:
    labels = {f"{port.name}.{name}": name + port.name[1:] for name in _own_names(port)}
    return {key: label for key, label in labels.items() if key not in known}


def _free_point(
    port: Port, group: Group, values: Values, conditions: list[Equation], scalars: dict[str, str]
) -> Values:
    equations = _localised(port, port.coordinates.relations + group.model.equations)
    return solve(group.ring, values, scalars | _labels(port, values), equations, conditions)


def _represent(
    port: Port,
    group: Group,
    point: Point,
    values: Values,
    conditions: list[Equation],
    scalars: dict[str, str],
) -> Values:
    """Any representation of a known point, with a scale of its own."""
    system, ring = port.coordinates, group.ring
    if point is not None:
        keys = (f"{port.name}.{x}" for x in group.model.coordinates)
        known = values | dict(zip(keys, point, strict=True))
        relations = _localised(port, system.relations)
        return solve(ring, known, scalars | _labels(port, known), relations, conditions)
    neutral = neutral_at_infinity(system)
    affine = {f"{port.name}.{x}" for x in group.model.coordinates}
    if neutral is None or any(affine.intersection(condition.names) for condition in conditions):
        raise Unmet(Equation(port.name, "O"))
    scale = f"{port.name}.scale"
    scaled = [
        Equation(f"{port.name}.{name}", Apply(Op.MUL, (x, Apply(Op.POWER, (scale, weight)))))
        for name, x, weight in zip(system.variables, neutral, scaling_weights(system), strict=True)
    ]
    labels = {key: label for key, label in _labels(port, values).items() if key not in affine}
    values = solve(ring, values, scalars | labels | {scale: "scale"}, [*scaled, *conditions])
    if ring.field.is_zero(values[scale]):
        raise Unmet(Equation(port.name, "O"))
    return values
