"""What the figures were measured on."""

import os
import re
from functools import cache
from pathlib import Path

from benchmarks.speed.build import C_FLAGS, RUST_FLAGS, BuildFailed, output_of, version_of
from opgen.low import CpuPath

_PACKAGES = ("libssl-dev", "libflint-dev", "libpari-dev", "libsecp256k1-dev")


@cache
def _cpu_entry(key: str) -> str:
    found = re.search(rf"^{key}\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


def cpu_flags() -> set[str]:
    return set(_cpu_entry("flags").split())


def missing_features(path: CpuPath) -> list[str]:
    return [name for name in path.rust_features if name.replace(".", "_") not in cpu_flags()]


def _package_versions() -> list[str]:
    try:
        return output_of(
            ["dpkg-query", "-W", "-f=${Package} ${Version}\n", *_PACKAGES]
        ).splitlines()
    except BuildFailed:
        return []


def description(compilers: list[str]) -> dict[str, object]:
    family, model = _cpu_entry("cpu family"), _cpu_entry("model")
    return {
        "cpu": f"{_cpu_entry('model name')} (family {family}, model {model})",
        "cores": os.cpu_count(),
        "load": round(os.getloadavg()[2], 1),
        "compilers": [version_of(compiler) for compiler in compilers],
        "c_flags": " ".join(C_FLAGS),
        "rust_flags": " ".join(RUST_FLAGS),
        "packages": _package_versions(),
    }
