"""Montgomery's trick: inverses of values that do not depend on each other share one inversion."""

from opgen.ir.operations import Op
from opgen.ir.program import Program, Step
from opgen.passes.rewriter import Rewriter, Signed


def merge_inversions(program: Program) -> Program:
    """For an elementary program. Each inversion that goes costs three products."""
    constants = program.constant_names()
    depth: dict[str, int] = {}  # the inversions on the longest way to a value
    layers: dict[int, list[Step]] = {}
    inversions: dict[int, list[Step]] = {}
    for step in program.steps:
        is_inversion = step.op is Op.INVERSE and step.target not in constants
        depth[step.target] = max((depth.get(x, 0) for x in step.reads), default=0) + is_inversion
        (inversions if is_inversion else layers).setdefault(depth[step.target], []).append(step)
    if all(len(steps) == 1 for steps in inversions.values()):
        return program
    rewriter = Rewriter(program)
    for level in range(max(inversions) + 1):
        if level:
            _invert_together(rewriter, inversions[level])
        for step in layers.get(level, ()):
            rewriter.keep(step)
    return rewriter.finish()


def _invert_together(rewriter: Rewriter, steps: list[Step]) -> None:
    values = [rewriter[step.operands[0]] for step in steps]
    products: list[Signed] = values[:1]
    for value in values[1:]:
        products.append(rewriter.emit(Op.MUL, products[-1], value))
    inverse = rewriter.emit(Op.INVERSE, products[-1])
    for index in range(len(steps) - 1, 0, -1):
        rewriter.define(steps[index].target, rewriter.emit(Op.MUL, inverse, products[index - 1]))
        inverse = rewriter.emit(Op.MUL, inverse, values[index])
    rewriter.define(steps[0].target, inverse)
