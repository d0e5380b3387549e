"""What follows from the relations of a system of coordinates, in any ring."""

from collections.abc import Callable, Mapping

from opgen.algebra.solver import isolated
from opgen.ir.expression import Apply, Equation, names_in, value_of
from opgen.ir.formula import Space
from opgen.ir.model import Coordinates, Model
from opgen.ir.operations import Op, Ring, T


def is_affine(space: Coordinates) -> bool:
    return space.variables == space.model.coordinates


def is_projective(space: Coordinates) -> bool:
    """Whether a point's first coordinate is a quotient of the variables."""
    return space.model.coordinates[0] not in space.variables


def same_coordinates(a: Space, b: Space) -> bool:
    """Whether they represent the points of one curve alike, whatever they are called."""
    if not (isinstance(a, Coordinates) and isinstance(b, Coordinates)):
        return a == b
    if is_affine(a) and is_affine(b):
        return len(a.variables) == len(b.variables)
    if a.variables != b.variables or set(a.relations) != set(b.relations):
        return False
    # A constant may mean something else in another model.
    named = {name for relation in a.relations for name in relation.names}
    if named.intersection(a.constants.names):
        return a.model.equations == b.model.equations and a.own_constants == b.own_constants
    return a.model.coordinates == b.model.coordinates


def affine_coordinates(model: Model) -> Coordinates:
    return Coordinates("affine", model, model.coordinates)


def homogeneous_coordinates(model: Model) -> Coordinates:
    """Projective coordinates for any model: x = X/Z, y = Y/Z."""
    letters = [name.upper() for name in model.coordinates]
    taken = {*model.constants.names, *model.coordinates}
    if not taken.isdisjoint([*letters, "Z"]) or "Z" in letters:
        letters = [f"{name}top" for name in model.coordinates]
    bottom = "Z" if "Z" not in (*letters, *taken) else "bottom"
    relations = [
        Equation(name, Apply(Op.DIV, (letter, bottom)))
        for name, letter in zip(model.coordinates, letters, strict=True)
    ]
    return Coordinates("homogeneous", model, (*letters, bottom), tuple(relations))


def represent(
    space: Coordinates, ring: Ring[T], point: Mapping[str, T], scale: Callable[[str], T]
) -> list[T]:
    """The variables of a point, given with the constants. `scale` gives any that are left free."""
    known = consequences(space, ring, point)
    while free := [name for name in reversed(space.variables) if name not in known]:
        name = max(free, key=lambda name: sum(name in r.names for r in space.relations))
        known = consequences(space, ring, known | {name: scale(name)})
    return [known[name] for name in space.variables]


def consequences(space: Coordinates, ring: Ring[T], given: Mapping[str, T]) -> dict[str, T]:
    """`given`, and each name that stands once in a relation whose other names are known."""
    known = dict(given)
    for _ in space.relations:
        for relation in space.relations:
            unknown = [name for name in relation.names if name not in known]
            if len(unknown) != 1:
                continue
            (name,) = unknown
            for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
                value = isolated(name, side, other)
                if value is not None and name not in names_in(value):
                    known[name] = value_of(value, ring, known)
    return known
