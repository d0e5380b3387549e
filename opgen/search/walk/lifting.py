"""Lifts a find from residues to constants that hold on every curve.

Simple constants are read from the table. For the others, the find's moves are replayed on
further curves and the results interpolated. Either way it is a guess until the prover has spoken.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from random import Random

from opgen.algebra.instances import Instance, NoInstance, Sampler
from opgen.algebra.judge import judge
from opgen.ir.expression import Expression
from opgen.ir.formula import Formula
from opgen.search.terms import product, times
from opgen.search.walk import native
from opgen.search.walk.circuit import Circuit
from opgen.search.walk.constant_table import free_parameters
from opgen.search.walk.interpolation import interpolate
from opgen.search.walk.options import Technique
from opgen.search.walk.problem import Problem
from opgen.search.walk.samples import Sample, Samples
from opgen.search.walk.writer import formula_of

_SAMPLE_COUNTS = (3, 6, 10, 16, 24, 40, 64)
_SIGN_TRIALS = 6
_DIVERSIONS_ALLOWED = 2
_WORK_OF_A_SAMPLE = 200  # in moves

# A sample, and the find there.
Replay = tuple[Sample, Circuit[int]]


class Lifter:
    def __init__(
        self,
        problem: Problem,
        samples: Samples,
        techniques: frozenset[Technique],
        is_late: Callable[[], bool],
    ) -> None:
        self._problem, self._samples, self._techniques = problem, samples, techniques
        self._is_late = is_late
        self._rng = Random(0)
        constants = samples.constants
        self._signs = constants.signs
        self._names = [*free_parameters(constants), *constants.signs]
        self.work = 0  # spent on interpolation, in moves

    def lift(self, start: Circuit[Expression], find: native.Find) -> Circuit[Expression] | None:
        """The walk is drawn to accidents of its small field, so a large one checks the guess."""
        try:
            # A sum that is shared for one sign may not be for the other.
            for share in (True, False) if self._signs else (True,):
                circuit = self._guess(start, find, share)
                formula = circuit and formula_of(self._problem, circuit)
                if formula and all(judge(x) is None for x in self._instances(formula)):
                    return circuit
        except (NoInstance, ArithmeticError):
            pass
        return None

    def _instances(self, formula: Formula) -> Iterator[Instance]:
        """One, or a few if the walk took signs for parameters: it may have divided by 1 + b."""
        for _ in range(1 if self._signs == formula.constants.signs else _SIGN_TRIALS):
            yield Sampler(formula, self._rng).instance()

    def _guess(
        self, start: Circuit[Expression], find: native.Find, share: bool
    ) -> Circuit[Expression] | None:
        def replay_in(sample: Sample) -> list[Replay]:
            arguments = sample.residues(start), self._techniques, find.path, share
            circuit = native.replay(sample.core, *arguments)
            return [(sample, circuit)] if circuit else []

        first, *others = self._samples.primary
        replays = [(first, find.circuit)] if share else replay_in(first)
        replays += [replay for sample in others for replay in replay_in(sample)]
        shapes = [circuit.shape for _, circuit in replays]
        if shapes.count(shapes[0]) <= len(others):
            return None
        known = self._recognise(replays)
        tried = 0
        for wanted in _SAMPLE_COUNTS:
            while None in known.values() and len(replays) < wanted:
                if self._is_late() or tried > 2 * len(replays) + _DIVERSIONS_ALLOWED:
                    return None
                replays += [
                    s for s in replay_in(self._samples.other(tried)) if s[1].shape == shapes[0]
                ]
                self.work += _WORK_OF_A_SAMPLE + len(find.path) // 4
                tried += 1
            if lifted := self._interpolate(replays, known):
                return lifted
        return None

    def _recognise(self, replays: Sequence[Replay]) -> dict[int, Expression | None]:
        """For each coefficient, a plain constant times whichever signs make it fit every sample."""
        choices = range(len(self._signs) + 1)
        signs = [product(chosen) for n in choices for chosen in combinations(self._signs, n)]
        known: dict[int, Expression | None] = {}
        for place, residues in enumerate(_residues(replays)):
            plain = self._samples.table.meaning(residues[0])
            guesses = [] if plain is None else [times(sign, plain) for sign in signs]
            known[place] = next((x for x in guesses if _fits(x, replays, residues)), None)
        return known

    def _interpolate(
        self, replays: Sequence[Replay], known: dict[int, Expression | None]
    ) -> Circuit[Expression] | None:
        """Adds to `known`, and gives up at the first constant that needs more replays."""
        constants = []
        for place, residues in enumerate(_residues(replays)):
            constant = known[place]
            if constant is None or not _fits(constant, replays, residues):
                pairs = zip(replays, residues, strict=True)
                observations = [(sample.constants, sample.field(x)) for (sample, _), x in pairs]
                constant = known[place] = interpolate(self._names, observations)
            if constant is None:
                return None
            constants.append(constant)
        in_order = iter(constants)
        return replays[0][1].mapped(lambda _: next(in_order))


def _residues(replays: Sequence[Replay]) -> list[tuple[int, ...]]:
    """For each coefficient, its value in each sample."""
    return list(zip(*(circuit.coefficients for _, circuit in replays), strict=True))


def _fits(constant: Expression, replays: Sequence[Replay], residues: Sequence[int]) -> bool:
    return [int(sample.value(constant)) for sample, _ in replays] == list(residues)
