"""Checks contestants, and times them in turns."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import mean
from time import thread_time_ns

from benchmarks.speed.build import adapter, c_library, output_of
from opgen.errors import CheckError

_BATCH_CYCLES = 60_000
# The others have emptied the caches, and Ice Lake runs at a third of its speed for the first
# few hundred microseconds of 512-bit code.
_WARM_UP_NS = 700_000
_FEWEST_ROUNDS = 3
_RESULT_BYTES = 1 << 12


@cache
def _probes() -> ctypes.CDLL:
    library = ctypes.CDLL(str(c_library("gcc", {n: adapter(n) for n in ("clock.c", "stack.c")})))
    library.cycles.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
    library.cycles.restype = ctypes.c_double
    return library


@dataclass(frozen=True)
class Case:
    """Two operands, and the result of one run, in a contestant's own encoding."""

    first: bytes
    second: bytes
    expected: bytes


class Contestant:
    """A shared library with the functions of adapters/contestant.h, after a prefix."""

    def __init__(self, name: str, file: Path, cases: Sequence[Case], prefix: str = "") -> None:
        self.name = name
        self.file = file
        self.cases = cases
        library = ctypes.CDLL(str(file))
        self._prepare, self._result = (library[prefix + f] for f in ("prepare", "result"))
        self.run = library[prefix + "run"]
        self.run.argtypes = [ctypes.c_size_t]

    def check(self) -> None:
        for case in self.cases:
            out = ctypes.create_string_buffer(_RESULT_BYTES)
            self._prepare(case.first, case.second)
            self.run(1)
            self._result(out)
            if out.raw != case.expected.ljust(_RESULT_BYTES, b"\0"):
                raise CheckError(f"{self.name} ({self.file}) gives a wrong result")

    def timer(self, case: Case) -> Callable[[], float]:
        """A function that runs one short batch, and gives the core cycles of one call."""

        def batch() -> float:
            self._prepare(case.first, case.second)
            warm = thread_time_ns() + _WARM_UP_NS
            while thread_time_ns() < warm:
                self.run(count)
            return float(_probes().cycles(self.run, count)) / count

        count = 1
        while min(batch(), batch()) * count < _BATCH_CYCLES:
            count *= 2
        return batch

    def memory(self) -> dict[str, int]:
        """Bytes of stack in one call, and of constant tables and code in the library."""
        lines = [line.split() for line in output_of(["size", "-A", str(self.file)]).splitlines()]
        sections = {line[0]: int(line[1]) for line in lines if line and line[0].startswith(".")}
        return {
            "stack_bytes": _probes().stack_used(self.run),
            "table_bytes": sections.get(".rodata", 0),
            "code_bytes": sections[".text"],
        }


def race(contestants: Sequence[Contestant], seconds: float) -> list[float]:
    """The cycles of each: the mean over its cases of the second percentile of the batches.

    Batches alternate, so that a slow spell of the machine meets all contestants. It does not slow
    them alike: a busy twin thread costs scalar code more than vector code, so only quiet batches
    compare fairly. Below this percentile the clock's own errors show.
    """
    for contestant in contestants:
        contestant.check()
    timers = [[contestant.timer(case) for case in contestant.cases] for contestant in contestants]
    seen: dict[object, list[float]] = {timer: [] for own in timers for timer in own}
    deadline, rounds = thread_time_ns() + seconds * 1e9, 0
    while rounds < _FEWEST_ROUNDS or thread_time_ns() < deadline:
        for turn in zip(*timers, strict=True):
            for timer in turn:
                seen[timer].append(timer())
        rounds += 1
    return [mean(sorted(seen[timer])[rounds // 50] for timer in own) for own in timers]
