"""Claims about an isogeny with a given kernel, against Vélu's formulas, in any domain.

The kernel fixes the codomain and the images only up to one isomorphism.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Generic

from opgen.algebra.claims.protocol import Domain, Exceptional, Operands, Residual
from opgen.algebra.cubic_form import Cubic, cubic_form
from opgen.algebra.solver import Unsolved
from opgen.algebra.velu import Isomorphism, Velu
from opgen.ir.expression import (
    Apply,
    Call,
    Equation,
    Expression,
    Vector,
    entries,
    names_in,
    ratios_and_values,
    value_of,
)
from opgen.ir.formula import Formula, Port
from opgen.ir.model import LARGE, Coordinates
from opgen.ir.notation import format_equation, format_expression
from opgen.ir.operations import Op, T


@dataclass(frozen=True)
class _Image(Generic[T]):
    """An output and what it is the image of, in Weierstrass's form. `got` may lack y."""

    output: str
    source: Expression
    got: tuple[T, ...]
    scale: T
    shift: T


class IsogenyClaims(Generic[T]):
    def __init__(self, domain: Domain[T]) -> None:
        formula = domain.formula
        assert formula.isogeny and formula.model
        form = cubic_form(formula.model, formula.maps)
        assert form
        self._domain, self._ring, self._formula = domain, domain.ring, formula
        self._name, self._kernel = formula.isogeny.name, formula.isogeny.kernel
        self._model, self._form = formula.model, form
        # Without y nothing rules out a twist, so a model that can hold Vélu's own curve must.
        self._is_normalised = bool(self._model.weierstrass) and not _has_whole_image(formula)

    def add_inputs(self, operands: Operands[T]) -> None:
        """The kernel is a point of given order, which the claims about points make."""

    def residuals(self, operands: Operands[T]) -> Iterator[Residual[T]]:
        formula, values = self._formula, operands.values
        stated = [claim for claim in formula.guarantees if formula.is_about_isogeny(claim)]
        multiples = range(1, self._kernel.order // 2 + 1)
        kernel = [self._point(Apply(Op.MUL, (k, self._kernel.point)), operands) for k in multiples]
        velu = Velu(self._form.curve(self._ring, values), kernel, self._kernel.order)
        output = next(iter(formula.scalar_outputs), formula.output_names[0])
        statement = f"{', '.join(map(format_equation, stated))} gives the codomain of {self._name}"
        try:
            parameters = self._codomain_parameters(stated, values)
            codomain = self._form.curve(self._ring, parameters) if stated else velu.codomain
        except (Unsolved, ZeroDivisionError):
            yield Residual(output, statement)
            return
        is_normalised = not stated or self._is_normalised
        isomorphism = Isomorphism(velu.codomain, codomain, is_normalised, self._domain.is_zero)
        if stated:
            yield Residual(output, statement, *isomorphism.between_curves())
        images: list[_Image[T]] = []
        for claim in filter(formula.is_about_isogeny, formula.claims):
            assert isinstance(claim.right, Call)
            (source,) = claim.right.operands
            port = next(port for port in formula.outputs if port.name == claim.left)
            try:
                got = self._decoded(port, parameters)
            except (Unsolved, ZeroDivisionError):
                yield Residual(port.name, f"{port.name} is a point")
                return
            x = self._image(velu, source, operands)
            scale, ours, theirs = isomorphism.at_points(x, got[0])
            yield Residual(port.name, format_equation(claim), ours, theirs)
            if got[1:]:
                left, right = codomain.sides(*got)
                yield Residual(port.name, f"{port.name} lies on the codomain", (left,), (right,))
            images.append(_Image(port.name, source, got, scale, got[0] - scale * x))
        yield from self._same_isomorphism(images, codomain, velu, operands)

    def _image(self, velu: Velu[T], source: Expression, operands: Operands[T]) -> T:
        try:
            return velu.image(self._point(source, operands)[0])
        except ZeroDivisionError:
            raise Exceptional(f"{format_expression(source)} lies in the kernel") from None

    def _point(self, expression: Expression, operands: Operands[T]) -> tuple[T, T]:
        try:
            point = self._domain.point(expression, operands.points)
            if point is None:
                raise ZeroDivisionError
            values = operands.values | dict(zip(self._model.coordinates, point, strict=True))
            form = self._form
            return value_of(form.x, self._ring, values), value_of(form.y, self._ring, values)
        except ZeroDivisionError:
            raise Exceptional(f"{format_expression(expression)} lies at infinity") from None

    def _codomain_parameters(
        self, claims: Sequence[Equation], values: Mapping[str, T]
    ) -> dict[str, T]:
        """`values`, with each parameter that the claims give replaced by the codomain's."""
        equations: list[Equation] = []
        for claim in claims:
            left, right = (_with_calls_named(side) for side in (claim.left, claim.right))
            rest = list(entries(right))
            for part in ratios_and_values(left):
                pairs = [(entry, rest.pop(0)) for entry in entries(part)]
                if isinstance(part, Vector):
                    ours, theirs = pairs.pop()
                    with self._domain.listing_divisors():
                        for side in (x for x in (ours, theirs) if _is_known(x, values)):
                            self._ring.inverse(value_of(side, self._ring, values))
                    pairs = [(_times(x, theirs), _times(y, ours)) for x, y in pairs]
                equations += [Equation(x, y) for x, y in pairs]
        named = {name for equation in equations for name in equation.names}
        unknowns = {f"{self._name}({x})": x for x in self._model.constants.names}
        solved = self._domain.solve(values, [x for x in unknowns if x in named], equations)
        return {**values, **{own: solved[x] for x, own in unknowns.items() if x in named}}

    def _decoded(self, port: Port, parameters: Mapping[str, T]) -> tuple[T, ...]:
        system, form = port.coordinates, self._form
        variables = zip(system.variables, port.variables, strict=True)
        known = {**parameters, **{own: parameters[name] for own, name in variables}}
        given = known_coordinates(system)
        with self._domain.listing_divisors():
            unknowns = [name for name in given if name not in system.variables]
            values = self._domain.solve(known, unknowns, system.relations)
        parts = (form.x, form.y) if given == self._model.coordinates else (form.x,)
        return tuple(value_of(part, self._ring, values) for part in parts)

    def _same_isomorphism(
        self, images: list[_Image[T]], codomain: Cubic[T], velu: Velu[T], operands: Operands[T]
    ) -> Iterator[Residual[T]]:
        for p, q in pairwise(sorted(images, key=lambda image: len(image.got))):
            statement = f"{p.output} and {q.output} are images under the same map"
            yield Residual(q.output, statement, (q.scale, q.shift), (p.scale, p.shift))
            if p.got[1:] and not self._domain.is_zero(p.got[0] - q.got[0]):  # with the same sign
                x = self._image(velu, Apply(Op.ADD, (p.source, q.source)), operands)
                got = codomain.x_of_sum(p.got, q.got)
                yield Residual(q.output, statement, (got,), (p.scale * x + p.shift,))


def known_coordinates(system: Coordinates) -> tuple[str, ...]:
    """Those of the model that the variables determine, as far as counting equations tells."""
    coordinates = system.model.coordinates
    relations = [set(r.names) & set(coordinates) - set(system.variables) for r in system.relations]
    named = set().union(*relations)
    named = named if len(named) <= sum(map(bool, relations)) else set()
    return tuple(name for name in coordinates if name in named or name in system.variables)


def _has_whole_image(formula: Formula) -> bool:
    mapped = {claim.left for claim in formula.claims if formula.is_about_isogeny(claim)}
    systems = (port.coordinates for port in formula.outputs if port.name in mapped)
    return any(known_coordinates(system) == system.model.coordinates for system in systems)


def may_be_twisted(formula: Formula) -> bool:
    """Whether the claims would hold for a twist of the codomain too."""
    if not formula.isogeny or _has_whole_image(formula):
        return False
    return not (formula.model and formula.model.weierstrass and formula.characteristic == LARGE)


def _with_calls_named(part: Expression) -> Expression:
    """`phi(a)` becomes one name."""
    if isinstance(part, Apply | Vector):
        return replace(part, operands=tuple(map(_with_calls_named, part.operands)))
    return format_expression(part) if isinstance(part, Call) else part


def _is_known(part: Expression, values: Mapping[str, object]) -> bool:
    return all(name in values for name in names_in(part))


def _times(left: Expression, right: Expression) -> Expression:
    return Apply(Op.MUL, (left, right))
