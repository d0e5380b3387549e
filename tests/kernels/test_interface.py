"""The kernels' interface is checked when it is built."""

from dataclasses import replace

import pytest

from opgen.algebra.fields import finite_field
from opgen.errors import InputError
from opgen.kernels.contracts import CONTRACTS
from opgen.kernels.interface import Kernels
from opgen.kernels.runtime import runtime_for
from opgen.low import PORTABLE, Module


@pytest.fixture(scope="module")
def F():
    return runtime_for(finite_field(2**127 - 1)).kernels(PORTABLE)


def test_a_missing_kernel_is_named(F):
    names = {name: value for name, value in vars(F).items() if name != "trace"}
    with pytest.raises(InputError, match="lack `trace`"):
        Kernels.of(Module([], names))


@pytest.mark.parametrize(("role", "other"), [("add", "neg"), ("parity", "neg"), ("mul", "equal")])
def test_a_kernel_with_another_signature_is_refused_at_its_line(F, role, other):
    with pytest.raises(InputError, match=f"the kernel `{role}` must be") as raised:
        replace(F, **{role: getattr(F, other)})
    assert raised.value.location.text.startswith(f"def {other}(")


def test_unreduced_products_come_whole(F):
    with pytest.raises(InputError, match="only a part"):
        replace(F, reduce=None)


def test_kernels_are_found_by_role(F):
    (mul,) = (contract for contract in CONTRACTS if contract.role == "mul")
    assert F.function(mul) is F.mul.specialise().function
    assert F.contract_of(F.function(mul)) is mul
    assert "cbrt" not in {contract.role for contract in F.contracts}
