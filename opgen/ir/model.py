"""What formulas compute on: curve models, their coordinates, tower fields, and maps.

Coordinates, towers and the plain field are the spaces. Each has a `name` and a `full_name`, a
`characteristic`, `constants`, a `model` (None without a curve) and the `kind` of its claims. The
`family` of the first two is what maps are defined on.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import ClassVar

from opgen.errors import Location
from opgen.ir.expression import Equation, Expression, names_in
from opgen.ir.program import Program

LARGE = 0  # the characteristic of a model that holds over every prime above 3


class Kind(Enum):
    """What a claim is about. `algebra.claims.protocol` says what each kind must provide."""

    POINTS = auto()
    TOWER = auto()
    ELEMENTS = auto()  # bare field elements, for a formula that has no others
    VALUES = auto()  # equations on field values, beside any of the above
    ISOGENY = auto()  # its codomain and its images, beside points


@dataclass(frozen=True)
class Constants:
    """Named constants, and what is known of them."""

    parameters: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()  # each is 1 or -1
    assumptions: tuple[Equation, ...] = ()
    nonzero: tuple[Expression, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.parameters + self.signs

    def split(self, names: Collection[str]) -> tuple["Constants", "Constants"]:
        """What says nothing of these parameters, and the rest."""

        def part(named: bool) -> Constants:
            def belongs(expression: Expression) -> bool:
                return any(name in names for name in names_in(expression)) == named

            return Constants(
                tuple(filter(belongs, self.parameters)),
                tuple(filter(belongs, self.signs)),
                tuple(equation for equation in self.assumptions if belongs(equation.difference)),
                tuple(filter(belongs, self.nonzero)),
            )

        return part(False), part(True)

    def __add__(self, other: "Constants") -> "Constants":
        return Constants(
            tuple(dict.fromkeys(self.parameters + other.parameters)),
            tuple(dict.fromkeys(self.signs + other.signs)),
            tuple(dict.fromkeys(self.assumptions + other.assumptions)),
            tuple(dict.fromkeys(self.nonzero + other.nonzero)),
        )


@dataclass(frozen=True)
class Located:
    """`lines` has the place of each keyword's first line, and of the heading under ""."""

    lines: Mapping[str, Location] = field(
        default_factory=dict, compare=False, repr=False, kw_only=True
    )


@dataclass(frozen=True)
class WeierstrassForm:
    """A birational map to a0*(v^2 + a1*u*v + a3*v) = u^3 + a2*u^2 + a4*u + a6."""

    coefficients: tuple[Expression, ...]  # a0, a1, a2, a3, a4, a6
    coordinates: tuple[str, ...]  # the names of u and v
    image: tuple[Expression, ...]
    inverse: tuple[Expression, ...]


@dataclass(frozen=True)
class Model(Located):
    """A family of curves with its affine group law.

    With coordinates (x, y), each law is a program from x1, y1 (and x2, y2) to x3, y3.
    """

    name: str
    characteristic: int
    coordinates: tuple[str, ...]
    constants: Constants
    equations: tuple[Equation, ...]
    addition: Program
    doubling: Program
    negation: Program
    neutral: tuple[Expression, ...] | None = None  # None: not affine, or left to be worked out
    # a1, a2, a3, a4, a6 in the parameters, if the curve equation is a Weierstrass equation.
    weierstrass: tuple[Expression, ...] | None = None
    title: str = ""
    weierstrass_form: WeierstrassForm | None = field(default=None, compare=False)  # the EFD's


@dataclass(frozen=True)
class Coordinates(Located):
    """A representation of points: `relations` tie `variables` to the model's coordinates.

    A variable that has a coordinate's name is that coordinate.
    """

    name: str
    model: Model
    variables: tuple[str, ...]
    relations: tuple[Equation, ...] = ()
    own_constants: Constants = Constants()
    neutral: tuple[Expression, ...] | None = None  # one value of `variables`, if there is one
    title: str = ""

    kind: ClassVar[Kind] = Kind.POINTS

    @property
    def full_name(self) -> str:
        return f"{self.model.name}/{self.name}"

    @property
    def family(self) -> Model:
        return self.model

    @property
    def characteristic(self) -> int:
        return self.model.characteristic

    @property
    def constants(self) -> Constants:
        return self.model.constants + self.own_constants

    def variables_of(self, point: str) -> tuple[str, ...]:
        """X2, Y2, Z2 for P2."""
        return tuple(variable + point.removeprefix("P") for variable in self.variables)


@dataclass(frozen=True)
class Tower(Located):
    """An extension field. Each of `equations` gives a power of its generator in lower terms.

    An element's coefficients lie in `base`, or else in the ground field, as parameters do.
    """

    name: str
    characteristic: int
    own_constants: Constants
    generators: tuple[str, ...]
    equations: tuple[Equation, ...]
    basis: tuple[Expression, ...]
    title: str = ""
    base: "Tower | None" = None
    definition: "Tower | None" = None  # the tower as stated, if this is it over a lower base

    kind: ClassVar[Kind] = Kind.TOWER
    model: ClassVar[None] = None

    @property
    def constants(self) -> Constants:
        """To a program on the coefficients, the generators of the base are constants too."""
        if self.base is None:
            return self.own_constants
        generators = Constants(self.base.generators, (), self.base.equations)
        return self.base.constants + generators + self.own_constants

    @property
    def full_name(self) -> str:
        return self.name

    @property
    def family(self) -> "Tower":
        return self.definition or self

    def variables_of(self, element: str) -> tuple[str, ...]:
        """a0, a1, ... for A."""
        return tuple(f"{element.lower()}{index}" for index in range(len(self.basis)))


@dataclass(frozen=True)
class PlainField:
    """Where a `program` computes: any field of one characteristic."""

    characteristic: int = LARGE

    name: ClassVar[str] = ""
    full_name: ClassVar[str] = ""
    kind: ClassVar[Kind] = Kind.ELEMENTS
    model: ClassVar[None] = None
    constants: ClassVar[Constants] = Constants()


@dataclass(frozen=True)
class Map(Located):
    """An endomorphism, a map to another model, or a tower's automorphism.

    On curves, `images` are the target's coordinates in the source's (x, y), and
    `target_parameters` give the target's constants in the source's.
    On a tower, `images` are the generators' images, and the base field stays fixed.
    """

    name: str
    source: Model | Tower = field(repr=False)
    target: Model | Tower = field(repr=False)
    images: tuple[Expression, ...]
    own_constants: Constants = Constants()
    target_parameters: tuple[tuple[str, Expression], ...] = ()


@dataclass(frozen=True)
class Subgroup(Located):
    """The elements of a tower that meet `equations`, which call them `element`."""

    name: str
    source: Tower = field(repr=False)
    element: str
    equations: tuple[Equation, ...]
    maps: tuple[Map, ...]  # those that the equations name

    def equations_for(self, name: str) -> tuple[Equation, ...]:
        return tuple(e.renamed(lambda x: name if x == self.element else x) for e in self.equations)
