"""Evaluates the expressions of a `.low` file, as Python but for `and`, `or`, `not` and `if`."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from types import CodeType
from typing import Any

from opgen.low import tree, words
from opgen.low.emitter import current, error
from opgen.low.types import boolean
from opgen.low.values import Value, coerce

Thunk = Callable[[], Any]
_INDENT_OF_CONTINUED_LINE = re.compile(r"(?<=\S) {5,}")  # what is left of a final backslash


def truth(given: Any) -> tree.Expression | bool:
    """A run-time condition, or the answer if it is known."""
    if not isinstance(given, Value):
        return bool(given)
    condition = words.cast(boolean, given.expression)
    return bool(condition.value) if isinstance(condition, tree.Literal) else condition


def _not(given: Any) -> Any:
    condition = truth(given)
    return not condition if isinstance(condition, bool) else Value(words.negation(condition))


def _junction(symbol: str, left: Any, right: Thunk) -> Any:
    first = truth(left)
    neutral = symbol == "&&"  # the value of one side that leaves the answer to the other
    if isinstance(first, bool):
        return right() if first == neutral else left
    emitter = current()
    with emitter.nested() as block:
        answer = truth(right())
        second = words.literal(boolean, answer) if isinstance(answer, bool) else answer
        if not block and isinstance(answer, bool):
            return Value(first) if answer == neutral else answer
        if not block and all(map(_cannot_trap, tree.subexpressions(second))):
            return Value(tree.Operation(boolean, (first, second), symbol))
        holds = tree.Variable(boolean, (), "holds", reassigned=True)
        emitter.emit(tree.Assign, (second,), (holds,))
    emitter.emit(tree.Assign, (first,), (holds,))
    emitter.emit(tree.If, (holds if symbol == "&&" else words.negation(holds),), (), block, [])
    return Value(holds)


def _cannot_trap(expression: tree.Expression) -> bool:
    if isinstance(expression, tree.Operation):
        return expression.symbol not in ("-", "/", "%", "<<", ">>")
    return not isinstance(expression, tree.Index | tree.Call)


def _choice(test: Any, then: Thunk, otherwise: Thunk) -> Any:
    condition = truth(test)
    if isinstance(condition, bool):
        return then() if condition else otherwise()
    emitter = current()
    arms = []
    for arm in (then, otherwise):
        with emitter.nested() as block:
            arms.append((arm(), block))
    types = [given.type for given, _ in arms if isinstance(given, Value)]
    if not types:
        raise error("neither choice has a type", "give one a type, as in `i32(1)`")
    chosen = tree.Variable(types[0], (), "chosen", reassigned=True)
    for given, block in arms:
        block.append(tree.Assign((coerce(given, chosen.type),), (chosen,)))
    emitter.emit(tree.If, (condition,), (), *(block for _, block in arms))
    return Value(chosen)


CONNECTIVES = {"__not": _not, "__junction": _junction, "__choice": _choice}


class _Connectives(ast.NodeTransformer):
    """Python cannot overload these, so they become calls."""

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        return _call("__not", node.operand) if isinstance(node.op, ast.Not) else node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        symbol = ast.Constant("&&" if isinstance(node.op, ast.And) else "||")
        result = node.values[0]
        for value in node.values[1:]:
            result = _call("__junction", symbol, result, _thunk(value))
        return result

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        return _call("__choice", node.test, _thunk(node.body), _thunk(node.orelse))


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _thunk(body: ast.expr) -> ast.expr:
    return ast.Lambda(ast.arguments([], [], None, [], [], None, []), body)


def filled_in(text: str, names: dict[str, Any]) -> str:
    """A docstring or a comment, with the values that it names in braces."""
    text = _INDENT_OF_CONTINUED_LINE.sub(" ", text)
    return str(eval(as_f_string(text), names)) if "{" in text else text


def as_f_string(text: str) -> str:
    return "f" + repr(text)


def without_docstring(node: ast.Module | ast.FunctionDef) -> list[ast.stmt]:
    return node.body if ast.get_docstring(node) is None else node.body[1:]


def parse(text: str, path: str) -> ast.Module:
    module: ast.Module = _Connectives().visit(ast.parse(text, path))
    return ast.fix_missing_locations(module)


@cache
def compiled(node: ast.expr) -> CodeType:
    return compile(ast.Expression(node), "<low>", "eval")


@cache
def bound_names(node: ast.AST) -> Counter[str]:
    """How often each name is bound by the statements in the node."""
    targets = _targets(node)
    return Counter(target.id for target in targets if isinstance(target, ast.Name))


@cache
def stored_into(node: ast.AST) -> tuple[str, ...]:
    """The names of which an element or a member is assigned in the node."""
    names = []
    for target in _targets(node):
        owner = target
        while isinstance(owner, ast.Subscript | ast.Attribute):
            owner = owner.value
        if owner is not target and isinstance(owner, ast.Name):
            names.append(owner.id)
    return tuple(names)


def _targets(node: ast.AST) -> Iterable[ast.AST]:
    if isinstance(getattr(node, "ctx", None), ast.Store):
        yield node
    if not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _targets(child)
