"""Tells values apart by what they come to on a few random curves and points."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice, product
from random import Random
from typing import Self

from opgen.algebra.field import Element
from opgen.algebra.instances import NoInstance, Sampler, default_field
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE
from opgen.ir.operations import Op, apply
from opgen.ir.program import Program

Fingerprint = tuple[Element, ...]

_MAX_SIGN_CHOICES = 8
# Roots may not exist, and traces and selects agree too often by chance.
_OPAQUE = frozenset({Op.TRACE, Op.HALF_TRACE, Op.THIRD_TRACE, Op.SELECT})
_OPAQUE_IF_LARGE = frozenset({Op.SQRT, Op.CBRT, Op.FROBENIUS})


def scaled(fingerprint: Fingerprint, factor: int) -> Fingerprint:
    return tuple(x * factor for x in fingerprint)


def multiplied(left: Fingerprint, right: Fingerprint) -> Fingerprint:
    return tuple(x * y for x, y in zip(left, right, strict=True))


class Fingerprinter:
    """Equal fingerprints mean, all but surely, values equal under the formula's assumptions."""

    def __init__(self, formula: Formula, one_curve: bool = False) -> None:
        self._curves = 1 if one_curve else _MAX_SIGN_CHOICES
        self.characteristic = formula.characteristic
        self._formula = formula
        self._rng = Random(0)
        self._opaque = _OPAQUE | _OPAQUE_IF_LARGE if self.characteristic == LARGE else _OPAQUE
        self._results: dict[tuple[Op, tuple[Element | int, ...]], Element] = {}

    @classmethod
    def for_both(cls, formula: Formula, candidate: Formula, one_curve: bool = False) -> Self:
        """For two programs for one claim, each of which may have constants of its own."""
        own = candidate.own_constants + formula.own_constants
        return cls(replace(formula, own_constants=own), one_curve)

    def of(self, program: Program) -> dict[str, Fingerprint]:
        """Of every value of an elementary program on the formula's inputs."""
        runs = [self._run(program, sample) for sample in self._samples]
        return {name: tuple(run[name] for run in runs) for name in runs[0]}

    @cached_property
    def _samples(self) -> list[dict[str, Element]]:
        """One for each choice of signs, and at least two."""
        formula = self._formula
        signs = formula.constants.signs
        choices = islice(product((1, -1), repeat=len(signs)), _MAX_SIGN_CHOICES)
        fixed = [dict(zip(signs, choice, strict=True)) for choice in choices]
        fixed = fixed if signs else fixed * 2
        samplers = list(islice(filter(None, map(self._sampler, fixed)), self._curves))
        samples = []
        with suppress(NoInstance):
            samples = [x.instance().values for x in samplers * (1 if samplers[1:] else 2)]
        if samples:
            return samples
        # Without a curve to sample, only identities that hold everywhere are seen.
        field = default_field(self.characteristic)
        names = (*formula.program.inputs, *formula.constants.names)
        return [{name: field.random(self._rng) for name in names}]

    def _sampler(self, signs: dict[str, int]) -> Sampler | None:
        try:
            field = Sampler(self._formula, self._rng).field if signs else None
            fixed = {name: field.integer(sign) for name, sign in signs.items()} if field else {}
            return Sampler(self._formula, self._rng, field, fixed)
        except NoInstance:
            return None

    def _run(self, program: Program, sample: dict[str, Element]) -> dict[str, Element]:
        values = dict(sample)
        field = next(iter(values.values())).field
        for step in program.steps:
            x: Sequence[Element | int]
            x = [values[name] if isinstance(name, str) else name for name in step.operands]
            key = (step.op, tuple(x))
            if key not in self._results:
                try:
                    is_opaque = step.op in self._opaque
                    result = field.random(self._rng) if is_opaque else apply(field, step.op, x)
                except ArithmeticError:
                    result = field.random(self._rng)
                self._results[key] = result
            values[step.target] = self._results[key]
        return values
