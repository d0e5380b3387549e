"""Lets code go on after a call has failed."""

from collections.abc import Callable
from functools import cache
from typing import Any

from opgen.low import tree
from opgen.low.definitions import Definition
from opgen.low.routines import emit_call
from opgen.low.types import u32

_DOC = "The result and 0, or else zeros and the number of the failure."


class ReturnWithStatus(tree.Return):
    """Returns the one result of the call there and 0, or else zeros and the failure's number."""


def caught(fallible: Definition) -> Callable[..., Any]:
    """A function that cannot fail, and whose second result tells whether this one did."""

    @cache
    def function() -> tree.Function:
        inner = fallible.specialise().function
        (result,) = inner.results
        body = (ReturnWithStatus((tree.call(inner, inner.parameters),)),)
        return tree.Function(f"try_{inner.name}", inner.parameters, (result, u32), body, _DOC)

    return lambda *arguments: emit_call(function(), arguments)
