"""Whole kernels in assembly: their proofs, their bounds, and their meanings against the CPU."""

from dataclasses import replace
from itertools import product

import pytest

from opgen.algebra.fields import finite_field
from opgen.backends import print_c, print_rust
from opgen.backends.blocks import blocks_in
from opgen.kernels.prime.x86 import ADX
from opgen.kernels.proofs.prover import Prover
from opgen.kernels.proofs.verdicts import Verdict
from opgen.kernels.runtime import runtime_for
from opgen.low import link
from opgen.low.targets.blocks import Block
from tests.kernels.test_prime import P256, P384, PRIMES
from tests.low.harness import Compiled

full = pytest.mark.full
LAZY = [
    2**255 - 19,
    2**128 - 159,
    pytest.param(2**256 - 2**32 - 977, marks=full),
    pytest.param(2**127 - 1, marks=full),
    pytest.param(2**130 - 5, marks=full),
    pytest.param(2**521 - 1, marks=full),
    *(pytest.param(PRIMES[x], marks=full) for x in ("random-289", "montgomery-friendly", "p224")),
]


def kernels(p):
    return runtime_for(finite_field(p)).kernels(ADX)


def finding(F, role, search=1000):
    (contract,) = (x for x in F.contracts if x.role == role)
    return Prover(F, search=search).finding(contract, F.function(contract))


@pytest.mark.parametrize("p", [*LAZY, *(pytest.param(x, marks=full) for x in (P256, P384))])
def test_every_kernel_is_proved(p):
    found = Prover(kernels(p), search=1000).all_kernels()
    unproved = {x.name for x in found if x.verdict is not Verdict.PROVED}
    assert unproved <= {"fe_inverse", "inner_inverse"}


def test_a_bound_that_is_too_generous_is_refuted():
    F = kernels(2**255 - 19).inner.kernels
    wrong = replace(F, ELEMENT_FORM=F.LOOSE_FORM)
    assert finding(wrong, "add_loose", search=300_000).verdict is Verdict.REFUTED


def test_a_second_borrow_too_rare_for_tests_is_not_proved():
    F = kernels(2**255 - 19).inner.kernels
    wrong = replace(F, ELEMENT_FORM=F.LOOSE_FORM)
    assert finding(wrong, "sub_loose").verdict is not Verdict.PROVED


def test_an_inner_kernel_that_calls_the_wrong_public_one_is_refuted():
    F = kernels(2**127 - 1).inner.kernels
    assert finding(replace(F, is_zero=F.parity), "is_zero").verdict is Verdict.REFUTED


@pytest.mark.parametrize("toolchain", ["gcc", pytest.param("rust", marks=full)])
@pytest.mark.parametrize("p", LAZY)
def test_values_at_the_bounds_on_the_cpu(tmp_path, p, toolchain):
    F = kernels(p).inner.kernels
    tight, loose, length = F.ELEMENT_FORM.largest, F.LOOSE_FORM.largest, len(F.encode(0)[0])
    meanings = {
        "add": (tight, tight, lambda a, b: a + b),
        "sub": (tight, tight, lambda a, b: a - b),
        "add_loose": (tight, loose, lambda a, b: a + b),
        "sub_loose": (tight, loose, lambda a, b: a - b),
        "mul_loose": (loose, tight, lambda a, b: a * b * pow(F.ELEMENT_FORM.scale, -1, p)),
    }
    units = {ADX: link({name: getattr(F, name) for name in meanings})}
    with Compiled(units, ADX, toolchain, tmp_path) as program:
        for name, (given, bound, meaning) in meanings.items():
            for pair in product((0, 1, p - 1, p, given - 1, given), repeat=2):
                operands = (([x >> 64 * i & 2**64 - 1 for i in range(length)],) for x in pair)
                (words,) = program.call(name, *operands)
                result = sum(word << 64 * i for i, word in enumerate(words))
                assert result <= bound and (result - meaning(*pair)) % p == 0, (name, pair)


@pytest.mark.parametrize("language", ["c", "rust"])
def test_printed_blocks_read_back_as_they_were(language):
    F = kernels(2**521 - 1)
    unit = link({name: getattr(F, name) for name in ("mul", "halve", "select", "times_word")})
    printed = print_c({ADX: unit}, "x") if language == "c" else print_rust({ADX: unit})

    def facts(blocks):
        return {x.name: (x.steps, x.result, [p.type for p in x.parameters]) for x in blocks}

    blocks = [x for x in unit.uses if isinstance(x, Block)]
    assert len(blocks) == 4 and any(block.scratch for block in blocks)
    assert facts(blocks_in(printed.definitions, ADX.target.assembler, "x_")) == facts(blocks)
