"""The kernels of GF(p) and GF(p^m) are proved, whatever the modulus looks like."""

import pytest

from opgen.algebra.fields import finite_field
from opgen.kernels.prime.aarch64 import UMULH
from opgen.kernels.proofs.prover import Prover
from opgen.kernels.runtime import FieldOptions, runtime_for
from opgen.library.curves import load_curve

FIELDS = {
    "Barrett": finite_field(65521),
    "the least prime": finite_field(5),
    "one word": finite_field(2**61 - 1),
    "Montgomery, with no cleared word": load_curve("p256").field,
    "a sum that wraps back": load_curve("p384").field,
    "words of 0 and 1": finite_field(2**128 + 2**64 + 2**32 + 1),
    "a quotient that is shifted twice": finite_field(2**152 + 2**104 - 2**64 - 2**32 + 1),
    "a top word of 1": finite_field(2**321 - 769),
    "folding": load_curve("secp256k1").field,
    "Tonelli and Shanks": load_curve("p224").field,
    "binomial": load_curve("oef7").field,
    "long coefficients": finite_field(2**127 - 1, 2, [[2, 1], [0, 1]]),
}


@pytest.mark.every(2)
@pytest.mark.parametrize("limb_bits", [64, 32])
@pytest.mark.parametrize("shape", FIELDS)
def test_all_but_division_steps_is_proved(shape, limb_bits):
    field = FIELDS[shape]
    runtime = runtime_for(field, FieldOptions(limb_bits))
    for path in runtime.paths:
        F = runtime.kernels(path)
        findings = list(Prover(F, search=0).all_kernels())
        assert {contract.name for contract in F.contracts} <= {x.name for x in findings}
        unproved = {x.name: x.verdict for x in findings if x.verdict != "proved"}
        tested = {"fe_inverse", *["fp_inverse"] * (field.m > 1)} if field.p >> limb_bits else ()
        assert unproved.pop("inner_inverse", "tested") == "tested"  # it calls `fe_inverse`
        assert unproved == dict.fromkeys(tested, "tested")


@pytest.mark.parametrize("p", [2**512 - 569, 2**1023 + 1155], ids=["once", "twice"])
def test_a_chain_that_is_cut_is_proved(p):
    F = runtime_for(finite_field(p)).kernels(UMULH)
    for contract in (x for x in F.contracts if x.role in ("add", "sub")):
        assert Prover(F, search=0).finding(contract, F.function(contract)).verdict == "proved"
