"""Quick, deterministic passes from program to program. Their results still need a proof."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from opgen.ir.cost import CostModel, count
from opgen.ir.elementary import elementary
from opgen.ir.formula import Formula
from opgen.ir.nesting import as_printed
from opgen.ir.program import Program
from opgen.passes.dead_code import remove_dead_code
from opgen.passes.fingerprints import Fingerprinter
from opgen.passes.folding import fold_constants, known_integers
from opgen.passes.ordering import order_for_registers
from opgen.passes.reuse import reuse_values
from opgen.passes.squares import products_to_squares, squares_to_products

PASSES = ("folding", "reuse", "squares", "ordering")

_MAX_ROUNDS = 4


def clean_up(formula: Formula, model: CostModel, without: frozenset[str] = frozenset()) -> Formula:
    """The same outputs at no greater price, by all of `PASSES` but those in `without`."""
    characteristic, signs = formula.characteristic, formula.constants.signs
    fingerprinter = Fingerprinter(formula)
    passes: list[tuple[str, Callable[[Program], Program]]] = [
        ("folding", partial(fold_constants, known=known_integers(formula), p=characteristic)),
        ("reuse", partial(reuse_values, fingerprinter=fingerprinter)),
        ("squares", partial(products_to_squares, fingerprinter=fingerprinter, model=model)),
        ("squares", partial(squares_to_products, fingerprinter=fingerprinter, model=model)),
    ]

    def rank(program: Program) -> tuple[float, int]:
        cost = count(program, characteristic, signs)
        return model.price(cost), sum(n for _, n in cost.counts)

    best = start = elementary(remove_dead_code(formula.program), characteristic)
    for _ in range(_MAX_ROUNDS):
        before = best
        for rewrite in (rewrite for name, rewrite in passes if name not in without):
            best = min(best, remove_dead_code(rewrite(best)), key=rank)
        if best is before:
            break
    if "ordering" not in without:
        best = order_for_registers(best)
    return with_program(formula, remove_dead_code(formula.program) if best is start else best)


def with_program(formula: Formula, program: Program) -> Formula:
    """The formula with another program, less the `cost` line that counted the old one."""
    if program == formula.program:
        return formula
    return replace(formula, program=as_printed(program), stated_cost="")
