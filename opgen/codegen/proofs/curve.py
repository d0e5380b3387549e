"""What `opgen verify --curve` proves above the kernels of the curve's field."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from opgen.codegen.algorithms.registry import algorithms, default_algorithm
from opgen.codegen.features.scalars import load_residues
from opgen.codegen.generate import selector_for
from opgen.codegen.lowering.context import Context
from opgen.codegen.proofs.prover import judge_multiplication, judge_reduction, try_multiplication
from opgen.codegen.request import Request
from opgen.codegen.small.builders import build_algorithm
from opgen.kernels.family import FieldRuntime
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.cache import ProofCache
from opgen.kernels.proofs.prover import with_chain
from opgen.kernels.proofs.verdicts import Finding, Verdict
from opgen.low import CpuPath, Routine
from opgen.low.definitions import Definition
from opgen.low.tree import Function

_SOURCES = ("algebra/*.py", "codegen/proofs/*.py", "codegen/selection/*.py", "ir/*.py")

_Judge = Callable[[Context, str, Function], Finding]


class CurveProofs:
    """For one size of limbs, with the formulas that `generate` chooses."""

    def __init__(self, request: Request, runtime: FieldRuntime, cache: Path | None) -> None:
        self._request, self._runtime, self._cache = request, runtime, cache
        self._selector = selector_for(request, runtime)

    def on(self, path: CpuPath, has_reduction: bool) -> Iterator[Finding]:
        """The reduction of a scalar is the same on every path."""
        F, curve = self._runtime.kernels(path), self._request.curve
        context = Context(self._selector, F)
        if curve.order > 3:
            yield from self._residues(context)
        if has_reduction:
            function = function_of(context.scalars.from_bytes)
            yield _remembered(judge_reduction, context, "scalar_reduction", function, self._cache)
        context = Context(self._selector, F.inner.kernels) if F.inner else context
        options = self._request.options
        default = default_algorithm(options)
        for algorithm in algorithms().values():
            is_provable = algorithm.is_provable and not options.is_small
            if algorithm is default or (is_provable and not algorithm.unmet(curve)):
                function = function_of(build_algorithm(algorithm, context, options).multiply)
                judge = judge_multiplication if is_provable else try_multiplication
                yield _remembered(judge, context, algorithm.name, function, self._cache)

    def _residues(self, context: Context) -> Iterator[Finding]:
        """The kernels of GF(n), which `--with scalars` calls. Most paths have the portable ones."""

        def with_inversion(inversion: str) -> Kernels:
            load_residues(context, replace(self._request.options, inversion=inversion))
            return context.kernels[-1]

        if context.F.path == with_inversion("fastest").path:
            for found in with_chain(with_inversion, self._cache):
                yield replace(found, name=found.name.replace("fe_", "mod_n_", 1))


def _remembered(
    judge: _Judge, context: Context, name: str, function: Function, folder: Path | None
) -> Finding:
    curve, formulas = context.curve, [chosen.text for chosen in context.functions.defined]
    cache = ProofCache(context.F, folder, _SOURCES) if folder else None
    claim = repr((name, curve.order, curve.parameters, curve.generator, formulas))
    if cache and cache.recall(claim, function) == Verdict.PROVED:
        return Finding(name, context.F.path.name, Verdict.PROVED)
    found = judge(context, name, function)
    if cache and found.verdict is Verdict.PROVED:
        cache.keep(claim, function, found.verdict)
    return found


def function_of(source: Definition | Routine) -> Function:
    return (source.specialise() if isinstance(source, Definition) else source).function
