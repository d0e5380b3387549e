"""From a request to the text of its files. It reads no clock, and writes only to the cache."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from opgen.backends import print_c, print_rust, with_wiping
from opgen.codegen import field_alone
from opgen.codegen.associated import Items, associated_items, of_field
from opgen.codegen.evidence import Evidence, prove_kernels
from opgen.codegen.files import constants_of, lay_out
from opgen.codegen.interface import Interface, Multiplication, input_names, role_names, selected
from opgen.codegen.lowering.context import Context
from opgen.codegen.manifest import Manifest, curve_record, describe_exports
from opgen.codegen.request import FieldRequest, Output, Request, UsedFormula
from opgen.codegen.selection.chosen import Chosen, Proved
from opgen.codegen.selection.selector import Selector
from opgen.codegen.self_check import check_output
from opgen.codegen.tower_kernels import runtime_of
from opgen.ir.cost import CostModel
from opgen.kernels.family import FieldRuntime
from opgen.kernels.interface import Kernels
from opgen.kernels.runtime import FieldOptions
from opgen.kernels.wide import Wide
from opgen.low import CpuPath, Struct, Unit, link


def generate(request: Request | FieldRequest) -> Output:
    if request.lang == "verilog":
        # The scheduler's package loads Z3, which C and Rust seldom need.
        from opgen.codegen.hardware.generate import generate_verilog

        return generate_verilog(request)
    runtime = runtime_of(
        request.curve.field,
        FieldOptions(request.limb_bits, request.inversion, is_small=request.is_small),
    )
    if request.lang == "rust":  # which cannot test for a feature that it has no name for
        runtime = replace(runtime, paths=tuple(x for x in runtime.paths if all(x.rust_features)))
    if isinstance(request, FieldRequest):
        return _for_field(request, runtime)
    return _for_curve(request, runtime)


def selector_for(request: Request, runtime: FieldRuntime) -> Selector:
    weights = ",".join(f"{kind}={weight}" for kind, weight in runtime.weights.items())
    cost_model = CostModel.parse(request.cost, request.curve.field.p, weights)
    cost_model = replace(cost_model, lanes=request.lanes or 1)
    return Selector(request.curve, cost_model, request.inputs, request.pinned)


def _for_curve(request: Request, runtime: FieldRuntime) -> Output:
    request.refuse_unused_options()
    curve, selector = request.curve, selector_for(request, runtime)
    inputs = [
        selector.exactly(f"input {number}: {formula.full_name}", formula)
        for number, formula in enumerate(dict.fromkeys(request.inputs), start=1)
    ]
    interfaces = {
        path: Interface(Context(selector, runtime.kernels(path)), request) for path in runtime.paths
    }
    first = interfaces[runtime.paths[0]]
    formulas = _export_formulas(interfaces, inputs)
    kept = selected(first.exports, request)
    for each in first.multiplications:
        if each.function in kept and each.built.appendix:  # that text calls the further exports
            kept |= each.built.exports.keys()

    def unit_of(interface: Interface) -> Unit:
        return _link(request, interface.exports, kept, associated_items(interface, request))

    units = plain = {path: unit_of(each) for path, each in interfaces.items()}
    other = next(filter(None, (each.widened(request, kept) for each in interfaces.values())), None)
    wides = other.wides if other else ()
    if other and (unit := unit_of(other)).uses.keys() & {W.Element for W in wides}:
        units, interfaces = {Wide.path: unit} | units, {Wide.path: other} | interfaces
    used_kernels = {path: each.kernels for path, each in interfaces.items()}
    evidence = prove_kernels(units, used_kernels, wides)
    kernels = {path: interface.context.F for path, interface in interfaces.items()}
    files, manifest = _print(request, units, kernels, formulas, evidence, first.multiplications)
    jobs: dict[Proved, str] = {chosen: job for job, chosen in selector.chosen.items()}
    used = tuple(
        UsedFormula(name, jobs[chosen], chosen.formula, chosen.cost_before, chosen.cost)
        for name, chosen in formulas.items()
        if any(_is_in(units[path], interfaces[path], chosen) for path in units)
    )
    check_output(curve, plain, kernels, manifest.algorithms.values())
    return Output(
        files, dict(sorted(selector.pins.answers.items())), used, manifest, units, kernels, evidence
    )


def _for_field(request: FieldRequest, runtime: FieldRuntime) -> Output:
    kernels = {path: runtime.kernels(path) for path in runtime.paths}
    proved = [field_alone.proved_over(request.curve, x) for x in dict.fromkeys(request.inputs)]
    formulas = input_names(proved, field_alone.exports_of(kernels[runtime.paths[0]], {}))
    units = {}
    for path, F in kernels.items():
        exports = field_alone.exports_of(F, formulas)
        units[path] = _link(request, exports, selected(exports, request), {F.Element: of_field(F)})
    evidence = prove_kernels(units, {path: [F] for path, F in kernels.items()})
    files, manifest = _print(request, units, kernels, formulas, evidence)
    used = tuple(
        UsedFormula(name, name, x.formula, x.cost_before, x.cost)
        for name, x in formulas.items()
        if name in manifest.functions
    )
    return Output(files, {}, used, manifest, units, kernels, evidence)


def _link(
    request: Request | FieldRequest,
    exports: Mapping[str, object],
    kept: set[str],
    associated: dict[Struct, Items],
) -> Unit:
    exports = {name: export for name, export in exports.items() if name in kept}
    unit = link(exports, associated if request.lang == "rust" else {})
    return with_wiping(unit) if request.wipe else unit


def _is_in(unit: Unit, interface: Interface, chosen: Proved) -> bool:
    functions = [context.functions for context in interface.contexts]
    routines = [x for f in functions for x in (f.defined.get(chosen), *f.machines.get(chosen, ()))]
    return any(routine.function in unit.uses for routine in routines if routine)


def _export_formulas(
    interfaces: Mapping[CpuPath, Interface], inputs: list[Chosen]
) -> dict[str, Proved]:
    """Linking specialises every function, which shows the formulas that they call."""
    for interface in interfaces.values():
        link(interface.exports)
    contexts = [context for interface in interfaces.values() for context in interface.contexts]
    called = dict.fromkeys(chosen for context in contexts for chosen in context.functions.defined)
    first = next(iter(interfaces.values()))
    formulas = input_names(inputs, first.exports)
    formulas |= role_names(first.context, called, [*first.exports, *formulas])
    for interface in interfaces.values():
        interface.exports |= {n: interface.context.functions.of(c) for n, c in formulas.items()}
    return formulas


def _print(
    request: Request | FieldRequest,
    units: Mapping[CpuPath, Unit],
    kernels: Mapping[CpuPath, Kernels],
    formulas: Mapping[str, Proved],
    evidence: Evidence,
    multiplications: Sequence[Multiplication] = (),
) -> tuple[dict[str, str], Manifest]:
    first = next(iter(units))
    reserved = list(constants_of(request.curve, units[first].exports.values()))
    dispatches = request.dispatch and any(path.needed for path in units)
    printer = partial(print_c, prefix=request.name) if request.lang == "c" else print_rust
    kernel_names = {*evidence.proved, *evidence.tested}
    printed = printer(units, reserved=reserved, dispatches=dispatches, kernels=kernel_names)
    structs, functions, constants = describe_exports(units[first], printed.names)
    manifest = Manifest(
        request.lang,
        request.name,
        *curve_record(request.curve),
        paths=tuple(units),
        element=printed.names.get(kernels[first].Element, ""),
        structs=structs,
        functions=functions,
        constants=constants,
        algorithms={m.algorithm.name: m.function for m in multiplications},
        summaries={m.algorithm.name: m.built.summary for m in multiplications},
        formulas={
            name: (chosen.text, {key: int(x) for key, x in chosen.constants.items()})
            for name, chosen in formulas.items()
            if name in functions
        },
        dispatches=dispatches,
    )
    return lay_out(request, printed, manifest, multiplications, evidence), manifest
