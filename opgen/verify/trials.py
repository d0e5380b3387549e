"""Random numeric trials: the source of counterexamples, and of each proof's witness."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from opgen.algebra.claims.protocol import Exceptional
from opgen.algebra.field import Element, Field
from opgen.algebra.instances import Instance, NoInstance, Sampler, default_field
from opgen.algebra.judge import Mismatch, judge
from opgen.ir.expression import Equation, names_in
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE
from opgen.ir.operations import Op
from opgen.verify.verdict import Counterexample


@dataclass(frozen=True)
class Trials:
    passed: int = 0
    counterexample: Counterexample | None = None


def run_trials(
    formula: Formula, count: int, special: Sequence[Equation] = (), field: Field | None = None
) -> Trials:
    """Each on a fresh curve, until one fails. Raises NoInstance."""
    rng, passed = Random(count), 0
    for _ in range(count):
        sampler = Sampler(formula, rng, field)
        instance, field = sampler.instance(special), sampler.field
        with suppress(Exceptional):
            if not (mismatch := judge(instance)):
                passed += 1
            elif not _lacks_a_root(instance):
                return Trials(passed, counterexample(instance, mismatch))
    return Trials(passed)


def _lacks_a_root(instance: Instance) -> bool:
    """A verdict lists the roots that it relies on, so an input without one refutes nothing."""
    try:
        instance.run()
    except ArithmeticError as error:
        return not isinstance(error, ZeroDivisionError)
    return False


def find_counterexample(
    formula: Formula, count: int, special: Sequence[Equation] = (), field: Field | None = None
) -> Counterexample | None:
    try:
        return run_trials(formula, count, special, field).counterexample
    except NoInstance:
        return None


def counterexample_in_extension(formula: Formula, count: int) -> Counterexample | None:
    """Traces and conjugates behave in a prime field as they do in no other."""
    ops = {step.op for step in formula.program.steps}
    if formula.characteristic != LARGE or ops.isdisjoint({Op.TRACE, Op.FROBENIUS}):
        return None
    examples = (find_counterexample(formula, count, field=default_field(p)) for p in (5, 7, 11))
    return next(filter(None, examples), None)


def undetermined_output(formula: Formula) -> str | None:
    """One that could be changed at will and still meet the claims. A point never is."""
    explicit = {c.left for c in formula.claims if c.left not in names_in(c.right)}
    elements = (port for port in formula.outputs if not formula.model and port.name not in explicit)
    names = [*(name for port in elements for name in port.variables), *formula.scalar_outputs]
    if not names:
        return None
    rng = Random(0)
    instance = Sampler(formula, rng).instance()
    with suppress(ArithmeticError):
        results = instance.run()
        for name in names:
            if not judge(instance, results | {name: instance.sampler.field.random(rng)}):
                return name
    return None


def counterexample(instance: Instance, mismatch: Mismatch) -> Counterexample:
    outputs, varying = (
        {},
        {x: instance.sampler.constants[x] for x in instance.sampler.formula.varying},
    )
    with suppress(ArithmeticError):
        values = instance.run()
        outputs = {name: int(values[name]) for name in instance.sampler.formula.program.outputs}
    return Counterexample(
        str(instance.sampler.field),
        {name: int(value) for name, value in (varying | instance.values).items()},
        outputs,
        mismatch.output,
        mismatch.statement,
        _integers(mismatch.got),
        _integers(mismatch.expected),
    )


def _integers(values: tuple[Element, ...] | None) -> tuple[int, ...]:
    return tuple(map(int, values or ()))
