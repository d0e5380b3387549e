"""Between the evaluator's values and their words in memory order."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from opgen.low.types import Type, Vector, Word, part_types


@cache
def word_types(of: Type) -> tuple[Word, ...]:
    if isinstance(of, Word):
        return (of,)
    return tuple(word for part in _parts(of) for word in word_types(part))


def flattened(of: Type, value: Any) -> list[Any]:
    if isinstance(of, Word):
        return [value]
    return [word for part, x in zip(_parts(of), value, strict=True) for word in flattened(part, x)]


def assembled(of: Type, words: Iterable[Any]) -> Any:
    def take(of: Type, rest: Iterator[Any]) -> Any:
        return next(rest) if isinstance(of, Word) else tuple(take(x, rest) for x in _parts(of))

    return take(of, iter(words))


def to_stored(of: Type, value: Any) -> int:
    """The known words, read as one little-endian integer."""
    stored = 0
    for word, n in reversed(list(zip(word_types(of), flattened(of, value), strict=True))):
        stored = (stored << word.bits) | (n % (1 << word.bits))
    return stored


def from_stored(of: Type, stored: int) -> Any:
    words = []
    for word in word_types(of):
        words.append(word.wrap(stored))
        stored >>= word.bits
    return assembled(of, words)


def _parts(of: Type) -> list[Type]:
    return part_types(of.lanes if isinstance(of, Vector) else of)
