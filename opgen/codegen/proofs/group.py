"""Reads the evaluator's values as points, and decides which points are neutral."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.points import PointFormulas
from opgen.codegen.lowering.structs import FLAG
from opgen.codegen.proofs.multiples import ZERO, Eigenvalue, Multiple, eigenvalue_of, is_neutral
from opgen.codegen.proofs.points import Part, Point, points_among, whole
from opgen.codegen.selection.chosen import Chosen, constants_of
from opgen.low import Struct, Type, tree
from opgen.low.domain import Stuck
from opgen.low.evaluator import Evaluator
from opgen.low.proofs.floors.tables import Table, as_one_form
from opgen.low.proofs.floors.words import Floors


class Group:
    """That which P generates. It `is_trivial` in the proof for a neutral P."""

    def __init__(self, context: Context, words: Floors) -> None:
        self._context, self._words = context, words
        self._eigenvalue: Eigenvalue | None = None
        formulas = (chosen.formula for chosen in context.functions.defined)
        ports = (port for x in formulas if x.is_on_points_alone for port in x.inputs + x.outputs)
        self._structs = {context.structs.of(port.space) for port in ports}
        self.is_trivial = False
        self.constants = cache(partial(constants_of, context.curve))
        self._stored_neutral = cache(self._neutral_words)

    def eigenvalue(self, chosen: Chosen) -> Eigenvalue:
        found = eigenvalue_of(self._context.curve, chosen)
        if self._eigenvalue not in (None, found):
            raise Stuck("the code uses two different maps of the curve")
        self._eigenvalue = found
        return found

    def is_neutral(self, x: Multiple) -> bool:
        value = self._eigenvalue.value if self._eigenvalue else 0
        return self.is_trivial or is_neutral(x, self._context.curve.order, value, self._words.cases)

    def fault(self, reason: str) -> Stuck:
        stuck = Stuck(reason)
        stuck.trace = self._words.evaluator.trace
        return stuck

    def combination(self, factors: Sequence[int], points: Sequence[Point]) -> Multiple | None:
        total = ZERO
        for factor, point in zip(factors, points, strict=True):
            if point.multiple is None:
                return None
            total = total.plus(point.multiple, factor)
        return total

    def is_stored_neutral(self, of: Struct, members: tuple[Any, ...]) -> bool:
        return of in self._structs and members == self._stored_neutral(of)

    def point(self, of: Type, value: Any) -> Point:
        """One point for all the settings of the bits on which the value depends."""
        assert isinstance(of, Struct)
        found = self._words.tables.across(partial(self._one_point, of), value)
        while isinstance(found, Table):
            points: Sequence[Point] = found.entries
            if faulty := next((point for point in points if point.fault), None):
                return Point(of, None, faulty.fault)
            multiples = [point.multiple or ZERO for point in points]
            a = as_one_form(found.bits, [x.a for x in multiples])
            b = as_one_form(found.bits, [x.b for x in multiples])
            if a is not None and b is not None:
                return Point(of, Multiple(a, b), is_loose=any(x.is_loose for x in points))
            found = self._words.tables.split(found)
        assert isinstance(found, Point)
        return found

    def _one_point(self, of: Struct, value: Any) -> Point:
        members = tuple(map(whole, of.members.values(), value))
        if self.is_stored_neutral(of, members):
            return Point(of, ZERO, is_loose=True)
        for point in points_among(members)[:1]:
            if point.struct is of and all(map(partial(self._holds, point), members, point.parts)):
                return point
        return Point(of, None, self.fault(f"the members of a `{of}` are not those of one point"))

    def _holds(self, point: Point, member: Any, part: Part) -> bool:
        """A flag that was computed with is a number by now."""
        if part.name == FLAG and type(member) is int and point.multiple is not None:
            return member == self.is_neutral(point.multiple)
        return member is part

    def _neutral_words(self, of: Struct) -> Any:
        space = self._context.structs.coordinates_of(of)
        table = PointFormulas(self._context.functions, space).neutral().expression
        assert isinstance(table, tree.Table)
        return Evaluator().constant(of, table.data)
