"""Puts a claim of high degree, such as 5*P1 or 2*P1 + P2, together from steps of low degree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from opgen.ir.claim import combination
from opgen.ir.expression import Apply, Equation, Expression
from opgen.ir.formula import Formula, Port, PortSpace
from opgen.ir.model import Coordinates
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Program, ProgramBuilder
from opgen.passes import with_program
from opgen.search.laws.charts import chart_of
from opgen.search.terms import spelt_term

_SUM = Apply(Op.ADD, ("P1", "P2"))
_DIFFERENCE = Equation("P3", Apply(Op.SUB, ("P2", "P1")))


def needs_chain(formula: Formula) -> bool:
    return any(_is_composite(claim.right) for claim in formula.claims)


def _is_composite(expression: Expression) -> bool:
    multiples = [abs(n) for n in combination(expression).values()]
    return sum(multiples) > (3 if len(multiples) == 1 else 2)


def chained(claim: Formula, derive: Callable[[Formula], Formula]) -> Formula:
    """An unproved program for `claim`. `derive` is asked once for each kind of step."""
    return _Chain(claim, derive).formula()


@dataclass(frozen=True)
class _Point:
    space: PortSpace
    values: tuple[Operand, ...]
    port: Port | None = None  # if it is an input


class _Chain:
    def __init__(self, claim: Formula, derive: Callable[[Formula], Formula]) -> None:
        self._claim, self._derive = claim, derive
        assert isinstance(claim.space, Coordinates)
        self._space = claim.space  # of the points in between
        self._own = claim.own_constants
        self._steps: dict[Formula, Program] = {}
        self._calls: list[tuple[Program, list[Operand], tuple[Operand, ...]]] = []
        self._points = {x.name: _Point(x.space, x.variables, x) for x in claim.inputs}
        self._multiples: dict[tuple[int, _Point], _Point] = {}

    def formula(self) -> Formula:
        ports = {port.name: port for port in self._claim.outputs}
        for equation in self._claim.claims:
            name = str(equation.left)
            self._points[name] = self._converted(self._combination(equation.right), ports[name])
        # The steps may have brought constants of their own, so the program is only now begun.
        formula = replace(self._claim, own_constants=self._own)
        builder = ProgramBuilder(formula.program.inputs, formula.constants.names)
        values: dict[Operand, Operand] = {name: name for name in builder.scope}
        for program, operands, results in self._calls:
            arguments = dict(zip(program.inputs, map(values.__getitem__, operands), strict=True))
            handles = builder.inline(program, {**builder.scope, **arguments})
            values |= dict(zip(results, handles, strict=True))
        for name, port in ports.items():
            for variable, value in zip(port.variables, self._points[name].values, strict=True):
                builder.bind(variable, values[value])
        return with_program(formula, builder.finish(formula.program.outputs))

    def _combination(self, expression: Expression) -> _Point:
        parts = []
        for term, n in sorted(combination(expression).items(), key=lambda pair: -abs(pair[1])):
            point = self._points[term.point]
            if term.maps or term.signs or n < 0:
                image = spelt_term(replace(term, point="P1"), 1)
                point = self._step(Apply(Op.NEG, (image,)) if n < 0 else image, [point])
            parts.append(self._multiple(abs(n), point))
        total, *rest = parts
        for part in rest:
            total = self._step(_SUM, [total, part])
        return total

    def _multiple(self, n: int, point: _Point) -> _Point:
        if n == 1:
            return point
        if (n, point) not in self._multiples:
            if factor := next((q for q in (2, 3) if n % q == 0), 0):
                result = self._step(
                    Apply(Op.MUL, (factor, "P1")), [self._multiple(n // factor, point)]
                )
            elif chart_of(self._space).affine:
                result = self._step(_SUM, [self._multiple(n - 1, point), point])
            else:
                halves = [self._multiple(n // 2, point), self._multiple(n - n // 2, point)]
                result = self._step(_SUM, [*halves, point], [_DIFFERENCE])
            self._multiples[n, point] = result
        return self._multiples[n, point]

    def _converted(self, point: _Point, port: Port) -> _Point:
        guarantees = [x for x in self._claim.guarantees if set(x.names) & set(port.variables)]
        if point.space == port.space and not guarantees:
            return point
        return self._step("P1", [point], result=port, guarantees=guarantees)

    def _step(
        self,
        expression: Expression,
        operands: Sequence[_Point],
        givens: Sequence[Equation] = (),
        result: Port | None = None,
        guarantees: Sequence[Equation] = (),
    ) -> _Point:
        """The operands are P1, P2 and P3 in `expression` and `givens`."""
        claim = self._claim
        inputs = tuple(Port(f"P{n}", point.space) for n, point in enumerate(operands, 1))
        output = Port("P4", result.space if result else self._space)
        names = {name: name for name in claim.constants.names}
        pairs = zip([*(point.port for point in operands), result], (*inputs, output), strict=True)
        for old, new in pairs:
            names |= dict(zip(old.variables, new.variables, strict=True)) if old else {}

        def restated(equations: Sequence[Equation]) -> tuple[Equation, ...]:
            return tuple(
                x.renamed(names.__getitem__) for x in equations if set(x.names) <= {*names}
            )

        variables = tuple(name for port in inputs for name in port.variables)
        step = replace(
            claim,
            inputs=inputs,
            outputs=(output,),
            claims=(Equation(output.name, expression),),
            program=Program(variables, (), (), output.variables),
            givens=tuple(givens),
            conditions=restated(claim.conditions),
            guarantees=restated(guarantees),
            properties=frozenset(),
        )
        if step not in self._steps:
            found = self._derive(replace(step, own_constants=self._own))
            self._own += found.own_constants
            self._steps[step] = found.program
        values = tuple(f"{name} of step {len(self._calls)}" for name in output.variables)
        self._calls.append((self._steps[step], [x for p in operands for x in p.values], values))
        return _Point(output.space, values)
