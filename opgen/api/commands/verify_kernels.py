"""`opgen verify --curve` and `--field`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from opgen.algebra.field import Field
from opgen.codegen.options import GenerateOptions
from opgen.codegen.request import read_request
from opgen.codegen.tower_kernels import runtime_of
from opgen.files import cache_folder
from opgen.kernels.proofs.prover import Prover
from opgen.kernels.proofs.verdicts import Finding as Finding
from opgen.kernels.proofs.verdicts import Verdict
from opgen.kernels.runtime import BUILDS
from opgen.library.curves.lone_fields import load_field
from opgen.progress import Progress, silent


def verify_field(field: str | Path, *, progress: Progress = silent) -> list[Finding]:
    """Every kernel on every path and limb size. `field` is a prime, a curve, or a field's file."""
    return list(_kernels(load_field(str(field)), progress))


def verify_curve(
    curve: str | Path, inputs: Sequence[str] = (), *, progress: Progress = silent
) -> list[Finding]:
    """What is proved of the code for a curve. `inputs` may define its model."""
    request = read_request(GenerateOptions(str(curve), inputs=tuple(inputs)))
    return list(_kernels(request.curve.field, progress))


def _kernels(field: Field, progress: Progress) -> Iterator[Finding]:
    for options in BUILDS:
        runtime = runtime_of(field, options)
        limb_bits, profile = options.limb_bits, "small" if options.is_small else "fast"
        for path in runtime.paths:
            progress(f"proving the {path.name} path with {limb_bits}-bit limbs")
            findings = list(Prover(runtime.kernels(path), cache_folder()).all_kernels())
            if any(x.verdict is Verdict.TESTED for x in findings):
                F = runtime_of(field, replace(options, inversion="chain")).kernels(path)
                (inverse,) = (contract for contract in F.contracts if contract.role == "inverse")
                chain = Prover(F, cache_folder()).finding(inverse, F.function(inverse))
                findings.append(replace(chain, name="fe_inverse_chain"))
            yield from (replace(x, limb_bits=limb_bits, profile=profile) for x in findings)
