"""The tangent and the chord of a plane curve, as programs that a claim may call.

Each gives (l0 : l1 : l2) for the line l0 + l1*x + l2*y = 0.
"""

from opgen.ir.expression import Apply, Expression, Vector, renamed
from opgen.ir.formula import Reference
from opgen.ir.model import Model
from opgen.ir.operations import Op
from opgen.ir.program import ProgramBuilder

_SHAPE = Vector(("line.0", "line.1", "line.2"), (1, 1, 1))
_X, _Y, _OTHER_X, _OTHER_Y = "line.x1", "line.y1", "line.x2", "line.y2"
_EXPONENTS = {Op.SQUARE: 2, Op.CUBE: 3, Op.INVERSE: -1}


def lines_of(model: Model) -> dict[str, Reference]:
    """`tangent(P)` and `line(P, Q)`, if the model is a plane curve."""
    if len(model.coordinates) != 2 or len(model.equations) != 1:
        return {}
    names: dict[str, Expression] = dict(zip(model.coordinates, (_X, _Y), strict=True))
    curve = renamed(model.equations[0].difference, lambda name: names.get(name, name))
    gradient = derivative(curve, _X), derivative(curve, _Y)
    normal = Apply(Op.SUB, (_Y, _OTHER_Y)), Apply(Op.SUB, (_OTHER_X, _X))
    return {
        "tangent": _through_first_point("tangent", model, (_X, _Y), gradient),
        "line": _through_first_point("line", model, (_X, _Y, _OTHER_X, _OTHER_Y), normal),
    }


def _through_first_point(
    name: str, model: Model, inputs: tuple[str, ...], normal: tuple[Expression, Expression]
) -> Reference:
    builder = ProgramBuilder(inputs, model.constants.names)
    offset, dx, dy = map(str, _SHAPE.operands)
    builder.assign(dx, normal[0])
    builder.assign(dy, normal[1])
    builder.assign(offset, Apply(Op.NEG, (Apply(Op.ADD, (_times(dx, _X), _times(dy, _Y))),)))
    return Reference(name, builder.finish((offset, dx, dy)), _SHAPE, is_built_in=True)


def derivative(expression: Expression, name: str) -> Expression:
    """Of sums, products, quotients and powers. Any other function is taken for a constant."""
    if not isinstance(expression, Apply):
        return int(expression == name)
    x = expression.operands
    d = tuple(derivative(operand, name) for operand in x)
    if all(part == 0 for part in d):
        return 0
    match expression.op:
        case Op.ADD | Op.SUB | Op.NEG:
            return Apply(expression.op, d)
        case Op.MUL:
            return Apply(Op.ADD, (_times(d[0], x[1]), _times(x[0], d[1])))
        case Op.DIV:
            return Apply(Op.DIV, (Apply(Op.SUB, (d[0], _times(expression, d[1]))), x[1]))
    exponent = x[1] if expression.op is Op.POWER else _EXPONENTS.get(expression.op)
    if not isinstance(exponent, int):
        return 0
    return _times(_times(exponent, Apply(Op.POWER, (x[0], exponent - 1))), d[0])


def _times(left: Expression, right: Expression) -> Expression:
    return Apply(Op.MUL, (left, right))
