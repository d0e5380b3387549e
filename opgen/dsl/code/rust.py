"""Rust's statements and expressions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from opgen.dsl.code import memory
from opgen.dsl.code.calls import Call, Calls
from opgen.dsl.code.memory import Element, Initial, Key, Place, Pointer, Record, Value, Variable
from opgen.dsl.code.source import Source, children, descendants, field, owner_of, text_of
from opgen.dsl.code.walker import LEAVE_OUT, Frame, Returned, Walker
from opgen.ir.expression import Apply, Expression
from opgen.ir.operations import Op
from opgen.words import count_of

_OPERATORS = {"+": Op.ADD, "-": Op.SUB, "*": Op.MUL, "/": Op.DIV}
_NAMES = ("identifier", "scoped_identifier", "self")
_COMPUTED = ("binary_expression", "unary_expression", "call_expression")
_STATEMENTS = ("expression_statement", "let_declaration", "empty_statement")
_INTEGER_TYPE = re.compile(r"[&\s\[]*(?:mut )?(?:[iu](?:[0-9]+|size)|bool)\b")


def _key(text: str) -> Key:
    return f".{text}"


class RustWalker(Walker):
    def __init__(self, source: Source, lines: Sequence[range], calls: Calls) -> None:
        super().__init__(source, lines)
        self._calls = calls

    def bind_parameters(self, function: Node, arguments: Sequence[Node] | None) -> Frame:
        parameters = [x for x in children(field(function, "parameters")) if "parameter" in x.type]
        if arguments is not None and len(arguments) != len(parameters):
            cause = f"this function is called with {count_of(len(arguments), 'argument')}"
            raise self.source.error(function, cause, "give it an `--op`")
        patterns = [x.child_by_field_name("pattern") or children(x)[-1] for x in parameters]
        values = [
            self._given(x, text_of(patterns[i]))
            if arguments is None
            else self._passed(x, arguments[i])
            for i, x in enumerate(parameters)
        ]
        self.frames.append(Frame(function))
        for pattern, value in zip(patterns, values, strict=True):
            self._bind(pattern, value)
        return self.frames.pop()

    def _given(self, parameter: Node, name: str) -> Value:
        kind = text_of(parameter.child_by_field_name("type") or parameter)
        if not name.isidentifier():
            raise self.source.error(parameter, "this parameter has no name", "give it one")
        variable = Variable(name, is_given=True, is_pointer=kind.startswith("&"))
        variable.is_integer = bool(_INTEGER_TYPE.match(kind)) and "[" not in kind
        self.arguments.append(variable)
        return Pointer(Place(variable)) if variable.is_pointer else variable.value

    def _passed(self, parameter: Node, argument: Node) -> Value:
        """A receiver is borrowed or copied as its method asks."""
        if parameter.type != "self_parameter":
            return self.value(argument)
        place = memory.pointed_to(self.place(argument))
        return Pointer(place) if text_of(parameter).startswith("&") else memory.load(place)

    def declare_unread(self, node: Node) -> None:
        if node.type == "let_declaration":
            pattern = field(node, "pattern")
            initial = node.child_by_field_name("value")
            is_owned = pattern.type == "identifier" and initial and initial.type in _COMPUTED
            for part in (pattern, *descendants(pattern)):
                if part.type in ("identifier", "shorthand_field_identifier"):
                    self.declare(Variable(text_of(part), True, may_be_pointer=not is_owned))

    def _bind(self, pattern: Node, value: Value | None, is_new: bool = True) -> None:
        parts = children(pattern)
        match pattern.type:
            case "identifier" | "self" | "shorthand_field_identifier" if is_new:
                is_mutable = text_of(pattern.prev_sibling) == "mut"
                declaration = "let mut $name" if is_mutable else "let $name"
                place = self.declare(Variable(text_of(pattern), declaration=declaration))
                if value is not None:
                    self.assign(place, value, pattern)
            case "_":
                pass
            case "mut_pattern":
                self._bind(parts[-1], value)
            case "tuple_pattern" | "tuple_expression" | "slice_pattern" if ".." not in text_of(
                pattern
            ):
                items = [x for x in pattern.children if x in parts or x.type == "_"]
                for index, item in enumerate(items):
                    key = index if pattern.type == "slice_pattern" else _key(str(index))
                    self._bind(item, self._part(value, key), is_new)
            case "struct_pattern":
                for member in (x for x in parts if x.type == "field_pattern"):
                    name = field(member, "name")
                    inner = member.child_by_field_name("pattern") or name
                    self._bind(inner, self._part(value, _key(text_of(name))))
            case _ if not is_new and value is not None:
                self.assign(self.place(pattern), value, pattern)
            case _:
                raise self.refusal(pattern)

    def _part(self, value: Value | None, key: Key) -> Value | None:
        if isinstance(value, Pointer):
            return Pointer(memory.pointed_to(value.place).inner(key))
        return None if value is None else memory.part_of(value, key)

    def execute(self, node: Node) -> None:
        function = self.frames[-1].function
        is_tail = node.parent == field(function, "body") and node.type not in _STATEMENTS
        match node.type:
            case "empty_statement" | "use_declaration" | "const_item" | "function_item":
                pass
            case "attribute_item" if not text_of(node).startswith("#[cfg"):
                pass
            case "return_expression":
                raise Returned(self.value(children(node)[0]) if children(node) else None)
            case _ if is_tail and function.child_by_field_name("return_type"):
                raise Returned(self.value(node))
            case "block":
                with self.scope():
                    self.run_all(children(node))
            case "expression_statement" | "else_clause" | "unsafe_block":
                self.execute(children(node)[0])
            case "let_declaration" if not node.child_by_field_name("alternative"):
                initial = node.child_by_field_name("value")
                self._bind(field(node, "pattern"), self.value(initial) if initial else None)
            case "assignment_expression":
                self._bind(field(node, "left"), self.value(field(node, "right")), is_new=False)
            case "compound_assignment_expr":
                self.assign(self.place(field(node, "left")), self._operation(node), node)
            case "call_expression":
                self._call(node, is_value_used=False)
            case "if_expression":
                taken = "consequence" if self.integer(field(node, "condition")) else "alternative"
                self.run_all(node.children_by_field_name(taken))
            case "for_expression" if len(ends := children(field(node, "value"))) == 2 and (
                field(node, "value").type == "range_expression"
            ):
                is_closed = text_of(ends[0].next_sibling) == "..="
                for index in range(self.integer(ends[0]), self.integer(ends[1]) + is_closed):
                    with self.scope():
                        self._bind(field(node, "pattern"), index)
                        self.run_all([field(node, "body")])
            case _:
                raise self.refusal(node)

    def _call(self, node: Node, is_value_used: bool) -> Value | None:
        callee, arguments = field(node, "function"), children(field(node, "arguments"))
        own_type = owner_of(self.frames[-1].function)
        if callee.type == "field_expression":
            receiver, name = field(callee, "value"), text_of(field(callee, "field"))
            owner = own_type if text_of(receiver) == "self" else None
            call = Call(node, name, [receiver, *arguments], is_value_used, True, owner)
        else:
            named = text_of(callee).rpartition("::")[0]
            owner = own_type if named == "Self" else named
            call = Call(node, text_of(callee), arguments, is_value_used, owner=owner)
        return self._calls.follow(self, call)

    def value(self, node: Node) -> Value:
        parts = children(node)
        match node.type:
            case kind if kind in _NAMES and (known := self._calls.constant(self, node)) is not None:
                return known
            case "integer_literal":
                return self.number(node)
            case "parenthesized_expression":
                return self.value(parts[0])
            case "reference_expression":
                return Pointer(self.place(field(node, "value")))
            case "unary_expression" if text_of(node).startswith("-"):
                operand = self.value(parts[0])
                if isinstance(operand, int):
                    return -operand
                self.trace.calls[f"-{_hole(operand, 'x')}", Apply(Op.NEG, ("x",))] = None
                return Element(Apply(Op.NEG, (self.element(operand, parts[0]),)))
            case "unary_expression" if text_of(node).startswith("*"):
                return memory.load(self.place(node))
            case kind if kind in (*_NAMES, "field_expression", "index_expression"):
                return memory.load(self.place(node))
            case "binary_expression":
                return self._operation(node)
            case "call_expression":
                if (value := self._call(node, is_value_used=True)) is None:
                    raise self.source.error(node, "this call returns no element", LEAVE_OUT)
                return value
            case "block" if parts and parts[-1].type not in _STATEMENTS:
                with self.scope():
                    self.run_all(parts[:-1])
                    return self.value(parts[-1])
            case "tuple_expression":
                items = {_key(str(i)): self.value(part) for i, part in enumerate(parts)}
                return Record(items, brackets=("(", ")"))
            case "array_expression" if not node.child_by_field_name("length"):
                return Record(dict(enumerate(map(self.value, parts))), brackets=("[", "]"))
            case "array_expression" if 0 < (length := self.integer(parts[-1])) <= 1024:
                item = self.trace.computed(self.value(parts[0]))
                return Record(dict.fromkeys(range(length), item), brackets=("[", "]"))
            case "struct_expression":
                return self._structure(node)
            case "macro_invocation":
                raise self.refusal(node)
        return self.unreadable(node)

    def _operation(self, node: Node) -> Value:
        symbol = text_of(field(node, "operator"))
        is_compound = node.type == "compound_assignment_expr"
        symbol = symbol.removesuffix("=") if is_compound else symbol
        sides = field(node, "left"), field(node, "right")
        left, right = map(self.value, sides)
        if (number := self.integer_operation(symbol, left, right)) is not None:
            return number
        if symbol not in _OPERATORS or (isinstance(left, int) and isinstance(right, int)):
            return memory.Unreadable(self.refusal(node))
        op = _OPERATORS[symbol]
        if not isinstance(left, int) and not isinstance(right, int):
            template = f"{_hole(left, 'x')} {symbol} {_hole(right, 'y')}"
            if is_compound:
                template = f"$out {symbol}= {_hole(right, 'y')}"
            self.trace.calls[template, Apply(op, ("out" if is_compound else "x", "y"))] = None
        return Element(Apply(op, (self._operand(left, sides[0]), self._operand(right, sides[1]))))

    def _operand(self, value: Value, node: Node) -> Expression:
        return value if isinstance(value, int) else self.element(value, node)

    def _structure(self, node: Node) -> Value:
        record = Record({}, brackets=(f"{text_of(field(node, 'name'))} {{ ", " }"))
        for member in children(field(node, "body")):
            inner = children(member)
            if member.type == "base_field_initializer":
                if not isinstance(rest := self.value(inner[0]), Initial):
                    raise self.refusal(member)
                record = replace(record, rest=rest)
            else:
                record.parts[_key(text_of(inner[0]))] = self.value(inner[-1])
        return record

    def place(self, node: Node) -> Place:
        parts = children(node)
        match node.type:
            case kind if kind in _NAMES and self._calls.constant(self, node) is None:
                return self.named(text_of(node))
            case "parenthesized_expression":
                return self.place(parts[0])
            case "unary_expression" if text_of(node).startswith("*"):
                pointer = self.value(parts[0])
                return pointer.place if isinstance(pointer, Pointer) else self.place(parts[0])
            case "field_expression":
                return memory.pointed_to(self.place(parts[0])).inner(_key(text_of(parts[1])))
            case "index_expression":
                return memory.pointed_to(self.place(parts[0])).inner(self.integer(parts[1]))
        return self.holding(self.value(node))


def _hole(value: Value, name: str) -> str:
    return f"&${name}" if isinstance(value, Pointer) else f"${name}"
