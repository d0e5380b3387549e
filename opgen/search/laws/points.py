"""Points as factored fractions: read from variables, added by the affine law, and written out."""

from collections.abc import Mapping, Sequence
from math import ceil

from opgen.ir.claim import combination
from opgen.ir.expression import Expression, renamed, value_of
from opgen.ir.formula import Formula, Port
from opgen.ir.program import Program, evaluate
from opgen.passes.folding import known_integers
from opgen.search.laws.charts import Chart, chart_of
from opgen.search.laws.factored import Factored, FactoredRing
from opgen.search.laws.writer import Writer

Values = dict[str, Factored]


class SymbolicPoints:
    """Most methods raise ArithmeticError where they meet a function that is not rational."""

    def __init__(self, formula: Formula) -> None:
        self._formula, self._model = formula, formula.inputs[0].coordinates.model
        scales: dict[str, dict[int, str]] = {}
        for port in formula.inputs:
            chart = chart_of(port.coordinates)
            if len(chart.units) > len(chart.weights):
                units = {chart.weights[0][x]: x + port.name[1:] for x in chart.units}
                scales[f"the scale of {port.name}"] = units
        inputs = formula.program.inputs
        self.ring = FactoredRing(
            formula.characteristic, formula.constants.names, [*inputs, *scales]
        )
        self.writer = Writer(self.ring, inputs, scales)
        self._values = self._bound(scales)
        self._points: dict[str, list[Factored]] = {}

    def value(
        self, expression: Expression, names: Mapping[str, Factored] | None = None
    ) -> Factored:
        return value_of(expression, self.ring, {**self._values, **(names or {})})

    def unscaled(self, port: Port) -> Values:
        """An input's free variables, each divided by its power of the scale."""
        chart, variables = chart_of(port.coordinates), self._variables(port)
        name = f"the scale of {port.name}"
        scales = [self._values[name]] if name in self._values else map(variables.get, chart.units)
        for scale, weights in zip(list(scales), chart.weights, strict=True):
            assert scale
            variables = {x: value / scale ** weights[x] for x, value in variables.items()}
        return {x: variables[x] for x in chart.free}

    def by_model_law(self, port: Port) -> Values:
        """An output's affine coordinates."""
        return dict(zip(port.coordinates.model.coordinates, self._point(port.name), strict=True))

    def function_of(self, port: Port, expression: Expression) -> Expression:
        """An expression on the port's curve, in the constants of the formula's own curve."""
        reaching = (x for x in self._formula.maps if x.target == port.coordinates.model)
        parameters = {name: value for x in reaching for name, value in x.target_parameters}
        if self._formula.shares_model_with(port):
            return expression
        return renamed(expression, lambda name: parameters.get(name, name))

    def represented(self, port: Port, free: Values) -> Values:
        """An output's variables at the least scale that clears their denominators."""
        chart = chart_of(port.coordinates)
        values = free | dict.fromkeys(chart.units, self.ring.one)
        for index, weights in enumerate(chart.weights):
            later = {x for other in chart.weights[index + 1 :] for x in values if other[x]}
            settled = {x: values[x] for x in values if weights[x] > 0 and x not in later}
            scale = self._pinned_scale(port, chart, values, weights)
            scale = scale or self._least_scale(settled, weights)
            values = {x: value * scale ** weights[x] for x, value in values.items()}
        for name, definition in chart.carried.items():
            values[name] = self.value(self.function_of(port, definition), values)
        return {x + port.name[1:]: values[x] for x in port.coordinates.variables}

    def _least_scale(self, values: Values, weights: Mapping[str, int]) -> Factored:
        tables = {x: dict(value.powers) for x, value in values.items() if value.sign}
        factors = {place for table in tables.values() for place in table}
        return self.ring.product(
            {
                place: max(ceil(-table.get(place, 0) / weights[x]) for x, table in tables.items())
                for place in factors
            }
        )

    def _pinned_scale(
        self, port: Port, chart: Chart, values: Values, weights: Mapping[str, int]
    ) -> Factored | None:
        """The scale that a claim such as Z3 = 1 demands."""
        for guarantee in self._formula.guarantees:
            for name in (x for x in values if x + port.name[1:] == guarantee.left and weights[x]):
                if self._values.keys() >= set(guarantee.names) - {guarantee.left}:
                    ratio = self.value(guarantee.right) / values[name]
                    if weights[name] == 1 or ratio == self.ring.one:
                        return ratio
        return None

    def _bound(self, scales: Mapping[str, Mapping[int, str]]) -> Values:
        """Every name's value, with what assumptions such as a = -3, Z2 = 1 and Z2 = Z1 put in."""
        ring, known = self.ring, known_integers(self._formula)
        values = ring.names | {name: ring.integer(n) for name, n in known.items()}
        for name, units in scales.items():
            if all(known.get(unit) == 1 for unit in units.values()):
                values[name] = ring.one
            values |= {unit: values[name] ** weight for weight, unit in units.items()}
        tied = {unit for units in scales.values() for unit in units.values()}
        for condition in self._formula.conditions:
            left, right = condition.left, condition.right
            if left in values and right in values and tied.isdisjoint(condition.names):
                values[str(left)] = values[str(right)]
        return values

    def _variables(self, port: Port) -> Values:
        pairs = zip(port.coordinates.variables, port.variables, strict=True)
        return {variable: self._values[name] for variable, name in pairs}

    def _point(self, name: str) -> list[Factored]:
        if name not in self._points:
            ports = {port.name: port for port in self._formula.inputs}
            if name in ports:
                affine, own = chart_of(ports[name].coordinates).affine, ports[name]
                if not affine:
                    raise ArithmeticError(f"{name} is known only in part")
                self._points[name] = [self.value(x, self._variables(own)) for x in affine.values()]
            else:
                (claim,) = (x for x in self._formula.claims if x.left == name)
                self._points[name] = self._combination(claim.right)
        return self._points[name]

    def _combination(self, expression: Expression) -> list[Factored]:
        maps = {named_map.name: named_map for named_map in self._formula.maps}
        terms = combination(expression)
        total: list[Factored] = []
        for term, multiple in terms.items():
            point = self._point(term.point)
            for name in reversed(term.maps):
                is_alone = [*terms.values()] == [1] and not term.signs and name == term.maps[0]
                if maps[name].target_parameters and not is_alone:
                    raise ArithmeticError("the sum lies on another curve")
                named = dict(zip(self._model.coordinates, point, strict=True))
                point = [self.value(image, named) for image in maps[name].images]
            for sign in term.signs:
                point = self._signed(self._values[sign], point)
            point = self._multiple(multiple, point)
            total = self._run(self._model.addition, total, point) if total else point
        return total

    def _signed(self, sign: Factored, point: list[Factored]) -> list[Factored]:
        opposite, two = self._run(self._model.negation, point), self.ring.integer(2)
        if self.ring.characteristic == 2:
            raise ArithmeticError("a sign cannot choose between two points")
        return [((x + y) + sign * (x - y)) / two for x, y in zip(point, opposite, strict=True)]

    def _multiple(self, n: int, point: list[Factored]) -> list[Factored]:
        total = point = point if n > 0 else self._run(self._model.negation, point)
        for bit in f"{abs(n):b}"[1:]:
            total = self._run(self._model.doubling, total)
            if bit == "1":
                total = self._run(self._model.addition, point, total)
        return total

    def _run(self, law: Program, *points: Sequence[Factored]) -> list[Factored]:
        operands = dict(zip(law.inputs, (x for point in points for x in point), strict=True))
        values = evaluate(law, self.ring, self._values | operands)
        return [values[name] for name in law.outputs]
