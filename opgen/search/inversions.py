"""Versions of a formula that trade inversions for products."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from opgen.ir.cost import cost_of
from opgen.ir.elementary import elementary
from opgen.ir.formula import Formula
from opgen.ir.program import evaluate
from opgen.passes import with_program
from opgen.passes.inversions import merge_inversions
from opgen.search.laws.factored import FactoredRing
from opgen.search.laws.writer import Writer

_LONGEST = 60  # steps; the polynomials of a longer program are seldom worth writing


def with_fewer_inversions(formula: Formula) -> Iterator[Formula]:
    """By Montgomery's trick; and if some wait for others, over one common denominator."""
    if cost_of(formula)["I"] < 2:
        return
    program = elementary(formula.program, formula.characteristic)
    merged = with_program(formula, merge_inversions(program))
    yield merged
    if cost_of(merged)["I"] > 1 and len(program.steps) <= _LONGEST:
        with suppress(ArithmeticError):
            ring = FactoredRing(formula.characteristic, program.constants, program.inputs)
            values = evaluate(program, ring, ring.names)
            outputs = {name: values[name] for name in program.outputs}
            yield with_program(
                formula, Writer(ring, program.inputs, {}).program(outputs, Random(0))
            )
