"""A formula made ready for one curve: specialised, proved, and given its constants."""

from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from opgen.algebra.bare_field import BareField
from opgen.algebra.curve import Curve, UnmetAssumption
from opgen.algebra.instances import Instance, NoInstance, Sampler
from opgen.algebra.judge import judge
from opgen.algebra.solver import Values
from opgen.codegen.selection.exceptional import Exceptions, exceptional_inputs
from opgen.codegen.selection.models import in_library_model
from opgen.codegen.selection.zeros import Family
from opgen.ir.cost import Cost, cost_of
from opgen.ir.expression import Expression, names_in, value_of
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates
from opgen.ir.notation import format_expression
from opgen.ir.program import Program, evaluate
from opgen.library import format_op, parse
from opgen.verify import Verdict, require_proof

_TRIALS = 40  # on a tiny curve, many inputs are exceptional
_TOO_FEW_POINTS = 64


@dataclass(frozen=True, eq=False)
class Proved:
    """`formula` is what `text` reads back as, so that the text alone fixes the generated code."""

    text: str
    formula: Formula
    constants: Values
    verdict: Verdict
    curve: Curve | BareField
    cost_before: Cost

    @cached_property
    def cost(self) -> Cost:
        return cost_of(self.formula)

    @cached_property
    def zero_constant(self) -> Expression | None:
        return zero_constant(self.formula, self.verdict, self.curve, self.constants)


@dataclass(frozen=True, eq=False)
class Chosen(Proved):
    """On a curve."""

    curve: Curve

    @cached_property
    def exceptions(self) -> Exceptions:
        return exceptional_inputs(self.formula, self.verdict.vanishing, self.curve, self.constants)

    def handles(self, case: Family) -> bool:
        """Whether it is right for all inputs of that family on this curve."""
        return self.verdict.handles(case) and case not in self.exceptions.families


def zero_constant(
    formula: Formula, verdict: Verdict, curve: Curve | BareField, constants: Values
) -> Expression | None:
    """One that the proof, or that of a special case, needs to be non-zero and that is not so."""
    fixed = formula.program.constant_names()
    steps = tuple(step for step in formula.program.steps if step.target in fixed)
    try:
        values = evaluate(replace(formula.program, steps=steps), curve.field, constants)
    except ArithmeticError:
        values = constants
    for needed in verdict.nonzero:
        if not values.keys() >= set(names_in(needed)) or not value_of(needed, curve.field, values):
            return needed
    return None


def text_of(formula: Formula) -> str:
    return format_op([replace(formula, stated_cost="")])


def read_back(text: str, original: Formula | None) -> Formula:
    formula = parse(text, "<chosen formula>").formulas()[-1]
    return replace(formula, location=original.location if original else None)


def constants_of(curve: Curve, space: Coordinates) -> Values:
    """Those that the coordinates' relations and neutral element may name."""
    return constants_on(curve, _doing_nothing(space.name, space), {})


def constants_on(curve: Curve, formula: Formula, known: Values) -> Values:
    """Where coordinates need a root of a constant, all formulas on them take the same root."""
    if formula.model and formula.model != curve.model:
        other = in_library_model(curve)
        curve = other if other and other.model == formula.model else curve
    for port in (*formula.inputs, *formula.outputs) if formula.model else ():
        if port.coordinates.own_constants.names and formula.shares_model_with(port):
            alone = _doing_nothing(formula.name, port.coordinates)
            known = curve.constants_for(replace(alone, location=formula.location), known)
    return curve.constants_for(formula, known)


def _doing_nothing(name: str, space: Coordinates) -> Formula:
    return Formula(name, space, (), (), (), Program((), (), (), ()))


def admit(text: str, curve: Curve, known: Values, original: Formula | None = None) -> Chosen:
    """Raises CheckError or UndecidedError without a proof, and UnmetAssumption for the curve."""
    formula = read_back(text, original)
    verdict = require_proof(formula)
    constants = constants_on(curve, formula, known)
    return Chosen(text, formula, constants, verdict, curve, cost_of(original or formula))


def require_example(chosen: Chosen) -> None:
    """Raises unless some input gives the claimed result. A curve too small to offer one passes."""
    formula, curve, zero = chosen.formula, chosen.curve, chosen.zero_constant
    sampler = Sampler(formula, Random(0), curve.field, chosen.constants)
    for trial in range(_TRIALS if curve.order.bit_length() < 32 else 3):
        try:
            if judge(sample_input(sampler, curve, Random(trial))) is None:
                return
        except (ArithmeticError, NoInstance):
            continue
    if curve.order >= _TOO_FEW_POINTS or zero is not None:
        reason = "" if zero is None else f", where `{format_expression(zero)}` is zero"
        cause = f"`{formula.name}` holds on most curves, but degenerates on {curve.name}{reason}"
        raise UnmetAssumption(cause, "choose another formula", formula.location)


def sample_input(sampler: Sampler, curve: Curve | BareField, rng: Random) -> Instance:
    """An input whose points are small multiples of the generator, if the assumptions allow."""
    formula = sampler.formula
    if not formula.model or formula.varying or isinstance(curve, BareField):
        return sampler.instance()
    defined = {given.left for given in formula.givens}
    free = [port for port in formula.inputs if port.name not in defined]
    variables = {name for port in free for name in port.variables}
    multiples = rng.sample(range(1, 32), len(free))
    points = [curve.group.multiply(multiple, curve.generator) for multiple in multiples]
    is_plain = all(len(variables.intersection(c.names)) <= 1 for c in formula.conditions)
    if is_plain and curve.group.neutral not in points:
        try:
            return sampler.instance(
                points={port.name: point for port, point in zip(free, points, strict=True) if point}
            )
        except NoInstance:
            pass
    return sampler.instance()
