"""A program as gates and two-term sums, with every constant factor and sign on an edge."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from opgen.ir.operations import Op
from opgen.ir.program import Program
from opgen.search.polish.constants import ExactConstants
from opgen.search.polish.scalars import Scalar, Scalars

Edge = tuple[int, Scalar]  # a node's value times a constant
Form = dict[int, Scalar]  # a linear combination of inputs and gates

ONE = 0  # the node that is the number 1; the inputs follow it
RESULT = -1  # the node whose edges are the outputs


class Node(NamedTuple):
    """ADD is a sum, COPY is an input or RESULT, and any other operation is a gate."""

    op: Op
    edges: tuple[Edge, ...] = ()
    literals: tuple[int, ...] = ()


def needs_negation(node: Node) -> bool:
    """A difference absorbs one minus sign, and a product two."""
    first, last = node.edges[0][1].is_negative, node.edges[-1][1].is_negative
    if node.op is Op.ADD:
        return first and last
    if node.op is Op.MUL or node.op is Op.SQUARE:
        return first != last
    return any(c.is_negative for _, c in node.edges)


class Network:
    """`nodes` holds what RESULT needs, each after its operands."""

    def __init__(self, scalars: Scalars, nodes: dict[int, Node], next_id: int) -> None:
        self.scalars = scalars
        self.nodes = nodes
        self.next_id = next_id

    @cached_property
    def readers(self) -> dict[int, list[int]]:
        readers: dict[int, list[int]] = {key: [] for key in self.nodes}
        for key, node in self.nodes.items():
            for source, _ in node.edges:
                readers[source].append(key)
        return readers

    @cached_property
    def forms(self) -> dict[int, Form]:
        forms: dict[int, Form] = {}
        for key, node in self.nodes.items():
            if node.op is Op.ADD:
                forms[key] = combined((forms[source], c) for source, c in node.edges)
            elif key != RESULT:
                forms[key] = {key: self.scalars.one}
        return forms

    def of_kind(self, *ops: Op) -> list[int]:
        return [key for key, node in self.nodes.items() if node.op in ops]

    def downstream(self, start: int) -> set[int]:
        """The node, and all that depends on it."""
        found, pending = {start}, [start]
        while pending:
            for reader in self.readers[pending.pop()]:
                if reader not in found:
                    found.add(reader)
                    pending.append(reader)
        return found


def combined(terms: Iterable[tuple[Form, Scalar]]) -> Form:
    total: Form = {}
    for form, factor in terms:
        for atom, c in form.items():
            value = total[atom] + c * factor if atom in total else c * factor
            if value is factor.domain.zero:
                total.pop(atom, None)
            else:
                total[atom] = value
    return total


class Draft:
    """Changes to a network. Sums of one term are dissolved when it is finished."""

    def __init__(self, network: Network) -> None:
        self.scalars = network.scalars
        self.nodes = dict(network.nodes)
        self._next_id = self._first_new_id = network.next_id

    def add(self, node: Node) -> Edge:
        self.nodes[self._next_id] = node
        self._next_id += 1
        return self._next_id - 1, self.scalars.one

    def add_sum(self, terms: Iterable[Edge]) -> Edge:
        """Terms whose factors agree up to sign are added first, and multiplied once."""
        groups: dict[Scalar, list[Edge]] = {}
        for source, c in terms:
            groups.setdefault(c.size, []).append((source, c))
        totals = [self._chain(group) for group in groups.values()]
        return self._chain(totals) if totals else (ONE, self.scalars.zero)

    def redefine(self, key: int, value: Edge) -> None:
        """Let `key` be this multiple of a node, or take that node's place if it is a new sum."""
        source, factor = value
        node = self.nodes[source]
        if node.op is Op.ADD and source >= self._first_new_id:
            self.nodes[key] = Node(Op.ADD, tuple((x, c * factor) for x, c in node.edges))
        else:
            self.nodes[key] = Node(Op.ADD, (value,))

    def finish(self) -> Network:
        nodes, placed = self.nodes, {ONE: Node(Op.COPY)}
        stack = [RESULT]
        while stack:
            node = nodes[stack[-1]]
            for source, _ in node.edges:
                if source not in placed:
                    stack.append(source)
                    break
            else:
                placed[stack.pop()] = node
        aliases = {k: n.edges[0] for k, n in placed.items() if n.op is Op.ADD and not n.edges[1:]}
        return Network(self.scalars, _dissolved(placed, aliases), self._next_id)

    def _chain(self, terms: list[Edge]) -> Edge:
        total, *rest = terms
        for source, c in rest:
            common = c if c.size is total[1].size else self.scalars.one
            edges = (total[0], total[1] / common), (source, c / common)
            total = self.add(Node(Op.ADD, edges))[0], common
        return total


def _dissolved(nodes: dict[int, Node], aliases: Mapping[int, Edge]) -> dict[int, Node]:
    def resolved(source: int, c: Scalar) -> Edge:
        while source in aliases:
            source, factor = aliases[source]
            c *= factor
        return source, c

    if not aliases:
        return nodes
    return {
        key: node._replace(edges=tuple(resolved(*edge) for edge in node.edges))
        for key, node in nodes.items()
        if key not in aliases
    }


def network_of(program: Program, exact: ExactConstants) -> Network:
    """Of an elementary program."""
    scalars = exact.scalars
    draft = Draft(Network(scalars, {ONE: Node(Op.COPY)}, ONE + 1))
    edges = {name: draft.add(Node(Op.COPY)) for name in program.inputs}
    edges |= {name: (ONE, value) for name, value in exact.values.items()}
    for step in (step for step in program.steps if step.target not in edges):
        x = [edges[o] if isinstance(o, str) else (ONE, scalars.integer(o)) for o in step.operands]
        if step.op is Op.FROBENIUS:
            edges[step.target] = draft.add(Node(step.op, (x[0],), (int(x[1][1].number),)))
        else:
            edges[step.target] = _read(draft, step.op, x)
    draft.nodes[RESULT] = Node(Op.COPY, tuple(edges[name] for name in program.outputs))
    return draft.finish()


def _read(draft: Draft, op: Op, x: list[Edge]) -> Edge:
    zero = draft.scalars.zero
    if op in (Op.SUB, Op.NEG):
        x[-1] = x[-1][0], -x[-1][1]
    if op in (Op.ADD, Op.SUB, Op.NEG, Op.COPY):
        terms = combined(({source: draft.scalars.one}, c) for source, c in x)
        if len(terms) == 2:
            return draft.add(Node(Op.ADD, tuple(terms.items())))
        return next(iter(terms.items()), (ONE, zero))
    if op is Op.MUL and ONE in (x[0][0], x[1][0]):
        c = x[0][1] * x[1][1]
        return ONE if c is zero else max(x[0][0], x[1][0]), c
    return draft.add(Node(op, tuple(x)))
