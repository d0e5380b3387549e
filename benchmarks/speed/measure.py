"""Measures one row: opgen's builds and the peers, in one race."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from benchmarks.speed.build import BuildFailed
from benchmarks.speed.contest import race
from benchmarks.speed.generated import RUST, Subject, subjects_for
from benchmarks.speed.machine import Instructions
from benchmarks.speed.rows import Row
from benchmarks.speed.work import Batch, Products
from opgen.low import CpuPath


@dataclass(frozen=True)
class Build:
    path: str
    compiler: str
    cycles: float
    stack_bytes: int
    table_bytes: int
    code_bytes: int


@dataclass(frozen=True)
class PeerTime:
    name: str
    cycles: float
    target: float | None  # how many times faster opgen should be


@dataclass
class Result:
    name: str
    title: str
    group: str
    field_bits: int
    algorithm: str = ""
    builds: list[Build] = field(default_factory=list)  # those of the fastest path first
    peers: list[PeerTime] = field(default_factory=list)  # the fastest first
    notes: list[str] = field(default_factory=list)

    @property
    def tuned(self) -> list[Build]:
        return [build for build in self.builds if build.path == self.builds[0].path]

    @property
    def c(self) -> Build | None:
        """The tuned path, from the compiler that does better."""
        in_c = (build for build in self.tuned if build.compiler != RUST)
        return min(in_c, key=lambda build: build.cycles, default=None)

    @property
    def rust(self) -> Build | None:
        return next((build for build in self.tuned if build.compiler == RUST), None)


@dataclass(frozen=True)
class Setting:
    compilers: Sequence[str]
    seconds: float
    tuned_only: bool = False
    instructions: Instructions = field(default_factory=Instructions)


def _paths(row: Row, setting: Setting, notes: list[str]) -> list[CpuPath]:
    paths = []
    for path in Subject(row.work).paths:
        if lacking := setting.instructions.missing(path.rust_features):
            notes.append(f"The {path.name} path was not run: this CPU lacks {', '.join(lacking)}.")
        else:
            paths.append(path)
    return paths


def measure(row: Row, setting: Setting) -> Result:
    """Every compiler builds the fastest path that the CPU has, and the first builds the others."""
    result = Result(row.name, row.title, row.group, (row.work.field.size - 1).bit_length())
    native, first = setting.instructions, setting.compilers[0]
    tuned, *others = _paths(row, setting, result.notes)
    subject = _fastest(subjects_for(row.work), tuned, setting)
    result.algorithm = subject.algorithm
    plan = [(tuned, compiler) for compiler in setting.compilers]
    plan += [] if setting.tuned_only else [(path, first) for path in others]
    ours = [subject.contestant(path, cc, native if path is tuned else None) for path, cc in plan]
    peers = {}
    for peer in row.peers:
        try:
            peers[peer] = peer(row.work, native)
        except BuildFailed as cause:
            result.notes.append(f"The peer {peer.__name__} was not run: {cause}")
    contestants = [*ours, *chain(*peers.values())]
    times = dict(zip(contestants, race(contestants, setting.seconds), strict=True))
    for (path, compiler), contestant in zip(plan, ours, strict=True):
        cycles = times[contestant] / (
            row.work.items if isinstance(row.work, Batch | Products) else 1
        )
        result.builds.append(Build(path.name, compiler, cycles, **contestant.memory()))
    for peer, builds in peers.items():
        target = row.target(peer, native)
        result.peers.append(PeerTime(builds[0].name, min(times[x] for x in builds), target))
    result.peers.sort(key=lambda peer: peer.cycles)
    return result


def _fastest(subjects: list[Subject], path: CpuPath, setting: Setting) -> Subject:
    if len(subjects) == 1:
        return subjects[0]
    built = [x.contestant(path, setting.compilers[0], setting.instructions) for x in subjects]
    times = race(built, setting.seconds)
    return subjects[times.index(min(times))]
