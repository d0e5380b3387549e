"""The kernels of GF(p) for x86-64 with ADX, each as one block of assembly written for the prime."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Any

from opgen.kernels.prime.assembly.bounds import Bounds
from opgen.kernels.prime.assembly.integers import IntegerDraft
from opgen.kernels.prime.assembly.residues import residues
from opgen.kernels.prime.layout import Layout
from opgen.low import Value, table, u64
from opgen.low.routines import Primitive
from opgen.low.targets import known_targets
from opgen.low.targets.blocks import Block

_WORDS = ("bit", "word")  # the parameters that are no elements


def in_assembly(layout: Layout, bounds: Bounds, prefix: str) -> Callable[..., Any]:
    """A function that runs a method of `Residues`, given by its name, on arrays of words."""

    def run(method: str, *operands: Value) -> Any:
        block, constants = _block(layout, bounds, prefix, method)
        name = f"{prefix}{method}_constants".upper()
        known = [table(name, u64[len(constants)], constants)] if constants else []
        return Primitive(block)(*operands, *known)

    return run


@cache
def _block(layout: Layout, bounds: Bounds, prefix: str, method: str) -> tuple[Block, list[int]]:
    assembler = known_targets()["x86_64"].assembler
    assert assembler
    code = IntegerDraft(assembler)
    body = getattr(residues(code, layout, bounds), method)
    names = signature(body).parameters
    code.parameters = {name: u64 if name in _WORDS else u64[layout.length] for name in names}
    result = body(*(name if name in _WORDS else code.words(name) for name in names))
    doc = f"The instructions of {prefix}{method}."
    return code.finished(f"{prefix}{method}_block", doc, result), code.constants
