"""Prints formulas as an `.op` file that reads back as the same formulas."""

import json
from collections.abc import Callable, Iterable, Iterator

from opgen.dsl.definitions import LAW_OPERANDS
from opgen.dsl.dialects import format_dialect
from opgen.dsl.reference_printer import with_references
from opgen.dsl.scope import Definition
from opgen.ir.expression import Call, Expression, Vector, ratios_and_values
from opgen.ir.formula import Formula, Space
from opgen.ir.model import LARGE, Constants, Coordinates, Map, Model, PlainField, Subgroup, Tower
from opgen.ir.nesting import statements
from opgen.ir.notation import format_equation, format_expression
from opgen.ir.program import Program
from opgen.ir.towers import base_name

INDENT = "    "


def format_file(
    formulas: Iterable[Formula], home_of: Callable[[Definition], str | None] = lambda _: None
) -> str:
    """`home_of` names the `use` that brings a definition in; the others are printed in full."""
    parts: list[str] = []
    visible: dict[tuple[type, str, str], Definition] = {}
    for formula in with_references(list(formulas)):
        for definition in _dependencies(formula):
            key = (type(definition), _owner_name(definition), definition.name)
            if visible.get(key) == definition:
                continue
            visible[key] = definition
            home = home_of(definition)
            part = f"use {home}" if home else format_definition(definition)
            if not home or part not in parts or isinstance(definition, Model):
                parts.append(part)
        parts.append(format_formula(formula, qualify=len(_models(visible.values())) > 1))
    return "\n\n".join(parts) + "\n"


def _models(definitions: Iterable[Definition]) -> list[Definition]:
    return [definition for definition in definitions if isinstance(definition, Model)]


def _owner_name(definition: Definition) -> str:
    if isinstance(definition, Coordinates):
        return definition.model.name
    return definition.source.name if isinstance(definition, Map | Subgroup) else ""


def _dependencies(formula: Formula) -> Iterator[Definition]:
    spaces = [] if isinstance(formula.space, PlainField) else [formula.space]
    spaces += [port.space for port in formula.ports]
    yield from (space.model for space in spaces if space.model)
    yield from (each.target for each in formula.maps if isinstance(each.target, Model))
    for space in spaces:
        yield from _with_bases(space.family) if isinstance(space, Tower) else [space]
    yield from formula.maps
    yield from (subgroup for _, subgroup in formula.subgroups)


def _with_bases(tower: Tower) -> list[Tower]:
    return [*(_with_bases(tower.base) if tower.base else ()), tower]


def _over(space: Space | Model) -> str:
    """Where a tower is not taken over the base that it was defined on."""
    return f" over {base_name(space)}" if isinstance(space, Tower) and space.definition else ""


def format_formula(formula: Formula, qualify: bool = False) -> str:
    """The block alone; `qualify` puts each model's name before its coordinates."""

    def name_of(space: Space) -> str:
        return space.full_name if qualify else space.name

    ports = formula.ports
    lines = [
        *format_text("source", formula.source),
        *format_text("note", formula.note),
        *(f"{p.name} in {name_of(p.space)}" for p in ports if p.space != formula.space),
        *(_program_lines(formula, formula.shape) if formula.shape else ()),
        *_list("inputs", () if formula.shape else formula.free_scalars),
        *(f"inputs {format_equation(definition)}" for definition in formula.definitions),
        *_list("outputs", () if formula.shape else formula.scalar_outputs),
        *(f"given {given}" for given in format_givens(formula)),
        *(line for known in formula.torsion for line in format_constants(known.stated)),
        *(f"claim {format_equation(claim)}" for claim in formula.claims),
        *_value_claims(formula),
        *(f"claim {name}" for name in sorted(formula.properties)),
        *format_constants(formula.own_constants),
        *(f"assume {format_equation(condition)}" for condition in formula.conditions),
        *([f"cost {formula.stated_cost}"] if formula.stated_cost else []),
        *format_program(formula.program),
        *format_dialect(formula.dialect),
    ]
    if formula.shape:
        results = format_expression(formula.shape)
        return format_block(
            f"program {formula.name}({', '.join(formula.scalars)}) -> {results}", lines
        )
    return format_block(
        f"formula {formula.name} on {name_of(formula.space)}{_over(formula.space)}", lines
    )


def _program_lines(program: Formula, shape: Vector) -> Iterator[str]:
    if program.characteristic != LARGE:
        yield f"characteristic {program.characteristic}"
    ratios = (x for x in ratios_and_values(shape) if isinstance(x, Vector) and max(x.weights) > 1)
    if ratio := next(ratios, None):
        yield f"weights {', '.join(map(str, ratio.weights))}"


def format_givens(formula: Formula) -> Iterator[str]:
    """What follows the word `given` on each such line."""
    implied = {e for name, subgroup in formula.subgroups for e in subgroup.equations_for(name)}
    yield from (format_equation(given) for given in formula.givens if given not in implied)
    yield from (f"{name} in {subgroup.name}" for name, subgroup in formula.subgroups)
    yield from (f"order({known.point}) = {known.order}" for known in formula.torsion)
    if formula.isogeny:
        yield f"{formula.isogeny.name} = isogeny({formula.isogeny.kernel.point})"


def _value_claims(formula: Formula) -> Iterator[str]:
    for claim in formula.guarantees:
        match claim.right:
            case Call(name, operands) if (claim.left, operands) == (formula.shape, formula.scalars):
                if name != formula.name:  # with no claim, a program is its own specification
                    yield f"claim equals {name}"
            case _:
                yield f"claim {format_equation(claim)}"


def format_program(program: Program) -> list[str]:
    return [f"{name} = {format_expression(value)}" for name, value in statements(program)]


def format_definition(definition: Definition) -> str:
    match definition:
        case Model():
            return _model(definition)
        case Coordinates():
            header = f"coordinates {definition.name} ({', '.join(definition.variables)})"
            lines = [
                *format_text("title", definition.title),
                *format_constants(definition.own_constants),
                *map(format_equation, definition.relations),
                *_tuple("neutral", definition.neutral),
            ]
            return format_block(f"{header} on {definition.model.name}", lines)
        case Tower():
            lines = [
                *_field(definition, definition.own_constants),
                *map(format_equation, definition.equations),
                *_tuple("basis", definition.basis),
            ]
            header = f"tower {definition.name} ({', '.join(definition.generators)})"
            base = f" over {definition.base.name}" if definition.base else ""
            return format_block(header + base, lines)
        case Subgroup(name, source, element, equations):
            header = f"subgroup {name} ({element}) on {source.name}{_over(source)}"
            return format_block(header, map(format_equation, equations))
        case Map(name, source, target, images, constants, parameters):
            lines = [
                *format_constants(constants),
                *(f"where {key} = {format_expression(value)}" for key, value in parameters),
                *_tuple("image", images),
            ]
            onto = "" if target == source and not parameters else f" to {target.name}"
            return format_block(f"map {name} on {source.name}{_over(source)}{onto}", lines)


def _model(model: Model) -> str:
    lines = [
        *_field(model, model.constants),
        *(f"curve {format_equation(equation)}" for equation in model.equations),
        *_tuple("weierstrass", model.weierstrass),
        *_tuple("neutral", model.neutral),
    ]
    laws = (model.addition, model.doubling, model.negation)
    for name, law in zip(LAW_OPERANDS, laws, strict=True):
        lines += [f"{name}:", *(INDENT + line for line in format_program(law))]
    return format_block(f"model {model.name} ({', '.join(model.coordinates)})", lines)


def _field(space: Model | Tower, constants: Constants) -> list[str]:
    characteristic = f"characteristic {space.characteristic or 'large'}"
    return [*format_text("title", space.title), characteristic, *format_constants(constants)]


def format_constants(constants: Constants) -> list[str]:
    return [
        *_list("parameters", constants.parameters),
        *_list("signs", constants.signs),
        *(f"assume {format_equation(assumption)}" for assumption in constants.assumptions),
        *_list("nonzero", tuple(map(format_expression, constants.nonzero))),
    ]


def format_block(header: str, lines: Iterable[str]) -> str:
    return "\n".join([f"{header}:", *(INDENT + line for line in lines)])


def _list(keyword: str, items: tuple[str, ...]) -> list[str]:
    return [f"{keyword} {', '.join(items)}"] if items else []


def _tuple(keyword: str, values: tuple[Expression, ...] | None) -> list[str]:
    return [f"{keyword} ({', '.join(map(format_expression, values))})"] if values else []


def format_text(keyword: str, text: str) -> list[str]:
    return [f"{keyword} {json.dumps(text, ensure_ascii=not text.isprintable())}"] if text else []
