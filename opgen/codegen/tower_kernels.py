"""Makes the product and the square of a small extension of GF(p) from proved tower formulas."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from opgen.algebra.field import Field
from opgen.algebra.fields import finite_field
from opgen.algebra.solver import Unsolved, Values, constants_system
from opgen.codegen.lowering.program import Lowering
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Equation, Expression, renamed
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE, Constants, Tower
from opgen.ir.operations import Op
from opgen.ir.program import Step
from opgen.kernels.runtime import FieldOptions, FieldRuntime, Kernels, runtime_for
from opgen.library import library
from opgen.low import Value
from opgen.passes.descent import tower_operation
from opgen.verify import require_proof

_LARGEST_DEGREE = 3
_FEWEST_BITS = 193  # with shorter primes, the sums cost more than the product that they save


def runtime_of(field: Field, options: FieldOptions) -> FieldRuntime:
    """The field's kernels, with formulas in place of the schoolbook's where they save work."""
    if field.p.bit_length() >= _FEWEST_BITS and 1 < field.m <= _LARGEST_DEGREE:
        options = replace(options, mul=_best(field, Op.MUL), square=_best(field, Op.SQUARE))
    return runtime_for(field, options)


@dataclass(frozen=True, eq=False)
class TowerKernel:
    """A formula on the coefficients. Products are reduced only where more than a sum needs them."""

    formula: Formula
    constants: Values

    @property
    def _steps(self) -> list[Step]:
        program = elementary(self.formula.program, LARGE)
        fixed = program.constant_names()
        return [step for step in program.steps if step.target not in fixed]

    def _unreduced(self) -> tuple[set[str], set[str]]:
        """The products and their sums, and those among them whose reduced value is read."""
        steps, unreduced, read = self._steps, set[str](), set(self.formula.program.outputs)
        variables = {*self.formula.program.inputs, *(step.target for step in steps)}
        for step in steps:
            if step.op in (Op.ADD, Op.SUB) and unreduced.issuperset(step.operands):
                unreduced.add(step.target)
                continue
            read.update(step.reads)
            if step.op in (Op.MUL, Op.SQUARE) and variables.issuperset(step.operands):
                unreduced.add(step.target)
        return unreduced, unreduced & read

    @property
    def work(self) -> tuple[int, int, int]:
        """Products and reductions, which cost about the same; all steps; the long ones."""
        unreduced, reduced = self._unreduced()
        products = (s for s in self._steps if s.target in unreduced and s.op in (Op.MUL, Op.SQUARE))
        return sum(1 for _ in products) + len(reduced), len(self._steps), len(unreduced)

    def __call__(self, K: Kernels, coefficients: Sequence[Value]) -> list[Value]:
        assert K.mul_unreduced and K.square_unreduced and K.reduce
        program, (unreduced, reduced) = self.formula.program, self._unreduced()
        lowering = Lowering(K, program, self.constants)
        values, wide = dict(zip(program.inputs, coefficients, strict=True)), dict[str, Value]()
        for step in self._steps:
            name = step.target
            if name not in unreduced:
                (values[name],) = lowering.run(values, [name])
            elif step.op in (Op.ADD, Op.SUB):
                x, y = (wide[operand] for operand in step.reads)
                wide[name] = x + y if step.op is Op.ADD else x - y
            else:
                product = K.mul_unreduced if step.op is Op.MUL else K.square_unreduced
                wide[name] = product(*(values[operand] for operand in step.reads))
            if name in reduced:
                values[name] = K.reduce(wide[name])
        return [values[name] for name in program.outputs]


@cache
def _best(field: Field, op: Op) -> TowerKernel | None:
    m = field.m
    is_symmetric = op is Op.SQUARE and len(field.modulus or ()) == 2
    schoolbook = (m * (m + 1) // 2 if is_symmetric else m * m) + m
    best = min(_fitting(field, op), key=lambda kernel: kernel.work, default=None)
    if best is None or best.work[0] > schoolbook:
        return None
    require_proof(best.formula)
    return best


def _fitting(field: Field, op: Op) -> Iterator[TowerKernel]:
    """The library's formulas whose tower, for some values of its parameters, is this field."""
    for tower in (x for x in library().all_definitions() if isinstance(x, Tower)):
        if tower.base or tower.characteristic != LARGE or not _has_power_basis(tower, field.m):
            continue
        for formula in library().formulas(f"{tower.name}/"):
            if tower_operation(replace(formula, own_constants=Constants())) is op:
                system = constants_system(formula.constants, _same_modulus(tower, field))
                with suppress(Unsolved):
                    yield TowerKernel(
                        formula, system.solve(finite_field(field.p), {}, Random(0), 16)
                    )


def _has_power_basis(tower: Tower, degree: int) -> bool:
    t = tower.generators[0]
    return tower.basis == (1, t, Apply(Op.SQUARE, (t,)))[:degree]


def _same_modulus(tower: Tower, field: Field) -> Iterator[Equation]:
    """Two monic polynomials of degree m are equal if they agree at m points."""
    for t in range(field.m):
        names: dict[str, Expression] = {x: x for x in tower.constants.names} | {
            tower.generators[0]: t
        }
        value = sum(c * t**exponent for exponent, c in field.modulus or ())
        yield Equation(renamed(tower.equations[0].difference, names.__getitem__), value)
