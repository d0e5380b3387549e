"""Prints a plan, with its formulas or its tables, as an `.op` file that stands alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from opgen.dsl.printer import (
    INDENT,
    format_block,
    format_constants,
    format_definition,
    format_file,
    format_text,
)
from opgen.dsl.scope import Definition
from opgen.ir.expression import Expression
from opgen.ir.formula import Formula
from opgen.ir.notation import Notation, format_equation, format_expression
from opgen.ir.plan import Instruction, Operation, Plan, Table


def format_plan(
    plan: Plan, home_of: Callable[[Definition], str | None], further: Sequence[Formula] = ()
) -> str:
    """`home_of` names the `use` that brings a definition in; the others are printed in full."""
    programs = {op.program.name: op.program for op in plan.operations if op.program}
    own = (f for op in plan.operations for f in op.formulas if f.name not in programs)
    formulas = list(dict.fromkeys([*programs.values(), *own, *further]))
    printed = [port.space for formula in formulas for port in (*formula.inputs, *formula.outputs)]
    systems = [
        plan.representation.coordinates(p) for p, _ in plan.representation.points if plan.model
    ]
    models = [plan.model] if plan.model and not formulas else []
    definitions: list[Definition] = [*models, *(x for x in systems if x not in printed)]
    parts = [format_file(formulas, home_of).rstrip()] if formulas else []
    parts += dict.fromkeys(
        f"use {home}" if (home := home_of(definition)) else format_definition(definition)
        for definition in definitions
    )
    tables = (format_block(f"table {t.operation}", _table(plan, t)) for t in plan.tables)
    return "\n\n".join([*parts, format_block(f"plan {plan.name}", _plan(plan)), *tables]) + "\n"


def format_operation(operation: Operation) -> str:
    """`Q = Q + P`"""
    return f"{operation.target} = {format_expression(operation.value)}"


def format_instruction(instruction: Instruction, notation: Notation | None = None) -> str:
    """`T4 = T1*T2`, or nothing for a bare dummy."""
    if instruction.op is None:
        return ""
    return format_contents([(instruction.target, instruction.value)], notation)


def format_contents(
    contents: Iterable[tuple[str, Expression]], notation: Notation | None = None
) -> str:
    spell = (notation or Notation()).expression
    return ", ".join(f"{spell(register)} = {spell(value)}" for register, value in contents)


def _plan(plan: Plan) -> Iterator[str]:
    stored = plan.representation
    yield from format_text("title", plan.title)
    yield f"subtraction {plan.subtraction}"
    if plan.cost:
        yield f"cost {' '.join(plan.cost.replace(';', ',').split())}"
    if plan.patterns:
        yield f"pattern {', '.join(plan.patterns)}"
    yield from (f"{point} in {system.name}" for point, system in stored.points if system.model)
    yield from format_constants(stored.constants)
    yield from (f"assume {format_equation(condition)}" for condition in stored.conditions)
    for operation in plan.operations:
        yield f"operation {operation.name}: {format_operation(operation)}"
        yield f"{INDENT}runs {operation.runs}"
        if len(operation.after) < len(plan.operations):
            yield f"{INDENT}after {', '.join(operation.after)}"
        for formula in operation.formulas:
            yield f"{INDENT}formula {formula.full_name}"


def _table(plan: Plan, table: Table) -> Iterator[str]:
    if len(plan.patterns) > 1:
        yield f"phase {table.phase + 1}"
    yield f"load {format_contents(table.loads)}"
    for instruction in table.instructions:
        yield f"{'dummy ' * instruction.is_dummy}{format_instruction(instruction)}".rstrip()
    yield f"leave {format_contents(table.leaves)}"
