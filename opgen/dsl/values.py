"""Reads equations on field values: claims such as `(X : Z) = f(P1)`, and defined inputs."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from opgen.dsl.assignments import FindFormula
from opgen.dsl.blocks import Statement
from opgen.dsl.directives import Directives
from opgen.dsl.expressions import Reader, check_names
from opgen.dsl.tokens import FUNCTION_NAMES, NAME_PATTERN, plain_name
from opgen.ir.claim import combination
from opgen.ir.expression import (
    Apply,
    Call,
    Equation,
    Expression,
    Vector,
    entries,
    names_in,
    parts_of,
    ratios_and_values,
)
from opgen.ir.formula import Formula, Reference, Space
from opgen.ir.lines import lines_of
from opgen.ir.model import LARGE, Constants
from opgen.ir.operations import Op
from opgen.words import count_of

MAX_MULTIPLE = 1 << 16

Stated = tuple[Statement, Equation]

_CALLED = re.compile(rf"({NAME_PATTERN})\s*\(")


def reference_to(callee: Formula, space: Space, line: Statement) -> Reference:
    if callee.shape is None:
        raise line.error(f"`{callee.name}` is a formula", "a claim can name only a `program`")
    if callee.characteristic not in (LARGE, space.characteristic):
        cause = f"`{callee.name}` is for characteristic {callee.characteristic}, and this is not"
        raise line.error(cause, "give both the same `characteristic`")
    return Reference(callee.name, callee.program, callee.shape, callee.own_constants)


def called_programs(
    lines: Directives, space: Space, find: FindFormula, maps: Collection[str] = ()
) -> dict[str, Reference]:
    """The programs, tangents and chords that the block's claims and inputs call."""
    others = {*maps, *FUNCTION_NAMES, *(space.model.coordinates if space.model else ())}
    references = {}
    for line in (*lines.all("claim"), *lines.all("inputs")):
        for word in _CALLED.findall(line.text):
            if (name := plain_name(word)) in others:
                continue
            # In an expression, a hyphen would be a minus.
            callee = find(word) or find(word.replace("_", "-"))
            if callee and callee.shape:
                references[name] = replace(reference_to(callee, space, line), name=name)
            elif space.model and name in (built_in := lines_of(space.model)):
                references[name] = built_in[name]
    return references


def constants_of(references: Iterable[Reference]) -> Constants:
    return sum((reference.own_constants for reference in references), Constants())


def read_inputs(lines: Directives, reader: Reader) -> tuple[tuple[str, ...], list[Stated]]:
    """The names on the `inputs` lines, and the equations of those lines that define theirs."""
    names: list[str] = []
    definitions: list[Stated] = []
    for line in lines.all("inputs"):
        if "=" not in line.text:
            names += Reader().names(line)
            continue
        definition = reader.claim(line)
        defined = [name for name in entries(definition.left) if isinstance(name, str)]
        earlier = {name for _, other in definitions for name in other.names}
        if len(set(defined) - earlier) < len(entries(definition.left)):
            remedy = "write it like `inputs (A24 : C24) = (a + 2 : 4)`, above any use of them"
            raise line.error("the left side must list new inputs, each once", remedy)
        names += defined
        definitions.append((line, definition))
    return tuple(dict.fromkeys(names)), definitions


@dataclass(frozen=True)
class ValueScope:
    """What an equation on field values may name. A point stands for its affine coordinates."""

    space: Space
    values: Collection[str]
    references: Mapping[str, Reference]
    points: Collection[str] = ()
    maps: Collection[str] = ()

    def claim(self, line: Statement, equation: Equation, outputs: Collection[str]) -> Equation:
        """With the outputs' side on the left."""
        is_reversed = set(outputs).isdisjoint(names_in(equation.left))
        if is_reversed and isinstance(equation.right, Vector):
            equation = Equation(equation.right, equation.left, equation.location)
        return self._checked(line, equation)

    def definition(self, line: Statement, equation: Equation) -> Equation:
        earlier = [name for name in self.values if name not in entries(equation.left)]
        check_names(line, equation.right, (*earlier, *self.points))
        return self._checked(line, equation)

    def _checked(self, line: Statement, equation: Equation) -> Equation:
        check_names(line, equation.difference, (*self.values, *self.points))
        for entry in entries(equation.left):
            self._require_one_value(line, entry)
        have, want = len(entries(equation.left)), self._width(line, equation.right)
        if have != want:
            cause = f"the left side has {count_of(have, 'value')}, and the right side {want}"
            raise line.error(cause, "list as many on each, as in `(X : Z) = (x1 : 1)`")
        left, shape = equation.left, equation.right
        if isinstance(shape, Call) and shape.name in self.references:
            shape = self.references[shape.name].shape
        elif not _ratios(shape).keys() <= _ratios(left).keys():
            raise line.error("only the right side is a ratio", "write `:` on both sides")
        return replace(
            equation, left=with_weights_of(left, shape) if isinstance(left, Vector) else left
        )

    def _require_one_value(self, line: Statement, part: Expression) -> None:
        if self._width(line, part) != 1:
            remedy = "write `x(P1 + P2)` for a coordinate, and `(u, v) = f(...)` for a program"
            raise line.error("this stands for several values where one is wanted", remedy)

    def _width(self, line: Statement, part: Expression) -> int:
        """How many field values it stands for."""
        coordinates = self.space.model.coordinates if self.space.model else ()
        if self._is_point(part):
            self._check_point(line, part)
            return len(coordinates)
        match part:
            case Vector(operands):
                return sum(self._width(line, operand) for operand in operands)
            case Call(name, operands) if name in self.references:
                program = self.references[name].program
                if (given := self._width(line, Vector(operands))) != len(program.inputs):
                    cause = f"`{name}` takes {count_of(len(program.inputs), 'value')}, not {given}"
                    raise line.error(cause, "a point counts as its affine coordinates")
                return len(program.outputs)
            case Call(name, operands) if name in coordinates:
                if len(operands) != 1 or not self._is_point(operands[0]):
                    raise line.error(
                        f"`{name}(...)` takes a point", f"write it like `{name}(2*P1)`"
                    )
                self._check_point(line, operands[0])
            case Call(name, _) if name in self.maps:
                raise line.error(f"`{name}` maps no field value", "apply it to a point or element")
            case Apply(_, operands):
                for operand in operands:
                    self._require_one_value(line, operand)
        return 1

    def _is_point(self, part: Expression) -> bool:
        match part:
            case Apply(Op.ADD | Op.SUB | Op.NEG | Op.MUL, operands):
                return any(map(self._is_point, operands))
            case Call(name, operands):
                return name in self.maps and any(map(self._is_point, operands))
        return isinstance(part, str) and part in self.points and part not in self.values

    def _check_point(self, line: Statement, part: Expression) -> None:
        check_names(line, part, (*self.points, *self.space.constants.signs))
        check_combination(line, part)
        for call in (x for x in parts_of(part) if isinstance(x, Call) and x.name not in self.maps):
            raise line.error(f"`{call.name}` gives no point here", "give it a claim of its own")


def check_combination(line: Statement, side: Expression) -> None:
    try:
        terms = combination(side)
    except ValueError as error:
        raise line.error(str(error), "write it like `P3 = 2*P1 + P2`") from None
    if any(abs(multiple) > MAX_MULTIPLE for multiple in terms.values()):
        raise line.error(f"a multiple is above {MAX_MULTIPLE}", "use `opgen generate` for it")


def with_weights_of(side: Vector, shape: Expression, start: int = 0) -> Vector:
    """Each ratio without weights of its own takes those of the ratio at its place in `shape`."""
    if side.weights:
        theirs = _ratios(shape).get((start, len(side.operands)))
        return replace(side, weights=theirs) if theirs and max(side.weights) == 1 else side
    placed = zip(side.operands, _starts(side.operands, start), strict=True)
    return Vector(
        tuple(with_weights_of(x, shape, i) if isinstance(x, Vector) else x for x, i in placed)
    )


def _ratios(side: Expression) -> dict[tuple[int, int], tuple[int, ...]]:
    """The weights of each ratio, by the index of its first entry and its length."""
    parts = list(ratios_and_values(side))
    placed = zip(_starts(parts, 0), parts, strict=True)
    return {(i, len(x.operands)): x.weights for i, x in placed if isinstance(x, Vector)}


def _starts(parts: Iterable[Expression], start: int) -> Iterator[int]:
    for part in parts:
        yield start
        start += len(entries(part))


def refuse_unclaimed(header: Statement, outputs: Iterable[str], claims: Iterable[Equation]) -> None:
    claimed = {name for claim in claims for name in claim.names}
    for name in (name for name in outputs if name not in claimed):
        raise header.error(f"no claim names the output `{name}`", f"add `claim {name} = ...`")
