"""Other coordinates near given ones, and formulas carried over to them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from opgen.ir.expression import Apply, Equation, Expression, names_in, renamed
from opgen.ir.formula import Formula, Port
from opgen.ir.model import Coordinates, Model
from opgen.ir.operations import Op
from opgen.ir.program import Operand, ProgramBuilder
from opgen.passes import with_program
from opgen.search.terms import raised, term

# The powers of Z under x and y. Other models have each coordinate over Z, or one over Z^2.
_WEIERSTRASS_WEIGHTS = ((2, 3), (1, 1), (1, 2))


@dataclass(frozen=True)
class Change:
    """`forward` gives the variables of `space` in the old ones, and `back` the old in the new."""

    space: Coordinates
    forward: tuple[Expression, ...]
    back: tuple[Expression, ...]


def scaled(space: Coordinates, variable: str, factor: int) -> Change:
    """With `factor` times the variable stored in its place."""
    # A variable that has a coordinate's name is that coordinate, so those are renamed.
    names = {x: x.upper() if x in space.model.coordinates else x for x in space.variables}
    back: dict[str, Expression] = dict(names)
    back[variable] = Apply(Op.DIV, (names[variable], factor))

    def forward(values: Mapping[str, Expression]) -> tuple[Expression, ...]:
        return tuple(_times(factor, values[x]) if x == variable else values[x] for x in names)

    def restated(relation: Equation) -> Equation:
        if relation.left == variable and variable not in names_in(relation.right):
            return Equation(variable, _times(factor, relation.right))
        return relation.renamed(lambda x: x if x in space.model.coordinates else back.get(x, x))

    relations = [Equation(x, back[x]) for x in names if x in space.model.coordinates]
    neutral = space.neutral and forward(dict(zip(names, space.neutral, strict=True)))
    new = replace(
        space,
        name=f"{space.name}-{factor}{variable.lower()}",
        variables=tuple(names.values()),
        relations=(*relations, *(_with_one_bar(restated(x)) for x in space.relations)),
        neutral=neutral,
        title="",
    )
    return Change(new, forward({x: x for x in names}), tuple(back.values()))


def enlarged(space: Coordinates, wide: Coordinates) -> Change:
    """`wide` has one more variable, which its last relation defines."""
    value = wide.relations[-1].right
    if space.neutral:
        neutral = dict(zip(space.variables, space.neutral, strict=True))
        last = 0 if _is_zero(value, neutral) else renamed(value, lambda x: neutral.get(x, x))
        wide = replace(wide, neutral=(*space.neutral, last))
    return Change(wide, (*space.variables, value), space.variables)


def weighted_systems(model: Model) -> Iterator[Coordinates]:
    """Each coordinate over a power of one Z."""
    letters = [name.upper() for name in model.coordinates]
    names = [*letters, "Z", *model.coordinates, *model.constants.names]
    if len(set(names)) < len(names):
        return
    places = range(len(letters))
    others = [tuple(1 + (place == heavy) for place in places) for heavy in (-1, *places)]
    for weights in _WEIERSTRASS_WEIGHTS if model.weierstrass else others:
        relations = (
            Equation(name, Apply(Op.DIV, (letter, raised("Z", weight))))
            for name, letter, weight in zip(model.coordinates, letters, weights, strict=True)
        )
        name = "-".join(["weights", *map(str, weights)])
        yield Coordinates(name, model, (*letters, "Z"), tuple(relations))


def carried_over(formula: Formula, changes: Mapping[str, Change]) -> Formula:
    """The formula between conversions, for the ports that `changes` names."""

    def moved(port: Port) -> Port:
        return Port(port.name, changes[port.name].space) if port.name in changes else port

    (old,) = formula.outputs
    inputs, output = tuple(map(moved, formula.inputs)), moved(old)
    result = replace(formula, space=output.space, inputs=inputs, outputs=(output,))
    builder = ProgramBuilder([x for port in inputs for x in port.variables], result.constants.names)
    values: dict[str, Expression] = {name: name for name in builder.scope}
    for before, after in zip(formula.inputs, inputs, strict=True):
        if change := changes.get(before.name):
            values |= zip(before.variables, (_at(after, x) for x in change.back), strict=True)
    arguments: dict[str, Operand] = {name: builder.lower(x) for name, x in values.items()}
    handles = builder.inline(formula.program, arguments)
    for name, handle in zip(old.variables, handles, strict=True):
        builder.bind(name, handle)
    if change := changes.get(old.name):
        results = [builder.lower(_at(old, value)) for value in change.forward]
        for name, handle in zip(output.variables, results, strict=True):
            builder.bind(name, handle)
    conditions = tuple(x.renamed(lambda name: values.get(name, name)) for x in formula.conditions)
    return with_program(replace(result, conditions=conditions), builder.finish(output.variables))


def _at(port: Port, value: Expression) -> Expression:
    names = dict(zip(port.coordinates.variables, port.variables, strict=True))
    return renamed(value, lambda name: names.get(name, name))


def _times(factor: int, value: Expression) -> Expression:
    return factor * value if isinstance(value, int) else term(Fraction(factor), ((value, 1),))


def _with_one_bar(relation: Equation) -> Equation:
    """y = Y/(2*Z^3) for y = Y/2/Z^3."""
    match relation.right:
        case Apply(Op.DIV, (Apply(Op.DIV, (top, first)), second)):
            return Equation(relation.left, Apply(Op.DIV, (top, Apply(Op.MUL, (first, second)))))
    return relation


def _is_zero(value: Expression, values: Mapping[str, Expression]) -> bool:
    """Whether a factor of it is."""
    if isinstance(value, Apply):
        is_product = value.op in (Op.MUL, Op.SQUARE, Op.CUBE, Op.POWER)
        return is_product and any(_is_zero(x, values) for x in value.operands)
    return isinstance(value, str) and values.get(value) == 0
