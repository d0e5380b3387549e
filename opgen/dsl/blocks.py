"""Cuts an `.op` file into blocks of statements, each of which knows where it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from opgen.dsl.pasted import unpasted
from opgen.dsl.tex import without_tex
from opgen.errors import InputError, Location, suggest

BLOCK_KINDS = (
    "model",
    "coordinates",
    "tower",
    "map",
    "subgroup",
    "formula",
    "program",
    "identity",
    "plan",
    "table",
)
TEXT_KEYWORDS = ("source", "note", "title")
ASSIGNMENT_SIGN = r"(?:=|:=|<-|←|⟵|≔)"
MAX_STATEMENT_LENGTH = 20_000

_KEYWORD = re.compile(rf"([a-z]+)(?![\w'])\s*+(?!{ASSIGNMENT_SIGN})")
_STRING = r'"(?>(?:[^"\\]|\\.)*)"'
_TEXT = re.compile(rf"\s*+(?:{'|'.join(TEXT_KEYWORDS)}|identity)(?![\w'])\s*+(?!{ASSIGNMENT_SIGN})")
_BARE_TEXT = re.compile(rf'\s*(?:{"|".join(TEXT_KEYWORDS)})\s++(?!"|{ASSIGNMENT_SIGN})')
_TEXT_PIECE = re.compile(rf"(?>(?:{_STRING}|[^;#])*)")
# A `%` is LaTeX's comment only where it cannot be Sage's remainder.
_TEX_COMMENT = r"(?:^|(?<=\\\\)|(?<=\$)|(?<=(?:pt|em|ex|mm)\]))\s*+%"
_CODE_PIECE = re.compile(rf"(?>(?:(?!{_TEX_COMMENT})(?:{_STRING}|\\;|[^;#/]|/(?![/*])))*)")
_DIVISOR = re.compile(r"//\s*+(?:[0-9(]|\w{1,3}\s*+(?:[-+*/^);#]|$))")
_OPERATORS = (*"+-−–*·⋅×/=←", "\\cdot", "\\times")


@dataclass(frozen=True)
class Statement:
    text: str
    location: Location

    def tail(self, offset: int, end: int | None = None) -> "Statement":
        """The text from `offset` on, without the space around it."""
        part = self.text[offset:end]
        return Statement(part.strip(), self.at(offset + len(part) - len(part.lstrip())))

    def at(self, offset: int) -> Location:
        place = self.location
        column = min(place.column + offset, len(place.text) + 1)
        return Location(place.path, place.line, column, place.text)

    def error(self, cause: str, remedy: str, offset: int = 0) -> InputError:
        return InputError(cause, remedy, self.at(offset))

    @property
    def keyword(self) -> str:
        """The first word, unless it is being assigned to."""
        found = _KEYWORD.match(self.text)
        return found[1] if found else ""

    def split_keyword(self) -> tuple[str, "Statement"]:
        return self.keyword, self.tail(len(self.keyword))


@dataclass(frozen=True)
class Block:
    """`KIND HEADER:` and the statements below it. A `use` line is a block with no body."""

    kind: str
    heading: Statement
    body: tuple[Statement, ...] = ()

    @property
    def header(self) -> Statement:
        return self.heading.tail(len(self.kind), None if self.kind == "use" else -1)


def split_blocks(text: str, path: str) -> list[Block]:
    blocks: list[tuple[str, Statement, list[Statement]]] = []
    for statement in split_statements(text, path):
        keyword, has_colon = statement.keyword, statement.text.endswith(":")
        in_block = bool(blocks) and blocks[-1][0] != "use"
        is_outermost = not in_block or not statement.location.text[:1].isspace()
        if (keyword in BLOCK_KINDS and has_colon) or (keyword == "use" and is_outermost):
            blocks.append((keyword, statement, []))
        elif keyword in BLOCK_KINDS and is_outermost:
            cause = f"this `{keyword}` line has no colon"
            raise statement.error(cause, "end it with `:`", len(statement.text))
        elif in_block and not (is_outermost and has_colon and _has_header(statement)):
            blocks[-1][2].append(statement)
        else:
            usual = "begin with `use shortw`, then `formula NAME on jacobian:` and a `claim`"
            remedy = suggest(keyword, ("use", *BLOCK_KINDS), usual)
            raise statement.error("this line belongs to no formula or definition", remedy)
    return [Block(kind, heading, tuple(body)) for kind, heading, body in blocks]


def _has_header(statement: Statement) -> bool:
    return " " in statement.split_keyword()[1].text


def split_statements(text: str, path: str) -> Iterator[Statement]:
    """Statements end at `;` or the line's end, unless an operator or a bracket carries them on."""
    pending: Statement | None = None
    for statement in _pieces(text, path):
        if pending and _is_carried(pending, statement.text):
            statement = Statement(f"{pending.text} {statement.text}", pending.location)
        elif pending:
            yield pending
        if len(statement.text) > MAX_STATEMENT_LENGTH:
            cause = f"this statement is longer than {MAX_STATEMENT_LENGTH} characters"
            raise statement.error(cause, "name some of its parts")
        pending = statement
    if pending:
        yield pending


def _is_carried(pending: Statement, following: str) -> bool:
    if pending.keyword in ("source", "note"):
        return False
    if following.startswith(_OPERATORS):
        return True
    is_open = pending.text.count("(") > pending.text.count(")") and not pending.keyword
    if not pending.text.endswith(_OPERATORS) and not (is_open and not following.endswith(":")):
        return False
    return not re.search(ASSIGNMENT_SIGN, following)


def _pieces(text: str, path: str) -> Iterator[Statement]:
    """The text between semicolons, line ends and comments."""
    open_comment: Location | None = None
    for number, typed in enumerate(text.split("\n"), 1):
        place = Location(path, number, 1, typed)
        if len(typed) > MAX_STATEMENT_LENGTH:
            cause = f"this line is longer than {MAX_STATEMENT_LENGTH} characters"
            raise InputError(cause, "break it into several", place)
        if open_comment and "*/" not in typed:
            continue
        start = typed.index("*/") + 2 if open_comment else 0
        line = Statement(unpasted(typed[start:].rjust(len(typed))), place)
        pieces, open_comment = _cut(line)
        yield from (piece for piece in pieces if piece.text)
    if open_comment:
        raise InputError("this comment is never closed", "add the missing `*/`", open_comment)


def _cut(line: Statement) -> tuple[list[Statement], Location | None]:
    """One line's statements, and where a comment begins that goes on below."""
    if _BARE_TEXT.match(line.text):
        return [line.tail(0)], None
    text, start, pieces = line.text, 0, []
    while True:
        is_text = bool(_TEXT.match(text, start))
        found = (_TEXT_PIECE if is_text else _CODE_PIECE).match(text, start)
        assert found
        piece, end = found[0], found.end()
        if text.startswith("/*", end) and (close := text.find("*/", end + 2)) >= 0:
            text = text[:end] + text[close + 2 :].rjust(len(text) - end)
            continue
        if piece.strip() and _DIVISOR.match(text, end):
            remedy = "write `/` for a quotient, or begin the comment with `#`"
            raise line.error("`//` could be a comment or Sage's division", remedy, end)
        for part in [piece] if is_text or '"' in piece else without_tex(piece).split(";"):
            pieces.append(Statement(part, line.at(start)).tail(0))
            start += len(part) + 1
        if not text.startswith(";", end):
            return pieces, line.at(end) if text.startswith("/*", end) else None
