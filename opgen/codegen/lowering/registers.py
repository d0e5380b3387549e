"""Runs a program's steps in the fewest variables, since compilers give each its own stack."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from opgen.ir.expression import Apply
from opgen.ir.operations import Op
from opgen.ir.program import Step, renamed_steps
from opgen.low import Value
from opgen.low.emitter import current
from opgen.low.values import assign
from opgen.search.schedule.dataflow import Dataflow
from opgen.search.schedule.serial import fewest_registers

_T = TypeVar("_T", bound=Hashable)


def best_order(
    reads: Mapping[_T, Iterable[_T]], wanted: Iterable[_T], given: Iterable[_T] = ()
) -> list[_T]:
    """Of the operations that `reads` lists. What is `given` starts in a register."""
    inputs = {x: f"given{i}" for i, x in enumerate(given)}
    names = inputs | {x: f"value{i}" for i, x in enumerate(reads)}
    operations = {
        names[x]: Apply(Op.COPY, tuple(names[y] for y in operands if y in names))
        for x, operands in reads.items()
    }
    results = {names[x]: names[x] for x in wanted if x in names}
    graph = Dataflow(frozenset(inputs.values()), operations, frozenset(), results, {})
    named = {name: x for x, name in names.items()}
    return [named[name] for (name,) in fewest_registers(graph)[0]]


def in_fewest_variables(
    steps: Sequence[Step],
    given: Mapping[str, Value],
    wanted: Sequence[str],
    emit: Callable[[Step, Mapping[str, Value]], Value],
) -> dict[str, Value]:
    """Only the values that are given or wanted are right at the end."""
    sources: dict[str, str] = {}  # a copy is the value that it copies
    for step in (step for step in steps if step.op is Op.COPY):
        sources[step.target] = sources.get(step.reads[0], step.reads[0])
    named = {step.target: step for step in renamed_steps(steps, sources) if step.op is not Op.COPY}
    kept = [sources.get(name, name) for name in wanted]
    order = best_order({name: step.reads for name, step in named.items()}, kept)
    last_readers = {x: name for name in order for x in named[name].reads if x not in kept}
    values, free, count = dict(given), [], 0
    for name in order:
        value = emit(named[name], values)
        dying = (x for x, reader in last_readers.items() if reader == name and x in named)
        free += [values[x] for x in dying]
        if free:
            values[name] = free.pop()
            assign(values[name], value)
        else:
            count += 1
            values[name] = Value(current().declare(f"r{count}", value.expression, reassigned=True))
    return values | {name: values[source] for name, source in sources.items()}
