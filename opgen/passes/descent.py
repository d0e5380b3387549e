"""Rewrites a formula on a nested tower in the operations of the next field down."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

from opgen.algebra.expansion import NotRational
from opgen.algebra.tower_tables import Coordinates, TowerTable
from opgen.errors import InputError
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Expression, names_in, renamed
from opgen.ir.formula import Formula, Port
from opgen.ir.model import Constants, Tower
from opgen.ir.nesting import as_printed
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Program, ProgramBuilder, Step, is_anonymous
from opgen.ir.towers import base_name, views_of
from opgen.passes.dead_code import remove_dead_code
from opgen.passes.folding import fold_constants, known_integers
from opgen.verify import require_proof

_COEFFICIENTWISE = (Op.COPY, Op.NEG, Op.ADD, Op.SUB)


def tower_operation(formula: Formula) -> Op | None:
    """MUL, SQUARE or INVERSE, if the formula is that for all elements and all parameters."""
    own = formula.own_constants
    is_narrowed = any(assumption.left not in own.parameters for assumption in own.assumptions)
    if (
        is_narrowed
        or formula.givens
        or formula.conditions
        or formula.scalars
        or formula.scalar_outputs
    ):
        return None
    inputs, outputs = ([port.name for port in ports] for ports in (formula.inputs, formula.outputs))
    match [(claim.left, claim.right) for claim in formula.claims]:
        case [(c, Apply(Op.MUL | Op.SQUARE | Op.INVERSE as op, x))] if [c] == outputs:
            return op if sorted(map(str, x)) == inputs else None
        case [(Apply(Op.MUL, x), 1)] if len(inputs) == 1 and {*inputs, *outputs} == set(x):
            return Op.INVERSE
    return None


def arithmetic_of(tower: Tower, candidates: Iterable[Formula]) -> dict[Op, Formula]:
    """The cheapest product, square and inverse among the candidates, each proved."""
    prices, chosen = CostModel.parse("", tower.characteristic), {}
    fitting = (formula for formula in candidates if formula.space == tower)
    for formula in sorted(fitting, key=lambda formula: prices.price(cost_of(formula))):
        if (op := tower_operation(formula)) and op not in chosen:
            require_proof(formula)
            chosen[op] = formula
    return chosen


def descend(formula: Formula, candidates: Iterable[Formula]) -> Formula:
    """The same claims, with each coefficient split over the field below it.

    `candidates` may give that field's arithmetic; a product that they lack is the schoolbook's.
    What is stated of single coefficients is left out. The result still needs a proof.
    """
    base = formula.tower.base
    assert base
    arithmetic = arithmetic_of(base, candidates)
    descent = _Descent(formula, base, arithmetic)
    lower = views_of(formula.tower)[base_name(base)]

    def moved(ports: Sequence[Port]) -> tuple[Port, ...]:
        return tuple(Port(port.name, lower) for port in ports)

    result = replace(
        formula,
        space=lower,
        inputs=moved(formula.inputs),
        hidden=moved(formula.hidden),
        outputs=moved(formula.outputs),
        scalars=descent.parts(formula.scalars),
        scalar_outputs=descent.parts(formula.scalar_outputs),
        claims=tuple(claim.renamed(descent.whole) for claim in formula.claims),
        givens=tuple(given.renamed(descent.whole) for given in formula.givens),
        own_constants=descent.constants
        + sum((x.own_constants for x in arithmetic.values()), Constants()),
        conditions=(),
        definitions=(),
        guarantees=(),
        stated_cost="",
        dialect=None,
    )
    p = formula.characteristic
    program = elementary(descent.program(result.constants.names), p)
    program = remove_dead_code(fold_constants(program, known_integers(result), p))
    return replace(result, program=as_printed(program))


class _Descent:
    def __init__(self, formula: Formula, base: Tower, arithmetic: dict[Op, Formula]) -> None:
        self._formula, self._base, self._arithmetic = formula, base, arithmetic
        self._degree = len(base.basis)
        # A parameter that is given in the base's generators is an element of the base.
        self._defined: dict[str, Expression] = {}
        own, inside = formula.own_constants, set(base.generators)
        for assumption in (x for x in own.assumptions if inside.intersection(x.names)):
            if assumption.left not in own.parameters or assumption.left in names_in(
                assumption.right
            ):
                raise self._refusal(f"assumes an equation in {base.name} that defines no parameter")
            inside.add(str(assumption.left))
            self._defined[str(assumption.left)] = renamed(assumption.right, self.whole)
        self.constants = own.split(inside)[0]
        names = formula.constants.split(inside)[0].names
        self._table = TowerTable(base, names, known_integers(formula))

    def _refusal(self, cause: str) -> InputError:
        formula, remedy = self._formula, f"state it over {base_name(self._base)} yourself"
        return InputError(f"`{formula.name}` {cause}", remedy, formula.location)

    def parts(self, names: Iterable[str]) -> tuple[str, ...]:
        """a1 becomes a2, a3 in degree 2, and a scalar r becomes r_c0, r_c1."""
        indices = {
            x: (port, j) for port in self._formula.ports for j, x in enumerate(port.variables)
        }
        return tuple(
            f"{indices[name][0].name.lower()}{indices[name][1] * self._degree + k}"
            if name in indices
            else f"{name}_c{k}"
            for name in names
            for k in range(self._degree)
        )

    def whole(self, name: str) -> Expression:
        """What a name in a claim stands for, in the new inputs and outputs."""
        if name not in (*self._formula.scalars, *self._formula.scalar_outputs):
            return self._defined.get(name, name)
        pairs = zip(self.parts([name]), self._base.basis, strict=True)
        terms: list[Expression] = [x if b == 1 else Apply(Op.MUL, (x, b)) for x, b in pairs]
        return reduce(lambda left, right: Apply(Op.ADD, (left, right)), terms)

    def program(self, constants: Sequence[str]) -> Program:
        old = elementary(self._formula.program, self._formula.characteristic)
        self._builder = builder = ProgramBuilder(self.parts(old.inputs), constants)
        self._constants: dict[Operand, Expression] = {x: self.whole(x) for x in old.constants}
        self._values: dict[Operand, list[Operand]] = {x: [*self.parts([x])] for x in old.inputs}
        for step in old.steps:
            if not self._is_constant_step(step):
                self._values[step.target] = self._step(step)
                if not is_anonymous(step.target) and step.target not in old.outputs:
                    for name, value in zip(
                        self.parts([step.target]), self._values[step.target], strict=True
                    ):
                        builder.bind(name, value)
        results = [value for output in old.outputs for value in self._coefficients(output)]
        for name, value in zip(self.parts(old.outputs), results, strict=True):
            builder.bind(name, value)
        return builder.finish(self.parts(old.outputs))

    def _constant(self, operand: Operand) -> Expression | None:
        return operand if isinstance(operand, int) else self._constants.get(operand)

    def _is_constant_step(self, step: Step) -> bool:
        """Records it if so. The inverse of a constant of the base is worked out as a value is."""
        operands = tuple(x for x in map(self._constant, step.operands) if x is not None)
        if len(operands) < len(step.operands):
            return False
        try:
            self._table.coordinates(Apply(step.op, operands))
        except NotRational:
            return False
        self._constants[step.target] = Apply(step.op, operands)
        return True

    def _coefficients(self, operand: Operand) -> list[Operand]:
        if (constant := self._constant(operand)) is None:
            return self._values[operand]
        return [self._builder.lower(x) for x in self._table.coordinates(constant)]

    def _step(self, step: Step) -> list[Operand]:
        if step.op is Op.MUL:
            for factor, other in (step.operands, step.operands[::-1]):
                if (constant := self._constant(factor)) is not None:
                    images = (Apply(Op.MUL, (constant, b)) for b in self._base.basis)
                    return self._combined(
                        map(self._table.coordinates, images), self._coefficients(other)
                    )
        x = [self._coefficients(operand) for operand in step.operands]
        if step.op in _COEFFICIENTWISE:
            return [self._builder.emit(step.op, *column) for column in zip(*x, strict=True)]
        if step.op is Op.CUBE:
            return self._operation(Op.MUL, [self._operation(Op.SQUARE, x), *x])
        return self._operation(step.op, x)

    def _operation(self, op: Op, x: list[list[Operand]]) -> list[Operand]:
        builder, basis = self._builder, self._base.basis
        if formula := self._arithmetic.get(op):
            given = zip(
                formula.program.inputs, (value for each in x for value in each), strict=True
            )
            return builder.inline(formula.program, {c: c for c in builder.constants} | dict(given))
        if op is Op.SQUARE:
            return self._operation(Op.MUL, x * 2)
        if op is not Op.MUL:
            raise self._refusal(f"uses `{op.value}`, for which {self._base.name} has no formula")
        images = (self._table.coordinates(Apply(Op.MUL, (b, c))) for b in basis for c in basis)
        return self._combined(images, [builder.emit(Op.MUL, a, b) for a in x[0] for b in x[1]])

    def _combined(
        self, vectors: Iterable[Coordinates], scalars: Sequence[Operand]
    ) -> list[Operand]:
        """The sum of each constant vector times its scalar."""
        builder = self._builder
        totals: list[Operand] = [0] * self._degree
        for vector, scalar in zip(vectors, scalars, strict=True):
            for k, entry in ((k, entry) for k, entry in enumerate(vector) if entry != 0):
                op, size = (
                    (Op.SUB, -entry) if isinstance(entry, int) and entry < 0 else (Op.ADD, entry)
                )
                totals[k] = builder.emit(
                    op, totals[k], builder.emit(Op.MUL, builder.lower(size), scalar)
                )
        return totals
