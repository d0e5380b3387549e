"""The names of one function or macro while it is specialised, and what assigning them means."""

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from opgen.low import tree
from opgen.low.emitter import current, error
from opgen.low.syntax import bound_names, compiled, stored_into
from opgen.low.types import is_aggregate
from opgen.low.values import Value, assign, copy_elements, is_settled, is_writable, member


def settled(name: str, given: Any) -> Any:
    """`given`, with each run-time value in it fixed as it is now."""
    if isinstance(given, Value):
        return given if is_settled(given) else Value(current().declare(name, given.expression))
    if type(given) in (tuple, list) and _holds_values(given):
        stem = f"{name}_" if name[-1:].isdigit() else name
        parts = [settled(f"{stem}{i}" if name else "", part) for i, part in enumerate(given)]
        changed = any(new is not old for new, old in zip(parts, given, strict=True))
        return type(given)(parts) if changed else given
    if type(given) is dict and _holds_values(list(given.values())):
        given.update({key: settled(name, part) for key, part in given.items()})
    return given


def _holds_values(given: Any) -> bool:
    if type(given) in (tuple, list):
        return any(map(_holds_values, given))
    return isinstance(given, Value)


class Scope:
    def __init__(self, names: dict[str, Any], bindings: Counter[str], is_macro: bool) -> None:
        self.names = names
        self._bindings = bindings
        self._is_macro = is_macro
        self._own: set[Value] = set()  # the variables that assigning a name here changes
        self._carried: set[str] = set()  # the names that a run-time loop or branch has taken in

    def evaluate(self, node: ast.expr) -> Any:
        return eval(compiled(node), self.names)

    def _variable(self, name: str) -> Value | None:
        held = self.names.get(name)
        return held if isinstance(held, Value) and held in self._own else None

    def adopt(self, parameter: Value) -> None:
        """Let assignments change this very parameter, and no copy of it."""
        self._own.add(parameter)

    def declare(self, name: str, value: Value) -> None:
        if name in self._carried:
            assign(self.names[name], value)
            return
        variable = Value(current().declare(name, value.expression, self._bindings[name] > 1))
        self.names[name] = variable
        self._own.add(variable)

    def bind(self, name: str, given: Any) -> None:
        variable = self._variable(name) if self._bindings[name] > 1 else None
        of = given.type if isinstance(given, Value) else None
        if variable is not None and (
            name in self._carried or of == variable.type or isinstance(given, int)
        ):
            assign(variable, given)
        elif of is not None and (self._bindings[name] > 1 or not _needs_no_variable(given)):
            self.declare(name, given)
        else:
            self.names[name] = settled(name, given)

    def store(self, target: ast.expr, given: Any) -> None:
        if isinstance(target, ast.Name):
            self.bind(target.id, given)
        elif isinstance(target, ast.Tuple | ast.List):
            parts = _unpacked(target, given)
            # Every part is read before any is written, as in `a, b = b, a`.
            if not all(self._is_new(element) for element in target.elts):
                parts = [_copied(part) for part in parts]
            for element, part in zip(target.elts, parts, strict=True):
                self.store(element, part)
        elif isinstance(target, ast.Attribute):
            self._own_parameters(stored_into(target))
            assign(member(self.evaluate(target.value), target.attr), given)
        elif isinstance(target, ast.Subscript):
            self._own_parameters(stored_into(target))
            self._store_item(target, given)
        else:
            raise error("this cannot be assigned")

    def _is_new(self, target: ast.expr) -> bool:
        return isinstance(target, ast.Name) and self._variable(target.id) is None

    def _store_item(self, target: ast.Subscript, given: Any) -> None:
        owner, index = self.evaluate(target.value), self.evaluate(target.slice)
        if not isinstance(owner, Value):
            name = "".join(stored_into(target)) + (str(index) if isinstance(index, int) else "")
            owner[index] = settled(name, given)
        elif isinstance(index, slice):
            start, stop, _ = index.indices(len(owner))
            source = owner.type.element[stop - start](given)
            if tree.root(source.expression) is tree.root(owner.expression):
                source = Value(current().declare("", source.expression))
            copy_elements(owner, start, source, 0, stop - start)
        else:
            assign(owner[index], given)

    def alias(self, target: ast.expr, given: Any) -> None:
        """Bind the target of an unrolled loop, which is never a variable of its own."""
        if isinstance(target, ast.Tuple | ast.List):
            for element, part in zip(target.elts, _unpacked(target, given), strict=True):
                self.alias(element, part)
        elif isinstance(target, ast.Name):
            self.names[target.id] = settled(target.id, given)

    def _own_parameters(self, names: tuple[str, ...]) -> None:
        """A function stores into a copy of its parameter; a macro, into the caller's variable."""
        for name in () if self._is_macro else names:
            held = self.names.get(name)
            if isinstance(held, Value) and not is_writable(held.expression):
                self.declare(name, held)

    @contextmanager
    def carrying(self, node: ast.stmt) -> Iterator[list[str]]:
        """Around a run-time loop or branch. Yields the names it binds that are no variables yet."""
        self._own_parameters(stored_into(node))
        outer = set(self._carried)
        counters = set(_loop_counters(node))
        local = []
        for name in bound_names(node):
            if isinstance(self.names.get(name), Value) and name not in counters:
                if self._variable(name) is None:
                    self.declare(name, self.names[name])
                self._carried.add(name)
            else:
                local.append(name)
        yield local
        self._carried = outer

    def forget(self, names: list[str]) -> None:
        for name in names:
            self.names.pop(name, None)


def _loop_counters(node: ast.AST) -> Iterator[str]:
    for inner in ast.walk(node):
        if isinstance(inner, ast.For) and isinstance(inner.target, ast.Name):
            yield inner.target.id


def _needs_no_variable(value: Value) -> bool:
    """Whether a name that is bound only once can simply stand for the value."""
    expression = value.expression
    if isinstance(expression, tree.Table):
        return True
    anonymous = isinstance(expression, tree.Variable) and not expression.name
    return is_settled(value) and not is_aggregate(value.type) and not anonymous


def _copied(given: Any) -> Any:
    if isinstance(given, Value) and is_aggregate(given.type):
        owner = tree.root(given.expression)
        if not isinstance(owner, tree.Variable) or owner.name:
            return Value(current().declare("", given.expression))
    return settled("", given)


def _unpacked(target: ast.Tuple | ast.List, given: Any) -> list[Any]:
    parts = list(given)
    if len(parts) != len(target.elts):
        raise error(f"expected {len(target.elts)} values, found {len(parts)}")
    return parts
