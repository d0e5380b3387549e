"""Each kind of claim on random field elements: sampling and judging."""

from collections.abc import Callable

from opgen.algebra.claims.elements import ElementClaims
from opgen.algebra.claims.isogenies import IsogenyClaims
from opgen.algebra.claims.numbers import Numbers
from opgen.algebra.claims.points import PointClaims
from opgen.algebra.claims.protocol import Claims
from opgen.algebra.claims.towers import TowerClaims
from opgen.algebra.claims.values import ValueClaims
from opgen.algebra.field import Element
from opgen.ir.model import Kind

KINDS: dict[Kind, Callable[[Numbers], Claims[Element]]] = {
    Kind.POINTS: PointClaims,
    Kind.TOWER: TowerClaims,
    Kind.ELEMENTS: ElementClaims,
    Kind.VALUES: ValueClaims,
    Kind.ISOGENY: IsogenyClaims,
}


def numeric_claims(domain: Numbers) -> list[Claims[Element]]:
    return [KINDS[kind](domain) for kind in domain.formula.kinds]
