"""Puts laws together from one quotient for each coordinate, and writes the cheapest as programs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from operator import itemgetter
from random import Random

from opgen.ir.cost import CostModel, cost_of
from opgen.ir.expression import value_of
from opgen.ir.formula import Formula, Port
from opgen.passes import with_program
from opgen.search.laws.charts import chart_of
from opgen.search.laws.curves import Curves, Function
from opgen.search.laws.factored import Factored, FactoredRing
from opgen.search.laws.points import SymbolicPoints, Values
from opgen.search.laws.quotients import Degrees, Quotient, Quotients, Terms
from opgen.search.laws.shared_scale import after_scaling, with_shared_scale

_FEWEST_STARTS, _MOST_STARTS, _MOVES_PER_START = 3, 18, 300
_QUOTIENTS = 6  # for each coordinate
_SECOND_QUOTIENTS = 3  # for each, in terms of the first coordinate of the result
_MOST_LAWS = 150  # for each result
_PROGRAMS_PER_LAW = 5
_MOST_PRODUCTS = 32  # a law that needs more is written only once
_PER_SCALE = 2


def is_derivable(formula: Formula) -> bool:
    """Whether each output is a point that a claim spells out, as `P3 = 2*P1` does."""
    are_points = bool(formula.inputs) and formula.is_on_points_alone
    claimed = sorted(str(claim.left) for claim in formula.claims)
    return are_points and claimed == sorted(port.name for port in formula.outputs)


def starting_formulas(
    formula: Formula, model: CostModel, moves: int | None = None, seed: int = 0
) -> list[Formula]:
    """Unproved programs for the formula's claims, the cheapest first. Its own is not read.

    There are as many as a walk of so many `moves` can try.
    Raises ArithmeticError, with the reason, if the claim or the coordinates are beyond the method.
    """
    most = _MOST_STARTS
    if moves is not None and not formula.properties:  # few laws may have those
        most = max(_FEWEST_STARTS, min(most, moves // _MOVES_PER_START))
    starts = _written_laws(formula, model, most, seed)
    if shared := with_shared_scale(formula):
        with suppress(ArithmeticError):
            laws = _written_laws(shared, model, most // _FEWEST_STARTS, seed)
            starts += [after_scaling(formula, law) for law in laws]
    return sorted(starts, key=lambda start: model.price(cost_of(start)))


def _written_laws(formula: Formula, model: CostModel, most: int, seed: int) -> list[Formula]:
    laws, rng = _Laws(formula), Random(seed)
    writer = laws.points.writer
    choices = [sorted(laws.of(port), key=writer.estimate)[:most] for port in formula.outputs]
    joined = ({x: y for part in parts for x, y in part.items()} for parts in product(*choices))
    ranked = []
    for outputs in _varied(sorted(islice(joined, _MOST_LAWS), key=writer.estimate))[:most]:
        prices: dict[Formula, float] = {}
        for _ in range(_PROGRAMS_PER_LAW):
            with suppress(ArithmeticError):
                start = with_program(formula, writer.program(outputs, rng))
                prices[start] = model.price(cost_of(start))
                if cost_of(start)["M"] > _MOST_PRODUCTS:
                    break
        ranked += list(enumerate(sorted(prices.items(), key=itemgetter(1))))
    # Each law's best program comes before any law's second.
    return [start for _, (start, _) in sorted(ranked, key=itemgetter(0))[:most]]


def _varied(laws: Sequence[Values]) -> list[Values]:
    """In the order given, but only a few with each denominator before any have more."""
    earlier: Counter[object] = Counter()
    turns = []
    for outputs in laws:
        scale = list(outputs.values())[-1].variable_part
        turns.append(earlier[scale] // _PER_SCALE)
        earlier[scale] += 1
    return [outputs for _, outputs in sorted(zip(turns, laws, strict=True), key=itemgetter(0))]


class _Laws:
    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self.points = SymbolicPoints(formula)
        self._inputs = {port.name: self._free_functions(port) for port in formula.inputs}
        self._values = {
            function: value
            for port in formula.inputs
            for function, value in zip(
                self._inputs[port.name], self.points.unscaled(port).values(), strict=True
            )
        }

    def of(self, port: Port) -> list[Values]:
        """Values for an output's variables."""
        chart, found = chart_of(port.coordinates), []
        with suppress(ArithmeticError):
            found.append(self._from_affine(port, self.points.by_model_law(port)))
        for targets in self._targets(port):
            for values in islice(self._combinations(port, list(targets.values())), _MOST_LAWS):
                named = dict(zip(targets, values, strict=True))
                is_free = tuple(targets.values()) == self._free_functions(port)
                with suppress(ArithmeticError):
                    found.append(named if is_free else self._from_affine(port, named))
        laws = {}
        for free in found:
            with suppress(ArithmeticError):
                outputs = self.points.represented(port, {x: free[x] for x in chart.free})
                laws[tuple(x.variable_part for x in outputs.values())] = outputs
        return list(laws.values())

    def _from_affine(self, port: Port, point: Values) -> Values:
        names = chart_of(port.coordinates).free
        functions = zip(names, self._free_functions(port), strict=True)
        return {name: self.points.value(x.expression, point) for name, x in functions}

    def _free_functions(self, port: Port) -> tuple[Function, ...]:
        space = port.coordinates
        chart = chart_of(space)
        expressions = (self.points.function_of(port, chart.functions[x]) for x in chart.free)
        return tuple(
            Function(port.name, space.model.coordinates, expression, chart.degree(name))
            for name, expression in zip(chart.free, expressions, strict=True)
        )

    def _targets(self, port: Port) -> list[dict[str, Function]]:
        """The affine coordinates, and the free variables unless they are monomials in those."""
        space = port.coordinates
        chart, names = chart_of(space), space.model.coordinates
        free = dict(zip(chart.free, self._free_functions(port), strict=True))
        if not chart.affine:
            return [free]
        ring = FactoredRing(space.characteristic, self._formula.constants.names, names)
        values = (value_of(x.expression, ring, ring.names) for x in free.values())
        are_monomials = all(
            ring.factors[x].name for value in values for x, _ in value.variable_part
        )
        affine = {name: Function(port.name, names, name) for name in names}
        return [affine] if are_monomials else [free, affine]

    @cached_property
    def _quotients(self) -> Quotients:
        targets = (x for port in self._formula.outputs for x in self._targets(port))
        functions = [*self._values, *(function for x in targets for function in x.values())]
        return Quotients(Curves(self._formula, functions), self._formula.constants)

    def _combinations(self, port: Port, targets: Sequence[Function]) -> Iterator[list[Factored]]:
        """A value for each target: over one denominator, from the first's value, or each alone."""
        finder = self._quotients
        degrees = [finder.least_degrees(x, self._point_choices(port)) for x in targets]
        alone = [
            list(finder.find(x, bound, _QUOTIENTS)) if bound else []
            for x, bound in zip(targets, degrees, strict=True)
        ]
        for index, quotient in ((i, x) for i, found in enumerate(alone) for x in found):
            others = [finder.over(x, quotient) for x in targets if x != targets[index]]
            others.insert(index, quotient)
            if all(others):
                yield [self._value(x) for x in others if x]
        firsts = [self._value(x) for x in alone[0]]
        with suppress(ArithmeticError):
            firsts.append(self.points.value(targets[0].expression, self.points.by_model_law(port)))
        later = [self._given_first(x, targets[0], degrees[0]) for x in targets[1:]]
        for first in dict.fromkeys(firsts):
            for rest in product(*later):
                yield [first, *(self._value(x, {targets[0]: first}) for x in rest)]
        for choice in sorted(product(*map(enumerate, alone)), key=lambda x: sum(n for n, _ in x)):
            yield [self._value(quotient) for _, quotient in choice]

    def _point_choices(self, port: Port) -> list[list[tuple[Function, ...]]]:
        """The inputs that the claim names, and all of them, as a differential addition needs."""
        (claim,) = (x for x in self._formula.claims if x.left == port.name)
        named = [x for name, x in self._inputs.items() if name in claim.names]
        return [named] * (len(named) == 1 < len(self._inputs)) + [list(self._inputs.values())]

    def _given_first(
        self, target: Function, first: Function, degrees: Degrees | None
    ) -> list[Quotient]:
        """Relations such as that P1, P2 and -P3 lie on a line."""
        if not degrees:
            return []
        bound = self._quotients.lowered(target, (*degrees, ((first,), first.degree)))
        return list(self._quotients.find(target, bound, _SECOND_QUOTIENTS)) if bound else []

    def _value(
        self, quotient: Quotient, results: dict[Function, Factored] | None = None
    ) -> Factored:
        above, below = (
            self._polynomial(terms, results or {})
            for terms in (quotient.numerator, quotient.denominator)
        )
        return above / below**quotient.power

    def _polynomial(self, terms: Terms, results: dict[Function, Factored]) -> Factored:
        """Collected by the results that it reads, so that those stay whole."""
        ring = self.points.ring
        groups: dict[Factored, list[Factored]] = {}
        for coefficient, monomial in terms:
            term, outer = self.points.value(coefficient), ring.one
            for function, n in monomial:
                if function in results:
                    outer *= results[function] ** n
                else:
                    term *= self._values[function] ** n
            groups.setdefault(outer, []).append(term)
        parts = [outer * ring.sum(group, remember=False) for outer, group in groups.items()]
        return ring.sum(parts) if parts[1:] else parts[0]
