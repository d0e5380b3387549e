"""What printing a function's body has in common between the languages."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from opgen.backends.layout import INDENT, WIDTH
from opgen.backends.names import Names, member_names
from opgen.low import Struct, size, tree
from opgen.low.linker import Definition
from opgen.low.primitives import stand_in
from opgen.low.tree import Block, Expression, Function, Operation, Statement, Variable
from opgen.low.types import is_aggregate
from opgen.low.words import negation

members_of = cache(member_names)
_SUMS, _PRODUCTS, _JUNCTIONS = ("+", "-"), ("*", "/", "%"), ("&&", "||")


def binds_tighter(inner: Expression, outer: Operation, on_left: bool) -> bool:
    """Whether every reader knows that this operand needs no parentheses."""
    if not isinstance(inner, Operation) or len(inner.operands) == 1:
        return True
    if len(outer.operands) == 1:
        return False
    if inner.symbol == outer.symbol and on_left and inner.symbol in ("^", "&", "|", "&&", "||"):
        return True
    if outer.symbol in _JUNCTIONS:
        return inner.symbol in tree.COMPARISONS
    if inner.type is not size or inner.symbol not in _SUMS + _PRODUCTS:
        return False
    if outer.symbol in _SUMS:
        return on_left or inner.symbol in _PRODUCTS
    return outer.symbol in tree.COMPARISONS


def _with_stand_ins(statement: Statement) -> Statement:
    def rewritten(expression: Expression) -> Expression:
        if not any(map(stand_in, tree.subexpressions(expression))):
            return expression
        expression = stand_in(expression) or expression
        return tree.with_operands(expression, [*map(rewritten, expression.operands)])

    reads, writes = (tuple(map(rewritten, each)) for each in (statement.reads, statement.writes))
    blocks = tuple(tuple(map(_with_stand_ins, block)) for block in statement.blocks)
    is_same = (reads, writes, blocks) == (statement.reads, statement.writes, statement.blocks)
    return statement if is_same else replace(statement, reads=reads, writes=writes, blocks=blocks)


class BodyPrinter(ABC):
    widest_expression = WIDTH
    parenthesised_conditions = False

    def __init__(self, function: Function, names: Mapping[Definition, str], depth: int) -> None:
        self.function = function
        self.body = tuple(map(_with_stand_ins, function.body))
        self.globals = names
        self.depth = depth
        self.lines: list[str] = []
        self.scope = Names(names.values())
        self.locals: dict[Expression, str] = {}
        self.undeclared: dict[Expression, bool] = {}  # to whether the variable is mutable
        body = list(tree.statements(function.body))
        self.read = {v for s in body for v in tree.variables(*s.reads)}
        self.read |= {v for s in body for w in s.writes for v in tree.variables(*w.operands)}
        self.read.update(function.parameters[: function.stores])

    @abstractmethod
    def render(self, expression: Expression) -> str: ...

    @abstractmethod
    def assign(self, targets: tuple[Expression, ...], value: Expression) -> None: ...

    @abstractmethod
    def loop_header(self, loop: tree.For, bounds: tuple[Expression, ...]) -> str: ...

    @abstractmethod
    def endless_header(self) -> str: ...

    @abstractmethod
    def simple_statement(self, statement: Statement) -> None:
        """A return, a failure or a comment."""

    def line(self, text: str) -> None:
        self.lines.append(INDENT * self.depth + text if text else "")

    @property
    def room(self) -> int:
        return WIDTH - len(INDENT) * self.depth

    @contextmanager
    def inside(self) -> Iterator[None]:
        outer, self.scope = self.scope, self.scope.nested()
        self.depth += 1
        yield
        self.depth -= 1
        self.scope = outer

    def introduce(self, variable: Variable) -> str:
        self.locals[variable] = self.scope.claim(variable.name)
        return self.locals[variable]

    def member(self, expression: tree.Member) -> str:
        struct = expression.operands[0].type
        assert isinstance(struct, Struct)
        return members_of(struct)[expression.name]

    def hoist(self, value: Expression, name: str = "") -> Variable:
        temporary = Variable(value.type, (), name)
        self.introduce(temporary)
        self.undeclared[temporary] = False
        self.read.add(temporary)
        self.assign((temporary,), value)
        return temporary

    def fits(self, expression: Expression, taken: int) -> bool:
        return len(self.render(expression)) <= min(self.widest_expression, self.room - taken)

    def shorten(self, expression: Expression, taken: int) -> Expression:
        """Moves operands into temporaries until the rest fits beside `taken` columns."""
        if not expression.operands or self.fits(expression, taken):
            return expression
        operands = [self.shorten(x, max(taken, 16)) for x in expression.operands]
        while not self.fits(expression := tree.with_operands(expression, operands), taken):
            movable = [i for i, x in enumerate(operands) if x.operands]
            movable.sort(key=lambda i: -len(self.render(operands[i])))
            simpler = ((i, self._simpler(operands[i])) for i in movable)
            change = next(((i, x) for i, x in simpler if x is not operands[i]), None)
            if change is None:
                break
            operands[change[0]] = change[1]
        return expression

    def _simpler(self, operand: Expression) -> Expression:
        if not is_aggregate(operand.type):
            return self.hoist(operand)
        if isinstance(operand, tree.Index) and operand.operands[1].operands:
            return tree.with_operands(
                operand, (operand.operands[0], self.hoist(operand.operands[1]))
            )
        return operand

    def block(self, block: Block) -> None:
        for statement in block:
            match statement:
                case tree.Declare():
                    self.introduce(statement.variable)
                    self.undeclared[statement.variable] = statement.mutable
                case tree.Assign():
                    self.assign(statement.writes, statement.reads[0])
                case tree.Store():
                    self.assign((), statement.reads[0])
                case tree.If():
                    self._branch(statement, "")
                case tree.For():
                    self._counted_loop(statement)
                case tree.Loop():
                    self._loop(statement.blocks[0])
                case tree.Jump():
                    self.line(f"{statement.keyword};")
                case _:
                    self.simple_statement(statement)

    def _test(self, keyword: str, condition: Expression) -> str:
        text = self.render(condition)
        return f"{keyword} ({text}) {{" if self.parenthesised_conditions else f"{keyword} {text} {{"

    def _branch(self, statement: Statement, opening: str) -> None:
        condition, (then, otherwise) = statement.reads[0], statement.blocks
        if not then:
            condition, then, otherwise = negation(condition), otherwise, then
        self.line(opening + self._test("if", condition if opening else self.shorten(condition, 8)))
        with self.inside():
            self.block(then)
        chained = len(otherwise) == 1 and isinstance(otherwise[0], tree.If)
        if chained and self.fits(otherwise[0].reads[0], 18):
            return self._branch(otherwise[0], "} else ")
        if otherwise:
            self.line("} else {")
            with self.inside():
                self.block(otherwise)
        return self.line("}")

    def _counted_loop(self, loop: tree.For) -> None:
        counter = loop.writes[0]
        assert isinstance(counter, Variable)
        bounds = tuple(self.hoist(x) if x.operands else x for x in loop.reads)
        header = len(self.lines)
        self.line("")
        with self.inside():
            self.introduce(counter)
            self.block(loop.blocks[0])
        self.lines[header] = INDENT * self.depth + self.loop_header(loop, bounds)
        self.line("}")

    def _loop(self, body: Block) -> None:
        match body:
            case (tree.If((stop,), _, ((tree.Jump(keyword="break"),), ())), *rest) if (
                rest and self.fits(negation(stop), 12)
            ):
                self.line(self._test("while", negation(stop)))
                body = tuple(rest)
            case _:
                self.line(self.endless_header())
        with self.inside():
            self.block(body)
        self.line("}")
