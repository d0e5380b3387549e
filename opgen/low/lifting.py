"""Makes of a function one that works on several sets of operands at once, one in each lane.

Code that runs in constant time takes the same course on all of them, so its loops and branches stay
as they are. Some structs have a *wide* twin that holds all lanes, and some functions a replacement
that works on all. Whatever involves neither runs for one lane after another, on arrays.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

from opgen.errors import InputError
from opgen.low import tree, words
from opgen.low.emitter import current
from opgen.low.routines import Annotation, Routine, emit_return
from opgen.low.tree import Block, Expression, Function, Intrinsic, Statement, Variable
from opgen.low.types import Array, InPlace, Public, Struct, Type, part_types, size
from opgen.low.values import Value, coerce, operand


class Lifting:
    """A replacement takes lifted values. `spread` puts a constant of a wide struct in each lane."""

    def __init__(
        self,
        count: int,
        replacements: Mapping[Function, Callable[..., Any]],
        wide: Mapping[Type, Type] | None = None,
        spread: Callable[[Value], Value] | None = None,
    ) -> None:
        self.count, self.replacements = count, replacements
        self.wide, self.spread = wide or {}, spread
        self.is_wide = cache(self._is_wide)
        self.type = cache(self._type)
        self.concerns = cache(self._concerns)
        self.function = cache(self._function)

    def _is_wide(self, of: Type) -> bool:
        return of in self.wide or any(map(self.is_wide, set(part_types(of))))

    def _type(self, of: Type) -> Type:
        if not self.is_wide(of):
            return of[self.count]
        if isinstance(of, Array):
            return self.type(of.element)[of.length]
        assert isinstance(of, Struct)
        members = {name: self.type(member) for name, member in of.members.items()}
        return self.wide.get(of) or Struct(f"{of.name}X{self.count}", members)

    def _concerns(self, callee: Function | Intrinsic) -> bool:
        """Whether it cannot just be called for each lane."""
        if not isinstance(callee, Function):
            return False
        types = [*callee.results, *(parameter.type for parameter in callee.parameters)]
        if callee in self.replacements or any(map(self.is_wide, types)):
            return True
        return any(
            self.concerns(x.callee) for x in _inside(callee.body) if isinstance(x, tree.Call)
        )

    def _function(self, function: Function) -> Callable[..., Any]:
        """Its public parameters are the same for all lanes."""
        if function in self.replacements:
            return self.replacements[function]

        def annotation(parameter: Variable) -> Annotation:
            if parameter in function.public_parameters:
                return Public(parameter.type)
            return (
                InPlace(self.type(parameter.type))
                if parameter.reassigned
                else self.type(parameter.type)
            )

        return Routine(
            f"{function.name[:28]}_x{self.count}",
            {parameter.name: annotation(parameter) for parameter in function.parameters},
            lambda *arguments: _Body(self, function, arguments).block(function.body),
            list(map(self.type, function.results)),
            f"`{function.name}` in each of {self.count} lanes.",
            function.inlining,
        )


def _inside(block: Iterable[Statement]) -> list[Expression]:
    sides = (x for s in tree.statements(tuple(block)) for x in (*s.reads, *s.writes))
    return tree.subexpressions(*sides)


def _written(statement: Statement) -> set[Expression]:
    return {tree.root(place) for s in tree.statements((statement,)) for place in s.writes}


def _leaves(block: Block, is_in_loop: bool = False) -> bool:
    """Whether control may pass to any statement but the one after the block."""
    return any(
        isinstance(s, tree.Return | tree.Fail)
        or any(map(tree.may_fail, s.reads))
        or (isinstance(s, tree.Jump) and not is_in_loop)
        or any(_leaves(x, is_in_loop or not isinstance(s, tree.If)) for x in s.blocks)
        for s in block
    )


def _without_declarations(block: Block) -> Block:
    kept = (s for s in block if not isinstance(s, tree.Declare | tree.Comment))
    return tuple(replace(s, blocks=tuple(map(_without_declarations, s.blocks))) for s in kept)


class _Body:
    """Emits one lifted function. A variable *varies* if it may differ between the lanes."""

    def __init__(self, lifting: Lifting, function: Function, arguments: Sequence[Value]) -> None:
        self._lifting, self._name = lifting, function.name
        self._mentions = Counter([*function.parameters, *_inside(function.body)])
        pairs = zip(function.parameters, arguments, strict=True)
        self._lifted: dict[Expression, Expression] = {p: x.expression for p, x in pairs}
        self._varying: set[Expression] = {*set(function.parameters) - function.public_parameters}
        self._varying |= {
            x for x in self._mentions if isinstance(x, Variable) and lifting.is_wide(x.type)
        }
        known = None
        while known != len(self._varying):
            known = len(self._varying)
            for statement in tree.statements(function.body):
                if self._varies(*statement.reads, *statement.writes):
                    self._varying |= _written(statement)

    def _varies(self, *expressions: Expression) -> bool:
        return any(
            x in self._varying or self._is_lifted_call(x) for x in tree.subexpressions(*expressions)
        )

    def _is_lifted_call(self, expression: Expression) -> bool:
        return isinstance(expression, tree.Call) and self._lifting.concerns(expression.callee)

    def _is_narrow(self, expression: Expression) -> bool:
        """Whether it can be worked out in one lane."""
        if self._lifting.is_wide(expression.type) or self._is_lifted_call(expression):
            return False
        return self._has_twin(expression) or all(map(self._is_narrow, expression.operands))

    def _has_twin(self, place: Expression) -> bool:
        """Whether all lanes of this variable, member or item lie together."""
        if isinstance(place, tree.Member | tree.Index):
            owner = place.operands[0]
            if owner.type in self._lifting.wide:
                raise self._refusal("looks inside a field element")
            return self._lifting.is_wide(owner.type)
        return place in self._varying

    def _is_for_each_lane(self, statement: Statement) -> bool:
        inner = tree.statements((statement,))
        if _leaves((statement,)) or not all(
            self._is_narrow(x) for s in inner for x in (*s.reads, *s.writes)
        ):
            return False
        written = _written(statement)
        return written - self._varying <= self._confined([statement]) and bool(
            written & self._varying
        )

    def _confined(self, statements: Iterable[Statement]) -> set[Expression]:
        """The variables that nothing else mentions."""
        here = Counter(x for x in _inside(statements) if isinstance(x, Variable))
        return {x for x, count in here.items() if count == self._mentions[x]}

    def block(self, block: Block) -> None:
        for is_for_each, run in groupby(_without_declarations(block), self._is_for_each_lane):
            if is_for_each:
                statements = tuple(run)
                self._for_each_lane(statements, self._confined(statements))
            else:
                for statement in run:
                    current().location = statement.location
                    self._statement(statement)

    def _for_each_lane(self, statements: Block, confined: set[Expression]) -> None:
        lane = Variable(size, (), "lane")

        def in_lane(x: Expression) -> Expression:
            if x in confined:
                return x
            if self._has_twin(x) and not isinstance(tree.root(x), tree.Table):
                return tree.Index(x.type, (self._twin(x, in_lane), lane))
            return (
                tree.with_operands(x, [*map(in_lane, x.operands)])
                if x.operands
                else self._lifted.get(x, x)
            )

        def rewritten(block: Block) -> Block:
            return tuple(
                replace(
                    s,
                    reads=tuple(map(in_lane, s.reads)),
                    writes=tuple(map(in_lane, s.writes)),
                    blocks=tuple(map(rewritten, s.blocks)),
                )
                for s in block
            )

        bounds = (words.literal(size, 0), words.literal(size, self._lifting.count))
        current().emit(tree.For, bounds, (lane,), list(rewritten(statements)))

    def _twin(self, place: Expression, index: Callable[[Expression], Expression]) -> Expression:
        of = self._lifting.type(place.type)
        if isinstance(place, Variable):
            is_filled = place.reassigned or not self._lifting.is_wide(place.type)
            return self._lifted.setdefault(place, Variable(of, (), place.name, is_filled))
        owner, *position = place.operands
        return replace(place, type=of, operands=(self._twin(owner, index), *map(index, position)))

    def _statement(self, statement: Statement) -> None:
        reads, writes = statement.reads, statement.writes
        if isinstance(statement, tree.Return):
            emit_return([x for read in reads for x in self._values(read)])
        elif isinstance(statement, tree.Store) and self._varies(*reads):
            self._values(reads[0])
        elif isinstance(statement, tree.Assign) and self._varies(*reads, *writes):
            for place, value in zip(writes, self._values(reads[0]), strict=True):
                if self._has_twin(place):
                    current().emit(
                        tree.Assign, (value.expression,), (self._twin(place, self._common),)
                    )
                else:
                    self._for_each_lane(
                        (tree.Assign((self._named(value, place.type),), (place,)),), set()
                    )
        else:
            blocks = []
            for block in statement.blocks:
                with current().nested() as body:
                    self.block(block)
                blocks.append(tuple(body))
            reads, writes = (tuple(map(self._common, side)) for side in (reads, writes))
            current().block.append(
                replace(statement, reads=reads, writes=writes, blocks=tuple(blocks))
            )

    def _common(self, x: Expression) -> Expression:
        """What must be the same in all lanes."""
        if self._varies(x):
            raise self._refusal("takes a course that depends on its operands")
        return (
            tree.with_operands(x, [*map(self._common, x.operands)])
            if x.operands
            else self._lifted.get(x, x)
        )

    def _values(self, x: Expression) -> Sequence[Value]:
        """All lanes of an expression, or of each result of a call."""
        lifting = self._lifting
        if isinstance(x, tree.Call) and x.callee.fallible:
            raise self._refusal("may fail")
        if isinstance(x, tree.Call) and lifting.concerns(x.callee):
            assert isinstance(x.callee, Function)
            arguments = [
                Value(self._common(given))
                if p in x.callee.public_parameters
                else self._values(given)[0]
                for p, given in zip(x.callee.parameters, x.operands, strict=True)
            ]
            results = lifting.function(x.callee)(*arguments)
            return [results] if isinstance(results, Value) else results or ()
        if isinstance(tree.root(x), tree.Table) and lifting.is_wide(x.type):
            return [self._spread(Value(self._common(x)))]
        if self._has_twin(x) and not isinstance(tree.root(x), tree.Table):
            return [Value(self._twin(x, self._common))]
        if lifting.is_wide(x.type):
            if x.operands and x.type in lifting.wide:
                raise self._refusal("makes a field element of words")
            parts = [self._values(part)[0] for part in x.operands]
            return [Value(coerce(parts or 0, lifting.type(x.type)))]
        types = x.callee.results if isinstance(x, tree.Call) else [x.type]
        places = tuple(Variable(of, (), "") for of in types)
        self._varying.update(places)
        self._for_each_lane((tree.Assign((self._narrowed(x),), places),), set())
        return [Value(self._lifted[place]) for place in places]

    def _narrowed(self, x: Expression) -> Expression:
        """With the calls that work on all lanes made beforehand."""
        if self._is_narrow(x):
            return x
        if self._is_lifted_call(x):
            return self._named(self._values(x)[0], x.type)
        return tree.with_operands(x, [*map(self._narrowed, x.operands)])

    def _named(self, lanes: Value, of: Type) -> Variable:
        variable = Variable(of, (), "")
        self._varying.add(variable)
        self._lifted[variable] = operand(lanes)
        return variable

    def _spread(self, constant: Value) -> Value:
        lifting = self._lifting
        if constant.type in lifting.wide:
            assert lifting.spread
            return lifting.spread(constant)
        parts = (
            map(self._spread, constant)
            if lifting.is_wide(constant.type)
            else [constant] * lifting.count
        )
        return Value(coerce(list(parts), lifting.type(constant.type)))

    def _refusal(self, what: str) -> InputError:
        cause = f"`{self._name}` {what}, so it cannot run on several points at once"
        return InputError(
            cause, "choose another algorithm, or leave out `batch`", current().location
        )
