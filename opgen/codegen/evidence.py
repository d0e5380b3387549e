"""Proves the kernels that an output holds, and refuses one that is wrong."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from opgen.errors import CheckError
from opgen.files import cache_folder
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs import wide
from opgen.kernels.proofs.prover import Prover
from opgen.kernels.proofs.verdicts import Finding, Verdict
from opgen.kernels.wide import Wide
from opgen.low import CpuPath, Unit
from opgen.low.tree import Function


@dataclass(frozen=True)
class Evidence:
    """The kernels by name. One is proved only if it is so on every path that has it."""

    proved: tuple[str, ...]
    tested: tuple[str, ...]
    undecided: tuple[Finding, ...]  # they are among the tested

    @property
    def proved_kinds(self) -> list[str]:
        """The many permutations of lanes go under one name."""
        return list(dict.fromkeys(re.sub(r"(?<=permute_)\d+$", "*", x) for x in self.proved))


def prove_kernels(
    units: Mapping[CpuPath, Unit],
    kernels: Mapping[CpuPath, Iterable[Kernels]],
    wides: Sequence[Wide] = (),
) -> Evidence:
    findings: list[Finding] = []
    for path, unit in units.items():
        functions = [definition for definition in unit.uses if isinstance(definition, Function)]
        for F in kernels[path]:
            findings += map(_unrefuted, Prover(F, cache_folder()).printed_kernels(functions))
        for W in wides:
            findings += map(_unrefuted, wide.findings(W, functions))
    tested = {x.name for x in findings if x.verdict is not Verdict.PROVED}
    proved = {x.name for x in findings} - tested
    undecided = tuple(x for x in findings if x.verdict is Verdict.UNDECIDED)
    return Evidence(tuple(sorted(proved)), tuple(sorted(tested)), undecided)


def _unrefuted(finding: Finding) -> Finding:
    if finding.verdict is Verdict.REFUTED:
        cause = f"`{finding.name}` is wrong on the {finding.cpu_path} path: "
        remedy = "nothing was written; this is a fault of opgen, so report it with the curve"
        raise CheckError(cause + "\n    ".join(finding.explanation()), remedy)
    return finding
