"""From a request to the Verilog of an accelerator and of its testbench."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial

from opgen.algebra.curve import Curve
from opgen.backends.verilog import ports_of, print_verilog, require_module_name
from opgen.codegen import field_alone
from opgen.codegen.evidence import Evidence
from opgen.codegen.files import notice_facts
from opgen.codegen.hardware import operations
from opgen.codegen.hardware.cases import reference_cases, testbench_for
from opgen.codegen.hardware.operations import Operation
from opgen.codegen.hardware.record import Accelerator, entry_of
from opgen.codegen.interface import input_names, role_names
from opgen.codegen.manifest import Manifest, curve_record
from opgen.codegen.request import FieldRequest, Output, Request, UsedFormula
from opgen.codegen.selection.chosen import Proved
from opgen.errors import InputError, suggest
from opgen.ir.microcode import Microcode
from opgen.search.schedule.cycles import assemble


@dataclass(frozen=True)
class Compiled:
    """`inputs` are the formulas that are operations themselves."""

    operations: list[Operation]
    microcode: Microcode
    inputs: Mapping[str, Proved]
    used: tuple[UsedFormula, ...]
    pins: Mapping[str, str]


def compile_microcode(request: Request | FieldRequest) -> Compiled:
    machine = operations.machine_for(request.curve.field, request.multipliers, request.digit)
    given, context, offered = dict.fromkeys(request.inputs), None, {}
    if isinstance(request, FieldRequest):
        proved = [field_alone.proved_over(request.curve, formula) for formula in given]
    else:
        request.refuse_unused_options()
        context = operations.context_for(request)
        offered = operations.of_curve(request, context)
        exactly = context.selector.exactly
        proved = [exactly(f"input {n}: {x.full_name}", x) for n, x in enumerate(given, start=1)]
    inputs = input_names(proved, offered)
    offered |= {name: partial(operations.of_formula, name, x) for name, x in inputs.items()}
    chosen = [offered[name]() for name in _wanted(request, list(offered), inputs)]
    inputs = {x.task.name: inputs[x.task.name] for x in chosen if x.kind == "formula"}
    named, jobs, pins = inputs, {x: name for name, x in inputs.items()}, {}
    if context:
        named = inputs | role_names(context, context.functions.defined, offered)
        jobs = {x: job for job, x in context.selector.chosen.items()}
        pins = dict(sorted(context.selector.pins.answers.items()))
    used = (
        UsedFormula(name, jobs[x], x.formula, x.cost_before, x.cost) for name, x in named.items()
    )
    return Compiled(chosen, assemble([x.task for x in chosen], machine), inputs, tuple(used), pins)


def _wanted(
    request: Request | FieldRequest, offered: list[str], inputs: Mapping[str, Proved]
) -> list[str]:
    """By default `--pairing` gives eta_T, in place of a multiplication that was not asked for."""
    if not offered:
        remedy = "give a file with a `program` as an INPUT, or `--curve` in place of `--field`"
        raise InputError("there is nothing for the accelerator to compute", remedy)
    for name in request.only:
        if name not in offered and name.removeprefix(f"{request.name}_") not in offered:
            remedy = suggest(name, offered, f"choose from {', '.join(offered)}")
            raise InputError(f"there is no operation `{name}` to generate", remedy)
    left_out = {*operations.PAIRINGS} - {"eta_t", *inputs}
    left_out |= {"mul"} if request.pairing and not request.algorithms else set()
    return [x for x in offered if (x in request.wanted if request.only else x not in left_out)]


def generate_verilog(request: Request | FieldRequest) -> Output:
    prefix, subject = request.name, request.curve
    require_module_name(prefix)
    compiled = compile_microcode(request)
    code, chosen = compiled.microcode, compiled.operations
    has_scalar = any(operation.kind == "mul" for operation in chosen)
    scalar_bits = subject.order.bit_length() if isinstance(subject, Curve) and has_scalar else 0
    entries = [entry_of(operation, code, n) for n, operation in enumerate(chosen)]
    ports = ports_of(code, scalar_bits)
    manifest = Manifest(
        request.lang,
        prefix,
        *curve_record(subject),
        paths=(),
        element="",
        structs={},
        functions={},
        constants={},
        algorithms={},
        summaries={},
        formulas={
            name: (x.text, {key: int(value) for key, value in x.constants.items()})
            for name, x in compiled.inputs.items()
        },
        hardware=asdict(Accelerator(code.machine.multipliers, code.machine.digit, ports, entries)),
    )
    facts = notice_facts(request) | {"manifest": manifest, "entries": entries}
    recodings = {n: x.recoding for n, x in enumerate(chosen) if x.recoding}
    assert subject.field.modulus
    design, notice = print_verilog(code, subject.field.modulus, ports, recodings, facts)
    cases = reference_cases(manifest, is_thorough=False)
    files = {f"{prefix}.v": design, f"{prefix}_tb.v": testbench_for(manifest, cases, notice)}
    return Output(files, compiled.pins, compiled.used, manifest, {}, {}, Evidence((), (), ()))
