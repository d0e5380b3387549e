"""A campaign's atlas: the best formula for each operation under each cost model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opgen.ir.expression import Equation
from opgen.ir.formula import Formula, inherited_constants
from opgen.ir.model import Model
from opgen.report.page import PricedFormula, environment


@dataclass(frozen=True)
class Topic:
    """What formulas share if one can stand in for another."""

    family: str  # the model or the tower
    curve: tuple[Equation, ...]
    spaces: tuple[str, ...]  # of the ports, with each named once if all agree
    claims: tuple[Equation, ...]
    assumptions: tuple[Equation, ...]
    properties: tuple[str, ...]
    identity: object  # tells apart what the page would print alike


@dataclass(frozen=True)
class Record:
    best: PricedFormula
    start: PricedFormula | None  # None if it was derived from a claim
    cheapest_input: float | None  # the lowest price among the topic's inputs

    @property
    def saving(self) -> float:
        given = self.cheapest_input
        return 0 if given is None else round(given - self.best.price, 9)


@dataclass(frozen=True)
class Atlas:
    costs: tuple[str, ...]
    records: Mapping[Topic, Sequence[Record]]  # one for each cost model
    jobs: int
    seconds: float


def topic_of(formula: Formula) -> Topic:
    inherited = set(inherited_constants(formula.space, formula.ports, formula.maps).names)
    # An assumption that names a parameter of the formula's own only defines that.
    narrowing = [x for x in formula.own_constants.assumptions if inherited.issuperset(x.names)]
    names = [port.space.name for port in formula.ports]
    is_usual = formula.is_on_points_alone or not (formula.scalars or formula.scalar_outputs)
    spaces = tuple(port.space for port in formula.ports)
    return Topic(
        _family(formula),
        formula.model.equations if formula.model else (),
        (*(names if len(set(names)) > 1 else names[:1]), *[formula.name] * (not is_usual)),
        formula.claims + (() if formula.shape else formula.guarantees),
        (*narrowing, *formula.conditions, *formula.givens),
        tuple(sorted(formula.properties)),
        (spaces, formula.scalars, formula.definitions, formula.torsion, formula.references),
    )


def _family(formula: Formula) -> str:
    characteristic = f"characteristic {formula.characteristic or 'above 3'}"
    if isinstance(formula.model, Model):
        return f"{formula.model.name}, {characteristic}"
    return f"{'towers' if formula.ports else 'programs'}, {characteristic}"


def render_atlas(atlas: Atlas) -> str:
    families: dict[tuple[str, tuple[Equation, ...]], list[Topic]] = {}
    for topic in sorted(atlas.records, key=lambda topic: (topic.family, topic.spaces)):
        families.setdefault((topic.family, topic.curve), []).append(topic)
    return environment().get_template("atlas.html.j2").render(atlas=atlas, families=families)
