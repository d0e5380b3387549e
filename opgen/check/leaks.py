"""Runs a build under Valgrind with its secrets marked undefined, to see where they are used."""

import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from opgen.check.driver import started
from opgen.check.outputs import Generated
from opgen.check.toolchains import Toolchain
from opgen.errors import CheckError
from opgen.low import CpuPath

_VALGRIND = (
    "valgrind",
    "--command-line-only=yes",  # and not $VALGRIND_OPTS or a .valgrindrc
    "--default-suppressions=no",
    "--tool=memcheck",
    "--quiet",
    "--error-limit=no",
    "--leak-check=no",
)
_REPORT_LINES = 12


@dataclass(frozen=True)
class Leaks:
    functions: list[str]
    report: str  # the start of Valgrind's
    has_long_moves: bool


def find_leaks(
    generated: Generated,
    path: CpuPath,
    toolchain: Toolchain,
    calls: Mapping[str, list[bytes]],
    lacking: Collection[str],
) -> Leaks:
    """Raises CheckError if the run would not have shown a leak."""
    for program in ("valgrind", toolchain.compiler):
        if not shutil.which(program):
            raise CheckError(f"`{program}` is not installed")
    for long_moves in (False, True):
        try:
            return _run(generated, path, toolchain, calls, lacking, long_moves)
        except CheckError as error:
            if "SIGILL" not in error.cause:
                raise
    raise CheckError("Valgrind cannot run an instruction that the flags let the compiler use")


def _run(
    generated: Generated,
    path: CpuPath,
    toolchain: Toolchain,
    calls: Mapping[str, list[bytes]],
    lacking: Collection[str],
    long_moves: bool,
) -> Leaks:
    with started(generated, path, toolchain, lacking, _VALGRIND, long_moves) as code:
        code.news()
        leaky = [name for name, arguments in calls.items() if code.run(name, arguments).leaks]
        report = "\n".join(code.news().splitlines()[:_REPORT_LINES])
        for kind in () if leaky else ("branch", "address"):
            if not code.canary(kind).leaks:
                raise CheckError(f"Valgrind missed a planted leak of a secret through its {kind}")
    return Leaks(leaky, report, long_moves)
