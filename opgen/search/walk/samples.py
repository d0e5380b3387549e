"""A sample is a formula's curve at random parameters, with fingerprints of its givens there."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from math import ceil
from random import Random

from opgen.algebra.field import Element, Field
from opgen.algebra.fields import finite_field
from opgen.algebra.instances import Instance, NoInstance, Sampler
from opgen.algebra.solver import Values
from opgen.ir.cost import CostModel, count
from opgen.ir.expression import Expression, names_in, value_of
from opgen.ir.model import LARGE, Model
from opgen.ir.operations import Op, apply
from opgen.ir.program import Program
from opgen.ir.scaling import input_scalings
from opgen.search.terms import ROOTS
from opgen.search.walk import native
from opgen.search.walk.circuit import Circuit, Kind
from opgen.search.walk.constant_table import ConstantTable
from opgen.search.walk.problem import Opaque, Problem
from opgen.search.walk.schedule import VALUE_TICKS, in_ticks

# Modulo the first prime, -1, 2, 3, 5 and 7 are squares; modulo the second, cube roots are unique.
# In each extension t generates the units. The even degrees are for the sake of roots of unity.
_FIELDS: dict[int, list[tuple[int, int, list[list[int]] | None]]] = {
    LARGE: [(1073740201, 1, None), (1073741783, 1, None)],
    2: [(2, 19, [[19, 1], [5, 1], [2, 1], [1, 1], [0, 1]]), (2, 20, [[20, 1], [3, 1], [0, 1]])],
    3: [(3, 11, [[11, 1], [2, 2], [0, 1]]), (3, 12, [[12, 1], [5, 1], [1, 1], [0, 2]])],
}
_FAILURES_ALLOWED = 20


def fingerprint_fields(characteristic: int) -> Iterator[Field]:
    return (finite_field(*arguments) for arguments in _FIELDS.get(characteristic, _FIELDS[LARGE]))


def is_curve(model: Model | None) -> bool:
    """If not, the sums of two points lie in a small part of the group, and are not random."""
    return model is not None and len(model.coordinates) - len(model.equations) == 1


@dataclass(frozen=True)
class Sample:
    field: Field
    constants: Values
    core: native.NativeSample

    def value(self, constant: Expression) -> Element:
        return value_of(constant, self.field, self.constants)

    def residues(self, circuit: Circuit[Expression]) -> Circuit[int]:
        return circuit.mapped(lambda constant: int(self.value(constant)))


class Samples:
    """The walk runs in the `primary` samples, one for each choice of signs. Lifting may use others.

    There are none if no small field suits the formula.

    A coefficient such as 1 + b gives a sum other terms for each sign b, and the samples could not
    move in step. Then the signs are taken for free parameters and the inputs for free values, so
    that the walk looks for the same polynomials as the program's, whatever the signs are.
    """

    def __init__(self, problem: Problem, cost_model: CostModel, seed: int) -> None:
        self._problem, self._cost_model = problem, cost_model
        self._rng = Random(seed)
        values = max(sum(n.kind is not Kind.SUM for n in start.nodes) for start in problem.starts)
        self._lanes = min(native.MAX_LANES, (ceil(3 * values / native.BLOCK) + 1) * native.BLOCK)
        self.constants = problem.formula.constants
        self._free_signs: tuple[str, ...] = ()
        self._others: list[Sample] = []
        self.primary: list[Sample] = []
        for self._field in fingerprint_fields(problem.formula.characteristic):
            with suppress(NoInstance, ArithmeticError):
                if samplers := list(self._samplers()):
                    self._settle(samplers)
                    if not self._move_in_step():
                        self._free_signs = signs = self.constants.signs
                        names = self.constants.parameters + signs
                        self.constants = replace(self.constants, parameters=names, signs=())
                        self._settle(samplers[:1])
                    return

    def other(self, index: int) -> Sample:
        """A further sample, at fresh parameters. May raise NoInstance or ArithmeticError."""
        while len(self._others) <= index:
            twin = self.primary[len(self._others) % len(self.primary)]
            signs = {name: twin.constants[name] for name in self.constants.signs}
            sampler = self._sampler(signs)
            self._others.append(self._sample(sampler, self._values(sampler)))
        return self._others[index]

    def _sampler(self, fixed: Mapping[str, Element]) -> Sampler:
        return Sampler(self._problem.formula, self._rng, self._field, fixed)

    def _samplers(self) -> Iterator[Sampler]:
        names, one = self._problem.formula.constants.signs, self._field.one
        choices = product(dict.fromkeys([one, -one]), repeat=len(names))
        for signs in islice(choices, native.MAX_SAMPLES):
            with suppress(NoInstance):
                yield self._sampler(dict(zip(names, signs, strict=True)))

    def _move_in_step(self) -> bool:
        if len(self.primary) == 1:
            return True
        start = self._problem.starts[0]
        read = (
            native.replay(x.core, x.residues(start), frozenset(), [], False) for x in self.primary
        )
        return len({circuit and circuit.shape for circuit in read}) == 1

    def _values(self, sampler: Sampler) -> Values:
        return sampler.constants | {x: self._field.random(self._rng) for x in self._free_signs}

    def _settle(self, samplers: Sequence[Sampler]) -> None:
        constants, values = self.constants, list(map(self._values, samplers))
        used = (c for start in self._problem.starts for c in start.coefficients)
        extras = [c for c in dict.fromkeys(used) if set(names_in(c)).isdisjoint(constants.signs)]
        self.table = ConstantTable(constants, extras, self._field, values[0], self._free_signs)
        self._guesses = self.table.guesses()
        self.primary = list(map(self._sample, samplers, values))
        core, listed = self.primary[0].core, self.table.residues()
        core.listed, core.listed_count = native.words(listed), len(listed)
        if (model := self._cost_model).is_by_value:
            prices = self.table.prices(model.constant_prices(self._problem.formula.constants).of)
            ticks = (in_ticks(min(price, model["M"]), model) for price in (*prices, model["M"]))
            core.listed_prices = native.numbers(x // VALUE_TICKS for x in ticks)

    def _sample(self, sampler: Sampler, constants: Values) -> Sample:
        problem, field = self._problem, self._field
        free = constants if self._free_signs else None
        lanes = _Lanes(problem, sampler, self._rng, free).take(self._lanes)
        points, weights = zip(*problem.output_scaling(), strict=True)
        guesses = (int(value_of(guess, field, constants)) for guess in self._guesses)
        core = native.NativeSample(
            field=native.native_field(field),
            lanes=self._lanes,
            outputs=len(points),
            one=0,
            givens=native.words(int(x) for given in zip(*lanes, strict=True) for x in given),
            given_prices=native.numbers(map(self._price, range(len(problem.givens)))),
            points=native.numbers(points),
            weights=native.numbers(weights),
            guess_count=len(self._guesses),
            guesses=native.words(guesses),
        )
        return Sample(field, constants, core)

    def _price(self, index: int) -> int:
        given = self._problem.givens[index]
        if not isinstance(given, Opaque):
            return 0
        alone = Program(given.step.reads, (), (given.step,), ())
        cost = count(alone, self._problem.formula.characteristic)
        return in_ticks(self._cost_model.price(cost), self._cost_model)


class _Lanes:
    """The givens at random inputs. With `free` constants, the inputs meet no equation."""

    def __init__(
        self, problem: Problem, sampler: Sampler, rng: Random, free: Values | None
    ) -> None:
        self._free = free
        self._problem, self._sampler, self._rng = problem, sampler, rng
        self._field = sampler.field
        self._recent: list[Instance] = []
        self._may_add_points = is_curve(problem.formula.model) and not problem.formula.varying

    def take(self, count: int) -> list[list[Element]]:
        """The last lane is the first again, at another scale."""
        lanes: list[list[Element]] = []
        for _ in range(count + _FAILURES_ALLOWED):
            with suppress(ArithmeticError):
                values = self._inputs()
                lane = self._givens(values)
                if not lanes:
                    lanes.append(self._givens(self._rescaled(values)))
                lanes.append(lane)
            if len(lanes) == count:
                return [*lanes[1:], lanes[0]]
        raise ArithmeticError("the formula is undefined at most inputs")

    def _inputs(self) -> Values:
        if self._free is None:
            return self._instance().values
        names = self._problem.formula.program.inputs
        return self._free | {name: self._field.random(self._rng) for name in names}

    def _instance(self) -> Instance:
        """Adding the last two points is much quicker than solving the curve's equation."""
        instance = None
        if self._may_add_points and len(self._recent) == 2:
            first, second = (earlier.points for earlier in self._recent)
            defined = {given.left for given in self._problem.formula.givens}
            sums = {
                n: self._sampler.group.add(first[n], second[n]) for n in first if n not in defined
            }
            try:
                instance = self._sampler.instance(points={n: p for n, p in sums.items() if p})
            except NoInstance:
                self._may_add_points = False
        self._recent = [*self._recent[-1:], instance or self._sampler.instance()]
        return self._recent[-1]

    def _rescaled(self, values: Values) -> Values:
        values = dict(values)
        for scaling in input_scalings(self._problem.formula):
            factor = self._field.random(self._rng)
            for name, weight in scaling.items():
                values[name] *= factor**weight
        return values

    def _givens(self, values: Values) -> list[Element]:
        givens = self._problem.givens
        opaque = dict.fromkeys(given.program for given in givens if isinstance(given, Opaque))
        runs = {index: self._run(self._problem.programs[index], values) for index in opaque}
        if self._problem.window:
            values = runs.get(0) or self._run(self._problem.programs[0], values)
        return [
            runs[given.program][given.step.target]
            if isinstance(given, Opaque)
            else value_of(given, self._field, values)
            for given in givens
        ]

    def _run(self, program: Program, inputs: Values) -> Values:
        """Random inputs would tell lies about traces and selects, such as that a condition is
        never zero. So those take unrelated values, and nothing is assumed of them."""
        values, constants = dict(inputs), program.constant_names()
        hidden = {Op.SELECT, Op.TRACE, Op.HALF_TRACE, Op.THIRD_TRACE, Op.SQRT, Op.CBRT}
        hidden -= {ROOTS.get(self._field.p)}
        unrelated: dict[tuple[object, ...], Element] = {}
        for step in program.steps:
            operands = [values[x] if isinstance(x, str) else x for x in step.operands]
            if step.op in hidden and step.target not in constants:
                fresh = self._field.random(self._rng)
                values[step.target] = unrelated.setdefault((step.op, *operands), fresh)
            else:
                values[step.target] = apply(self._field, step.op, operands)
        return values
