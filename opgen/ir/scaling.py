"""Which variables may be multiplied by powers of one factor, and still stand for the same."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from opgen.ir.expression import Apply, Expression, Vector, names_in, ratios_and_values
from opgen.ir.formula import Formula, Port
from opgen.ir.model import Coordinates
from opgen.ir.operations import Op
from opgen.ir.program import Program

Scaling = dict[str, int]  # the power of the factor that each variable takes

_LARGEST_WEIGHT = 9


def output_scalings(formula: Formula) -> list[Scaling]:
    """One for each output port (zeros if it is fixed exactly), and for each claimed ratio."""
    scalings = [_port_scaling(formula, port) for port in formula.outputs]
    parts = [part for claim in formula.guarantees for part in ratios_and_values(claim.left)]
    sides = (*parts, *(claim.right for claim in formula.guarantees))
    uses = Counter(name for side in sides for name in names_in(side))
    for ratio in (part for part in parts if isinstance(part, Vector)):
        names = [name for name in names_in(ratio) if name in formula.program.outputs]
        weights = dict(zip(ratio.operands, ratio.weights, strict=True))
        scaling = {name: weights.get(name, 1) for name in names}
        is_free = all(name in formula.scalar_outputs and uses[name] == 1 for name in names)
        if is_free and all(_weight(entry, scaling) == w for entry, w in weights.items()):
            scalings.append(scaling)
    return scalings


def input_scalings(formula: Formula) -> list[Scaling]:
    """Ways to scale the inputs, under which each value is expected to be homogeneous."""
    if formula.model:
        scalings = [_port_scaling(formula, port) for port in formula.inputs]
    else:
        scalings = [dict.fromkeys(port.variables, 1) for port in formula.inputs]
    ratios = (x for definition in formula.definitions for x in ratios_and_values(definition.left))
    for ratio in (x for x in ratios if isinstance(x, Vector)):
        scalings.append(dict(zip(map(str, ratio.operands), ratio.weights, strict=True)))
    rest = {name: 1 for name in formula.scalars if all(name not in x for x in scalings)}
    if rest and not formula.inputs and _has_degrees(formula.program, rest):
        scalings.append(rest)
    return scalings


def _has_degrees(program: Program, scaling: Scaling) -> bool:
    """Whether every value of the program is homogeneous."""
    degrees = dict(scaling)
    for step in program.steps:
        op = Op.NEG if step.op is Op.COPY else step.op
        if (degree := _weight(Apply(op, step.operands), degrees)) is None:
            return False
        degrees[step.target] = degree
    return True


def is_homogeneous(formula: Formula) -> bool:
    """Whether every input scales, so that the constant 1 is of no use as a value."""
    scalings = input_scalings(formula)
    if formula.model:
        return all(any(scaling.values()) for scaling in scalings)
    return not formula.conditions and all(any(x in s for s in scalings) for x in formula.scalars)


def _port_scaling(formula: Formula, port: Port) -> Scaling:
    pinned = {name for e in (*formula.conditions, *formula.guarantees) for name in e.names}
    if not port.space.model or pinned.intersection(port.variables):
        return dict.fromkeys(port.variables, 0)
    return dict(zip(port.variables, scaling_weights(port.coordinates), strict=True))


@lru_cache
def scaling_weights(system: Coordinates) -> tuple[int, ...]:
    """w such that multiplying each variable by t^w keeps the point; zeros if there is none."""

    def extend(weights: dict[str, int]) -> tuple[int, ...] | None:
        unset = set(system.variables) - weights.keys()
        settled = (r for r in system.relations if unset.isdisjoint(r.names))
        if any(_weight(relation.difference, weights) is None for relation in settled):
            return None
        if not unset:
            return tuple(weights.values())
        name = system.variables[len(weights)]
        options = [0] if name in system.model.coordinates else range(1, _LARGEST_WEIGHT + 1)
        return next(filter(None, (extend(weights | {name: w}) for w in options)), None)

    return extend({}) or (0,) * len(system.variables)


def _weight(expression: Expression, weights: Mapping[str, int]) -> int | None:
    """The degree of a homogeneous expression."""
    if not isinstance(expression, Apply):
        return weights.get(expression, 0) if isinstance(expression, str) else 0
    w = [x for part in expression.operands if (x := _weight(part, weights)) is not None]
    if len(w) < len(expression.operands):
        return None
    match expression.op, expression.operands:
        case Op.ADD | Op.SUB, _:
            return w[0] if w[0] == w[1] else None
        case Op.MUL | Op.DIV, _:
            return w[0] + w[1] if expression.op is Op.MUL else w[0] - w[1]
        case Op.POWER, (_, int(exponent)):
            return w[0] * exponent
    multiple = {Op.NEG: 1, Op.SQUARE: 2, Op.CUBE: 3, Op.INVERSE: -1}.get(expression.op)
    return w[0] * multiple if multiple else None if any(w) else 0
