"""One formula in cycles, alone or as the body of a loop, for `opgen schedule`."""

from collections.abc import Sequence

from opgen.codegen.field_alone import proved_over
from opgen.codegen.hardware.operations import context_for, machine_for, of_formula
from opgen.codegen.hardware.recording import Recording
from opgen.codegen.request import FieldRequest, Request
from opgen.codegen.selection.chosen import Proved
from opgen.errors import InputError, suggest
from opgen.ir.formula import Formula, Port
from opgen.ir.microcode import Microcode, Task
from opgen.search.schedule.cycles import assemble
from opgen.words import count_of


def scheduled_formula(
    request: Request | FieldRequest, formula: Formula, carries: Sequence[str], iterations: int
) -> Microcode:
    machine = machine_for(request.curve.field, request.multipliers, request.digit)
    if isinstance(request, FieldRequest):
        proved = proved_over(request.curve, formula)
    else:
        proved = context_for(request).selector.exactly("input", formula)
    task = _loop(proved, carries, iterations) if carries else of_formula(formula.name, proved).task
    return assemble([task], machine)


def _loop(proved: Proved, carries: Sequence[str], iterations: int) -> Task:
    """Each of `carries` is `INPUT=OUTPUT`. The results are the last values of those inputs."""
    program, carried = proved.formula.program, _carried(proved.formula, carries)
    recording = Recording(proved.curve.field)
    operands = {name: recording.variable(name) for name in program.inputs}
    variables = {name: recording.variable(name) for name in carried}
    recording.end_stage({variables[name]: operands[name] for name in carried})
    recording.title = "loop"
    results = recording.run(program, list((operands | variables).values()), proved.constants)
    outputs = dict(zip(program.outputs, results, strict=True))
    recording.end_stage({variables[x]: outputs[y] for x, y in carried.items()}, iterations)
    recording.title = "end"
    return recording.task(proved.formula.name, list(operands.values()), variables)


def _carried(formula: Formula, carries: Sequence[str]) -> dict[str, str]:
    carried: dict[str, str] = {}
    for text in carries:
        left, equals, right = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"`--carry {text}` has no `=`", "write INPUT=OUTPUT, as in `P1=P3`")
        inputs = _variables(left, "input", formula.inputs, formula.program.inputs)
        outputs = _variables(right, "output", formula.outputs, formula.program.outputs)
        if len(inputs) != len(outputs):
            values = count_of(len(inputs), "value")
            cause = f"`{left}` has {values}, and `{right}` has {len(outputs)}"
            raise InputError(cause, "carry each value by its own name")
        for name in carried.keys() & inputs:
            raise InputError(f"`{name}` is carried twice", "keep one `--carry` for it")
        carried |= zip(inputs, outputs, strict=True)
    return carried


def _variables(name: str, what: str, ports: Sequence[Port], values: Sequence[str]) -> Sequence[str]:
    known = {port.name: port.variables for port in ports} | {x: (x,) for x in values}
    if name not in known:
        remedy = suggest(name, known, f"choose from {', '.join(known)}")
        raise InputError(f"`{name}` is no {what} of the formula", remedy)
    return known[name]
