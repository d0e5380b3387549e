"""Applies users' identities, in either direction, wherever a value has the form of one side."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

from opgen.dsl.identities import Identity
from opgen.errors import CheckError
from opgen.ir.cost import CostModel, cost_of
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Equation, Expression, renamed, value_of
from opgen.ir.formula import Formula
from opgen.ir.model import LARGE
from opgen.ir.operations import Op
from opgen.ir.program import Program, ProgramBuilder
from opgen.passes import with_program
from opgen.passes.dead_code import remove_dead_code
from opgen.passes.fingerprints import Fingerprinter
from opgen.passes.reuse import reuse_values
from opgen.verify import prove_identity

_FACTORS = [Fraction(n) ** power for n in (1, -1, 2, -2, 4, -4) for power in (1, -1)]
_MAX_CUTS = 40
_MAX_ROUNDS = 12
_MAX_RESULTS = 6


def proved_equations(identities: Sequence[Identity], characteristic: int) -> list[Equation]:
    """Those meant for this characteristic. Raises CheckError if one of them is false."""
    chosen = [x for x in identities if x.characteristic in (None, characteristic)]
    for identity in chosen:
        if not prove_identity(identity.equation, characteristic):
            where = f"characteristic {characteristic}" if characteristic else "large characteristic"
            cause = f"the identity `{identity.name}` is false in {where}"
            remedy = "correct it, or say where it holds with a line like `characteristic 2`"
            raise CheckError(cause, remedy, identity.equation.location)
    return [identity.equation for identity in chosen]


def rewritten(formula: Formula, equations: Sequence[Equation], model: CostModel) -> list[Formula]:
    """The cheapest variants, best first. Rewriting goes on for as long as it lowers the price."""
    fingerprinter = Fingerprinter(formula)
    best, variants = formula, {}
    best_price = model.price(cost_of(formula))
    for _ in range(_MAX_ROUNDS):
        program = elementary(best.program, formula.characteristic)
        for target, expression in (
            m for e in equations for m in _matches(program, e, fingerprinter)
        ):
            changed = elementary(_replaced(program, target, expression), formula.characteristic)
            changed = remove_dead_code(reuse_values(remove_dead_code(changed), fingerprinter))
            if changed != program:
                variant = with_program(formula, changed)
                variants[variant] = model.price(cost_of(variant))
        if min(variants.values(), default=best_price) >= best_price:
            break
        best, best_price = min(variants.items(), key=lambda item: item[1])
    return sorted(variants, key=variants.__getitem__)[:_MAX_RESULTS]


def _matches(
    program: Program, equation: Equation, fingerprinter: Fingerprinter
) -> Iterator[tuple[str, Expression]]:
    """Each value that is a small multiple of the identity's two sides, with those sides."""
    values = {name: fingerprint[0] for name, fingerprint in fingerprinter.of(program).items()}
    field, names = next(iter(values.values())).field, equation.names
    factors = _FACTORS if fingerprinter.characteristic == LARGE else _FACTORS[:4]
    ratios = {field.integer(q.numerator) / q.denominator: q for q in reversed(factors)}
    operands = {step.target: step.reads for step in program.steps}
    for target in operands:
        wanted = {values[target] * ratio: q for ratio, q in ratios.items()}
        for cut in _cuts(target, operands, len(names)):
            for choice in permutations(cut):
                binding = dict(zip(names, choice, strict=True))
                with suppress(ArithmeticError, KeyError):
                    given = {name: values[x] for name, x in binding.items()}
                    factor = 1 / wanted[value_of(equation.left, field, given)]
                    for side in (equation.left, equation.right):
                        yield target, _times(factor, renamed(side, binding.__getitem__))
                    break


def _cuts(target: str, operands: dict[str, tuple[str, ...]], size: int) -> list[tuple[str, ...]]:
    """Sets of `size` earlier values from which `target` is computed, the nearest first."""
    cuts = [tuple(sorted(set(operands[target])))]
    for cut in cuts:
        for name in (name for name in cut if name in operands):
            deeper = tuple(sorted({*cut, *operands[name]} - {name}))
            if deeper not in cuts and len(deeper) <= size + 2 and len(cuts) < _MAX_CUTS * size:
                cuts.append(deeper)
    return [cut for cut in cuts if len(cut) == size][:_MAX_CUTS]


def _times(factor: Fraction, expression: Expression) -> Expression:
    if abs(factor.numerator) > 1:
        expression = Apply(Op.MUL, (abs(factor.numerator), expression))
    if factor.denominator > 1:
        expression = Apply(Op.DIV, (expression, factor.denominator))
    return Apply(Op.NEG, (expression,)) if factor < 0 else expression


def _replaced(program: Program, target: str, expression: Expression) -> Program:
    builder = ProgramBuilder(program.inputs, program.constants)
    for step in program.steps:
        builder.assign(
            step.target, expression if step.target == target else Apply(step.op, step.operands)
        )
    return builder.finish(program.outputs)
