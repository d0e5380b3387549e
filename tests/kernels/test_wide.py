"""GF(p) in eight lanes: its kernels are proved on any prime, and a fault in them is found."""

from dataclasses import replace
from random import Random

import pytest
from sympy import prevprime

from opgen.algebra.fields import finite_field
from opgen.kernels import wide
from opgen.kernels.proofs.verdicts import Verdict
from opgen.kernels.proofs.wide import findings
from opgen.kernels.runtime import runtime_for
from opgen.kernels.wide import Wide, in_each_lane, suits_lanes
from opgen.kernels.wide.shifts import NOTHING, shifts_for
from opgen.kernels.wide.sums import HEAVIEST, Sum, Term, recipe_for
from opgen.low import define
from opgen.low.evaluator import Evaluator
from opgen.low.timing import estimate

P256, P25519 = 2**256 - 2**224 + 2**192 + 2**96 - 1, 2**255 - 19


def wide_for(p, lanes=8):
    runtime = runtime_for(finite_field(p))
    return Wide(next(filter(suits_lanes, map(runtime.kernels, runtime.paths))), lanes)


def any_sums(W, rng):
    """With heavy multiples, constants and idle lanes, from every type into every other."""

    def lane():
        heaviest = rng.choice([1, 3, HEAVIEST // 3])
        terms = (
            Term(i % 2, rng.randrange(W.count), rng.randint(-heaviest, heaviest) or 1)
            for i in range(3)
        )
        return tuple(terms) if rng.random() < 0.9 else None

    for to in (W.Element, W.Factor, W.Loose):
        constants = tuple(rng.choice([0, rng.randrange(W.layout.p)]) for _ in range(W.count))
        wanted = Sum(tuple(lane() for _ in range(W.count)), constants)
        sources = dict(zip("ab", rng.choices(W.summands, k=2), strict=True))
        assert define("f", sources, lambda *x, wanted=wanted, to=to: W.sum(wanted, x, to)).function


@pytest.mark.parametrize(
    "p",
    [
        2**127 - 1,
        prevprime(3 << 101),
        2**192 - 2**64 - 1,
        2**224 - 2**96 + 1,
        *(
            pytest.param(p, marks=pytest.mark.full)
            for p in (
                *(P256, P25519, 2**521 - 1, 2**256 - 2**32 - 977, 2**448 - 2**224 - 1),
                *(
                    prevprime(Random(bits).getrandbits(bits) | 1 << bits - 1)
                    for bits in (102, 105, 154, 155, 157, 258)
                ),
            )
        ),
    ],
    ids=lambda p: f"{p.bit_length()} bits",
)
@pytest.mark.parametrize("lanes", [4, 8])
def test_every_kernel_is_proved(p, lanes):
    W = wide_for(p, lanes)
    any_sums(W, Random(p))
    found = list(findings(W, W.samples()))
    assert len(found) > 12 and [x for x in found if x.verdict is not Verdict.PROVED] == []


@pytest.mark.parametrize(
    ("p", "right", "wrong", "name"),
    [
        (2**127 - 1, "if i < N - 1:", "if 0 < i < N - 1:", "wide_mul"),
        (prevprime(3 << 101), "low[N] = low[N] + carry", "pass", "wide_mul"),
        (2**127 - 1, "x & low_bits for", "x for", "wide_sum"),
        (2**130 - 1083, "x + vector([1 << bits])", "x", "wide_sum"),
        (2**127 - 1, "limbs[i * LANES + lane] =", "limbs[i * LANES + (lane ^ 1)] =", "wide_gather"),
    ],
)
def test_a_fault_is_refuted(p, right, wrong, name, tmp_path, monkeypatch):
    assert any(right in file.read_text() for file in wide.SOURCES)
    for file in wide.SOURCES:
        (tmp_path / file.name).write_text(file.read_text().replace(right, wrong))
    monkeypatch.setattr(wide, "SOURCES", [tmp_path / file.name for file in wide.SOURCES])
    W = wide_for(p)
    kernels = (function for function in W.samples() if function.name == name)
    assert any(x.verdict is Verdict.REFUTED for x in findings(W, kernels))


def test_a_bound_that_is_too_low_is_not_proved():
    W = wide_for(2**127 - 1)
    first, *others = W.bounds[W.module.Product]
    W.bounds[W.module.Product] = (replace(first, most=2**52), *others)
    (found,) = findings(W, [W.module.mul.specialise().function])
    assert found.verdict is Verdict.REFUTED and "bounds" in found.reason


def test_a_sum_is_reduced_only_where_its_bounds_demand_it():
    def shifts(p):
        W = wide_for(p)
        sources = dict.fromkeys("ab", W.module.Product)
        total = define("f", sources, lambda *x: W.sum(in_each_lane(8, 9, -6), x, W.Factor))
        return estimate(total.function).instructions["_mm512_srai_epi64"] - (W.layout.length - 1)

    assert (shifts(prevprime(3 << 120)), shifts(P256)) == (0, 1)


@pytest.mark.parametrize("bits", range(104, 156, 7))
def test_every_form_can_be_made_tight_however_full_the_top_limb_is(bits):
    W = wide_for(prevprime(3 << bits))
    for of in W.summands:
        assert define("f", {"a": of}, W.tight).function.results == (W.Element,)


def test_plain_terms_share_a_layer_so_that_only_one_layer_is_scaled():
    layout = wide_for(P256, 4).layout
    lanes = tuple((Term(0, 0, 1), Term(0, lane, 3)) for lane in (1, 1, 2, 3))
    recipe = recipe_for(layout, Sum(lanes, (0,) * 4), [layout.tight], layout.factor)
    assert [layer.multiples for layer in recipe.layers] == [(1, 1, 1, 1), (3, 3, 3, 3)]


def test_shifts_give_each_lane_its_multiple():
    rng, found = Random(0), 0
    for _ in range(300):
        most = rng.choice([1, 4, 12, 40])
        multiples = tuple(rng.randint(-most, most) for _ in range(4))
        shifts = shifts_for(multiples)
        found += bool(shifts)
        for lane, k in enumerate(multiples if shifts else ()):
            terms = [
                (sign, counts[lane] if counts else 0 if k else NOTHING)
                for sign, counts in shifts.terms
            ]
            total = sum(sign << count for sign, count in terms if count != NOTHING)
            assert (-total if shifts.negated >> lane & 1 else total) == k
    assert found > 200


@pytest.mark.parametrize("p", [P256, P25519, 2**521 - 1, prevprime(3 << 103)])
def test_every_tight_multiple_of_p_may_be_zero_and_its_neighbours_are_not(p):
    W = wide_for(p)
    test = W.module.may_be_zero.specialise(2).function

    def may_be_zero(n):
        limbs = tuple((0, 0, digit, 0, 0, 0, 0, 0) for digit in W.layout.digits(n))
        return Evaluator().call(test, (limbs,))

    largest = sum(x.most << 52 * i for i, x in enumerate(W.layout.tight)) // p
    assert [may_be_zero(j * p) for j in (0, 1, largest)] == [1, 1, 1]
    assert [may_be_zero(j * p + 2**40 + 3) for j in (0, 1)] == [0, 0]
