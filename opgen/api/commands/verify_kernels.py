"""`opgen verify --curve` and `--field`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from opgen.algebra.field import Field
from opgen.codegen.options import GenerateOptions
from opgen.codegen.proofs.curve import CurveProofs
from opgen.codegen.request import Request, read_request
from opgen.codegen.tower_kernels import runtime_of
from opgen.files import cache_folder
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs import wide
from opgen.kernels.proofs.prover import with_chain
from opgen.kernels.proofs.verdicts import Finding as Finding
from opgen.kernels.runtime import BUILDS, FieldOptions
from opgen.kernels.wide import suits_lanes, widths
from opgen.library.curves.lone_fields import load_field
from opgen.low import PORTABLE, CpuPath
from opgen.progress import Progress, silent


def verify_field(field: str | Path, *, progress: Progress = silent) -> list[Finding]:
    """Every kernel on every path and limb size. `field` is a prime, a curve, or a field's file."""
    return list(_findings(load_field(str(field)), None, progress))


def verify_curve(
    curve: str | Path, inputs: Sequence[str] = (), *, progress: Progress = silent
) -> list[Finding]:
    """The kernels of GF(q) and GF(n), and the loops. `inputs` may define the curve's model."""
    request = read_request(GenerateOptions(str(curve), inputs=tuple(inputs)))
    return list(_findings(request.curve.field, request, progress))


def _findings(field: Field, request: Request | None, progress: Progress) -> Iterator[Finding]:
    cache = cache_folder()
    for options in BUILDS:
        runtime = runtime_of(field, options)
        build: dict[str, Any] = {"limb_bits": options.limb_bits}
        build["profile"] = "small" if options.is_small else "fast"
        proofs = request and CurveProofs(replace(request, **build), runtime, cache)
        for path in runtime.paths:
            progress(f"proving the {path.name} path with {options.limb_bits}-bit limbs")
            findings = with_chain(partial(_kernels, field, options, path), cache)
            if request and not options.is_small and suits_lanes(F := runtime.kernels(path)):
                findings += wide.verdicts(widths(F))
            if proofs:
                findings += proofs.on(path, has_reduction=(options, path) == (BUILDS[0], PORTABLE))
            yield from (replace(x, **build) for x in findings)


def _kernels(field: Field, options: FieldOptions, path: CpuPath, inversion: str) -> Kernels:
    return runtime_of(field, replace(options, inversion=inversion)).kernels(path)
