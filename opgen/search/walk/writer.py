"""Turns a lifted circuit back into a formula, stating what its constants assume."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from opgen.algebra.primes import prime_factors
from opgen.ir.expression import Apply, Equation, Expression, parts_of
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE, Constants
from opgen.ir.operations import Op
from opgen.ir.program import Operand, ProgramBuilder, Step
from opgen.passes.dead_code import remove_dead_code
from opgen.search.terms import ROOTS
from opgen.search.walk.circuit import Circuit, Kind, Node
from opgen.search.walk.problem import Opaque, Problem

_OPS = {Kind.PRODUCT: Op.MUL, Kind.SQUARE: Op.SQUARE, Kind.CUBE: Op.CUBE}


class _Signed(NamedTuple):
    """A value or its negative. Signs are carried along until a subtraction absorbs them."""

    value: Operand
    is_negative: bool = False


def formula_of(problem: Problem, circuit: Circuit[Expression]) -> Formula:
    formula = problem.formula
    roots = _Roots(formula)
    divisors = dict.fromkeys(x for c in circuit.coefficients for x in _divisors(c))
    nonzero = tuple(x for x in divisors if x not in formula.constants.nonzero)
    circuit = circuit.mapped(roots.declared)
    added = Constants(tuple(roots.names.values()), (), tuple(roots.assumptions), nonzero)
    writer = _Writer(problem, (*formula.constants.names, *added.parameters))
    steps, window = problem.programs[0].steps, problem.window
    if window:
        known = problem.programs[0].constant_names()
        writer.copy(x for i, x in enumerate(steps) if i < window.start or x.target in known)
    for node in circuit.nodes:
        writer.add(node)
    for name, place in zip(problem.outputs, circuit.outputs, strict=True):
        writer.handles[name] = writer.plain(place)
        if not window:
            writer.builder.bind(name, writer.handles[name])
    if window:
        writer.copy(steps[window.stop :])
        for name in formula.program.outputs:
            writer.builder.bind(name, writer.handles[name])
    program = writer.builder.finish(formula.program.outputs)
    program = remove_dead_code(program) if window else program
    constants = formula.own_constants + added
    return replace(formula, program=program, own_constants=constants, stated_cost="")


def _divisors(constant: Expression) -> Iterator[Expression]:
    for part in parts_of(constant):
        if isinstance(part, Apply) and part.op in (Op.DIV, Op.INVERSE):
            yield from _factors(part.operands[-1])


def _factors(product: Expression) -> Iterator[Expression]:
    match product:
        case int():
            yield from (prime for prime in prime_factors(abs(product)) if prime > 3)
        case Apply(Op.MUL, operands):
            for operand in operands:
                yield from _factors(operand)
        case Apply(Op.NEG | Op.SQUARE | Op.CUBE | Op.POWER | Op.SQRT | Op.CBRT, (base, *_)):
            yield from _factors(base)
        case _:
            yield product


class _Roots:
    """Gives the square or cube roots of constants names of their own."""

    def __init__(self, formula: Formula) -> None:
        self._p = formula.characteristic
        taken = {*formula.constants.names, *formula.program.inputs, *formula.program.outputs}
        self._fresh = (name for n in count(1) if (name := f"root{n}") not in taken)
        self.names: dict[Expression, str] = {}
        self.assumptions: list[Equation] = []

    def declared(self, constant: Expression) -> Expression:
        if not isinstance(constant, Apply) or self._p == LARGE:
            return constant
        if constant.op is not ROOTS.get(self._p):
            return Apply(constant.op, tuple(map(self.declared, constant.operands)))
        if constant not in self.names:
            radicand = self.declared(constant.operands[0])
            name = self.names[constant] = next(self._fresh)
            power = Apply(Op.SQUARE if self._p == 2 else Op.CUBE, (name,))
            self.assumptions.append(Equation(power, radicand))
        return self.names[constant]


class _Writer:
    def __init__(self, problem: Problem, constants: tuple[str, ...]) -> None:
        self._givens = problem.givens
        self.builder = ProgramBuilder(problem.formula.program.inputs, constants)
        self.handles: dict[Operand, Operand] = {name: name for name in self.builder.scope}
        self._values: list[_Signed] = []
        self._steps: dict[tuple[Op, tuple[Operand, ...]], str] = {}

    def copy(self, steps: Iterable[Step]) -> None:
        for step in steps:
            operands = (self.handles.get(x, x) for x in step.operands)
            self.handles[step.target] = self._emit(step.op, *operands)

    def add(self, node: Node[Expression]) -> None:
        operands = [self._values[place] for place in node.operands]
        if node.kind is Kind.SUM:
            value = self._sum(operands, node.coefficients)
        elif node.kind is Kind.GIVEN:
            value = _Signed(self._given(node))
        else:
            is_negative = node.kind is not Kind.SQUARE and sum(x.is_negative for x in operands) == 1
            value = _Signed(self._emit(_OPS[node.kind], *(x.value for x in operands)), is_negative)
        self._values.append(value)

    def plain(self, place: int) -> Operand:
        value, is_negative = self._values[place]
        return self._emit(Op.NEG, value) if is_negative else value

    def _given(self, node: Node[Expression]) -> Operand:
        given = self._givens[node.given]
        if not isinstance(given, Opaque):
            return self.handles.get(given, given)
        literals = given.step.operands[len(node.operands) :]
        return self._emit(given.step.op, *map(self.plain, node.operands), *literals)

    def _sum(self, operands: list[_Signed], coefficients: tuple[Expression, ...]) -> _Signed:
        """Terms whose coefficients agree up to sign are added first and multiplied once."""
        groups: dict[Expression, list[_Signed]] = {}
        for (value, is_negative), size in zip(operands, coefficients, strict=True):
            if isinstance(size, Apply) and size.op is Op.NEG:
                size, is_negative = size.operands[0], not is_negative
            if value == 1:
                value, size = self._constant(size), 1
            groups.setdefault(size, []).append(_Signed(value, is_negative))
        terms = []
        for size, group in groups.items():
            value, is_negative = self._total(group)
            product = value if size == 1 else self._emit(Op.MUL, self._constant(size), value)
            terms.append(_Signed(product, is_negative))
        return self._total(terms) if terms else _Signed(0)

    def _total(self, terms: list[_Signed]) -> _Signed:
        (total, is_negative), *rest = sorted(terms, key=lambda term: term.is_negative)
        for term in rest:
            op = Op.ADD if term.is_negative == is_negative else Op.SUB
            total = self._emit(op, total, term.value)
        return _Signed(total, is_negative)

    def _constant(self, constant: Expression) -> Operand:
        if isinstance(constant, Apply):
            return self._emit(constant.op, *map(self._constant, constant.operands))
        return self.builder.lower(constant)

    def _emit(self, op: Op, *operands: Operand) -> str:
        if (op, operands) not in self._steps:
            self._steps[op, operands] = self.builder.emit(op, *operands)
        return self._steps[op, operands]
