"""Trades products for squares, or back, by 2uv = (u + v)^2 - u^2 - v^2."""

from collections import defaultdict

from opgen.ir.cost import CostModel
from opgen.ir.model import LARGE
from opgen.ir.operations import Op
from opgen.ir.program import Operand, Program, Step
from opgen.passes.dead_code import remove_dead_code
from opgen.passes.fingerprints import Fingerprint, Fingerprinter, multiplied, scaled
from opgen.passes.reuse import reuse_values
from opgen.passes.rewriter import Rewriter, Signed

Multiples = dict[str, tuple[int, str]]


def products_to_squares(
    program: Program, fingerprinter: Fingerprinter, model: CostModel
) -> Program:
    """Wherever the program squares both factors anyway, and the trade pays."""
    gain = model["M"] - model["S"] - 3 * model["A"]
    if fingerprinter.characteristic != LARGE or gain < 1e-9:
        return program
    values, constants, multiples = (
        fingerprinter.of(program),
        program.constant_names(),
        _multiples(program),
    )
    squared = {values[step.target] for step in program.steps if step.op is Op.SQUARE}
    only_doubled = _only_doubled(program, multiples)
    rewriter = Rewriter(program)
    traded: dict[str, tuple[int, Signed]] = {}  # a product is half of this multiple

    def squared_part(x: Operand) -> tuple[int, str] | None:
        if isinstance(x, int) or x in constants:
            return None
        options = [(1, x), multiples.get(x, (1, x))]
        return next((o for o in options if multiplied(values[o[1]], values[o[1]]) in squared), None)

    for step in program.steps:
        parts = [*filter(None, map(squared_part, step.operands))] if step.op is Op.MUL else []
        factor, base = multiples.get(step.target, (1, ""))
        if base in traded:
            value = _halved(rewriter, factor * traded[base][0], traded[base][1])
            rewriter.define(step.target, value)
            continue
        if len(parts) == 2:
            (j, u), (k, v) = parts
            if j * k % 2 == 0 or step.target in only_doubled or gain > model["K"] + 1e-9:
                traded[step.target] = j * k, _doubled_product(rewriter, rewriter[u], rewriter[v])
                rewriter.define(step.target, _halved(rewriter, *traded[step.target]))
                continue
        rewriter.keep(step)
    return reuse_values(rewriter.finish(), fingerprinter) if traded else program


def squares_to_products(
    program: Program, fingerprinter: Fingerprinter, model: CostModel
) -> Program:
    """The way back, for fields in which a square saves too little."""
    if (
        fingerprinter.characteristic != LARGE
        or model["S"] + 3 * model["A"] <= model["M"] + model["K"]
    ):
        return program
    values, uses = fingerprinter.of(program), program.use_counts()
    sums = {s.target: s.reads for s in program.steps if s.op in (Op.ADD, Op.SUB)}
    products: dict[Fingerprint, tuple[int, str, str]] = {}
    rewriter = Rewriter(program)
    for step in program.steps:
        if found := products.get(values[step.target]):
            factor, u, v = found
            product = rewriter.emit(Op.MUL, rewriter[u], rewriter[v])
            rewriter.define(step.target, rewriter.multiple(factor, product))
            continue
        rewriter.keep(step)
        terms = sums.get(str(step.operands[0]), ())
        if step.op is Op.SQUARE and uses[step.target] == 1 and len(terms) == 2:
            u, v = terms
            for factor in (2, -2, 4, -4):
                products[scaled(multiplied(values[u], values[v]), factor)] = factor, u, v
    return reuse_values(remove_dead_code(rewriter.finish()), fingerprinter) if products else program


def _multiples(program: Program) -> Multiples:
    def multiple(step: Step) -> tuple[int, str] | None:
        match step.op, step.operands:
            case Op.MUL, (int(factor), str(name)) | (str(name), int(factor)):
                return factor, name
            case Op.ADD, (str(name), other) if name == other:
                return 2, name
        return None

    return {step.target: found for step in program.steps if (found := multiple(step))}


def _only_doubled(program: Program, multiples: Multiples) -> set[str]:
    """The values that are read only to take even multiples of them."""
    is_even: dict[str, list[bool]] = defaultdict(list)
    for step in program.steps:
        for name in step.reads:
            is_even[name].append(multiples.get(step.target, (1, name))[0] % 2 == 0)
    return {name for name, reads in is_even.items() if all(reads)} - set(program.outputs)


def _doubled_product(rewriter: Rewriter, u: Signed, v: Signed) -> Signed:
    result = rewriter.emit(Op.SQUARE, rewriter.emit(Op.ADD, u, v))
    for factor in (u, v):
        result = rewriter.emit(Op.SUB, result, rewriter.emit(Op.SQUARE, factor))
    return result


def _halved(rewriter: Rewriter, factor: int, value: Signed) -> Signed:
    if factor % 2 == 0:
        return rewriter.multiple(factor // 2, value)
    multiple = rewriter.multiple(factor, value)
    return rewriter.emit(Op.MUL, multiple, rewriter.emit(Op.INVERSE, Signed(2)))
