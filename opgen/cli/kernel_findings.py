"""Prints what `opgen verify` found of the kernels."""

import textwrap
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from opgen.cli.output import coloured, printable, say

if TYPE_CHECKING:
    from opgen.api.commands.verify_kernels import Finding

_INDENT = " " * 10
_BUILD = ("cpu_path", "limb_bits", "profile")


def report_findings(findings: Sequence["Finding"]) -> None:
    """The proved kernels of a path share a paragraph."""
    for (path, bits, profile), group in groupby(findings, attrgetter(*_BUILD)):
        of_path = list(group)
        build = " of `--profile small`" if profile == "small" else f", with {bits}-bit limbs"
        say(f"The {path} path{build}:")
        if proved := [x.name for x in of_path if x.verdict == "proved"]:
            say(
                f"{coloured('proved'.ljust(9))} "
                + f"\n{_INDENT}".join(textwrap.wrap(" ".join(proved), 90, break_on_hyphens=False))
            )
        for finding in (x for x in of_path if x.verdict != "proved"):
            say(f"{coloured(finding.verdict.ljust(9))} {finding.name}")
            for line in finding.explanation():
                say(printable(_INDENT + line))
        say()
