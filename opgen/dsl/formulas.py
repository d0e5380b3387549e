"""Reads a `formula` block."""

from collections.abc import Iterable
from dataclasses import replace

from opgen.dsl.assignments import FindFormula, build_program, read_assignments
from opgen.dsl.bare import BareClaim
from opgen.dsl.claims import (
    Claims,
    called_maps,
    check_claims,
    inputs_and_outputs,
    placed_ports,
    read_claims,
    refuse_foreign_points,
)
from opgen.dsl.declarations import borrowed_constants, refuse_clashes, with_notes
from opgen.dsl.definitions import read_header
from opgen.dsl.directives import Directives
from opgen.dsl.isogenies import check_isogeny_claims
from opgen.dsl.scope import Scope, over
from opgen.dsl.syntax import Node
from opgen.dsl.values import ValueScope, constants_of, refuse_unclaimed
from opgen.ir.expression import entries
from opgen.ir.formula import Formula, Port, PortSpace, inherited_constants
from opgen.ir.model import Constants
from opgen.ir.program import Program
from opgen.ir.varying import with_varying_parameters


def formula_space(block: Node, scope: Scope) -> PortSpace:
    header = read_header(block)
    if not header.on or header.to:
        remedy = f"write it like `formula {header.name} on jacobian:`"
        raise block.statement.error("the formula does not name its coordinates", remedy)
    space = scope.space(header.on)
    return over(space, header.over) if header.over else space


def read_formula(
    block: Node, scope: Scope, find: FindFormula, find_program: FindFormula
) -> Formula:
    space, lines = formula_space(block, scope), Directives(block)
    assignments = read_assignments(block.nodes("assignment"), find)
    stated = read_claims(block, space, scope, find_program)
    ports = placed_ports(block.nodes("placement"), stated, space, scope)
    inputs, hidden, outputs = inputs_and_outputs(stated, ports, assignments)
    maps = called_maps(stated)
    refuse_foreign_points(block.statement, space, (*inputs, *hidden), outputs, maps)

    inherited = inherited_constants(space, (*inputs, *hidden, *outputs), maps)
    borrowed = constants_of(stated.references.values()) + borrowed_constants(assignments)
    defined = {name for _, definition in stated.definitions for name in entries(definition.left)}
    visible = [*_names_of((*inputs, *hidden)), *stated.scalars]
    of_torsion = stated.kernels.coordinates(space.model) if space.model else []
    own, conditions = lines.constants(
        (*(inherited + borrowed).names, *of_torsion), [x for x in visible if x not in defined]
    )
    own, on_torsion = own.split(of_torsion)
    constants = inherited + borrowed + own

    variables = (*(name for port in inputs for name in port.variables), *stated.scalars)
    results = (*(name for port in outputs for name in port.variables), *stated.scalar_outputs)
    unlisted = (x for port in hidden for x in port.variables if space.model)
    refuse_clashes(block.statement, [*variables, *results, *unlisted, *constants.names])
    check_claims(stated, constants, hidden)
    formula = Formula(
        name=read_header(block).name,
        space=space,
        inputs=inputs,
        outputs=outputs,
        claims=tuple(equation for _, equation in stated.claims),
        program=Program(variables, constants.names, (), results),
        givens=tuple(equation for _, equation in stated.givens),
        scalars=stated.scalars,
        scalar_outputs=stated.scalar_outputs,
        hidden=hidden,
        subgroups=tuple(stated.subgroups),
        own_constants=borrowed + own,
        conditions=conditions,
        properties=stated.properties,
        maps=maps,
    )
    formula = _with_torsion(formula, stated, on_torsion)
    formula = with_notes(_with_value_claims(formula, stated, block), lines)
    if not assignments:
        raise BareClaim(formula)
    program = build_program(block.statement, assignments, variables, constants.names, results)
    formula = with_varying_parameters(replace(formula, program=program))
    if formula.varying and "subgroup" in formula.properties:
        raise block.statement.error("`claim subgroup` needs a fixed curve", "remove the claim")
    return formula


def _with_torsion(formula: Formula, stated: Claims, assumed: Constants) -> Formula:
    kernels, model = stated.kernels, formula.model
    if model and kernels.orders:
        form = kernels.form(model, stated.maps)
        maps = tuple(dict.fromkeys(formula.maps + form.route))
        formula = replace(formula, maps=maps, torsion=kernels.torsion(model, form, assumed))
    return replace(formula, isogeny=kernels.isogeny_among(formula.torsion))


def _with_value_claims(formula: Formula, stated: Claims, block: Node) -> Formula:
    results = formula.program.outputs
    read = [x for x in _names_of((*formula.inputs, *formula.hidden)) if x not in results]
    written = {
        x for port in formula.hidden if set(port.variables) & set(results) for x in port.variables
    }
    known = [*(x for x in read if x not in written), *formula.scalars, *formula.parameters.names]
    points = [port.name for port in (*formula.inputs, *formula.hidden) if formula.model]
    before = ValueScope(formula.space, known, stated.references, points, stated.maps)
    points = [
        port.name for port in formula.ports if formula.model and formula.shares_model_with(port)
    ]
    after = replace(before, values=(*results, *known), points=points)
    formula = replace(
        formula,
        definitions=tuple(before.definition(*definition) for definition in stated.definitions),
        guarantees=tuple(after.claim(*claim, results) for claim in stated.guarantees),
        references=tuple(stated.references.values()),
    )
    whole = {x for port in formula.hidden for x in port.variables}
    unclaimed = (name for name in formula.scalar_outputs if name not in whole)
    refuse_unclaimed(block.statement, unclaimed, formula.claims + formula.guarantees)
    if formula.isogeny:
        lines = [line for line, _ in stated.claims + stated.guarantees + stated.definitions]
        equations = formula.claims + formula.guarantees + formula.definitions
        check_isogeny_claims(formula, list(zip(lines, equations, strict=True)), block.statement)
    return formula


def _names_of(ports: Iterable[Port]) -> list[str]:
    """Their variables, and the affine coordinates of those that are points."""
    names = []
    for port in ports:
        coordinates = port.space.model.coordinates if port.space.model else ()
        names += [*port.variables, *(name + port.name[1:] for name in coordinates)]
    return names
