"""Every way to compute an operation's values in one slot each, with either sign."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from operator import mul
from random import Random

from opgen.algebra.field import Element
from opgen.algebra.instances import Instance, Sampler
from opgen.errors import InputError
from opgen.ir.expression import Apply, Expression, value_of
from opgen.ir.operations import Op
from opgen.ir.plan import Plan, Subtraction, variable_name
from opgen.ir.scaling import output_scalings
from opgen.search.atomic.formula_sets import Implementation
from opgen.search.atomic.values import Pool

MAX_VALUES = 250
MAX_AHEAD = 4

_SLOT_OF_OP = {Op.MUL: "M", Op.SQUARE: "S", Op.CUBE: "C", Op.INVERSE: "I", Op.NEG: "N"}


@dataclass(frozen=True)
class Node:
    """A value. It is there from the start if it has a `source`, and `is_read_only` if stored."""

    meaning: Expression
    source: Expression | None = None
    is_read_only: bool = False


@dataclass(frozen=True)
class Recipe:
    target: int
    op: Op
    operands: tuple[int, ...]
    slot: str
    needs: tuple[tuple[str, int], ...] = ()  # the outputs that it reads, which fixes their signs


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes are numbered. Each of `outputs` is one choice of signs that gives the right point.

    `magnitudes` gives each node a number that it shares only with its negative.
    `ahead` gives the node that stands here for a node of the named later operation.
    """

    implementation: Implementation
    nodes: tuple[Node, ...]
    magnitudes: tuple[int, ...]
    recipes: tuple[Recipe, ...]
    outputs: tuple[Mapping[str, int], ...]
    ahead: Mapping[tuple[str, int], int] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.implementation.operation.name

    def early_values(self, steps: int = MAX_AHEAD) -> dict[int, Expression]:
        """The nodes that so many steps can reach, each as an expression in the inputs."""
        values = {i: node.source for i, node in enumerate(self.nodes) if node.source is not None}
        work: dict[int, set[int]] = {index: set() for index in values}
        final = {node for choice in self.outputs for node in choice.values()}
        for recipe in self.recipes * steps:
            if recipe.target not in final and all(x in values for x in recipe.operands):
                needed = {recipe.target}.union(*(work[x] for x in recipe.operands))
                if len(needed) < len(work.get(recipe.target, range(steps + 1))):
                    work[recipe.target] = needed
                    operands = tuple(values[x] for x in recipe.operands)
                    values[recipe.target] = Apply(recipe.op, operands)
        return {index: value for index, value in values.items() if work[index]}


def build_graph(implementation: Implementation, plan: Plan, regroup: bool) -> Graph:
    """Without `regroup`, sums and multiples stay grouped as the formula has them."""
    formula, target = implementation.formula, implementation.operation.target
    instance = Sampler(formula, Random(0)).instance()
    moving = {
        n for n in implementation.names.values() if n.rpartition("_")[2] in plan.moving_points
    }
    pool = Pool(implementation, instance, moving)
    if regroup:
        pool.regroup()
    if len(pool.computed) > MAX_VALUES:
        cause = f"`{formula.name}` has more than {MAX_VALUES} values"
        raise InputError(cause, "split the operation into several", formula.location)
    nodes = {value: Node(pool.meaning(value), x, True) for value, x in pool.stored.items()}
    for value, name in pool.inputs.items():
        nodes[value] = Node(pool.meaning(value), name, not name.endswith(f"_{target}"))
    if len(set(pool.outputs)) < len(pool.outputs) or any(
        value in nodes and nodes[value].is_read_only for value in pool.outputs
    ):
        cause = f"an output of `{formula.name}` is a constant or a copy, and no slot copies"
        raise InputError(cause, "use coordinates without that variable", formula.location)
    ways = list(_ways(pool, nodes, plan.subtraction))
    choices = list(_output_choices(implementation, instance, pool.outputs))
    used = {value for choice in choices for value in choice.values()}
    while more := {x for value, _, operands in ways if value in used for x in operands} - used:
        used |= more
    number = {value: index for index, value in enumerate(v for v in nodes if v in used)}
    slots = _SLOT_OF_OP | {Op.SUB: "B" if plan.subtraction is Subtraction.SPLIT else "A"}
    return Graph(
        implementation,
        tuple(nodes[value] for value in number),
        tuple(min(index, number.get(-value, index)) for value, index in number.items()),
        tuple(
            Recipe(number[value], op, tuple(number[x] for x in operands), slots.get(op, "A"))
            for value, op, operands in ways
            if value in used
        ),
        tuple({name: number[value] for name, value in choice.items()} for choice in choices),
    )


_Way = tuple[Element, Op, tuple[Element, ...]]


def _ways(pool: Pool, nodes: dict[Element, Node], subtraction: Subtraction) -> Iterator[_Way]:
    """Adds the computed values to `nodes`. Each is made from earlier ones, or by negation."""
    results: dict[Element, list[tuple[Op, tuple[Element, ...]]]] = defaultdict(list)
    earlier: list[Element] = []

    def admit(new: Element) -> None:
        earlier.append(new)
        for value, op, operands in _results(new, earlier, subtraction):
            if op is not Op.MUL or not any(map(pool.is_small_integer, operands)):
                results[value].append((op, operands))

    for value in pool.stored:
        admit(value)
    for value in [*pool.inputs, *pool.computed]:
        signed = list(dict.fromkeys([value, -value]))
        for each in signed:
            if each not in pool.inputs:
                nodes[each] = Node(pool.meaning(each))
                yield from ((each, op, operands) for op, operands in results[each])
                if len(signed) == 2:
                    yield each, Op.NEG, (-each,)
        for each in signed:
            admit(each)


def _results(new: Element, earlier: Sequence[Element], subtraction: Subtraction) -> Iterator[_Way]:
    characteristic = new.field.p
    yield new * new, Op.SQUARE, (new,)
    if characteristic == 3:
        yield new * new * new, Op.CUBE, (new,)
    if new != 0:
        yield 1 / new, Op.INVERSE, (new,)
    for old in earlier:
        yield old + new, Op.ADD, (old, new)
        if old != new:
            yield old * new, Op.MUL, (old, new)
            if subtraction is not Subtraction.NEG and characteristic != 2:
                yield old - new, Op.SUB, (old, new)
                yield new - old, Op.SUB, (new, old)


def _output_choices(
    implementation: Implementation, instance: Instance, outputs: Sequence[Element]
) -> Iterator[dict[str, Element]]:
    """The changes of sign that leave the point as it is, such as (X, -Y, -Z) for Jacobian."""
    if implementation.operation.program:
        yield from _ratio_choices(implementation, outputs)
        return
    system, sampler = implementation.formula.outputs[0].coordinates, instance.sampler
    point, group = sampler.group.neutral, sampler.group
    for name, port in zip(implementation.points, implementation.formula.inputs, strict=True):
        multiple = dict(implementation.operation.terms)[name]
        point = group.add(point, group.multiply(multiple, instance.points[port.name]))
    affine = dict(zip(system.model.coordinates, point or (), strict=True))
    computed, target = instance.run(), implementation.operation.target
    exact = [computed[name] for name in implementation.formula.program.outputs]
    for signs in product(dict.fromkeys([sampler.field.one, -sampler.field.one]), repeat=len(exact)):
        variables = dict(zip(system.variables, map(mul, signs, exact), strict=True))
        values = sampler.constants | affine | variables
        if all(values[name] == value for name, value in affine.items()) and all(
            value_of(relation.difference, sampler.field, values) == 0
            for relation in system.relations
        ):
            names = (variable_name(name, target) for name in system.variables)
            yield dict(zip(names, map(mul, signs, outputs), strict=True))


def _ratio_choices(
    implementation: Implementation, outputs: Sequence[Element]
) -> Iterator[dict[str, Element]]:
    """A program's outputs, with each ratio among them scaled by 1 or -1."""
    formula, target = implementation.formula, implementation.operation.target
    system = implementation.systems[implementation.points.index(target)]
    names, scalings = (
        [variable_name(name, target) for name in system.variables],
        output_scalings(formula),
    )
    one = outputs[0].field.one
    for signs in product(dict.fromkeys([one, -one]), repeat=len(scalings)):
        values = dict(zip(formula.scalar_outputs, outputs, strict=True))
        for sign, scaling in zip(signs, scalings, strict=True):
            values |= {name: values[name] * sign**weight for name, weight in scaling.items()}
        yield dict(zip(names, values.values(), strict=True))


def with_ahead(graph: Graph, later: Graph, steps: int) -> Graph:
    """`graph`, also able to compute the early values of an operation that may follow it."""
    early = later.early_values(steps)
    nodes, recipes = list(graph.nodes), list(graph.recipes)
    here: dict[int, int] = {}
    for index, node in enumerate(later.nodes):
        if index in early or (node.source is not None and node.source not in graph.outputs[0]):
            here[index] = len(nodes)
            meaning = early.get(index, node.meaning if node.source is None else node.source)
            nodes.append(Node(meaning, node.source, node.source is not None))
    for recipe in later.recipes:
        if recipe.target in early and all(
            x in here or later.nodes[x].source is not None for x in recipe.operands
        ):
            read = {x: str(later.nodes[x].source) for x in recipe.operands if x not in here}
            for choice in graph.outputs:
                operands = tuple(choice[read[x]] if x in read else here[x] for x in recipe.operands)
                needs = tuple((name, choice[name]) for name in read.values())
                recipes.append(Recipe(here[recipe.target], recipe.op, operands, recipe.slot, needs))
    ahead = {**graph.ahead, **{(later.name, index): here[index] for index in early}}
    magnitudes = (
        *graph.magnitudes,
        *(max(graph.magnitudes) + 1 + later.magnitudes[x] for x in here),
    )
    recipes = list(dict.fromkeys(recipes))
    return Graph(
        graph.implementation, tuple(nodes), magnitudes, tuple(recipes), graph.outputs, ahead
    )
