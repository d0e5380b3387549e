"""What variables hold while a function is read. No types are known, since no header is read:
whether something is a field element or a structure of them shows only in how it is used.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from opgen.ir.expression import Expression

Key = str | int  # `.x`, `->x`, or an index


@dataclass(eq=False)
class Variable:
    name: str
    value: "Value" = field(init=False)
    is_given: bool = False  # it has a value before the first line that is read
    is_pointer: bool = False  # what `name` points to, and not `name` itself
    may_be_pointer: bool = False  # a Rust variable from lines that were not read
    is_constant: bool = False  # a global
    is_integer: bool = False
    declaration: str = ""  # with `$name` in place of the name

    def __post_init__(self) -> None:
        self.value = Initial(Place(self))


@dataclass(frozen=True)
class Place:
    variable: Variable
    keys: tuple[Key, ...] = ()

    def inner(self, key: Key) -> "Place":
        return Place(self.variable, (*self.keys, key))

    def holds(self, other: "Place") -> bool:
        return self != other and self == Place(other.variable, other.keys[: len(self.keys)])


@dataclass(frozen=True)
class Initial:
    """Whatever a place held at the start."""

    place: Place


@dataclass(frozen=True)
class Element:
    expression: Expression


@dataclass(frozen=True)
class Record:
    """A structure, tuple or array. The members that `parts` lacks are those of `rest`."""

    parts: dict[Key, "Value"]
    rest: Initial | None = None
    brackets: tuple[str, str] | None = None  # of the literal that made it: `Point { ` and ` }`


@dataclass(frozen=True)
class Pointer:
    place: Place
    is_implicit: bool = False  # a C array, which is passed without `&`


@dataclass(frozen=True)
class Unreadable:
    """Harmless unless it is used: `sizeof x`, or a flag."""

    error: Exception


Value = int | Initial | Element | Record | Pointer | Unreadable


class NoSuchPartError(Exception):
    pass


def part_of(value: Value, key: Key) -> Value:
    match value:
        case Initial(place):
            return Initial(place.inner(key))
        case Record(parts) if key in parts:
            return parts[key]
        case Record(_, Initial() as rest):
            return part_of(rest, key)
        case Unreadable():
            return value
    raise NoSuchPartError


def load(place: Place) -> Value:
    value = place.variable.value
    for key in place.keys:
        value = part_of(value, key)
    return value


def store(place: Place, value: Value) -> None:
    place.variable.value = _with_part(place.variable.value, place.keys, value)


def _with_part(whole: Value, keys: tuple[Key, ...], value: Value) -> Value:
    if not keys:
        return value
    record = Record({}, whole) if isinstance(whole, Initial) else whole
    if not isinstance(record, Record):
        raise NoSuchPartError
    part = _with_part(part_of(record, keys[0]), keys[1:], value)
    return replace(record, parts=record.parts | {keys[0]: part})


def pointed_to(place: Place) -> Place:
    """The place at the end of any pointers that stand in this one."""
    for _ in range(64):
        if not isinstance(value := load(place), Pointer):
            return place
        place = value.place
    raise NoSuchPartError


def changes(place: Place, value: Value) -> Iterator[tuple[Place, Value]]:
    """Each innermost part of `value` that is not what `place` held at the start."""
    if isinstance(value, Record):
        for key in sorted(value.parts, key=key_order):
            yield from changes(place.inner(key), value.parts[key])
    elif value != Initial(place):
        yield place, value


def copies_a_whole(place: Place, value: Value) -> bool:
    """Whether members that nothing names may have been copied along with the named ones."""
    return isinstance(value, Record) and (
        (value.rest not in (None, Initial(place)))
        or any(copies_a_whole(place.inner(key), part) for key, part in value.parts.items())
    )


def key_order(key: Key) -> tuple[int, str]:
    return (key, "") if isinstance(key, int) else (0, key.lstrip(".->"))
