"""Loads the templates of generated files."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from opgen.backends.c_bodies import comment
from opgen.backends.layout import WIDTH, prose

SOURCE_TEMPLATES = Path(__file__).with_name("templates")


@cache
def templates(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(folder),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["c_comment"] = lambda text: "\n".join(comment(text.strip()))
    environment.filters["rust_comment"] = _rust_comment
    return environment


def _rust_comment(text: str) -> str:
    return "\n".join(f"// {line}".rstrip() for line in prose(text.strip(), WIDTH - 3))
