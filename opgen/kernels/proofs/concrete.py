"""Runs a kernel on known words, in search of an input on which it breaks its contract."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random
from typing import Any

from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.reference import ReferenceField
from opgen.low.domain import Failed, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.storage import from_stored, to_stored
from opgen.low.tree import Function

_STATEMENTS_OF_A_TRY = 100  # what drawing and judging it cost
_FEWEST_TRIES = 8
_MOST_STATEMENTS = 3_000_000  # for those tries, since one of a long chain can take seconds


@dataclass(frozen=True)
class Counterexample:
    """Each operand is a bit, an encoding's integer, or its stored words as one integer."""

    operands: tuple[int, ...]
    fault: str


def counterexample(
    F: Kernels,
    contract: Contract,
    function: Function,
    statements: int,
    first: Sequence[Sequence[Any]] = (),
) -> Counterexample | None:
    """It tries the arguments `first`, then seeded ones, until it has run so many statements."""
    evaluator = Evaluator()
    for tries, arguments in enumerate(chain(first, _samples(F, contract))):
        if fault := _fault(F, contract, function, evaluator, arguments):
            numbers = (
                int.from_bytes(x) if kind is Kind.BYTES else to_stored(F.type_of(kind), x)
                for kind, x in zip(contract.operands, arguments, strict=True)
            )
            return Counterexample(tuple(numbers), fault)
        spent = evaluator.statements + _STATEMENTS_OF_A_TRY * tries
        if spent > (statements if tries >= _FEWEST_TRIES else max(statements, _MOST_STATEMENTS)):
            break
    return None


def _fault(
    F: Kernels,
    contract: Contract,
    function: Function,
    evaluator: Evaluator,
    arguments: Sequence[Any],
) -> str:
    meaning = ReferenceField(F).meaning
    operands = list(map(meaning, contract.operands, arguments))
    try:
        returned = evaluator.call(function, *arguments)
        several = returned if len(contract.results) > 1 else [returned]
        results = list(map(meaning, contract.results, several))
    except Failed:
        return "" if contract.holds(F.field, operands, None) else "it fails"
    except Stuck as stuck:
        return stuck.reason
    return "" if contract.holds(F.field, operands, results) else "its result is wrong"


def _samples(F: Kernels, contract: Contract) -> Iterator[list[Any]]:
    rng = Random(0)
    yield [Evaluator().constant(F.type_of(kind)) for kind in contract.operands]
    while True:
        arguments = [_drawn(F, kind, rng) for kind in contract.operands]
        if contract.operands[-2:] == [Kind.ELEMENT] * 2 and rng.random() < 0.1:
            arguments[-1] = arguments[-2]
        yield arguments


def _drawn(F: Kernels, kind: Kind, rng: Random) -> Any:
    if choices := F.choices(kind):
        return rng.randrange(len(choices))
    if kind is Kind.WORD:
        return rng.choice((2**32 - 1, rng.getrandbits(32)))
    if kind is Kind.BYTES:
        size, limit = F.field.size, 256**F.BYTES
        near = size + rng.choice((-1, 0, 1)) * rng.choice((1, 1 << rng.randrange(8 * F.BYTES)))
        return tuple(
            (rng.choice((near, rng.randrange(size), rng.randrange(limit))) % limit).to_bytes(
                F.BYTES
            )
        )
    return from_stored(F.type_of(kind), F.forms[kind].sample(rng))
