"""Loads `machine.low`: the registers' first values, and the way back to an affine point."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgen.algebra.solver import Values
from opgen.codegen.algorithms.algorithm import Built
from opgen.codegen.algorithms.atomic.choice import packed_plan
from opgen.codegen.algorithms.atomic.microcode import Microcode
from opgen.codegen.algorithms.atomic.roles import Roles, roles_of
from opgen.codegen.algorithms.recoding.integers import integers
from opgen.codegen.lowering.context import Context
from opgen.codegen.lowering.program import Lowering
from opgen.codegen.lowering.structs import FLAG
from opgen.codegen.selection.coordinates import affine_coordinates, is_affine
from opgen.codegen.selection.derived import derived_formulas
from opgen.errors import InputError
from opgen.ir.expression import Expression
from opgen.ir.plan import Plan
from opgen.ir.program import ProgramBuilder
from opgen.ir.roles import CONVERT
from opgen.low import Value, let

_MOST_REGISTERS = 256  # an index is a byte


def build(context: Context, argument: str | None) -> Built:
    plan, constants = packed_plan(context.selector, argument)
    roles = roles_of(plan)
    code = Microcode(plan, roles)
    if code.size > _MOST_REGISTERS:
        raise InputError(f"the tables need over {_MOST_REGISTERS} registers", "use fewer")
    module = context.load(
        Path(__file__).with_suffix(".low"),
        prefix="atomic_",
        Z=integers(context.curve.order.bit_length() + 8),
        PATTERNS=plan.patterns,
        roles=roles,
        code=code,
        points=StoredPoints(context, plan, constants),
    )
    return Built(module.multiply_vartime, _summary(plan, roles))


def _summary(plan: Plan, roles: Roles) -> str:
    digits = "a (2,3) chain" if roles.tripling else "the NAF"
    direction = "left to right" if roles.is_left_to_right else "right to left"
    blocks = ", ".join(f"{name} {count}" for name, count in plan.block_counts.items())
    return (
        f"{digits} from {direction} in atomic blocks {' then '.join(plan.patterns)} "
        f"(plan {plan.name}; blocks: {blocks}). The types of the field operations follow that "
        "pattern for every scalar. The code leaves it only at infinity, or at P = +-Q, which its "
        "loop never meets because the scalar is brought below n/2. The number of blocks, the "
        "recoding, register addresses, shared operands and faults in dummies are not hidden"
    )


class StoredPoints:
    def __init__(self, context: Context, plan: Plan, constants: Values) -> None:
        self._context, self._stored, self._constants = context, plan.representation, constants

    def variables(self, point: str) -> tuple[str, ...]:
        return self._stored.variables(point)

    def from_affine(self, point: str, affine: Value) -> dict[str, Value]:
        """The variables of `point`, proved to meet what the plan assumes of them."""
        selector, space = self._context.selector, self._stored.coordinates(point)
        if is_affine(space):
            return dict(zip(self.variables(point), affine, strict=False))
        formula = next(derived_formulas(CONVERT, [affine_coordinates(space.model)], space), None)
        if formula is None:
            cause = f"no conversion from affine to `{space.name}` coordinates follows from them"
            raise InputError(cause, "state each relation so that it gives one variable")
        own = dict(zip(self.variables(point), formula.program.outputs, strict=True))
        assumed = (c for c in self._stored.conditions if own.keys() & c.names)
        guarantees = tuple(c.renamed(lambda name: own.get(name, name)) for c in assumed)
        chosen = selector.exactly(
            f"atomic: {point} from affine", replace(formula, guarantees=guarantees)
        )
        converted = let(point, self._context.functions.inline(chosen, affine))
        return dict(zip(own, converted, strict=False))

    def to_affine(self, point: str, variables: Sequence[Value]) -> Any:
        context, space = self._context, self._stored.coordinates(point)
        struct = context.structs.of(space)
        value = struct(*variables, 0) if FLAG in struct.members else struct(*variables)
        if is_affine(space):
            return value
        return context.functions.apply("convert", value, to=context.structs.Affine)

    def values(self, wanted: Sequence[Expression], given: Mapping[str, Value]) -> Sequence[Value]:
        builder = ProgramBuilder(list(given), list(self._constants))
        names = [f"start_value_{index}" for index in range(len(wanted))]
        for name, expression in zip(names, wanted, strict=True):
            builder.assign(name, expression)
        return Lowering(self._context.F, builder.finish(names), self._constants).run(given, names)
