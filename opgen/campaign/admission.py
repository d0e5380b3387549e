"""Proves again what a worker returns: that it is right, and that it answers the question asked."""

from functools import lru_cache

from opgen.campaign.jobs import anonymous_text, is_bare, read
from opgen.errors import CheckError
from opgen.ir.cost import cost_of
from opgen.ir.formula import Formula
from opgen.verify import verify

_DROPPABLE = frozenset({"unified", "complete"})


@lru_cache(1024)
def admitted(text: str, subject: str, allow_exceptions: bool) -> tuple[str, str]:
    """The text to store for a find, with its cost. Raises an OpgenError that says why not."""
    found, asked = read(text), read(subject)
    kept = asked.properties - _DROPPABLE if allow_exceptions else asked.properties
    if is_bare(text) or _question(found) != _question(asked) or not kept <= found.properties:
        raise CheckError("it makes another claim")
    if _assumes_more(found, asked):
        raise CheckError("it holds for fewer curves")
    must_be_unified = not allow_exceptions and _is_unified(subject)
    verdict = verify(found, cases=must_be_unified)
    if not verdict.is_proved:
        raise CheckError(f"it is {verdict.status}")
    if must_be_unified and not verdict.is_unified:
        raise CheckError("it is no longer unified")
    return anonymous_text(found), str(cost_of(found))


def _question(x: Formula) -> tuple[object, ...]:
    """All that a search may not change. A claim is the same with its sides exchanged."""
    claims = [{claim.left, claim.right} for claim in x.claims]
    points = x.space, x.inputs, x.outputs, x.hidden, x.torsion, x.isogeny, x.subgroups, x.maps
    values = x.scalars, x.scalar_outputs, x.shape, x.definitions, x.varying
    specifications = [reference.program for reference in x.references]
    return x.name, claims, points, values, specifications, x.givens, x.conditions, x.guarantees


def _assumes_more(found: Formula, asked: Formula) -> bool:
    """A new assumption may only define a new parameter, such as a root."""
    known = set(asked.parameters.names)
    for assumption in found.own_constants.assumptions:
        if assumption not in asked.own_constants.assumptions:
            if known.issuperset(assumption.names):
                return True
            known.update(assumption.names)
    return False


@lru_cache(256)
def _is_unified(subject: str) -> bool:
    return not is_bare(subject) and verify(read(subject)).is_unified
