"""A bit as a Boolean circuit, for code that is no sum or product: shuffles, and tests for zero."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from opgen.low.domain import Failed, Stuck
from opgen.low.proofs.bits.vectors import set_bits
from opgen.low.proofs.bits.words import Bit, Logic, from_stored_bits, stored_bits, stored_width
from opgen.low.tree import Function
from opgen.low.types import Array, Type, Word, size

ON_TABLES = {"^": operator.xor, "&": operator.and_, "|": operator.or_}
_MOST_INPUTS = 80  # of one bit of a result
_WIDEST_VECTOR = 512
_SOLVER_WORK = 50_000_000


@dataclass(eq=False, slots=True)
class Gate:
    symbol: str
    a: Bit
    b: Bit


class CircuitLogic(Logic):
    """A bit is a `Gate`, or an integer: the sum modulo 2 of the variables that its set bits name.

    Variable 0 is the constant 1.
    """

    def gate(self, symbol: str, a: Bit, b: Bit) -> Bit:
        if symbol == "^" and isinstance(a, int) and isinstance(b, int):
            return a ^ b
        return Gate(symbol, a, b)

    def unknown(self) -> Bit:
        raise Stuck("a product of integers may carry")


def in_order(output: Bit) -> Iterator[Bit]:
    """The gates and sums that the bit depends on, each after its operands."""
    done, pending = set(), [output]
    while pending:
        bit = pending[-1]
        operands = (bit.a, bit.b) if isinstance(bit, Gate) else ()
        if missing := [operand for operand in operands if operand not in done]:
            pending += missing
            continue
        pending.pop()
        if bit not in done:
            done.add(bit)
            yield bit


@dataclass(frozen=True, eq=False)
class Circuit:
    """The values are false, true, the inputs, and then a gate on two earlier ones for each step."""

    steps: tuple[tuple[str, int, int], ...]

    def run(
        self, inputs: Sequence[Any], true: Any, gates: Mapping[str, Callable[[Any, Any], Any]]
    ) -> Any:
        values = [0, true, *inputs]
        for symbol, a, b in self.steps:
            values.append(gates[symbol](values[a], values[b]))
        return values[-1]


_circuit = cache(Circuit)


@dataclass(frozen=True)
class Output:
    """One bit of a function's result. `inputs` has positions in the bits of each argument."""

    circuit: Circuit
    inputs: list[list[int]]


def _output(output: Bit, arguments: Sequence[range]) -> Output:
    """`arguments` are their variables."""
    bits = list(in_order(output))
    sums = {bit: set_bits(bit) for bit in bits if isinstance(bit, int)}
    variables = sorted({0}.union(*sums.values()))
    first_step = 1 + len(variables)
    steps: list[tuple[str, int, int]] = []
    places: dict[Bit, int] = {}
    for bit in bits:
        if isinstance(bit, Gate):
            steps.append((bit.symbol, places[bit.a], places[bit.b]))
        else:
            steps.append(("^", 0, 0))
            for variable in sums[bit]:
                steps.append(("^", first_step + len(steps) - 1, 1 + variables.index(variable)))
        places[bit] = first_step + len(steps) - 1
    inputs = [[x - own.start for x in variables if x in own] for own in arguments]
    return Output(_circuit(tuple(steps)), inputs)


def is_on_vectors(function: Function) -> bool:
    """Whether it takes vectors and immediates to a vector, as an instruction's meaning does."""
    types = [x.type for x in function.parameters if x.type is not size]
    return len(function.results) == 1 and all(map(_is_vector, [*types, *function.results]))


def _is_vector(of: Type) -> bool:
    is_words = isinstance(of, Array) and isinstance(of.element, Word)
    return is_words and stored_width(of) <= _WIDEST_VECTOR


def outputs_of(function: Function, immediates: Sequence[int]) -> list[Output] | None:
    """None unless some bit of the result has more than two inputs, and none has very many."""
    arguments: list[Any] = []
    variables: list[range] = []
    known = iter(immediates)
    for parameter in function.parameters:
        if parameter.type is size:
            arguments.append(next(known))
            continue
        first = variables[-1].stop if variables else 1
        variables.append(range(first, first + stored_width(parameter.type)))
        arguments.append(from_stored_bits(parameter.type, [1 << x for x in variables[-1]]))
    try:
        returned = CircuitLogic().evaluator.call(function, *arguments)
    except (Stuck, Failed):
        return None
    outputs, most = [], 0
    for bit in stored_bits(function.results[0], returned):
        outputs.append(_output(bit, variables))
        most = max(most, sum(map(len, outputs[-1].inputs)))
        if most > _MOST_INPUTS:
            return None
    return outputs if most > 2 else None


def satisfying(output: Bit) -> set[int] | None:
    """Sums whose being 1, with the others 0, makes the bit 1; or None if no values do.

    Different sums are taken to be independent, so a None is a proof and a set only a candidate.
    """
    import z3  # slow to import, and only a few kernels need it

    sums: dict[int, str] = {}
    names: dict[Bit, str] = {}
    lines = []
    for number, bit in enumerate(in_order(output)):
        if isinstance(bit, Gate):
            operation = {"^": "xor", "&": "and", "|": "or"}[bit.symbol]
            value = f"({operation} {names[bit.a]} {names[bit.b]})"
        else:
            variables = bit & ~1
            if variables and variables not in sums:
                sums[variables] = f"s{number}"
                lines.append(f"(declare-const s{number} Bool)")
            value = f"(xor {sums.get(variables, 'false')} {'true' if bit & 1 else 'false'})"
        names[bit] = f"g{number}"
        lines.append(f"(declare-const g{number} Bool) (assert (= g{number} {value}))")
    context = z3.Context()
    solver = z3.SolverFor("QF_FD", ctx=context)
    solver.set(rlimit=_SOLVER_WORK)
    solver.from_string("\n".join([*lines, f"(assert {names[output]})"]))
    if (answer := solver.check()) == z3.unsat:
        return None
    if answer != z3.sat:
        raise Stuck("the solver gave up")
    model = solver.model()
    return {bits for bits, name in sums.items() if z3.is_true(model[z3.Bool(name, context)])}
