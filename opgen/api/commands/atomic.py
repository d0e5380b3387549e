"""`opgen atomic`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from opgen.api.options import AtomicOptions, TableOptions
from opgen.codegen.selection.coordinates import is_affine
from opgen.dsl.plans import parse_patterns
from opgen.errors import InputError
from opgen.flags import completed
from opgen.ir.model import Coordinates
from opgen.ir.plan import Plan, Subtraction
from opgen.library import library
from opgen.library.plans import load_plan
from opgen.progress import Progress, silent
from opgen.report.atomic_formats import format_blocks
from opgen.search.atomic.limits import Limits, parse_blocks
from opgen.search.atomic.search import Packed as Packed
from opgen.search.atomic.search import pack
from opgen.search.atomic.variants import (
    with_missing_formulas,
    with_other_coordinates,
    with_variants,
)
from opgen.verify.tables import Fault as Fault
from opgen.verify.tables import find_faults


@dataclass(frozen=True)
class Tables:
    """A plan with its tables: found by a search, or given and checked."""

    plan: Plan
    packed: Packed | None
    faults: list[Fault]

    def format(self, format_name: str) -> str:
        return format_blocks(self.plan, self.packed, format_name)


def atomic(
    plan: str | Path, *, progress: Progress = silent, **options: Unpack[AtomicOptions]
) -> Packed:
    options, given = completed(AtomicOptions, options), load_plan(plan)
    if given.tables:
        remedy = "check them with `check_tables`, or remove them to search for new ones"
        raise InputError("this plan has its tables already", remedy, given.location)
    return _pack(_adjusted(given, options), options, progress)


def check_tables(plan: str | Path, **options: Unpack[TableOptions]) -> list[Fault]:
    """`opgen atomic` on a plan that has tables. They are sound if the list is empty."""
    settings, given = completed(AtomicOptions, options), load_plan(plan)
    if not given.tables:
        raise InputError("this plan has no tables", "find some with `atomic`", given.location)
    return find_faults(_adjusted(given, settings), settings["registers"])


def format_tables(packed: Packed, format_name: str = "text") -> str:
    """As text, json, latex or op."""
    return format_blocks(packed.plan, packed, format_name)


def pack_or_check(name: str, options: AtomicOptions, progress: Progress) -> Tables:
    plan = _adjusted(load_plan(name), options)
    if plan.tables:
        progress("checking the tables")
        return Tables(plan, None, find_faults(plan, options["registers"]))
    packed = _pack(plan, options, progress)
    return Tables(packed.plan, packed, [])


def _adjusted(plan: Plan, options: AtomicOptions) -> Plan:
    subtraction, pattern = options["subtraction"], options["pattern"]
    if subtraction not in (None, *Subtraction):
        remedy = f"choose from {', '.join(Subtraction)}"
        raise InputError(f"`{subtraction}` is not a way to subtract", remedy)
    if plan.tables and (options["blocks"] or options["variants"] or pattern):
        remedy = "remove the tables, or the options that ask for a search"
        raise InputError("this plan has its tables already", remedy, plan.location)
    return replace(
        plan.with_weights(options["cost"]),
        subtraction=Subtraction(subtraction or plan.subtraction),
        patterns=plan.patterns if pattern is None else parse_patterns(pattern),
    )


def _pack(plan: Plan, options: AtomicOptions, progress: Progress) -> Packed:
    limits = Limits(
        patterns=options["patterns"],
        ahead=options["ahead"],
        registers=options["registers"],
        blocks=parse_blocks(options["blocks"], plan),
        effort=options["effort"],
    )
    plan = with_missing_formulas(plan, progress)
    if _leaves_coordinates_open(plan) and not (options["keep_coordinates"] or limits.blocks):
        plan = with_other_coordinates(plan, progress)
    return pack(with_variants(plan, options["variants"], progress), limits, progress)


def _leaves_coordinates_open(plan: Plan) -> bool:
    """Not if it has a pattern, or coordinates that its author chose: affine ones, or new ones."""
    spaces = (formula.space for operation in plan.operations for formula in operation.formulas)
    are_usual = all(
        isinstance(x, Coordinates) and library().home_of(x) and not is_affine(x) for x in spaces
    )
    return are_usual and not plan.patterns and not plan.representation.points
