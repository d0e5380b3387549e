"""A plan's tables in any of the formats that `--format` names."""

import json

from opgen.errors import InputError
from opgen.ir.plan import Plan
from opgen.library.plans import format_op_plan
from opgen.report.atomic import as_json, as_text
from opgen.report.atomic_latex import as_latex
from opgen.search.atomic.search import Packed


def format_blocks(plan: Plan, packed: Packed | None, format_name: str) -> str:
    """A plan's tables, with what the search says of them if they came from one."""
    match format_name:
        case "text":
            return as_text(plan, packed)
        case "json":
            return json.dumps(as_json(plan, packed), indent=2) + "\n"
        case "latex":
            return as_latex(plan, packed)
        case "op":
            return format_op_plan(plan)
    raise InputError(f"`{format_name}` is not a format", "choose from text, json, latex, op")
