"""Formulas in any of the formats that `--format` names."""

from collections.abc import Sequence

from opgen.dsl.code.writer import format_calls
from opgen.dsl.efd_printer import format_efd, format_op3
from opgen.dsl.latex import format_latex
from opgen.errors import InputError, suggest
from opgen.ir.formula import Formula
from opgen.library import format_op
from opgen.library.sage.script import format_sage

FORMATS = ("op", "efd", "op3", "latex", "sage", "calls")


def convert(formulas: Sequence[Formula], format_name: str) -> str:
    if format_name not in FORMATS:
        remedy = suggest(format_name, FORMATS, f"choose from {', '.join(FORMATS)}")
        raise InputError(f"`{format_name}` is not a format", remedy)
    if format_name == "op":
        return format_op(formulas)
    if format_name == "latex":
        return "\n".join(map(format_latex, formulas))
    if format_name == "sage":
        return format_sage(formulas)
    if format_name == "calls":
        return "\n".join(map(format_calls, [f for f in formulas if f.dialect] or formulas))
    if len(formulas) != 1:
        cause = f"an `{format_name}` file holds one formula, and the input has {len(formulas)}"
        raise InputError(cause, "name one, as in `file.op:NAME`")
    return (format_efd if format_name == "efd" else format_op3)(formulas[0])
