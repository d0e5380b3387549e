from random import Random

import pytest

from opgen.algebra.fields import finite_field
from opgen.codegen.algorithms.recoding import patterns, tau_digits
from opgen.codegen.algorithms.recoding.chains import Chains
from opgen.codegen.algorithms.recoding.frobenius import TAU, FrobeniusRing, frobenius_ring
from opgen.codegen.algorithms.recoding.integers import integers
from opgen.codegen.algorithms.recoding.normal_basis import normal_basis
from opgen.library.curves import load_curve
from opgen.low import PORTABLE, link
from tests.low.harness import Compiled

BITS = 160
Z = integers(BITS)
SCALARS = [*range(60), 1739, 2**BITS - 1, *(Random(i).getrandbits(BITS) for i in range(60))]


def compiled(recoders, folder):
    exports = {f"recode{i}_vartime": r.recode_vartime for i, r in enumerate(recoders)}
    return Compiled({PORTABLE: link(exports)}, PORTABLE, "sanitizers", folder)


def test_chains_sum_to_the_scalar_and_never_rise(tmp_path):
    plans = [Chains(1 << BITS, triplings) for triplings in (0, 45, 101)]
    with compiled([plan.recoder(Z) for plan in plans], tmp_path) as program:
        for i, plan in enumerate(plans):
            lengths = []
            for k in SCALARS:
                terms, length = program.call(f"recode{i}_vartime", Z.encode(k))
                assert sum(sign * 2**a * 3**b for sign, a, b in terms[:length]) == k
                for exponents in list(zip(*terms, strict=True))[1:]:
                    assert list(exponents) == sorted(exponents, reverse=True)
                lengths.append(length)
            assert sum(lengths) == pytest.approx(sum(len(plan.runs(k)) for k in SCALARS), rel=0.03)


@pytest.mark.parametrize(("name", "trace"), [("oef7", 38703), ("oef13", 176), ("k233", -1)])
def test_the_trace_over_the_prime_field_is_found(name, trace):
    assert frobenius_ring(load_curve(name)).trace == trace


def digit_sets(ring):
    yield from (tau_digits.minimal_digits(ring, w)[0] for w in range(2, {2: 9, 3: 7}[ring.p]))
    if ring.p == 3:
        generators = (tau_digits.MINUS_TWO, tau_digits.one_plus_mu_tau(ring))
        yield tau_digits.smart_digits(ring)
        yield from (tau_digits.factored_digits(ring, w, *generators) for w in (3, 4, 7))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("p", "m", "trace"), [(2, 157, 1), (3, 97, 3)])
def test_expansions_are_congruent_to_the_scalar_and_sparse(p, m, trace, sign, tmp_path):
    ring = FrobeniusRing(p, m, sign * trace)
    sets = list(digit_sets(ring))
    with compiled([digits.recoder(Z) for digits in sets], tmp_path) as program:
        for i, digits in enumerate(sets):
            values, weights = [(0, 0), *(digit.value for digit in digits.digits)], []
            for k in SCALARS:
                rows, length = program.call(f"recode{i}_vartime", Z.encode(k))
                u, v = 0, 0
                for row in reversed(rows[:length]):
                    u, v = map(sum, zip(ring.multiply((u, v), TAU), values[row], strict=True))
                multiple = ring.multiply((u - k, v), ring.conjugate(ring.delta))
                assert [x % ring.norm(ring.delta) for x in multiple] == [0, 0]
                weights.append(sum(map(bool, rows)))
            assert -1 < sum(weights[-60:]) / 60 - digits.weight < 2.5


def test_patterns_are_those_of_the_paper():
    assert list(patterns.all_patterns(7)) == [1, 3, 5, 7, 9, 11, 13, 19, 21]
    assert [len(list(patterns.all_patterns(m))) - 1 for m in (3, 5, 11, 13)] == [0, 2, 92, 314]
    assert round(patterns.mean_matches(patterns.first_patterns(13, 7), 13), 2) == 2.45
    assert patterns.mean_matches(patterns.first_patterns(7, 8), 7) == 1 - 2 / 2**7


def test_normal_coordinates_give_back_the_powers_of_t():
    field = finite_field(3, 17)
    basis, coordinates = normal_basis(field)
    for i, row in enumerate(coordinates):
        terms = (x * c for x, c in zip(basis, row.coefficients, strict=True))
        assert sum(terms, field.zero) == field(3**i)
