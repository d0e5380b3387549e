"""Runs a scalar multiplication on any scalar, with each point a multiple of P."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.structs import FLAG
from opgen.codegen.proofs.claims import Claims
from opgen.codegen.proofs.group import Group
from opgen.codegen.proofs.inlined import Inlined, leaves, mapped
from opgen.codegen.proofs.multiples import ZERO
from opgen.codegen.proofs.points import Part, Point, whole
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.exceptional import is_divided_by
from opgen.ir.roles import ADD, role_of
from opgen.kernels.contracts import Contract, Kind
from opgen.low import Array, Module, Routine, Struct, Type
from opgen.low.definitions import Definition
from opgen.low.domain import Stuck
from opgen.low.proofs.floors.tables import Row, Table, bits_in
from opgen.low.proofs.floors.words import Floors, Wrapped
from opgen.low.proofs.linear import Linear
from opgen.low.tree import Function, Intrinsic

_MOVES = ("select", "cswap", "pack", "unpack", "permute", "select_each")
# The point functions, which handle every case, as the factors of their operands.
_LINEAR = {
    **dict.fromkeys(("add", "add_affine"), (1, 1)),
    **dict.fromkeys(("subtract", "subtract_affine"), (1, -1)),
    **dict.fromkeys(("from_affine", "to_affine"), (1,)),
    "double": (2,),
    "neg": (-1,),
}
_TESTS = {"is_neutral": (1,), "equal": (1, -1)}


class _Arithmetic(Stuck):
    """Met outside any formula's function. A caller may yet be recognised as a formula."""


class Multiples(Floors):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context, self.F, self.group = context, context.F, Group(context, self)
        formulas = context.selector.chosen.values()
        self._inlined = Inlined(self.F, context.structs, formulas)
        self._claims = cache(partial(Claims, eigenvalue=self.group.eigenvalue))
        self._holds_formula: set[Function] = set()
        self._results: dict[tuple[Function, Any], Any] = {}

    def each_case(self) -> Iterator[None]:
        for _ in super().each_case():
            self._results = {}
            yield

    def replacement(self, callee: Function | Intrinsic) -> Callable[..., Any] | None:
        if not isinstance(callee, Function):
            return None
        if assumed := self.assumed(callee):
            return assumed
        if any(map(self._holds_elements, [*(x.type for x in callee.parameters), *callee.results])):
            return partial(self._on_points, callee, self.evaluator.body(callee))
        return super().replacement(callee)

    def assumed(self, callee: Function) -> Callable[..., Any] | None:
        """What stands for a kernel, a formula or a point function. All else is run."""
        if contract := self.F.contract_of(callee):
            return partial(self._kernel, contract)
        for chosen, routine in self.context.functions.defined.items():
            if _is(routine, callee) and isinstance(chosen, Chosen):
                return partial(self._formula, chosen, callee)
        found = (self._point_function(G, callee) for G in self.context.point_modules)
        return next(filter(None, found), None)

    def compose(self, of: Struct, members: tuple[Any, ...]) -> Any:
        """A stored neutral element becomes a point at once, before its members go their ways."""
        is_constant = type(members[0]) is tuple and all(type(x) is int for x in leaves(members))
        if is_constant and any(leaves(members)) and self.group.is_stored_neutral(of, members):
            return Point(of, ZERO).parts
        return members

    def decompose(self, of: Struct, opaque: Any) -> Any:
        def words(x: Any) -> Any:
            if type(x) is not tuple and not isinstance(x, Part):
                raise _Arithmetic(f"the code looks inside a `{of}`")
            return x.words if isinstance(x, Part) else x

        return self.tables.across(words, opaque)

    def meaning(self, opaque: Any) -> Any:
        if isinstance(opaque, Part) and opaque.name == FLAG:
            return self._test((1,), [opaque.point])
        raise _Arithmetic("the code computes with the words of a coordinate, outside any formula")

    def _kernel(self, contract: Contract, *arguments: Any) -> Any:
        if contract.role == "is_zero":
            return self._is_zero(*arguments)
        if contract.role not in _MOVES:
            raise _Arithmetic(f"`{contract.role}` is applied to a coordinate outside any formula")

        def moved(*operands: Any) -> Any:
            for kind, x in zip(contract.operands, operands, strict=True):
                if (choices := self.F.choices(kind)) and x not in choices:
                    raise Stuck(f"`{contract.role}` may be given more than {choices[-1]}")
                if kind is Kind.LANES and not isinstance(x, Row):
                    raise _Arithmetic("the code makes lanes from words")
            result = contract.meaning(self.F.field, *operands)
            each = result if len(contract.results) > 1 else (result,)
            kinds = zip(contract.results, each, strict=True)
            each = tuple(Row(x) if kind is Kind.LANES else x for kind, x in kinds)
            return each if len(each) > 1 else each[0]

        kinds = zip(contract.operands, arguments, strict=True)
        return self.tables.across(
            moved, *(self.short(x) if self.F.choices(k) else x for k, x in kinds)
        )

    def _is_zero(self, x: Any) -> Any:
        """The member that the others are divided by is zero at infinity alone."""

        def owner(x: Any) -> Any:
            part, curve = whole(self.F.Element, x), self.context.curve
            if isinstance(part, Part) and curve.group.neutral is None:
                space = self.context.structs.coordinates_of(part.point.struct)
                if is_divided_by(space, part.name, curve, self.group.constants(space)):
                    return part.point.struct, part.point.parts
            raise _Arithmetic("a coordinate that is no denominator is compared with zero")

        return self._test((1,), [self.group.point(*self.tables.across(owner, x))])

    def _test(self, factors: Sequence[int], points: Sequence[Point]) -> Any:
        """1 if the combination is neutral, and else 0."""
        multiple = self.group.combination(factors, points)
        return (
            self.quotients.unknown(0, 1)
            if multiple is None
            else int(self.group.is_neutral(multiple))
        )

    def _point_function(self, G: Module, callee: Function) -> Callable[..., Any] | None:
        def points(arguments: Sequence[Any]) -> list[Point]:
            types = (parameter.type for parameter in callee.parameters)
            return list(map(self.group.point, types, arguments))

        def linear(factors: Sequence[int], to: Any, operands: Sequence[Point]) -> Any:
            fault = next((x.fault for x in operands if x.fault), None)
            is_loose = self.context.curve.group.neutral is None
            return Point(to, self.group.combination(factors, operands), fault, is_loose).parts

        for name, factors in _LINEAR.items():
            if _is(getattr(G, name), callee):
                return lambda *x: linear(factors, callee.results[0], points(x))
        for name, factors in _TESTS.items():
            if _is(getattr(G, name), callee):
                return lambda *x: self._test(factors, points(x))
        of = callee.results[0] if callee.results else None
        if isinstance(of, Array) and _is(G.all_to_affine.specialise(of.length), callee):
            read = partial(self.group.point, G.Point)
            return lambda array: tuple(linear((1,), of.element, [read(x)]) for x in array)
        return None

    def _formula(self, chosen: Chosen, callee: Function, *arguments: Any) -> Any:
        self._claims(chosen)
        types = (parameter.type for parameter in callee.parameters)
        results = self._applied(chosen, list(map(self.group.point, types, arguments)))
        return results[0].parts if len(results) == 1 else tuple(x.parts for x in results)

    def _applied(self, chosen: Chosen, points: Sequence[Point]) -> list[Point]:
        claims, formula = self._claims(chosen), chosen.formula
        structs = [self.context.structs.of(port.space) for port in formula.outputs]
        fault = next((point.fault for point in points if point.fault), None)
        if not fault and (met := claims.fault(points, self.group.is_neutral)):
            fault = self.group.fault(f"`{formula.name}` may meet {met}")
            if role_of(formula) == ADD and not self.group.is_trivial:
                raise fault
        if fault:
            return [Point(struct, None, fault) for struct in structs]
        return list(map(Point, structs, claims.results([x.multiple or ZERO for x in points])))

    def _on_points(self, callee: Function, body: Callable[..., Any], *arguments: Any) -> Any:
        if callee not in self._holds_formula:
            try:
                return self._for_each_digit(callee, body, arguments)
            except _Arithmetic as stuck:
                self._holds_formula.add(callee)
                return self._as_formula(callee, arguments, stuck)
        return self._as_formula(callee, arguments, _Arithmetic("it computes no proved formula"))

    def _for_each_digit(self, callee: Function, body: Callable[..., Any], arguments: Any) -> Any:
        """A look-up in one table is run once for each digit, however many windows there are."""

        def remembered(*known: Any) -> Any:
            if (callee, known) not in self._results:
                self._results[callee, known] = body(*known)
            return self._results[callee, known]

        given = [self.tabulated(x) if isinstance(x, Linear | Wrapped) else x for x in arguments]
        digits = [x for x in given if isinstance(x, Table)]
        others = tuple(x for x in given if not isinstance(x, Table))
        if len(digits) == 1 and len(digits[0].bits) > 1 and not any(bits_in(others)):
            return self.tables.across(remembered, *given)
        return body(*arguments)

    def _as_formula(self, callee: Function, arguments: Any, otherwise: Stuck) -> Any:
        def matched(*known: Any) -> Any:
            if not (found := self._inlined.match(callee, known)):
                raise otherwise
            return (found[0].chosen, found[0].layout), tuple(x.parts for x in found[1])

        given = (self.tabulated(x) for x in arguments)
        (chosen, layout), operands = self.tables.across(matched, *given)
        if any(bits_in((chosen, layout))):
            raise otherwise
        structs = (self.context.structs.of(port.space) for port in chosen.formula.inputs)
        results = self._applied(chosen, list(map(self.group.point, structs, operands)))
        other = Point(results[0].struct, None, self.group.fault("a lane holds no coordinate"))
        return mapped(lambda x: results[x.result].parts[x.member] if x else other.parts[0], layout)

    def _holds_elements(self, of: Type) -> bool:
        if isinstance(of, Struct):
            rings = (self.F, self.F.lanes, self.F.narrow and self.F.narrow.lanes)
            is_element = any(ring and of is ring.Element for ring in rings)
            return is_element or any(map(self._holds_elements, of.members.values()))
        return isinstance(of, Array) and self._holds_elements(of.element)


def _is(source: Definition | Routine, function: Function) -> bool:
    """Names are compared first, since asking for a function makes it."""
    routine = source.specialise() if isinstance(source, Definition) else source
    return routine.name == function.name and routine.function is function
