"""Reads `identity` blocks: equations that hold whatever their names stand for."""

from dataclasses import dataclass
from pathlib import Path

from opgen.dsl.blocks import Block, split_blocks
from opgen.dsl.directives import Directives
from opgen.dsl.expressions import Reader
from opgen.dsl.syntax import parse_block
from opgen.errors import InputError, Location
from opgen.files import read_text
from opgen.ir.expression import Equation

MAX_VARIABLES = 6


@dataclass(frozen=True)
class Identity:
    name: str
    equation: Equation
    characteristic: int | None = None  # None: meant for every one


def load_identities(path: Path) -> tuple[Identity, ...]:
    """Those of an `.op` file, unproved."""
    blocks = [b for b in split_blocks(read_text(path), str(path)) if b.kind == "identity"]
    if not blocks:
        remedy = "add `identity NAME:` and, below it, a line like `u^2 - v^2 = (u + v)*(u - v)`"
        raise InputError("this file holds no identity", remedy, Location(str(path), 1))
    return tuple(identity for block in blocks for identity in _read_block(block))


def _read_block(block: Block) -> list[Identity]:
    lines = Directives(parse_block(block))
    characteristic = lines.characteristic() if lines.all("characteristic") else None
    if not lines.all("relation"):
        remedy = "add a line like `u^2 - v^2 = (u + v)*(u - v)`"
        raise block.header.error("this identity has no equation", remedy)
    equations = [Reader().equation(line) for line in lines.all("relation")]
    for line, equation in zip(lines.all("relation"), equations, strict=True):
        if not 0 < len(equation.names) <= MAX_VARIABLES:
            cause = f"this identity has {len(equation.names)} names"
            raise line.error(cause, f"use from 1 to {MAX_VARIABLES}")
    return [Identity(block.header.text, equation, characteristic) for equation in equations]
