"""Machines as data: each `.toml` file here is a target. See docs/targets.md."""

from functools import cache
from pathlib import Path

from opgen.low.targets.reader import read_target
from opgen.low.targets.target import PORTABLE, CpuPath, Target

__all__ = ["PORTABLE", "CpuPath", "Target", "known_targets", "read_target"]


@cache
def known_targets() -> dict[str, Target]:
    """By architecture."""
    targets = map(read_target, sorted(Path(__file__).parent.glob("*.toml")))
    return {target.architecture: target for target in targets}
