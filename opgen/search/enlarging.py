"""Gives a formula's coordinates one more variable, which holds a value that it computes."""

from dataclasses import replace
from itertools import chain, count, islice

from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Equation, Expression, names_in, parts_of, renamed
from opgen.ir.formula import Formula, Port
from opgen.ir.model import Constants, Coordinates
from opgen.ir.nesting import as_printed
from opgen.ir.operations import Op
from opgen.ir.program import Operand, ProgramBuilder
from opgen.passes.dead_code import remove_dead_code

_LONGEST_RELATION = 7  # names, numbers and operators
_LINEAR = (Op.ADD, Op.SUB, Op.NEG, Op.COPY)
_EXPONENTS = {Op.SQUARE: 2, Op.CUBE: 3}


def enlarged_variants(formula: Formula) -> list[Formula]:
    """One for each short product of the first input's variables that the program computes.

    The variant reads that value from its input, and works it out for its output from scratch.
    """
    port = formula.inputs[0]
    program = elementary(formula.program, formula.characteristic)
    constants = program.constant_names()
    values: dict[str, Expression] = {name: name for name in program.constants}
    values |= dict(zip(port.variables, port.coordinates.variables, strict=True))
    variants = []
    for step in program.steps:
        if step.op not in (*_LINEAR, *_EXPONENTS, Op.MUL) or not values.keys() >= set(step.reads):
            continue
        value = _expression(step.op, [renamed(x, values.__getitem__) for x in step.operands])
        if sum(1 for _ in parts_of(value)) > _LONGEST_RELATION:
            continue
        values[step.target] = value
        is_multiple = any(isinstance(x, int) for x in step.operands)
        if step.op not in _LINEAR and step.target not in constants and not is_multiple:
            variants.append(_enlarged(replace(formula, program=program), step.target, value))
    return variants


def conversion(source: Coordinates, target: Coordinates, like: Formula) -> Formula:
    """Between some coordinates and an enlargement of them, for the curves that suit `like`."""
    first, result = Port("P1", source), Port("P3", target)
    builder = ProgramBuilder(first.variables, like.constants.names)
    relations = {relation.left: relation.right for relation in target.relations}
    values: dict[str, Expression] = dict(zip(source.variables, first.variables, strict=True))
    for variable, name in zip(target.variables, result.variables, strict=True):
        value = values.get(variable) or renamed(relations[variable], lambda x: values.get(x, x))
        builder.assign(name, value)
        values.setdefault(variable, name)
    is_entry = len(target.variables) > len(source.variables)
    return Formula(
        name=f"from-{source.name}" if is_entry else f"to-{target.name}",
        space=target if is_entry else source,
        inputs=(first,),
        outputs=(result,),
        claims=(Equation(result.name, first.name),),
        program=builder.finish(result.variables),
        own_constants=like.own_constants,
    )


def fresh_variables(formula: Formula, wanted: int) -> list[str]:
    """Names for further coordinates."""
    program, model = formula.program, formula.inputs[0].coordinates.model
    stems = {name.rstrip("0123456789") for name in (*program.inputs, *program.constants)}
    names = chain("TUVW", ("T" * n for n in count(2)))
    return list(islice((x for x in names if x not in {*stems, *model.coordinates}), wanted))


def _expression(op: Op, x: list[Expression]) -> Expression:
    """With a power of a power written as one."""
    match op, x[0]:
        case Op.COPY, only:
            return only
        case Op.SQUARE | Op.CUBE, Apply(Op.SQUARE | Op.CUBE as inner, (base,)):
            return Apply(Op.POWER, (base, _EXPONENTS[op] * _EXPONENTS[inner]))
    return Apply(op, tuple(x))


def _enlarged(formula: Formula, carried: str, value: Expression) -> Formula:
    old, space = formula.program, formula.inputs[0].coordinates
    (variable,) = fresh_variables(formula, 1)
    # Coordinates may name only their own constants, so they take over those that they need.
    needs_own = not set(names_in(value)) <= {*space.variables, *space.constants.names}
    wide = Coordinates(
        f"{space.name}-with-{variable.lower()}",
        space.model,
        (*space.variables, variable),
        (*space.relations, Equation(variable, value)),
        space.own_constants + formula.own_constants if needs_own else space.own_constants,
    )
    inputs = (Port(formula.inputs[0].name, wide), *formula.inputs[1:])
    output = Port(formula.outputs[0].name, wide)
    own = Constants() if needs_own else formula.own_constants
    result = replace(formula, space=wide, inputs=inputs, outputs=(output,), own_constants=own)
    builder = ProgramBuilder([x for port in inputs for x in port.variables], result.constants.names)
    rest = replace(old, steps=tuple(step for step in old.steps if step.target != carried))
    arguments: dict[str, Operand] = {**builder.scope, carried: inputs[0].variables[-1]}
    for name, handle in zip(old.outputs, builder.inline(rest, arguments), strict=True):
        builder.bind(name, handle)
    ends = dict(zip(space.variables, old.outputs, strict=True))
    builder.assign(output.variables[-1], renamed(value, lambda name: ends.get(name, name)))
    program = as_printed(remove_dead_code(builder.finish(output.variables)))
    return replace(result, program=program, stated_cost="")
