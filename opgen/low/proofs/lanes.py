"""Domains for arithmetic in the 64-bit lanes of vectors."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from opgen.low.domain import Domain, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.integers import Integers
from opgen.low.proofs.linear import Linear, linear
from opgen.low.storage import assembled, flattened, word_types
from opgen.low.targets.instructions import Instruction
from opgen.low.tree import Function, Intrinsic
from opgen.low.types import Type, Vector, Word, i64, part_types


class Moves(Domain):
    """A word is a set of names, and stands for the exclusive or of the words with those names."""

    def operate(self, symbol: str, of: Word, *operands: Any) -> Any:
        known = [x for x in operands if isinstance(x, int)]
        unknown = [x for x in operands if not isinstance(x, int)]
        if symbol == "^" and not known:
            return unknown[0] ^ unknown[1] or 0
        if (symbol, known) in (("^", [0]), ("|", [0]), ("&", [of.wrap(-1)])):
            return unknown[0]
        if (symbol, known) == ("&", [0]):
            return 0
        if symbol == "&" and not known:
            # The product is a name of its own, which a sound choice never keeps.
            return frozenset([frozenset(unknown)])
        raise Stuck(f"`{symbol}` does more than move a word")


class WrappingIntegers(Integers):
    """A 64-bit word stays any form that is congruent to it, so a negative one needs no cut."""

    def convert(self, word: Linear, source: Word, target: Word) -> Any:
        return word if source.bits == target.bits else super().convert(word, source, target)

    def operate(self, symbol: str, of: Word, *operands: Any) -> Any:
        if of.bits == 64 and len(operands) == 2:
            a, b = operands[::-1] if isinstance(operands[0], int) and symbol != "-" else operands
            if symbol in ("+", "-"):
                a, b = (i64.wrap(x) if isinstance(x, int) else x for x in (a, b))
                return super().operate(symbol, of, a, b)
            if symbol == "*" and isinstance(b, int):
                return a * i64.wrap(b) if b else 0
            if symbol == "<<" and isinstance(operands[1], int):
                return a * (1 << b)
            if symbol == "&" and isinstance(b, int) and i64.wrap(b) in (0, -1):
                return a if b else 0
            if symbol == "&" and isinstance(b, int) and b & (b + 1) == 0 < b:
                return self.cut(linear(a), b.bit_length())[0]
        return super().operate(symbol, of, *operands)

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        """A permutation's meaning is run once for each set of indices, on names."""
        if not (isinstance(callee, Instruction) and "permute" in callee.name):
            return None

        def permuted(*arguments: Any) -> Any:
            *known, vector = arguments
            if not all(
                type(x) is int for each in known for x in (each if type(each) is tuple else [each])
            ):
                return self.evaluator.call(
                    callee.meaning(tuple(p.type for p in callee.parameters)), *arguments
                )
            return tuple(0 if lane is None else vector[lane] for lane in _sources(callee, *known))

        return permuted


@cache
def _sources(permutation: Instruction, *known: Any) -> list[int | None]:
    """For each lane of the result, the lane of the last operand that goes there, or None for 0."""
    count = len(word_types(permutation.parameters[-1].type))
    words = Evaluator(Moves()).call(
        permutation, *known, tuple(frozenset([i]) for i in range(count))
    )
    names: dict[object, int | None] = {frozenset([i]): i for i in range(count)}
    if not set(words) <= {0, *names}:
        raise Stuck(f"`{permutation.name}` does more than move words")
    return [names.get(word) for word in words]


class _Term(NamedTuple):
    """Terms of one `shape` are the same expression, each in the operands of its own lane."""

    lane: int
    shape: int


class _Shapes(Domain):
    def __init__(self) -> None:
        self._shapes: dict[object, int] = {}

    def term(self, lane: int, *how: object) -> _Term:
        return _Term(lane, self._shapes.setdefault(how, len(self._shapes)))

    def operate(self, symbol: str, of: Word, *operands: Any) -> _Term:
        lane, *others = {x.lane for x in operands if type(x) is _Term}
        if others:
            raise Stuck("two lanes meet")
        return self.term(
            lane, symbol, of.name, *((x.shape,) if type(x) is _Term else x for x in operands)
        )

    def convert(self, word: _Term, source: Word, target: Word) -> _Term:
        return self.term(word.lane, source.name, target.name, word.shape)


def treats_lanes_alike(function: Function) -> bool:
    """Whether each lane of the result is one and the same function of that lane of the operands.

    The function takes and gives nothing but vectors of one width.
    """
    domain, (of,) = _Shapes(), function.results
    count = _lanes(of)
    arguments = [
        assembled(
            p.type, (domain.term(i % count, n, i // count) for i in range(len(word_types(p.type))))
        )
        for n, p in enumerate(function.parameters)
    ]
    try:
        words = flattened(of, Evaluator(domain).call(function, *arguments))
    except Stuck:
        return False
    firsts = (words[i - i % count] for i in range(len(words)))
    wanted = [x._replace(lane=i % count) if type(x) is _Term else x for i, x in enumerate(firsts)]
    return words == wanted


def _lanes(of: Type) -> int:
    return of.lanes.length if isinstance(of, Vector) else _lanes(part_types(of)[0])
