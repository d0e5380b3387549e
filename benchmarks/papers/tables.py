"""What the comparisons share: a table, and the measurements that fill it."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from opgen.bench.counting import OperationCounter
from opgen.bench.measure import Measurement, compare
from opgen.codegen.generate import generate
from opgen.codegen.request import Request
from opgen.library.curves import load_curve

SCALARS = 100

Counts = Mapping[str, float]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    explanation: str

    def markdown(self) -> str:
        cells = (self.header, ["---"] * len(self.header), *self.rows)
        grid = "\n".join(f"| {' | '.join(map(str, row))} |" for row in cells)
        return f"## {self.title}\n\n{grid}\n\n{textwrap.fill(self.explanation, 100)}\n"


def timed(curve: str, algorithms: Sequence[str], **options: Any) -> dict[str, Measurement]:
    request = Request(load_curve(curve), algorithms=tuple(algorithms), **options)
    return {row.name: row for row in compare(request, seconds=0.5).results}


def counting(
    name: str, algorithm: str, cost: str, **options: Any
) -> Callable[[Sequence[int]], Counts]:
    """A function from scalars to the mean counts of the typed multiplication."""
    curve = load_curve(name)
    request = Request(curve, algorithms=(algorithm,), cost=cost, only=("mul_vartime",), **options)
    counter, length = OperationCounter(generate(request)), (curve.order.bit_length() + 7) // 8

    def count(scalars: Sequence[int]) -> Counts:
        samples = [(k.to_bytes(length), (*curve.generator, 0)) for k in scalars]
        return counter.count("mul_vartime", samples)

    return count


def mean_counts(name: str, algorithm: str, cost: str, **options: Any) -> Counts:
    rng, order = Random(0), load_curve(name).order
    return counting(name, algorithm, cost, **options)(
        [rng.randrange(order) for _ in range(SCALARS)]
    )


def products(counts: Counts, cube: float = 0) -> float:
    """In M, with squares at full price and inversions left out."""
    return counts.get("M", 0) + counts.get("S", 0) + cube * counts.get("C", 0)
