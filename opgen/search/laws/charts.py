"""Solves the relations of a coordinate system: for its variables, and for the affine point."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from opgen.algebra.solver import isolated
from opgen.ir.expression import Apply, Equation, Expression, names_in, renamed, value_of
from opgen.ir.model import Coordinates
from opgen.ir.operations import Op
from opgen.ir.scaling import scaling_weights
from opgen.search.laws.factored import FactoredRing


@dataclass(frozen=True)
class Chart:
    """Each variable is a function of the affine point, times powers of the free scales.

    `units` are the variables that are scales or their powers, such as Z. `carried` variables, such
    as ZZ = Z^2, are polynomials in the others. The rest are `free`.
    """

    free: tuple[str, ...]
    units: tuple[str, ...]
    carried: dict[str, Expression]
    functions: dict[str, Expression]  # each variable where all scales are 1
    weights: tuple[dict[str, int], ...]  # for each scale, its power in each variable
    affine: dict[str, Expression]  # the model's coordinates in the variables; none if x-only

    def degree(self, variable: str) -> int:
        return max(1, sum(weights[variable] for weights in self.weights))


@lru_cache
def chart_of(space: Coordinates) -> Chart:
    """Raises ArithmeticError unless the relations are rational, and can be solved in turn."""
    coordinates = space.model.coordinates
    carried: dict[str, Expression] = {}
    relations = []
    for relation in space.relations:
        if definition := _definition(relation, space):
            carried[definition[0]] = _substituted(definition[1], carried)
        else:
            relations.append(relation.difference)
    relations = [_substituted(relation, carried) for relation in relations]
    unknown = [x for x in space.variables if x not in carried and x not in coordinates]
    uses = Counter(name for relation in relations for name in names_in(relation))
    solved, ties = _solved(relations, sorted(unknown, key=uses.__getitem__))
    units = tuple(x for x in unknown if x not in solved)
    if any(name in coordinates for tie in ties for name in names_in(tie)):
        raise ArithmeticError(f"the relations of `{space.name}` cannot be solved for its variables")
    general = {x: _substituted(carried.get(x, x), solved) for x in space.variables}
    hidden = [x for x in coordinates if x not in space.variables]
    affine, _ = _solved(relations, hidden)
    return Chart(
        free=tuple(x for x in space.variables if x not in carried and x not in units),
        units=units,
        carried=carried,
        functions={x: _substituted(y, dict.fromkeys(units, 1)) for x, y in general.items()},
        weights=_weights(space, general, units, are_tied=bool(ties)),
        affine={x: affine.get(x, x) for x in coordinates} if len(affine) == len(hidden) else {},
    )


def _definition(relation: Equation, space: Coordinates) -> tuple[str, Expression] | None:
    """The variable that a relation gives as a polynomial in the others."""
    for name, value in (relation.left, relation.right), (relation.right, relation.left):
        reads = set(names_in(value)) - set(space.constants.names)
        is_variable = name in space.variables and name not in space.model.coordinates
        is_in_others = bool(reads) and reads <= set(space.variables) - {name}
        if is_variable and is_in_others and all(_degree(value, x) is not None for x in reads):
            return str(name), value
    return None


def _solved(
    relations: Sequence[Expression], unknowns: Sequence[str]
) -> tuple[dict[str, Expression], list[Expression]]:
    """Solves each relation for the first unknown that it can. Also returns the relations left."""
    solved: dict[str, Expression] = {}
    left = []
    for relation in relations:
        relation = _substituted(relation, solved)
        for name in unknowns:
            if (value := _solution(relation, name)) is not None:
                solved = {x: _substituted(y, {name: value}) for x, y in solved.items()}
                solved[name] = value
                break
        else:
            left.append(relation)
    return solved, [_substituted(relation, solved) for relation in left]


def _solution(zero: Expression, name: str) -> Expression | None:
    value = isolated(name, zero, 0)
    if value is not None or _degree(zero, name) != 1:
        return value
    at_zero, at_one = (_substituted(zero, {name: n}) for n in (0, 1))
    return Apply(Op.DIV, (at_zero, Apply(Op.SUB, (at_zero, at_one))))


def _degree(expression: Expression, name: str) -> int | None:
    """As a polynomial in `name`, if it is one as written."""
    if not isinstance(expression, Apply):
        return int(expression == name)
    degrees = [n for x in expression.operands if (n := _degree(x, name)) is not None]
    if len(degrees) < len(expression.operands):
        return None
    match expression.op, expression.operands:
        case Op.ADD | Op.SUB | Op.NEG, _:
            return max(degrees)
        case Op.MUL, _:
            return sum(degrees)
        case Op.DIV, _ if not degrees[1]:
            return degrees[0]
        case Op.SQUARE | Op.CUBE as op, _:
            return degrees[0] * (2 if op is Op.SQUARE else 3)
        case Op.POWER, (_, int(exponent)) if exponent >= 0:
            return degrees[0] * exponent
    return None if any(degrees) else 0


def _weights(
    space: Coordinates, general: dict[str, Expression], units: Sequence[str], are_tied: bool
) -> tuple[dict[str, int], ...]:
    """Units that a relation ties, as ZZ^3 = ZZZ^2 does, are powers of one scale."""
    if are_tied and units:
        return (dict(zip(space.variables, scaling_weights(space), strict=True)),)
    names = [*space.model.coordinates, *units]
    ring = FactoredRing(space.characteristic, space.constants.names, names)
    powers = {x: dict(value_of(y, ring, ring.names).powers) for x, y in general.items()}
    places = [ring.names[unit].powers[0][0] for unit in units]
    return tuple({x: powers[x].get(place, 0) for x in powers} for place in places)


def _substituted(expression: Expression, values: dict[str, Expression]) -> Expression:
    return renamed(expression, lambda name: values.get(name, name))
