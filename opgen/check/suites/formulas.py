"""Each formula's function, against its program in the reference field."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

from opgen.algebra.instances import Instance, NoInstance, Sampler
from opgen.algebra.judge import judge
from opgen.algebra.solver import Values
from opgen.check.trial import Trial
from opgen.codegen.manifest import TypeName
from opgen.codegen.selection.chosen import sample_input
from opgen.ir.formula import Port
from opgen.ir.operations import Op
from opgen.library import parse

_INSTANCES = 3
_ATTEMPTS = 30


def run(trial: Trial) -> None:
    for name, (text, constants) in trial.manifest.formulas.items():
        for instance, values in trial.reference.once(text, partial(_runs, trial, text, constants)):
            _compare(trial, name, instance, values)


def _compare(trial: Trial, name: str, instance: Instance, values: Values) -> None:
    formula, signature = instance.sampler.formula, trial.manifest.functions[name]

    def structs(ports: Sequence[Port], types: Sequence[TypeName]) -> list[tuple[Any, ...]]:
        """A struct may have a flag for infinity after the port's variables."""
        sizes = (len(trial.manifest.structs[str(of)]) for of in types)
        members = ((*map(values.__getitem__, port.variables), 0) for port in ports)
        return [each[:size] for each, size in zip(members, sizes, strict=False)]

    arguments = [*structs(formula.inputs, signature.parameters), *map(values.get, formula.scalars)]
    wanted: list[Any] = structs(formula.outputs, signature.results)
    wanted += [values[name] for name in formula.scalar_outputs]
    if trial.field.p > 2 and any(step.op is Op.SQRT for step in formula.program.steps):
        # The code may take the other root, so only the claim can judge it.
        result = trial.call(name, *arguments)
        results = result if wanted[1:] else [result]
        got = zip(formula.outputs, results, strict=False)
        named = {
            x: value for port, each in got for x, value in zip(port.variables, each, strict=False)
        }
        named |= zip(formula.scalar_outputs, results[len(formula.outputs) :], strict=True)
        with suppress(ArithmeticError):
            if mismatch := judge(instance, named):
                trial.fail(name, arguments, f"it breaks {mismatch.statement}")
    else:
        trial.expect(name, arguments, tuple(wanted) if wanted[1:] else wanted[0])


def _runs(trial: Trial, text: str, constants: dict[str, int]) -> list[tuple[Instance, Values]]:
    formula, field, rng = parse(text).formulas()[-1], trial.field, Random(0)
    sampler = Sampler(formula, rng, field, {name: field(x) for name, x in constants.items()})
    runs: list[tuple[Instance, Values]] = []
    for _ in range(_ATTEMPTS):
        with suppress(ArithmeticError, NoInstance):
            if len(runs) < _INSTANCES:
                instance = sample_input(sampler, trial.reference.subject, rng)
                runs.append((instance, instance.run()))
    return runs
