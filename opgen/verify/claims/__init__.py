"""Each kind of claim on unknowns: symbolic inputs and residuals."""

from collections.abc import Callable

from opgen.algebra.claims.elements import ElementClaims
from opgen.algebra.claims.isogenies import IsogenyClaims
from opgen.algebra.claims.protocol import Claims
from opgen.algebra.claims.values import ValueClaims
from opgen.ir.model import Kind
from opgen.verify.claims.points import PointClaims
from opgen.verify.claims.towers import TowerClaims
from opgen.verify.claims.unknowns import Unknowns
from opgen.verify.fractions import Value

KINDS: dict[Kind, Callable[[Unknowns], Claims[Value]]] = {
    Kind.POINTS: PointClaims,
    Kind.TOWER: TowerClaims,
    Kind.ELEMENTS: ElementClaims,
    Kind.VALUES: ValueClaims,
    Kind.ISOGENY: IsogenyClaims,
}


def symbolic_claims(domain: Unknowns) -> list[Claims[Value]]:
    return [KINDS[kind](domain) for kind in domain.formula.kinds]
