"""Writes a formula in the calls and names of the source that it was imported from."""

import re
from collections.abc import Iterator
from itertools import chain, count
from string import Template

from opgen.dsl.code.instructions import Instruction, Selector
from opgen.errors import InputError
from opgen.ir.cost import cost_of
from opgen.ir.dialect import Dialect
from opgen.ir.formula import Formula

# Arrays cannot be assigned, and the host may have no <string.h>.
_BYTE_COPY = (
    "for (unsigned i_ = 0; i_ < sizeof {}; i_++) "
    "((unsigned char *){})[i_] = ((const unsigned char *){})[i_];"
)


def format_calls(formula: Formula) -> str:
    dialect = formula.dialect
    if dialect is None:
        remedy = "write one with `opgen import`, and keep its `dialect` lines"
        raise InputError(f"`{formula.name}` has no calls to go back to", remedy, formula.location)
    selector = Selector(formula, dialect)
    body = _Body(formula, dialect, selector).lines()
    comment = (
        f"{cost_of(formula)}. Each call is taken as an exact field operation: "
        "check any bounds on unreduced values."
    )
    opening = [f"/* {comment} */" if dialect.language == "c" else f"// {comment}"]
    if dialect.language == "rust" and not dialect.heading:
        return "".join(f"{line}\n" for line in (*opening, *body))
    if dialect.language == "rust":
        opening.append(f"{dialect.heading} {{")
    else:
        opening += [dialect.heading, "{"] if dialect.heading else ["{"]
    return "".join(
        f"{line}\n" for line in (*opening, *(f"    {line}".rstrip() for line in body), "}")
    )


def can_write_back(formula: Formula) -> bool:
    """Whether it has a dialect, with calls for all that it does."""
    try:
        return formula.dialect is not None and bool(Selector(formula, formula.dialect))
    except InputError:
        return False


def _filled(template: str, texts: dict[str, str]) -> str:
    line = Template(template).safe_substitute(texts)
    return re.sub(r"\*(\w+)\.", r"\1.", line.replace("&mut *", "").replace("&*", ""))


def _inputs_first(instructions: list[Instruction], inputs: set[str]) -> list[Instruction]:
    """Once the inputs are read, results can go straight to outputs that may be the same memory."""
    needed: set[str] = set()
    for instruction in reversed(instructions):
        if instruction.result in needed or not inputs.isdisjoint(instruction.operands.values()):
            needed |= {instruction.result, *instruction.operands.values()}
    return sorted(instructions, key=lambda instruction: instruction.result not in needed)


class _Body:
    """No call's result shares memory with an operand, unless the call only works in place."""

    def __init__(self, formula: Formula, dialect: Dialect, selector: Selector) -> None:
        self._formula, self._dialect, self._selector = formula, dialect, selector
        self._is_c = dialect.language == "c"
        self._places = dict(dialect.places)
        self._homes = {name: self._places[name] for name in selector.given}
        *own, stem = dialect.temporaries or ("t",)
        numbered = (name for index in count() if (name := f"{stem}{index}") not in own)
        self._unused = chain(own, numbered)
        self._temporaries: list[str] = []
        self._free: list[str] = []

    def lines(self) -> list[str]:
        outputs, given = self._selector.outputs, self._selector.given
        instructions = self._selector.instructions
        if self._is_c:
            instructions = _inputs_first(instructions, given)
        last_use = {x: i for i, step in enumerate(instructions) for x in step.operands.values()}
        last_input = max((last_use[name] for name in given if name in last_use), default=-1)
        last_use |= dict.fromkeys(outputs.values(), len(instructions))
        direct = {
            value: self._places[name] for name, value in outputs.items() if name in self._places
        }
        lines: list[str] = []
        for index, instruction in enumerate(instructions):
            dying = [
                x for x in dict.fromkeys(instruction.operands.values()) if last_use[x] == index
            ]
            home = direct.get(instruction.result) if index > last_input else None
            lines += self._statements(instruction, home, dying)
            homes = (
                self._homes[x] for x in dying if self._homes[x] != self._homes[instruction.result]
            )
            self._free += (home for home in homes if home in self._temporaries)
        for name, value in outputs.items():
            if name in self._places and self._homes[value] != self._places[name]:
                lines.append(self._copy(self._places[name], self._homes[value]))
        results = {name: self._homes[value] for name, value in outputs.items()}
        ending = [Template(line).safe_substitute(results) for line in self._dialect.ending]
        return [*self._declarations(), *lines, *ending]

    def _statements(self, step: Instruction, home: str | None, dying: list[str]) -> Iterator[str]:
        texts = {hole: self._homes[value] for hole, value in step.operands.items()}
        updated = step.operands.get("out")
        is_shared = list(step.operands.values()).count(updated or "") > 1
        if not home and updated in dying and texts["out"] in self._temporaries and not is_shared:
            home = texts["out"]
        home = self._homes[step.result] = home or self._temporary()
        if not step.template:
            yield self._copy(home, texts["x"])
            return
        call = _filled(step.template, texts | {"out": home, "n": str(step.number)})
        if "$out" not in step.template:
            yield f"{home} = {call};" if self._is_c else f"let {home} = {call};"
            return
        if not self._is_c:  # any element will do, if the call only overwrites it
            yield f"let mut {home} = {texts.get('out') or texts['x']};"
        elif updated and texts["out"] != home:
            yield self._copy(home, texts["out"])
        yield f"{call};"

    def _temporary(self) -> str:
        if not self._free:
            self._temporaries.append(next(self._unused))
            return self._temporaries[-1]
        return self._free.pop(0)

    def _copy(self, target: str, source: str) -> str:
        if not self._is_c:
            return f"let {target} = {source};"
        if template := self._selector.copy_template:
            return _filled(template, {"out": target, "x": source}) + ";"
        if not any(re.search(r"(?<!&)\$out", template) for template, _ in self._dialect.calls):
            return f"{target} = {source};"
        return _BYTE_COPY.format(self._temporaries[0], target, source)

    def _declarations(self) -> list[str]:
        if not self._is_c or not self._temporaries:
            return []
        if "$name" not in self._dialect.declaration:
            remedy = 'add a line like `dialect declaration "fe $name"`'
            raise InputError("the type of a temporary is not known", remedy, self._formula.location)
        kind, _, lengths = self._dialect.declaration.partition("$name")
        return [kind + ", ".join(name + lengths for name in self._temporaries) + ";", ""]
