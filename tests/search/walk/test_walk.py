"""The walk as its caller sees it. Every find that a test relies on goes to the prover."""

import os
from dataclasses import replace
from random import Random

import pytest

from opgen.algebra.instances import Sampler
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.program import evaluate
from opgen.library import library, parse
from opgen.search.walk import Budget, Technique, Unwalkable, walk
from opgen.verify import verify

EVERY = frozenset(Technique)
# Within the limits that docs/search-method.md states, every find from these is lost.
JACOBIAN_DOUBLING = """
use shortw
formula double on jacobian:
    claim P3 = 2*P1
    S = 4*X1*Y1^2
    M = 3*X1^2 + a*Z1^4
    X3 = M^2 - 2*S
    Y3 = M*(S - X3) - 8*Y1^4
    Z3 = 2*Y1*Z1
"""


def formula(text):
    return parse(text).formulas()[0]


def rivals(start, moves, weights="efd", **options):
    model = CostModel.parse(weights, start.characteristic)
    return list(walk(start, model, Budget(moves), **options))


def reach(start, price, moves=20_000, weights="efd", **options):
    """The first rival at that price or below, proved."""
    model = CostModel.parse(weights, start.characteristic)
    for rival in walk(start, model, Budget(moves), **options):
        if model.price(cost_of(rival)) <= price:
            assert verify(rival, cases=False).is_proved
            return rival
    raise AssertionError(f"nothing at {price} or below")


def test_reaches_the_record_for_jacobian_doubling():
    assert cost_of(reach(formula(JACOBIAN_DOUBLING), 7.4)).matches({"M": 1, "S": 8})


def test_prices_constants_and_additions():
    # Bernstein and Lange's 1M + 8S + 1D + 10A + 4K comes to 7.59.
    found = reach(formula(JACOBIAN_DOUBLING), 7.6, weights="small-constants")
    assert cost_of(found)["D"] == 1


def test_a_division_by_a_parameter_is_stated():
    start = formula(JACOBIAN_DOUBLING.replace("    S =", "    assume Z1 = 1\n    S ="))
    for rival in rivals(start, 3000):
        verdict = verify(rival, cases=False)
        assert verdict.is_proved
        zeros = {name for name in "ab" if not is_defined_without(rival, name)}
        assert zeros <= set(rival.constants.nonzero)


def is_defined_without(rival, name):
    sampler = Sampler(rival, Random(1))
    try:
        evaluate(
            rival.program, sampler.field, sampler.instance().values | {name: sampler.field.zero}
        )
    except ZeroDivisionError:
        return False
    return True


def test_declares_the_roots_that_it_needs_in_characteristic_two():
    start = formula("""
use binary
formula double on xz:
    claim P3 = 2*P1
    X3 = X1^4 + b*Z1^4
    Z3 = (X1*Z1)^2
""")
    found = reach(start, 1.6)
    assert set(found.constants.parameters) > set(start.constants.parameters)


def test_serves_both_signs_in_characteristic_three():
    start = library().formula("supersingular/projective/one-plus-mu-tau-textbook")
    assert "mu" in found_names(reach(start, 9.5))


def found_names(rival):
    return {name for step in rival.program.steps for name in step.reads}


def test_finds_karatsuba_in_a_tower():
    start = formula("""
use gf3-2
formula mul on gf3-2:
    claim C = A*B
    c0 = a0*b0 - a1*b1
    c1 = a0*b1 + a1*b0
""")
    assert cost_of(reach(start, 3))["M"] == 3


def test_works_around_an_inverse():
    start = formula("""
use shortw
formula scale on jacobian:
    claim P3 = P1
    claim Z3 = 1
    R = 1/Z1
    X3 = X1*R*R
    Y3 = Y1*R*R*R
    Z3 = 1
""")
    assert cost_of(reach(start, 103.8)).matches({"I": 1, "M": 3, "S": 1})


def test_keeps_a_select_whose_condition_is_seldom_zero():
    guarded = "Z3 = select(Y1, 0, 2*Y1*Z1)"
    found = reach(formula(JACOBIAN_DOUBLING.replace("Z3 = 2*Y1*Z1", guarded)), 7.4)
    assert "select" in {step.op.value for step in found.program.steps}


def test_without_rescaling_outputs_change_by_a_constant_alone():
    start = library().formula("edwards/projective/double-textbook")
    sampler = Sampler(start, Random(2))
    inputs = [sampler.instance().values for _ in range(3)]

    def ratios(rival):
        runs = [[evaluate(f.program, sampler.field, x) for f in (rival, start)] for x in inputs]
        return {new[name] / old[name] for new, old in runs for name in start.program.outputs}

    kept = rivals(start, 1000, techniques=EVERY - {Technique.RESCALING})
    assert {len(ratios(rival)) for rival in kept} == {1}
    assert len(ratios(reach(start, 6.2, moves=60_000))) > 1


def test_without_the_square_trade_the_record_is_out_of_reach():
    fewer = EVERY - {Technique.SQUARES, Technique.SPECULATION}
    found = rivals(formula(JACOBIAN_DOUBLING), 1000, techniques=fewer)
    assert min(cost_of(rival)["M"] for rival in found) > 1


def test_an_alternative_start_is_used():
    start = library().formula("edwards/projective/double-textbook")
    known = replace(start, program=library().formula("edwards/projective/double").program)
    reach(start, 6.2, moves=400, techniques=frozenset(), alternatives=[known])


def test_a_seed_gives_the_same_finds_on_any_number_of_cores(monkeypatch):
    runs = []
    for cores in 1, 4:
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        runs.append(rivals(formula(JACOBIAN_DOUBLING), 1200, seed=5))
    assert runs[0] == runs[1] != rivals(formula(JACOBIAN_DOUBLING), 1200, seed=6)


def test_keeps_to_its_budget_and_reports_progress():
    reports = []
    rivals(formula(JACOBIAN_DOUBLING), 1501, progress=reports.append)
    assert (reports[0].moves, reports[-1].moves) == (0, 1501)
    assert reports[0].cost > reports[-1].cost == 7.4
    assert rivals(formula(JACOBIAN_DOUBLING), 0) == []


def test_a_budget_in_seconds_ends_the_walk():
    reports = []
    budget = Budget(moves=10**9, seconds=0.5)
    list(walk(formula(JACOBIAN_DOUBLING), CostModel.parse(), budget, progress=reports.append))
    assert all(report.moves < 10**6 for report in reports)


def test_an_interrupt_yields_what_the_chains_hold():
    def interrupt(_):
        raise KeyboardInterrupt

    found = []
    with pytest.raises(KeyboardInterrupt):
        for rival in walk(formula(JACOBIAN_DOUBLING), CostModel.parse(), progress=interrupt):
            found.append(rival)
    assert found
    assert verify(found[0], cases=False).is_proved


def test_a_formula_that_is_too_large_is_refused():
    detour = "    T = X1\n" + "    T = T*T + Z1\n" * 70 + "    X3 = X3 + T*Y1 - Y1*T\n"
    with pytest.raises(Unwalkable, match="more than 64 inputs"):
        rivals(formula(JACOBIAN_DOUBLING + detour), 100)


def test_constants_in_three_of_five_parameters_are_lifted():
    assert cost_of(reach(library().formula("weierstrass/jacobian/add"), 16.8))["M"] == 12


def test_a_sign_may_change_a_sum_s_terms():
    schoolbook = formula("""
use gf3-3
formula mul on gf3-3:
    claim C = A*B
    d3, d4 = a1*b2 + a2*b1, a2*b2
    c0 = a0*b0 + b*d3
    c1 = a0*b1 + a1*b0 + d3 + (b - 1)*d4 + d4
    c2 = a0*b2 + a1*b1 + a2*b0 + d4 + (1 + b)*a0*b1 - a0*b1*(b + 1)
""")
    start = library().formula("gf3-3/mul")
    assert all(verify(found).is_proved for found in rivals(start, 300))
    assert cost_of(reach(schoolbook, 6))["M"] <= 6


@pytest.mark.full
@pytest.mark.parametrize("start", library().formulas(""), ids=lambda start: start.full_name)
def test_every_find_from_the_library_is_proved(start):
    # Where constants are free, those found in five parameters are seldom recovered.
    budget = (2000, "D=0.5") if start.full_name == "weierstrass/jacobian/double" else (400,)
    found = rivals(replace(start, properties=frozenset()), *budget)
    assert found
    for rival in found:
        assert verify(rival, cases=False).is_proved
