"""The domain of integers proves what is true of any style of kernel, and nothing that is false."""

from itertools import product
from pathlib import Path
from random import Random

import pytest

from opgen.low import add_carry, define, i8, let, load, mul_add, sub_borrow, u8, u16, u32
from opgen.low.domain import Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.integers import Integers
from opgen.low.proofs.linear import from_digits


def style(name, p):
    return getattr(load(Path(__file__).with_name("styles.low"), p=p), name).specialise().function


def test_products_of_halves_add_up():
    domain = Integers()
    a, b = domain.unknown(0, 2**32 - 1), domain.unknown(0, 2**32 - 1)
    words = domain.evaluator.call(style("by_halves", 3), a, b)
    error = from_digits([domain.value(x, u32) for x in words], 32) - domain.product(a, b)
    assert domain.facts.bounds(error) == (0, 0)


def prove_montgomery(name, p, bits, length, largest, claimed):
    domain, function = Integers(), style(name, p)
    of = function.results[0].element
    for _ in domain.cases():
        limbs = [min(2**bits - 1, largest >> bits * i) for i in range(length)]
        a, b = (tuple(domain.unknown(0, most) for most in limbs) for _ in range(2))
        exact = domain.product(from_digits(a, bits), from_digits(b, bits))
        domain.facts.assume_within(exact, 0, largest**2)
        words = [domain.value(x, of) for x in domain.evaluator.call(function, a, b)]
        for word in words:
            domain.require_within(word, 0, 2**bits - 1, "limb")
        result = from_digits(words, bits)
        domain.require_multiple(result * 2 ** (bits * length) - exact, p, "congruence")
        domain.require_within(result, 0, claimed, "range")


@pytest.mark.parametrize(
    ("name", "p", "bits", "length", "multiple"),
    [("with_separate_halves", 2**64 - 59, 64, 1, 1), ("with_52_bit_limbs", 2**150 - 3, 52, 3, 2)],
)
def test_the_kernels_of_other_machines_are_proved(name, p, bits, length, multiple):
    prove_montgomery(name, p, bits, length, multiple * p - 1, multiple * p - 1)
    with pytest.raises(Stuck, match="range"):
        prove_montgomery(name, p, bits, length, multiple * p - 1, p - 2)


def random_step(rng, a, b, c):
    n, wide, carry = (
        rng.choice((1, 3, 15, 128, 240, 255, rng.randrange(256))),
        u32(a) << 24,
        u32(c & 1),
    )
    # Only the chosen one is kept: the others are dead code.
    return rng.choice(
        [
            *(a + b, a - b, a * b, a * n + b, a & b, a | b, a ^ b, -a, ~a, a & n, a | n, a ^ n),
            *(-(a & 1) & b, a << n % 8, a >> n % 8, a << 4 | b >> 4, u8(i8(a) >> n % 8)),
            *(u8(u16(i8(a)) * u16(b) >> 8), u8(a < b), u8(a != n), u8(i8(a) >= i8(b))),
            u8(add_carry(wide, u32(b) << 24, carry)[1]),
            u8(sub_borrow(u32(a), u32(b), carry)[n % 2]),
            u8(mul_add(wide, u32(b), wide, u32(c))[1]),
        ]
    )


def random_program(seed):
    def body(*values):
        rng, values = Random(seed), list(values)
        for _ in range(rng.randint(2, 7)):
            values.append(let("", random_step(rng, *rng.choices(values[-4:], k=3))))
        return values[-1], values[-2]

    return define("drawn", {"x": u8, "y": u8}, body).function


@pytest.mark.parametrize("count", [200, pytest.param(10000, marks=pytest.mark.full)])
def test_bounds_hold_for_every_input_of_random_programs(count):
    exact_bounds = 0
    for seed in range(count):
        rng, function, domain = Random(seed), random_program(seed), Integers()
        starts = [rng.choice((0, 124, 250, rng.randrange(250))) for _ in range(2)]
        ranges = [range(start, start + rng.randint(2, 6)) for start in starts]
        weights = [rng.choice((0, 1, -1, 2, 256)) for _ in range(4)]
        bounds = []
        try:
            for _ in domain.cases():
                operands = [domain.unknown(each[0], each[-1]) for each in ranges]
                results = [domain.value(x, u8) for x in domain.evaluator.call(function, *operands)]
                form = sum(x * w for x, w in zip(operands + results, weights, strict=True))
                bounds.append(domain.facts.bounds(form))
        except Stuck:
            continue
        evaluator, seen = Evaluator(), set()
        for operands in product(*ranges):
            words = (*operands, *evaluator.call(function, *operands))
            seen.add(total := sum(x * w for x, w in zip(words, weights, strict=True)))
            assert any(least <= total <= most for least, most in bounds), (seed, operands)
        exact_bounds += (min(bounds)[0], max(most for _, most in bounds)) == (min(seen), max(seen))
    assert exact_bounds > count // 3
