"""Remembers proofs by the content of all that they depend on."""

import hashlib
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from opgen.kernels.interface import Kernels
from opgen.low import Type, tree
from opgen.low.tree import Function

_PACKAGE = Path(__file__).parents[2]
_PROVER = (
    "algebra/field.py",
    "kernels/*.py",
    "kernels/proofs/**/*.py",
    "low/*.py",
    "low/proofs/**/*.py",
)
_WITHOUT_EFFECT = ("location", "doc", "text", "operators", "public_parameters")


class ProofCache:
    """A proof is a file named by its digest. If the folder cannot be used, proofs are made anew.

    `sources` are patterns for further files of the package on which the proofs depend.
    """

    def __init__(self, F: Kernels, folder: Path, sources: tuple[str, ...] = ()) -> None:
        self._F, self._folder, self._sources = F, folder / "proofs", (*_PROVER, *sources)
        self._digests: dict[object, str] = {}

    def recall(self, claim: str, function: Function) -> str:
        try:
            return self._file(claim, function).read_bytes().decode("ascii", "replace")
        except OSError:
            return ""

    def keep(self, claim: str, function: Function, verdict: str) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._file(claim, function).write_text(verdict, encoding="ascii")

    def _file(self, claim: str, function: Function) -> Path:
        F = self._F
        forms = [*F.forms.values(), *(F.base.forms.values() if F.base else ())]
        terms = [ring.UNREDUCED_TERMS for ring in (F, F.base, F.lanes) if ring]
        prover = _digest_of(self._sources)
        subject = (prover, F.field.p, F.field.modulus, forms, terms, claim, function)
        return self._folder / _hash(self._text(subject, {}))

    def _text(self, x: Any, numbers: dict[tree.Variable, int]) -> str:
        """All that decides what the code computes. Variables are numbered as they appear."""
        if isinstance(x, tree.Variable):
            return f"v{numbers.setdefault(x, len(numbers))}:{self._text(x.type, numbers)}"
        if isinstance(x, Function | Type | tree.Table):
            if x not in self._digests:
                contract = self._contract_name(x) if isinstance(x, Function) else ""
                self._digests[x] = _hash(contract + self._members(x, {}))
            return self._digests[x]
        if isinstance(x, tree.Call):
            types = tuple(operand.type for operand in x.operands)
            callee = x.callee if isinstance(x.callee, Function) else x.callee.meaning(types)
            return self._text(("call", callee, x.operands), numbers)
        if isinstance(x, tuple | list):
            return f"({','.join([self._text(part, numbers) for part in x])})"
        if isinstance(x, dict):
            return self._text(list(x.items()), numbers)
        return self._members(x, numbers) if is_dataclass(x) else repr(x)

    def _members(self, x: Any, numbers: dict[tree.Variable, int]) -> str:
        members = [getattr(x, name) for name in _member_names(x.__class__)]
        return type(x).__name__ + self._text(members, numbers)

    def _contract_name(self, function: Function) -> str:
        contracts = (F.contract_of(function) for F in (self._F, self._F.base) if F)
        return repr([contract and contract.name for contract in contracts])


@cache
def _member_names(kind: type) -> list[str]:
    members = fields(kind) if is_dataclass(kind) else ()
    return [member.name for member in members if member.name not in _WITHOUT_EFFECT]


@cache
def _digest_of(sources: tuple[str, ...]) -> str:
    files = sorted(file for pattern in sources for file in _PACKAGE.glob(pattern))
    return _hash("".join(file.read_text(encoding="utf-8") for file in files))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
