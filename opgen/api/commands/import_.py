"""`opgen import`."""

import re
from pathlib import Path
from typing import Unpack

from opgen.api.options import ImportOptions
from opgen.dsl.code.program import program_text
from opgen.errors import InputError
from opgen.flags import completed
from opgen.library import parse

_CHARACTERISTICS = ("large", "2", "3")


def import_function(file: str | Path, **keywords: Unpack[ImportOptions]) -> str:
    """One function of a C or Rust file, as the text of a `program`. The file is never run."""
    options = completed(ImportOptions, keywords)
    try:
        from opgen.dsl.code.importer import read_function
    except ModuleNotFoundError as error:
        remedy = "install it: `pip install tree-sitter tree-sitter-c tree-sitter-rust`"
        raise InputError(f"importing needs `{error.name}`, which is missing", remedy) from None
    if not options["function"]:
        raise InputError("no function is named", "give `--function NAME`")
    if options["characteristic"] not in _CHARACTERISTICS:
        cause = f"`{options['characteristic']}` is not a characteristic"
        raise InputError(cause, "use 2, 3 or large")
    lines = [_span(part) for part in options["lines"].split(",") if options["lines"]]
    found = read_function(Path(file), options["function"], options["op"], options["inline"], lines)
    text = program_text(found, options["characteristic"])
    parse(text, f"the program of {file}").formulas()
    return text


def _span(text: str) -> range:
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–:]\s*([0-9]{1,9})\s*)?", text)
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise InputError(f"`{text}` is not a range of lines", "write it like `--lines 10-42,50`")
    return range(int(found[1]), int(found[2] or found[1]) + 1)
