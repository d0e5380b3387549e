"""What the point functions and the algorithms take for granted of a formula that does a job.

They handle P = ±Q and the neutral element themselves, and nothing else. There they count on a
polynomial formula being either right or giving a zero denominator, which follows by continuity.
"""

from opgen.algebra.group import Point
from opgen.algebra.solver import Values
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.coordinates import is_affine, is_projective, same_coordinates
from opgen.codegen.selection.derived import representation
from opgen.codegen.selection.exceptional import ladder_step_degenerates
from opgen.codegen.selection.jobs import Job
from opgen.codegen.selection.torsion import multiples
from opgen.codegen.selection.zeros import Family
from opgen.ir.elementary import elementary
from opgen.ir.formula import Formula, Port
from opgen.ir.notation import format_expression
from opgen.ir.operations import Op
from opgen.ir.program import Step, evaluate
from opgen.ir.roles import CONVERT, HALVE, LADDER_STEP, NEGATE, RECOVER, THIRD, role_of

DIVISORS = {HALVE: 2, THIRD: 3}

_POLYNOMIAL = {Op.COPY, Op.ADD, Op.SUB, Op.NEG, Op.MUL, Op.SQUARE, Op.CUBE}
_LADDER_CASES = (Family.OPPOSITE, Family.FIRST_NEUTRAL, Family.SECOND_NEUTRAL)
_DIVISION_TRIALS = 24


def claims_job(formula: Formula, job: Job) -> bool:
    spaces = [port.space for port in formula.inputs + formula.outputs]
    wanted = [*job.inputs, *[job.output] * len(formula.outputs)]
    if not formula.is_on_points_alone or len(spaces) != len(wanted):
        return False
    return all(map(same_coordinates, spaces, wanted)) and role_of(formula) == job.role


def is_polynomial(formula: Formula) -> bool:
    return all(map(_is_polynomial, _varying_steps(formula)))


def shows_failure(formula: Formula, job: Job) -> bool:
    """Whether a wrong result would show, in a zero denominator or in a division by zero."""
    if job.role in DIVISORS:
        return True
    others = [step.op for step in _varying_steps(formula) if not _is_polynomial(step)]
    if is_projective(job.output):
        return not others
    if job.role == CONVERT and is_projective(job.inputs[0]):
        return others == [Op.INVERSE]  # its argument is the denominator
    return set(others) <= {Op.INVERSE}


def obstacle(chosen: Chosen, job: Job | None) -> str | None:
    """Why the formula cannot serve, as the end of a sentence about it. With no job, as a map."""
    formula, curve = chosen.formula, chosen.curve
    if chosen.zero_constant is not None:
        constant = format_expression(chosen.zero_constant)
        return f"degenerates on {curve.name}, where `{constant}` is zero"
    if job and job.role in DIVISORS:
        return _obstacle_to_division(chosen, DIVISORS[job.role])
    if formula.conditions or (job and not shows_failure(formula, job)):
        return "may be wrong with nothing to show for it"
    families = chosen.exceptions.families
    if Family.OTHER in families:
        return _fails_on_subgroup(chosen)
    if job is None:
        return None
    is_last_step = job.role == CONVERT and is_affine(job.output)
    if (is_last_step or job.role == NEGATE) and Family.FIRST_NEUTRAL in families:
        return "fails on the neutral element, or its coordinates cannot hold that"
    if job.role == RECOVER and Family.OPPOSITE in families:
        return "fails where the two multiples are opposite"
    if job.role == LADDER_STEP and not _is_complete_step(chosen):
        return "fails where a multiple is neutral, or the two are opposite"
    return None


def _fails_on_subgroup(chosen: Chosen) -> str:
    return f"may fail on points of the subgroup other than P = ±Q: {chosen.exceptions.reason}"


def _is_complete_step(chosen: Chosen) -> bool:
    formula = chosen.formula
    if not all(port.coordinates.neutral for port in formula.inputs[1:]):
        return False
    if not all(chosen.verdict.handles(case) for case in _LADDER_CASES):
        return False
    return not ladder_step_degenerates(formula, chosen.curve, chosen.constants)


def _varying_steps(formula: Formula) -> list[Step]:
    program = elementary(formula.program, formula.characteristic)
    constants = program.constant_names()
    return [step for step in program.steps if step.target not in constants]


def _is_polynomial(step: Step) -> bool:
    return step.op in _POLYNOMIAL or (step.op is Op.FROBENIUS and int(step.operands[1]) >= 0)


def _obstacle_to_division(chosen: Chosen, divisor: int) -> str | None:
    """Which half or third a formula takes is no identity, so that much is only tested."""
    steps = _varying_steps(chosen.formula)
    traces = {step.target for step in steps if step.op is Op.TRACE}
    is_total = not any(
        step.op is Op.INVERSE or (step.op is Op.SELECT and step.operands[0] not in traces)
        for step in steps
    )
    if not is_total and Family.OTHER in chosen.exceptions.families:
        return _fails_on_subgroup(chosen)
    (source,), (target,) = chosen.formula.inputs, chosen.formula.outputs
    curve, program = chosen.curve, chosen.formula.program
    try:
        for point in multiples(curve, min(_DIVISION_TRIALS, curve.order - 1)):
            given = _variables(chosen, source, curve.group.multiply(divisor, point))
            values = evaluate(program, curve.field, chosen.constants | given)
            if not _variables(chosen, target, point).items() <= values.items():
                return "does not keep to the subgroup"
    except ArithmeticError:
        return f"has no value on some points of {curve.name}"
    return None


def _variables(chosen: Chosen, port: Port, point: Point) -> Values:
    conversion = representation(port.coordinates)
    if conversion is None or point is None:
        raise ArithmeticError("the point has no such coordinates")
    given = chosen.constants | dict(zip(conversion.inputs, point, strict=True))
    values = evaluate(conversion, chosen.curve.field, given)
    return {x: values[name] for x, name in zip(port.variables, conversion.outputs, strict=True)}
