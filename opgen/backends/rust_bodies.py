"""Prints one function as Rust, in the layout that rustfmt would give it.

Expressions are kept short enough for one line, so only lists ever need to be broken.
"""

from collections.abc import Mapping, Sequence

from opgen.backends.bodies import BodyPrinter, binds_tighter, members_of
from opgen.backends.layout import filled, indented, number, prose
from opgen.backends.names import Names
from opgen.low import Array, OpenArray, Struct, Type, Word, boolean, size, tree
from opgen.low.catching import ReturnWithStatus
from opgen.low.linker import Definition
from opgen.low.targets.instructions import VectorType
from opgen.low.tree import Aggregate, Expression, Literal, Operation, Variable
from opgen.low.types import NOTHING, is_aggregate, part_types

# rustfmt's default limits.
_LIST_WIDTH = 60
_STRUCT_WIDTH = 18
_SHORT_ITEM = 10

ZEROED = "unsafe { core::mem::zeroed() }"
WHY_ZEROED = "// SAFETY: every pattern of bits is a vector."

_WRAPPING = {"+": "wrapping_add", "-": "wrapping_sub", "*": "wrapping_mul"}


def type_name(of: Type, names: Mapping[Definition, str]) -> str:
    if isinstance(of, Struct):
        return names[of]
    if isinstance(of, OpenArray):
        return f"[{type_name(of.element, names)}]"
    if isinstance(of, Array):
        return f"[{type_name(of.element, names)}; {of.length}]"
    if isinstance(of, VectorType):
        return of.spelling
    return "usize" if of is size else str(of)


def has_vectors(of: Type) -> bool:
    """A struct that does has a constant `ZERO`, since only unsafe code can spell that."""
    return isinstance(of, VectorType) or any(map(has_vectors, set(part_types(of))))


def literal(of: Word, value: int) -> str:
    return ("true" if value else "false") if of is boolean else number(value)


def signature(
    opening: str, parameters: Sequence[str], results: Sequence[str], fallible: bool, room: int
) -> list[str]:
    result = results[0] if len(results) == 1 else f"({', '.join(results)})"
    result = f"Result<{result}, Error>" if fallible else result
    closing = ") {" if result == "()" else f") -> {result} {{"
    line = f"{opening}({', '.join(parameters)}{closing}"
    ending = [closing]
    if len(results) > 1 and len(", ".join(results)) > _LIST_WIDTH and not fallible:
        ending = [") -> (", *indented(f"{of}," for of in results), ") {"]
    elif len(line) <= room:
        return [line]
    return [f"{opening}(", *indented(f"{parameter}," for parameter in parameters), *ending]


def forwarding(
    function: tree.Function, opening: str, names: Mapping[Definition, str], room: int
) -> tuple[list[str], list[str]]:
    """The head of a function with the same signature, and the names of its parameters."""
    scope = Names(names.values())
    arguments = [scope.claim(parameter.name) for parameter in function.parameters]
    parameters = [
        f"{name}: {'&' * is_aggregate(x.type)}{'mut ' * x.reassigned}{type_name(x.type, names)}"
        for name, x in zip(arguments, function.parameters, strict=True)
    ]
    results = [type_name(of, names) for of in function.results]
    return signature(opening, parameters, results, function.fallible, room), arguments


def _is_method(expression: Expression) -> bool:
    wraps = isinstance(expression, Operation) and expression.symbol in _WRAPPING
    return wraps and expression.type is not size


def _is_simple(expression: Expression) -> bool:
    """As rustfmt sees it: several of these may share a line of a broken list."""
    if isinstance(expression, tree.Call | Aggregate) or _is_method(expression):
        return False
    binary = isinstance(expression, Operation) and len(expression.operands) == 2
    return not binary and all(map(_is_simple, expression.operands))


class RustBody(BodyPrinter):
    widest_expression = _LIST_WIDTH

    def print(self, visibility: str) -> list[str]:
        function = self.function
        parameters = [
            f"{self._pattern(p, self.introduce(p))}: "
            f"{'&' * is_aggregate(p.type)}{'mut ' * p.reassigned}{self._type(p.type)}"
            for p in function.parameters
        ]
        results = list(map(self._type, function.results))
        opening = f"{visibility}fn {self.globals[function]}"
        for line in signature(opening, parameters, results, function.fallible, self.room):
            self.line(line)
        self._final = _final_returns(self.body)
        with self.inside():
            self.block(self.body)
        self.line("}")
        return self.lines

    def _type(self, of: Type) -> str:
        return type_name(of, self.globals)

    def _pattern(self, variable: Expression, name: str) -> str:
        return name if variable in self.read else f"_{name}"

    def _is_reference(self, expression: Expression) -> bool:
        return expression in self.function.parameters and is_aggregate(expression.type)

    def render(self, expression: Expression) -> str:
        operands = expression.operands
        match expression:
            case Variable():
                return "*" * self._is_reference(expression) + self.locals[expression]
            case Literal(type=Word() as of):
                return literal(of, expression.value)
            case tree.Table():
                return self.globals[expression]
            case tree.Index():
                return f"{self.render(operands[0]).lstrip('*')}[{self.render(operands[1])}]"
            case tree.Member():
                return f"{self.render(operands[0]).lstrip('*')}.{self.member(expression)}"
            case tree.Cast():
                infix = self._is_infix(operands[0]) and not isinstance(operands[0], tree.Cast)
                inner = self.render(operands[0])
                return f"{f'({inner})' if infix else inner} as {self._type(expression.type)}"
            case Operation():
                return self._operation(expression)
        opening, items, closing = self._list(expression)
        return opening + ", ".join(items) + closing

    def _is_infix(self, expression: Expression) -> bool:
        binary = isinstance(expression, Operation) and len(expression.operands) == 2
        return isinstance(expression, tree.Cast) or (binary and not _is_method(expression))

    def _typed(self, operand: Expression) -> str:
        suffix = f"_{self._type(operand.type)}" if isinstance(operand, Literal) else ""
        return self.render(operand) + suffix

    def _operation(self, operation: Operation) -> str:
        symbol, operands = operation.symbol, operation.operands
        if _is_method(operation):
            receiver = self._typed(operands[0])
            if self._is_infix(operands[0]) or receiver[0] in "-!":
                receiver = f"({receiver})"
            if len(operands) == 1:
                return f"{receiver}.wrapping_neg()"
            return f"{receiver}.{_WRAPPING[symbol]}({self.render(operands[1])})"
        texts = [self.render(x) for x in operands]
        texts[0] = self._typed(operands[0]) if symbol in ("<<", ">>") else texts[0]
        for i, x in enumerate(operands):
            loose = isinstance(x, tree.Cast) or not binds_tighter(x, operation, on_left=i == 0)
            texts[i] = f"({texts[i]})" if loose and self._is_infix(x) else texts[i]
        return f"!{texts[0]}" if len(texts) == 1 else f" {symbol} ".join(texts)

    def _list(self, expression: Expression) -> tuple[str, list[str], str]:
        """A call, an array or a tuple, as its brackets and its items."""
        if not isinstance(expression, tree.Call):
            opening, closing = "[]" if isinstance(expression.type, Array) else "()"
            return opening, list(map(self.render, expression.operands)), closing
        callee = expression.callee
        pairs = list(zip(callee.parameters, expression.operands, strict=True))
        immediates = [self.render(x) for p, x in pairs if p.type is tree.IMMEDIATE]
        items = [self._argument(x) for p, x in pairs if p.type is not tree.IMMEDIATE]
        if callee.stores and not self._is_reference(expression.operands[0]):
            items[0] = f"&mut {items[0][1:]}"
        generic = f"::<{', '.join(immediates)}>" if immediates else ""
        return f"{self.globals[callee]}{generic}(", items, ")" + "?" * callee.fallible

    def _argument(self, argument: Expression) -> str:
        if self._is_reference(argument):
            return self.locals[argument]
        return "&" * is_aggregate(argument.type) + self.render(argument)

    def _zero(self, of: Type) -> str:
        if isinstance(of, Word):
            return literal(of, 0)
        if isinstance(of, Struct):
            return f"{self.globals[of]}::ZERO"
        if isinstance(of, Array):
            if isinstance(of.element, Struct) and has_vectors(of.element):
                return f"[{self._zero(of.element)}; {of.length}]"
            element = self.render(self._flat(Aggregate(of.element, ()), "zero"))
            return f"[{element}; {of.length}]"
        return ZEROED

    def _flat(self, part: Expression, name: str) -> Expression:
        """The part as something that is no aggregate."""
        if isinstance(part, Aggregate) and isinstance(part.type, Word):
            return Literal(part.type, (), 0)
        return self.hoist(part, name) if isinstance(part, Aggregate) else part

    def _statement(self, left: str, value: Expression, end: str) -> None:
        """Prints `left`, the value and `end`."""
        if isinstance(value, Aggregate):
            if isinstance(value.type, Struct) and (value.operands or not has_vectors(value.type)):
                return self._struct(left, value, value.type, end)
            if not value.operands:
                zero = self._zero(value.type)
                if zero == ZEROED:
                    self.line(WHY_ZEROED)
                return self._one_line(left, zero + end)
            value = tree.with_operands(value, [self._flat(x, "") for x in value.operands])
            value = tree.with_operands(value, [self.shorten(x, 8) for x in value.operands])
        else:
            value = self.shorten(value, len(left + end))
        if not isinstance(value, tree.Call | Aggregate):
            return self._one_line(left, self.render(value) + end)
        opening, items, closing = self._list(value)
        listed = ", ".join(items)
        line = opening + listed + closing + end
        room = self.room - (4 if left.endswith("= ") else len(left))
        if (len(listed) <= _LIST_WIDTH or len(items) == 1) and len(line) <= room:
            return self._one_line(left, line)
        body = [f"{item}," for item in items]
        if all(map(_is_simple, value.operands)) and max(map(len, items)) <= _SHORT_ITEM:
            body = filled(items, self.room - 5)
            # rustfmt does not count the last comma.
            if body[-1] == f"{items[-1]}," and len(" ".join(body[-2:])) <= self.room - 4:
                body[-2:] = [" ".join(body[-2:])]
        lines = [left + opening, *indented(body), closing + end]
        if len(lines[0]) >= self.room:
            lines = [left.rstrip(), *indented([opening, *lines[1:]])]
        for text in lines:
            self.line(text)
        return None

    def _one_line(self, left: str, right: str) -> None:
        if len(left + right) <= self.room:
            return self.line(left + right)
        self.line(left.rstrip())
        return self.line(*indented([right]))

    def _struct(self, left: str, value: Expression, of: Struct, end: str) -> None:
        parts = value.operands or [Aggregate(member, ()) for member in part_types(of)]
        members = []
        for name, part in zip(members_of(of).values(), parts, strict=True):
            short = self.shorten(self._flat(part, name), len(name) + 8)
            is_short = not short.operands or self.fits(short, len(name) + 8)
            text = self.render(short if is_short else self.hoist(short, name))
            members.append(name if text == name else f"{name}: {text}")
        listed = ", ".join(members)
        if len(listed) <= _STRUCT_WIDTH:
            return self._one_line(left, f"{self.globals[of]} {{ {listed} }}{end}")
        lines = indented(f"{member}," for member in members)
        for line in (f"{left}{self.globals[of]} {{", *lines, f"}}{end}"):
            self.line(line)
        return None

    def _binding(self, target: Expression) -> str:
        mutable = self.undeclared.pop(target)
        self.locals[target] = self._pattern(target, self.locals[target])
        return "mut " * mutable + self.locals[target]

    def assign(self, targets: tuple[Expression, ...], value: Expression) -> None:
        if len(targets) != 1:
            return self._statement(self._tuple_pattern(targets), value, ";")
        (target,) = targets
        if target in self.undeclared:
            unclear = isinstance(value, Literal | Aggregate) and not isinstance(value.type, Struct)
            annotation = f": {self._type(value.type)}" if unclear else ""
            return self._statement(f"let {self._binding(target)}{annotation} = ", value, ";")
        left = self.render(self.shorten(target, 40))
        if isinstance(value, Operation) and self._is_infix(value):
            for mine, other in (value.operands, value.operands[::-1]):
                in_place = mine is value.operands[0] or value.symbol in ("+", "*", "&", "|", "^")
                compound = value.symbol not in ("&&", "||", *tree.COMPARISONS)
                if in_place and compound and self.render(mine) == self.render(target):
                    return self._statement(f"{left} {value.symbol}= ", other, ";")
        return self._statement(f"{left} = ", value, ";")

    def _tuple_pattern(self, targets: tuple[Expression, ...]) -> str:
        if targets and all(target in self.undeclared for target in targets):
            return f"let ({', '.join(map(self._binding, targets))}) = "
        for target in targets:
            if target in self.undeclared:
                self.line(f"let {self._binding(target)};")
        return f"({', '.join(map(self.render, targets))}) = " if targets else ""

    def loop_header(self, loop: tree.For, bounds: tuple[Expression, ...]) -> str:
        span = "..".join(map(self.render, bounds))
        if loop.descending or loop.step > 1:
            span = f"({span}).rev()" if loop.descending else f"({span}).step_by({loop.step})"
        counter = loop.writes[0]
        return f"for {self.locals[counter] if counter in self.read else '_'} in {span} {{"

    def endless_header(self) -> str:
        return "loop {"

    def simple_statement(self, statement: tree.Statement) -> None:
        final = statement in self._final
        left, end = ("", "") if final else ("return ", ";")
        if isinstance(statement, tree.Comment):
            for line in prose(statement.text, self.room - 3):
                self.line(f"// {line}".rstrip())
        elif isinstance(statement, tree.Fail):
            self.line(f"{left}Err(Error::{statement.failure.name}){end}")
        elif isinstance(statement, ReturnWithStatus):
            (call,) = statement.reads
            zero = self.render(self.hoist(Aggregate(call.type, ()), "zero"))
            self.line(f"match {self.render(call).removesuffix('?')} {{")
            self.line("    Ok(result) => (result, 0),")
            self.line(f"    Err(failure) => ({zero}, failure as u32 + 1),")
            self.line("}")
        elif statement.reads or self.function.fallible:
            self._return(left, statement.reads, end)
        elif not final:
            self.line("return;")

    def _return(self, left: str, values: tuple[Expression, ...], end: str) -> None:
        value = values[0] if len(values) == 1 else Aggregate(NOTHING, values)
        if not values:
            self.line(f"{left}Ok(()){end}")
        elif tree.may_fail(value):
            self._statement(left, value, end)
            self.lines[-1] = self.lines[-1].removesuffix(f"?{end}") + end
        elif self.function.fallible:
            flat = not any(isinstance(part, Aggregate) for part in values)
            if not (flat and self.fits(value, 16) and len(self.render(value)) < _LIST_WIDTH - 4):
                name = self.scope.claim("result")
                self._statement(f"let {name} = ", value, ";")
                return self.line(f"{left}Ok({name}){end}")
            self.line(f"{left}Ok({self.render(value)}){end}")
        else:
            self._statement(left, value, end)
        return None


def _final_returns(body: tree.Block) -> set[tree.Statement]:
    """The returns and failures that are the value of the function's body."""
    if not body:
        return set()
    if isinstance(body[-1], tree.If):
        return {statement for block in body[-1].blocks for statement in _final_returns(block)}
    return {body[-1]}
