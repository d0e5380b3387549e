"""C's statements and expressions."""

from collections.abc import Sequence

from tree_sitter import Node

from opgen.dsl.code import memory
from opgen.dsl.code.calls import Call, Calls
from opgen.dsl.code.memory import Initial, Key, Place, Pointer, Record, Unreadable, Value, Variable
from opgen.dsl.code.source import Source, children, declared_name, descendants, field, text_of
from opgen.dsl.code.walker import LEAVE_OUT, Frame, Returned, Walker
from opgen.words import count_of

_PLACES = ("identifier", "field_expression", "subscript_expression")
_INDIRECT = ("pointer_declarator", "array_declarator")


def parameters_of(function: Node) -> list[Node]:
    lists = (node for node in descendants(function) if node.type == "parameter_list")
    return [x for x in children(next(lists, function)) if x.child_by_field_name("declarator")]


def declaration_of(node: Node, declarator: Node) -> str:
    """Of one more variable like this one, or like what it points to."""
    lengths = text_of(declarator).partition("=")[0].partition("[")
    return f"{text_of(field(node, 'type'))} $name{lengths[1]}{lengths[2].strip()}"


class CWalker(Walker):
    def __init__(self, source: Source, lines: Sequence[range], calls: Calls) -> None:
        super().__init__(source, lines)
        self._calls = calls

    def bind_parameters(self, function: Node, arguments: Sequence[Node] | None) -> Frame:
        frame, parameters = Frame(function), parameters_of(function)
        if arguments is not None and len(arguments) != len(parameters):
            passed = count_of(len(arguments), "argument")
            cause = f"`{declared_name(function)}` is called with {passed}"
            raise self.source.error(function, cause, "give it an `--op`")
        for index, parameter in enumerate(parameters):
            name, declarator = declared_name(parameter), field(parameter, "declarator")
            variable = frame.scopes[0][name] = Variable(name)
            is_pointer = declarator.type == "pointer_declarator"
            is_shared = not _is_passed_by_value(parameter, function)
            if arguments is None:
                given = Variable(name, is_given=True, is_pointer=is_pointer)
                given.is_integer = not is_shared and _is_integer(parameter)
                given.declaration = declaration_of(parameter, declarator)
                if is_shared:
                    self.arguments.append(given)
                    variable.value = Pointer(Place(given), is_implicit=not is_pointer)
                else:
                    frame.scopes[0][name] = given
                continue
            variable.value = self.trace.computed(self.value(arguments[index]))
            if is_shared and not isinstance(variable.value, Pointer | int | Unreadable):
                variable.value = Pointer(self.place(arguments[index]), is_implicit=True)
        return frame

    def declare_unread(self, node: Node) -> None:
        for declarator in node.children_by_field_name("declarator"):
            variable = self._variable(node, declarator)
            variable.is_given, variable.is_pointer = True, text_of(declarator).startswith("*")
            if variable.is_pointer:
                self.arguments.append(variable)
                memory.store(self.declare(Variable(variable.name)), Pointer(Place(variable)))
            else:
                self.declare(variable)

    def _variable(self, node: Node, declarator: Node) -> Variable:
        is_integer = _is_integer(node) and not {"[", "*"}.intersection(text_of(declarator))
        declaration = declaration_of(node, declarator)
        return Variable(declared_name(declarator), is_integer=is_integer, declaration=declaration)

    def execute(self, node: Node) -> None:
        match node.type:
            case "compound_statement":
                with self.scope():
                    self.run_all(children(node))
            case "expression_statement" | "comma_expression" | "else_clause":
                for part in children(node):
                    self.execute(part)
            case "declaration":
                self._declaration(node)
            case "call_expression":
                self._call(node, is_value_used=False)
            case "assignment_expression" | "update_expression":
                self._assignment(node)
            case "cast_expression" if text_of(field(node, "type")) == "void":
                if field(node, "value").type != "identifier":
                    self.execute(field(node, "value"))
            case "return_statement":
                raise Returned(self.value(children(node)[0]) if children(node) else None)
            case "if_statement":
                taken = "consequence" if self.integer(field(node, "condition")) else "alternative"
                self.run_all(node.children_by_field_name(taken))
            case "for_statement" if node.child_by_field_name("condition"):
                with self.scope():
                    self.run_all(node.children_by_field_name("initializer"))
                    while self.integer(field(node, "condition")):
                        self.run_all([field(node, "body"), *node.children_by_field_name("update")])
            case _:
                raise self.refusal(node)

    def _declaration(self, node: Node) -> None:
        for declarator in node.children_by_field_name("declarator"):
            initial = declarator.child_by_field_name("value")
            variable = self._variable(node, declarator)
            if text_of(node).startswith(("static", "extern")):  # a table, or a constant
                variable.is_given = variable.is_constant = True
                initial = None
            value = self.value(initial) if initial else None
            place = self.declare(variable)
            if initial and text_of(declarator).startswith("*") and not isinstance(value, Pointer):
                value = Pointer(self.place(initial), is_implicit=True)
            if value is not None:
                self.assign(place, value, node)

    def _assignment(self, node: Node) -> None:
        symbol = text_of(field(node, "operator"))
        right = node.child_by_field_name("right")
        target, value = (
            field(node, "left" if right else "argument"),
            self.value(right) if right else 1,
        )
        place = self.place(target)
        if symbol != "=":
            number = self.integer_operation(symbol[0], memory.load(place), value)
            value = self._machine_arithmetic(node) if number is None else number
        if isinstance(memory.load(place), Pointer) and not isinstance(value, Pointer):
            raise self.refusal(node)
        self.assign(place, value, node)

    def _call(self, node: Node, is_value_used: bool) -> Value | None:
        name, arguments = text_of(field(node, "function")), children(field(node, "arguments"))
        return self._calls.follow(self, Call(node, name, arguments, is_value_used))

    def value(self, node: Node) -> Value:
        match node.type:
            case "identifier" if (constant := self._calls.constant(self, node)) is not None:
                return constant
            case "number_literal":
                return self.number(node)
            case "parenthesized_expression":
                return self.value(children(node)[0])
            case "cast_expression" if text_of(field(node, "type")).endswith("*"):
                return self.value(field(node, "value"))
            case "pointer_expression" if text_of(node).startswith("&"):
                return Pointer(self.place(field(node, "argument")))
            case kind if kind in (*_PLACES, "pointer_expression"):
                return memory.load(self.place(node))
            case "call_expression":
                if (value := self._call(node, is_value_used=True)) is None:
                    raise self.source.error(node, "this call returns no element", LEAVE_OUT)
                return value
            case "binary_expression":
                left, right = self.value(field(node, "left")), self.value(field(node, "right"))
                number = self.integer_operation(text_of(field(node, "operator")), left, right)
                return self._machine_arithmetic(node) if number is None else number
            case "compound_literal_expression":
                return self.value(field(node, "value"))
            case "initializer_list":
                return self._members(node)
        return self.unreadable(node)

    def _machine_arithmetic(self, node: Node) -> Unreadable:
        cause = "C's operators work on machine words, and opgen reads calls on field elements"
        return Unreadable(self.source.error(node, cause, LEAVE_OUT))

    def _members(self, node: Node) -> Value:
        """`{.x = a}`. Which member `{a}` sets, only its type could tell."""
        parts: dict[Key, Value] = {}
        for pair in children(node):
            if pair.type != "initializer_pair" or text_of(field(pair, "designator"))[0] != ".":
                self.unreadable(node)
                return Initial(Place(Variable("t")))
            parts[text_of(field(pair, "designator"))] = self.value(field(pair, "value"))
        return Record(parts)

    def place(self, node: Node) -> Place:
        match node.type:
            case "identifier" if self._calls.constant(self, node) is None:
                return self.named(text_of(node))
            case "parenthesized_expression":
                return self.place(children(node)[0])
            case "pointer_expression" if text_of(node).startswith("*"):
                return self._target(field(node, "argument"))[0]
            case "field_expression":
                whole, is_known = self._target(field(node, "argument"))
                is_pointer = text_of(field(node, "operator")) == "->" and not is_known
                return whole.inner(("->" if is_pointer else ".") + text_of(field(node, "field")))
            case "subscript_expression":
                return self._item(node)
        return self.holding(self.value(node))

    def _target(self, node: Node) -> tuple[Place, bool]:
        """What an expression points to, and whether a pointer was followed to get there."""
        place = self.place(node)
        target = memory.pointed_to(place)
        return target, target != place

    def _item(self, node: Node) -> Place:
        index, array = self.integer(field(node, "index")), self.place(field(node, "argument"))
        pointer = memory.load(array)
        if not isinstance(pointer, Pointer):
            return array.inner(index)
        place = pointer.place
        if pointer.is_implicit or (place.variable.is_pointer and not place.keys):
            return place.inner(index)
        if index == 0:
            return place
        if place.keys and isinstance(start := place.keys[-1], int):  # `&a[1]`, then `[index]`
            return Place(place.variable, (*place.keys[:-1], start + index))
        raise self.refusal(node)


def _is_integer(declaration: Node) -> bool:
    return field(declaration, "type").type in ("primitive_type", "sized_type_specifier")


def _is_passed_by_value(parameter: Node, function: Node) -> bool:
    """A `typedef` may hide an array, which the caller shares, or a structure, which is copied."""
    if field(parameter, "declarator").type in _INDIRECT:
        return False
    name, kind = declared_name(parameter), text_of(field(parameter, "type"))
    pointers = (x for x in parameters_of(function) if field(x, "declarator").type in _INDIRECT)
    if _is_integer(parameter) or kind in (text_of(field(x, "type")) for x in (function, *pointers)):
        return True
    for node in descendants(function):
        first = node.child_by_field_name("argument") or node.child_by_field_name("left")
        symbol = text_of(node.child_by_field_name("operator"))
        if text_of(first) == name and symbol in (".", "&", "="):
            return True
    return False
