"""Numbers and polynomials as standards and papers print them."""

import ast
import operator
import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction

MAX_BITS = 4096

_MAX_CHARACTERS = 4000
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_SYMBOLS = str.maketrans("−–‐·⋅×∗", "---****")
# What only lays a number out: spaces, TeX's spacing and sizing, and a sentence's last mark.
_LAYOUT = re.compile(r"\\(left|right|[,;! ]|\n)|[\s_:$~\u00ad\u200b\u2060]|[.,;]\s*\Z")
_THOUSANDS = re.compile(r"[0-9]{1,3}(,[0-9]{3})+")
_LITERAL = re.compile(r"(0x)?([0-9a-f]+)")
_MONOMIAL = re.compile(r"([+-]?)([0-9]{0,700})\*?(?:([^\W\d])(?:\^([0-9]{1,6}))?)?(?=[+-]|$)")
_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def without_layout(text: str) -> str:
    """In ASCII operators, with nothing between the digits of a number."""
    text = _SUPERSCRIPTS.sub(lambda run: "^" + unicodedata.normalize("NFKC", run[0]), text)
    text = re.sub(r"\\(cdot|times)", "*", text).translate(_SYMBOLS)
    return _LAYOUT.sub("", text).replace("**", "^")


def read_number(text: str, p: int | None = None) -> Fraction | None:
    """The value of a formula in numbers and `p`, or None. Raises OverflowError past MAX_BITS.

    A number is hexadecimal if it starts with 0x or holds a letter, and otherwise decimal.
    """
    text = without_layout(text).lower().replace("{", "(").replace("}", ")")
    if len(text) > _MAX_CHARACTERS:
        raise OverflowError
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    if not re.fullmatch(r"[0-9a-fxp()^*/+-]+", text):
        return None
    text = re.sub(r"(?<=[0-9a-f)])(?=[(p])", "*", text).replace("^", "**")
    try:
        return _value(ast.parse(_LITERAL.sub(_python_literal, text), mode="eval").body, p)
    except (SyntaxError, ValueError, ZeroDivisionError, RecursionError, MemoryError):
        return None


def _python_literal(found: re.Match[str]) -> str:
    is_decimal = not found[1] and found[2].isdecimal()
    return f"({int(found[2], 10 if is_decimal else 16):#x})"


def _value(node: ast.expr, p: int | None) -> Fraction:
    match node:
        case ast.Constant(int(literal)):
            value = Fraction(literal)
        case ast.Name("p") if p:
            value = Fraction(p)
        case ast.UnaryOp(sign, operand):
            value = -_value(operand, p) if isinstance(sign, ast.USub) else _value(operand, p)
        case ast.BinOp(left, ast.Pow(), right):
            base, exponent = _value(left, p), _value(right, p)
            if exponent.denominator != 1:
                raise ValueError
            if (_bits(base) - 1) * abs(exponent) > MAX_BITS:
                raise OverflowError
            value = base**exponent.numerator
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_value(left, p), _value(right, p))
        case _:
            raise ValueError
    if _bits(value) > MAX_BITS:
        raise OverflowError
    return value


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def could_be_either_base(text: str) -> bool:
    """Whether these are bare digits, whose decimal and hexadecimal values differ."""
    return bool(re.fullmatch("0*[1-9][0-9]+", without_layout(text)))


def read_polynomial(text: str) -> list[list[int]] | None:
    """The [exponent, coefficient] pairs of a polynomial in any one letter."""
    text = re.sub("[{}]", "", without_layout(text))
    if len(set(filter(str.isalpha, text))) > 1:
        return None
    terms, position = [], 0
    while position < len(text):
        found = _MONOMIAL.match(text, position)
        if not found or not (found[2] or found[3]):
            return None
        terms.append([int(found[4] or 1) if found[3] else 0, int(found[1] + (found[2] or "1"))])
        position = found.end()
    return terms
