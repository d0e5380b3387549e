"""Proves that an inner kernel only converts its operands, and calls the public one of its role."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.low.domain import Domain, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.tree import Function, Intrinsic

DELEGATED = ("inverse", "is_zero", "parity", "from_bytes", "to_bytes")  # they need canonical words


@dataclass(frozen=True)
class _Call:
    role: str
    operands: tuple[Any, ...] = ()


class _Calls(Domain):
    def __init__(self, F: Kernels) -> None:
        self._F = F

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        assert self._F.public
        if not isinstance(callee, Function):
            raise Stuck("it computes on words")
        own = self._F.contract_of(callee)
        converts = own and Kind.PUBLIC in (*own.operands, *own.results)
        if not (contract := own if converts else self._F.public.contract_of(callee)):
            raise Stuck("it calls what is neither a conversion nor a public kernel")
        return lambda *operands: _Call(contract.role, operands)


def prove_delegation(F: Kernels, contract: Contract, function: Function) -> None:
    def converted(role: str, kind: Kind, value: _Call) -> _Call:
        return _Call(role, (value,)) if kind is Kind.ELEMENT else value

    operands = [_Call(f"operand {i}") for i in range(len(contract.operands))]
    passed = (converted("to_public", *x) for x in zip(contract.operands, operands, strict=True))
    expected = converted("from_public", contract.results[0], _Call(contract.role, tuple(passed)))
    if Evaluator(_Calls(F)).body(function)(*operands) != expected:
        raise Stuck("it is not the public kernel between conversions")
