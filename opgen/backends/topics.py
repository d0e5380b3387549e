"""The order in which a reviewer reads a file: entry points and formulas first, tables last."""

from collections.abc import Container, Iterable, Mapping, Sequence
from enum import IntEnum

from opgen.backends.layout import Item
from opgen.low import CpuPath, Struct, Unit
from opgen.low.tree import Function, Intrinsic, Table

_LONGEST_CONSTANT = 12  # lines; a longer one is a table


class Topic(IntEnum):
    TYPES = 0
    ENTRY_POINTS = 1
    FORMULAS = 2
    ALGORITHMS = 3
    FIELD_ARITHMETIC = 4
    TABLES = 5

    @property
    def heading(self) -> str:
        return f"==== {self.name.replace('_', ' ').capitalize()} ===="


def topics_of(
    items: Sequence[Item], units: Mapping[CpuPath, Unit], kernels: Container[str]
) -> dict[Item, Topic]:
    """In reading order, from items that follow what they use. `kernels` is names of functions."""
    topics: dict[Item, Topic] = {}
    users: dict[Item, list[Topic]] = {item: [] for item in items}
    for item in reversed(items):
        topics[item] = _topic(item, units[item.paths[0]], users[item], kernels)
        for used in filter(users.__contains__, item.uses):
            users[used].append(topics[item])
    ranks = {x: rank for unit in units.values() for rank, x in enumerate(unit.exports)}
    order = sorted(items, key=lambda item: (topics[item], ranks.get(item.definition, -1)))
    return {item: topics[item] for item in order}


def _topic(item: Item, unit: Unit, users: Iterable[Topic], kernels: Container[str]) -> Topic:
    """A constant or a helper goes with the first to use it."""
    definition, is_long = item.definition, item.text.count("\n") > _LONGEST_CONSTANT
    if isinstance(definition, Struct):
        return Topic.TYPES
    if isinstance(definition, Table):
        return Topic.TABLES if is_long else min(users, default=Topic.ENTRY_POINTS)
    name = unit.exports.get(definition, definition.name)
    if isinstance(definition, Intrinsic) or name in kernels:
        return Topic.FIELD_ARITHMETIC
    if name.startswith("formula_"):
        return Topic.FORMULAS
    if definition in unit.exports or definition in unit.private_names:
        return Topic.ENTRY_POINTS
    return max(Topic.ALGORITHMS, min(users, default=Topic.ALGORITHMS))


def with_tables_before_readers(topics: Mapping[Item, Topic]) -> dict[Item, Topic]:
    """C++ cannot declare a private table ahead, so a function that reads one goes with it."""

    def reads_table(item: Item) -> bool:
        tables = (used for used in item.uses if isinstance(used.definition, Table))
        return isinstance(item.definition, Function) and Topic.TABLES in map(topics.get, tables)

    return {item: Topic.TABLES if reads_table(item) else topic for item, topic in topics.items()}


def with_own_types_late(topics: Mapping[Item, Topic], paths: int) -> dict[Item, Topic]:
    """Rust needs no type declared ahead, so those of only some paths go with the kernels."""

    def is_own_type(item: Item) -> bool:
        return topics[item] is Topic.TYPES and len(item.paths) < paths

    return {x: Topic.FIELD_ARITHMETIC if is_own_type(x) else topic for x, topic in topics.items()}
