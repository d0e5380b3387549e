"""Runs the suites on each path of an output, and then the constant-time check if asked."""

import pkgutil
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from random import Random

from opgen.algebra.encoding import encode_point, encode_scalar
from opgen.check import suites
from opgen.check.build import RUST_RELEASE, Toolchain, build, default_toolchain, missing_features
from opgen.check.driver import Driver
from opgen.check.outputs import Generated
from opgen.check.trial import Reference, Trial
from opgen.errors import CheckError
from opgen.low import CpuPath

_VALGRIND = ("valgrind", "--quiet", "--error-limit=no", "--leak-check=no")
_C_TOOLCHAINS = [Toolchain(c, (level,)) for c in ("gcc", "clang") for level in ("-O2", "-O3")]
_SUBSTITUTES = {
    "vpclmulqdq": "with two PCLMULQDQ in place of each VPCLMULQDQ, which Valgrind lacks"
}
_REPORT_LINES = 12


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class Result:
    """`seconds` has the time of one call of each scalar multiplication."""

    check: str  # "values" or "constant time"
    path: str
    toolchain: str
    status: Status
    detail: str = ""
    seconds: Mapping[str, float] = field(default_factory=dict)


def run_suites(code: Driver, reference: Reference) -> Trial:
    """Raises CheckError at the first wrong answer."""
    trial = Trial(code, reference)
    for found in pkgutil.iter_modules(suites.__path__):
        trial.rng = Random(found.name)
        import_module(f"{suites.__name__}.{found.name}").run(trial)
    return trial


def check(generated: Generated, constant_time: bool = False) -> Iterator[Result]:
    """Raises InputError if there is no compiler."""
    manifest = generated.manifest
    toolchain, reference = default_toolchain(manifest.language), Reference(manifest.curve)
    for path in manifest.paths:
        result, samples = _check_values(generated, path, toolchain, reference)
        yield result
        for other in (
            _C_TOOLCHAINS if manifest.language == "c" else [RUST_RELEASE]
        ) * constant_time:
            if result.status is Status.PASSED:
                yield check_time(generated, path, other, samples)
            else:
                reason = (
                    result.detail if result.status is Status.NOT_CHECKED else "values are wrong"
                )
                yield Result("constant time", path.name, str(other), Status.NOT_CHECKED, reason)


def _check_values(
    generated: Generated, path: CpuPath, toolchain: Toolchain, reference: Reference
) -> tuple[Result, dict[str, list[bytes]]]:
    manifest, curve = generated.manifest, reference.curve
    heading = ("values", path.name, str(toolchain))
    if missing := missing_features(path):
        return Result(*heading, Status.NOT_CHECKED, f"this CPU lacks {', '.join(missing)}"), {}
    scalar = encode_scalar(curve, Random(0).randrange(curve.order))
    try:
        with (
            tempfile.TemporaryDirectory(prefix="opgen-") as folder,
            Driver(manifest, build(generated, path, toolchain, Path(folder))) as code,
        ):
            trial = run_suites(code, reference)
            seconds = {
                name: code.time(name, scalar, encode_point(curve, curve.generator))
                for name in manifest.algorithms.values()
                if trial.has(name)
            }
    except CheckError as error:
        return Result(*heading, Status.FAILED, error.cause), {}
    detail = f"{trial.calls} calls of {len(trial.samples)} functions"
    if untested := [name for name in manifest.functions if name not in trial.samples]:
        detail += f"; no test for {', '.join(untested)}"
    return Result(*heading, Status.PASSED, detail, seconds), trial.samples


def check_time(
    generated: Generated, path: CpuPath, toolchain: Toolchain, samples: Mapping[str, list[bytes]]
) -> Result:
    """Calls each function but the `_vartime` ones, with its secret arguments marked undefined."""
    heading = ("constant time", path.name, str(toolchain))
    names = [name for name in samples if not name.endswith("_vartime")]
    if reason := _obstacle(toolchain) or ("" if names else "every function is `_vartime`"):
        return Result(*heading, Status.NOT_CHECKED, reason)
    calls = {name: samples[name] for name in names}
    notes = [f"{len(names)} functions", *(_SUBSTITUTES.get(x) for x in path.features)]
    try:
        try:
            leaky, report = _leaks(generated, path, toolchain, calls)
        except CheckError as error:
            if "SIGILL" not in error.cause:
                raise
            leaky, report = _leaks(generated, path, toolchain, calls, long_moves=True)
            notes.append("with VMOVQ in its long encoding, as Valgrind lacks the short one")
    except CheckError as error:
        return Result(*heading, Status.NOT_CHECKED, error.cause)
    if leaky:
        cause = f"a secret decides a branch or an address in {', '.join(leaky)}"
        return Result(*heading, Status.FAILED, f"{cause}\n{report}")
    if skipped := [name for name in generated.manifest.functions if name not in names]:
        notes.append(f"not covered: {', '.join(skipped)}")
    return Result(*heading, Status.PASSED, "; ".join(filter(None, notes)))


def _leaks(
    generated: Generated,
    path: CpuPath,
    toolchain: Toolchain,
    calls: Mapping[str, list[bytes]],
    long_moves: bool = False,
) -> tuple[list[str], str]:
    """The functions that leak, and the start of Valgrind's report."""
    with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
        program = build(
            generated, path, toolchain, Path(folder), valgrind=True, long_moves=long_moves
        )
        with Driver(generated.manifest, program, _VALGRIND) as code:
            leaky = [name for name, arguments in calls.items() if code.run(name, arguments).leaks]
            return leaky, "\n".join(code.log.splitlines()[:_REPORT_LINES])


def _obstacle(toolchain: Toolchain) -> str:
    for program in ("valgrind", toolchain.compiler):
        if not shutil.which(program):
            return f"`{program}` is not installed"
    return ""
