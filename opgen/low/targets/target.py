"""A target, and the paths on it: the sets of CPU features for which code is specialised."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from opgen.errors import InputError, suggest
from opgen.low.routines import Primitive
from opgen.low.targets.assembly import Assembly
from opgen.low.targets.instructions import Assembler, Instruction, VectorType


@dataclass(frozen=True)
class Feature:
    macro: str  # which C compilers define when they may use it
    flag: str  # which lets them
    rust: str
    detection: str  # an expression in C and in Rust, true if the CPU has it
    implies: tuple[str, ...] = ()
    valgrind: bool = True  # whether Valgrind can run its instructions
    rust_version: str = ""  # the first that has it, if that is newer than generated code needs
    false_warnings: tuple[str, ...] = ()  # which g++ 12 gives inside its own intrinsics
    rare: bool = False  # so many CPUs in use lack it that no build file suggests it
    function_target: str | None = None  # in C's `target` attribute, if not the flag less its -m

    @property
    def attribute(self) -> str:
        return (
            self.flag.removeprefix("-m") if self.function_target is None else self.function_target
        )


@dataclass(frozen=True, eq=False, repr=False)
class Target:
    architecture: str  # as Rust names it
    macro: str  # which C compilers define on it
    header: str
    rust_module: str
    register_barrier: bool  # whether Rust's `asm!` can hold 64 bits in a register
    detection: str  # the C definitions that the features' detections use
    rust_detection: str  # the same in Rust
    baseline: tuple[str, ...]  # the features that all its CPUs have
    features: Mapping[str, Feature]
    vectors: Mapping[str, VectorType]
    instructions: Mapping[str, Instruction]
    assembler: Assembler | None
    sequences: Mapping[str, Callable[[int], Assembly]]  # each for a number of words

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The names that code takes from `header` or `rust_module`."""
        mnemonics = self.assembler.mnemonics.values() if self.assembler else ()
        return frozenset(
            [
                *(vector.spelling for vector in self.vectors.values()),
                *(each.spelling for each in self.instructions.values() if not each.bodies),
                *(each.intrinsic.name for each in mnemonics if each.intrinsic),
            ]
        )

    def instruction(self, name: str) -> Primitive:
        if name not in self.instructions:
            remedy = suggest(name, self.instructions, f"add it to {self.architecture}.toml")
            raise InputError(f"the instruction `{name}` has no meaning", remedy)
        return Primitive(self.instructions[name])

    def sequence(self, name: str, words: int) -> Primitive:
        return Primitive(self.sequences[name](words))

    def path(self, name: str, *features: str) -> "CpuPath":
        for feature in features:
            if feature not in self.features:
                remedy = suggest(feature, self.features, "")
                raise InputError(f"{self.architecture} has no feature `{feature}`", remedy)
        return CpuPath(name, features, self)

    def implied(self, features: Iterable[str]) -> frozenset[str]:
        """These features, and those that every CPU with them has."""
        found = [*self.baseline, *features]
        for feature in found:
            found += self.features[feature].implies
        return frozenset(found)


@dataclass(frozen=True)
class CpuPath:
    """The portable path has no target. Of a list of paths, a build takes the first that it can."""

    name: str
    features: tuple[str, ...] = ()
    target: Target | None = field(default=None, repr=False)

    @property
    def details(self) -> list[Feature]:
        return [self.target.features[name] for name in self.features] if self.target else []

    @property
    def available(self) -> frozenset[str]:
        return self.target.implied(self.features) if self.target else frozenset()

    @property
    def needed(self) -> list[Feature]:
        """What a CPU is asked for: each available feature that some CPUs lack."""
        if self.target is None:
            return []
        wanted = self.available.difference(self.target.baseline)
        return [feature for name, feature in self.target.features.items() if name in wanted]

    @property
    def c_flags(self) -> tuple[str, ...]:
        return tuple(feature.flag for feature in self.details if feature.flag)

    @property
    def rust_features(self) -> tuple[str, ...]:
        return tuple(feature.rust for feature in self.details)

    @property
    def rust_flags(self) -> tuple[str, ...]:
        enabled = ",".join(f"+{feature}" for feature in self.rust_features)
        return ("-C", f"target-feature={enabled}") if enabled else ()

    def runs_wherever(self, other: "CpuPath") -> bool:
        """Whether a build that could take the other path could also take this one."""
        return self.target in (None, other.target) and self.available <= other.available


PORTABLE = CpuPath("portable")
