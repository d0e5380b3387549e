"""Proves the kernels of GF(2^m) and GF(3^m), whose elements are stored as `BitRuns`."""

from opgen.kernels.contracts import Contract, Kind
from opgen.kernels.interface import Kernels
from opgen.kernels.proofs.bits import linear, predicates, ternary_encodings
from opgen.low.proofs.bits.digits import Summaries
from opgen.low.tree import Function


def prove(F: Kernels, contract: Contract, function: Function, summaries: Summaries) -> None:
    """Raises `Stuck` unless the function meets the contract on every valid input."""
    if contract.results == (Kind.BIT,):
        predicates.prove(F, contract, function)
    elif F.field.p == 3 and contract.role == "from_bytes":
        ternary_encodings.prove_from_bytes(F, function)
    elif F.field.p == 3 and contract.role == "to_bytes":
        ternary_encodings.prove_to_bytes(F, function)
    else:
        linear.prove(F, contract, function, summaries)
        if contract.role == "from_bytes":
            linear.prove_refusals(F, function, summaries)
