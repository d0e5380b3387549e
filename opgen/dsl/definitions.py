"""Reads the blocks that formulas build on: models, coordinates, towers and maps."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from opgen.algebra.tower_subgroups import exponents_in
from opgen.dsl.assignments import build_program, read_assignments
from opgen.dsl.blocks import Statement
from opgen.dsl.directives import Directives
from opgen.dsl.expressions import Reader
from opgen.dsl.scope import Scope, over
from opgen.dsl.syntax import Node
from opgen.ir.expression import Apply, Call, Equation, parts_of
from opgen.ir.model import Coordinates, Map, Model, Subgroup, Tower
from opgen.ir.operations import Op
from opgen.ir.program import Program

LAW_OPERANDS = {"addition": "12", "doubling": "1", "negation": "1"}


@dataclass(frozen=True)
class Header:
    """`NAME (VARIABLES) on SOURCE over BASE to TARGET`."""

    name: str
    variables: tuple[str, ...]
    on: Statement | None
    over: Statement | None
    to: Statement | None


def read_header(block: Node) -> Header:
    listed = block.optional("variables")
    variables = Reader().names(listed) if listed else ()
    on, base, to = map(block.optional, ("on", "over", "to"))
    if base and block.rule in ("model", "coordinates"):
        raise base.error("only a tower lies `over` a field", "remove this")
    return Header(block.part("LABEL").text, variables, on, base, to)


def read_model(block: Node) -> Model:
    header = read_header(block)
    lines, laws = Directives(block), _split_laws(block)
    constants, _ = lines.constants()
    _refuse_clash(block, header.variables, constants.names)
    reader = Reader((*header.variables, *constants.names))
    curves = lines.all("curve") or [lines.one("curve", "curve y^2 = x^3 + a*x + b")]

    def law(name: str) -> Program:
        if name not in laws:
            remedy = f"add `{name}:`, then lines that assign {header.variables[0]}3 and so on"
            raise block.statement.error(f"the model has no {name} law", remedy)
        inputs = [x + index for index in LAW_OPERANDS[name] for x in header.variables]
        outputs = [x + "3" for x in header.variables]
        _refuse_clash(block, inputs, constants.names)
        assignments = read_assignments(laws[name].nodes("assignment"))
        return build_program(laws[name].statement, assignments, inputs, constants.names, outputs)

    return Model(
        header.name,
        lines.characteristic(),
        header.variables,
        constants,
        tuple(map(reader.equation, curves)),
        law("addition"),
        law("doubling"),
        law("negation"),
        lines.values("neutral", constants.names, len(header.variables)),
        lines.values("weierstrass", constants.names, 5),
        lines.text("title"),
    )


def _split_laws(block: Node) -> dict[str, Node]:
    """Each law, with the assignments that stand below it."""
    laws: dict[str, Node] = {}
    name = ""
    for line in block.nodes("law", "assignment"):
        if line.rule == "law":
            name = line.part("LAW").text
            if name in laws:
                raise line.statement.error(f"the {name} is given twice", "keep one")
            laws[name] = line
        elif name:
            laws[name] = replace(laws[name], children=(*laws[name].children, line))
        else:
            raise line.statement.error("this line belongs to no law", "put `addition:` above it")
    return laws


def read_coordinates(block: Node, scope: Scope) -> Coordinates:
    header = read_header(block)
    model = scope.model(header.on) if header.on else scope.current_model(block.statement)
    lines = Directives(block)
    own, _ = lines.constants(model.constants.names)
    constants = (model.constants + own).names
    _refuse_clash(block, header.variables, constants)
    relations = _equations(lines, (*header.variables, *model.coordinates, *constants))
    named = {name for relation in relations for name in relation.names}
    for variable in header.variables:
        if variable not in named and variable not in model.coordinates:
            remedy = f"add a relation such as `{model.coordinates[0]} = X/Z`"
            raise block.statement.error(f"nothing says what `{variable}` is", remedy)
    if not {*named, *header.variables}.intersection(model.coordinates):
        remedy = f"add a relation such as `{model.coordinates[0]} = X/Z`"
        raise block.statement.error("these coordinates say nothing of the point", remedy)
    neutral = lines.values("neutral", constants, len(header.variables))
    title = lines.text("title")
    return Coordinates(header.name, model, header.variables, relations, own, neutral, title)


def read_tower(block: Node, scope: Scope) -> Tower:
    header, lines = read_header(block), Directives(block)
    base = scope.tower(header.over) if header.over else None
    inherited = (*base.constants.names, *base.generators) if base else ()
    constants, _ = lines.constants(inherited)
    _refuse_clash(block, header.variables, (*inherited, *constants.names))
    equations = _equations(lines, (*header.variables, *inherited, *constants.names))
    if len(equations) != len(header.variables):
        remedy = f"give one for each, in order, like `{header.variables[0]}^2 = -1`"
        raise block.statement.error("generators and equations differ in number", remedy)
    basis = Reader(header.variables).expressions(lines.one("basis", "basis 1, i"))
    is_inherited = base and not lines.all("characteristic")
    p = base.characteristic if base and is_inherited else lines.prime_characteristic()
    if base and base.characteristic != p:
        raise block.statement.error(
            f"`{base.name}` has another characteristic", "leave it out here"
        )
    return Tower(
        header.name, p, constants, header.variables, equations, basis, lines.text("title"), base
    )


def read_subgroup(block: Node, scope: Scope) -> Subgroup:
    header = read_header(block)
    if not header.on or header.to or len(header.variables) != 1 or not block.nodes("relation"):
        remedy = f"write `subgroup {header.name} (A) on TOWER:`, then a line like `A*conj(A) = 1`"
        raise block.statement.error("this is not how a subgroup is defined", remedy)
    tower = scope.tower(header.on)
    tower = over(tower, header.over) if header.over else tower
    maps, equations, called = scope.maps(tower), [], dict[str, Map]()
    for line in Directives(block).all("relation"):
        equation = Reader(header.variables, maps).equation(line)
        if not exponents_in(Apply(Op.DIV, (equation.left, equation.right)), header.variables[0]):
            remedy = "equate products of the element's images, as in `A*conj(A) = 1`"
            raise line.error("this equation does not describe a subgroup", remedy)
        # A name alone on the left of a `given` would be a definition.
        left, right = sorted((equation.left, equation.right), key=lambda x: isinstance(x, str))
        equations.append(Equation(left, right, equation.location))
        called |= {
            x.name: maps[x.name] for x in parts_of(equation.difference) if isinstance(x, Call)
        }
    return Subgroup(
        header.name, tower, header.variables[0], tuple(equations), tuple(called.values())
    )


def read_map(block: Node, scope: Scope) -> Map:
    header = read_header(block)
    source = scope.model_or_tower(header.on) if header.on else scope.current_model(block.statement)
    source = over(source, header.over) if header.over else source
    target = scope.model(header.to) if header.to else source
    lines = Directives(block)
    own, _ = lines.constants(source.constants.names)
    constants = (source.constants + own).names
    lines.one("image", "image (x, -y)")
    images = lines.values("image", (*_unknowns(source), *constants), len(_unknowns(target)))
    values = {}
    for assignment in read_assignments(x for line in block.nodes("where") for x in line.children):
        if (name := assignment.targets[0]) in values:
            raise assignment.value.error(f"`{name}` is given twice", "keep one")
        values[name] = Reader(constants).expression(assignment.value)
    if values and not header.to:
        remedy = f"for a map to another curve, write `on {source.name} to {source.name}`"
        raise block.statement.error(
            "`where` gives a target's parameters, and there is none", remedy
        )
    wanted = () if target is source and not values else target.constants.names
    if sorted(values) != sorted(wanted):
        remedy = f"give `where NAME = ...` for each of: {', '.join(wanted) or 'none'}"
        raise block.statement.error("the target's parameters are not given once each", remedy)
    if type(source) is not type(target) or source.characteristic != target.characteristic:
        raise block.statement.error("the two ends lie over different fields", "check `on` and `to`")
    return Map(header.name, source, target, images or (), own, tuple(values.items()))


def _unknowns(space: Model | Tower) -> tuple[str, ...]:
    return space.coordinates if isinstance(space, Model) else space.generators


def _equations(lines: Directives, known: Collection[str]) -> tuple[Equation, ...]:
    return tuple(map(Reader(known).equation, lines.all("relation")))


def _refuse_clash(block: Node, variables: Collection[str], constants: Collection[str]) -> None:
    for name in variables:
        if name in constants:
            raise block.statement.error(f"`{name}` is both a variable and a constant", "rename one")
