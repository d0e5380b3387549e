"""What the figures were measured on."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.speed.build import C_FLAGS, RUST_FLAGS, BuildFailed, output_of, version_of

_PACKAGES = ("libssl-dev", "libflint-dev", "libpari-dev")


@cache
def _cpu_entry(key: str) -> str:
    found = re.search(rf"^{key}\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


def cpu_flags() -> set[str]:
    return set(_cpu_entry("flags").split())


@dataclass(frozen=True)
class Instructions:
    """What both sides are built for: all that this CPU has, or all but AVX-512."""

    avx512: bool = True

    @property
    def c_flags(self) -> list[str]:
        return ["-march=native", *([] if self.avx512 else ["-mno-avx512f"])]

    @property
    def rust_flags(self) -> list[str]:
        return ["-Ctarget-cpu=native", *([] if self.avx512 else ["-Ctarget-feature=-avx512f"])]

    @property
    def has_avx512(self) -> bool:
        return not self.missing(["avx512f"])

    def missing(self, features: Iterable[str]) -> list[str]:
        """Of features in Rust's spelling."""
        present = {f.replace("_", "") for f in cpu_flags() if self.avx512 or "avx512" not in f}
        return [name for name in features if name.replace(".", "") not in present]


def _package_versions() -> list[str]:
    try:
        return output_of(
            ["dpkg-query", "-W", "-f=${Package} ${Version}\n", *_PACKAGES]
        ).splitlines()
    except BuildFailed:
        return []


def description(compilers: list[str], instructions: Instructions) -> dict[str, object]:
    family, model = _cpu_entry("cpu family"), _cpu_entry("model")
    return {
        "cpu": f"{_cpu_entry('model name')} (family {family}, model {model})",
        "cores": os.cpu_count(),
        "load": round(os.getloadavg()[2], 1),
        "compilers": [version_of(compiler) for compiler in compilers],
        "c_flags": " ".join([*C_FLAGS, *instructions.c_flags]),
        "rust_flags": " ".join([*RUST_FLAGS, *instructions.rust_flags]),
        "packages": _package_versions(),
    }
