"""Bits that spell the digits of GF(2) or GF(3), where each digit is a form.

A function that multiplies is proved once, on variables. Its calls then use that summary.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, ClassVar

from opgen.low.domain import Failed, Stuck
from opgen.low.proofs.bits.circuits import Circuit, Output, outputs_of
from opgen.low.proofs.bits.forms import Form, Forms, Products
from opgen.low.proofs.bits.vectors import Term, combination
from opgen.low.proofs.bits.words import Bit, Logic, from_stored_bits, stored_bits, stored_width
from opgen.low.tree import Function, Intrinsic
from opgen.low.types import Struct, Type, size

Place = tuple[int, ...]  # of the stored bits that say "this digit is 1", and in GF(3) "it is 2"


@dataclass(frozen=True)
class Summary:
    """Each digit of the results, in x_0 = 1 and the digits x_1, x_2, ... of the arguments."""

    linear: list[list[Term]]
    products: Products


@dataclass(frozen=True)
class Summaries:
    """What the proofs for one field have found of the functions that they met."""

    polynomials: dict[Function, Summary | None] = field(default_factory=dict)
    circuits: dict[tuple[Function, tuple[int, ...]], list[Output] | None] = field(
        default_factory=dict
    )


class DigitLogic(Logic):
    p: ClassVar[int]
    widest_summarised: ClassVar[int]  # in the stored bits of all the arguments

    def __init__(self, summaries: Summaries) -> None:
        super().__init__()
        self.summaries = summaries
        self.forms = Forms(self.p)
        self.space = self.forms.space

    @abstractmethod
    def spelt(self, digit: Form) -> tuple[Bit, ...]:
        """The bits for a `Place`."""

    @abstractmethod
    def digit(self, *bits: Bit) -> Form | None:
        """The form that these bits spell, if they are shown to spell one."""

    @abstractmethod
    def zero_with(self, bit: Bit) -> Form | None:
        """A form whose being 0 shows that the bit is."""

    @abstractmethod
    def places(self, of: Type) -> list[Place] | None:
        """A guess at where the type keeps its digits, which must cover its bits."""

    @abstractmethod
    def is_worth_keeping(self, summary: Summary) -> bool:
        """Whether applying it is quicker than running the function."""

    @abstractmethod
    def output(self, circuit: Circuit, inputs: list[tuple[Bit, ...]]) -> Bit:
        """The circuit's value, from its truth table. The inputs come argument by argument."""

    def unknown(self) -> Bit:
        return self.spelt(self.forms.unknown(self.evaluator.trace))[0]

    def gate_by_gate(self, circuit: Circuit, inputs: list[tuple[Bit, ...]]) -> Bit:
        gates = {"^": self.xor, "&": self.both, "|": self.either}
        return circuit.run([bit for bits in inputs for bit in bits], 1, gates)

    def through_circuits(self, function: Function, given: Sequence[Any]) -> Any:
        """The result of a function on vectors, each bit at once; or None if it has no circuits."""
        arguments = [(x.type, value) for x, value in zip(function.parameters, given, strict=True)]
        immediates = tuple(value for of, value in arguments if of is size)
        if not all(isinstance(value, int) for value in immediates):
            return None
        if (function, immediates) not in self.summaries.circuits:
            self.summaries.circuits[function, immediates] = outputs_of(function, immediates)
        if not (outputs := self.summaries.circuits[function, immediates]):
            return None
        bits = [stored_bits(of, value) for of, value in arguments if of is not size]
        found = []
        for output in outputs:
            positions = zip(bits, output.inputs, strict=True)
            inputs = [tuple(map(own.__getitem__, used)) for own, used in positions]
            found.append(self.output(output.circuit, inputs))
        return from_stored_bits(function.results[0], found)

    def written(self, of: Type, places: Sequence[Place], digits: Sequence[Form]) -> Any:
        """The value that has these digits, and zeros elsewhere."""
        bits = [0] * stored_width(of)
        planes = zip(*map(self.spelt, digits), strict=True)
        for positions, plane in zip(zip(*places, strict=True), planes, strict=True):
            for position, bit in zip(positions, plane, strict=True):
                bits[position] = bit
        return from_stored_bits(of, bits)

    def read(self, bits: Sequence[Bit], places: Sequence[Place]) -> list[Form] | None:
        planes = [map(bits.__getitem__, positions) for positions in zip(*places, strict=True)]
        digits = list(map(self.digit, *planes))
        return None if None in digits else digits

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        if isinstance(callee, Intrinsic) or any(x.type is size for x in callee.parameters):
            return None
        arguments, results = _signature(callee)
        if stored_width(arguments) > self.widest_summarised:
            return None
        inputs, outputs = self.places(arguments), self.places(results)
        if not inputs or not outputs:
            return None
        known = self.summaries.polynomials
        if callee not in known:
            summary = type(self)(self.summaries)._summary(callee, inputs, outputs)
            known[callee] = summary if summary and self.is_worth_keeping(summary) else None
        if not (summary := known[callee]):
            return None
        return partial(self._call, self.evaluator.body(callee), summary, callee, inputs, outputs)

    def _summary(
        self, function: Function, inputs: list[Place], outputs: list[Place]
    ) -> Summary | None:
        space, (arguments, results) = self.space, _signature(function)
        variables = [space.unit(self.forms.variable()) for _ in inputs]
        linear: list[list[Term]] = [[] for _ in outputs]
        products = []
        try:
            returned = self.evaluator.body(function)(*self.written(arguments, inputs, variables))
            several = returned if len(function.results) > 1 else (returned,)
            if (digits := self.read(stored_bits(results, several), outputs)) is None:
                return None
            weighted = ((digit, space.unit(k)) for k, digit in enumerate(digits))
            for i, row in self.forms.expanded(weighted):
                for j, weight in enumerate(row or ()):
                    for k, c in space.terms(weight) if weight != space.zero else ():
                        if i == 0:
                            linear[k].append((j, c))
                        else:
                            products.append((i, j, k, c))
        except (Stuck, Failed):
            return None
        return Summary(linear, Products(products, len(outputs)))

    def _call(
        self,
        body: Callable[..., Any],
        summary: Summary,
        function: Function,
        inputs: list[Place],
        outputs: list[Place],
        *given: Any,
    ) -> Any:
        arguments, results = _signature(function)
        if (digits := self.read(stored_bits(arguments, given), inputs)) is None:
            return body(*given)
        x = [self.forms.constants[1], *digits]
        found = [combination(self.space, x, terms) for terms in summary.linear]
        if summary.products.terms:
            if (products := self.forms.apply(summary.products, x)) is None:
                return body(*given)
            found = list(map(self.space.add, found, products))
        several = self.written(results, outputs, found)
        return several if len(several) > 1 else several[0]


def _signature(function: Function) -> tuple[Struct, Struct]:
    """Its arguments and its results, each as one value."""
    return _together(tuple(x.type for x in function.parameters)), _together(function.results)


@lru_cache(maxsize=256)
def _together(types: tuple[Type, ...]) -> Struct:
    return Struct("", {str(i): of for i, of in enumerate(types)})
