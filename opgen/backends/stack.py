"""Estimates the stack that a function needs, from the variables on its deepest chain of calls.

The margins are set so that every build of tests/backends/test_wiping.py stays within the estimate.
"""

from dataclasses import dataclass
from functools import cache

from opgen.low import Array, Type, Word, tree
from opgen.low.targets.blocks import Block
from opgen.low.tree import Function, Inlining
from opgen.low.types import Vector, is_aggregate, part_types

_CALL = 96  # a return address, saved registers and alignment
_POINTER = 8
_UNROLLED = 2048  # what a compiler may spill when it unrolls a loop on vectors
_WRAPPER = 512  # the frames between the host's and the function's own


@dataclass(frozen=True)
class StackBound:
    """In bytes. Without optimisation, an instruction's operands and result have their own places.

    Rust's debug builds also inline what is marked so, and reuse none of the places.
    """

    optimised: int
    unoptimised: int
    rust_debug: int


@dataclass(frozen=True)
class _Frame:
    variables: int
    operands: int  # of its instructions
    callees: list[Function]  # one for each call


def stack_bound(function: Function) -> StackBound:
    frame = cache(_frame)

    @cache
    def chain(of: Function, with_operands: bool) -> int:
        own = frame(of).variables + (frame(of).operands if with_operands else 0)
        return _CALL + own + max((chain(x, with_operands) for x in frame(of).callees), default=0)

    @cache
    def inlined(of: Function) -> tuple[int, int]:
        """Its frame with all that is inlined into it, and the depth of the calls that remain."""
        own, below = frame(of).variables + frame(of).operands, 0
        own += sum(_POINTER if is_aggregate(x.type) else _bytes(x.type) for x in of.parameters)
        for callee in frame(of).callees:
            its_own, its_below = inlined(callee)
            if callee.inlining is Inlining.ALWAYS:
                own, below = own + its_own, max(below, its_below)
            else:
                below = max(below, _CALL + its_own + its_below)
        return own, below

    return StackBound(
        optimised=_WRAPPER + chain(function, False) * 5 // 4,
        unoptimised=_WRAPPER + chain(function, True) * 5 // 4,
        rust_debug=4 * _WRAPPER + 2 * sum(inlined(function)),
    )


def _frame(function: Function) -> _Frame:
    statements = list(tree.statements(function.body))
    expressions = [x for s in statements for x in tree.subexpressions(*s.reads, *s.writes)]
    places = {tree.root(x) for statement in statements for x in statement.writes}
    places |= {x for x in expressions if isinstance(x, tree.Aggregate)}
    callees = [x.callee for x in expressions if isinstance(x, tree.Call)]
    operands = [
        of
        for callee in callees
        if not isinstance(callee, Function)
        for of in (
            *callee.results,
            *(x.type for x in callee.parameters if not is_aggregate(x.type)),
        )
    ]
    scratch = sum(8 * x.scratch for x in callees if isinstance(x, Block))
    if any(isinstance(x, tree.For) for x in statements):
        scratch += _UNROLLED * any(isinstance(of, Vector) for of in operands)
    return _Frame(
        scratch + sum(_bytes(place.type) for place in places),
        sum(map(_bytes, operands)),
        [callee for callee in callees if isinstance(callee, Function)],
    )


def _bytes(of: Type) -> int:
    if isinstance(of, Array):
        return of.length * _bytes(of.element)
    if isinstance(of, Word | Vector):
        return (of.bits + 7) // 8
    return sum(map(_bytes, part_types(of)))
