"""Reads and prints the `dialect` lines that `opgen import` gives a program."""

import json
from collections.abc import Iterator
from dataclasses import replace

from opgen.dsl.assignments import FindFormula, read_assignments
from opgen.dsl.directives import read_string
from opgen.dsl.expressions import Reader
from opgen.dsl.syntax import Node
from opgen.errors import suggest
from opgen.ir.dialect import Dialect
from opgen.ir.formula import Formula
from opgen.ir.notation import format_expression

# Which of a name, a string and a meaning each kind of line has.
_SHAPES = {
    "language": ("LABEL",),
    "heading": ("STRING",),
    "declaration": ("STRING",),
    "temporaries": ("STRING",),
    "call": ("STRING", "expressions"),
    "place": ("LABEL", "STRING"),
    "ending": ("STRING",),
}


def with_dialect(formula: Formula, block: Node, find: FindFormula) -> Formula:
    dialect = _read_dialect(block) or _inherited_dialect(block, find)
    return replace(formula, dialect=dialect) if dialect else formula


def _inherited_dialect(block: Node, find: FindFormula) -> Dialect | None:
    """A formula that only calls an imported program can take its place."""
    if len(lines := block.nodes("assignment")) != 1:
        return None
    (call,) = read_assignments(lines, find)
    if not call.callee or not call.callee.dialect:
        return None
    program, arguments = call.callee.program, Reader().expressions(call.value)
    pairs = zip((*program.inputs, *program.outputs), (*arguments, *call.targets), strict=False)
    names = {old: new for old, new in pairs if isinstance(new, str)}
    return call.callee.dialect.renamed(names) if len(arguments) == len(program.inputs) else None


def _read_dialect(block: Node) -> Dialect | None:
    lines: dict[str, list[Node]] = {kind: [] for kind in _SHAPES}
    for line in block.nodes("dialect"):
        kind, *parts = line.children
        word = kind.statement.text
        if tuple(part.rule for part in parts) != _SHAPES.get(word):
            remedy = suggest(word, set(_SHAPES) - {word}, "see docs/importing.md")
            raise line.statement.error("this is not how `dialect` is written", remedy)
        lines[word].append(Node(word, line.statement, tuple(parts)))
    if not any(lines.values()):
        return None
    languages = [line.part("LABEL").text for line in lines["language"]]
    if languages not in (["c"], ["rust"]):
        remedy = "give one line `dialect language c`, or `rust`"
        raise block.part("dialect").error("the dialect has no one language", remedy)

    def texts(kind: str) -> list[str]:
        return [read_string(line.part("STRING")) for line in lines[kind]]

    meanings = (Reader().expression(line.part("expressions")) for line in lines["call"])
    names = (line.part("LABEL").text for line in lines["place"])
    return Dialect(
        languages[0],
        " ".join(texts("heading")),
        " ".join(texts("declaration")),
        tuple(" ".join(texts("temporaries")).split()),
        tuple(zip(texts("call"), meanings, strict=True)),
        tuple(zip(names, texts("place"), strict=True)),
        tuple(texts("ending")),
    )


def format_dialect(dialect: Dialect | None) -> Iterator[str]:
    if dialect is None:
        return
    texts = {
        "heading": dialect.heading,
        "declaration": dialect.declaration,
        "temporaries": " ".join(dialect.temporaries),
    }
    yield f"dialect language {dialect.language}"
    yield from (f"dialect {kind} {json.dumps(text)}" for kind, text in texts.items() if text)
    for template, meaning in dialect.calls:
        yield f"dialect call {json.dumps(template)} = {format_expression(meaning)}"
    yield from (f"dialect place {name} {json.dumps(text)}" for name, text in dialect.places)
    yield from (f"dialect ending {json.dumps(line)}" for line in dialect.ending)
