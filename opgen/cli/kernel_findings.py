"""Prints what `opgen verify` found of the kernels."""

import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from opgen.cli.output import coloured, printable, say

if TYPE_CHECKING:
    from opgen.api.commands.verify_kernels import Finding

_INDENT = " " * 10


def report_findings(findings: Sequence["Finding"]) -> None:
    """The proved kernels of a path share a paragraph."""
    for (path, bits), group in groupby(findings, lambda x: (x.cpu_path, x.limb_bits)):
        of_path = list(group)
        say(f"The {path} path, with {bits}-bit limbs:")
        if proved := [x.name for x in of_path if x.verdict == "proved"]:
            say(
                f"{coloured('proved'.ljust(9))} "
                + f"\n{_INDENT}".join(textwrap.wrap(" ".join(proved), 90))
            )
        for finding in (x for x in of_path if x.verdict != "proved"):
            say(f"{coloured(finding.verdict.ljust(9))} {finding.name}")
            for line in finding.explanation():
                say(printable(_INDENT + line))
        say()
