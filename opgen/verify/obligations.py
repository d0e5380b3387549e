"""Settles statements about general points of a curve: by proof if it can, and else by trials.

Only a numeric counterexample refuses a definition, since a remainder that is not zero proves
nothing on a reducible variety.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from operator import not_
from random import Random
from typing import Any

from opgen.algebra.field import Element, Field
from opgen.algebra.instances import sample_fields
from opgen.algebra.solver import System, Unsolved, constants_system
from opgen.algebra.towers import TowerRing
from opgen.errors import InputError, Location
from opgen.ir.expression import Equation
from opgen.ir.model import Constants, Tower
from opgen.ir.operations import Ring
from opgen.verify.assumptions import Unmet, solve
from opgen.verify.polynomials import Polynomials, Undecided
from opgen.verify.proof import general_constants
from opgen.verify.symbols import Choices, NeedsDeeperRoots, Symbols

WORK_LIMIT = 10_000_000

_TRIALS = 40
_ATTEMPTS = 60
_MAX_ROOT_DEPTH = 3
_WORK_PER_CASE = 2_000


@dataclass(frozen=True)
class Family:
    """Points of curves, or a `tower`'s generators: `unknowns` that meet `equations`."""

    characteristic: int
    constants: Constants
    unknowns: tuple[str, ...]
    equations: tuple[Equation, ...]
    tower: Tower | None = None


@dataclass(frozen=True)
class Sample:
    """One member of a family with three independent points, in numbers or in symbols."""

    ring: Ring[Any]
    is_zero: Callable[[Any], bool]
    constants: Mapping[str, Any]
    points: Sequence[tuple[Any, ...]]


Statement = Callable[[Sample], bool]


@dataclass(frozen=True)
class Obligation:
    """A statement, and the error for a definition that breaks it."""

    holds: Statement
    cause: str
    remedy: str
    location: Location | None


@dataclass(frozen=True)
class Unproved:
    """Facts that held in trials, and facts that could not even be tried."""

    tested: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()

    def __add__(self, other: "Unproved") -> "Unproved":
        return Unproved(self.tested + other.tested, self.assumed + other.assumed)


def settle(
    fact: str,
    family: Family,
    obligations: Sequence[Obligation],
    proofs: Sequence[Statement] | None = None,
) -> Unproved:
    """Raises the error of the first obligation that fails.

    Each of `proofs` implies all the obligations. By default they are proved one by one.
    """
    if proofs is None:
        proofs = [lambda sample: all(obligation.holds(sample) for obligation in obligations)]
    samples = _random_samples(family)
    drawn = list(islice(samples, 2))
    _try(obligations, drawn)
    if any(_proves(proof, family) for proof in proofs):
        return Unproved()
    if passed := _try(obligations, [*drawn, *islice(samples, _TRIALS - len(drawn))]):
        return Unproved(tested=(f"{fact}, in {passed} random trials",))
    return Unproved(assumed=(f"{fact}, which could be neither proved nor tested",))


def _try(obligations: Sequence[Obligation], samples: Sequence[Sample]) -> int:
    """The fewest trials that any obligation passed."""
    counts = []
    for obligation in obligations:
        outcomes, undefined = [], 0
        for sample in samples:
            try:
                outcomes.append(obligation.holds(sample))
            except ArithmeticError as error:
                undefined += isinstance(error, ZeroDivisionError)
        if samples and undefined == len(samples):
            cause = f"{obligation.cause}: it divides by zero"
            raise InputError(cause, obligation.remedy, obligation.location)
        if not all(outcomes):
            raise InputError(obligation.cause, obligation.remedy, obligation.location)
        counts.append(len(outcomes))
    return min(counts)


def _random_samples(family: Family) -> Iterator[Sample]:
    """Each on a fresh curve, in the first field that has any."""
    rng, constants = Random(0), family.constants
    with_point = constants_system(constants + Constants(family.unknowns), family.equations)
    system = System(family.unknowns, family.equations)

    def draw(field: Field) -> Sample:
        found = with_point.solve(field, {}, rng, _ATTEMPTS)
        values: dict[str, Element] = {name: found[name] for name in constants.names}
        solutions = [found, *(system.solve(field, values, rng, _ATTEMPTS) for _ in range(2))]
        points = [tuple(solution[x] for x in family.unknowns) for solution in solutions]
        return Sample(field, not_, values, points)

    def extend(field: Field, tower: Tower) -> Sample:
        ring = TowerRing(tower, field, constants_system(constants).solve(field, {}, rng, _ATTEMPTS))
        generators = tuple(ring.names[name] for name in tower.generators)
        return Sample(ring, lambda x: not x.terms, ring.names, [generators])

    for field in sample_fields(family.characteristic):
        with suppress(Unsolved):
            while True:
                yield extend(field, family.tower) if family.tower else draw(field)


def _proves(statement: Statement, family: Family) -> bool:
    """In every case of the signs and assumptions, of which there must be one."""
    arithmetic = Polynomials(family.characteristic, WORK_LIMIT)
    for depth in range(_MAX_ROOT_DEPTH + 1):
        try:
            outcomes = [statement(x) for x in _general_samples(family, arithmetic, depth)]
        except NeedsDeeperRoots:
            continue
        except (Undecided, ArithmeticError):
            break
        return bool(outcomes) and all(outcomes)
    return False


def _general_samples(family: Family, arithmetic: Polynomials, depth: int) -> Iterator[Sample]:
    choices, names = Choices(), {name: name for name in family.unknowns}
    while True:
        arithmetic.spend(_WORK_PER_CASE)
        ring = Symbols(arithmetic, choices, depth)
        with suppress(Unmet):
            constants = general_constants(ring, family.constants)
            solutions = [solve(ring, constants, names, family.equations) for _ in range(3)]
            points = [tuple(solution[x] for x in names) for solution in solutions]
            yield Sample(ring, ring.field.is_zero, constants, points)
        if not choices.advance():
            return
