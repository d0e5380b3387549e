"""Gathers what a set of exports reaches, each definition after those that it uses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from opgen.errors import InputError
from opgen.low import tree
from opgen.low.definitions import Definition as SourceDefinition
from opgen.low.primitives import stand_in
from opgen.low.routines import Routine
from opgen.low.tree import Function, Inlining, Intrinsic, Table
from opgen.low.types import Array, OpenArray, Struct, Type
from opgen.low.values import Value

Definition = Struct | Table | Intrinsic | Function


@dataclass
class Unit:
    """The code of one path."""

    uses: dict[Definition, list[Definition]] = field(default_factory=dict)  # in order of definition
    exports: dict[Definition, str] = field(default_factory=dict)  # with their public names
    operators: list[tuple[str, Function]] = field(default_factory=list)  # exported, with symbols
    twins: dict[Table, Table] = field(default_factory=dict)  # each table to the first equal one
    # For a language whose types have members: each public struct's constants and functions.
    associated: dict[Struct, dict[str, Function | Table]] = field(default_factory=dict)
    private_names: dict[Definition, str] = field(default_factory=dict)  # in place of their own


def link(
    exports: Mapping[str, object], associated: Mapping[Struct, Mapping[str, object]] | None = None
) -> Unit:
    """`exports` maps public names to functions, tables and structs.

    What is `associated` with a struct, by role, is linked if the exports make that struct public.
    """
    linker = _Linker()
    for name, exported in exports.items():
        linker.export(name, exported)
    for owner, roles in (associated or {}).items():
        if owner in linker.unit.exports:
            for role, member in roles.items():
                linker.associate(owner, role, member)
    return linker.unit


class _Linker:
    def __init__(self) -> None:
        self.unit = Unit()
        self._tables: dict[object, Table] = {}

    def export(self, name: str, exported: object) -> None:
        given = _specialised(exported)
        if isinstance(given, Function):
            function = self._public_function(name, given)
            types = [*(parameter.type for parameter in function.parameters), *function.results]
            self.unit.operators += [
                (str(key[0]), function)
                for owner in dict.fromkeys(_structs(types))
                for key, meaning in owner.operators.items()
                if meaning is exported and not function.fallible
            ]
            self._publish(function, name, types)
        elif isinstance(given, Value) and isinstance(given.expression, Table):
            table = self._first_equal(given.expression)
            self._publish(replace(table, name=name) if table in self.unit.exports else table, name)
        elif isinstance(given, Struct):
            self._publish(given, name)
        else:
            raise InputError(f"the export `{name}` is no function, table or struct")

    def associate(self, owner: Struct, role: str, member: object) -> None:
        """Unless it is exported anyway, it gets a private name that is the same on every path."""
        given, name = _specialised(member), f"{owner.name}_{role}".lower()
        if isinstance(given, Value) and isinstance(given.expression, Table):
            given = self._first_equal(given.expression)
        assert isinstance(given, Function | Table)
        if given not in self.unit.exports:
            self.unit.private_names[given] = name
        self._visit(given)
        self.unit.associated.setdefault(owner, {})[role] = given

    def _public_function(self, name: str, function: Function) -> Function:
        if function.variable_time and not name.endswith("_vartime"):
            raise InputError(f"`{function.name}` is exported as `{name}`, without `_vartime`")
        if function.stores and not isinstance(function.parameters[0].type, OpenArray):
            raise InputError(f"`{function.name}` works in place, so it cannot be exported")
        if function.inlining is not Inlining.ALWAYS and function not in self.unit.exports:
            return function
        body = (tree.Return((tree.call(function, function.parameters),)),)
        return replace(function, name=name, body=body, inlining=Inlining.FREE)

    def _publish(self, definition: Definition, name: str, types: Iterable[Type] = ()) -> None:
        self.unit.exports[definition] = name
        self._visit(definition)
        inner = self.unit.uses[definition] if isinstance(definition, Struct | Table) else ()
        for struct in (*_structs(types), *inner):
            if isinstance(struct, Struct) and struct not in self.unit.exports:
                self._publish(struct, struct.name)

    def _first_equal(self, table: Table) -> Table:
        if table not in self.unit.twins:
            key = (table.name, table.type, table.data)
            self.unit.twins[table] = self._tables.setdefault(key, table)
        return self.unit.twins[table]

    def _visit(self, definition: Definition) -> None:
        if definition not in self.unit.uses:
            used = list(dict.fromkeys(self._used_by(definition)))
            for other in used:
                self._visit(other)
            self.unit.uses[definition] = used

    def _used_by(self, definition: Definition) -> Iterable[Definition]:
        if isinstance(definition, Struct):
            yield from _structs(definition.members.values())
        elif isinstance(definition, Table):
            yield from _structs([definition.type])
        else:
            yield from _structs([*(p.type for p in definition.parameters), *definition.results])
        yield from definition.needs if isinstance(definition, Intrinsic) else ()
        body = definition.body if isinstance(definition, Function) else ()
        for statement in tree.statements(body):
            yield from _structs(e.type for e in (*statement.reads, *statement.writes))
            for expression in tree.subexpressions(*statement.reads, *statement.writes):
                if isinstance(expression, Table):
                    yield self._first_equal(expression)
                elif isinstance(expression, tree.Call):
                    yield expression.callee
                elif call := stand_in(expression):
                    yield call.callee


def _specialised(exported: object) -> object:
    given = exported.specialise() if isinstance(exported, SourceDefinition) else exported
    return given.function if isinstance(given, Routine) else given


def _structs(types: Iterable[Type]) -> Iterable[Struct]:
    for of in types:
        while isinstance(of, Array):
            of = of.element
        if isinstance(of, Struct):
            yield of
