"""A stage as the machine's own operations. Negations cost nothing, since the adder takes signs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from opgen.errors import InputError
from opgen.ir.microcode import Machine, Source
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Step, is_anonymous

MAX_NODES = 20_000

# A node's number, and a factor modulo p. Zero has the factor 0.
Term = tuple[int, int]
ZERO: Term = (0, 0)


@dataclass(frozen=True)
class Node:
    """With the source NOTHING it is what `register` holds at the start."""

    source: Source
    terms: tuple[Term, ...] = ()
    condition: int | None = None  # of a SELECT
    register: int | None = None  # where it must be; a temporary has none
    after: tuple[int, ...] = ()  # the nodes that must issue before it is written

    @property
    def reads(self) -> list[int]:
        tested = [] if self.condition is None else [self.condition]
        return [node for node, factor in self.terms if factor] + tested


class Graph:
    """`constants` has the register of each, by encoding."""

    def __init__(self, machine: Machine, constants: Mapping[int, int]) -> None:
        self._p, self._m, self._constants = machine.p, machine.m, constants
        self.nodes: list[Node] = []
        self.names: dict[int, str] = {}
        self._numbers: dict[Node, int] = {}
        self._bits: list[int] = []

    def held(self, register: int) -> Term:
        return self._node(Node(Source.NOTHING, register=register)), 1

    def next_bit(self) -> Term:
        self._bits.append(self._node(Node(Source.BIT, after=tuple(self._bits[-1:]))))
        return self._bits[-1], 1

    def term(self, operand: Operand, values: Mapping[str, Term]) -> Term:
        if isinstance(operand, str):
            return values[operand]
        if operand >= self._p:
            return self.held(self._constants[operand])
        return self._times(self.held(self._constants[1]), operand)

    def run(self, steps: Iterable[Step], values: dict[str, Term]) -> None:
        for step in steps:
            if step.op is Op.FROBENIUS:
                x, count = step.operands
                value = self._frobenius(self.term(x, values), int(count))
            else:
                value = self._apply(step.op, [self.term(x, values) for x in step.operands])
            values[step.target] = value
            if value[1] and not is_anonymous(step.target):
                self.names.setdefault(value[0], step.target)

    def _apply(self, op: Op, x: Sequence[Term]) -> Term:
        m = self._m
        match op:
            case Op.COPY:
                return x[0]
            case Op.NEG:
                return self._times(x[0], -1)
            case Op.ADD:
                return self._sum(x[0], x[1])
            case Op.SUB:
                return self._sum(x[0], self._times(x[1], -1))
            case Op.MUL:
                return self._product(x[0], x[1])
            case Op.SQUARE:
                return self._frobenius(x[0]) if self._p == 2 else self._product(x[0], x[0])
            case Op.CUBE if self._p == 2:
                return self._product(self._frobenius(x[0]), x[0])
            case Op.CUBE:
                return self._frobenius(x[0])
            case Op.INVERSE:
                return self._inverse(x[0])
            case Op.SELECT if x[0] == ZERO:
                return x[1]
            case Op.SELECT:
                return self._node(Node(Source.SELECT, (x[1], x[2]), x[0][0])), 1
            case Op.TRACE:
                return self._sum_of_conjugates(x[0], 1, m)
            case Op.HALF_TRACE:
                return self._sum_of_conjugates(x[0], 2, (m + 1) // 2)
            case Op.THIRD_TRACE:
                total = self._sum_of_conjugates(x[0], 3, (m + 1) // 3)
                return self._times(self._frobenius(total), -1) if m % 3 == 1 else total
        raise ValueError(f"a stage has no `{op.value}`")

    def _node(self, node: Node) -> int:
        if node not in self._numbers:
            if len(self.nodes) == MAX_NODES:
                cause = f"it takes over {MAX_NODES:,} operations of the machine"
                raise InputError(cause, "split it into several programs")
            self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
        return self._numbers[node]

    def _times(self, x: Term, factor: int) -> Term:
        factor = factor * x[1] % self._p
        return (x[0], factor) if factor else ZERO

    def _sum(self, x: Term, y: Term) -> Term:
        if ZERO in (x, y):
            return y if x == ZERO else x
        if x[0] == y[0]:
            return self._times((x[0], 1), x[1] + y[1])
        x, y = sorted((x, y))
        return self._node(Node(Source.SUM, ((x[0], 1), self._times(y, x[1])))), x[1]

    def _product(self, x: Term, y: Term) -> Term:
        if ZERO in (x, y):
            return ZERO
        for one, other in ((x, y), (y, x)):
            if self.nodes[one[0]].register == self._constants.get(1, -1):
                return self._times(other, one[1])
        factors = tuple(sorted([(x[0], 1), (y[0], 1)]))
        return self._times((self._node(Node(Source.PRODUCT, factors)), x[1]), y[1])

    def _frobenius(self, x: Term, count: int = 1) -> Term:
        for _ in range(count % self._m if x[1] else 0):
            node = self.nodes[x[0]]
            terms = node.terms if node.source is Source.SUM else ((x[0], 1), ZERO)
            x = self._node(Node(Source.FROBENIUS, terms)), x[1]
        return x

    def _sum_of_conjugates(self, x: Term, step: int, count: int) -> Term:
        total = x
        for _ in range(count - 1):
            total = self._sum(self._frobenius(total, step), x)
        return total

    def _inverse(self, x: Term) -> Term:
        """Itoh and Tsujii's. The other conjugates' product over the norm, which is 0, 1 or -1."""
        chain, length = x, 1
        for bit in bin(self._m - 1)[3:]:
            chain, length = self._product(self._frobenius(chain, length), chain), 2 * length
            if bit == "1":
                chain, length = self._product(self._frobenius(chain), x), length + 1
        others = self._frobenius(chain)
        return others if self._p == 2 else self._product(self._product(others, x), others)

    def finish(self, results: Mapping[int, Term]) -> tuple[list[Node], list[str]]:
        """What leaves each result in its register, with the names of the values."""
        needed = {node for node, factor in results.values() if factor} | {*self._bits}
        for number in reversed(range(len(self.nodes))):
            needed.update(self.nodes[number].reads if number in needed else ())
        wanted = {node: factor for node, factor in reversed(list(results.values())) if factor}
        nodes: list[Node] = []
        stored: dict[int, Term] = {}  # the new node, and the factor that gives the old one

        def moved(term: Term, factor: int = 1) -> Term:
            return self._times(stored[term[0]], term[1] * factor) if term[1] else ZERO

        for number in sorted(needed):
            node = self.nodes[number]
            sign = wanted.get(number, 1) if node.terms else 1
            terms = tuple(moved(term, sign) for term in node.terms)
            if node.source is Source.PRODUCT:
                (x, x_sign), (y, y_sign) = terms
                terms, sign = ((x, 1), (y, 1)), x_sign * y_sign % self._p
            condition = None if node.condition is None else stored[node.condition][0]
            after = tuple(stored[x][0] for x in node.after)
            stored[number] = len(nodes), sign
            nodes.append(replace(node, terms=terms, condition=condition, after=after))
        names = [self.names.get(number, "") for number in sorted(needed)]
        _give_registers(nodes, {register: moved(term) for register, term in results.items()})
        return nodes, names + [""] * (len(nodes) - len(names))


def _give_registers(nodes: list[Node], results: Mapping[int, Term]) -> None:
    """A result goes straight to its register, unless what was there is needed after it."""
    held = {node.register: n for n, node in enumerate(nodes) if node.source is Source.NOTHING}
    writers: dict[int, int] = {}

    def copy_of(term: Term) -> int:
        nodes.append(Node(Source.SUM, (term, ZERO)))
        return len(nodes) - 1

    for register, (number, factor) in results.items():
        if (number, factor) != (held.get(register), 1):
            is_free = factor == 1 and number not in (*held.values(), *writers.values())
            writers[register] = number if is_free else copy_of((number, factor))
    for register, writer in writers.items():
        old = held.get(register)
        readers = [n for n, node in enumerate(nodes) if old in node.reads and n != writer]
        if writer in _predecessors(nodes, readers):
            readers, writer = [*readers, writer], copy_of((writer, 1))
        after = (*nodes[writer].after, *readers)
        nodes[writer] = replace(nodes[writer], register=register, after=after)


def _predecessors(nodes: Sequence[Node], start: Iterable[int]) -> set[int]:
    found, waiting = set(), list(start)
    while waiting:
        if (number := waiting.pop()) not in found:
            found.add(number)
            waiting += [*nodes[number].reads, *nodes[number].after]
    return found
