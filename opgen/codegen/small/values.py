"""Composes formulas into one graph of field operations, by running them on its nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opgen.algebra.field import Element, Field
from opgen.codegen.selection.chosen import Chosen
from opgen.ir.operations import Op, apply, power
from opgen.ir.program import Program, evaluate

# These are no operations of a formula: the machine has them besides.
REGISTER, CONSTANT, COORDINATE, BY_BIT = "register", "constant", "coordinate", "by bit"

_LARGEST_BY_ADDITIONS = 16


@dataclass(frozen=True, eq=False)
class Node:
    """`number` says which register, which coordinate of P, or which element by its encoding."""

    graph: "Graph" = field(repr=False)
    op: Op | str
    operands: tuple["Node", ...] = ()
    number: int = 0

    @property
    def known(self) -> Element | None:
        return self.graph.field(self.number) if self.op == CONSTANT else None

    @property
    def denominators(self) -> list["Node"]:
        """What is inverted on the way to it."""
        below = [x for operand in self.operands for x in operand.denominators]
        return [*below, *self.operands] if self.op is Op.INVERSE else below

    def __add__(self, other: "Node") -> "Node":
        if self.known == 0 or other.known == 0:
            return other if self.known == 0 else self
        return self.graph.operation(Op.ADD, self, other)

    def __sub__(self, other: "Node") -> "Node":
        if self.graph.characteristic == 2 or self.known == 0 or other.known == 0:
            return self + -other
        return self.graph.operation(Op.SUB, self, other)

    def __neg__(self) -> "Node":
        return self if self.graph.characteristic == 2 else self.graph.operation(Op.NEG, self)

    def __mul__(self, other: "Node") -> "Node":
        for factor, rest in ((self, other), (other, self)):
            if factor.known is not None and rest.known is None:
                p = self.graph.characteristic
                k = min(factor.number, factor.number - p, key=abs)
                if factor.number < p and abs(k) <= _LARGEST_BY_ADDITIONS:
                    return rest.multiple(k)
        if self is other and self.graph.has_square:
            return self.graph.operation(Op.SQUARE, self)
        return self.graph.operation(Op.MUL, self, other)

    def multiple(self, k: int) -> "Node":
        if k <= 1:
            return -self.multiple(-k) if k < 0 else self if k else self.graph.integer(0)
        return (
            self.multiple(k - 1) + self if k % 2 else self.multiple(k // 2) + self.multiple(k // 2)
        )


Nodes = Sequence[Node]


class Graph:
    """A ring in which an operation on the same operands is the same node."""

    def __init__(self, field: Field, has_square: bool) -> None:
        self.field, self.characteristic = field, field.p
        self.has_square = has_square  # a kernel that is faster than a product
        self.nodes: dict[object, Node] = {}  # each after its operands

    def node(self, op: Op | str, *operands: Node, number: int = 0) -> Node:
        key = (op, frozenset(operands) if op in (Op.ADD, Op.MUL) else operands, number)
        return self.nodes.setdefault(key, Node(self, op, operands, number))

    def registers(self, count: int) -> Nodes:
        """What the first registers hold when a routine starts."""
        return [self.node(REGISTER, number=i) for i in range(count)]

    def point(self, count: int) -> Nodes:
        """The affine point that a routine is given."""
        return [self.node(COORDINATE, number=i) for i in range(count)]

    def constant(self, x: Element) -> Node:
        return self.node(CONSTANT, number=int(x))

    def by_bit(self, ones: Nodes, zeros: Nodes) -> Nodes:
        """The first if the routine's bit is 1, and the second if it is 0."""
        pairs = zip(ones, zeros, strict=True)
        return [a if a is b else self.node(BY_BIT, a, b) for a, b in pairs]

    def operation(self, op: Op, *operands: Node) -> Node:
        known: list[Any] = [x.known for x in operands]
        if any(x is None for x in known):
            return self.node(op, *operands)
        return self.constant(apply(self.field, op, known))

    def integer(self, n: int) -> Node:
        return self.constant(self.field.integer(n))

    def inverse(self, x: Node) -> Node:
        return self.operation(Op.INVERSE, x)

    def function(self, op: Op, arguments: Nodes) -> Node:
        if op is Op.FROBENIUS:
            return power(self, arguments[0], self.characteristic)
        if op is Op.SELECT:
            test, zero, other = arguments  # test/test is 0 for 0, and else 1
            return zero + (other - zero) * (test * self.inverse(test))
        return self.operation(op, *arguments)

    def run(self, program: Program, constants: Mapping[str, Element], inputs: Nodes) -> Nodes:
        given = {name: self.constant(x) for name, x in constants.items()}
        values = evaluate(program, self, given | dict(zip(program.inputs, inputs, strict=True)))
        return [values[name] for name in program.outputs]

    def formula(self, chosen: Chosen, *points: Nodes) -> Nodes:
        """The variables of its results, one point after another."""
        formula = chosen.formula
        given = {
            name: x
            for port, point in zip(formula.inputs, points, strict=True)
            for name, x in zip(port.variables, point, strict=True)
        }
        program = formula.program
        results = self.run(program, chosen.constants, [given[x] for x in program.inputs])
        named = dict(zip(program.outputs, results, strict=True))
        return [named[name] for port in formula.outputs for name in port.variables]
