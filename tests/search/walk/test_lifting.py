"""Recovering constants from their residues."""

from ctypes import c_int
from fractions import Fraction
from random import Random

import pytest

from opgen.ir.cost import CostModel
from opgen.ir.expression import value_of
from opgen.library import library
from opgen.search.walk import Technique, native
from opgen.search.walk.interpolation import interpolate, small_fraction
from opgen.search.walk.lifting import Lifter
from opgen.search.walk.problem import Problem
from opgen.search.walk.samples import Samples, fingerprint_fields
from opgen.search.walk.schedule import exploring, gate_prices
from opgen.search.walk.writer import formula_of
from opgen.verify import verify


def samples(characteristic, function, count):
    field, rng = next(fingerprint_fields(characteristic)), Random(count)
    curves = [{"a": field.random(rng), "b": field.random(rng)} for _ in range(count)]
    return [(curve, function(**curve)) for curve in curves]


@pytest.mark.parametrize(
    ("characteristic", "function"),
    [
        (0, lambda a, b: a * 0 - a.field.integer(1024) / 729),
        (0, lambda a, b: -5 * 2**40 * a**4 / 3**11),
        (0, lambda a, b: -(4 * a**3 + 27 * b**2) / (16 * a)),
        (0, lambda a, b: (a - 2 * b) / (a * b + 1)),
        (2, lambda a, b: a.field.frobenius(b / a + 1, -2)),
        (3, lambda a, b: -a.field.cbrt(a * a - b)),
    ],
)
def test_interpolation_recovers_a_function(characteristic, function):
    found = interpolate("ab", samples(characteristic, function, 22))
    for curve, value in samples(characteristic, function, 3):
        assert value_of(found, value.field, curve) == value


@pytest.mark.parametrize("characteristic", [0, 2, 3])
def test_interpolation_makes_nothing_of_noise(characteristic):
    rng = Random(7)
    assert interpolate("ab", samples(characteristic, lambda a, b: a.field.random(rng), 14)) is None


def test_small_fractions_come_back():
    field, rng = next(fingerprint_fields(0)), Random(3)
    for _ in range(200):
        number = Fraction(rng.randint(-300, 300), rng.randint(1, 300))
        assert small_fraction(field.integer(number.numerator) / number.denominator) == number


def test_replay_lifts_what_the_vocabulary_does_not_know(monkeypatch):
    problem, model = Problem(library().formula("shortw/jacobian/double")), CostModel.parse("efd")
    samples, techniques = Samples(problem, model, seed=0), frozenset(Technique)
    (sample,), (start,) = samples.primary, problem.starts
    stages = [exploring(gate_prices(model), 300)]
    _, finds = native.anneal(
        [(sample.core, sample.residues(start))], stages, techniques, 1, c_int(0)
    )
    find = max(finds, key=lambda find: len(find.path))
    assert find.path
    monkeypatch.setattr(samples.table, "meaning", lambda _: None)
    lifted = Lifter(problem, samples, techniques, is_late=lambda: False).lift(start, find)
    assert verify(formula_of(problem, lifted), cases=False).is_proved
