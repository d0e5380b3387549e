"""A formula: a program, with the claim that it must be proved to meet."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from opgen.errors import Location
from opgen.ir.dialect import Dialect
from opgen.ir.expression import Call, Equation, Vector, entries, parts_of
from opgen.ir.model import Constants, Coordinates, Kind, Map, Model, PlainField, Subgroup, Tower
from opgen.ir.program import Program

PortSpace = Coordinates | Tower
Space = PortSpace | PlainField


@dataclass(frozen=True)
class Port:
    """A point (P1, P2, ...) or a tower element (A, B, ...) that a formula reads or writes."""

    name: str
    space: PortSpace

    @property
    def variables(self) -> tuple[str, ...]:
        return self.space.variables_of(self.name)

    @property
    def coordinates(self) -> Coordinates:
        """The space of a port that is known to be a point."""
        assert isinstance(self.space, Coordinates)
        return self.space

    @property
    def tower(self) -> Tower:
        """The space of a port that is known to be a tower element."""
        assert isinstance(self.space, Tower)
        return self.space


@dataclass(frozen=True)
class Reference:
    """A program that a claim calls, to say what the values should be."""

    name: str
    program: Program
    shape: Vector  # its outputs, grouped into the ratios that they form
    own_constants: Constants = field(default_factory=Constants)
    is_built_in: bool = False  # a tangent or a chord


@dataclass(frozen=True)
class Torsion:
    """`given order(P2) = 4`. The point's affine coordinates are parameters, like the curve's."""

    point: str
    order: int
    derived: Constants  # the coordinates, with the curve's equation and the division polynomial
    stated: Constants  # `assume x2 != 0`, which chooses among the points of this order

    @property
    def constants(self) -> Constants:
        return self.derived + self.stated


@dataclass(frozen=True)
class Isogeny:
    """`given phi = isogeny(P2)`. Claims name `phi(P1)`, and `phi(a)` for the codomain's a."""

    name: str
    kernel: Torsion


@dataclass(frozen=True)
class Formula:
    """`program` reads the variables of `inputs`, then `scalars`. It writes the variables of
    `outputs`, then `scalar_outputs`.

    `givens` and `claims` are equations between points, or between tower elements. A given such
    as `P1 = P3 - P2` defines its left side, which need not be an input.
    """

    name: str
    space: Space
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    claims: tuple[Equation, ...]
    program: Program
    givens: tuple[Equation, ...] = ()
    scalars: tuple[str, ...] = ()  # inputs that are bare field elements
    scalar_outputs: tuple[str, ...] = ()
    shape: Vector | None = None  # of a `program`: its outputs, grouped into ratios
    definitions: tuple[Equation, ...] = ()  # of scalars: `inputs (A : C) = (a + 2 : 4)`
    hidden: tuple[Port, ...] = ()  # the claims speak of these, but they are not passed whole
    torsion: tuple[Torsion, ...] = ()
    isogeny: Isogeny | None = None
    subgroups: tuple[tuple[str, Subgroup], ...] = ()  # `given A in cyclotomic`; also in `givens`
    varying: tuple[str, ...] = ()  # parameters that come with the inputs, and are no constants
    own_constants: Constants = field(default_factory=Constants)  # `assume a = -3`, `parameters b3`
    conditions: tuple[Equation, ...] = ()  # assumptions on inputs: `assume Z2 = 1`
    guarantees: tuple[Equation, ...] = ()  # claims on field values: `Z3 = 1`, `(u : w) = f(P1)`
    references: tuple[Reference, ...] = ()  # the programs that those call
    # Declared and checked: "unified" and "complete" are proved, "subgroup" (the outputs stay in
    # the prime-order subgroup) is tested.
    properties: frozenset[str] = frozenset()
    maps: tuple[Map, ...] = ()  # those that the claims and givens name
    source: str = ""
    note: str = ""
    stated_cost: str = ""  # as in "1M + 8S"; checked against the count
    dialect: Dialect | None = None  # of the source that it was imported from
    location: Location | None = field(default=None, compare=False)

    @property
    def characteristic(self) -> int:
        return self.space.characteristic

    @property
    def model(self) -> Model | None:
        """The curve model, if the formula is on points."""
        return self.space.model

    @property
    def tower(self) -> Tower:
        """The space of a formula that is known to be on a tower."""
        assert isinstance(self.space, Tower)
        return self.space

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds of claim that the formula makes. Each may build on those before it."""
        kinds = self.space.kind, Kind.VALUES
        return (*kinds, Kind.ISOGENY) if self.isogeny else kinds

    def is_about_isogeny(self, claim: Equation) -> bool:
        calls = (part.name for part in parts_of(claim.difference) if isinstance(part, Call))
        return self.isogeny is not None and self.isogeny.name in calls

    @property
    def is_on_points_alone(self) -> bool:
        """Whether it takes any points and gives points, and no bare field elements."""
        return self.model is not None and not (self.scalars or self.scalar_outputs or self.torsion)

    @property
    def output_names(self) -> tuple[str, ...]:
        return (*(port.name for port in self.outputs), *self.scalar_outputs)

    @property
    def ports(self) -> tuple[Port, ...]:
        return (*self.inputs, *self.hidden, *self.outputs)

    @property
    def free_scalars(self) -> tuple[str, ...]:
        """Those that no `inputs` line defines."""
        defined = {name for definition in self.definitions for name in entries(definition.left)}
        return tuple(name for name in self.scalars if name not in defined)

    @property
    def parameters(self) -> Constants:
        """Every parameter and sign in scope, with every assumption on those alone."""
        stated = inherited_constants(self.space, self.ports, self.maps) + self.own_constants
        return sum((point.constants for point in self.torsion), stated)

    @property
    def constants(self) -> Constants:
        """The parameters that are the same in every call, which the program may read."""
        return self.parameters.split(self.varying)[0] if self.varying else self.parameters

    @property
    def varying_parameters(self) -> Constants:
        return self.parameters.split(self.varying)[1] if self.varying else Constants()

    @property
    def full_name(self) -> str:
        return qualified_name(self.space, self.name)

    def shares_model_with(self, port: Port) -> bool:
        """False for the output of a map to another model, which has parameters of its own."""
        return _share_model(self.space, port.space)


def qualified_name(space: Space, name: str) -> str:
    """`shortw/jacobian/dbl-2007-bl`, `gf3-6/mul` in a tower, or a program's own name."""
    return f"{space.full_name}/{name}" if space.full_name else name


def _share_model(space: Space, other: Space) -> bool:
    return not (space.model and other.model) or space.model.name == other.model.name


def inherited_constants(space: Space, ports: Iterable[Port], maps: Iterable[Map]) -> Constants:
    constants = space.constants
    for port in ports:
        if _share_model(space, port.space):
            constants += port.space.constants
    for named_map in maps:
        constants += named_map.own_constants
    return constants
