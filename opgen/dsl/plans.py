"""Reads a `plan` block, and the `table` blocks that follow it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from opgen.dsl.blocks import Statement
from opgen.dsl.directives import Directives
from opgen.dsl.document import Document
from opgen.dsl.expressions import Reader
from opgen.dsl.plan_programs import as_candidate, read_call, value_lists
from opgen.dsl.scope import Scope
from opgen.dsl.syntax import Node, parse_block
from opgen.dsl.tables import read_table
from opgen.errors import InputError, Location, suggest
from opgen.ir.claim import combination
from opgen.ir.cost import CostModel
from opgen.ir.expression import renamed
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates
from opgen.ir.plan import SLOT_TYPES, Operation, Plan, Representation, Subtraction, ValueList

MAX_OPERATIONS = 6
MAX_PATTERNS = 4
MAX_PATTERN_LENGTH = 120

FindFormulas = Callable[[Statement], list[Formula]]

_POINT = r"[A-Z][A-Za-z0-9]*"


def read_plans(document: Document, find: FindFormulas) -> list[Plan]:
    plans: list[Plan] = []
    for block in document.blocks:
        if block.kind == "plan":
            plans.append(_read_plan(parse_block(block), document.scope, find))
        elif block.kind == "table" and not plans:
            raise block.header.error("this table belongs to no plan", "put a `plan` block above")
        elif block.kind == "table":
            table = read_table(block, plans[-1])
            plans[-1] = replace(plans[-1], tables=(*plans[-1].tables, table))
    return plans


def parse_patterns(text: str, location: Location | None = None) -> tuple[str, ...]:
    """`SANAMA`, `S-A-N-A-M-A`, or a cycle such as `SAMA, SAMAM`."""
    patterns = tuple(re.sub(r"[\s-]", "", part).upper() for part in re.split("[,/]", text))
    remedy = f"write it like `SANAMA` or `SAMA,SAMAM`, with the letters {', '.join(SLOT_TYPES)}"
    if not all(patterns):
        raise InputError("a pattern is empty", remedy, location)
    for letter in "".join(patterns):
        if letter not in SLOT_TYPES:
            raise InputError(f"{letter!r} is not a slot type", remedy, location)
    if len(patterns) > MAX_PATTERNS or max(map(len, patterns)) > MAX_PATTERN_LENGTH:
        cause = f"a cycle has at most {MAX_PATTERNS} patterns of {MAX_PATTERN_LENGTH} slots"
        raise InputError(cause, "give fewer or shorter ones", location)
    return patterns


def _read_plan(block: Node, scope: Scope, find: FindFormulas) -> Plan:
    lines, sections = Directives(block), _split_operations(block)
    if not 1 <= len(sections) <= MAX_OPERATIONS:
        cause = f"a plan has 1 to {MAX_OPERATIONS} operations"
        raise block.statement.error(cause, "each begins like `operation doubling: Q = 2*Q`")
    names = [section.part("LABEL").text for section in sections]
    for section, name in zip(sections, names, strict=True):
        if names.count(name) > 1:
            raise section.statement.error(f"two operations are called `{name}`", "rename one")
    operations = tuple(_read_operation(section, names, find) for section in sections)
    pattern = lines.optional("pattern")
    plan = Plan(
        block.statement.text,
        operations,
        _read_representation(lines, operations, scope),
        _read_subtraction(lines.optional("subtraction")),
        _read_cost(lines.optional("cost")),
        parse_patterns(pattern.text, pattern.location) if pattern else (),
        title=lines.text("title"),
        location=block.statement.location,
    )
    if not plan.representation.points and not operations[0].formulas:
        raise sections[0].statement.error(
            "this operation has no formula", "add `formulas NAME, ...`"
        )
    return plan


def _split_operations(block: Node) -> list[Node]:
    """Each operation, with the lines that stand below it."""
    sections: list[Node] = []
    for line in block.nodes("operation", "runs", "after", "formulas"):
        if line.rule == "operation":
            sections.append(line)
        elif sections:
            sections[-1] = replace(sections[-1], children=(*sections[-1].children, line))
        else:
            remedy = "put a line like `operation doubling: Q = 2*Q` above it"
            raise line.statement.error("this line belongs to no operation", remedy)
    return sections


def _read_operation(section: Node, names: list[str], find: FindFormulas) -> Operation:
    name, target = section.part("LABEL").text, section.part("POINT").text
    lines = Directives(section)
    after = lines.all("after")
    for other in after:
        if other.text not in names:
            remedy = suggest(other.text, names, f"choose from {', '.join(names)}")
            raise other.error(f"there is no operation `{other.text}`", remedy)
    value = section.part("expressions")
    program, lists = read_call(value, target, find) or (None, [])
    formulas = [as_candidate(program, program, value)] if program else []
    for part in lines.all("formulas"):
        for formula in find(part):
            if not formula.model and not program:
                remedy = f"remove it, or let the operation call a program: `{target} = f({target})`"
                raise part.error(f"`{formula.name}` is not a formula on points", remedy)
            formulas.append(as_candidate(formula, program, part) if program else formula)
    return Operation(
        name,
        target,
        tuple((name, 1) for name in lists) or _read_terms(value, target),
        _read_frequency(lines.one("runs", "runs 1/3")),
        tuple(dict.fromkeys([other.text for other in after] or names)),
        tuple(dict.fromkeys(formulas)),
        section.statement.location,
        program,
    )


def _read_terms(line: Statement, target: str) -> tuple[tuple[str, int], ...]:
    points: list[str] = []

    def numbered(name: str) -> str:
        if not re.fullmatch(_POINT, name):
            raise line.error(f"`{name}` is not a point", "begin a point's name with a capital")
        points.append(name)
        return f"P{points.index(name)}"

    try:
        terms = combination(renamed(Reader().expression(line), numbered))
    except ValueError as error:
        raise line.error(str(error), "write it like `Q = 2*Q + P`") from None
    multiples = {points[int(term.point[1:])]: n for term, n in terms.items()}
    if target not in multiples:
        raise line.error(
            f"the new `{target}` does not depend on the old", "update a point in place"
        )
    return tuple(multiples.items())


def _read_frequency(line: Statement) -> Fraction:
    found = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]{1,9}|/[1-9][0-9]{0,5})?)(\s+per bit)?", line.text)
    if not found or not Fraction(found[1]):
        remedy = "write it like `runs 1/3` or `runs 0.38`"
        raise line.error(f"`{line.text}` is not a positive number of runs per bit", remedy)
    return Fraction(found[1])


def _read_representation(
    lines: Directives, operations: Sequence[Operation], scope: Scope
) -> Representation:
    known = list(dict.fromkeys(point for operation in operations for point, _ in operation.terms))
    points = dict[str, Coordinates | ValueList](value_lists(operations))
    if points and (lines.block.nodes("placement") or not all(op.program for op in operations)):
        raise lines.header.error("this plan has both programs and points", "keep to one kind")
    for placement in lines.block.nodes("placement"):
        line, point = placement.statement, placement.part("POINTS").text
        name = placement.part("REFERENCE")
        system = scope.space(name)
        if point not in known:
            raise line.error(f"no operation names `{point}`", f"choose from {', '.join(known)}")
        if not isinstance(system, Coordinates) or any(
            other.model != system.model for other in points.values()
        ):
            raise line.error(f"`{name.text}` is not of this curve model", "stay with one model")
        points[point] = system
    placed = Representation(tuple(points.items()))
    fixed = (point for point in points if all(op.target != point for op in operations))
    variables = [name for point in fixed for name in placed.variables(point)]
    inherited = sum((f.constants for op in operations for f in op.formulas), placed.all_constants)
    constants, conditions = lines.constants(inherited.names, variables)
    return Representation(placed.points, constants, conditions)


def _read_subtraction(line: Statement | None) -> Subtraction:
    if line and line.text not in set(Subtraction):
        raise line.error(f"`{line.text}` is not a setting", f"use {', '.join(Subtraction)}")
    return Subtraction(line.text) if line else Subtraction.NEG


def _read_cost(line: Statement | None) -> str:
    if line is None:
        return ""
    try:
        CostModel.parse(line.text)
    except InputError as error:
        raise line.error(error.cause, error.remedy) from None
    return line.text
