"""Tests that a claim's maps are homomorphisms, where reading the claim depends on that."""

from contextlib import suppress
from random import Random

from opgen.algebra.instances import Sampler
from opgen.ir.expression import Apply, Call, parts_of
from opgen.ir.formula import Formula
from opgen.ir.model import Map


def misused_map(formula: Formula) -> Map | None:
    """One that is applied to a sum or a multiple, and fails f(P + Q) = f(P) + f(Q)."""
    parts = (x for e in formula.claims + formula.givens for x in parts_of(e.difference))
    spread = {
        part.name
        for part in parts
        if isinstance(part, Call) and any(isinstance(x, Apply) for x in parts_of(part))
    }
    if not spread or not formula.model:
        return None
    rng = Random(0)
    sampler = Sampler(formula, rng)
    group = sampler.group
    p, q = group.random_point(rng), group.random_point(rng)
    for named_map in (named_map for named_map in formula.maps if named_map.name in spread):
        with suppress(ArithmeticError):
            images = (group.image(named_map, x, sampler.constants) for x in (p, q, group.add(p, q)))
            (target, first), (_, second), (_, total) = images
            if target.add(first, second) != total:
                return named_map
    return None
