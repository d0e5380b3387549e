"""Warns of values that a formula computes for nothing. Most often they were meant as outputs."""

from opgen.ir.formula import Formula

_MOST_NAMED = 12


def unused_value_warnings(formula: Formula) -> tuple[str, ...]:
    uses = formula.program.use_counts()
    names = [step.target for step in formula.program.steps if not uses[step.target]]
    if not names:
        return ()
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    place = "after `->`" if formula.shape else "in an `outputs` line"
    return (
        f"warning: computed and never used: {', '.join(names[:_MOST_NAMED])}{more}. No proof covers"
        f" such a value, and a search deletes it. To keep it, list it {place} and claim it",
    )
