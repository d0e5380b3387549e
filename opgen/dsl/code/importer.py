"""Reads one function of a C or Rust file as a program."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from tree_sitter import Node

from opgen.dsl.code import memory
from opgen.dsl.code.c import CWalker, declaration_of, parameters_of
from opgen.dsl.code.calls import Calls
from opgen.dsl.code.memory import Initial, Place, Pointer, Record, Value, Variable
from opgen.dsl.code.operations import declared
from opgen.dsl.code.program import Imported
from opgen.dsl.code.rust import RustWalker
from opgen.dsl.code.source import (
    Source,
    declared_name,
    descendants,
    field,
    first_line,
    last_line,
    text_of,
)
from opgen.dsl.code.trace import op_name
from opgen.dsl.code.walker import LEAVE_OUT, Walker
from opgen.ir.dialect import Dialect
from opgen.ir.expression import Expression

_PLAIN_NAME = re.compile(r"(?:[A-Za-z]|tmp|temp)_?[0-9]*")  # others would mislead when used again


def read_function(
    path: Path,
    name: str,
    operations: Sequence[str] = (),
    inlined: Collection[str] = (),
    lines: Sequence[range] = (),
) -> Imported:
    calls = Calls({operation.name: operation for operation in map(declared, operations)}, inlined)
    source = Source(path)
    function = source.function(name)
    for span in lines:
        if span.start < first_line(function) or span.stop - 1 > last_line(function):
            remedy = f"choose within lines {first_line(function)}-{last_line(function)}"
            raise source.error(function, "`--lines` goes beyond this function", remedy)
    walker = (CWalker if source.language == "c" else RustWalker)(source, lines, calls)
    try:
        return _Outcome(walker, function, walker.walk(function)).imported()
    except RecursionError:
        raise source.error(function, "this is nested too deep", "name some of its parts") from None


class _Outcome:
    """What the function leaves behind: in its arguments, its result, and any lines that follow."""

    def __init__(self, walker: Walker, function: Node, result: Value | None) -> None:
        self._walker, self._function, self._source = walker, function, walker.source
        self._is_c = walker.source.language == "c"
        scopes = walker.frames[0].scopes
        self._locals = {name: x for scope in scopes for name, x in scope.items()}
        self._result = Variable("out")
        if result is not None:
            self._result.value = walker.trace.computed(result)
        self._written = [*walker.arguments, *self._still_needed(), self._result]
        self._values: dict[Place, Expression] = {}
        for variable in self._written:
            for place, value in memory.changes(Place(variable), variable.value):
                self._values[place] = self._element(place, value)
        self._names: dict[Place, str] = {}
        taken = {*walker.trace.inputs.values(), *walker.trace.declared_constants}
        for place in self._values:
            own = op_name(place)
            new = Place(Variable(f"new_{own}")) if own in taken else place
            self._names[place] = op_name(new, {*taken, *self._names.values()})

    def _still_needed(self) -> Iterator[Variable]:
        """The local elements that lines after the last chosen one mention."""
        stop = max((span.stop for span in self._walker.lines), default=None)
        later = {text_of(x) for x in descendants(self._function) if stop and first_line(x) >= stop}
        for name, variable in self._locals.items():
            changed = [value for _, value in memory.changes(Place(variable), variable.value)]
            is_set_here = any(place.variable is variable for place in self._walker.last_stores)
            is_parameter = not variable.is_given and any(
                variable.value == Initial(Place(x)) and x.name == name
                for x in self._walker.arguments
            )
            holds_elements = not any(isinstance(value, int | Pointer) for value in changed)
            if name in later and is_set_here and holds_elements and not is_parameter:
                yield variable

    def _element(self, place: Place, value: Value) -> Expression:
        node = self._walker.last_stores.get(place, self._function)
        if isinstance(value, int):
            raise self._source.error(node, "this stores an integer, not an element", LEAVE_OUT)
        return self._walker.element(value, node)

    def imported(self) -> Imported:
        trace = self._walker.trace
        if not self._values:
            remedy = "choose a function that writes to an argument, or returns field elements"
            raise self._source.error(self._function, "this function has no result", remedy)
        outputs = {self._names[place]: value for place, value in self._values.items()}
        program = trace.program(list(self._locals), outputs)
        if not program.inputs:
            raise self._source.error(self._function, "this function reads no element", LEAVE_OUT)
        try:
            dialect = self._dialect()
        except _NotReplaceableError:
            dialect = None
        name = re.sub(r"\W", "_", declared_name(self._function))
        spans = ", ".join(f"{span.start}-{span.stop - 1}" for span in self._walker.lines)
        origin = f"{name} in {self._source.path.name}" + (f", lines {spans}" if spans else "")
        return Imported(name, origin, program, dialect)

    def _dialect(self) -> Dialect:
        trace, lines = self._walker.trace, self._walker.lines
        if len(lines) > 1 or any(memory.copies_a_whole(Place(x), x.value) for x in self._written):
            raise _NotReplaceableError
        # Elements that are arrays go without `&`, which shows in any call that stores one.
        calls = list(trace.calls)
        are_arrays = self._is_c and any(re.search(r"(?<!&)\$out", text) for text, _ in calls)
        if are_arrays:
            calls = list(dict.fromkeys((text.replace("&$", "$"), x) for text, x in calls))
        places = {name: self._spelt(place, are_arrays) for place, name in trace.inputs.items()}
        for place, name in trace.inputs.items():
            if place.variable.may_be_pointer and not place.keys:
                places[name] += ".clone()"
        if self._is_c:
            stored = (place for place in self._values if place.variable is not self._result)
            places |= {self._names[place]: self._spelt(place, are_arrays) for place in stored}
        body = field(self._function, "body")
        signature = (self._function.text or b"")[: body.start_byte - self._function.start_byte]
        declaration, temporaries = self._temporaries()
        return Dialect(
            self._source.language,
            ""
            if lines
            else " ".join(re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", signature.decode()).split()),
            declaration,
            (
                *([] if lines else filter(_PLAIN_NAME.fullmatch, temporaries)),
                self._stem(temporaries),
            ),
            tuple(calls),
            tuple(places.items()),
            tuple(self._ending(temporaries)),
        )

    def _spelt(self, place: Place, are_arrays: bool = False) -> str:
        name, keys = place.variable.name, list(place.keys)
        if place.variable.is_constant and name in self._locals and not self._walker.lines:
            raise _NotReplaceableError  # a `static` that the new body would lack
        if place.variable.is_pointer and not keys:
            return name if are_arrays else f"*{name}"
        if place.variable.is_pointer and self._is_c and isinstance(keys[0], str):
            keys[0] = "->" + keys[0].lstrip(".->")
        return name + "".join(f"[{key}]" if isinstance(key, int) else key for key in keys)

    def _temporaries(self) -> tuple[str, list[str]]:
        """How one is declared in C, and the names of the function's own."""
        trace = self._walker.trace
        own = [x for x in self._locals.values() if Place(x) in trace.results]
        own = [x for x in own if x not in self._written and Place(x) not in trace.inputs]
        own = [x for x in own if x.name not in (y.name for y in self._walker.arguments)]
        if not self._is_c:
            return "", [variable.name for variable in own]
        declaration = next(self._declarations(), "")
        parameters = set(map(declared_name, parameters_of(self._function)))
        own = [x for x in own if x.declaration == declaration and x.name not in parameters]
        return declaration, [variable.name for variable in own]

    def _declarations(self) -> Iterator[str]:
        """Those that suit an element, the surest first."""
        places = [*self._walker.trace.results, *self._walker.trace.inputs]
        for place in sorted(places, key=lambda place: place.variable in self._walker.arguments):
            declaration = place.variable.declaration
            for key in place.keys:  # an item of an array has one length fewer
                has_length = isinstance(key, int) and "[" in declaration
                declaration = re.sub(r"\[.*?\]", "", declaration, count=1) if has_length else ""
            if declaration and "[]" not in declaration:
                yield declaration
        for text, _ in self._walker.trace.calls:
            prototype = self._source.prototype(text.partition("(")[0])
            for parameter in parameters_of(prototype)[:1] if prototype else ():
                yield declaration_of(parameter, field(parameter, "declarator"))

    def _stem(self, own: list[str]) -> str:
        """For further temporaries, which must hide no name of the function."""
        words = set(re.findall(r"\w+", text_of(self._function)))
        words -= set() if self._walker.lines else set(own)
        stem = "t"
        while any(re.fullmatch(rf"{stem}[0-9]+", word) for word in words):
            stem += "t"
        return stem

    def _ending(self, temporaries: list[str]) -> Iterator[str]:
        for variable in self._written:
            changed = [place for place in self._values if place.variable is variable]
            if not changed:
                continue
            if variable is self._result:
                literal = self._literal(Place(variable), variable.value)
                yield f"return {literal};" if self._is_c else literal
            elif not variable.is_given:  # declared among the chosen lines
                if self._is_c:
                    raise _NotReplaceableError
                declaration = variable.declaration.replace("$name", variable.name)
                yield f"{declaration} = {self._literal(Place(variable), variable.value)};"
            elif not self._is_c:
                yield from (f"{self._spelt(place)} = ${self._names[place]};" for place in changed)
        if self._is_c and self._walker.lines:
            yield from (f"(void){name};" for name in temporaries if self._locals[name].is_given)

    def _literal(self, place: Place, value: Value) -> str:
        if not isinstance(value, Record):
            return f"${self._names[place]}"
        parts = {key: self._literal(place.inner(key), part) for key, part in value.parts.items()}
        if self._is_c:
            kind = "" if place.keys else f"({text_of(field(self._function, 'type'))})"
            members = (f"{f'[{k}]' if isinstance(k, int) else k} = {x}" for k, x in parts.items())
            return f"{kind}{{{', '.join(members)}}}"
        if value.brackets is None or value.rest:
            raise _NotReplaceableError
        opening, closing = value.brackets
        items = (f"{str(k)[1:]}: {x}" if "{" in opening else x for k, x in parts.items())
        return opening + ", ".join(items) + closing


class _NotReplaceableError(Exception):
    pass
