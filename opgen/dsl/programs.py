"""Reads a `program` block."""

from collections.abc import Iterator
from dataclasses import replace
from math import gcd

from opgen.dsl.assignments import FindFormula, build_program, read_assignments
from opgen.dsl.blocks import Statement
from opgen.dsl.declarations import borrowed_constants, refuse_clashes, with_notes
from opgen.dsl.definitions import read_header
from opgen.dsl.directives import Directives
from opgen.dsl.expressions import Reader
from opgen.dsl.syntax import Node
from opgen.dsl.values import (
    ValueScope,
    called_programs,
    constants_of,
    read_inputs,
    reference_to,
    refuse_unclaimed,
    with_weights_of,
)
from opgen.ir.expression import Call, Equation, Expression, Vector, entries, ratios_and_values
from opgen.ir.formula import Formula, Reference
from opgen.ir.model import LARGE, PlainField
from opgen.ir.varying import with_varying_parameters

MAX_WEIGHT = 64


def read_program(block: Node, find: FindFormula, find_program: FindFormula) -> Formula:
    header, lines = read_header(block), Directives(block)
    space = PlainField(lines.prime_characteristic() if lines.all("characteristic") else LARGE)
    inputs, shape = header.variables, _read_shape(block.part("results"), lines.optional("weights"))
    outputs = tuple(map(str, entries(shape)))
    assignments = read_assignments(block.nodes("assignment"), find)

    references = called_programs(lines, space, find_program)
    reader = Reader(maps=references)
    listed, definitions = read_inputs(lines, reader)
    for name in (name for name in listed if name not in inputs):
        raise block.statement.error(f"`{name}` is not an input", "list it in the first line too")
    claims = [(line, _read_claim(line, reader, shape)) for line in _claimed_equations(block)]
    for line, reference in _equal_programs(block, space, find_program):
        shape = with_weights_of(shape, reference.shape)
        references[reference.name] = reference
        claims.append((line, Equation(shape, Call(reference.name, inputs), line.location)))

    borrowed = constants_of(references.values()) + borrowed_constants(assignments)
    defined = {name for _, definition in definitions for name in entries(definition.left)}
    own, conditions = lines.constants(borrowed.names, [x for x in inputs if x not in defined])
    constants = borrowed + own
    refuse_clashes(block.statement, [*inputs, *outputs, *constants.names])
    program = build_program(block.statement, assignments, inputs, constants.names, outputs)
    if not claims:
        references[header.name] = Reference(header.name, program, shape, constants)
        claims.append((block.statement, Equation(shape, Call(header.name, inputs))))

    before = ValueScope(space, (*inputs, *constants.names), references)
    after = replace(before, values=(*inputs, *outputs, *constants.names))
    guarantees = tuple(after.claim(line, claim, outputs) for line, claim in claims)
    refuse_unclaimed(block.statement, outputs, guarantees)
    formula = Formula(
        name=header.name,
        space=space,
        inputs=(),
        outputs=(),
        claims=(),
        program=program,
        scalars=inputs,
        scalar_outputs=outputs,
        shape=shape,
        own_constants=constants,
        conditions=conditions,
        definitions=tuple(before.definition(*stated) for stated in definitions),
        guarantees=guarantees,
        references=tuple(references.values()),
    )
    return with_notes(with_varying_parameters(formula), lines)


def _read_claim(line: Statement, reader: Reader, shape: Vector) -> Equation:
    claim = reader.claim(line)
    if isinstance(claim.left, Vector) and entries(claim.left) == entries(shape):
        return replace(claim, left=with_weights_of(claim.left, shape))
    return claim


def _claimed_equations(block: Node) -> Iterator[Statement]:
    for claim in block.nodes("claim"):
        for line in claim.parts("PROPERTY"):
            raise line.error(f"only a formula on points can be `{line.text}`", "remove this claim")
        yield from claim.parts("equation")


def _equal_programs(
    block: Node, space: PlainField, find: FindFormula
) -> Iterator[tuple[Statement, Reference]]:
    for line in (name for equals in block.nodes("equals") for name in equals.parts("REFERENCE")):
        if (callee := find(line.text)) is None:
            raise line.error(f"there is no program `{line.text}`", "define it in this file")
        yield line, reference_to(callee, space, line)


def _read_shape(results: Statement, weights: Statement | None) -> Vector:
    shape = Reader(efd=True).vector(results)
    if not all(isinstance(entry, str) for entry in entries(shape)):
        remedy = "write `-> (c0, c1)`, or `-> (X : Z)` for up to a common factor"
        raise results.error(f"expected the outputs' names, not `{results.text}`", remedy)
    parts = list(ratios_and_values(shape))
    if weights:
        numbers = _read_weights(weights, parts)
        parts = [replace(x, weights=numbers) if isinstance(x, Vector) else x for x in parts]
    return parts[0] if len(parts) == 1 and isinstance(parts[0], Vector) else Vector(tuple(parts))


def _read_weights(line: Statement, parts: list[Expression]) -> tuple[int, ...]:
    stated = Reader(()).expressions(line)
    weights = tuple(w for w in stated if isinstance(w, int) and 0 < w <= MAX_WEIGHT)
    lengths = {len(part.operands) for part in parts if isinstance(part, Vector)}
    if lengths != {len(stated)} or weights != stated or gcd(*weights) != 1:
        remedy = f"give coprime numbers up to {MAX_WEIGHT}: `weights 2, 3, 1` for `-> (X : Y : Z)`"
        raise line.error("these weights do not fit the outputs' ratio", remedy)
    return weights
