"""Reads a run of assignments, and calls of other formulas, into a program."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from opgen.dsl.blocks import Statement
from opgen.dsl.expressions import Reader
from opgen.dsl.syntax import Node
from opgen.errors import suggest
from opgen.ir.expression import Expression
from opgen.ir.formula import Formula, Port
from opgen.ir.nesting import as_printed
from opgen.ir.operations import Op
from opgen.ir.program import Program, ProgramBuilder
from opgen.words import count_of

MAX_STEPS = 20_000

_TOO_LONG = f"the formula has more than {MAX_STEPS} operations"

FindFormula = Callable[[str], Formula | None]


@dataclass(frozen=True)
class Assignment:
    targets: tuple[str, ...]
    value: Statement
    callee: Formula | None = None


def read_assignments(
    lines: Iterable[Node], find: FindFormula = lambda name: None
) -> list[Assignment]:
    return [_assignment(line, find) for line in lines]


def _assignment(line: Node, find: FindFormula) -> Assignment:
    statement, (value,) = line.statement, line.nodes("value")
    targets = Reader().names(line.part("TARGETS"))
    if update := line.optional("UPDATE"):
        # `x += y` as `x +( y)`, in which every column keeps its place.
        bracket = update.text[0] + "(".ljust(len(update.text) - 1)
        spelt = statement.text.replace(update.text, bracket, 1) + ")"
        return Assignment(targets, Statement(spelt, statement.location))
    called = value.optional("CALLEE")
    if not (callee := find(called.text) if called else None):
        return Assignment(targets, value.statement)
    if len(targets) == len(callee.outputs) != len(callee.program.outputs):
        ports = map(Port, targets, (port.space for port in callee.outputs))
        targets = tuple(name for port in ports for name in port.variables)
    if len(targets) != len(callee.program.outputs):
        cause = f"`{callee.name}` gives {', '.join(callee.program.outputs)}"
        raise statement.error(cause, "name one target for each, or one for each point")
    return Assignment(targets, value.part("expressions"), callee)


def build_program(
    header: Statement,
    assignments: Iterable[Assignment],
    inputs: Sequence[str],
    constants: Sequence[str],
    outputs: Sequence[str],
    efd: bool = False,
) -> Program:
    builder = ProgramBuilder(inputs, constants)
    for assignment in assignments:
        if assignment.callee:
            _call(builder, assignment, assignment.callee)
        else:
            _assign(builder, assignment, Reader(builder.scope, efd=efd))
        if len(builder) > MAX_STEPS:
            raise assignment.value.error(_TOO_LONG, "split it into several")
    for output in outputs:
        if builder.scope.get(output, output) == output:
            assigned = builder.scope.keys() - {*inputs, *constants, *outputs}
            remedy = f"assign each of {', '.join(outputs)}"
            hint = suggest(output, assigned, "")
            raise header.error(f"`{output}` is never assigned", f"{remedy}; {hint}".rstrip("; "))
    program = builder.finish(outputs)
    powers = (step.operands[1] for step in program.steps if step.op is Op.FROBENIUS)
    if sum(abs(int(count)) for count in powers) > MAX_STEPS:
        raise header.error(_TOO_LONG, "`frobenius(x, k)` counts as k of them")
    # Calls leave shared values without a name, and every program must print as itself.
    return as_printed(program)


def _assign(builder: ProgramBuilder, assignment: Assignment, reader: Reader) -> None:
    values = reader.expressions(assignment.value)
    if len(values) != len(assignment.targets):
        names = count_of(len(assignment.targets), "name")
        cause = f"this assigns {count_of(len(values), 'value')} to {names}"
        raise assignment.value.error(cause, "give one value for each name")
    for name, value in zip(assignment.targets, list(map(builder.lower, values)), strict=True):
        builder.bind(name, value)


def _call(builder: ProgramBuilder, assignment: Assignment, callee: Formula) -> None:
    line, wanted = assignment.value, callee.program.inputs
    arguments = _arguments(builder, line, callee)
    if len(arguments) != len(wanted):
        cause = f"`{callee.name}` takes {', '.join(wanted)}"
        raise line.error(cause, "give one argument for each, or one for each point")
    handles = dict(zip(wanted, map(builder.lower, arguments), strict=True))
    used = callee.program.use_counts()
    for name in filter(used.__contains__, callee.program.constants):
        if name not in builder.scope:
            cause = f"`{callee.name}` needs the constant `{name}`"
            raise line.error(cause, f"declare it: `parameters {name}`")
        handles[name] = name if name in builder.constants else builder.scope[name]
    for name, value in zip(
        assignment.targets, builder.inline(callee.program, handles), strict=True
    ):
        builder.bind(name, value)


def _arguments(builder: ProgramBuilder, line: Statement, callee: Formula) -> list[Expression]:
    """The call's arguments, with each whole point or tower element spelt out."""
    given = Reader().expressions(line)
    if len(given) == len(callee.program.inputs):
        return list(Reader(builder.scope).expressions(line))
    whole = [Port(str(name), port.space) for name, port in zip(given, callee.inputs, strict=False)]
    Reader({*builder.scope, *(port.name for port in whole)}).expressions(line)
    for port in whole:
        if missing := [name for name in port.variables if name not in builder.scope]:
            cause = f"`{port.name}` cannot be passed, since `{missing[0]}` is not defined"
            raise line.error(cause, f"`{callee.name}` takes {', '.join(callee.program.inputs)}")
    return [*(name for port in whole for name in port.variables), *given[len(whole) :]]
