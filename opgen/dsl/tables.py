"""Reads a `table` block: a register program, one line for each slot."""

from collections.abc import Iterator

from opgen.dsl.blocks import Block, Statement
from opgen.dsl.directives import Directives
from opgen.dsl.expressions import Reader, check_names
from opgen.dsl.syntax import Node, parse_block
from opgen.errors import suggest
from opgen.ir.expression import Apply, Expression, names_in
from opgen.ir.operations import Op
from opgen.ir.plan import Instruction, Plan, Table, is_register

MAX_SLOTS = 2000

_OPS = (Op.MUL, Op.SQUARE, Op.CUBE, Op.INVERSE, Op.ADD, Op.SUB, Op.NEG)


def read_table(block: Block, plan: Plan) -> Table:
    header = block.header
    _check_plan(header, plan)
    if len(block.body) > MAX_SLOTS:
        raise header.error(f"this table has more than {MAX_SLOTS} lines", "split the operation")
    lines = Directives(parse_block(block))
    phase = lines.optional("phase")
    phases = [str(number + 1) for number in range(len(plan.patterns))]
    if phase and phase.text not in phases:
        raise phase.error(f"there is no phase `{phase.text}`", f"use {', '.join(phases)}")
    placed = plan.representation
    names = [
        *(n for p, _ in placed.points for n in placed.variables(p)),
        *placed.all_constants.names,
    ]
    table = Table(
        header.text,
        int(phase.text) - 1 if phase else 0,
        tuple(_contents(lines.all("load"), names)),
        tuple(i for line in lines.block.nodes("slots") for i in _instructions(line, names)),
        tuple(_contents(lines.all("leave"), names)),
        location=header.location,
    )
    if any((t.operation, t.phase) == (table.operation, table.phase) for t in plan.tables):
        cause = f"`{table.operation}` already has a table for phase {table.phase + 1}"
        raise header.error(cause, "remove one, or give it another `phase`")
    return table


def _check_plan(header: Statement, plan: Plan) -> None:
    names = [operation.name for operation in plan.operations]
    if header.text not in names:
        remedy = suggest(header.text, names, f"choose from {', '.join(names)}")
        raise header.error(f"the plan has no operation `{header.text}`", remedy)
    if not plan.patterns:
        raise header.error("the plan has no pattern", "add a line like `pattern SANAMA` to it")
    for point in (point for operation in plan.operations for point, _ in operation.terms):
        if point not in dict(plan.representation.points):
            remedy = f"add a line like `{point} in jacobian` to it"
            raise header.error(f"the plan gives `{point}` no coordinates", remedy)


def _assignments(parts: list[Statement]) -> Iterator[tuple[Statement, str, Expression]]:
    for part in parts:
        equation = Reader().equation(part)
        if not is_register(equation.left):
            raise part.error("only a register can be assigned", "call them T1, T2, and so on")
        yield part, str(equation.left), equation.right


def _contents(lines: list[Statement], names: list[str]) -> Iterator[tuple[str, Expression]]:
    seen = set()
    for part, register, value in _assignments(lines):
        check_names(part, value, names)
        if register in seen:
            raise part.error(f"`{register}` is listed twice", "a register holds one value")
        seen.add(register)
        yield register, value


def _instructions(line: Node, names: list[str]) -> Iterator[Instruction]:
    dummy, equations = line.optional("DUMMY"), line.parts("equation")
    if not equations:
        yield Instruction(is_dummy=True, location=line.statement.location)
    for part, target, value in _assignments(equations):
        check_names(part, value, [*names, *filter(is_register, names_in(value))])
        if not (isinstance(value, Apply) and value.op in _OPS) or any(
            isinstance(x, Apply) and any(map(is_register, names_in(x))) for x in value.operands
        ):
            remedy = "write one of `T1*T2`, `T1^2`, `T1^3`, `1/T1`, `T1 + T2`, `T1 - T2`, `-T1`"
            raise part.error("a slot holds exactly one field operation", remedy)
        yield Instruction(target, value.op, value.operands, bool(dummy), location=part.location)
