"""Checks that no secret decides a branch or an address outside a `_vartime` function.

A variable is secret if any assignment gives it a value that is computed from a secret.
"""

from collections.abc import Iterator

from opgen.errors import InputError
from opgen.low import tree
from opgen.low.tree import Call, Expression, Function, Statement, Variable
from opgen.low.types import size

_REMEDY = "use a mask, declassify the value, or end the function's name in `_vartime`"


def check_secrecy(function: Function) -> None:
    if function.variable_time:
        return
    body = list(tree.statements(function.body))
    secrets = _secret_variables(function, body)
    for statement in body:
        for use, expression in _public_uses(function, statement):
            if not secrets.isdisjoint(_sources(expression)):
                raise InputError(
                    f"in `{function.name}`, a secret {use}", _REMEDY, statement.location
                )


def _sources(*expressions: Expression) -> list[Expression]:
    """The subexpressions whose secrecy passes to these."""
    found = list(expressions)
    for expression in found:
        if not (isinstance(expression, Call) and expression.callee.public_result):
            found += expression.operands
    return found


def _secret_variables(function: Function, body: list[Statement]) -> set[Expression]:
    flows: dict[Expression, list[Expression]] = {}
    for statement in body:
        written = [tree.root(place) for place in statement.writes]
        for source in _sources(*statement.reads) if written else ():
            if isinstance(source, Variable):
                flows.setdefault(source, []).extend(written)
    pending: list[Expression] = [
        p for p in function.parameters if p not in function.public_parameters
    ]
    secrets = set()
    while pending:
        secrets.add(variable := pending.pop())
        pending += flows.pop(variable, ())
    return secrets


def _public_uses(function: Function, statement: Statement) -> Iterator[tuple[str, Expression]]:
    if isinstance(statement, tree.If | tree.For):
        yield from (("decides a branch", read) for read in statement.reads)
    if isinstance(statement, tree.Return) and function.public_result:
        yield from (("is returned as public", read) for read in statement.reads)
    for expression in tree.subexpressions(*statement.reads, *statement.writes):
        if isinstance(expression, tree.Index):
            yield "is an index", expression.operands[1]
        elif isinstance(expression, tree.Operation) and expression.symbol in ("&&", "||"):
            yield "decides a branch", expression.operands[0]
        elif isinstance(expression, tree.Operation) and expression.symbol in ("/", "%"):
            yield "is in a division", expression
        elif isinstance(expression, Call):
            yield from _public_arguments(expression)


def _public_arguments(call: Call) -> Iterator[tuple[str, Expression]]:
    callee = call.callee
    for parameter, argument in zip(callee.parameters, call.operands, strict=True):
        if isinstance(callee, Function):
            public = callee.variable_time or parameter in callee.public_parameters
        else:
            public = parameter.type is size and not callee.public_result
        if public:
            yield f"is passed as `{parameter.name}` of `{callee.name}`", argument
