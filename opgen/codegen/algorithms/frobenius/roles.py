"""The endomorphisms of a Koblitz curve, found among the library's maps by what they do."""

from functools import lru_cache

from opgen.algebra.curve import Curve
from opgen.algebra.group import Point
from opgen.codegen.selection.models import in_library_model, library_endomorphisms
from opgen.ir.claim import Term
from opgen.ir.model import Map
from opgen.ir.roles import Role, computing, image_under


@lru_cache(maxsize=8)
def tau_role(curve: Curve) -> Role:
    """The Frobenius map."""
    return image_under(_map_onto(curve, _frobenius_of_generator(curve)))


@lru_cache(maxsize=8)
def zeta_role(curve: Curve) -> Role:
    """2 - mu*tau, a sixth root of unity on y^2 = x^3 - x - mu."""
    group, mu = curve.group, _mu(curve)[1]
    twice = group.multiply(2, curve.generator)
    image = group.subtract(twice, group.multiply(mu, _frobenius_of_generator(curve)))
    return image_under(_map_onto(curve, image, unlike=tau_role(curve).maps))


@lru_cache(maxsize=8)
def one_plus_mu_tau_role(curve: Curve) -> Role:
    (tau,) = tau_role(curve).maps
    return computing({Term("P"): 1, Term("P", (tau.name,), (_mu(curve)[0],)): 1}, [tau])


def _frobenius_of_generator(curve: Curve) -> Point:
    return tuple(curve.field.frobenius(x) for x in curve.generator)


def _mu(curve: Curve) -> tuple[str, int]:
    """The name and the value of the sign in the equation."""
    known = in_library_model(curve)
    assert known
    (name,) = known.model.constants.signs
    return name, 1 if known.parameters[name] == 1 else -1


def _map_onto(curve: Curve, image: Point, unlike: frozenset[Map] = frozenset()) -> Map:
    """The first that takes the generator there. On a tiny subgroup, two maps may agree."""
    known = in_library_model(curve)
    assert known
    maps = (x for x in library_endomorphisms(curve) if x not in unlike)
    return next(x for x in maps if known.group.image(x, curve.generator, {})[1] == image)
