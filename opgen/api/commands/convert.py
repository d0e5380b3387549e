"""`opgen convert`, and the reading of formulas."""

from opgen.ir.formula import Formula
from opgen.library import parse
from opgen.library.formats import convert
from opgen.library.inputs import load_formula, load_formulas

__all__ = ["Formula", "convert", "load_formula", "load_formulas", "parse_formulas"]


def parse_formulas(text: str) -> list[Formula]:
    """The formulas in the text of an `.op` file."""
    return parse(text).formulas()
