"""The times of the proofs of the scalar multiplications."""

from collections.abc import Sequence
from time import process_time

from opgen.codegen.algorithms.registry import algorithms
from opgen.codegen.generate import selector_for
from opgen.codegen.lowering.context import Context
from opgen.codegen.proofs.curve import function_of
from opgen.codegen.proofs.prover import judge_multiplication
from opgen.codegen.request import Request
from opgen.codegen.tower_kernels import runtime_of
from opgen.kernels.proofs.verdicts import Verdict
from opgen.kernels.runtime import FieldOptions
from opgen.library.curves import load_curve
from opgen.low.tree import Function

_TIMED = "p256 secp256k1 b233 ss97"


def built(request: Request, path: int = 0) -> tuple[Context, Function]:
    """The request's first multiplication, as `generate` makes it for one of the paths."""
    runtime = runtime_of(request.curve.field, FieldOptions(request.limb_bits))
    F = runtime.kernels(runtime.paths[path])
    context = Context(selector_for(request, runtime), F.inner.kernels if F.inner else F)
    multiply = request.chosen_algorithms[0].build(context, request.options).multiply
    return context, function_of(multiply)


def times(names: Sequence[str]) -> bool:
    """CPU seconds on the fastest path and on the portable one, with no cache."""
    print("| Curve | Algorithm | Fastest path | Portable |\n|---|---|---|---|")
    verdicts = set()
    for curve in map(load_curve, names or _TIMED.split()):
        for name in (x.name for x in algorithms().values() if x.is_provable and not x.unmet(curve)):
            cells = []
            for path in (0, -1):
                context, function = built(Request(curve, algorithms=(name,)), path)
                start, found = process_time(), judge_multiplication(context, name, function)
                verdicts.add(found.verdict)
                is_proved = found.verdict is Verdict.PROVED
                cells.append(f"{process_time() - start:.1f}" if is_proved else found.reason)
            print(f"| {curve.name} | {name} | {' | '.join(cells)} |", flush=True)
    return verdicts == {Verdict.PROVED}
