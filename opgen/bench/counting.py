"""Counts a function's calls of the field's kernels, by evaluating it with reference arithmetic.

A product by a constant counts as what it is made of: as M, or as a few A.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from opgen.codegen.request import Output
from opgen.ir.cost import KINDS
from opgen.kernels.interface import Kernels
from opgen.kernels.reference import ReferenceField
from opgen.low import PORTABLE
from opgen.low.evaluator import Evaluator
from opgen.low.tree import Function, Intrinsic

_ROLES = {
    "I": "inverse",
    "M": "mul mul_unreduced",
    "S": "square square_unreduced",
    "C": "cube",
    "R": "sqrt cbrt",
    "H": "half_trace half_trace_vartime third_trace",
    "T": "trace",
    "A": "add sub select add_unreduced sub_unreduced",
    "N": "neg",
    "K": "halve",
}
_KIND_OF = {role: kind for kind, roles in _ROLES.items() for role in roles.split()}
_BY_CONSTANT = re.compile(r"fe_(scale|conjugate_\d+)")  # helpers of GF(p^m), with no contract


class _Counting(ReferenceField):
    def __init__(self, F: Kernels) -> None:
        super().__init__(F)
        self.tally: Counter[str | None] = Counter()

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        if not isinstance(callee, Function):
            return None
        if contract := self.F.contract_of(callee):
            kind, kernel = _KIND_OF.get(contract.role), partial(self.apply, contract)
        elif _BY_CONSTANT.fullmatch(callee.name):
            kind, kernel = "D", partial(Evaluator(ReferenceField(self.F)).call, callee)
        else:
            return None

        def counted(*arguments: Any) -> Any:
            self.tally[kind] += 1
            return kernel(*arguments)

        return counted if kind else kernel


class OperationCounter:
    """It counts on the portable path, where one call is one operation."""

    def __init__(self, output: Output) -> None:
        exports = output.units[PORTABLE].exports
        self._functions = {name: f for f, name in exports.items() if isinstance(f, Function)}
        self._domain = _Counting(output.kernels[PORTABLE])
        self._evaluator = Evaluator(self._domain)

    def count(self, name: str, samples: Sequence[Sequence[Any]]) -> Mapping[str, float]:
        """The means over the samples' calls, and nothing if there is no such function."""
        tally, function = self._domain.tally, self._functions.get(name)
        if function is None:
            return {}
        tally.clear()
        samples = samples if function.variable_time else samples[:1]
        for arguments in samples:
            self._evaluator.call(function, *map(_as_value, arguments))
        return {kind: tally[kind] / len(samples) for kind in KINDS if tally[kind]}


def _as_value(given: Any) -> Any:
    return tuple(map(_as_value, given)) if isinstance(given, bytes | list | tuple) else given
