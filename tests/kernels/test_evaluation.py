"""The evaluator gives the very words that compiled code gives, for every kernel on every path."""

from random import Random

import pytest

from opgen.algebra.fields import finite_field
from opgen.check.toolchains import missing_features
from opgen.kernels.contracts import Kind
from opgen.kernels.runtime import FieldOptions, runtime_for
from opgen.low import link
from opgen.low.evaluator import Evaluator
from opgen.low.storage import from_stored
from tests.low.harness import Compiled
from tests.low.test_evaluator import outcome

FULL = pytest.mark.full
FIELDS = [
    (2**127 - 1, 1, None, 64),
    (65521, 3, [[3, 1], [0, 65519]], 64),
    (2, 113, [[113, 1], [9, 1], [0, 1]], 64),
    (3, 17, [[17, 1], [1, 2], [0, 1]], 64),
    pytest.param(2**256 - 2**224 + 2**192 + 2**96 - 1, 1, None, 64, marks=FULL),
    pytest.param(2**192 - 2**64 - 1, 1, None, 32, marks=FULL),
    pytest.param(2**521 - 1, 1, None, 64, marks=FULL),
    pytest.param(2**127 - 1, 2, [[2, 1], [0, 1]], 64, marks=FULL),
    pytest.param(2, 163, [[163, 1], [7, 1], [6, 1], [3, 1], [0, 1]], 64, marks=FULL),
    pytest.param(2, 233, [[233, 1], [74, 1], [0, 1]], 32, marks=FULL),
    pytest.param(3, 97, [[97, 1], [12, 1], [0, 2]], 64, marks=FULL),
    pytest.param(3, 193, [[193, 1], [12, 1], [0, 2]], 32, marks=FULL),
]


def drawn(F, kind, rng):
    if F.choices(kind):
        return rng.choice(F.choices(kind))
    if kind is Kind.WORD:
        return rng.getrandbits(32)
    if kind is Kind.BYTES:
        return tuple(rng.randrange(rng.choice((F.field.size, 256**F.BYTES))).to_bytes(F.BYTES))
    return from_stored(F.type_of(kind), F.forms[kind].sample(rng))


@pytest.mark.parametrize(("p", "m", "modulus", "limb_bits"), FIELDS)
def test_every_kernel_agrees_with_compiled_code(p, m, modulus, limb_bits, require, tmp_path):
    require("gcc")
    runtime, rng = runtime_for(finite_field(p, m, modulus), FieldOptions(limb_bits)), Random(0)
    for path in (path for path in runtime.paths if not missing_features(path)):
        F, evaluator = runtime.kernels(path), Evaluator()
        headers = ["immintrin.h"] if path.features else []  # vectors are in the interface here
        unit = link({contract.name: F.function(contract) for contract in F.contracts})
        with Compiled(
            {path: unit}, path, "gcc", tmp_path, flags=["-O0", *(f"-include{x}" for x in headers)]
        ) as program:
            for contract in 3 * F.contracts:
                arguments = [drawn(F, kind, rng) for kind in contract.operands]
                compiled = outcome(program.call, contract.name, *arguments)
                assert outcome(evaluator.call, F.function(contract), *arguments) == compiled, (
                    contract
                )
