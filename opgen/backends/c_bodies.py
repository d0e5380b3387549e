"""Prints one function as C."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeGuard

from opgen.backends.bodies import BodyPrinter, binds_tighter, members_of
from opgen.backends.layout import WIDTH, filled, indented, number, prose
from opgen.backends.names import Names, snake_case
from opgen.low import Array, Failure, OpenArray, Struct, Type, Word, boolean, size, tree
from opgen.low.catching import ReturnWithStatus
from opgen.low.linker import Definition
from opgen.low.targets.instructions import Instruction, VectorType
from opgen.low.tree import Expression, Function, Intrinsic, Literal, Operation, Variable
from opgen.low.types import is_aggregate, part_types

# gcc turns a copying loop into vector moves, which stall on words that were just stored.
_LONGEST_UNROLLED_COPY = 8


def comment(text: str, width: int = WIDTH) -> list[str]:
    # Users' text must not close the comment, open another, or form a trigraph or a line splice.
    safe = re.sub(r"\*(?=/)|/(?=\*)|\?(?=\?)", r"\g<0> ", text)
    lines = [f"{line} ." if line.endswith("\\") else line for line in prose(safe, width - 8)]
    if len(lines) <= 1:
        return [f"/* {line} */" for line in lines]
    return ["/*", *(f" * {line}".rstrip() for line in lines), " */"]


def failure_name(failure: Failure) -> str:
    return snake_case(failure.name).upper()


def type_name(of: Type, names: Mapping[Definition, str]) -> str:
    if isinstance(of, Struct):
        return names[of]
    if isinstance(of, VectorType):
        return of.spelling
    assert isinstance(of, Word)
    special = {size: "size_t", boolean: "bool"}
    return special.get(of, f"{'' if of.signed else 'u'}int{of.bits}_t")


def declarator(of: Type, name: str, names: Mapping[Definition, str]) -> str:
    if isinstance(of, OpenArray):
        name, of = f"*{name}", of.element
    while isinstance(of, Array):
        name, of = f"{name}[{of.length}]", of.element
    return f"{type_name(of, names)} {name}"


def literal(of: Word, value: int) -> str:
    if of is boolean:
        return "true" if value else "false"
    if of.signed and value == -(1 << of.bits - 1):
        return f"INT{of.bits}_MIN"
    # Without a suffix, C reads a hexadecimal literal of 32 bits as unsigned.
    return number(value) + ("" if abs(value) < 1 << 31 else "LL" if of.signed else "u")


def is_spelt_in_place(callee: Function | Intrinsic) -> TypeGuard[Instruction]:
    """Whether it gets no function: C has no way to pass an immediate through one."""
    return isinstance(callee, Instruction) and not callee.bodies


def output_names(callee: Function | Intrinsic) -> list[str]:
    count = 0 if tree.returns_directly(callee) else len(callee.results)
    return ["out"] if count == 1 else [f"out{i}" for i in range(count)]


def parameter_names(callee: Function | Intrinsic, names: Mapping[Definition, str]) -> list[str]:
    scope = Names([*names.values(), *output_names(callee)])
    return [scope.claim(parameter.name) for parameter in callee.parameters]


def arguments_of(callee: Function | Intrinsic, names: Mapping[Definition, str]) -> list[str]:
    """With which a function of the same signature calls it."""
    return [*output_names(callee), *parameter_names(callee, names)]


def signature(callee: Function | Intrinsic, storage: str, names: Mapping[Definition, str]) -> str:
    parameters = [
        declarator(of, name if isinstance(of, Array) else f"*{name}", names)
        for of, name in zip(callee.results, output_names(callee), strict=False)
    ]
    for parameter, name in zip(callee.parameters, parameter_names(callee, names), strict=True):
        text = declarator(parameter.type, "*" * isinstance(parameter.type, Struct) + name, names)
        is_constant = is_aggregate(parameter.type) and not parameter.reassigned
        parameters.append(f"const {text}" if is_constant else text)
    result = "int" if callee.fallible else "void"
    if tree.returns_directly(callee):
        result = type_name(callee.results[0], names)
    return "\n".join(
        _list(f"{storage}{result} {names[callee]}(", parameters or ["void"], ")", WIDTH)
    )


def _list(opening: str, items: Sequence[str], closing: str, room: int) -> list[str]:
    line = opening + ", ".join(items) + closing
    if len(line) < room or not items:
        return [line]
    *lines, last = indented(filled(items, room - 6))
    return [opening, *lines, last[:-1] + closing]


def _zero(of: Type) -> str:
    parts = [of.element] if isinstance(of, Array) else part_types(of)
    return "0" if isinstance(of, Word) else "{" + (", ".join(map(_zero, parts)) or "0") + "}"


class CBody(BodyPrinter):
    parenthesised_conditions = True

    def __init__(self, function: Function, names: Mapping[Definition, str], prefix: str) -> None:
        super().__init__(function, names, depth=1)
        self.prefix = prefix
        outputs = zip(function.results, output_names(function), strict=False)
        self.outputs = tuple(Variable(of, (), name) for of, name in outputs)
        for variable in (*self.outputs, *function.parameters):
            self.introduce(variable)
        self.pointers = {v for v in self.outputs if not isinstance(v.type, Array)}
        self.pointers |= {v for v in function.parameters if isinstance(v.type, Struct)}

    def print(self) -> list[str]:
        for parameter in self.function.parameters:
            if parameter not in self.read:
                self.line(f"(void){self.locals[parameter]};")
        self.block(self.body)
        return self.lines[:-1] if self.lines[-1:] == ["    return;"] else self.lines

    def render(self, expression: Expression) -> str:
        operands = expression.operands
        match expression:
            case Variable():
                return "*" * (expression in self.pointers) + self.locals[expression]
            case Literal(type=Word() as of):
                return literal(of, expression.value)
            case tree.Table():
                return self.globals[expression]
            case tree.Index():
                return f"{self.render(operands[0])}[{self.render(operands[1])}]"
            case tree.Member() if operands[0] in self.pointers:
                return f"{self.locals[operands[0]]}->{self.member(expression)}"
            case tree.Member():
                return f"{self.render(operands[0])}.{self.member(expression)}"
            case tree.Cast():
                return self._converted(expression.type, operands[0])
            case Operation(type=Word() as of):
                return self._operation(expression, of)
        assert isinstance(expression, tree.Call)
        callee = expression.callee
        if is_spelt_in_place(callee):
            return self._instruction(callee, operands)
        return (
            f"{self.globals[callee]}({', '.join(map(self._argument, callee.parameters, operands))})"
        )

    def _instruction(self, instruction: Instruction, operands: Sequence[Expression]) -> str:
        texts = list(map(self.render, operands))
        if instruction.pointee:
            # By way of `void *`, since the address need not be aligned.
            const = "" if instruction.stores else "const "
            casts = (f"({const}{of} *)" for of in dict.fromkeys([instruction.pointee, "void"]))
            texts[:2] = [f"{''.join(casts)}&{texts[0]}[{texts[1]}]"]
        text = f"{instruction.spelling}({', '.join(texts)})"
        # The target gives a word the type that it has in Rust.
        words = [of for of in instruction.results if isinstance(of, Word)]
        return f"({type_name(words[0], self.globals)}){text}" if words else text

    def _converted(self, to: Type, operand: Expression) -> str:
        text = self.render(operand)
        binary = isinstance(operand, Operation) and len(operand.operands) == 2
        return f"({type_name(to, self.globals)})" + (f"({text})" if binary else text)

    def _operation(self, operation: Operation, of: Word) -> str:
        symbol, operands = operation.symbol, operation.operands
        texts = [self.render(x) for x in operands]
        for i, x in enumerate(operands):
            if not binds_tighter(x, operation, on_left=i == 0) or texts[i][0] in "-!":
                texts[i] = f"({texts[i]})"
        # Signed overflow is undefined, and C widens narrow words to a signed int.
        narrow = of.bits < 32 and of is not boolean
        wraps = symbol in ("+", "-", "*", "<<", "~") and (narrow or (of.signed and symbol != "~"))
        if wraps:
            unsigned = Word("", max(of.bits, 32))
            texts[0] = self._converted(unsigned, operands[0])
            if of.signed and symbol != "<<" and len(operands) == 2:
                texts[1] = self._converted(unsigned, operands[1])
        elif symbol in ("<<", ">>") and isinstance(operands[0], Literal):
            texts[0] = self._converted(of, operands[0])
        text = symbol + texts[0] if len(texts) == 1 else f" {symbol} ".join(texts)
        return f"({type_name(of, self.globals)})({text})" if wraps else text

    def _address(self, place: Expression) -> str:
        if place in self.pointers:
            return self.locals[place]
        return "&" * (not isinstance(place.type, Array)) + self.render(place)

    def _argument(self, parameter: tree.Variable, argument: Expression) -> str:
        of = argument.type
        if isinstance(of, Array) and isinstance(of.element, Array) and not parameter.reassigned:
            return f"(const {declarator(of.element, '(*)', self.globals)}){self.render(argument)}"
        return self._address(argument) if is_aggregate(of) else self.render(argument)

    def _declare(self, target: Expression) -> None:
        if self.undeclared.pop(target, None) is not None:
            self.line(f"{declarator(target.type, self.locals[target], self.globals)};")

    def assign(self, targets: tuple[Expression, ...], value: Expression) -> None:
        if isinstance(value, tree.Call) and not tree.returns_directly(value.callee):
            return self._call(targets, value)
        (target,) = targets
        if isinstance(value, tree.Aggregate):
            return self._build(target, value)
        if isinstance(target.type, Array):
            return self._copy_array(target, value, target.type)
        left = self.render(target)
        if target in self.undeclared:
            left = declarator(target.type, left, self.globals)
            left = left if self.undeclared.pop(target) else f"const {left}"
        value = self.shorten(value, len(left) + 4)
        right = self.render(value)
        if isinstance(value, Operation) and len(value.operands) == 2 and value.type is not boolean:
            opening = f"{left} {value.symbol} "
            if self.render(value.operands[0]) == left and right.startswith(opening):
                return self.line(f"{left} {value.symbol}= {self.render(value.operands[1])};")
        return self.line(f"{left} = {right};")

    def _call(self, targets: tuple[Expression, ...], call: tree.Call) -> None:
        for target in targets:
            self._declare(target)
        callee = call.callee
        if is_spelt_in_place(callee):
            return self.line(f"{self.render(self.shorten(call, 1))};")
        outputs = list(map(self._address, targets))
        taken = min(len(", ".join(outputs)) + 3, 40)
        operands = self.shorten(call, taken).operands
        arguments = [*outputs, *map(self._argument, callee.parameters, operands)]
        status = self.scope.claim("status") if callee.fallible else ""
        opening = (f"const int {status} = " if status else "") + f"{self.globals[callee]}("
        for line in _list(opening, arguments, ");", self.room):
            self.line(line)
        if status:
            self.line(f"if ({status}) {{")
            with self.inside():
                self._fail(status)
            self.line("}")
        return None

    def _fail(self, status: str) -> None:
        for output in self.outputs:
            name = self.locals[output]
            count = f"{output.type.length} * " if isinstance(output.type, Array) else ""
            self.line(f"{self.prefix}_clear({name}, {count}sizeof *{name});")
        self.line(f"return {status};")

    def _may_overlap(self, target: Expression, value: Expression) -> bool:
        owner = tree.root(target)
        shared = self.function.parameters if owner in self.outputs else ()
        return any(
            v is owner or (v in shared and is_aggregate(v.type)) for v in tree.variables(value)
        )

    def _build(self, target: Expression, value: tree.Aggregate) -> None:
        if not value.operands and target in self.undeclared:
            del self.undeclared[target]
            left = declarator(target.type, self.locals[target], self.globals)
            self.line(f"{left} = {_zero(target.type)};")
        elif not value.operands or self._may_overlap(target, value):
            self.assign((target,), self.hoist(value, "result" if value.operands else "zero"))
        elif target in self.undeclared and self._fits_braces(value):
            left = declarator(target.type, self.locals[target], self.globals)
            left = left if self.undeclared.pop(target) else f"const {left}"
            for line in _list(f"{left} = {{", [*map(self.render, value.operands)], "};", self.room):
                self.line(line)
        else:
            self._declare(target)
            self._fill(target, value.operands)

    def _fill(self, target: Expression, parts: Sequence[Expression]) -> None:
        for i, part in enumerate(parts):
            place: Expression = tree.Index(part.type, (target, Literal(size, (), i)))
            if isinstance(target.type, Struct):
                place = tree.Member(part.type, (target,), list(members_of(target.type))[i])
            self.assign((place,), part)

    def _fits_braces(self, value: tree.Aggregate) -> bool:
        """An array of short words. C++ would refuse narrower ones, which C widens to int."""
        return isinstance(value.type, Array) and all(
            isinstance(x.type, Word) and x.type.bits >= 32 and len(self.render(x)) < self.room // 2
            for x in value.operands
        )

    def _copy_array(self, target: Expression, value: Expression, of: Array) -> None:
        self._declare(target)
        if isinstance(of.element, Word) and of.length <= _LONGEST_UNROLLED_COPY:
            positions = (Literal(size, (), i) for i in range(of.length))
            parts = tuple(tree.Index(of.element, (value, i)) for i in positions)
            self._fill(target, parts)
            return
        i = Variable(size, (), "i")
        to, source = (tree.Index(of.element, (array, i)) for array in (target, value))
        bounds = (Literal(size, (), 0), Literal(size, (), of.length))
        self.block((tree.For(bounds, (i,), ((tree.Assign((source,), (to,)),),)),))

    def loop_header(self, loop: tree.For, bounds: tuple[Expression, ...]) -> str:
        i = self.locals[loop.writes[0]]
        start, stop = map(self.render, bounds)
        if loop.descending:
            return f"for (size_t {i} = {stop}; {i}-- > {start};) {{"
        step = f"{i}++" if loop.step == 1 else f"{i} += {loop.step}"
        return f"for (size_t {i} = {start}; {i} < {stop}; {step}) {{"

    def endless_header(self) -> str:
        return "for (;;) {"

    def simple_statement(self, statement: tree.Statement) -> None:
        if isinstance(statement, tree.Comment):
            for line in comment(statement.text, self.room):
                self.line(line)
        elif isinstance(statement, tree.Fail):
            self._fail(f"{self.prefix}_{failure_name(statement.failure)}")
        elif isinstance(statement, ReturnWithStatus):
            (call,), (result, status) = statement.reads, self.outputs
            assert isinstance(call, tree.Call)
            operands = map(self._argument, call.callee.parameters, call.operands)
            arguments = ", ".join([self._address(result), *operands])
            self.line(
                f"{self.render(status)} = (uint32_t){self.globals[call.callee]}({arguments});"
            )
        elif tree.returns_directly(self.function):
            (value,) = statement.reads
            value = self.hoist(value) if isinstance(value, tree.Aggregate) else value
            self.line(f"return {self.render(self.shorten(value, 8))};")
        else:
            self._write_outputs(statement.reads)
            self.line("return 0;" if self.function.fallible else "return;")

    def _write_outputs(self, values: tuple[Expression, ...]) -> None:
        if len(values) == 1:
            return self.assign(self.outputs, values[0])
        # An output may be an input, so all of them are read before any is written.
        pairs = [
            (out, self.hoist(value, "result") if self._may_overlap(out, value) else value)
            for out, value in zip(self.outputs, values, strict=True)
        ]
        for out, value in pairs:
            self.assign((out,), value)
        return None
