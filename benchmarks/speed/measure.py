"""Measures one row: opgen's builds and the peers, in one race."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from benchmarks.speed.build import BuildFailed, memory_of
from benchmarks.speed.contest import race
from benchmarks.speed.generated import RUST, Subject, subjects_for
from benchmarks.speed.machine import missing_features
from benchmarks.speed.rows import Row
from opgen.kernels.runtime import runtime_for
from opgen.low import CpuPath


@dataclass(frozen=True)
class Build:
    path: str
    compiler: str
    ns: float
    stack_bytes: int
    table_bytes: int
    code_bytes: int


@dataclass(frozen=True)
class PeerTime:
    name: str
    ns: float
    target: float | None  # how many times faster opgen should be


@dataclass
class Result:
    name: str
    title: str
    group: str
    field_bits: int
    algorithm: str = ""
    builds: list[Build] = field(default_factory=list)  # those of the fastest path first
    peers: list[PeerTime] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def tuned(self) -> list[Build]:
        return [build for build in self.builds if build.path == self.builds[0].path]

    @property
    def c(self) -> Build | None:
        """The tuned path, from the compiler that does better."""
        in_c = (build for build in self.tuned if build.compiler != RUST)
        return min(in_c, key=lambda build: build.ns, default=None)

    @property
    def rust(self) -> Build | None:
        return next((build for build in self.tuned if build.compiler == RUST), None)


def measure(row: Row, compilers: Sequence[str], seconds: float, tuned_only: bool) -> Result:
    """Every compiler builds the fastest path that the CPU has, and the first builds the others."""
    result = Result(row.name, row.title, row.group, (row.work.field.size - 1).bit_length())
    paths = runtime_for(row.work.field).paths
    for path in filter(missing_features, paths):
        lacking = ", ".join(missing_features(path))
        result.notes.append(f"The {path.name} path was not run: this CPU lacks {lacking}.")
    tuned, *others = (path for path in paths if not missing_features(path))
    subject = _fastest(subjects_for(row.work), tuned, compilers[0], seconds)
    result.algorithm = subject.algorithm
    plan = [(tuned, compiler) for compiler in compilers]
    plan += [] if tuned_only else [(path, compilers[0]) for path in others]
    ours = [subject.contestant(path, compiler) for path, compiler in plan]
    peers = {}
    for peer, target in row.peers.items():
        try:
            peers[peer(row.work)] = target
        except BuildFailed as cause:
            result.notes.append(f"The peer {peer.__name__} was not run: {cause}")
    contestants = [*ours, *peers]
    times = dict(zip(contestants, race(contestants, seconds), strict=True))
    for (path, compiler), contestant in zip(plan, ours, strict=True):
        result.builds.append(Build(path.name, compiler, times[contestant], **memory_of(contestant)))
    result.peers = [PeerTime(peer.name, times[peer], target) for peer, target in peers.items()]
    return result


def _fastest(subjects: list[Subject], path: CpuPath, compiler: str, seconds: float) -> Subject:
    if len(subjects) == 1:
        return subjects[0]
    times = race([subject.contestant(path, compiler) for subject in subjects], seconds)
    return subjects[times.index(min(times))]
