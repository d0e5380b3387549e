"""Computes each value once, however it is spelt: up to sign, and modulo the curve."""

from opgen.ir.model import LARGE
from opgen.ir.operations import Op
from opgen.ir.program import Program
from opgen.passes.fingerprints import Fingerprint, Fingerprinter, multiplied, scaled
from opgen.passes.rewriter import Rewriter, Signed

_MULTIPLES = (2, 3, 4, 8, 9, 16)


def reuse_values(program: Program, fingerprinter: Fingerprinter) -> Program:
    """A product also gives way to a small multiple, or the square, of an earlier value."""
    values, constants = fingerprinter.of(program), program.constant_names()
    rewriter = Rewriter(program)
    factors = _MULTIPLES if fingerprinter.characteristic == LARGE else ()
    known: dict[Fingerprint, Signed] = {}
    multiples: dict[Fingerprint, tuple[int, Signed]] = {}
    squares: dict[Fingerprint, Signed] = {}

    def remember(name: str) -> None:
        value, fingerprint = rewriter[name], values[name]
        squares.setdefault(multiplied(fingerprint, fingerprint), value)
        for sign in (1, -1):
            known.setdefault(scaled(fingerprint, sign), value.times(sign))
            for factor in factors:
                multiples.setdefault(scaled(fingerprint, sign * factor), (sign * factor, value))

    for name in (*program.inputs, *program.constants):
        remember(name)
    for step in program.steps:
        fingerprint = values[step.target]
        is_product = step.op in (Op.MUL, Op.SQUARE) and all(
            isinstance(x, str) and x not in constants for x in step.operands
        )
        if step.target in constants and step.op is Op.COPY:
            rewriter.keep(step)
        elif fingerprint in known:
            rewriter.define(step.target, known[fingerprint])
        elif is_product and fingerprint in multiples:
            rewriter.define(step.target, rewriter.multiple(*multiples[fingerprint]))
        elif is_product and step.op is Op.MUL and fingerprint in squares:
            rewriter.define(step.target, rewriter.emit(Op.SQUARE, squares[fingerprint]))
        else:
            rewriter.keep(step)
        remember(step.target)
    return rewriter.finish()
