"""Runs a function of the low-level form on unknown elements, and records it as a task.

This is how the software's loops become the hardware's: a counted loop is traced once, and becomes a
stage that repeats. A branch on a value that is not known cannot be traced.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any

from opgen.codegen.hardware.kernels import OPERATIONS
from opgen.codegen.hardware.recording import Recording
from opgen.ir.microcode import Task
from opgen.ir.operations import Op
from opgen.ir.program import Operand
from opgen.kernels.interface import Kernels
from opgen.low import Struct, Type, tree
from opgen.low.arithmetic import known_operation
from opgen.low.domain import Domain, Stuck
from opgen.low.evaluator import Evaluator, Frame, Step, Writer
from opgen.low.tree import Expression, Function, Intrinsic, Statement, Variable
from opgen.low.types import Word, part_types

_SHORTEST_LOOP = 6  # a shorter one is unrolled, so that its iterations may overlap


@dataclass(frozen=True)
class _Choice:
    """A word that is not known: `if_zero` if the element is 0, and else `otherwise`."""

    element: str
    if_zero: "_Choice | int"
    otherwise: "_Choice | int"


def _lifted(known: Callable[..., int], *words: Any) -> _Choice | int:
    first = next((word for word in words if not isinstance(word, int)), None)
    if first is None:
        return known(*words)
    if not isinstance(first, _Choice):
        raise Stuck("a loop's counter is used for more than a bit of the scalar")

    def side(name: str) -> Iterator[Any]:
        return (
            getattr(x, name) if getattr(x, "element", "") == first.element else x for x in words
        )

    if_zero, otherwise = _lifted(known, *side("if_zero")), _lifted(known, *side("otherwise"))
    return if_zero if if_zero == otherwise else _Choice(first.element, if_zero, otherwise)


class Tracer(Domain):
    """`hooks` stand in for functions. `sections` has, by a function's name, the title of its own
    stages and that of the stages after it."""

    def __init__(self, F: Kernels, sections: Mapping[str, tuple[str, str]] | None = None) -> None:
        self.recording = Recording(F.field)
        self.hooks: dict[Function | Intrinsic, Callable[..., Any]] = {}
        self._F, self._sections = F, sections or {}
        self._evaluator = _Evaluator(self)
        self._positions: list[int] = []  # of the scalar's bits, in the order of their use
        self._is_in_loop = False

    def task(self, name: str, function: Function, scalar_bits: int = 0) -> Task:
        """With `scalar_bits`, the first parameter is the scalar, which is read from the top."""
        operands: list[str] = []
        parameters = function.parameters[1 if scalar_bits else 0 :]
        arguments = [self._unknown(x.type, x.name, operands) for x in parameters]
        result = self._evaluator.call(function, *[None] * bool(scalar_bits), *arguments)
        if self._positions != list(reversed(range(scalar_bits)))[: len(self._positions)]:
            raise Stuck("the scalar's bits are not used once each, from the top down")
        results = {
            label: self.recording.emit(Op.SELECT, self._element(x), 0, 1) if is_word else x
            for label, is_word, x in self._leaves(function.results[0], "result", result)
        }
        return self.recording.task(name, operands, results)

    def scalar_bit(self, _: object, position: int | range) -> _Choice:
        self._positions += [position] if isinstance(position, int) else position
        return _Choice(self.recording.next_bit(), 0, 1)

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        if callee in self.hooks:
            return self.hooks[callee]
        if isinstance(callee, Function):
            return partial(self._section, callee) if callee.name in self._sections else None
        if callee.name in OPERATIONS:
            return partial(self.recording.emit, OPERATIONS[callee.name])
        others: dict[str, Callable[..., Any]] = {
            "frobenius": self.recording.frobenius,
            "select": self._select,
            "is_zero": lambda x: _Choice(x, 1, 0) if isinstance(x, str) else int(x == 0),
        }
        return others.get(callee.name)

    def operate(self, symbol: str, of: Word, *operands: Any) -> Any:
        return _lifted(known_operation(symbol, of, len(operands)), *operands)

    def convert(self, word: Any, source: Word, target: Word) -> Any:
        return _lifted(target.wrap, word)

    def compose(self, of: Struct, members: tuple[Any, ...]) -> Any:
        if of is not self._F.Element:
            return members
        return int(self._F.field.from_coefficients(members[0]))

    def label(self, variable: Variable, value: Any) -> None:
        for label, is_word, leaf in self._leaves(variable.type, variable.name, value):
            if variable.name and not is_word:
                self.recording.label(leaf, label)

    def loop(self, loop: tree.For, counts: range, body: Step, frame: Frame) -> None:
        (counter,) = loop.writes
        assert isinstance(counter, Variable)
        if self._is_in_loop or len(counts) < _SHORTEST_LOOP:
            for frame[counter] in counts:
                _run_to_end(body, frame)
            return
        written = (tree.root(x) for each in tree.statements(loop.blocks[0]) for x in each.writes)
        carried = [x for x in dict.fromkeys(written) if isinstance(x, Variable) and x in frame]

        def elements() -> list[Operand]:
            leaves = (leaf for x in carried for leaf in self._leaves(x.type, "", frame[x]))
            return [self._element(x) if is_word else x for _, is_word, x in leaves]

        first_values = elements()
        names: list[str] = []
        unknowns = {x: self._unknown(x.type, x.name, names) for x in carried}
        self.recording.end_stage(dict(zip(names, first_values, strict=True)))
        frame |= {**unknowns, counter: counts}
        self._is_in_loop = True
        _run_to_end(body, frame)
        self._is_in_loop = False
        self.recording.end_stage(dict(zip(names, elements(), strict=True)), len(counts))
        frame |= unknowns

    def _section(self, function: Function, *arguments: Any) -> Any:
        recording, (own, after) = self.recording, self._sections[function.name]
        recording.end_stage({})
        recording.title = own
        result = self._evaluator.body(function)(*arguments)
        if recording.stages[-1].repeats == 1:
            recording.end_stage({})
        recording.title = after
        return result

    def _select(self, bit: _Choice | int, a: Operand, b: Operand) -> Operand:
        match bit:
            case _Choice(element, 1, 0):
                return self.recording.emit(Op.SELECT, element, a, b)
        return self.recording.emit(Op.SELECT, self._element(bit), b, a)

    def _element(self, bit: _Choice | int) -> Operand:
        """One that is 0 just if the bit is."""
        match bit:
            case 0 | 1:
                return bit
            case _Choice(element, 0, 1):
                return element
            case _Choice(element, if_zero, otherwise):
                sides = map(self._element, (if_zero, otherwise))
                return self.recording.emit(Op.SELECT, element, *sides)
        raise Stuck("a word that is no bit would need a register")

    def _unknown(self, of: Type, label: str, names: list[str]) -> Any:
        if of is self._F.Element or isinstance(of, Word):
            names.append(self.recording.variable(label))
            return _Choice(names[-1], 0, 1) if isinstance(of, Word) else names[-1]
        return tuple(starmap(partial(self._unknown, names=names), _parts(of, label)))

    def _leaves(self, of: Type, label: str, value: Any) -> Iterator[tuple[str, bool, Any]]:
        """The elements and words of a value, with their labels, and whether each is a word."""
        if of is self._F.Element or isinstance(of, Word):
            yield label, isinstance(of, Word), value
        elif type(value) is tuple:
            for (part, name), inner in zip(_parts(of, label), value, strict=True):
                yield from self._leaves(part, name, inner)


def _parts(of: Any, label: str) -> list[tuple[Type, str]]:
    types = part_types(of)
    names = of.members if isinstance(of, Struct) else range(len(types))
    return [(part, f"{label}.{name}") for part, name in zip(types, names, strict=True)]


def _run_to_end(body: Step, frame: Frame) -> None:
    if body(frame):
        raise Stuck("a loop is left early")


class _Evaluator(Evaluator):
    def __init__(self, tracer: Tracer) -> None:
        super().__init__(tracer)
        self._tracer = tracer

    def _statement(self, statement: Statement) -> Step:
        if not isinstance(statement, tree.For):
            return super()._statement(statement)
        loop, body = statement, self._block(statement.blocks[0])
        start, stop = map(self._reader, statement.reads)

        def run(frame: Frame) -> None:
            counts = range(start(frame), stop(frame), loop.step)
            self._tracer.loop(loop, counts[::-1] if loop.descending else counts, body, frame)

        return run

    def _writer(self, place: Expression) -> Writer:
        write = super()._writer(place)

        def labelled(frame: Frame, value: Any) -> None:
            if isinstance(place, Variable):
                self._tracer.label(place, value)
            write(frame, value)

        return labelled
