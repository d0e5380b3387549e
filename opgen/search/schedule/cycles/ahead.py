"""Moves the work of a loop that does not wait for its accumulators one iteration ahead."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from opgen.ir.microcode import Stage
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Step

_LINEAR = (Op.COPY, Op.NEG, Op.ADD, Op.SUB, Op.FROBENIUS)


def needed_steps(steps: Sequence[Step], wanted: Collection[Operand]) -> list[Step]:
    needed, found = set(wanted), []
    for step in reversed(steps):
        if step.target in needed:
            needed.update(step.reads)
            found.append(step)
    return found[::-1]


def choices(loop: Stage) -> list[frozenset[str]]:
    """Sets of steps to move: the invariant ones; the early products too; all early operands."""
    sources = _sources(loop)
    feeders = {name: sources.get(value, frozenset()) for name, value in loop.assigns.items()}
    for _ in feeders:
        feeders = {x: own.union(*(feeders.get(y, ()) for y in own)) for x, own in feeders.items()}
    # An early variable feeds one that does not feed it, and waits for no bit of the scalar.
    early = {
        x
        for x, own in feeders.items()
        if own.isdisjoint(loop.bits) and any(x in feeders[y] and y not in own for y in feeders)
    }
    late = [step for step in loop.steps if not sources[step.target] <= early]
    movable = [step for step in loop.steps if sources[step.target] <= early]
    invariant = [step.target for step in movable if not sources[step.target]]
    products = [step.target for step in movable if step.op not in _LINEAR]
    operands = [name for step in late for name in step.reads]
    sets = (invariant, invariant + products, invariant + products + operands)
    closed = (frozenset(step.target for step in needed_steps(movable, each)) for each in sets)
    return list(dict.fromkeys(closed))


def _sources(loop: Stage) -> dict[Operand, frozenset[str]]:
    """The variables and bits on which each value depends."""
    sources: dict[Operand, frozenset[str]] = {
        x: frozenset([x]) for x in (*loop.assigns, *loop.bits)
    }
    for step in loop.steps:
        sources[step.target] = frozenset().union(*(sources.get(x, ()) for x in step.reads))
    return sources


def moved_ahead(before: Stage, loop: Stage, moved: Collection[str]) -> tuple[Stage, Stage]:
    """Each of the two stages ends with the moved steps of the iteration that follows it."""
    sources = _sources(loop)
    ahead = [step for step in loop.steps if step.target in moved]
    rest = replace(loop, steps=[step for step in loop.steps if step.target not in moved])
    return _then(before, ahead), _then(rest, [step for step in ahead if sources[step.target]])


def _then(stage: Stage, steps: Sequence[Step]) -> Stage:
    primed = {step.target: f"{step.target}#next" for step in steps}
    names: Mapping[str, Operand] = {**stage.assigns, **primed}
    copies = (
        Step(primed[s.target], s.op, tuple(names.get(str(x), x) for x in s.operands)) for s in steps
    )
    return replace(stage, steps=[*stage.steps, *copies], assigns=names)
