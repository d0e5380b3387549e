"""A verdict for people, and for programs."""

from collections.abc import Iterable, Iterator, Mapping

from opgen.ir.notation import format_expression
from opgen.verify.verdict import Counterexample, Verdict


def explain(verdict: Verdict) -> Iterator[str]:
    """The lines that follow the word `proved`, `refuted` or `undecided`."""
    if verdict.reason:
        yield verdict.reason
    if verdict.counterexample:
        yield from explain_counterexample(verdict.counterexample)
    if verdict.cases:
        yield "; ".join(f"{case.inputs}: {case.outcome}" for case in verdict.cases.values())
    if verdict.vanishing:
        factors = ", ".join(map(format_expression, verdict.vanishing))
        yield f"can fail only where one of these is zero: {factors}"
    if verdict.nonzero:
        yield f"needs non-zero constants: {', '.join(map(format_expression, verdict.nonzero))}"
    yield from (f"relies on: {fact}" for fact in verdict.relies_on)
    yield from (f"tested, not proved: {fact}" for fact in verdict.tested)
    yield from verdict.warnings


def explain_counterexample(example: Counterexample) -> Iterator[str]:
    yield f"{example.output} is wrong: {example.statement}"
    yield f"counterexample over {example.field}:"
    yield from (f"  {name} = {value:#x}" for name, value in example.values.items())
    if example.outputs:
        yield "the formula gives:"
        yield from (f"  {name} = {value:#x}" for name, value in example.outputs.items())
    if example.expected:
        got = ", ".join(_hex(example.got)) or "no value"
        yield f"got      {got}"
        yield f"expected {', '.join(_hex(example.expected))}"


def _hex(values: Iterable[int]) -> list[str]:
    return [f"{value:#x}" for value in values]


def _hex_table(values: Mapping[str, int]) -> dict[str, str]:
    return dict(zip(values, _hex(values.values()), strict=True))


def as_json(verdict: Verdict) -> dict[str, object]:
    example = verdict.counterexample
    return {
        "verdict": str(verdict.status),
        "reason": verdict.reason or None,
        "unified": verdict.is_unified if "equal" in verdict.cases else None,
        "cases": {
            key: {"inputs": case.inputs, "outcome": str(case.outcome)}
            for key, case in verdict.cases.items()
        },
        "vanishing": list(map(format_expression, verdict.vanishing)),
        "nonzero": list(map(format_expression, verdict.nonzero)),
        "relies_on": list(verdict.relies_on),
        "tested": list(verdict.tested),
        "warnings": list(verdict.warnings),
        "counterexample": example
        and {
            "field": example.field,
            "inputs": _hex_table(example.values),
            "outputs": _hex_table(example.outputs),
            "output": example.output,
            "statement": example.statement,
            "got": _hex(example.got),
            "expected": _hex(example.expected),
        },
    }
