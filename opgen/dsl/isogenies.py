"""Reads `given order(P2) = 4` and `given phi = isogeny(P2)`, and checks the claims on them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from opgen.algebra.claims.isogenies import known_coordinates
from opgen.algebra.cubic_form import CubicForm, cubic_form, points_of_order
from opgen.dsl.blocks import Statement
from opgen.dsl.values import Stated
from opgen.ir.claim import is_point_name
from opgen.ir.expression import Call, Equation, names_in, parts_of
from opgen.ir.formula import Formula, Isogeny, Torsion
from opgen.ir.model import Constants, Map, Model

MAX_ORDER = 13
KEYWORDS = ("order", "isogeny")


@dataclass
class Kernels:
    """The points of given order, and the isogeny whose kernel one of them generates."""

    orders: dict[str, tuple[Statement, int]] = field(default_factory=dict)
    isogeny: tuple[Statement, str, str] | None = None  # its line, its name and its point

    @property
    def names(self) -> tuple[str, ...]:
        """What a claim may call."""
        return (self.isogeny[1],) if self.isogeny else ()

    def take(self, line: Statement, given: Equation, maps: Collection[str]) -> bool:
        """Whether the `given` was one of these two."""
        called = {part.name for part in parts_of(given.difference) if isinstance(part, Call)}
        if not called.intersection(KEYWORDS).difference(maps):
            return False
        match given.left, given.right:
            case Call("order", (str(point),)), int(n) if is_point_name(point):
                if point in self.orders or not 2 <= n <= MAX_ORDER:
                    raise line.error(f"`{point}` needs one order from 2 to {MAX_ORDER}", "give one")
                self.orders[point] = line, n
            case str(name), Call("isogeny", (str(point),)) if not is_point_name(name):
                if self.isogeny or name in maps:
                    remedy = "a formula has one isogeny, with a name of its own"
                    raise line.error(f"`{name}` is one map too many", remedy)
                self.isogeny = line, name, point
            case _:
                remedy = (
                    "write `given order(P2) = 3`, `given phi = isogeny(P2)`, `claim P3 = phi(P1)`"
                )
                raise line.error("this is not how an order or an isogeny is given", remedy)
        return True

    def form(self, model: Model, maps: Mapping[str, Map]) -> CubicForm:
        if form := cubic_form(model, maps.values()):
            return form
        line, _ = next(iter(self.orders.values()))
        cause = f"`{model.name}` has no Weierstrass form, in which an order could be stated"
        raise line.error(
            cause, f"add a `map ... on {model.name} to shortw`, or to another such model"
        )

    def coordinates(self, model: Model) -> list[str]:
        return [name + point[1:] for point in self.orders for name in model.coordinates]

    def torsion(self, model: Model, form: CubicForm, stated: Constants) -> tuple[Torsion, ...]:
        """`stated` is what the formula assumes of these points' coordinates."""
        points = []
        for point, (line, order) in self.orders.items():
            try:
                derived = points_of_order(model, form, order, point[1:])
            except ArithmeticError:
                raise line.error("this order's equation is too large", "use a lower one") from None
            if derived is None:
                raise line.error(f"no point of `{model.name}` has order {order}", "give another")
            located = tuple(Equation(e.left, e.right, line.location) for e in derived.assumptions)
            stated, own = stated.split(derived.parameters)
            points.append(Torsion(point, order, Constants(derived.parameters, (), located), own))
        return tuple(points)

    def isogeny_among(self, torsion: Iterable[Torsion]) -> Isogeny | None:
        if self.isogeny is None:
            return None
        line, name, point = self.isogeny
        for kernel in (kernel for kernel in torsion if kernel.point == point):
            return Isogeny(name, kernel)
        raise line.error(f"the order of `{point}` is not given", f"add `given order({point}) = 3`")


def check_isogeny_claims(formula: Formula, stated: Collection[Stated], header: Statement) -> None:
    """The images lie on another curve, so no other claim can speak of them."""
    assert formula.isogeny and formula.model
    name, model = formula.isogeny.name, formula.model
    form, outputs = cubic_form(model, formula.maps), {port.name: port for port in formula.outputs}
    images = {str(claim.left) for claim in formula.claims if formula.is_about_isogeny(claim)}
    parameters = {Call(name, (parameter,)) for parameter in model.constants.names}
    has_codomain = any(map(formula.is_about_isogeny, formula.guarantees))
    if formula.properties or not (images or has_codomain):
        remedy = f"claim `P3 = {name}(P1)` or `A = {name}(a)`, and no property such as `unified`"
        raise header.error("these claims do not fit an isogeny", remedy)
    for line, claim in stated:
        calls = [part for part in parts_of(claim.difference) if isinstance(part, Call)]
        if not formula.is_about_isogeny(claim):
            if images.intersection(claim.names):
                raise line.error("this point lies on the codomain", "state this in another formula")
        elif claim in formula.claims:
            if (
                calls != [claim.right]
                or claim.left not in outputs
                or images & set(names_in(claim.right))
            ):
                raise line.error(
                    f"`{name}` must give an output", f"write it like `P3 = {name}(P1)`"
                )
            system = outputs[str(claim.left)].coordinates
            needed = set(names_in(form.x if form else 0)) & set(model.coordinates)
            if system.own_constants.names or not needed <= set(known_coordinates(system)):
                remedy = (
                    "choose coordinates that give the point, and have no constants of their own"
                )
                raise line.error(f"`{system.name}` cannot hold an image", remedy)
            has_parameters = any(
                set(r.names) & set(model.constants.names) for r in system.relations
            )
            if not has_codomain and (has_parameters or not model.weierstrass):
                example = f"`claim {name}({next(iter(model.constants.names), 'a')}) = ...`"
                raise line.error("nothing says which curve the image lies on", f"add {example}")
        elif claim not in formula.guarantees or not parameters.issuperset(calls):
            raise line.error(
                f"`{name}` cannot be used here", f"write it like `claim A = {name}(a)`"
            )
