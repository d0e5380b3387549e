"""From a claim alone to a cheap proved formula."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from opgen.algebra.instances import Sampler
from opgen.errors import InputError, UndecidedError
from opgen.ir.cost import CostModel
from opgen.ir.expression import Equation
from opgen.ir.formula import Formula
from opgen.search.laws.chains import chained, needs_chain
from opgen.search.laws.starts import is_derivable, starting_formulas
from opgen.search.optimize import Result, optimize
from opgen.search.options import Options
from opgen.search.walk import Budget
from opgen.verify import verify

DERIVED = "Derived by opgen from the claim alone"

_STEP_MOVES = 8000


def derive(
    claim: Formula,
    model: CostModel,
    options: Options | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Result:
    """The program of `claim` is not read. The result's `original` is the cheapest start."""
    options, began = options or Options(), time.monotonic()
    claim = _as_claim(claim, options)
    progress(f"finding the laws of {claim.name}")
    try:
        if needs_chain(claim):
            starts = [chained(claim, partial(_step, model, options, progress))]
        else:
            starts = starting_formulas(claim, model, options.budget.move_limit, options.seed)
    except ArithmeticError as reason:
        cause = f"`{claim.name}` cannot be derived: {reason}"
        raise InputError(cause, "write a program, and `optimize` it", claim.location) from None
    proved = _proved(starts)
    # If a chain's proof is past the prover's limit, `optimize` says so.
    first = starts[0] if needs_chain(claim) else next(proved, None)
    if first is None:
        cause = f"no law of low degree was found that meets the claims of `{claim.name}`"
        remedy = "see that the inputs determine the result, claim less, or write a program"
        raise UndecidedError(cause, remedy, claim.location)
    others = [x for x in (proved if claim.properties else starts) if x is not first]
    # A formula need not stay unified just because its cheapest start happens to be.
    options = replace(
        options.after(time.monotonic() - began), allow_exceptions=not claim.properties
    )
    return replace(optimize(first, model, options, progress, others), is_derived=True)


def _step(
    model: CostModel, options: Options, progress: Callable[[str], None], claim: Formula
) -> Formula:
    """One step of a chain, on a part of the budget."""
    moves, seconds = options.budget.move_limit, options.budget.seconds
    moves = _STEP_MOVES if moves is None else min(_STEP_MOVES, moves // 4)
    budget = Budget(moves, seconds and seconds / 4)
    brief = replace(options, budget=budget, target=None, whole_front=False)
    result = derive(claim, model, brief, progress)
    if result.was_interrupted:
        raise KeyboardInterrupt
    return result.formula


def _as_claim(formula: Formula, options: Options) -> Formula:
    """With each result on the left of its claim, and without what spoke of a program."""
    results = [port.name for port in formula.outputs]
    claims = tuple(
        Equation(x.right, x.left, x.location) if x.right in results and x.left not in results else x
        for x in formula.claims
    )
    claim = replace(formula, claims=claims, source=DERIVED, note="", stated_cost="")
    if not is_derivable(claim):
        cause = f"`{claim.name}` does not give each of its results as a sum of points"
        remedy = "claim what each is, as in `P3 = 2*P1 + P2`; or write a program, and `optimize` it"
        raise InputError(cause, remedy, claim.location)
    Sampler(claim, Random(0))  # names any assumption that cannot be met
    if options.allow_exceptions:
        claim = replace(claim, properties=claim.properties - {"unified", "complete"})
    return claim


def _proved(starts: Sequence[Formula]) -> Iterator[Formula]:
    return (start for start in starts if verify(start, cases=False).is_proved)
