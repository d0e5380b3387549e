"""What a call means: as `--op` declares it, or as its name and its arguments show."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from opgen.dsl.blocks import Statement
from opgen.dsl.expressions import Reader
from opgen.dsl.tokens import FUNCTION_NAMES
from opgen.errors import InputError, Location
from opgen.ir.expression import Expression

RESULT = "out"

_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_DECLARATION = re.compile(r"\s*([\w:]+)\s*(?:\(([\w\s,]*)\))?\s*=(.+)", re.ASCII)
_EXAMPLE = "write it like `--op 'mul(a, b, out) = a*b'`"
_MEANINGS = {
    "add": "a + b",
    "sub": "a - b",
    "mul": "a*b",
    "sqr": "a^2",
    "square": "a^2",
    "neg": "-a",
    "copy": "a",
}
_METHODS = {"double": "2*a", "clone": "a"}
# `muladd` and `cneg` end like an operation, and do something else.
_OTHER_OPERATION = re.compile(rf"(?:{'|'.join(_MEANINGS)}|(?:^|_)(?:c|cond|conditional))_?$")


@dataclass(frozen=True)
class Operation:
    """The call stores `meaning` in its argument `out`, or else in the one that it does not read."""

    name: str
    parameters: tuple[str, ...]
    meaning: str
    is_declared: bool = True

    def reads(self, parameter: str) -> bool:
        return parameter in _WORD.findall(self.meaning)

    def results(self) -> list[str]:
        """The parameters that could be meant as the result."""
        if RESULT in self.parameters:
            return [RESULT]
        return [name for name in self.parameters if name != "_" and not self.reads(name)]

    def values(self, integers: Mapping[str, int]) -> tuple[Expression, ...]:
        """Integers go in before parsing, since they may be exponents."""
        spelt = {name: f"({value})" for name, value in integers.items()}
        text = _WORD.sub(lambda word: spelt.get(word[0], word[0]), self.meaning)
        return Reader().expressions(Statement(text, Location("--op", 0, 1, text)))

    @property
    def constants(self) -> list[str]:
        words = _WORD.findall(self.meaning)
        return [w for w in words if w not in self.parameters and w not in FUNCTION_NAMES]


def declared(text: str) -> Operation:
    """`mul(a, b, out) = a*b`, `mul2(a) = 2*a`, or a constant: `ONE = 1`."""
    found = _DECLARATION.fullmatch(text)
    if not found:
        raise InputError(f"`{text}` does not declare an operation", _EXAMPLE, Location("--op"))
    parameters = tuple((found[2] or "").replace(",", " ").split())
    named = [name for name in parameters if name != "_"]
    if len(set(named)) < len(named) or not all(re.fullmatch("[A-Za-z]+[0-9]*", x) for x in named):
        cause = f"the parameters of `{found[1]}` are not distinct, plain names"
        raise InputError(cause, f"{_EXAMPLE}, with `_` for one to ignore", Location("--op"))
    return Operation(found[1], parameters, found[3].strip())


def conventional(name: str, count: int, is_value_used: bool, is_method: bool) -> Operation | None:
    """By the end of its name. The result is returned if it is used, and else comes first."""
    stem = re.sub("_assign$|_in_place$", "", name.lower())
    meaning = _METHODS.get(stem) if is_method else None
    for ending, text in _MEANINGS.items():
        if stem.endswith(ending) and not _OTHER_OPERATION.search(stem.removesuffix(ending)):
            meaning = text
    if meaning is None:
        return None
    operands = ("a", "b") if "b" in meaning else ("a",)
    if count == len(operands) + 1 and not is_value_used:
        return Operation(name, (RESULT, *operands), meaning, is_declared=False)
    if count == len(operands) and is_value_used:
        return Operation(name, operands, meaning, is_declared=False)
    if count == len(operands) and stem.removesuffix("copy") == stem:
        return Operation(name, (RESULT, *operands[1:]), meaning.replace("a", RESULT), False)
    return None
