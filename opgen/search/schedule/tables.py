"""Finds a schedule, gives its values registers, and has the register program proved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from opgen.errors import CheckError, InputError, UndecidedError
from opgen.ir.expression import Expression, renamed
from opgen.ir.formula import Formula
from opgen.ir.program import ProgramBuilder
from opgen.search.schedule.dataflow import Dataflow, Steps, Units, dataflow
from opgen.search.schedule.parallel import shortest
from opgen.search.schedule.serial import fewest_registers
from opgen.verify import require_proof
from opgen.words import count_of

MAX_OPERATIONS = 600


@dataclass(frozen=True)
class Work:
    """`register = value`, on a multiplier or an adder. `name` is the formula's for the result."""

    register: str
    value: Expression
    on_multiplier: bool
    name: str


@dataclass(frozen=True)
class Schedule:
    """All the work of a step reads before any of it writes.

    `minimal` lists those of `rounds`, `steps` and `registers` that are shown to be least, each
    given the ones before it.
    """

    formula: Formula
    units: Units | None
    loads: Mapping[str, str]
    steps: Sequence[Sequence[Work]]
    results: Mapping[str, Expression]
    minimal: tuple[str, ...]

    @property
    def rounds(self) -> int:
        """The steps in which a multiplier works."""
        return sum(any(work.on_multiplier for work in step) for step in self.steps)

    @property
    def registers(self) -> int:
        return len({*self.loads, *(work.register for step in self.steps for work in step)})


def schedule(formula: Formula, units: Units | None, registers: int | None = None) -> Schedule:
    """One operation in each step, unless `units` are given. The register program is proved."""
    require_proof(formula)
    graph = dataflow(formula)
    if len(graph.operations) > MAX_OPERATIONS:
        cause = f"`{formula.name}` has more than {MAX_OPERATIONS} operations"
        raise InputError(cause, "split it into several", formula.location)
    steps: Steps | None
    steps, is_least = fewest_registers(graph)
    needed, minimal = graph.registers(steps), ("registers",) * is_least
    if registers is not None and needed > registers:
        steps = None
    if units:
        steps, minimal = shortest(graph, units, registers, steps)
    if steps is None:
        assert registers is not None  # without a limit every formula has an order
        limit, remedy = count_of(registers, "register"), f"it fits {needed}"
        if minimal:
            raise CheckError(f"`{formula.name}` needs more than {limit}", remedy)
        raise UndecidedError(f"no order in {limit} was found in the budget", remedy)
    found = _allocated(formula, graph, steps, units, minimal)
    require_proof(_replayed(found))
    return found


def _allocated(
    formula: Formula, graph: Dataflow, steps: Steps, units: Units | None, minimal: tuple[str, ...]
) -> Schedule:
    taken = set(formula.constants.names)
    live = graph.live(steps)

    def free() -> Iterator[str]:
        return (r for n in count(1) if (r := f"R{n}") not in taken and r not in homes.values())

    def operand(value: Expression) -> Expression:
        return renamed(value, lambda name: homes.get(name, name))

    homes: dict[str, str] = {}
    homes |= zip([x for x in formula.program.inputs if x in live[0]], free(), strict=False)
    loads = {register: name for name, register in homes.items()}
    rows = []
    for step, alive in zip(steps, live[1:], strict=True):
        values = [operand(graph.operations[name]) for name in step]
        homes = {name: register for name, register in homes.items() if name in alive}
        homes |= dict(zip(step, free(), strict=False))
        work = zip(step, values, strict=True)
        rows.append([Work(homes[x], v, x in graph.products, graph.label(x)) for x, v in work])
    results = {name: operand(value) for name, value in graph.results.items()}
    return Schedule(formula, units, loads, rows, results, minimal)


def _replayed(found: Schedule) -> Formula:
    """The formula that the register program is, so that a value overwritten too soon shows."""
    program = found.formula.program
    builder = ProgramBuilder(program.inputs, program.constants)
    registers = {*found.loads, *(work.register for step in found.steps for work in step)}

    def apart(value: Expression) -> Expression:
        return renamed(value, lambda name: f"register {name}" if name in registers else name)

    for register, name in found.loads.items():
        builder.assign(str(apart(register)), name)
    for step in found.steps:
        for work, value in zip(step, [builder.lower(apart(w.value)) for w in step], strict=True):
            builder.bind(str(apart(work.register)), value)
    for name, result in found.results.items():
        builder.assign(name, apart(result))
    return replace(found.formula, program=builder.finish(program.outputs), stated_cost="")
