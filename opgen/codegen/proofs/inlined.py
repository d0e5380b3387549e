"""Recognises a formula that a function holds in its own body, as the ladder's step in lanes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from opgen.codegen.lowering.structs import Structs
from opgen.codegen.proofs.points import Part, Point, points_among
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.requirements import is_polynomial
from opgen.ir.program import evaluate
from opgen.kernels.contracts import Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.composition import Composition
from opgen.low.domain import Stuck
from opgen.low.proofs.floors.tables import Row
from opgen.low.tree import Function


@dataclass(frozen=True)
class Place:
    """A member of one of the formula's results."""

    result: int
    member: int


@dataclass(frozen=True)
class Match:
    """`operands` number the points among the arguments. `layout` is the function's result, with a
    place for each element, or None where it holds something else."""

    chosen: Chosen
    operands: tuple[int, ...]
    layout: Any


class Inlined:
    """The function runs on polynomials, by the kernels' contracts, and so does each formula."""

    def __init__(self, F: Kernels, structs: Structs, formulas: Iterable[Chosen]) -> None:
        self._F, self._structs, self._formulas = F, structs, list(formulas)
        self._matches: dict[tuple[Function, Any], Match | None] = {}

    def match(self, function: Function, arguments: Any) -> tuple[Match, list[Point]] | None:
        """With the formula's operands."""
        points = points_among(list(leaves(arguments)))

        def label(x: Any) -> Any:
            return (points.index(x.point), x.point.struct, x.name) if isinstance(x, Part) else x

        key = (function, mapped(label, arguments))
        if key not in self._matches:
            self._matches[key] = self._search(function, arguments, points)
        found = self._matches[key]
        return (found, [points[i] for i in found.operands]) if found else None

    def _search(self, function: Function, arguments: Any, points: Sequence[Point]) -> Match | None:
        if not all(isinstance(x, Part | int) for x in leaves(arguments)):
            return None
        domain = Composition(self._F, self._F.field.size)
        variables = {part: domain.any_element() for point in points for part in point.parts}

        def given(x: Any) -> Any:
            if isinstance(x, Row):
                return [domain.meaning(Kind.ELEMENT, given(lane)) for lane in x]
            return tuple(map(given, x)) if type(x) is tuple else variables.get(x, x)

        try:
            result = domain.evaluator.body(function)(*given(arguments))
        except Stuck:
            return None
        for chosen in self._formulas if not domain.lemmas else ():
            formula = chosen.formula
            structs = [self._structs.of(port.space) for port in formula.inputs]
            for order in permutations(range(len(points)), len(structs)):
                if structs != [points[i].struct for i in order] or formula.scalars:
                    continue
                values = {name: domain.ring.lifted(x) for name, x in chosen.constants.items()}
                for port, i in zip(formula.inputs, order, strict=True):
                    members = map(variables.__getitem__, points[i].parts)
                    values.update(zip(port.variables, members, strict=False))
                if layout := _layout(chosen, domain, values, result):
                    return Match(chosen, order, layout)
        return None


def _layout(chosen: Chosen, domain: Composition, given: dict[str, Any], result: Any) -> Any:
    """If the result holds every output of the formula."""
    formula = chosen.formula
    if not is_polynomial(formula):
        return None
    values = evaluate(formula.program, domain.ring, given)
    outputs = {
        Place(i, j): values[name]
        for i, port in enumerate(formula.outputs)
        for j, name in enumerate(port.variables)
    }

    def placed(x: Any) -> Any:
        if isinstance(x, tuple | list):
            return (Row if isinstance(x, list) else tuple)(map(placed, x))
        return next((place for place, f in outputs.items() if f == x), None)

    layout = placed(result)
    return layout if set(leaves(layout)) >= outputs.keys() else None


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for part in value:
            yield from leaves(part)
    else:
        yield value


def mapped(function: Any, value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value)([mapped(function, part) for part in value])
    return function(value)
