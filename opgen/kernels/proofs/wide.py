"""Proves the kernels of GF(p) in lanes, as integers, through their instructions' meanings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Any

from opgen.kernels.proofs.verdicts import Finding, Verdict
from opgen.kernels.proofs.words import any_integer, integer_of
from opgen.kernels.representations import Residue
from opgen.kernels.wide import Claim, Wide
from opgen.kernels.wide.limbs import BITS, RADIX, Span
from opgen.low import Type, i64
from opgen.low.domain import Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.lanes import Moves, WrappingIntegers, treats_lanes_alike
from opgen.low.proofs.linear import Linear, combination, from_digits, linear
from opgen.low.storage import assembled, from_stored, to_stored, word_types
from opgen.low.tree import Function

_BROKEN = "a limb is not shown to keep its bounds"
_WRONG = "the result is not shown to be right: a carry or some bits may be lost here"
_TRIES = 60
_SPARE = Span(0, 2**64 // RADIX - 1)

Integer = Linear | int


def findings(W: Wide, functions: Iterable[Function]) -> Iterator[Finding]:
    """Of those among the functions that have a claim."""
    for function in functions:
        if claim := W.claim_of(function):
            found = Finding(f"wide_{claim.role}", W.path.name, Verdict.PROVED)
            try:
                prove(W, claim, function)
            except Stuck as stuck:
                bad = counterexample(W, claim, function)
                verdict = Verdict.REFUTED if bad else Verdict.UNDECIDED
                found = Finding(
                    found.name, W.path.name, verdict, stuck.reason, tuple(stuck.trace), bad
                )
            yield found


def verdicts(wides: Iterable[Wide]) -> list[Finding]:
    """For each kind of kernel the worst of its samples. An output's own sums are proved with it."""
    every = (found for W in wides for found in findings(W, W.samples()))
    ordered = sorted(every, key=lambda x: list(Verdict).index(x.verdict))
    return list({found.name: found for found in ordered}.values())


def prove(W: Wide, claim: Claim, function: Function) -> None:
    """Raises `Stuck`. If all lanes are treated alike, and so are claimed to be, one is enough."""
    if claim.role == "blend":
        return _prove_blend(W, function)
    is_uniform = claim.role in ("mul", "square") or _is_uniform(claim)
    lanes = range(1 if is_uniform and treats_lanes_alike(function) else W.count)
    domain = WrappingIntegers()
    for _ in domain.cases():
        _Run(W, domain, lambda span: domain.unknown(span.least, span.most), lanes).check(
            claim, function
        )
    return None


def counterexample(W: Wide, claim: Claim, function: Function) -> tuple[int, ...] | None:
    """Stored operands on which the claim fails. Most limbs that it tries are at their bounds."""
    rng = Random(0)

    def drawn(span: Span) -> int:
        return rng.choice((span.least, span.most, span.most, rng.randint(span.least, span.most)))

    for _ in range(_TRIES * (claim.role != "blend")):
        run = _Run(W, WrappingIntegers(), drawn, range(W.count), rng)
        try:
            run.check(claim, function)
        except Stuck:
            return tuple(map(to_stored, (p.type for p in function.parameters), run.arguments))
    return None


def _is_uniform(claim: Claim) -> bool:
    if claim.sum is None:
        return False
    own = {
        x and tuple(t._replace(lane=t.lane - i) for t in x) for i, x in enumerate(claim.sum.lanes)
    }
    return len(own) == len(set(claim.sum.constants)) == 1


def _prove_blend(W: Wide, function: Function) -> None:
    of = function.results[0]
    a, b = (assembled(of, (frozenset([(x, i)]) for i in range(len(word_types(of))))) for x in "ab")
    if not treats_lanes_alike(function):
        raise Stuck("a lane may depend on another")
    for mask, chosen in ((0, b), (2**64 - 1, a)):
        if Evaluator(Moves()).call(function, (mask,) * W.count, a, b) != chosen:
            raise Stuck(f"its words are not shown to be the chosen ones under the mask {mask:#x}")


class _Run:
    """One call on what `limb` gives: unknowns, or samples with `rng`. Other lanes are zero."""

    def __init__(
        self,
        W: Wide,
        domain: WrappingIntegers,
        limb: Callable[[Span], Integer],
        lanes: range,
        rng: Random | None = None,
    ) -> None:
        self._W, self._domain, self._limb, self._lanes, self._rng = W, domain, limb, lanes, rng
        form = W.F.ELEMENT_FORM
        assert isinstance(form, Residue)
        self._scalar = form
        self.arguments: list[Any] = []

    def check(self, claim: Claim, function: Function) -> None:
        operands = [self._operand(parameter.type) for parameter in function.parameters]
        result = self._domain.evaluator.call(function, *self.arguments)
        for lane in self._lanes:
            if claim.role == "scatter":
                low, high = (self._element(elements[lane]) for elements in result)
                got = low.plus(high, 1 << self._W.module.SPLIT)
            else:
                got = self._integer(function.results[0], result, lane)
            if (wanted := self._claimed(claim, operands, lane)) is not None:
                self._domain.require_multiple(got - wanted, self._W.layout.p, _WRONG)

    def _claimed(
        self, claim: Claim, operands: Sequence[Sequence[Linear]], lane: int
    ) -> Linear | None:
        layout = self._W.layout
        if claim.role in ("mul", "square"):
            product = self._domain.product(operands[0][lane], operands[-1][lane])
            return product * pow(layout.scale, -1, layout.p)
        if claim.sum is None:
            return operands[0][lane]
        if (terms := claim.sum.lanes[lane]) is None:
            return None
        large = claim.sum.large
        parts = [(operands[x.source][x.lane], x.multiple * large**x.is_large) for x in terms]
        return combination(parts) + claim.sum.constants[lane]

    def _operand(self, of: Type) -> list[Linear]:
        """Adds an argument, and gives the integer in each of its lanes."""
        if of in self._W.bounds:
            spans = self._W.bounds[of]
            limbs = [
                [self._limb(x) if i in self._lanes else 0 for i in range(self._W.count)]
                for x in spans
            ]
            words = (self._word(of, limb) for vector in limbs for limb in vector)
            self.arguments.append(assembled(of, words))
            return [from_digits(lane, BITS) for lane in zip(*limbs, strict=True)]
        elements = [self._any_element() for _ in range(self._W.count)]
        self.arguments.append(tuple(element for element, _ in elements))
        return [integer for _, integer in elements]

    def _word(self, of: Type, limb: Integer) -> Integer:
        """A factor's words have any bits above their limbs."""
        word = limb + self._limb(_SPARE) * RADIX if of is self._W.Factor else limb
        return word % 2**64 if isinstance(word, int) else word

    def _any_element(self) -> tuple[Any, Linear]:
        form = self._scalar
        if self._rng:
            return from_stored(form.type, stored := form.sample(self._rng)), linear(stored)
        words, integer = any_integer(self._domain, word_types(form.type), form.largest)
        return assembled(form.type, words), integer

    def _element(self, element: Any) -> Linear:
        integer = integer_of(self._domain, self._scalar.type, element)
        self._domain.require_within(integer, 0, self._scalar.largest, _BROKEN)
        return integer

    def _integer(self, of: Type, result: Any, lane: int) -> Linear:
        """A word holds its form modulo 2^64, and so the form itself if that is within bounds."""
        (vectors,) = result
        limbs = [linear(i64.wrap(x) if isinstance(x := v[lane], int) else x) for v in vectors]
        if of is self._W.Factor:
            limbs = [self._domain.cut(word, BITS)[0] for word in limbs]
        for limb, span in zip(limbs, self._W.bounds[of], strict=True):
            self._domain.require_within(limb, span.least, span.most, _BROKEN)
        return from_digits(limbs, BITS)
