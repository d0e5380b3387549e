"""Gives each kernel of a field its verdict: by a proof, or else by a search for a bad input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgen.kernels import contracts
from opgen.kernels.contracts import Contract
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs import bits, extension, prime
from opgen.kernels.proofs.cache import ProofCache
from opgen.kernels.proofs.composition import Composition
from opgen.kernels.proofs.concrete import counterexample
from opgen.kernels.proofs.delegation import DELEGATED, prove_delegation
from opgen.kernels.proofs.roots import prove_square_root
from opgen.kernels.proofs.verdicts import Finding, Verdict
from opgen.kernels.representations import BitRuns, Coefficients, Residue
from opgen.low import tree
from opgen.low.definitions import Definition
from opgen.low.domain import Failed, Stuck
from opgen.low.proofs.bits.digits import Summaries
from opgen.low.tree import Function

# In statements that are run.
SEARCH = 3_000_000
_TESTS = 100_000

_DIVISION_STEPS = "division steps are beyond the prover; `--inversion chain` is slower, and proved"


class Prover:
    """For one field on one path. It keeps its proofs below the folder `cache`."""

    def __init__(self, F: Kernels, cache: Path | None = None, search: int = SEARCH) -> None:
        self.F, self._folder, self._search = F, cache, search
        self._cache = ProofCache(F, cache) if cache else None
        self._base = Prover(F.base, cache, search) if F.base else None
        self._public = Prover(F.public, cache, search) if F.public else None
        self._narrow = Prover(F.narrow, cache, search) if F.narrow else None
        self._findings: dict[tuple[str, Function], Finding] = {}
        self._summaries = Summaries()
        self._lemmas: set[tuple[str, Function]] = set()

    def all_kernels(self) -> Iterator[Finding]:
        for contract in self.F.contracts:
            yield self.finding(contract, self.F.function(contract))
        if self._base:
            yield from map(_of_base, self._base._findings.values())
        if self.F.inner:
            for found in Prover(self.F.inner.kernels, self._folder, self._search).all_kernels():
                yield replace(found, name=found.name.replace("fe_", "inner_", 1))

    def printed_kernels(self, functions: Sequence[Function]) -> Iterator[Finding]:
        """Those among the functions, under their own names, and each Frobenius map made of them."""
        for function in functions:
            yield from (replace(x, name=function.name) for x in self._kernels_in([function]))
        macro = self.F.frobenius
        for (k,) in sorted(macro.expansions) if isinstance(macro, Definition) else ():
            function = self.F.function(contract := contracts.frobenius(k))
            if (parts := _reached(function)) and set(parts) <= set(functions):
                yield replace(self.finding(contract, function), name="fe_frobenius")

    def _kernels_in(self, functions: Iterable[Function]) -> Iterator[Finding]:
        """Of those among the functions that have a contract."""
        for function in functions:
            if contract := self.F.contract_of(function):
                narrow = self._narrow if contract.in_lanes else None
                owner = narrow if narrow and narrow.F.contract_of(function) else self
                yield owner.finding(contract, function)
            elif self._base and (contract := self._base.F.contract_of(function)):
                yield _of_base(self._base.finding(contract, function))
            elif self._public and (contract := self._public.F.contract_of(function)):
                yield self._public.finding(contract, function)

    def finding(self, contract: Contract, function: Function) -> Finding:
        """A proof may lean on the contracts of the kernels that it calls, so it needs theirs."""
        key = (contract.name, function)
        if key not in self._findings:
            found = self._alone(contract, function)
            if found.verdict is Verdict.PROVED:
                callees = list(self._kernels_in(_reached(function)))
                for verdict in (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.TESTED):
                    if weak := next((x for x in callees if x.verdict is verdict), None):
                        found = self._resting_on(weak, contract, function)
                        break
            self._findings[key] = found
        return self._findings[key]

    def _alone(self, contract: Contract, function: Function) -> Finding:
        found = Finding(contract.name, self.F.path.name, Verdict.PROVED)
        tested = replace(found, verdict=Verdict.TESTED, reason=_DIVISION_STEPS)
        recalled = self._cache and self._cache.recall(contract.name, function)
        if recalled in (Verdict.PROVED, Verdict.TESTED):
            return found if recalled == Verdict.PROVED else tested
        try:
            self._prove(contract, function)
        except (Stuck, Failed) as error:
            stuck = error if isinstance(error, Stuck) else Stuck("it may fail")
            trace = stuck.trace or [x.location for x in function.body if x.location][-1:]
            unproved = replace(
                found, verdict=Verdict.UNDECIDED, reason=stuck.reason, trace=tuple(trace)
            )
            is_beyond = self._divides_by_steps(contract, function)
            found = self._searched(
                tested if is_beyond else unproved, contract, function, stuck.witness
            )
        if self._cache and found.verdict in (Verdict.PROVED, Verdict.TESTED):
            self._cache.keep(contract.name, function, found.verdict)
        return found

    def _prove(self, contract: Contract, function: Function) -> None:
        """Raises `Stuck` unless the contract holds, given those of the kernels that it calls."""
        F = self.F
        if F.public and contract.role in DELEGATED:
            prove_delegation(F, contract, function)
            return
        try:
            lemmas = Composition(F, F.field.size).prove(contract, function)
        except Stuck:
            if contract.role == "inverse":
                raise
            if contract.role == "sqrt" and F.field.p != 2:
                prove_square_root(F, function)
                return
            lemmas = [(contract, function)]
        for claim, subject in lemmas:
            if (claim.name, subject) not in self._lemmas:
                self._prove_on_words(claim, subject)
                self._lemmas.add((claim.name, subject))

    def _prove_on_words(self, contract: Contract, function: Function) -> None:
        match self.F.ELEMENT_FORM:
            case BitRuns():
                bits.prove(self.F, contract, function, self._summaries)
            case Residue():
                prime.prove(self.F, contract, function)
            case Coefficients():
                extension.prove(self.F, contract, function)
            case _:
                raise Stuck("no prover knows this representation")

    def _divides_by_steps(self, contract: Contract, function: Function) -> bool:
        """An inversion in GF(p) with no products is no exponent chain."""
        if contract.role != "inverse" or not isinstance(self.F.ELEMENT_FORM, Residue):
            return False
        roles = {x.role for x in map(self.F.contract_of, _reached(function)) if x}
        return not roles & {"mul", "square"}

    def _resting_on(self, weak: Finding, contract: Contract, function: Function) -> Finding:
        reason = f"it is right if `{weak.name}` is, which is {weak.verdict}"
        found = Finding(contract.name, weak.cpu_path, Verdict.UNDECIDED, reason, weak.trace)
        if weak.verdict is Verdict.TESTED:
            return replace(found, verdict=Verdict.TESTED)
        is_refuted = weak.verdict is Verdict.REFUTED
        return self._searched(found, contract, function) if is_refuted else found

    def _searched(
        self, found: Finding, contract: Contract, function: Function, witness: object = None
    ) -> Finding:
        budget = min(self._search, _TESTS) if found.verdict is Verdict.TESTED else self._search
        fits = isinstance(witness, tuple) and len(witness) == len(contract.operands)
        first: list[Any] = [witness] if fits else []
        if not (bad := counterexample(self.F, contract, function, budget, first)):
            return found
        reason = f"on this input, {bad.fault}"
        return replace(found, verdict=Verdict.REFUTED, reason=reason, counterexample=bad.operands)


def with_chain(with_inversion: Callable[[str], Kernels], cache: Path | None) -> list[Finding]:
    """Of every kernel, and of the chain if the inversion is only tested."""
    findings = list(Prover(with_inversion("fastest"), cache).all_kernels())
    if any(x.verdict is Verdict.TESTED for x in findings):
        F = with_inversion("chain")
        (inverse,) = (contract for contract in F.contracts if contract.role == "inverse")
        chain = Prover(F, cache).finding(inverse, F.function(inverse))
        findings.append(replace(chain, name="fe_inverse_chain"))
    return findings


def _of_base(finding: Finding) -> Finding:
    return replace(finding, name=finding.name.replace("fe_", "fp_", 1))


def _calls(function: Function) -> list[tree.Call]:
    sides = (
        x
        for statement in tree.statements(function.body)
        for x in (*statement.reads, *statement.writes)
    )
    return [x for x in tree.subexpressions(*sides) if isinstance(x, tree.Call)]


def _reached(function: Function) -> list[Function]:
    found = [function]
    for caller in found:
        callees = dict.fromkeys(call.callee for call in _calls(caller))
        found += [x for x in callees if isinstance(x, Function) and x not in found]
    return found[1:]
