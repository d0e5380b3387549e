"""`opgen check`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

from opgen.api.options import CheckOptions
from opgen.check import accelerators, runner
from opgen.check.outputs import Generated, find_outputs
from opgen.check.toolchains import words_of
from opgen.flags import completed
from opgen.progress import Progress, silent

CheckResult = runner.Result


def check(
    folder: str | Path, *, progress: Progress = silent, **options: Unpack[CheckOptions]
) -> list[CheckResult]:
    results = check_outputs(Path(folder), completed(CheckOptions, options), progress)
    return [result for _, result in results]


def check_outputs(
    folder: Path, options: CheckOptions, progress: Progress
) -> Iterator[tuple[Generated, CheckResult]]:
    """Each result as soon as it is known, with the output that it is about."""
    emulator = words_of(options["emulator"], "--emulator")
    for generated in find_outputs(folder):
        progress(f"checking {generated.source}")
        if generated.manifest.hardware:
            results = accelerators.check(generated, options["constant_time"], options["simulator"])
        else:
            results = runner.check(generated, options["constant_time"], emulator)
        for result in results:
            yield generated, result
