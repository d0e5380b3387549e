"""A formula made ready for one curve: specialised, proved, and tried on that very curve."""

from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from opgen.algebra.curve import Curve, UnmetAssumption
from opgen.algebra.instances import Instance, NoInstance, Sampler
from opgen.algebra.judge import judge
from opgen.algebra.solver import Values
from opgen.codegen.selection.gaps import Gap, widest_gap
from opgen.ir.cost import Cost, cost_of
from opgen.ir.expression import value_of
from opgen.ir.formula import Formula
from opgen.ir.notation import format_expression
from opgen.ir.program import Program
from opgen.library import format_op, parse
from opgen.verify import Verdict, require_proof

_TRIALS = 40  # on a tiny curve, many inputs are exceptional
_TOO_FEW_POINTS = 64


@dataclass(frozen=True, eq=False)
class Chosen:
    """`formula` is what `text` reads back as, so that the text alone fixes the generated code."""

    text: str
    formula: Formula
    constants: Values
    verdict: Verdict
    curve: Curve
    cost_before: Cost

    @cached_property
    def cost(self) -> Cost:
        return cost_of(self.formula)

    @cached_property
    def gap(self) -> Gap:
        return widest_gap(self.formula, self.verdict.vanishing, self.curve, self.constants)


def text_of(formula: Formula) -> str:
    return format_op([replace(formula, stated_cost="")])


def constants_on(curve: Curve, formula: Formula, known: Values) -> Values:
    """Where coordinates need a root of a constant, all formulas on them take the same root."""
    for port in (*formula.inputs, *formula.outputs) if formula.model else ():
        if port.coordinates.own_constants.names and formula.shares_model_with(port):
            alone = Formula(formula.name, port.space, (), (), (), Program((), (), (), ()))
            known = curve.constants_for(replace(alone, location=formula.location), known)
    return curve.constants_for(formula, known)


def admit(text: str, curve: Curve, known: Values, original: Formula | None = None) -> Chosen:
    """Raises CheckError or UndecidedError without a proof, and UnmetAssumption for the curve."""
    (formula,) = parse(text, "<chosen formula>").formulas()[-1:]
    formula = replace(formula, location=original.location if original else None)
    verdict = require_proof(formula)
    constants = constants_on(curve, formula, known)
    if not _works_on(formula, curve, constants):
        zero = (x for x in verdict.nonzero if not value_of(x, curve.field, constants))
        reason = next((f", where `{format_expression(x)}` is zero" for x in zero), "")
        cause = f"`{formula.name}` holds on most curves, but degenerates on {curve.name}{reason}"
        raise UnmetAssumption(cause, "choose another formula", formula.location)
    return Chosen(text, formula, constants, verdict, curve, cost_of(original or formula))


def _works_on(formula: Formula, curve: Curve, constants: Values) -> bool:
    """Whether some input gives the claimed result. A curve too small to offer one passes."""
    sampler = Sampler(formula, Random(0), curve.field, constants)
    for trial in range(_TRIALS if curve.order.bit_length() < 32 else 3):
        try:
            if judge(sample_input(sampler, curve, Random(trial))) is None:
                return True
        except (ArithmeticError, NoInstance):
            continue
    return curve.order < _TOO_FEW_POINTS and all(
        value_of(x, curve.field, constants) for x in require_proof(formula).nonzero
    )


def sample_input(sampler: Sampler, curve: Curve, rng: Random) -> Instance:
    """An input whose points are small multiples of the generator, if the assumptions allow."""
    formula = sampler.formula
    if not formula.model:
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
