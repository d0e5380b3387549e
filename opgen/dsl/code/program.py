"""An imported function as the text of a `program` block."""

from dataclasses import dataclass

from opgen.dsl.dialects import format_dialect
from opgen.dsl.printer import format_block, format_program, format_text
from opgen.ir.dialect import Dialect
from opgen.ir.program import Program

_NO_DIALECT = "# It has no `dialect` lines, since other code could not simply take its place.\n"


@dataclass(frozen=True)
class Imported:
    name: str
    origin: str
    program: Program
    dialect: Dialect | None


def program_text(found: Imported, characteristic: str) -> str:
    program = found.program
    heading = f"program {found.name}({', '.join(program.inputs)}) -> ({', '.join(program.outputs)})"
    lines = [
        *format_text("source", found.origin),
        *([f"characteristic {characteristic}"] if characteristic != "large" else []),
        *([f"parameters {', '.join(program.constants)}"] if program.constants else []),
        *format_program(program),
        *format_dialect(found.dialect),
    ]
    return ("" if found.dialect else _NO_DIALECT) + format_block(heading, lines) + "\n"
