"""A concrete curve, and the values that models and formulas take on it."""

from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from opgen.algebra.field import Element, Field
from opgen.algebra.group import Group, Point
from opgen.algebra.security import Security, security_of
from opgen.algebra.solver import System, Unsolved, Values, constants_system
from opgen.errors import InputError
from opgen.ir.expression import Equation, value_of
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE, Model

WEIERSTRASS_KEYS = ("a1", "a2", "a3", "a4", "a6")

_ROOT_CHOICES = 16


class UnmetAssumption(InputError):
    """A formula does not apply to a curve."""


@dataclass(frozen=True, eq=False)
class Curve:
    """`generator` has the prime `order`, and the curve has `order * cofactor` points."""

    name: str
    field: Field
    model: Model
    parameters: Values
    order: int
    cofactor: int
    generator: tuple[Element, ...]
    source: str = ""
    is_generator_found: bool = False  # by opgen, since the curve's file gave none

    @cached_property
    def group(self) -> Group:
        return Group(self.model, self.field, self.parameters)

    @cached_property
    def weierstrass(self) -> tuple[Element, ...] | None:
        """a1, a2, a3, a4, a6, if the curve's equation is a Weierstrass equation."""
        if self.model.weierstrass is None:
            return None
        return tuple(value_of(x, self.field, self.parameters) for x in self.model.weierstrass)

    @property
    def notice(self) -> str:
        """What the user must be told if the generator is opgen's own choice; otherwise empty."""
        point = ", ".join(map(repr, self.generator))
        notice = f"{self.name} comes with no generator, so opgen took ({point})"
        return f"{notice}. Other software may use another." if self.is_generator_found else ""

    @property
    def is_supersingular(self) -> bool:
        return self.order * self.cofactor % self.field.p == 1

    @property
    def security(self) -> Security:
        return security_of(self.field, self.order, self.is_supersingular)

    def in_subgroup(self, point: Point) -> bool:
        group = self.group
        try:
            return group.contains(point) and group.multiply(self.order, point) == group.neutral
        except ArithmeticError:
            return False

    def random_point(self, rng: Random) -> tuple[Element, ...]:
        """A point of the prime order."""
        while True:
            try:
                point = self.group.multiply(self.cofactor, self.group.random_point(rng))
            except ArithmeticError:
                continue
            if self.cofactor % self.order == 0:
                point = self.group.multiply(rng.randrange(self.order), self.generator)
            if point and point != self.group.neutral:
                return point

    def in_model(self, model: Model) -> "Curve | None":
        """The same curve, with the same points, as a member of `model`; None if it is not one."""
        if model == self.model:
            return self
        if self.weierstrass and model.weierstrass:
            parameters = fit_weierstrass(model, self.weierstrass)
            return None if parameters is None else replace(self, model=model, parameters=parameters)
        if (
            suits(model.characteristic, self.field)
            and len(model.coordinates) == len(self.generator)
            and set(model.constants.names) == self.parameters.keys()
        ):
            other = replace(self, model=model)
            return other if other._has_law_of(self) else None
        return None

    def _has_law_of(self, other: "Curve") -> bool:
        points = [other.group.multiply(k, other.generator) for k in (1, 2, 3)]
        try:
            return all(map(self.group.contains, points)) and (
                self.group.multiply(3, self.generator) == points[-1]
            )
        except ArithmeticError:
            return False

    def constants_for(self, formula: Formula, known: Values | None = None) -> Values:
        """The formula's constants on this curve, derived ones included; raises UnmetAssumption.

        `known` adds values that the curve does not give, such as a tower's signs.
        """

        def refusal(reason: str) -> UnmetAssumption:
            remedy = "choose another curve or another formula"
            return UnmetAssumption(f"`{formula.name}` {reason}", remedy, formula.location)

        if formula.model:
            curve = self.in_model(formula.model)
            if curve is None:
                raise refusal(f"is for `{formula.model.name}` curves; {self.name} is not one")
            given = curve.parameters
        elif suits(formula.characteristic, self.field):
            given = {n: v for n, v in self.parameters.items() if n in formula.space.constants.names}
        else:
            raise refusal(f"is for another characteristic than that of {self.field}")
        given = given | (known or {})
        try:
            values = _derive(constants_system(formula.constants), self.field, given)
        except Unsolved as failure:
            raise refusal(f"assumes `{failure}`, which {self.name} does not meet") from None
        used = formula.program.use_counts()
        tied = {name for equation in formula.constants.assumptions for name in equation.names}
        for name in formula.constants.names:
            if name in used and name not in given and (name not in values or name not in tied):
                raise refusal(f"uses `{name}`, to which {self.name} gives no value")
        return dict.fromkeys(formula.constants.names, self.field.one) | values

    def admits(self, formula: Formula) -> bool:
        try:
            self.constants_for(formula)
        except UnmetAssumption:
            return False
        return True


def suits(characteristic: int, field: Field) -> bool:
    return field.p == characteristic or (characteristic == LARGE and field.p > 3)


def fit_weierstrass(model: Model, coefficients: tuple[Element, ...]) -> Values | None:
    """The parameters for which the model's equation has these a1, a2, a3, a4 and a6."""
    field = coefficients[0].field
    if model.weierstrass is None or not suits(model.characteristic, field):
        return None
    known = {f"curve.{key}": x for key, x in zip(WEIERSTRASS_KEYS, coefficients, strict=True)}
    system = constants_system(model.constants, map(Equation, model.weierstrass, known))
    try:
        values = system.solve(field, known, Random(0), attempts=_ROOT_CHOICES)
    except Unsolved:
        return None
    return {name: values[name] for name in model.constants.names}


def _derive(system: System, field: Field, known: Values) -> Values:
    """What follows from `known`, with a repeatable choice among roots."""
    rng = Random(0)
    for _ in range(_ROOT_CHOICES):
        try:
            return system.consequences(field, known, rng)
        except Unsolved as failure:
            if set(failure.equation.names) <= known.keys():
                raise
    return system.consequences(field, known, rng)
