"""`opgen list`."""

from pathlib import Path

from opgen.library.curves import load_curve
from opgen.report import catalogue


def list_items(kind: str = "formulas", curve: str | Path | None = None) -> list[catalogue.Item]:
    return catalogue.list_items(kind, load_curve(curve) if curve else None)
