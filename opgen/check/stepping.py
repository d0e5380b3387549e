"""Makes a tracer of this CPU, for the instructions that Valgrind cannot run."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from opgen.check.driver import started
from opgen.check.outputs import Generated
from opgen.check.toolchains import TEMPLATES, Toolchain
from opgen.check.traces import Tracer
from opgen.low import CpuPath

# A step takes about ten microseconds.
_BUDGET, _FEWEST_CALLS = 10_000, 2


def is_stepped(path: CpuPath, lacking: Collection[str]) -> bool:
    """Whether this computer can run the real instructions, where Valgrind runs their meanings."""
    is_beyond_valgrind = not all(feature.valgrind for feature in path.needed)
    return is_beyond_valgrind and path.available.isdisjoint(lacking) and sys.platform == "linux"


@contextmanager
def stepping(generated: Generated, path: CpuPath, toolchain: Toolchain) -> Iterator[Tracer]:
    with started(generated, path, toolchain, caller=TEMPLATES / "stepped.c") as code:
        yield Tracer(code, _BUDGET, _FEWEST_CALLS)
