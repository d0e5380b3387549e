"""Follows a call: as a field operation, or into a helper of the same file."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from opgen.dsl.code import memory
from opgen.dsl.code.memory import Element, Pointer, Record, Value
from opgen.dsl.code.operations import Operation, conventional
from opgen.dsl.code.source import descendants, first_line, text_of
from opgen.dsl.code.walker import LEAVE_OUT, Walker
from opgen.errors import InputError
from opgen.ir.expression import Apply, Expression, parts_of, renamed
from opgen.ir.operations import Op
from opgen.words import count_of

MAX_CALL_DEPTH = 32


@dataclass(frozen=True)
class Call:
    node: Node
    path: str  # as written: `fe_mul`, `Fp::mul`, `square`
    arguments: Sequence[Node]  # a method's receiver comes first
    is_value_used: bool
    is_method: bool = False
    owner: str | None = ""  # the type whose functions it may mean; None if that is not known

    @property
    def name(self) -> str:
        return self.path.rpartition("::")[2]


class Calls:
    def __init__(self, declared: Mapping[str, Operation], inlined: Collection[str]) -> None:
        self._declared, self._inlined = declared, inlined

    def constant(self, walker: Walker, node: Node) -> Value | None:
        """A global that `--op 'ONE = 1'` gives a value."""
        path = text_of(node)
        operation = self._declared.get(path) or self._declared.get(path.rpartition("::")[2])
        if not operation or operation.parameters or walker.is_local(path):
            return None
        value = _meaning(walker, operation, {}, {})[0]
        walker.trace.calls[path.replace("$", "$$"), value] = None
        return Element(value)

    def follow(self, walker: Walker, call: Call) -> Value | None:
        count = len(call.arguments)
        operation = self._declared.get(call.path) or self._declared.get(call.name)
        if not operation and call.name not in self._inlined:
            operation = conventional(call.name, count, call.is_value_used, call.is_method)
        if operation:
            return _operate(walker, call, operation)
        may_inline = call.owner is not None or call.name in self._inlined
        helpers = walker.source.helpers(call.name, call.owner, walker.frames[-1].function)
        if may_inline and len(helpers) == 1:
            return _inline(walker, call, helpers[0])
        names = ["out"] * (not call.is_value_used) + list("abcdefgh")
        remedy = f"give `--op '{call.name}({', '.join(names[:count])}) = ...'`, or {LEAVE_OUT}"
        if len(helpers) > 1 and may_inline:
            lines = ", ".join(str(first_line(helper)) for helper in helpers)
            raise walker.source.error(
                call.node, f"`{call.name}` is defined at lines {lines}", remedy
            )
        if len(helpers) == 1:
            remedy += f"; `--inline {call.name}` takes the one at line {first_line(helpers[0])}"
        raise walker.source.error(call.node, f"what `{call.name}` does is not known", remedy)


def _inline(walker: Walker, call: Call, helper: Node) -> Value | None:
    if len(walker.frames) > MAX_CALL_DEPTH:
        cause = f"`{call.name}` calls itself, or calls go over {MAX_CALL_DEPTH} deep"
        raise walker.source.error(call.node, cause, LEAVE_OUT)
    walker.frames.append(walker.bind_parameters(helper, call.arguments))
    try:
        value = walker.run_body(helper)
    except InputError as error:
        if len(walker.frames) == 2:
            where = f"`{call.name}`, called at line {first_line(call.node)}"
            error.remedy += f"; this is inside {where}, which an `--op` can stand for"
        raise
    finally:
        walker.frames.pop()
    return value


def _operate(walker: Walker, call: Call, operation: Operation) -> Value | None:
    source, name = walker.source, operation.name
    if len(call.arguments) != len(operation.parameters):
        passed = count_of(len(call.arguments), "argument")
        cause = f"`{name}` has {passed} here, and not as many in its `--op`"
        raise source.error(
            call.node, cause, "list each, with a receiver first and `_` to ignore one"
        )
    results = operation.results()
    if len(results) > 1 or not (results or call.is_value_used):
        cause = f"the `--op` for `{name}` does not say where the result goes"
        raise source.error(call.node, cause, "call that parameter `out`")
    nodes = dict(zip(operation.parameters, call.arguments, strict=True))
    values = {x: walker.value(node) for x, node in nodes.items() if operation.reads(x)}
    integers = {x: n for x, n in values.items() if isinstance(n, int) and operation.is_declared}
    operands = {x: walker.element(v, nodes[x]) for x, v in values.items() if x not in integers}
    meanings = _meaning(walker, operation, integers, operands)
    parts: dict[memory.Key, Value] = {f".{i}": Element(x) for i, x in enumerate(meanings)}
    value = parts[".0"] if len(parts) == 1 else Record(parts, brackets=("(", ")"))
    if results:
        given = values[results[0]] = walker.value(nodes[results[0]])
        place = given.place if isinstance(given, Pointer) else walker.place(nodes[results[0]])
        walker.assign(memory.pointed_to(place), value, call.node)
    _remember(walker, call, operation, values, integers)
    return None if results else value


def _meaning(
    walker: Walker, operation: Operation, integers: dict[str, int], operands: dict[str, Expression]
) -> list[Expression]:
    meanings = operation.values(integers)
    uses = [part for meaning in meanings for part in parts_of(meaning) if isinstance(part, str)]
    for name in uses:
        if name not in operands:
            walker.trace.declared_constants[name] = None
        elif uses.count(name) > 1:
            shared = walker.trace.computed(Element(operands[name]))
            operands[name] = shared.expression if isinstance(shared, Element) else operands[name]
    return [renamed(meaning, lambda name: operands.get(name, name)) for meaning in meanings]


def _remember(
    walker: Walker,
    call: Call,
    operation: Operation,
    values: dict[str, Value],
    integers: dict[str, int],
) -> None:
    """Notes the call with holes for its arguments, if it could serve on other values."""
    holes = dict.fromkeys(operation.results(), "out")
    operands = [x for x in values if x not in holes and x not in integers]
    holes |= dict(zip(operands, "xy", strict=False))
    meaning, *others = operation.values(integers)
    scale = re.fullmatch(r"(\w+) *\* *(\w+)", operation.meaning)
    if (
        scale
        and len(integers) == 1
        and scale[1] != scale[2]
        and set(scale.groups()) == set(filter(operation.reads, values))
    ):
        (counted,) = integers
        holes[counted] = "n"
        meaning = Apply(Op.MUL, (counted, *({*scale.groups()} - {counted})))
    if others or len(operands) > 2 or {"x", "y", "n"}.intersection(operation.constants):
        return
    texts: list[str] = []
    for parameter, node in zip(operation.parameters, call.arguments, strict=True):
        if parameter in holes:
            given = values[parameter]
            is_address = isinstance(given, Pointer) and not given.is_implicit
            if call.is_method and not texts:
                is_address = text_of(node).startswith("(&")
            sign = (
                "&mut " if holes[parameter] == "out" and walker.source.language == "rust" else "&"
            )
            texts.append(sign * is_address + f"${holes[parameter]}")
        elif parameter in integers:
            texts.append(str(integers[parameter]))
        elif any(walker.is_local(text_of(part)) for part in (node, *descendants(node))):
            return
        else:
            texts.append(text_of(node).replace("$", "$$"))
    if call.is_method:
        receiver = texts.pop(0)
        callee = f"({receiver}).{call.name}" if "&" in receiver else f"{receiver}.{call.name}"
    else:
        callee = call.path.replace("$", "$$")
    template = f"{callee}({', '.join(texts)})"
    walker.trace.calls[template, renamed(meaning, lambda name: holes.get(name, name))] = None
