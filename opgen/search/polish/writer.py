"""Turns a network back into a formula that says what its constants assume."""

from collections.abc import Mapping
from dataclasses import replace

from opgen.ir.expression import Apply, Expression, names_in
from opgen.ir.formula import Formula
from opgen.ir.model import Constants
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Program, ProgramBuilder
from opgen.search.polish.constants import ExactConstants
from opgen.search.polish.network import ONE, RESULT, Edge, Network, Node
from opgen.search.polish.prices import Prices
from opgen.search.polish.scalars import Scalar


def formula_of(
    network: Network, formula: Formula, exact: ExactConstants, prices: Prices
) -> Formula:
    """`formula` with the network as its program, in which only the outputs have names."""
    writer = _Writer(network, formula.program, exact, prices)
    program = writer.write()
    divisors = (x for c in writer.constants for x in exact.unstated_divisors(c))
    own = formula.own_constants + Constants(nonzero=tuple(divisors))
    result = replace(formula, program=program, own_constants=own, stated_cost="")
    return _without_idle_parameters(result, exact)


def _without_idle_parameters(formula: Formula, exact: ExactConstants) -> Formula:
    """Drops the derived constants that nothing mentions but their own definitions."""
    for name in reversed(formula.own_constants.parameters):
        own, program = formula.own_constants, formula.program
        definition = exact.definitions.get(name)
        others = tuple(equation for equation in own.assumptions if equation != definition)
        equations = (*others, *formula.conditions, *formula.guarantees, *formula.claims)
        equations += formula.definitions
        texts = [*own.nonzero, *(e.difference for e in (*equations, *formula.givens))]
        is_used = name in program.use_counts() or any(name in names_in(x) for x in texts)
        if definition and not is_used:
            parameters = tuple(x for x in own.parameters if x != name)
            formula = replace(
                formula,
                own_constants=replace(own, parameters=parameters, assumptions=others),
                program=replace(
                    program, constants=tuple(x for x in program.constants if x != name)
                ),
            )
    return formula


class _Writer:
    def __init__(
        self, network: Network, old: Program, exact: ExactConstants, prices: Prices
    ) -> None:
        self._nodes = network.nodes
        self._outputs = old.outputs
        self._exact = exact
        self._one = network.scalars.one
        self._builder = ProgramBuilder(old.inputs, old.constants)
        self._values: dict[Edge, Operand] = {
            (key, self._one): name for key, name in enumerate(old.inputs, ONE + 1)
        }
        sizes: dict[int, set[Scalar]] = {}
        for source, c in (edge for node in self._nodes.values() for edge in node.edges):
            if source != ONE and c.size is not self._one:
                sizes.setdefault(source, set()).add(c.size)
        self._recipes: Mapping[int, Mapping[Scalar, Scalar]] = {
            key: prices.recipe(frozenset(wanted))[1] for key, wanted in sizes.items()
        }
        self.constants: dict[Scalar, Operand] = {}
        self._parts: dict[Expression, Operand] = {}

    def write(self) -> Program:
        for key, node in self._nodes.items():
            if node.op is not Op.COPY:
                self._values[key, self._one] = self._node(node)
        for name, edge in zip(self._outputs, self._nodes[RESULT].edges, strict=True):
            self._builder.bind(name, self._edge(*edge))
        return self._builder.finish(self._outputs)

    def _node(self, node: Node) -> Operand:
        edges = list(node.edges)
        if node.op is Op.ADD:
            edges.sort(key=lambda edge: (edge[1].is_negative, edge[0] == ONE))
            source, c = edges[1]
            op = Op.SUB if c.is_negative else Op.ADD
            return self._builder.emit(op, self._edge(*edges[0]), self._edge(source, c.size))
        if node.op in (Op.MUL, Op.SQUARE) and edges[0][1].is_negative and edges[-1][1].is_negative:
            edges = [(source, c.size) for source, c in edges]
        return self._builder.emit(node.op, *(self._edge(*edge) for edge in edges), *node.literals)

    def _edge(self, source: int, c: Scalar) -> Operand:
        if source == ONE:
            return self._constant(c)
        if (source, c) not in self._values:
            if c.is_negative:
                value = self._builder.emit(Op.NEG, self._edge(source, c.size))
            else:
                base = self._recipes[source][c]
                value = self._builder.emit(
                    Op.MUL, self._constant(c / base), self._edge(source, base)
                )
            self._values[source, c] = value
        return self._values[source, c]

    def _constant(self, c: Scalar) -> Operand:
        if c not in self.constants:
            self.constants[c] = self._part(self._exact.spell(c))
        return self.constants[c]

    def _part(self, constant: Expression) -> Operand:
        """A sum that several constants contain is written once."""
        if not isinstance(constant, Apply):
            return self._builder.lower(constant)
        if constant not in self._parts or constant.op not in (Op.ADD, Op.SUB):
            operands = map(self._part, constant.operands)
            self._parts[constant] = self._builder.emit(constant.op, *operands)
        return self._parts[constant]
