"""Run-time values as Python objects: an operator on one adds code to the current function."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from opgen.errors import suggest
from opgen.low import tree, words
from opgen.low.emitter import current, error
from opgen.low.tree import Aggregate, Data, Expression, Literal, Variable
from opgen.low.types import Array, Struct, Type, Vector, Word, construct, part_types, size

# An expression with more nodes than this goes into a temporary, which keeps trees shallow.
_LARGEST_EXPRESSION = 24


def _operator(symbol: str, reflected: bool = False) -> Callable[["Value", object], Any]:
    if reflected:
        return lambda self, other: _binary(symbol, other, self)
    return lambda self, other: _binary(symbol, self, other)


class Value:
    __slots__ = ("expression",)

    def __init__(self, expression: Expression) -> None:
        self.expression = expression

    @property
    def type(self) -> Any:
        return self.expression.type

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __and__, __rand__ = _operator("&"), _operator("&", reflected=True)
    __or__, __ror__ = _operator("|"), _operator("|", reflected=True)
    __xor__, __rxor__ = _operator("^"), _operator("^", reflected=True)
    __mod__, __rmod__ = _operator("%"), _operator("%", reflected=True)
    __lshift__, __rlshift__ = _operator("<<"), _operator("<<", reflected=True)
    __rshift__, __rrshift__ = _operator(">>"), _operator(">>", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __floordiv__, __rfloordiv__ = _operator("//"), _operator("//", reflected=True)
    __pow__ = _operator("**")
    __eq__, __ne__ = _operator("=="), _operator("!=")
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")

    def __hash__(self) -> int:
        return id(self)

    def __neg__(self) -> "Value":
        if isinstance(self.type, Word):
            return Value(words.unary("-", self.expression))
        return _overloaded("neg", self)

    def __invert__(self) -> "Value":
        return Value(words.unary("~", self.expression))

    def __bool__(self) -> bool:
        raise error("a run-time value is used where a generation-time truth is needed")

    def __len__(self) -> int:
        return len(self.type.members) if isinstance(self.type, Struct) else _array_type(self).length

    def __iter__(self) -> Iterator["Value"]:
        if isinstance(self.type, Struct):
            return (member(self, name) for name in self.type.members)
        return (self[i] for i in range(len(self)))

    def __getitem__(self, index: "int | slice | Value") -> "Value":
        array = _array_type(self)
        if isinstance(index, slice):
            start, stop, _ = index.indices(array.length)
            return part(self, start, stop - start)
        if isinstance(index, int):
            if not -array.length <= index < array.length:
                raise error(f"index {index} is outside {array}")
            position: Expression = words.literal(size, index % array.length)
        else:
            position = words.cast(size, index.expression)
        return Value(tree.Index(array.element, (operand(self), position)))

    def __getattr__(self, name: str) -> "Value":
        if name.startswith("__"):
            raise AttributeError(name)
        return member(self, name)

    def __repr__(self) -> str:
        return f"a run-time {self.type}"


def _array_type(value: Value) -> Array:
    if not isinstance(value.expression.type, Array):
        raise error(f"expected an array, found {value.type}")
    return value.expression.type


def member(value: Value, name: str) -> Value:
    members = value.type.members if isinstance(value.type, Struct) else {}
    if name not in members:
        raise error(f"{value.type} has no member `{name}`", suggest(name, members, ""))
    return Value(tree.Member(members[name], (operand(value),), name))


def operand(value: Value) -> Expression:
    """The value in a form that may stand inside another expression."""
    if isinstance(value.expression, Aggregate):
        return current().declare("", value.expression)
    return value.expression


def bounded(expression: Expression) -> Value:
    if len(tree.subexpressions(expression)) > _LARGEST_EXPRESSION:
        return Value(current().declare("", expression))
    return Value(expression)


def _binary(symbol: str, left: object, right: object) -> Value:
    a, b = (x.expression if isinstance(x, Value) else x for x in (left, right))
    if not isinstance(a, Expression | int) or not isinstance(b, Expression | int):
        raise error(f"`{symbol}` cannot combine {left!r} and {right!r}")
    if any(isinstance(x, Expression) and not isinstance(x.type, Word) for x in (a, b)):
        return _overloaded(symbol, left, right)
    if symbol in ("/", "**"):
        raise error(f"`{symbol}` does not apply to words")
    return bounded(words.binary("/" if symbol == "//" else symbol, a, b))


def _overloaded(symbol: str, *operands: object) -> Value:
    values = [x for x in operands if isinstance(x, Value)]
    # The integer 0 is the empty sum of any type.
    if symbol in ("+", "^", "|") and any(isinstance(x, int) and x == 0 for x in operands):
        return values[0]
    types = [x.type if isinstance(x, Value) else int for x in operands]
    for owner in types:
        if isinstance(owner, Struct | Vector) and (symbol, *types) in owner.operators:
            result: Value = owner.operators[symbol, *types](*operands)
            return result
    raise error(f"`{symbol}` is not defined for {' and '.join(map(repr, operands))}")


def coerce(given: object, to: Type) -> Expression:
    """An expression of type `to`, from a value, an integer or a sequence of parts."""
    if isinstance(given, Value):
        if given.type != to:
            raise error(f"expected {to}, found {given.type}")
        return given.expression
    if isinstance(given, int) and isinstance(to, Word):
        return words.literal(to, given)
    if isinstance(given, int) and given == 0:
        return Aggregate(to, ())
    if isinstance(given, Iterable) and isinstance(to, Array | Struct):
        parts, types = list(given), part_types(to)
        if len(parts) != len(types):
            raise error(f"{to} has {len(types)} parts, not {len(parts)}")
        return Aggregate(to, tuple(map(_part, parts, types)))
    raise error(f"expected {to}, found {given!r}")


def _part(given: object, to: Type) -> Expression:
    expression = coerce(given, to)
    return expression if expression.operands else operand(Value(expression))


@construct.register
def _construct(of: Type, /, *parts: object) -> Value:
    (given,) = parts or (0,)
    if isinstance(of, Word) and isinstance(given, Value):
        return Value(words.cast(of, given.expression))
    return Value(coerce(given, of))


@construct.register
def _construct_struct(of: Struct, /, *parts: object, **members: object) -> Value:
    if not parts and not members:
        return Value(coerce(0, of))
    named = list(of.members)[len(parts) :]
    if sorted(named) != sorted(members):
        raise error(f"{of} has the members {', '.join(of.members)}")
    return Value(coerce([*parts, *(members[name] for name in named)], of))


def is_writable(place: Expression) -> bool:
    owner = tree.root(place)
    return isinstance(owner, Variable) and owner not in current().parameters


def check_writable(place: Expression) -> None:
    if not is_writable(place):
        raise error("only a local variable can be stored into", "copy it first")


def assign(place: Value, given: object) -> None:
    check_writable(place.expression)
    value = coerce(given, place.type)
    # A mask that keeps every bit leaves `x = x`, which compilers warn of.
    if not _is_same_place(value, place.expression):
        current().emit(tree.Assign, (value,), (place.expression,))


def _is_same_place(a: Expression, b: Expression) -> bool:
    if isinstance(a, Literal) and isinstance(b, Literal):
        return a.value == b.value
    if isinstance(a, tree.Member) and isinstance(b, tree.Member):
        return a.name == b.name and _is_same_place(a.operands[0], b.operands[0])
    if isinstance(a, tree.Index) and isinstance(b, tree.Index):
        return all(map(_is_same_place, a.operands, b.operands))
    return a is b


def copy_elements(
    to: Value, at: "int | Value", source: Value, start: "int | Value", n: int
) -> None:
    for array, first in ((to, at), (source, start)):
        if isinstance(first, int) and not 0 <= first <= len(array) - n:
            raise error(f"{n} elements from index {first} are outside {array.type}")
    source = Value(operand(source))
    i = Value(Variable(size, (), "i"))
    with current().nested() as body:
        assign(to[i + at], source[i + start])
    bounds = (words.literal(size, 0), words.literal(size, n))
    current().emit(tree.For, bounds, (i.expression,), body)


def part(array: Value, start: "int | Value", length: int) -> Value:
    """A copy of `length` elements."""
    copy = let("", _array_type(array).element[length]())
    copy_elements(copy, 0, array, start, length)
    return copy


def let(name: str, value: Value) -> Value:
    """The value in a new variable, whose name may be any text."""
    return Value(current().declare(name, value.expression))


def comment(text: str) -> None:
    current().emit(tree.Comment, text=text)


def table(name: str, of: Type, data: Data, doc: str = "") -> Value:
    return Value(tree.Table(of, (), name, _checked(of, data), doc))


def _checked(of: Type, data: Data) -> Data:
    if isinstance(of, Word) and isinstance(data, int):
        return words.literal(of, data).value
    types = part_types(of)
    if isinstance(data, int) or len(data) != len(types) or not types:
        raise error(f"the table's data does not have the shape of {of}")
    return tuple(map(_checked, types, data))


def is_settled(value: Value) -> bool:
    """Whether it will read the same later, so that a tuple can hold it without a copy."""
    expression = value.expression
    if isinstance(value.type, Array | Struct):
        owner = tree.root(expression)
        inside = tree.variables(expression)
        return not isinstance(owner, Aggregate) and not any(v.reassigned for v in inside)
    if isinstance(expression, Variable):
        return not expression.reassigned
    return isinstance(expression, Literal | tree.Table)
