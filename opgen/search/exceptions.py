"""Compares the inputs that two proved formulas for one claim cannot take."""

from opgen.ir.elementary import elementary
from opgen.ir.formula import Formula
from opgen.ir.notation import format_expression
from opgen.ir.scaling import output_scalings
from opgen.passes.fingerprints import Fingerprinter
from opgen.verify import Outcome, Verdict

_OUTCOMES = {
    Outcome.CORRECT: "is now handled",
    Outcome.FAILS: "now fails",
    Outcome.EXCLUDED: "is now excluded",
    Outcome.UNDECIDED: "is now undecided",
}


def changed_exceptions(old: Formula, before: Verdict, new: Formula, after: Verdict) -> list[str]:
    """One sentence for each change; none if the outputs agree up to constants."""
    changes = [f"no longer {name}" for name in sorted(old.properties - new.properties)]
    for key, case in after.cases.items():
        if key in before.cases and before.cases[key].outcome is not case.outcome:
            changes.append(f"{case.inputs} {_OUTCOMES[case.outcome]}")
    may_rescale = any(any(scaling.values()) for scaling in output_scalings(new))
    if may_rescale and not same_up_to_constants(old, new):
        now, earlier = exceptional_inputs(after), exceptional_inputs(before)
        changes.append(f"the result is rescaled; it {now}, and before {earlier}")
    return changes


def same_up_to_constants(old: Formula, new: Formula) -> bool:
    """Tested at two points of one random curve."""
    fingerprinter = Fingerprinter.for_both(new, old, one_curve=True)
    theirs, ours = (fingerprinter.of(elementary(x.program, x.characteristic)) for x in (old, new))
    return all(
        theirs[name][0] * ours[name][-1] == theirs[name][-1] * ours[name][0]
        for name in new.program.outputs
    )


def exceptional_inputs(verdict: Verdict) -> str:
    zeros = " or ".join(f"{format_expression(x)} = 0" for x in verdict.vanishing)
    return f"may fail where {zeros}" if zeros else "has no exception"
