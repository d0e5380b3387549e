"""Parses a block by `grammar.lark`, and explains the lines that do not fit it."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lark import Lark, Token, Tree, UnexpectedInput
from lark.lexer import PatternRE, PatternStr, TerminalDef

from opgen.dsl.blocks import ASSIGNMENT_SIGN, TEXT_KEYWORDS, Block, Statement
from opgen.errors import InputError, suggest
from opgen.files import cache_folder

_AFTER_KEYWORD = rf"(?![\w'])[^\S\n]*+(?!{ASSIGNMENT_SIGN}):?"
_KEYWORD_PRIORITY = 9
_WITHOUT_KEYWORD = ("assignment", "relation", "slots")
_WITHOUT_EQUATIONS = (*TEXT_KEYWORDS, "cost", "dialect", "pattern", "after", "formulas", "formula")
_HEADINGS = {
    "use": "use shortw",
    "model": "model shortw (x, y):",
    "coordinates": "coordinates jacobian (X, Y, Z):",
    "tower": "tower quadratic (i):",
    "map": "map tau on koblitz:",
    "subgroup": "subgroup unitary (A) on quadratic:",
    "formula": "formula double on jacobian:",
    "program": "program square(a0, a1) -> (c0, c1):",
    "plan": "plan mine:",
    "table": "table doubling:",
}
_LINE_EXAMPLES = (
    *("parameters a24", "signs e", "assume a = -3", "assumptions Z1 = 1", "nonzero a"),
    *("characteristic large", "curve y^2 = x^3 + b", "neutral (0, 1)", "basis 1, i"),
    *("weierstrass (0, 0, 0, a, b)", "image (x, -y)", "where a = -3"),
    *(
        "claim P3 = 2*P1",
        "given P1 = P3 - P2",
        "inputs r0, yp",
        "outputs l0, l1",
        "weights 2, 3, 1",
    ),
    *("operation addition: Q = Q + P", "runs 1/3", "after doubling", "formulas add, mixed-add"),
    *("subtraction neg", "pattern SANAMA", "phase 1", "load T1 = X1", "leave T1 = X3"),
)


@dataclass(frozen=True)
class Node:
    """A rule or a terminal of the grammar, with the text that it covers, less any keyword."""

    rule: str
    statement: Statement
    children: tuple["Node", ...] = ()

    def nodes(self, *rules: str) -> list["Node"]:
        return [child for child in self.children if child.rule in rules]

    def parts(self, rule: str) -> list[Statement]:
        return [child.statement for child in self.children if child.rule == rule]

    def optional(self, rule: str) -> Statement | None:
        return next(iter(self.parts(rule)), None)

    def part(self, rule: str) -> Statement:
        return self.parts(rule)[0]


def make_parser(starts: list[str], **options: object) -> Lark:
    """Its tables are kept on disk, since they take longer to build than most files to read."""
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    digest = hashlib.sha256(f"{starts}{_AFTER_KEYWORD}{grammar}".encode()).hexdigest()
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    tables = cache_folder() / f"grammar-{digest[:16]}"
    return Lark(grammar, parser="lalr", start=starts, cache=str(tables), **options)


@cache
def _parser() -> Lark:
    return make_parser(["file"], edit_terminals=_make_keyword)


def _make_keyword(terminal: TerminalDef) -> None:
    if isinstance(terminal.pattern, PatternStr) and terminal.pattern.value.isalpha():
        terminal.pattern = PatternRE(terminal.pattern.value + _AFTER_KEYWORD)
        terminal.priority = _KEYWORD_PRIORITY


def parse_heading(block: Block) -> Node:
    """The block without its body, so that a mistake there does not hide the file's other blocks."""
    return parse_block(Block(block.kind, block.heading))


def parse_block(block: Block) -> Node:
    lines = [block.heading, *block.body]
    texts = [block.heading.text, *map(_with_equations_parted, block.body)]
    try:
        (tree,) = _parser().parse("\n".join(texts) + "\n\n").children
    except UnexpectedInput as error:
        raise _explain(block, lines[min(error.line, len(lines)) - 1]) from None
    assert isinstance(tree, Tree)
    parts = (_node(child, lines) for child in tree.children)
    node = Node(block.kind, block.header, tuple(filter(None, parts)))
    for line in node.nodes(*_WITHOUT_KEYWORD):
        if misspelling := _misspelt_keyword(block, line.statement):
            raise misspelling
    return node


def _with_equations_parted(statement: Statement) -> str:
    """`A = X^2, B = Y^2.` as `A = X^2; B = Y^2`. No grammar of one lookahead finds that comma."""
    if statement.keyword in _WITHOUT_EQUATIONS:
        return statement.text
    text = statement.text.rstrip(".,") or statement.text
    characters, depth, comma, has_sign = list(text), 0, None, False
    for found in re.finditer(r"[][(){},=←⟵≔≠]|<-", text) if "," in text else ():
        if found[0] in "([{)]}":
            depth += 1 if found[0] in "([{" else -1
        elif found[0] != ",":
            if comma is not None:
                characters[comma], comma = ";", None
            has_sign = True
        elif depth == 0 and has_sign and comma is None:
            comma = found.start()
    return "".join(characters).rstrip()


def _node(tree: Tree[Token] | Token, lines: list[Statement]) -> Node | None:
    """Nothing for a line that has only its keyword."""
    if isinstance(tree, Token):
        start = (tree.column or 1) - 1
        return Node(tree.type, lines[(tree.line or 1) - 1].tail(start, start + len(tree)))
    children = tuple(filter(None, (_node(child, lines) for child in tree.children)))
    if len(children) < 2:
        return Node(tree.data, children[0].statement, children) if children else None
    first, last = (_outermost_token(tree, side) for side in (0, -1))
    whole = lines[(first.line or 1) - 1].tail((first.column or 1) - 1, (last.end_column or 1) - 1)
    return Node(tree.data, whole, children)


def _outermost_token(tree: Tree[Token] | Token, side: int) -> Token:
    return tree if isinstance(tree, Token) else _outermost_token(tree.children[side], side)


def _keywords(block: Block) -> list[str]:
    """Those that may begin a line of the block."""
    parser = _parser().parse_interactive(block.heading.text + "\n")
    parser.exhaust_lexer()
    expected = parser.choices()  # type: ignore[no-untyped-call]
    keywords = (t.name for t in _parser().terminals if t.priority == _KEYWORD_PRIORITY)
    return [name.lower() for name in keywords if name in expected]


def _misspelt_keyword(block: Block, line: Statement) -> InputError | None:
    word = re.match(r'([a-z]{4,})\s+[\w"]', line.text)
    if not word:
        return None
    keywords = _keywords(block)
    remedy = suggest(word[1], (k for k in keywords if k + "s" not in keywords), "")
    return line.error(f"`{word[1]}` is not a keyword here", remedy) if remedy else None


def _explain(block: Block, line: Statement) -> InputError:
    if line is block.heading:
        remedy = f"write it like `{_HEADINGS[block.kind]}`"
        return block.header.error(f"this is not how a {block.kind} begins", remedy)
    if line.keyword in _keywords(block):
        examples = (f"write it like `{x}`" for x in _LINE_EXAMPLES if x.startswith(line.keyword))
        cause = f"this is not how `{line.keyword}` is written"
        return line.error(cause, next(examples, "see docs/language.md"), len(line.keyword) + 1)
    if misspelling := _misspelt_keyword(block, line):
        return misspelling
    if block.kind in ("formula", "program") or (block.kind == "model" and len(line.keyword) < 4):
        return line.error("expected an assignment", "write it like `A = X1^2`")
    if block.kind == "plan":
        usual = "begin an operation like `operation doubling: Q = 2*Q`, then give its lines"
        return line.error("this line is not expected here", usual)
    return line.error("this line is not expected here", "see docs/language.md")
