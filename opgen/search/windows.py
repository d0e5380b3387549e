"""Walks on a formula that is too large for the core, one window of its steps at a time."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from opgen.ir.cost import CostModel, cost_of, step_kinds
from opgen.ir.elementary import elementary
from opgen.ir.formula import Formula
from opgen.ir.program import Program
from opgen.passes.ordering import order_for_registers
from opgen.search.walk import Budget, Progress, Unwalkable
from opgen.search.walk.problem import boundary

_GATES = (16, 24)  # in a window, by turns
_MOST_INPUTS, _MOST_OUTPUTS = 24, 28
_FEWEST_MOVES, _USUAL_MOVES = 200, 1000  # for a window
_LINEAR = "ANKD"


def walk_windows(
    walk: Callable[..., Iterator[Formula]],
    formula: Formula,
    model: CostModel,
    budget: Budget,
    progress: Callable[[Progress], None],
) -> Generator[Formula, None, None]:
    """Yields ever cheaper unproved versions of `formula`. Windows overlap by half.

    `walk` is the walk, with its prices, seed and techniques.
    """
    began, spent, limit = time.monotonic(), 0, budget.move_limit
    price = model.price(cost_of(formula))

    def report(inner: Progress) -> None:
        progress(Progress(spent + inner.moves, time.monotonic() - began, min(price, inner.cost)))

    for sweep in count():
        gates = _GATES[sweep % len(_GATES)]
        program = elementary(formula.program, formula.characteristic)
        # The author's order keeps each part together; the other, each value near its uses.
        formula = replace(formula, program=order_for_registers(program) if sweep else program)
        starts = range(0, max(1, len(_gates(program)) - gates // 2), gates // 2)
        moves = _USUAL_MOVES * (sweep + 1)
        if limit is not None:
            moves = max(_FEWEST_MOVES, min(moves, (limit - spent) // len(starts)))
        for first in starts:
            seconds = budget.seconds and budget.seconds - (time.monotonic() - began)
            if (limit is not None and spent >= limit) or (seconds is not None and seconds <= 0):
                return
            window = _window(elementary(formula.program, formula.characteristic), first, gates)
            finds = walk(formula, budget=Budget(moves, seconds), window=window, progress=report)
            with suppress(Unwalkable):
                for found in finds if window else ():
                    if model.price(cost_of(found)) < price:
                        formula, price = found, model.price(cost_of(found))
                        yield formula
            spent += moves


def _gates(program: Program) -> list[int]:
    kinds = step_kinds(program)
    return [i for i, step in enumerate(program.steps) if kinds.get(step.target, "A") not in _LINEAR]


def _window(program: Program, first: int, gates: int) -> range:
    """Up to so many gates from the `first` on, with the sums before and after them."""
    places = [-1, *_gates(program), len(program.steps)]
    for last in range(min(first + gates, len(places) - 2), first, -1):
        window = range(places[first] + 1, places[last + 1])
        inputs, outputs = boundary(program, window)
        if len(inputs) <= _MOST_INPUTS and 0 < len(outputs) <= _MOST_OUTPUTS:
            return window
    return range(0)
