"""Kobayashi, Hoshino and Aoki's table: bit i of a pattern stands for phi^i."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, pairwise
from operator import and_
from random import Random

_EXHAUSTIVE_DEGREE = 19
_SAMPLES = 1 << 14


def rotated(pattern: int, count: int, m: int) -> int:
    return (pattern << count | pattern >> m - count) & (1 << m) - 1


def all_patterns(m: int) -> Iterator[int]:
    """1, then the least of each class of rotations with a weight below m/2, in rising order."""
    yield 1
    for pattern in range(3, 1 << m - 1, 2):
        is_least = all(pattern <= rotated(pattern, count, m) for count in range(m))
        if is_least and 2 * pattern.bit_count() < m:
            yield pattern


def first_patterns(m: int, table_size: int) -> list[int]:
    """The pattern 1, and at most `table_size` more."""
    return list(islice(all_patterns(m), table_size + 1))


def match_order(patterns: Sequence[int], m: int) -> list[tuple[int, int, int]]:
    """Each rotated pattern with its index and rotation, in the order in which they are tried."""
    pairs = [(index, count) for index in range(len(patterns)) for count in range(m)]
    pairs.sort(key=lambda pair: (-patterns[pair[0]].bit_count(), pair[1], -pair[0]))
    return [(rotated(patterns[index], count, m), index, count) for index, count in pairs]


def mean_matches(patterns: Sequence[int], m: int) -> float:
    """A(L, m): additions per column, over every column, or over a sample if m is large.

    All columns are matched at once: bit x of `rows[i]` is bit i of column number x.
    """
    count = 1 << m if m <= _EXHAUSTIVE_DEGREE else _SAMPLES
    everywhere, rng = (1 << count) - 1, Random(0)
    rows = [_counting_row(i, m) if count == 1 << m else rng.getrandbits(count) for i in range(m)]
    at_least = [everywhere] + [0] * m
    for row in rows:
        at_least[1:] = [old | fewer & row for fewer, old in pairwise(at_least)]
    rows = [row ^ at_least[m // 2 + 1] for row in rows]
    matches = 0
    for pattern, _, _ in match_order(patterns, m):
        places = [i for i in range(m) if pattern >> i & 1]
        matched = reduce(and_, (rows[i] for i in places))
        matches += matched.bit_count()
        for i in places:
            rows[i] ^= matched
    return matches / count


def _counting_row(i: int, m: int) -> int:
    return int(("1" * 2**i + "0" * 2**i) * 2 ** (m - 1 - i), 2)
