"""Turns a PLAN argument into a plan: a file, `file.op:NAME`, or a name in the library."""

import os
from collections.abc import Sequence
from pathlib import Path

from opgen.dsl.blocks import Statement
from opgen.dsl.directives import read_string
from opgen.dsl.document import Document
from opgen.dsl.plan_printer import format_plan
from opgen.dsl.plans import read_plans
from opgen.errors import InputError, Location, suggest
from opgen.files import LIBRARY_ROOT, read_text
from opgen.ir.formula import Formula
from opgen.ir.plan import Plan
from opgen.library import library, parse
from opgen.library.inputs import load_formulas


def plan_names() -> list[str]:
    """The library's plans. Each has a file of its name; what they share is in a folder."""
    return sorted(path.stem for path in LIBRARY_ROOT.glob("plans/*.op"))


def load_plan(argument: str | Path) -> Plan:
    argument = str(argument)
    file, _, wanted = argument.rpartition(":")
    if os.path.isfile(argument):
        return parse_plan(read_text(Path(argument)), argument)
    if os.path.isfile(file):
        return parse_plan(read_text(Path(file)), file, wanted)
    if argument in plan_names():
        return _chosen(library().document(LIBRARY_ROOT / "plans" / f"{argument}.op"), "")
    usual = f"give an `.op` file, or one of {', '.join(plan_names())}"
    cause = f"there is no file or library plan `{argument}`"
    raise InputError(cause, suggest(argument, plan_names(), usual))


def parse_plan(text: str, path: str = "<text>", name: str = "") -> Plan:
    return _chosen(parse(text, path), name)


def format_op_plan(plan: Plan, further: Sequence[Formula] = ()) -> str:
    """A plan with its formulas or its tables, as an `.op` file that stands alone."""
    return format_plan(plan, library().home_of, further)


def _chosen(document: Document, name: str) -> Plan:
    plans = read_plans(document, lambda line: _find(document, line))
    chosen = [plan for plan in plans if name in ("", plan.name)]
    if len(chosen) == 1:
        return chosen[0]
    place = Location(document.path, 1)
    if not plans:
        remedy = "add a block such as `plan mine:`; see docs/atomic-blocks.md"
        raise InputError("this file holds no plan", remedy, place)
    cause = "this file holds several plans" if chosen else f"there is no plan `{name}` here"
    names = ", ".join(plan.name for plan in plans)
    raise InputError(cause, f"name one, as in `file.op:{plans[0].name}`; it has {names}", place)


def _find(document: Document, name: Statement) -> list[Formula]:
    try:
        if name.text.startswith('"'):
            return load_formulas([Path(document.path).parent / read_string(name)])
        return [document.find(name.text) or library().formula(name.text)]
    except InputError as error:
        if error.location and error.location.line:
            raise
        raise name.error(error.cause, error.remedy) from None
