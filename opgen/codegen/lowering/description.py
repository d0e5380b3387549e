"""The comment on a formula's function: its claim, source, cost, assumptions and exceptions."""

from collections.abc import Iterator

from opgen.codegen.selection.chosen import Proved
from opgen.dsl.printer import format_givens
from opgen.ir.expression import parts_of
from opgen.ir.notation import format_equation, format_expression
from opgen.verify import Outcome

_LONGEST_FACTOR = 60  # in symbols; a longer one tells a reader nothing
_OUTCOMES = {
    Outcome.CORRECT: "Also right for",
    Outcome.FAILS: "Wrong for",
    Outcome.UNDECIDED: "Not proved for",
}


def describe(chosen: Proved) -> str:
    formula = chosen.formula
    claims = ", ".join(map(format_equation, formula.claims + formula.guarantees))
    givens = ", ".join([*map(format_equation, formula.definitions), *format_givens(formula)])
    assumed = [*formula.own_constants.assumptions, *formula.conditions]
    assumed += [equation for point in formula.torsion for equation in point.stated.assumptions]
    signs = [f"{s} = {1 if chosen.constants[s] == 1 else -1}" for s in formula.constants.signs]
    excluded = [f"{format_expression(x)} != 0" for p in formula.torsion for x in p.stated.nonzero]
    assumptions = ", ".join([*map(format_equation, assumed), *signs, *excluded])
    lines = [
        f"{claims}, given {givens}." if givens else f"{claims}.",
        "",
        f"Formula: {formula.full_name}, proved.",
        *([f"Source: {_one_line(formula.source)}"] if formula.source else []),
        f"Cost: {chosen.cost}.",
        f"Assumes: {assumptions or 'nothing more'}.",
        *_exceptions(chosen),
    ]
    return "\n".join(lines)


def _one_line(text: str) -> str:
    return " ".join(text.split()).removesuffix(".") + "."


def _exceptions(chosen: Proved) -> Iterator[str]:
    verdict = chosen.verdict
    for outcome, heading in _OUTCOMES.items():
        if inputs := [case.inputs for case in verdict.cases.values() if case.outcome is outcome]:
            is_in_doubt = outcome is Outcome.CORRECT and chosen.zero_constant is not None
            yield f"{'Not proved for' if is_in_doubt else heading}: {'; '.join(inputs)}."
    short = [x for x in verdict.vanishing if sum(1 for _ in parts_of(x)) <= _LONGEST_FACTOR]
    factors = list(map(format_expression, short))
    if len(short) < len(verdict.vanishing):
        factors.append("a longer factor that `opgen verify` prints")
    if factors:
        yield f"Exceptional inputs make one of these zero: {', '.join(factors)}."
    elif not verdict.cases:
        yield "Exceptional inputs: none."
    yield from (f"Relies on: {fact}." for fact in verdict.relies_on)
    yield from (f"Tested, not proved: {fact}." for fact in verdict.tested)
