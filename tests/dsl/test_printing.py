from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opgen.algebra.fields import finite_field
from opgen.dsl.latex import format_latex
from opgen.dsl.printer import format_file
from opgen.ir.cost import cost_of
from opgen.ir.elementary import elementary
from opgen.ir.nesting import as_printed
from opgen.ir.operations import Op
from opgen.ir.program import ProgramBuilder, evaluate
from opgen.library import format_op, library, parse

BASE = library().formula("shortw/affine/double")
ARITY = {Op.ADD: 2, Op.SUB: 2, Op.MUL: 2, Op.DIV: 2, Op.NEG: 1, Op.SQUARE: 1, Op.CUBE: 1}


def random_program(rng):
    builder = ProgramBuilder(BASE.program.inputs, BASE.program.constants)
    values = list(builder.scope)
    for _ in range(rng.randrange(1, 25)):
        op = rng.choice([*ARITY, Op.POWER])
        operands = [rng.choice(values[-3:]), rng.choice([*values, -3, 2, 5])][: ARITY.get(op, 1)]
        rng.shuffle(operands)
        operands += [rng.choice([-2, 4, 7])] * (op is Op.POWER)
        values.append(builder.emit(op, *operands, name=rng.choice(["", "", "T", "cost", "t0"])))
    for name in BASE.program.outputs:
        builder.bind(name, rng.choice(values))
    return builder.finish(BASE.program.outputs)


def outputs(program):
    field = finite_field(2**61 - 1)
    inputs = {name: field.random(Random(name)) for name in program.inputs + program.constants}
    try:
        values = evaluate(program, field, inputs)
    except ZeroDivisionError:
        return None
    return [values[name] for name in program.outputs]


def test_random_programs_read_back_with_their_values_and_cost():
    for seed in range(300):
        formula = replace(BASE, program=random_program(Random(seed)))
        (again,) = parse(format_op([formula])).formulas()
        assert again.program == as_printed(formula.program) == as_printed(again.program)
        assert cost_of(again) == cost_of(formula)
        expected = outputs(formula.program)
        assert outputs(again.program) == outputs(elementary(formula.program, 0)) == expected


def test_the_library_reads_back_unchanged():
    formulas = library().formulas()
    assert parse(format_op(formulas)).formulas() == formulas
    for formula in formulas:
        assert parse(format_file([formula])).formulas()[-1] == formula


@pytest.mark.full
@given(st.text())
def test_any_source_stays_text(source):
    formula = replace(BASE, source=source)
    assert parse(format_op([formula])).formulas() == [formula]


def test_latex_typesets_names_and_escapes_text():
    text = "use shortw\nformula f on affine:\n claim P3 = P1\n"
    text += ' source "50% \\\\input{x}"\n λ₁ = (3x1² + a)/(2y1); x3 = λ₁; y3 = y1'
    latex = format_latex(parse(text).formulas()[0])
    assert r"\lambda_{1} &= \frac{3\,x_{1}^{2} + a}{2\,y_{1}}" in latex
    assert r"50\% \textbackslash{}input\{x\}" in latex
