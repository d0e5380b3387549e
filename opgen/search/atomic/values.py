"""Gathers the values that a formula's table may hold, each known by its value at a random point.

Two values that agree there are taken to be the same. That is enough for a search, since the
checker proves whatever is found.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from opgen.algebra.field import Element
from opgen.algebra.instances import Instance
from opgen.errors import InputError
from opgen.ir.elementary import elementary
from opgen.ir.expression import Apply, Expression, names_in
from opgen.ir.operations import Op, apply
from opgen.ir.program import is_anonymous
from opgen.search.atomic.formula_sets import Implementation

LARGEST_CHAIN = 64  # a larger integer factor is a stored value, and takes an M slot

_SLOT_OPS = (Op.MUL, Op.SQUARE, Op.CUBE, Op.INVERSE, Op.ADD, Op.SUB, Op.NEG)


def negated(expression: Expression) -> Expression:
    match expression:
        case int():
            return -expression
        case Apply(Op.NEG, (operand,)):
            return operand
        case Apply(Op.SUB, (left, right)):
            return Apply(Op.SUB, (right, left))
    return Apply(Op.NEG, (expression,))


@dataclass(frozen=True)
class _Origin:
    """A sum or a product of two values."""

    op: Op
    left: Element
    right: Element


class Pool:
    """`computed` lists values up to sign, each after those that it is made from."""

    def __init__(
        self, implementation: Implementation, instance: Instance, moving: Collection[str]
    ) -> None:
        formula, field = implementation.formula, instance.sampler.field
        self._field = field
        self._integers = {field.integer(n): n for n in range(LARGEST_CHAIN, 0, -1)}
        self._origins: dict[Element, _Origin] = {}
        self.meanings: dict[Element, Expression] = {}
        self.stored: dict[Element, Expression] = {}
        self.inputs: dict[Element, str] = {}
        self.computed: list[Element] = []
        names = implementation.names
        values = instance.values | self._stand_ins(instance)
        for name, value in values.items():
            self.meanings.setdefault(value, name)
            if names.get(name) in moving:
                self.inputs[value] = names[name]
            else:
                self._store(value, names.get(name, name))
        for step in elementary(formula.program, formula.characteristic).steps:
            x = [self._literal(o) if isinstance(o, int) else values[o] for o in step.operands]
            if step.op not in (*_SLOT_OPS, Op.COPY) and not all(v in self.stored for v in x):
                cause = f"`{formula.name}` uses `{step.op.value}`, for which there is no slot type"
                remedy = "use sums, products, squares, cubes and inverses only"
                raise InputError(cause, remedy, formula.location)
            values[step.target] = value = self._compute(step.op, x)
            if not is_anonymous(step.target) and value not in self.inputs:
                self.meanings[value] = step.target
                self.meanings[-value] = step.target if value == -value else negated(step.target)
        self.outputs = [values[name] for name in formula.program.outputs]

    def meaning(self, value: Element) -> Expression:
        return self.meanings[value] if value in self.meanings else negated(self.meanings[-value])

    def is_small_integer(self, value: Element) -> bool:
        return value in self._integers or -value in self._integers

    def _stand_ins(self, instance: Instance) -> dict[str, Element]:
        """Random values for constants such as a sign, which are small integers only by chance."""
        constants, rng = instance.sampler.formula.constants, Random(1)
        given = {x.left for x in constants.assumptions if not any(names_in(x.right))}
        return {
            name: self._field.random(rng)
            for name, value in instance.values.items()
            if name in constants.names and name not in given
            if value == 0 or self.is_small_integer(value)
        }

    def _is_known(self, value: Element) -> bool:
        return value in self.meanings or -value in self.meanings

    def _literal(self, number: int) -> Element:
        value = self._field.integer(number)
        self._store(value, number)
        return value

    def _store(self, value: Element, source: Expression) -> None:
        for signed, expression in ((value, source), (-value, negated(source))):
            self.stored.setdefault(signed, expression)
        self.meanings.setdefault(value, source)

    def _compute(self, op: Op, x: list[Element]) -> Element:
        value = apply(self._field, op, x)
        if self._is_known(value):
            return value
        meaning = Apply(op, tuple(map(self.meaning, x)))
        if all(operand in self.stored for operand in x):
            self.meanings[value] = meaning
            self._store(value, Apply(op, tuple(self.stored[operand] for operand in x)))
            return value
        if op is Op.MUL:
            for factor, other in (x, x[::-1]):
                if multiple := self._integers.get(factor) or self._integers.get(-factor):
                    self._add_multiple(multiple, other)
                    return value
        self.meanings[value] = meaning
        self.computed.append(value)
        if op in (Op.ADD, Op.SUB):
            self._origins[value] = _Origin(Op.ADD, x[0], value - x[0])
        elif op in (Op.MUL, Op.SQUARE):
            self._origins[value] = _Origin(Op.MUL, x[0], x[-1])
        return value

    def _add_multiple(self, multiple: int, value: Element) -> None:
        if multiple > 1:
            part = multiple - 1 if multiple % 2 else multiple // 2
            self._add_multiple(part, value)
            if not self._is_known(multiple * value):
                self._compute(Op.ADD, [part * value, (multiple - part) * value])
                self.meanings[multiple * value] = Apply(Op.MUL, (multiple, self.meaning(value)))

    def regroup(self) -> None:
        """Adds what other groupings need: x + z for (x + y) + z, xz for (xy)z, 2x for 2(xy)."""
        origins = dict(self._origins)
        uses = Counter(x for o in origins.values() for x in {o.left, o.right, -o.left, -o.right})
        uses.update(x for output in self.outputs for x in (output, -output))
        for value, origin in list(origins.items()):
            left = -origin.left
            right = -origin.right if origin.op is Op.ADD else origin.right
            origins.setdefault(-value, _Origin(origin.op, left, right))
        written, self.computed = self.computed, []
        for value in written:
            if outer := origins.get(value):
                is_square = outer.op is Op.MUL and outer.left == outer.right
                for first, other in ((outer.left, outer.right), (outer.right, outer.left)):
                    if uses[first] == 1 and first in origins and not is_square:
                        self._regroup_step(outer.op, origins[first], first, other)
            self.computed.append(value)

    def _regroup_step(self, op: Op, inner: _Origin, first: Element, other: Element) -> None:
        if op is Op.ADD and first == other:
            if inner.op is Op.MUL:
                self._add_multiple(2, inner.left)
                self._add_multiple(2, inner.right)
        elif op is Op.ADD and inner.op is Op.ADD:
            self._compute(Op.ADD, [inner.left, other])
            self._compute(Op.ADD, [inner.right, other])
        elif op is Op.MUL and inner.op is Op.MUL:
            # More products slow the solver down. These few can be computed ahead.
            for factor in (inner.left, inner.right):
                if other in self.stored and factor in self.inputs:
                    self._compute(Op.MUL, [factor, other])
        elif op is Op.MUL and inner.left == inner.right:
            self._compute(Op.MUL, [inner.left, other])
            self._add_multiple(2, other)
