"""Reads a `formula` block."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from opgen.dsl.assignments import FindFormula, build_program, read_assignments
from opgen.dsl.bare import BareClaim
from opgen.dsl.blocks import Statement
from opgen.dsl.claims import (
    called_maps,
    check_claims,
    inputs_and_outputs,
    placed_ports,
    read_claims,
    refuse_foreign_points,
)
from opgen.dsl.definitions import read_header
from opgen.dsl.directives import Directives
from opgen.dsl.expressions import check_names
from opgen.dsl.scope import Scope
from opgen.dsl.syntax import Node
from opgen.ir.cost import parse_counts
from opgen.ir.formula import Formula, Port, PortSpace, inherited_constants
from opgen.ir.model import Constants
from opgen.ir.program import Program


def formula_space(block: Node, scope: Scope) -> PortSpace:
    header = read_header(block)
    if not header.on or header.to:
        remedy = f"write it like `formula {header.name} on jacobian:`"
        raise block.statement.error("the formula does not name its coordinates", remedy)
    return scope.space(header.on)


def read_formula(block: Node, scope: Scope, find: FindFormula) -> Formula:
    space = formula_space(block, scope)
    lines = Directives(block)
    assignments = read_assignments(block.nodes("assignment"), find)
    stated = read_claims(lines, space, scope.maps(space))
    inputs, outputs = inputs_and_outputs(
        stated, placed_ports(block.nodes("placement"), stated, space, scope), assignments
    )
    maps = called_maps(stated, scope.maps(space))
    refuse_foreign_points(block.statement, space, inputs, outputs, maps)

    inherited = inherited_constants(space, (*inputs, *outputs), maps)
    borrowed = Constants()
    for callee in (assignment.callee for assignment in assignments if assignment.callee):
        borrowed += callee.own_constants
    scalars = lines.names("inputs")
    variables = [*(name for port in inputs for name in port.variables), *scalars]
    results = [name for port in outputs for name in port.variables]
    visible = (*variables, *_affine_names(inputs))
    own, conditions = lines.constants((inherited + borrowed).names, visible)
    constants = inherited + borrowed + own
    _refuse_clashes(block.statement, [*variables, *results, *constants.names])
    check_claims(stated, space, constants, scalars)
    for line, guarantee in stated.guarantees:
        check_names(line, guarantee.difference, (*results, *variables, *constants.names))

    if cost := lines.optional("cost"):
        parse_counts(cost.text, cost.location)
    formula = Formula(
        name=read_header(block).name,
        space=space,
        inputs=inputs,
        outputs=outputs,
        claims=tuple(equation for _, equation in stated.claims),
        program=Program(tuple(variables), constants.names, (), tuple(results)),
        givens=tuple(equation for _, equation in stated.givens),
        scalars=scalars,
        own_constants=borrowed + own,
        conditions=conditions,
        guarantees=tuple(equation for _, equation in stated.guarantees),
        properties=stated.properties,
        maps=maps,
        source=lines.text("source"),
        note=lines.text("note"),
        stated_cost=cost.text if cost else "",
        location=block.statement.location,
    )
    if not assignments:
        raise BareClaim(formula)
    program = build_program(block.statement, assignments, variables, constants.names, results)
    return replace(formula, program=program)


def _affine_names(ports: Iterable[Port]) -> list[str]:
    return [
        coordinate + port.name[1:]
        for port in ports
        if port.space.model
        for coordinate in port.space.model.coordinates
    ]


def _refuse_clashes(header: Statement, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            remedy = "rename the constant, or use another point or letter in the claim"
            raise header.error(f"`{name}` would name two different values", remedy)
