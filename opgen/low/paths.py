"""The sets of CPU features for which code is specialised."""

from dataclasses import dataclass

# Rust's names for the features that it does not call as gcc and clang do.
_RUST_FEATURES = {"pclmul": "pclmulqdq"}


@dataclass(frozen=True)
class CpuPath:
    """`features` are x86-64 features as in gcc's `-m` flags. The portable path has none."""

    name: str
    features: tuple[str, ...] = ()

    @property
    def c_flags(self) -> tuple[str, ...]:
        return tuple(f"-m{feature}" for feature in self.features)

    @property
    def rust_features(self) -> tuple[str, ...]:
        """Also the names in /proc/cpuinfo, but for its `sse4_1`."""
        return tuple(_RUST_FEATURES.get(feature, feature) for feature in self.features)

    @property
    def rust_flags(self) -> tuple[str, ...]:
        enabled = ",".join(f"+{feature}" for feature in self.rust_features)
        return ("-C", f"target-feature={enabled}") if enabled else ()


PORTABLE = CpuPath("portable")
