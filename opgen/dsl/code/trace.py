"""The field operations that a function was seen to do, and the calls by which it did them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from opgen.dsl.code.memory import Element, Place, Record, Value, key_order
from opgen.dsl.tokens import FUNCTION_NAMES, plain_name
from opgen.ir.expression import Expression
from opgen.ir.program import Program, ProgramBuilder


def op_name(place: Place, taken: Collection[str] = ()) -> str:
    """`p->x[0]` as `p_x0`: a name that an `.op` file reads back unchanged."""
    own = place.variable.name.rpartition("::")[2]
    text = "_".join(re.findall("[A-Za-z0-9]+", " ".join(map(str, (own, *place.keys)))))
    name = plain_name(text if text[:1].isalpha() else f"v{text}")
    while name in taken or name in FUNCTION_NAMES or name != plain_name(name):
        name += "_v"
    return name


class Trace:
    def __init__(self) -> None:
        self.inputs: dict[Place, str] = {}  # constants too
        self.declared_constants: dict[str, None] = {}
        self.calls: dict[tuple[str, Expression], None] = {}
        self.results: dict[Place, None] = {}  # every place that has held a computed element
        self._assignments: list[tuple[Place | None, Expression]] = []

    def __len__(self) -> int:
        return len(self._assignments)

    def input(self, place: Place) -> str:
        if place not in self.inputs:
            taken = {*self.inputs.values(), *self.declared_constants}
            self.inputs[place] = op_name(place, taken)
        return self.inputs[place]

    def computed(self, value: Value, place: Place | None = None) -> Value:
        """The value with its arithmetic done now, so that each later use shares it."""
        match value:
            case Element(str() | int()):
                return value
            case Element(expression):
                self._assignments.append((place, expression))
                return Element(f"%{len(self._assignments) - 1}")
            case Record(parts):
                done = {k: self.computed(x, place and place.inner(k)) for k, x in parts.items()}
                return replace(value, parts=done)
        return value

    def program(self, order: list[str], outputs: Mapping[str, Expression]) -> Program:
        """Its inputs follow the variables of `order`, and their members by name."""

        def position(place: Place) -> tuple[int, list[tuple[int, str]]]:
            name = place.variable.name
            return order.index(name) if name in order else len(order), [*map(key_order, place.keys)]

        given = {self.inputs[p]: p.variable.is_constant for p in sorted(self.inputs, key=position)}
        inputs = [name for name, is_constant in given.items() if not is_constant]
        constants = dict.fromkeys(name for name in given if given[name]) | self.declared_constants
        builder = ProgramBuilder(inputs, list(constants))
        handles = {f"%{index}" for index in range(len(self))}
        last = {x: name for name, x in outputs.items() if x in handles}
        for index, (place, expression) in enumerate(self._assignments):
            value, handle = builder.lower(expression), f"%{index}"
            name = op_name(place, {*given, *constants}) if place else ""
            if name := last.get(handle, name):
                builder.bind(name, value)
            builder.scope[handle] = builder.scope[name] if name else str(value)
        for name, expression in outputs.items():
            if last.get(str(expression)) == name:
                builder.scope[name] = builder.scope[str(expression)]
            else:
                builder.assign(name, expression)
        for handle in handles:
            del builder.scope[handle]
        return builder.finish(list(outputs))
