"""Formulas that follow from a model's affine law and from the relations of its coordinates.

They compete with the library's, and are proved like them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from opgen.codegen.selection.coordinates import (
    affine_coordinates,
    consequences,
    is_affine,
    represent,
)
from opgen.codegen.selection.fractions import Fraction, Fractions
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Equation, Expression
from opgen.ir.formula import Formula, Port, inherited_constants
from opgen.ir.model import Constants, Coordinates, Model
from opgen.ir.operations import Op
from opgen.ir.program import Program, ProgramBuilder, evaluate
from opgen.ir.roles import ADD, CONVERT, DOUBLE, NEGATE, Role
from opgen.passes.dead_code import remove_dead_code
from opgen.passes.folding import fold_constants

_CLAIMS: dict[Role, Expression] = {
    ADD: Apply(Op.ADD, ("P1", "P2")),
    DOUBLE: Apply(Op.MUL, (2, "P1")),
    NEGATE: Apply(Op.NEG, ("P1",)),
    CONVERT: "P1",
}

Values = dict[str, Fraction]


class _Implicit(Exception):
    """The relations cannot be solved for what is wanted."""


def derived_formulas(
    role: Role, inputs: Sequence[Coordinates], output: Coordinates
) -> Iterator[Formula]:
    """Whatever can be derived for this role between these coordinates."""
    if role not in _CLAIMS or len(inputs) != (2 if role == ADD else 1):
        return
    for rescale in (False,) if is_affine(output) else (False, True):
        try:
            yield _derive(role, tuple(inputs), output, rescale)
        except _Implicit:
            return


@lru_cache(maxsize=256)
def with_affine_input(formula: Formula, port: Port, affine: Coordinates) -> Formula | None:
    """The formula with an affine point in place of `port`, whose scale is then 1."""
    ports = tuple(Port(p.name, affine) if p == port else p for p in formula.inputs)
    names = [*(name for p in ports for name in p.variables), *formula.scalars]
    builder = ProgramBuilder(names, formula.constants.names)
    ring = Fractions(builder)
    try:
        values = _represent(
            port.coordinates, ring, _coordinates_of(Port(port.name, affine), ring), {}
        )
    except _Implicit:
        return None
    operands = dict(zip(port.variables, map(ring.emit, values), strict=True))
    results = builder.inline(formula.program, {**builder.scope, **operands})
    for name, result in zip(formula.program.outputs, results, strict=True):
        builder.bind(name, result)
    is_lost = port.space not in (formula.space, *(p.space for p in (*ports, *formula.outputs)))
    p = formula.characteristic
    program = fold_constants(elementary(builder.finish(formula.program.outputs), p), {}, p)
    return replace(
        formula,
        inputs=ports,
        program=remove_dead_code(program),
        conditions=tuple(c for c in formula.conditions if operands.keys().isdisjoint(c.names)),
        guarantees=tuple(g for g in formula.guarantees if operands.keys().isdisjoint(g.names)),
        own_constants=formula.own_constants
        + (port.coordinates.own_constants if is_lost else Constants()),
        properties=formula.properties & {"subgroup"},
        stated_cost="",
    )


@lru_cache(maxsize=64)
def representation(space: Coordinates) -> Program | None:
    """From affine coordinates to the variables, without a division if there is a way."""
    affine = affine_coordinates(space.model)
    conversions = list(derived_formulas(CONVERT, [affine], space))
    return conversions[-1].program if conversions else None


@lru_cache(maxsize=64)
def differences(space: Coordinates) -> Program | None:
    """From the variables of P1 and P2, values that are all zero just if the points are equal.

    It holds for points that have affine coordinates. None if the relations do not give those.
    """
    ports = [Port("P1", space), Port("P2", space)]
    builder = ProgramBuilder([*ports[0].variables, *ports[1].variables], space.constants.names)
    ring = Fractions(builder)
    try:
        first, second = (_coordinates_of(port, ring) for port in ports)
    except _Implicit:
        return None
    for name in first:
        common, rest = first[name].combined(Op.SUB, second[name])
        top = common * ring.denominator([common]) * ring.value(rest)
        builder.bind(f"{name}_difference", ring.emit(top))
    return builder.finish([f"{name}_difference" for name in first])


@lru_cache(maxsize=256)
def _derive(
    role: Role, inputs: Sequence[Coordinates], output: Coordinates, rescale: bool
) -> Formula:
    ports = tuple(Port(f"P{index + 1}", space) for index, space in enumerate(inputs))
    result = Port("P3", output)
    home = next((space for space in (output, *inputs) if not is_affine(space)), output)
    constants = inherited_constants(home, (*ports, result), ())
    builder = ProgramBuilder([name for port in ports for name in port.variables], constants.names)
    ring = Fractions(builder)
    point = _apply_law(role, output.model, ring, [_coordinates_of(port, ring) for port in ports])
    keeps_scale = role == NEGATE and inputs[0] == output and not rescale
    kept = _variables_of(ports[0], ring) if keeps_scale else {}
    values = _represent(output, ring, point, kept)
    if rescale:
        scale = ring.denominator(values)
        values = _represent(output, ring, point, dict.fromkeys(output.variables, scale))
    for name, value in zip(result.variables, _with_one_inversion(ring, values), strict=True):
        builder.bind(name, ring.emit(value))
    source = "the coordinates' relations" if role == CONVERT else "the model's affine law"
    return Formula(
        name=f"derived-{role}",
        space=home,
        inputs=ports,
        outputs=(result,),
        claims=(Equation("P3", _CLAIMS[role]),),
        program=builder.finish(result.variables),
        source=f"derived from {source}",
    )


def _apply_law(role: Role, model: Model, ring: Fractions, points: Sequence[Values]) -> Values:
    if role == CONVERT:
        return points[0]
    law = {ADD: model.addition, DOUBLE: model.doubling, NEGATE: model.negation}[role]
    operands = [value for point in points for value in point.values()]
    values = evaluate(law, ring, ring.scope() | dict(zip(law.inputs, operands, strict=True)))
    return {x: values[name] for x, name in zip(model.coordinates, law.outputs, strict=True)}


def _with_one_inversion(ring: Fractions, values: Sequence[Fraction]) -> list[Fraction]:
    """Each factor of a denominator is inverted through the product of them all."""
    factors = [ring.value(factor) for factor in ring.denominator(values).powers]
    if not factors:
        return list(values)
    product = ring.integer(1)
    for factor in factors:
        product *= factor
    inverse = ring.value(ring.builder.emit(Op.INVERSE, ring.emit(product), name="inverse"))
    reciprocals = {
        next(iter(factor.powers)): ring.value(ring.emit(inverse * product * ring.inverse(factor)))
        for factor in factors
    }
    cleared = []
    for value in values:
        for operand, power in ring.denominator([value]).powers.items():
            for _ in range(power):
                value *= ring.value(operand) * reciprocals[operand]
        cleared.append(value)
    return cleared


def _variables_of(port: Port, ring: Fractions) -> Values:
    return dict(zip(port.coordinates.variables, map(ring.value, port.variables), strict=True))


def _coordinates_of(port: Port, ring: Fractions) -> Values:
    """The affine coordinates of an input."""
    wanted = port.coordinates.model.coordinates
    given = _constants_of(port.coordinates, ring) | _variables_of(port, ring)
    known = consequences(port.coordinates, ring, given)
    if not known.keys() >= set(wanted):
        raise _Implicit
    return {name: known[name] for name in wanted}


def _represent(
    space: Coordinates, ring: Fractions, point: Values, scales: Mapping[str, Fraction]
) -> list[Fraction]:
    """The variables of `point`. One that the relations leave free comes from `scales`, or is 1."""
    known = _constants_of(space, ring) | point
    return represent(space, ring, known, lambda name: scales.get(name, ring.integer(1)))


def _constants_of(space: Coordinates, ring: Fractions) -> Values:
    return {name: ring.value(name) for name in space.constants.names}
