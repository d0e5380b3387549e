"""Checks a plan's register tables: slot types, register lifetimes, and values by proof.

It replays each table into a formula for the prover, and shares nothing with the solver.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from opgen.errors import CheckError, Location, UndecidedError
from opgen.ir.expression import Call, Equation, Expression, names_in, renamed
from opgen.ir.formula import Formula, Port, Reference
from opgen.ir.notation import format_expression
from opgen.ir.operations import Op
from opgen.ir.plan import SLOT_TYPES, Instruction, Operation, Plan, Subtraction, Table, is_register
from opgen.ir.program import Program, ProgramBuilder
from opgen.verify.prover import verify
from opgen.verify.verdict import Status, Verdict

_FITTING_SLOTS = {
    Op.MUL: "M",
    Op.SQUARE: "SM",
    Op.CUBE: "C",
    Op.INVERSE: "I",
    Op.ADD: "A",
    Op.NEG: "N",
}
_SUBTRACTING_SLOTS = {Subtraction.NEG: "", Subtraction.MERGED: "A", Subtraction.SPLIT: "B"}


@dataclass(frozen=True)
class Fault:
    """`kind` is `slot`, `lifetime`, `value`, `coverage`, or `undecided` if the prover gave up."""

    kind: str
    table: str
    message: str
    location: Location | None = None

    def __str__(self) -> str:
        place = f"{self.location}: " if self.location else ""
        return f"{place}{self.kind} fault in {self.table}: {self.message}"

    def as_json(self) -> dict[str, object]:
        line = self.location.line if self.location else None
        return {"kind": self.kind, "table": self.table, "message": self.message, "line": line}


def find_faults(plan: Plan, registers: int | None = None) -> list[Fault]:
    faults = list(_coverage_faults(plan))
    for table in plan.tables:
        faults += _slot_faults(plan, table)
        if registers is not None and plan.registers(table) > registers:
            message = f"it needs {plan.registers(table)} registers, and may have {registers}"
            faults.append(_fault(plan, table, "lifetime", message))
        unreadable = list(_read_faults(plan, table))
        faults += [*unreadable, *_handover_faults(plan, table)]
        wrong = [] if unreadable else list(_value_faults(plan, table))
        # A lost value is harmless if the result is right, and the likely cause if it is not.
        faults += [*wrong, *(_lost_values(plan, table) if wrong else ())]
    return faults


def require_sound(plan: Plan, registers: int | None = None) -> None:
    if faults := find_faults(plan, registers):
        error = UndecidedError if all(f.kind == "undecided" for f in faults) else CheckError
        cause = "\n  ".join([f"the tables of `{plan.name}` do not pass", *map(str, faults)])
        raise error(cause, "correct them, or remove them to search for new ones")


def table_title(plan: Plan, operation: str, phase: int) -> str:
    return f"{operation}, phase {phase + 1}" if len(plan.patterns) > 1 else operation


def _fault(plan: Plan, table: Table, kind: str, message: str, slot: int | None = None) -> Fault:
    title = table_title(plan, table.operation, table.phase)
    if slot is None:
        return Fault(kind, title, message, table.location)
    return Fault(kind, title, f"slot {slot + 1} {message}", table.instructions[slot].location)


def _coverage_faults(plan: Plan) -> Iterator[Fault]:
    for operation in plan.operations:
        tables = {table.phase: table for table in plan.tables if table.operation == operation.name}
        for phase in range(len(plan.patterns)):
            if phase not in tables:
                title = table_title(plan, operation.name, phase)
                yield Fault("coverage", title, "there is no such table", operation.location)
        if len({len(plan.blocks(table)) for table in tables.values()}) > 1:
            message = "its phases differ in their numbers of blocks"
            yield Fault("coverage", operation.name, message, operation.location)


def _slot_faults(plan: Plan, table: Table) -> Iterator[Fault]:
    letters = "".join(pattern for pattern, _ in plan.blocks(table))
    fitting = _FITTING_SLOTS | {Op.SUB: _SUBTRACTING_SLOTS[plan.subtraction]}
    for slot, (instruction, letter) in enumerate(zip(table.instructions, letters, strict=False)):
        if instruction.op and letter not in fitting[instruction.op]:
            why = f" when subtraction is `{plan.subtraction}`" if instruction.op is Op.SUB else ""
            message = f"is {letter} ({SLOT_TYPES[letter]}), and cannot hold `{_text(instruction)}`"
            yield _fault(plan, table, "slot", message + why, slot)
    if len(letters) != len(table.instructions) or not letters:
        message = f"its {len(table.instructions)} slots do not fill whole blocks"
        yield _fault(plan, table, "slot", message)


def _text(instruction: Instruction) -> str:
    return f"{instruction.target} = {format_expression(instruction.value)}"


def _moving_variables(plan: Plan) -> set[str]:
    return {name for point in plan.moving_points for name in plan.representation.variables(point)}


def _read_faults(plan: Plan, table: Table) -> Iterator[Fault]:
    """Every operand must be there: in a register that real work has written, or stored."""
    moving, resting = _moving_variables(plan), plan.resting_variables(table.operation)
    held, written = set(dict(table.loads)), set(dict(table.loads))
    for slot, instruction in enumerate(table.instructions):
        for operand in instruction.operands:
            text = format_expression(operand)
            if is_register(operand) and operand not in (written if instruction.is_dummy else held):
                why = "a dummy has overwritten" if operand in written else "nothing has written"
                yield _fault(plan, table, "lifetime", f"reads {text}, which {why}", slot)
            elif operand not in resting and moving.intersection(names_in(operand)):
                message = f"reads `{text}`, which is neither stored nor in a register"
                yield _fault(plan, table, "lifetime", message, slot)
        written.add(instruction.target)
        (held.discard if instruction.is_dummy else held.add)(instruction.target)
    for register, value in table.leaves:
        if register not in held:
            message = f"{register} holds nothing at the end, so not `{format_expression(value)}`"
            yield _fault(plan, table, "lifetime", message)
    target = plan.operation(table.operation).target
    for name in plan.representation.variables(target):
        if name not in dict(table.leaves).values():
            yield _fault(plan, table, "lifetime", f"no register is said to `leave` {name}")


def computed_ahead(plan: Plan, table: Table) -> list[Expression]:
    """What the table expects of the operation before it, beyond the points themselves."""
    moving = _moving_variables(plan)
    return [x for _, x in table.loads if x not in moving and moving.intersection(names_in(x))]


def _handover_faults(plan: Plan, table: Table) -> Iterator[Fault]:
    may_follow = plan.operation(table.operation).after
    for before in plan.tables:
        if before.operation in may_follow and plan.next_phase(before) == table.phase:
            for value in computed_ahead(plan, table):
                if value not in dict(before.leaves).values():
                    title = table_title(plan, before.operation, before.phase)
                    message = f"it loads `{format_expression(value)}`, which {title} does not leave"
                    yield _fault(plan, table, "lifetime", message)


def _lost_values(plan: Plan, table: Table) -> Iterator[Fault]:
    unread: dict[str, int] = {}
    for slot, instruction in enumerate(table.instructions):
        for operand in () if instruction.is_dummy else instruction.operands:
            unread.pop(str(operand), None)
        if instruction.target in unread:
            source = unread.pop(instruction.target) + 1
            message = f"overwrites {instruction.target} before the result of slot {source} is read"
            yield _fault(plan, table, "lifetime", message, slot)
        if not instruction.is_dummy:
            unread[instruction.target] = slot


def _value_faults(plan: Plan, table: Table) -> Iterator[Fault]:
    verdict = verify(as_formula(plan, table), cases=False)
    if verdict.is_proved:
        return
    kind = "value" if verdict.status is Status.REFUTED else "undecided"
    point = verify(as_formula(plan, table, ()), cases=False)
    if not point.is_proved:
        yield _fault(plan, table, kind, _explain(plan, table, point))
        return
    for register, value in _extra_leaves(plan, table):
        if not verify(as_formula(plan, table, ((register, value),)), cases=False).is_proved:
            message = f"{register} is not `{format_expression(value)}` at the end"
            yield _fault(plan, table, kind, message)


def _explain(plan: Plan, table: Table, verdict: Verdict) -> str:
    target, example = plan.operation(table.operation).target, verdict.counterexample
    if example is None:
        return verdict.reason
    if not plan.model:
        return f"the new {target} is wrong: `{example.statement}` fails in {example.field}"
    number = len(plan.representation.points) + 1
    statement = re.sub(
        rf"(?<=[^\W\d]){number}\b", f"_{target}", example.statement or verdict.reason
    )
    return f"the new {target} is wrong: `{statement}` fails in {example.field}"


def _extra_leaves(plan: Plan, table: Table) -> tuple[tuple[str, Expression], ...]:
    """All but the first register that is said to hold each variable of the result."""
    variables = plan.representation.variables(plan.operation(table.operation).target)
    homes = {value: register for register, value in reversed(table.leaves) if value in variables}
    return tuple(leave for leave in table.leaves if leave[0] not in homes.values())


def as_formula(
    plan: Plan, table: Table, extras: tuple[tuple[str, Expression], ...] | None = None
) -> Formula:
    """The table as a formula that claims its operation, and what else it leaves (or `extras`)."""
    stored, operation = plan.representation, plan.operation(table.operation)
    claim = _program_claim(plan, operation) if operation.program else _point_claim(plan, operation)
    variables = [name for point, _ in stored.points for name in stored.variables(point)]
    before = {name: name for name in stored.all_constants.names}
    before |= zip(variables, claim.program.inputs, strict=True)
    after = before | dict(
        zip(stored.variables(operation.target), claim.program.outputs, strict=True)
    )
    extras = _extra_leaves(plan, table) if extras is None else extras
    builder = ProgramBuilder(claim.program.inputs, stored.all_constants.names)
    # Registers are renamed, so that none is taken for a variable such as T1.
    names = before | {
        r: f"held_{r}" for r in (*dict(table.loads), *(i.target for i in table.instructions))
    }
    for register, value in table.loads:
        builder.assign(names[register], renamed(value, names.__getitem__))
    for instruction in table.instructions:
        if not instruction.is_dummy:
            builder.assign(names[instruction.target], renamed(instruction.value, names.__getitem__))
    for register, value in reversed(table.leaves):
        if value in stored.variables(operation.target):
            builder.assign(after[str(value)], names[register])
    held = tuple(names[register] for register, _ in extras)
    left = (Equation(names[r], renamed(x, after.__getitem__)) for r, x in extras)
    return replace(
        claim,
        program=builder.finish((*claim.program.outputs, *held)),
        scalar_outputs=claim.scalar_outputs + held,
        own_constants=stored.constants + claim.own_constants,
        conditions=tuple(condition.renamed(before.__getitem__) for condition in stored.conditions),
        guarantees=(*claim.guarantees, *left),
        location=table.location,
    )


def _point_claim(plan: Plan, operation: Operation) -> Formula:
    """The operation on all of the plan's points, with no steps yet."""
    stored = plan.representation
    ports = {p: Port(f"P{n}", stored.coordinates(p)) for n, (p, _) in enumerate(stored.points, 1)}
    result = Port(f"P{len(ports) + 1}", stored.coordinates(operation.target))
    inputs = tuple(name for port in ports.values() for name in port.variables)
    return Formula(
        name=operation.name,
        space=result.space,
        inputs=tuple(ports.values()),
        outputs=(result,),
        claims=(Equation(result.name, renamed(operation.value, lambda p: ports[p].name)),),
        program=Program(inputs, (), (), result.variables),
    )


def _program_claim(plan: Plan, operation: Operation) -> Formula:
    stored, called = plan.representation, operation.program
    assert called and called.shape
    inputs = tuple(name for point, _ in stored.points for name in stored.variables(point))
    taken = tuple(name for point, _ in operation.terms for name in stored.variables(point))
    outputs = tuple(f"new_{name}" for name in stored.variables(operation.target))
    shape = renamed(
        called.shape, dict(zip(called.scalar_outputs, outputs, strict=True)).__getitem__
    )
    return Formula(
        name=operation.name,
        space=called.space,
        inputs=(),
        outputs=(),
        claims=(),
        program=Program(inputs, (), (), outputs),
        scalars=inputs,
        scalar_outputs=outputs,
        own_constants=called.own_constants,
        guarantees=(Equation(shape, Call(called.name, taken)),),
        references=(Reference(called.name, called.program, called.shape),),
    )
