"""Carries a fixed factor times some coordinates, so that a product by it needs no round of its own.

With T = c*Z at hand, c*(X*Z) is X*T, which is ready as soon as X*Z. The factor is a constant, or an
input that stays the same from run to run, such as the difference in a ladder.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from random import Random

from opgen.ir.cost import CostModel, cost_of, step_kinds
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Equation, Expression
from opgen.ir.formula import Formula, Port
from opgen.ir.model import Constants, Coordinates
from opgen.ir.nesting import as_printed
from opgen.ir.operations import Op
from opgen.ir.program import Operand, ProgramBuilder
from opgen.passes.dead_code import remove_dead_code
from opgen.search.enlarging import fresh_variables

_TRIES = 6  # of the free choices, for each set of coordinates
_MOST_CARRIED = 3
_LINEAR = (Op.ADD, Op.SUB, Op.NEG)


def repeated_inputs(formula: Formula) -> tuple[Port, ...]:
    """Those that the outputs replace in the next run."""
    is_ladder = (
        bool(formula.model and formula.givens)
        and len(formula.inputs) - 1 == len(formula.outputs) == 2
    )
    return formula.inputs[1:] if is_ladder else formula.inputs[:1]


def absorbing_variants(formula: Formula, model: CostModel, seed: int) -> list[Formula]:
    """One for each factor and set of coordinates. None is proved."""
    formula = replace(formula, program=elementary(formula.program, formula.characteristic))
    rng, variants, read = Random(seed), [], formula.program.use_counts()
    repeated = repeated_inputs(formula)
    fixed = list(formula.inputs[0].variables) if len(repeated) > 1 else []
    if "D" in step_kinds(formula.program, formula.constants.signs).values():
        fixed += formula.constants.parameters
    for factor in (name for name in fixed if name in read and not formula.scalars):
        for size in range(1, _MOST_CARRIED + 1):
            for places in combinations(range(len(repeated[0].variables)), size):
                tries = [_absorbed(formula, factor, places, model, rng) for _ in range(_TRIES)]
                variants.append(min(tries, key=lambda x: model.price(cost_of(x))))
    return variants


def _absorbed(
    formula: Formula, factor: str, places: Sequence[int], model: CostModel, rng: Random
) -> Formula:
    added = fresh_variables(formula, len(places))
    # For each variable of an input or an output that is carried, the name of its multiple.
    before, after = (
        {
            port.variables[place]: letter + port.name.removeprefix("P")
            for port in ports
            for place, letter in zip(places, added, strict=True)
        }
        for ports in (repeated_inputs(formula), formula.outputs)
    )
    if factor in formula.constants.names:
        result = _on_wider_coordinates(formula, factor, places, added)
    else:
        # Coordinates cannot speak of another point, so these multiples go beside the points.
        given, claimed = (
            tuple(Equation(multiple, _times(factor, x)) for x, multiple in multiples.items())
            for multiples in (before, after)
        )
        result = replace(
            formula,
            scalars=tuple(before.values()),
            scalar_outputs=tuple(after.values()),
            conditions=formula.conditions + given,
            guarantees=formula.guarantees + claimed,
        )
    graph = _Graph(result, factor, model, rng)
    graph.multiples.update(before.items())
    values = graph.read(formula)
    for name in formula.program.outputs:
        graph.builder.bind(name, values[name])
    for name, multiple in after.items():
        graph.builder.bind(multiple, graph.scaled(values[name]))
    outputs = [
        *(name for port in result.outputs for name in port.variables),
        *result.scalar_outputs,
    ]
    program = as_printed(remove_dead_code(graph.builder.finish(outputs)))
    return replace(result, program=program, stated_cost="")


def _on_wider_coordinates(
    formula: Formula, factor: str, places: Sequence[int], added: Sequence[str]
) -> Formula:
    """With its old program."""
    repeated = repeated_inputs(formula)
    space = repeated[0].coordinates
    # Coordinates may name only their own constants, so they take over those that they need.
    needs_own = factor not in space.constants.names
    wide = Coordinates(
        f"{space.name}-with-{''.join(added).lower()}",
        space.model,
        (*space.variables, *added),
        (
            *space.relations,
            *map(Equation, added, (_times(factor, space.variables[i]) for i in places)),
        ),
        space.own_constants + formula.own_constants if needs_own else space.own_constants,
        space.neutral and (*space.neutral, *(_times(factor, space.neutral[i]) for i in places)),
    )
    return replace(
        formula,
        space=wide,
        inputs=tuple(Port(x.name, wide) if x in repeated else x for x in formula.inputs),
        outputs=tuple(Port(x.name, wide) for x in formula.outputs),
        own_constants=Constants() if needs_own else formula.own_constants,
    )


def _times(factor: str, value: Expression) -> Expression:
    return 0 if value == 0 else factor if value == 1 else Apply(Op.MUL, (factor, value))


class _Graph:
    """A program in which each value is made once, and knows how many rounds it waits for."""

    def __init__(self, formula: Formula, factor: str, model: CostModel, rng: Random) -> None:
        inputs = [name for port in formula.inputs for name in port.variables]
        self.builder = ProgramBuilder([*inputs, *formula.scalars], formula.constants.names)
        self.multiples: dict[Operand, Operand] = {}  # each value's product by the factor
        self._factor, self._rng, self._is_constant_dear = factor, rng, model["D"] >= 0.5
        self._made: dict[tuple[Op, tuple[Operand, ...]], Operand] = {}
        self._steps: dict[Operand, tuple[Op, tuple[Operand, ...]]] = {}
        self._rounds: dict[Operand, int] = dict.fromkeys(self.builder.inputs, 0)

    def read(self, formula: Formula) -> dict[Operand, Operand]:
        """Its values, with each product by the factor absorbed."""
        values: dict[Operand, Operand] = {}
        for step in formula.program.steps:
            x = tuple(values.get(name, name) for name in step.operands)
            if step.op is Op.COPY:
                value = x[0]
            elif step.op is Op.MUL and (found := self._multiple_of_factor(x)):
                value = found
            else:
                value = self._emit(step.op, *x)
            values[step.target] = value
        return values

    def _multiple_of_factor(self, operands: tuple[Operand, ...]) -> Operand | None:
        """The product, if it is a value times the factor or an integer multiple of that."""
        for constant, value in (operands, operands[::-1]):
            op, parts = self._steps.get(constant, (None, ()))
            if value in self._rounds and constant == self._factor:
                return self.scaled(value)
            if value in self._rounds and op is Op.MUL and self._factor in parts:
                other = parts[parts[0] == self._factor]
                if isinstance(other, int):
                    return self._emit(Op.MUL, other, self.scaled(value))
        return None

    def scaled(self, value: Operand) -> Operand:
        """The value times the factor, in the fewest rounds. Ties go to what is already made."""
        if value not in self.multiples:
            op, x = self._steps.get(value, (None, ())) if value in self._rounds else (None, ())
            options = []
            if op in _LINEAR:
                options.append(self._emit(op, *map(self.scaled, x)))
            elif op in (Op.MUL, Op.SQUARE):
                sides = [(a, b) for a, b in ((x[0], x[-1]), (x[-1], x[0])) if a in self._rounds]
                self._rng.shuffle(sides)
                sides.sort(
                    key=lambda side: side[0] not in self.multiples and self._rng.random() < 0.8
                )
                options += [self._emit(Op.MUL, self.scaled(a), b) for a, b in sides]
            plain = self._emit(Op.MUL, self._factor, value)
            # A rewriting that gains no round only adds products.
            self.multiples[value] = min([plain, *options], key=lambda x: self._rounds.get(x, 0))
        return self.multiples[value]

    def _emit(self, op: Op, *operands: Operand) -> Operand:
        if op is Op.MUL and operands[0] == operands[1]:
            op, operands = Op.SQUARE, operands[:1]
        key = (op, tuple(sorted(operands, key=str)) if op in (Op.MUL, Op.ADD) else operands)
        if key not in self._made:
            value = self._made[key] = self.builder.emit(op, *operands)
            self._steps[value] = (op, operands)
            if rounds := [self._rounds[x] for x in operands if x in self._rounds]:
                self._rounds[value] = max(rounds) + self._takes_round(op, operands)
        return self._made[key]

    def _takes_round(self, op: Op, operands: tuple[Operand, ...]) -> bool:
        constants = [x for x in operands if x not in self._rounds]
        if op is Op.MUL and constants:
            is_dear = self._is_constant_dear and not isinstance(constants[0], int)
            return is_dear or constants[0] == self._factor
        return op not in _LINEAR
