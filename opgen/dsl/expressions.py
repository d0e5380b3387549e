"""Parses one statement's expressions or equation."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from itertools import pairwise
from typing import cast

from lark import Lark, Token, Transformer, UnexpectedToken

from opgen.dsl.blocks import Statement
from opgen.dsl.syntax import make_parser
from opgen.dsl.tokens import FUNCTION_NAMES, tokenize
from opgen.errors import InputError, suggest
from opgen.ir.expression import Apply, Call, Equation, Expression, Vector, names_in
from opgen.ir.operations import FUNCTIONS, Op
from opgen.words import count_of

MAX_EXPONENT = 1024
MAX_DEPTH = 200

_POWERS = {
    Fraction(-1): Op.INVERSE,
    Fraction(2): Op.SQUARE,
    Fraction(3): Op.CUBE,
    Fraction(1, 2): Op.SQRT,
    Fraction(1, 3): Op.CBRT,
}


class _MeaningError(Exception):
    """Well-formed text that means nothing; the caller adds the place."""


class _Builder(Transformer[Token, object]):
    def __init__(self, groups_right: bool) -> None:
        super().__init__()
        self._groups_right = groups_right

    def equation(self, parts: list[object]) -> list[object]:
        return parts

    expressions = claimed = sides = equation

    def listed(self, parts: list[Expression]) -> Expression:
        return Vector(tuple(parts))

    def ratio(self, parts: list[Expression]) -> Expression:
        return Vector(tuple(parts), (1,) * len(parts))

    def names(self, parts: list[Token]) -> list[str]:
        return list(map(str, parts))

    def fraction(self, parts: list[Expression]) -> Expression:
        return _quotient(*parts)

    def name(self, parts: list[Token]) -> Expression:
        return str(parts[0])

    def number(self, parts: list[Token]) -> Expression:
        return int(parts[0], 16 if parts[0].startswith("0x") else 10)

    def negate(self, parts: list[Expression]) -> Expression:
        return -parts[0] if isinstance(parts[0], int) else Apply(Op.NEG, tuple(parts))

    def add(self, parts: list[Expression]) -> Expression:
        return Apply(Op.ADD, tuple(parts))

    def subtract(self, parts: list[Expression]) -> Expression:
        return Apply(Op.SUB, tuple(parts))

    def term(self, parts: list[Expression]) -> Expression:
        factors = parts[:1]
        for before, part in pairwise(parts):
            if _is_token(before, "SLASH"):
                factors = [_quotient(self._product(factors), part)]
            elif not isinstance(part, Token):
                factors.append(part)
        return self._product(factors)

    def _product(self, factors: list[Expression]) -> Expression:
        if self._groups_right:
            return reduce(lambda right, left: Apply(Op.MUL, (left, right)), reversed(factors))
        return reduce(lambda left, right: Apply(Op.MUL, (left, right)), factors)

    def power(self, parts: list[Expression]) -> Expression:
        base, exponent = parts[0], _exponent(parts[1])
        if exponent in _POWERS:
            return Apply(_POWERS[exponent], (base,))
        if exponent.denominator != 1:
            raise _MeaningError(f"{exponent} is not a whole exponent", "use `sqrt` or `cbrt`")
        return base if exponent == 1 else Apply(Op.POWER, (base, int(exponent)))

    def call(self, parts: list[Expression]) -> Expression:
        name, operands = str(parts[0]), tuple(parts[1:])
        op = Op(name) if name in FUNCTION_NAMES else None
        wanted = FUNCTIONS[op] if op else len(operands)
        if len(operands) != wanted:
            cause = f"`{name}` takes {count_of(wanted, 'argument')}, not {len(operands)}"
            raise _MeaningError(cause, "see docs/language.md for the functions")
        if op is Op.FROBENIUS:
            operands = (operands[0], int(_exponent(operands[1], whole=True)))
        return Apply(op, operands) if op else Call(name, operands)


def _quotient(top: Expression, bottom: Expression) -> Expression:
    return Apply(Op.INVERSE, (bottom,)) if top == 1 else Apply(Op.DIV, (top, bottom))


def _is_token(part: object, kind: str) -> bool:
    return isinstance(part, Token) and part.type == kind


def _exponent(expression: Expression, whole: bool = False) -> Fraction:
    match expression:
        case int():
            value = Fraction(expression)
        case Apply(Op.INVERSE, (int(n),)) if n and not whole:
            value = Fraction(1, n)
        case Apply(Op.SQUARE | Op.CUBE as op, (int(base),)):
            value = Fraction(base ** (2 if op is Op.SQUARE else 3))
        case Apply(Op.POWER, (int(base), int(n))) if n >= 0:
            value = Fraction(base**n)
        case _:
            raise _MeaningError("an exponent must be a plain number", "write it like `x^4`")
    if abs(value) > MAX_EXPONENT:
        remedy = "use `frobenius(x, k)` for x^(p^k), or several steps"
        raise _MeaningError(f"this exponent is above the limit of {MAX_EXPONENT}", remedy)
    return value


@cache
def _parser(groups_right: bool) -> Lark:
    starts = ["equation", "expressions", "names", "claimed", "sides"]
    return make_parser(starts, lexer="basic", transformer=_Builder(groups_right))


@dataclass(frozen=True)
class Reader:
    """`known` lists the names in scope (None allows any), and `maps` what a claim may call.

    In the EFD's dialect `2d` is a name, products group from the right, and `a/b c` is `(a/b) c`.
    """

    known: Collection[str] | None = None
    maps: Collection[str] = ()
    efd: bool = False

    def expressions(self, statement: Statement) -> tuple[Expression, ...]:
        """`a, b` or `(a, b)`."""
        tokens = _without_brackets(self._tokens(statement))
        return tuple(self._parse(statement, tokens, "expressions"))

    def expression(self, statement: Statement) -> Expression:
        first, *others = self.expressions(statement)
        if others:
            raise statement.error("expected one value, not a list", "give each its own line")
        return first

    def comparison(self, statement: Statement, rule: str = "equation") -> tuple[Equation, bool]:
        """Both sides, and whether they are joined by `=` rather than `!=`."""
        left, sign, right = self._parse(statement, self._tokens(statement), rule)
        return Equation(left, right, statement.location), _is_token(sign, "EQUAL")

    def equation(self, statement: Statement, rule: str = "equation") -> Equation:
        equation, is_equal = self.comparison(statement, rule)
        if not is_equal:
            raise statement.error("expected `=` here, not `!=`", "only `assume` takes `!=`")
        return equation

    def claim(self, statement: Statement) -> Equation:
        """An equation whose sides may be lists or ratios."""
        return self.equation(statement, "claimed")

    def vector(self, statement: Statement) -> Vector:
        """`a, b`, `(a : b)`, or a list of such."""
        return Vector(tuple(self._parse(statement, self._tokens(statement), "sides")))

    def names(self, statement: Statement) -> tuple[str, ...]:
        if statement.text.isascii() and statement.text.isalnum() and statement.text[0].isalpha():
            return (statement.text,)  # most targets are, and need no parser
        reader = Reader(efd=True)
        tokens = _without_brackets(reader._tokens(statement))
        names = tuple(map(str, reader._parse(statement, tokens, "names")))
        if len(set(names)) != len(names):
            raise statement.error("a name is listed twice", "list each name once")
        return names

    def _tokens(self, statement: Statement) -> list[Token]:
        functions = FUNCTION_NAMES.union(self.maps)
        tokens = list(tokenize(statement, functions, self.efd, self.known or ()))
        if not self.efd:
            _refuse_ambiguity(statement, tokens)
        return tokens

    def _parse(self, statement: Statement, tokens: list[Token], start: str) -> list[Expression]:
        parser = _parser(self.efd).parse_interactive("", start=start)
        token = Token("$END", "", 0)
        try:
            for token in (*tokens, Token("$END", "", len(statement.text))):
                result = parser.feed_token(token)
        except UnexpectedToken as error:
            if start == "names":
                remedy = "separate names with commas; a name begins with a letter"
                raise statement.error(f"expected names, not `{statement.text}`", remedy) from None
            raise _unexpected(statement, token, error.expected) from None
        except _MeaningError as error:
            raise statement.error(error.args[0], error.args[1]) from None
        parts = cast("list[Expression]", result)
        if max(map(_depth, parts)) > MAX_DEPTH:
            cause = f"this statement chains more than {MAX_DEPTH} operations"
            raise statement.error(cause, "name some of its parts")
        for token in tokens:
            if token.type == "NAME" and self.known is not None and token not in self.known:
                remedy = _remedy_for_unknown(token, self.known)
                raise statement.error(f"`{token}` is not defined", remedy, token.start_pos or 0)
        return parts


def _without_brackets(tokens: list[Token]) -> list[Token]:
    """Those inside, if one pair of brackets holds them all."""
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.type == "LPAR") - (token.type == "RPAR")
        if depth == 0:
            return tokens[1:-1] if 0 < index == len(tokens) - 1 else tokens
    return tokens


def _depth(expression: Expression) -> int:
    level, depth = [expression], 0
    while level := [x for part in level if not isinstance(part, str | int) for x in part.operands]:
        depth += 1
    return depth


def _refuse_ambiguity(statement: Statement, tokens: list[Token]) -> None:
    after_slash = [False]  # for each open bracket: is the current factor a divisor?
    for before, token in pairwise([Token("COMMA", ",", 0), *tokens]):
        offset = token.start_pos or 0
        is_juxtaposed = before.type in ("NAME", "NUMBER", "RPAR")
        if is_juxtaposed and token.type == "NUMBER":
            remedy = f"write `^{token}` for a power whose superscript was lost, or `*{token}`"
            raise statement.error(f"`{token}` could be a power or a factor", remedy, offset)
        if (
            is_juxtaposed
            and token.type in ("NAME", "FUNCTION", "_FRAC", "LPAR")
            and after_slash[-1]
        ):
            cause = "this factor could be above or below the fraction bar"
            raise statement.error(cause, "write `a/(b*c)` or `(a/b)*c`", offset)
        if token.type == "LPAR":
            after_slash.append(False)
        elif token.type == "RPAR":
            after_slash.pop()
        elif token.type in ("SLASH", "STAR", "PLUS", "MINUS", "COMMA", "COLON", "EQUAL"):
            after_slash[-1] = token.type == "SLASH"


def _unexpected(statement: Statement, token: Token, expected: Iterable[str]) -> InputError:
    offset = token.start_pos or 0
    if set(expected) == {"LPAR"}:
        return statement.error("this fraction lacks braces", r"write it like `\frac{1}{2}`", offset)
    if token.type == "$END":
        missing = "a name or a number" if "NAME" in expected and "PLUS" not in expected else ""
        if "EQUAL" in expected and not missing:
            return statement.error("expected an equation", "write it like `left = right`")
        return statement.error("the statement ends too soon", "complete the expression", offset)
    remedies = {
        "CIRCUMFLEX": "bracket a power of a power: `(x^2)^3`",
        "EQUAL": "give each equation its own line, with one `=`",
        "COLON": "a ratio stands in brackets, as one whole side of a `claim` or `inputs` line",
        "MINUS": "bracket a negative operand: `-(-b)`",
    }
    remedy = remedies.get(token.type, "check the operators and brackets around it")
    return statement.error(f"`{token}` is not expected here", remedy, offset)


def _remedy_for_unknown(name: str, known: Collection[str]) -> str:
    if (
        name[-1] in "23456789"
        and name[:-1] in known
        and name[:-1].rstrip("0123456789") != name[:-1]
    ):
        return f"if a superscript was lost in pasting, write `{name[:-1]}^{name[-1]}`"
    for cut in range(len(name) - 1, 0, -1):
        head, tail = name[:cut], name[cut:]
        if head in known and tail in known:
            return f"for a product, write `{head}*{tail}`"
        if head in known and tail in ("2", "3", "4") and len(head) > 1:
            return f"if a superscript was lost in pasting, write `{head}^{tail}`"
    listed = ", ".join(list(known)[:12]) or "none"
    return suggest(name, {*known, *FUNCTION_NAMES}, f"define it first; the names here are {listed}")


def check_names(statement: Statement, expression: Expression, known: Collection[str]) -> None:
    """For text that was read before its scope was known."""
    for name in names_in(expression):
        if name not in known:
            offset = max(statement.text.find(name), 0)
            remedy = _remedy_for_unknown(name, known)
            raise statement.error(f"`{name}` is not defined", remedy, offset)
