"""Evaluates code above the kernels with their contracts in their place."""

from collections.abc import Callable
from functools import partial
from typing import Any

from opgen.algebra.field import Element
from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.low import Failure, Struct
from opgen.low.domain import Domain, Failed, Stuck
from opgen.low.storage import to_stored
from opgen.low.tree import Function, Intrinsic

_IN_LANES = (Kind.LANES, Kind.UNREDUCED_LANES)


class ReferenceField(Domain):
    """A kernel gives an `Element` of the reference field, or a list with one for each lane.

    It takes those, and stored words too, such as a table's.
    """

    def __init__(self, F: Kernels) -> None:
        self.F = F
        self._decoded: dict[tuple[Kind, Any], list[Element]] = {}
        self._encoded: dict[int, tuple[Any, ...]] = {}

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        contract = self.F.contract_of(callee) if isinstance(callee, Function) else None
        return partial(self.apply, contract) if contract else None

    def apply(self, contract: Contract, *arguments: Any) -> Any:
        result = self.outcome(contract, *map(self.meaning, contract.operands, arguments))
        if len(contract.results) > 1:
            return tuple(map(self.value, contract.results, result))
        return self.value(contract.results[0], result)

    def outcome(self, contract: Contract, *operands: Any) -> Any:
        result = contract.meaning(self.F.field, *operands)
        if result is None and not contract.is_up_to_sign:
            raise Failed(Failure.NotCanonical)
        return self.F.field.zero if result is None else result

    def meaning(self, kind: Kind, value: Any) -> Any:
        """What a value of the evaluator stands for in a contract."""
        if kind is Kind.BYTES:
            return int.from_bytes(value)
        if type(value) is not tuple:
            return tuple(value) if kind in _IN_LANES else value
        if (kind, value) not in self._decoded:
            form = self.F.forms[kind]
            lanes = form.decode(self.F.field, to_stored(form.type, value))
            if lanes is None:
                raise Stuck(f"a stored `{form.type}` breaks its invariant")
            self._decoded[kind, value] = lanes
        lanes = self._decoded[kind, value]
        return tuple(lanes) if kind in _IN_LANES else lanes[0]

    def decompose(self, of: Struct, opaque: Any) -> tuple[Any, ...]:
        if of is not self.F.Element or not isinstance(opaque, Element):
            return super().decompose(of, opaque)
        if int(opaque) not in self._encoded:
            self._encoded[int(opaque)] = _tuples(self.F.encode(int(opaque)))
        return self._encoded[int(opaque)]

    def value(self, kind: Kind, meaning: Any) -> Any:
        """The converse of `meaning`."""
        if kind is Kind.BYTES:
            return tuple(meaning.to_bytes(self.F.BYTES))
        return list(meaning) if kind in _IN_LANES else meaning


def _tuples(data: Any) -> Any:
    return data if isinstance(data, int) else tuple(map(_tuples, data))
