"""What the library holds, as rows for `opgen list` and as text for `opgen show`."""

from collections.abc import Callable, Iterator

from opgen.algebra.curve import Curve
from opgen.errors import InputError, suggest
from opgen.files import read_text
from opgen.ir.cost import cost_of
from opgen.ir.formula import Formula
from opgen.ir.model import Coordinates, Model, Tower
from opgen.ir.notation import format_equation
from opgen.library import format_op, library
from opgen.library.curves import curve_names, is_curve_file, load_curve
from opgen.library.curves.names import remedy_for
from opgen.library.curves.writer import format_curve
from opgen.library.inputs import load_formulas
from opgen.library.plans import format_op_plan, load_plan, plan_names

Item = dict[str, str | int | bool | list[str]]


def describe_formula(formula: Formula) -> Item:
    assumed = formula.own_constants.assumptions + formula.conditions
    return {
        "name": formula.full_name,
        "claim": ", ".join(map(format_equation, formula.claims)),
        "cost": str(cost_of(formula)),
        "assumes": list(map(format_equation, assumed)),
        "source": formula.source,
    }


def describe_curve(curve: Curve) -> Item:
    field = curve.field
    return {
        "name": curve.name,
        "field": str(field) if field.m > 1 else f"GF(p), {field.p.bit_length()} bits",
        "model": curve.model.name,
        "order_bits": curve.order.bit_length(),
        "status": curve.security.status,
        "security": curve.security.reason,
        "source": curve.source,
    }


def _formulas(curve: Curve | None) -> Iterator[Item]:
    fitting = (f for f in library().formulas() if curve is None or curve.admits(f))
    return map(describe_formula, fitting)


def _curves(curve: Curve | None) -> Iterator[Item]:
    return map(describe_curve, [curve] if curve else map(load_curve, curve_names()))


def _algorithms(curve: Curve | None) -> Iterator[Item]:
    from opgen.codegen.algorithms.registry import algorithms

    for algorithm in algorithms().values():
        if curve is None or not algorithm.unmet(curve):
            yield {
                "name": algorithm.name,
                "constant_time": algorithm.constant_time,
                "summary": algorithm.summary,
                "source": algorithm.source,
            }


def _models(curve: Curve | None) -> Iterator[Item]:
    definitions = library().all_definitions()
    for model in definitions:
        if isinstance(model, Model | Tower) and (
            curve is None or (isinstance(model, Model) and curve.in_model(model))
        ):
            systems = [d for d in definitions if isinstance(d, Coordinates) and d.model is model]
            yield {
                "name": model.name,
                "characteristic": str(model.characteristic or "large"),
                "equations": list(map(format_equation, model.equations)),
                "coordinates": [system.name for system in systems],
            }


def _plans(curve: Curve | None) -> Iterator[Item]:
    for plan in map(load_plan, plan_names()):
        if curve is None or all(any(map(curve.admits, op.formulas)) for op in plan.operations):
            operations = [operation.name for operation in plan.operations]
            yield {"name": plan.name, "title": plan.title, "operations": operations}


KINDS: dict[str, Callable[[Curve | None], Iterator[Item]]] = {
    "formulas": _formulas,
    "curves": _curves,
    "algorithms": _algorithms,
    "models": _models,
    "plans": _plans,
}


def list_items(kind: str, curve: Curve | None = None) -> list[Item]:
    """Those that apply to `curve`, if one is given."""
    if kind not in KINDS:
        remedy = suggest(kind, KINDS, f"choose from {', '.join(KINDS)}")
        raise InputError(f"the library has no list of `{kind}`", remedy)
    return list(KINDS[kind](curve))


def show(name: str) -> tuple[list[Item], str]:
    """The rows of what `name` names, and its text. All but algorithms come as files."""
    if name in library().model_files:
        rows = [item for item in _models(None) if item["name"] == name]
        return rows, read_text(library().model_files[name])
    if name in plan_names():
        rows = [item for item in _plans(None) if item["name"] == name]
        return rows, format_op_plan(load_plan(name))
    try:
        curve = load_curve(name)
        return [describe_curve(curve)], format_curve(curve)
    except InputError:
        if is_curve_file(name):
            raise
    try:
        formulas = load_formulas([name])
    except InputError as error:
        rows = [item for item in _algorithms(None) if item["name"] == name]
        if rows:
            return rows, "".join(f"{key}: {value}\n" for key, value in rows[0].items())
        others = [*library().model_files, *plan_names()]
        remedy = remedy_for(name) or suggest(name, others, error.remedy)
        raise error if error.location else InputError(error.cause, remedy) from None
    costs = "".join(f"# {formula.full_name}: {cost_of(formula)}\n" for formula in formulas)
    return list(map(describe_formula, formulas)), costs + format_op(formulas)
