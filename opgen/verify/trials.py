"""Random numeric trials: the source of counterexamples, and of each proof's witness."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from opgen.algebra.claims.protocol import Exceptional
from opgen.algebra.field import Element, Field
from opgen.algebra.instances import Instance, NoInstance, Sampler
from opgen.algebra.judge import Mismatch, judge
from opgen.ir.expression import Equation
from opgen.ir.formula import Formula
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
        instance = Sampler(formula, rng, field).instance(special)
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


def counterexample(instance: Instance, mismatch: Mismatch) -> Counterexample:
    outputs = {}
    with suppress(ArithmeticError):
        values = instance.run()
        outputs = {name: int(values[name]) for name in instance.sampler.formula.program.outputs}
    return Counterexample(
        str(instance.sampler.field),
        {name: int(value) for name, value in instance.values.items()},
        outputs,
        mismatch.output,
        mismatch.statement,
        _integers(mismatch.got),
        _integers(mismatch.expected),
    )


def _integers(values: tuple[Element, ...] | None) -> tuple[int, ...]:
    return tuple(map(int, values or ()))
