"""From a request to the text of its files. It reads no clock, and writes only to the cache."""

from collections.abc import Mapping

from opgen.backends import Printed, print_c, print_rust, with_wiping
from opgen.codegen.associated import associated_items
from opgen.codegen.evidence import prove_kernels
from opgen.codegen.files import constants_of, lay_out
from opgen.codegen.interface import Interface, formula_names, selected
from opgen.codegen.lowering.context import Context
from opgen.codegen.manifest import Manifest, curve_record, describe_exports
from opgen.codegen.request import Output, Request, UsedFormula
from opgen.codegen.selection.chosen import Chosen
from opgen.codegen.selection.selector import Selector
from opgen.codegen.self_check import check_output
from opgen.ir.cost import CostModel
from opgen.kernels.runtime import FieldOptions, runtime_for
from opgen.low import CpuPath, Unit, link


def generate(request: Request) -> Output:
    request.refuse_unused_options()
    curve = request.curve
    runtime = runtime_for(curve.field, FieldOptions(request.limb_bits, request.inversion))
    weights = ",".join(f"{kind}={weight}" for kind, weight in runtime.weights.items())
    cost_model = CostModel.parse(request.cost, curve.field.p, weights)
    selector = Selector(curve, cost_model, request.inputs, request.pinned)
    inputs = [
        selector.exactly(f"input {number}: {formula.full_name}", formula)
        for number, formula in enumerate(dict.fromkeys(request.inputs), start=1)
    ]
    interfaces = {
        path: Interface(Context(selector, runtime.kernels(path)), request) for path in runtime.paths
    }
    first = interfaces[runtime.paths[0]]
    formulas = _export_formulas(request, interfaces, inputs)
    kept = selected(first.exports, request)
    for each in first.multiplications:
        if each.function in kept and each.built.appendix:  # that text calls the further exports
            kept |= each.built.exports.keys()
    units = {path: _link(request, interface, kept) for path, interface in interfaces.items()}
    evidence = prove_kernels(units, {path: each.kernels for path, each in interfaces.items()})
    reserved = list(constants_of(curve, kept))
    is_c = request.lang == "c"
    printed = print_c(units, request.name, reserved) if is_c else print_rust(units, reserved)
    manifest = _manifest(request, first, units, printed, formulas)
    jobs = {chosen: job for job, chosen in selector.chosen.items()}
    used = tuple(
        UsedFormula(name, jobs[chosen], chosen.formula, chosen.cost_before, chosen.cost)
        for name, chosen in formulas.items()
        if any(_is_in(units[path], interfaces[path], chosen) for path in units)
    )
    files = lay_out(request, printed, manifest, first.multiplications, evidence)
    kernels = {path: interface.context.F for path, interface in interfaces.items()}
    check_output(curve, units, kernels, manifest.algorithms.values())
    return Output(
        files, dict(sorted(selector.pins.answers.items())), used, manifest, units, kernels, evidence
    )


def _link(request: Request, interface: Interface, kept: set[str]) -> Unit:
    exports = {name: export for name, export in interface.exports.items() if name in kept}
    associated = {}
    if request.lang == "rust":
        associated = associated_items(interface, request)
    unit = link(exports, associated)
    return with_wiping(unit) if request.wipe else unit


def _is_in(unit: Unit, interface: Interface, chosen: Chosen) -> bool:
    routines = (context.functions.defined.get(chosen) for context in interface.contexts)
    return any(routine.function in unit.uses for routine in routines if routine)


def _export_formulas(
    request: Request, interfaces: Mapping[CpuPath, Interface], inputs: list[Chosen]
) -> dict[str, Chosen]:
    """Linking specialises every function, which shows the formulas that they call."""
    for interface in interfaces.values():
        link(interface.exports)
    contexts = [context for interface in interfaces.values() for context in interface.contexts]
    called = dict.fromkeys(chosen for context in contexts for chosen in context.functions.defined)
    first = next(iter(interfaces.values()))
    formulas = formula_names(first.context, inputs, called, first.exports)
    for interface in interfaces.values():
        interface.exports |= {n: interface.context.functions.of(c) for n, c in formulas.items()}
    return formulas


def _manifest(
    request: Request,
    interface: Interface,
    units: Mapping[CpuPath, Unit],
    printed: Printed,
    formulas: Mapping[str, Chosen],
) -> Manifest:
    structs, functions, constants = describe_exports(next(iter(units.values())), printed.names)
    return Manifest(
        request.lang,
        request.name,
        *curve_record(request.curve),
        paths=tuple(units),
        element=printed.names.get(interface.context.F.Element, ""),
        structs=structs,
        functions=functions,
        constants=constants,
        algorithms={m.algorithm.name: m.function for m in interface.multiplications},
        summaries={m.algorithm.name: m.built.summary for m in interface.multiplications},
        formulas={
            name: (chosen.text, {key: int(x) for key, x in chosen.constants.items()})
            for name, chosen in formulas.items()
            if name in functions
        },
    )
