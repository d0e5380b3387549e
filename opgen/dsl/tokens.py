"""Reads symbols as papers and web pages print them, and spells each in one way."""

import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import islice

from lark import Token

from opgen.dsl.blocks import Statement
from opgen.dsl.tex import is_tex
from opgen.ir.operations import FUNCTIONS

MAX_NESTING = 100
MAX_DIGITS = 400
_MAX_FACTORED_LENGTH = 40
FUNCTION_NAMES = frozenset(op.value for op in FUNCTIONS)

_SYMBOLS = {
    "PLUS": ("+", "＋"),
    "MINUS": ("-", "−", "–", "—", "‐", "‑"),
    "STAR": ("*", "·", "⋅", "×", "∙", "•", "∗", "\\cdot", "\\times"),
    "SLASH": ("/", "÷", "⁄", "∕"),
    "CIRCUMFLEX": ("^", "**", "ˆ"),
    "EQUAL": ("=", "==", ":=", "<-", "←", "⟵", "≔"),
    "UNEQUAL": ("!=", "≠"),
    "LPAR": ("(", "[", "{"),
    "RPAR": (")", "]", "}"),
    "COMMA": (",",),
    "COLON": (":", "∶"),
    "_FRAC": ("\\frac", "\\dfrac", "\\tfrac"),
}
_KIND_OF_SYMBOL = {symbol: kind for kind, symbols in _SYMBOLS.items() for symbol in symbols}
_ROOT_SIGNS = {"√": "sqrt", "∛": "cbrt"}
_FUNCTION_SPELLINGS = {"Tr": "trace", "HalfTrace": "halftrace", "ThirdTrace": "thirdtrace"}
# These may be variables too.
_MAGMA_SPELLINGS = {"Sqrt": "sqrt", "SquareRoot": "sqrt", "Trace": "trace"}

_GREEK = "Α-Ωα-ωµϑϕϵϱ𝚨-𝟋"
_LETTER = "A-Za-zÀ-ÖØ-öø-žℎℓ𝐀-𝚣"
_SUBSCRIPT = "₀-₉ₐ-ₜᵢ-ᵥ"
NAME_PATTERN = (
    rf"(?:[{_GREEK}][0-9]*|[{_LETTER}][{_LETTER}0-9]*)(?:_[{_LETTER}0-9]+|_\{{[{_LETTER}0-9]+\}})*"
    rf"['′]*[{_SUBSCRIPT}]*['′]*"
)
_TOKEN = re.compile(
    r"(?P<space>[\s\u200b-\u200d\u2060-\u2062\ufeff]+)"
    rf"|(?P<name>{NAME_PATTERN}|[√∛])"
    r"|(?P<number>0x[0-9a-fA-F]+|[0-9]+)"
    r"|(?P<superscript>⁻?[⁰¹²³⁴-⁹]+)"
    rf"|(?P<symbol>{'|'.join(map(re.escape, sorted(_KIND_OF_SYMBOL, key=len, reverse=True)))})"
)
_DIGIT_FIRST_NAME = re.compile(r"(?P<name>[0-9]+[A-Za-z][A-Za-z0-9]*)")
_OPENING = re.compile(r"\s*\(")
_NAME = re.compile(NAME_PATTERN)


def plain_name(text: str) -> str:
    """`X₁` and `X_1` are `X1`, `α` is `alpha`, `X′` is `X_prime`, the EFD's `2d` is `d_x2`."""
    if multiple := re.fullmatch(r"([0-9]+)(.+)", text):
        return f"{multiple[2]}_x{multiple[1]}"
    if text.isascii() and text.isalnum():
        return text
    primes = "_prime" * (text.count("'") + text.count("′"))
    text = unicodedata.normalize("NFKC", re.sub("['′{}]", "", text))
    text = re.sub("[Α-Ωα-ω]", lambda letter: _greek_name(letter[0]), text)
    return re.sub(r"(?<=[^\W\d])_([0-9]+)$", r"\1", text) + primes


def _greek_name(letter: str) -> str:
    name = unicodedata.name(letter, "letter").split()[-1].lower().replace("lamda", "lambda")
    return name.capitalize() if letter.isupper() else name


def tokenize(
    statement: Statement,
    functions: Container[str],
    digits_begin_names: bool = False,
    known: Container[str] = (),
) -> Iterator[Token]:
    """Each token's `start_pos` is its offset. `2d` is a product, unless it is a `known` name."""
    text, offset = statement.text, 0
    brackets: list[int] = []
    while offset < len(text):
        found = _DIGIT_FIRST_NAME.match(text, offset)
        if not (found and (digits_begin_names or plain_name(found[0]) in known)):
            found = _TOKEN.match(text, offset)
        if not found:
            raise statement.error(*_explain_character(text, offset), offset)
        word = found[0]
        match found.lastgroup:
            case "name" if function := _function(text, found, functions, known):
                yield Token("FUNCTION", function, offset)
            case "name":
                for factor in _factors(statement, word, offset, known):
                    yield Token("NAME", plain_name(factor), offset)
                    offset += len(factor)
            case "number" | "superscript" if len(word) > MAX_DIGITS:
                cause = f"this number has more than {MAX_DIGITS} digits"
                raise statement.error(cause, "make it a parameter", offset)
            case "number":
                yield Token("NUMBER", word, offset)
            case "superscript":
                yield Token("CIRCUMFLEX", "^", offset)
                if word[0] == "⁻":
                    yield Token("MINUS", "-", offset)
                yield Token("NUMBER", unicodedata.normalize("NFKC", word.lstrip("⁻")), offset)
            case "symbol":
                _match_brackets(statement, brackets, _KIND_OF_SYMBOL[word], offset)
                yield Token(_KIND_OF_SYMBOL[word], word, offset)
        offset = found.end()
    if brackets:
        raise statement.error("this bracket is never closed", "add the missing `)`", brackets[-1])


def _function(
    text: str, found: re.Match[str], functions: Container[str], known: Container[str]
) -> str | None:
    if found[0] in _ROOT_SIGNS and text[found.end() :].lstrip().startswith(("(", "{")):
        return _ROOT_SIGNS[found[0]]
    if not _OPENING.match(text, found.end()):
        return None
    name = plain_name(found[0])
    if name in _MAGMA_SPELLINGS and name not in known and name not in functions:
        return _MAGMA_SPELLINGS[name]
    name = _FUNCTION_SPELLINGS.get(name, name)
    return name if name in functions else None


def _factors(statement: Statement, word: str, offset: int, known: Container[str]) -> list[str]:
    """LaTeX writes products with no sign, so there an unknown `aX_1Y_1` is a run of known names."""
    if plain_name(word) in known or not known or len(word) > _MAX_FACTORED_LENGTH:
        return [word]
    if not is_tex(statement.location.text):
        return [word]
    readings: list[list[list[str]]] = [[[]]]  # for each prefix, up to two ways to read it
    for end in range(1, len(word) + 1):
        ways = (
            [*head, word[start:end]]
            for start in range(end)
            if _NAME.fullmatch(word, start, end) and plain_name(word[start:end]) in known
            for head in readings[start]
        )
        readings.append(list(islice(ways, 2)))
    if len(readings[-1]) > 1:
        first, second = ("*".join(reading) for reading in readings[-1])
        raise statement.error(f"`{word}` could be `{first}` or `{second}`", "write the `*`", offset)
    return readings[-1][0] if readings[-1] else [word]


def names_used(statement: Statement) -> list[str]:
    """Every name in text whose scope is not yet known."""
    tokens = tokenize(statement, FUNCTION_NAMES, digits_begin_names=True)
    return [str(token) for token in tokens if token.type == "NAME"]


def _match_brackets(statement: Statement, brackets: list[int], kind: str, offset: int) -> None:
    if kind == "LPAR":
        brackets.append(offset)
    elif kind == "RPAR" and not brackets:
        raise statement.error("this bracket closes nothing", "remove it, or add `(`", offset)
    elif kind == "RPAR":
        brackets.pop()
    if len(brackets) > MAX_NESTING:
        cause = f"brackets are nested more than {MAX_NESTING} deep"
        raise statement.error(cause, "name some of the inner parts", offset)


def _explain_character(text: str, offset: int) -> tuple[str, str]:
    character = text[offset]
    if character == "." and text[offset + 1 : offset + 2].isdigit():
        return "a field has no decimal numbers", "write a quotient such as `(1/2)`, or use `*`"
    if command := re.match(r"\\[A-Za-z]+", text[offset:]):
        return f"LaTeX's `{command[0]}` has no meaning in a formula", "remove it, or spell it out"
    shown = f"`{character}`" if character.isprintable() else f"U+{ord(character):04X}"
    name = unicodedata.name(character, "a control character").lower()
    return f"{shown} ({name}) has no meaning in a formula", "remove it, or retype it in ASCII"
