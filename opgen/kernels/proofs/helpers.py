"""Guesses the contracts of the kernels' helpers, which have none. Each guess is then proved."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from opgen.kernels import contracts
from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.reference import ReferenceField
from opgen.kernels.representations import generator
from opgen.low import Type, Word, tree
from opgen.low.domain import Failed, Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.tree import Function

# Its second operand is a member of GF(p), as the kernels of that field store it.
SCALING = Contract("scale", (Kind.ELEMENT, Kind.ELEMENT), (Kind.ELEMENT,), lambda _, a, c: a * c)


def is_scaling(F: Kernels, function: Function) -> bool:
    types = [*(parameter.type for parameter in function.parameters), *function.results]
    return F.base is not None and types == [F.Element, F.base.Element, F.Element]


def takes_one_element(F: Kernels, function: Function) -> bool:
    types = [parameter.type for parameter in function.parameters]
    return function.results == (F.Element,) and types.count(F.Element) == 1


def frobenius_step(
    F: Kernels, helper: Function, known: Sequence[Any]
) -> tuple[Contract, Function] | None:
    """If the helper seems to raise to a power of p, as by a matrix.

    `known` are its arguments, with None for the element. The function has them built in.
    """
    function = _with_constants(helper, tuple(known))
    domain, conjugate = ReferenceField(F), generator(F.field)
    try:
        image = domain.meaning(Kind.ELEMENT, Evaluator(domain).call(function, conjugate))
    except (Stuck, Failed):
        return None
    for k in range(F.field.m):
        if conjugate == image:
            return contracts.frobenius(k), function
        conjugate = F.field.frobenius(conjugate)
    return None


@lru_cache(maxsize=64)  # so that a prover knows it again
def _with_constants(helper: Function, known: tuple[Any, ...]) -> Function:
    element = helper.parameters[known.index(None)]
    operands = [
        element if value is None else _constant(parameter.type, value)
        for parameter, value in zip(helper.parameters, known, strict=True)
    ]
    body = (tree.Return((tree.call(helper, operands),)),)
    return Function(helper.name, (element,), helper.results, body)


def _constant(of: Type, value: Any) -> tree.Expression:
    return (
        tree.Literal(of, (), value) if isinstance(of, Word) else tree.Table(of, (), "", value, "")
    )
