"""The Python API: what the commands do, as typed functions. Nothing else in opgen is public.

A function raises `OpgenError` wherever its command would print an error.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from opgen.bench import calibration, measure
from opgen.bench.measure import Benchmark
from opgen.check.outputs import find_outputs
from opgen.check.runner import Result as CheckResult
from opgen.check.runner import check as _check
from opgen.codegen.generate import generate as _generate
from opgen.codegen.order import Order
from opgen.codegen.prices import cost_model
from opgen.errors import CheckError, InputError, OpgenError, UndecidedError
from opgen.ir.cost import Cost, cost_as_written, cost_of
from opgen.ir.formula import Formula
from opgen.library import parse
from opgen.library.curves import load_curve
from opgen.library.formats import convert
from opgen.library.inputs import load_formula, load_formulas
from opgen.library.plans import load_plan
from opgen.report import catalogue
from opgen.report.atomic_formats import format_blocks
from opgen.report.page import Report, report
from opgen.search import carrying, fusion
from opgen.search.atomic.flags import Flags as _AtomicFlags
from opgen.search.atomic.search import Packed
from opgen.search.carrying import Carried
from opgen.search.flags import Flags as _SearchFlags
from opgen.search.optimize import Result as SearchResult
from opgen.search.optimize import optimize as _optimize
from opgen.search.schedule import Schedule, Units
from opgen.search.schedule import schedule as _schedule
from opgen.vendor import Outcome as VendorResult
from opgen.vendor import vendor
from opgen.verify import Verdict, verify
from opgen.verify.tables import Fault, find_faults

__all__ = [
    "Benchmark",
    "Carried",
    "CheckError",
    "CheckResult",
    "Cost",
    "Fault",
    "Formula",
    "InputError",
    "OpgenError",
    "Order",
    "Packed",
    "Report",
    "Schedule",
    "SearchResult",
    "UndecidedError",
    "VendorResult",
    "Verdict",
    "atomic",
    "bench",
    "calibrate",
    "carry",
    "check",
    "check_tables",
    "compare",
    "convert",
    "cost",
    "format_tables",
    "fuse",
    "generate",
    "list_items",
    "load_formula",
    "load_formulas",
    "optimize",
    "parse_formulas",
    "report",
    "schedule",
    "show",
    "vendor",
    "verify",
]


class _SearchKeywords(TypedDict, total=False):
    cost: str
    moves: int | None
    seconds: float | None
    seed: int
    target: float | None
    curve: str | Path | None
    allow_exceptions: bool
    identities: str | Path | None
    without: Sequence[str]


class _AtomicKeywords(TypedDict, total=False):
    cost: str
    subtraction: str | None
    patterns: int
    pattern: str | None
    blocks: str | None
    registers: int | None
    ahead: int
    variants: int
    effort: int


def parse_formulas(text: str) -> list[Formula]:
    """The formulas in the text of an `.op` file."""
    return parse(text).formulas()


def list_items(kind: str = "formulas", curve: str | Path | None = None) -> list[catalogue.Item]:
    return catalogue.list_items(kind, load_curve(curve) if curve else None)


def show(name: str) -> str:
    """A formula, model, plan or curve of the library, as a file to start from."""
    _, text = catalogue.show(name)
    return text


def cost(formula: Formula, *, as_written: bool = False) -> Cost:
    return cost_as_written(formula) if as_written else cost_of(formula)


def optimize(
    formula: Formula, *, front: bool = False, **keywords: Unpack[_SearchKeywords]
) -> SearchResult:
    flags = _SearchFlags(**keywords)
    options = flags.options(whole_front=front)
    return _optimize(formula, cost_model(flags.cost, formula, options.curve), options)


def fuse(formulas: Sequence[Formula], **keywords: Unpack[_SearchKeywords]) -> list[SearchResult]:
    """The order given, and its reverse if that computes the same. The cheaper comes first."""
    if len(formulas) < 2:
        raise InputError("there is nothing to fuse", "give two formulas or more, or use `carry`")
    flags = _SearchFlags(**keywords)
    options = flags.options()
    return fusion.fuse(formulas, cost_model(flags.cost, formulas[0], options.curve), options)


def carry(formula: Formula, **keywords: Unpack[_SearchKeywords]) -> Carried:
    """`opgen fuse` on one formula: the values that it should pass on to its next run."""
    flags = _SearchFlags(**keywords)
    options = flags.options()
    return carrying.carry(formula, cost_model(flags.cost, formula, options.curve), options)


def schedule(
    formula: Formula,
    *,
    registers: int | None = None,
    multipliers: int | None = None,
    adders: int | None = None,
) -> Schedule:
    if any(count is not None and count < 1 for count in (registers, multipliers, adders)):
        raise InputError("a number of registers or units is below 1", "give 1 or more, or None")
    units = Units(multipliers or 1, adders) if multipliers or adders else None
    return _schedule(formula, units, registers)


def atomic(plan: str | Path, **keywords: Unpack[_AtomicKeywords]) -> Packed:
    given = load_plan(plan)
    if given.tables:
        remedy = "check them with `check_tables`, or remove them to search for new ones"
        raise InputError("this plan has its tables already", remedy, given.location)
    return _AtomicFlags(**keywords).pack(given)


def format_tables(packed: Packed, format_name: str = "text") -> str:
    """As text, json, latex or op."""
    return format_blocks(packed.plan, packed, format_name)


def check_tables(
    plan: str | Path, *, subtraction: str | None = None, registers: int | None = None
) -> list[Fault]:
    """`opgen atomic` on a plan that has tables. They are sound if the list is empty."""
    given = load_plan(plan)
    if not given.tables:
        raise InputError("this plan has no tables", "find some with `atomic`", given.location)
    flags = _AtomicFlags(subtraction=subtraction, registers=registers)
    return find_faults(flags.applied_to(given), registers)


def generate(order: Order) -> dict[str, str]:
    """The text of each file, by name. Nothing is written."""
    return dict(_generate(order.request()).files)


def check(folder: str | Path, *, constant_time: bool = False) -> list[CheckResult]:
    return [result for code in find_outputs(Path(folder)) for result in _check(code, constant_time)]


def bench(folder: str | Path, *, seconds: float = measure.SECONDS) -> list[Benchmark]:
    return [measure.bench(code, seconds) for code in find_outputs(Path(folder))]


def compare(order: Order, *, seconds: float = measure.SECONDS) -> Benchmark:
    """`opgen bench --curve`: the order's algorithms, or else all that apply, fastest first."""
    return measure.compare(order.request(), seconds)


def calibrate(curve: str | Path, *, lang: str = "c", seconds: float = measure.SECONDS) -> str:
    """This computer's weights in the curve's field, to pass as `cost`."""
    request = Order(str(curve), lang).request()
    return calibration.format_weights(calibration.calibrate(request.curve, lang, seconds))
