"""A short search for an addition or a doubling that neither the library nor the user has."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from opgen.errors import OpgenError
from opgen.ir.cost import CostModel
from opgen.ir.formula import Formula
from opgen.search.derive import derive
from opgen.search.optimize import optimize
from opgen.search.options import Options
from opgen.search.walk import Budget, Technique
from opgen.search.walk.compiler import library_path

_OTHER_LAWS = Options(Budget(moves=3000), is_brief=True)
_SAME_LAW = replace(_OTHER_LAWS, without=frozenset({Technique.RESCALING}))


def searched_formulas(plain: Formula, model: CostModel) -> Iterator[tuple[Formula, ...]]:
    """Fronts for the claim of `plain`: first from any law, then, if asked again, from its own.

    The cheapest law may fail on points that the model's law takes, and so not suit the curve.
    """
    yield _front(plain, model, has_any_law=True)
    yield _front(plain, model, has_any_law=False)


@lru_cache(maxsize=64)
def _front(plain: Formula, model: CostModel, has_any_law: bool) -> tuple[Formula, ...]:
    library_path()  # a missing compiler is an error, and must not change the output
    try:
        search, options = (derive, _OTHER_LAWS) if has_any_law else (optimize, _SAME_LAW)
        result = search(plain, model, options)
    except OpgenError:
        return ()
    if result.was_interrupted:
        raise KeyboardInterrupt
    return result.front
