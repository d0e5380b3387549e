"""Turns a formula's program into calls of a field's kernels."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from opgen.algebra.field import Element
from opgen.codegen.lowering.lanes import (
    fits_lanes,
    in_vectors,
    scalar_time,
    schedule_lanes,
)
from opgen.codegen.lowering.lanes.loop import Loop
from opgen.codegen.lowering.lanes.products import grouped, together
from opgen.codegen.lowering.overlap import overlapped
from opgen.codegen.lowering.registers import in_fewest_variables
from opgen.errors import InputError
from opgen.ir.cost import LARGEST_SMALL_MULTIPLE
from opgen.ir.elementary import elementary
from opgen.ir.operations import Op, apply
from opgen.ir.program import Operand, Program, Step, is_anonymous
from opgen.kernels.interface import Kernels
from opgen.low import Value, let
from opgen.low.emitter import current

_KERNELS = {
    Op.ADD: "add",
    Op.SUB: "sub",
    Op.NEG: "neg",
    Op.MUL: "mul",
    Op.SQUARE: "square",
    Op.CUBE: "cube",
    Op.INVERSE: "inverse",
    Op.SQRT: "sqrt",
    Op.CBRT: "cbrt",
    Op.TRACE: "trace",
    Op.HALF_TRACE: "half_trace",
    Op.THIRD_TRACE: "third_trace",
}
_SMALL_FIELD_BITS = 32
_TRIES_FOR_A_LOOP = 8
_WORTHWHILE_PERCENT = 90  # of the time without lanes


class Lowering:
    """One program on one field. Arithmetic among constants is done here, once."""

    def __init__(self, F: Kernels, program: Program, constants: Mapping[str, Element]) -> None:
        self.F = F
        self.program = elementary(program, F.field.p if F.field.p <= 3 else 0)
        self.constants = dict(constants)
        fixed = self.program.constant_names()
        for step in self.program.steps:
            if step.target in fixed:
                operands = [self.constants[x] if isinstance(x, str) else x for x in step.operands]
                self.constants[step.target] = apply(F.field, step.op, operands)
        self.steps = [step for step in self.program.steps if step.target not in fixed]
        self._traces = {step.target for step in self.steps if step.op is Op.TRACE}

    @property
    def inversions(self) -> list[Step]:
        return [step for step in self.steps if step.op is Op.INVERSE]

    def _needed(self, given: Container[str], wanted: Iterable[str]) -> tuple[Step, ...]:
        needed, steps = set(wanted), []
        for step in reversed(self.steps):
            if step.target in needed and step.target not in given:
                needed.update(step.reads)
                steps.append(step)
        return tuple(reversed(steps))

    def run(self, given: Mapping[str, Value], wanted: Sequence[str]) -> list[Value]:
        """Emit what `wanted` needs. `given` holds the inputs, and may hold later values too."""
        steps = self._needed(given, wanted)
        values = self._in_lanes(steps, given, wanted) or self._one_by_one(steps, given, wanted)
        return [self._value(name, values) for name in wanted]

    def loop_in_lanes(self, state: Mapping[str, str], partners: Mapping[str, str]) -> Loop:
        """The program as a loop whose state stays in lanes. It needs `suits_lanes`.

        `state` maps each input that changes to the output that replaces it.
        """
        assert self.F.lanes
        given, wanted = (in_vectors(list(x), self.F.lanes.count) for x in (state, state.values()))
        steps = self._needed((), state.values())
        schedule = schedule_lanes(steps, given, wanted, tries=_TRIES_FOR_A_LOOP)
        return Loop(self.F, schedule, list(state), partners, self._value)

    @property
    def suits_lanes(self) -> bool:
        return bool(self.F.lanes) and fits_lanes(self.steps)

    def _in_lanes(
        self, steps: tuple[Step, ...], given: Mapping[str, Value], wanted: Sequence[str]
    ) -> dict[str, Value] | None:
        """Several operations at a time, if that saves more than packing and unpacking cost."""
        lanes = self.F.lanes
        if lanes and lanes.PERCENT > 100:
            return self._products_in_lanes(steps, given)
        if not (lanes and fits_lanes(steps)):
            return None
        outputs = in_vectors([step.target for step in steps if step.target in wanted], lanes.count)
        schedule = schedule_lanes(steps, (), outputs, tries=1)
        if 100 * schedule.issue_time > _WORTHWHILE_PERCENT * scalar_time(steps):
            return None
        values = dict(given)
        vectors = schedule.emit(lanes, lambda x: self._value(x, given))
        for names, result in zip(outputs, schedule.outputs, strict=True):
            for name, element in zip(names, lanes.unpack(vectors[result]), strict=True):
                if isinstance(name, str):
                    values[name] = let(name, element)
        return values

    def _products_in_lanes(
        self, steps: Sequence[Step], given: Mapping[str, Value]
    ) -> dict[str, Value] | None:
        assert self.F.lanes
        groups = grouped(steps, self.F.lanes, self._is_full_product)
        if len(groups) == len(steps):
            return None
        values = dict(given)
        for group in groups:
            if len(group) > 1:
                results = together(self.F.lanes, group, lambda x: self._value(x, values))
            else:
                results = (self._emit(group[0], values),)
            for name, value in zip((step.target for step in group), results, strict=True):
                values[name] = value if is_anonymous(name) else let(name, value)
        return values

    def _one_by_one(
        self, steps: Sequence[Step], given: Mapping[str, Value], wanted: Sequence[str]
    ) -> dict[str, Value]:
        if self.F.is_small:
            return in_fewest_variables(steps, given, wanted, self._emit)
        summed, unreduced = self._unreduced_sums(steps, wanted)
        products = [step.target for step in steps if self._is_full_product(step)]
        loose: set[str] = set()
        if len(products) in self.F.INLINED_PRODUCTS:
            if self.F.LOOSE_FORM:
                loose = {*products, *_read_only_by(products, steps, wanted)}
                steps = overlapped(steps, products)
            else:
                unreduced.update(products)
        values = dict(given)
        for step in steps:
            if step.target in unreduced or step.target in summed:
                value = self._unreduced(step, values)
                if step.target not in summed:
                    assert self.F.reduce
                    value = self.F.reduce(value)
            elif step.target in loose:
                kernel = getattr(self.F, f"{_KERNELS[step.op]}_loose")
                value = kernel(*(self._value(operand, values) for operand in step.operands))
            else:
                value = self._emit(step, values)
            values[step.target] = value if is_anonymous(step.target) else let(step.target, value)
        return values

    def _unreduced_sums(
        self, steps: Sequence[Step], wanted: Sequence[str]
    ) -> tuple[set[str], set[str]]:
        """The products and sums that are only summed further, and the sums that then end."""
        uses = Counter([*wanted, *(name for step in steps for name in step.reads)])
        terms: dict[Operand, int] = {}
        summed: set[str] = set()
        sums: set[str] = set()
        for step in steps if self.F.Unreduced else ():
            if self._is_full_product(step):
                terms[step.target] = 1
            elif step.op in (Op.ADD, Op.SUB):
                counts = [terms.get(x, 0) if uses[str(x)] == 1 else 0 for x in step.operands]
                if all(counts) and sum(counts) <= self.F.UNREDUCED_TERMS:
                    terms[step.target] = sum(counts)
                    summed.update(step.reads)
                    sums.add(step.target)
        return summed, sums - summed

    def _is_full_product(self, step: Step) -> bool:
        return step.op in (Op.MUL, Op.SQUARE) and all(map(self._is_full_size, step.operands))

    def _is_full_size(self, operand: Operand) -> bool:
        """Not a constant that a kernel may multiply by more cheaply."""
        constant = self._constant(operand)
        if constant is None:
            return True
        field_bits = constant.field.size.bit_length()
        if not constant or field_bits <= _SMALL_FIELD_BITS:
            return False
        # A short constant's negative, or its half, is as cheap. In characteristic 2, twice is 0.
        bits = min(int(x).bit_length() for x in (constant, -constant, constant * 2) if x)
        return 4 * bits > 3 * field_bits

    def _unreduced(self, step: Step, values: Mapping[str, Value]) -> Any:
        x = [self._value(operand, values) for operand in step.operands]
        if step.op in (Op.ADD, Op.SUB):
            return x[0] + x[1] if step.op is Op.ADD else x[0] - x[1]
        assert self.F.mul_unreduced and self.F.square_unreduced
        return self.F.mul_unreduced(*x) if step.op is Op.MUL else self.F.square_unreduced(*x)

    def _emit(self, step: Step, values: Mapping[str, Value]) -> Any:
        F, (first, *others) = self.F, step.operands
        if step.op is Op.MUL:
            for factor, other in (step.operands, step.operands[::-1]):
                if (constant := self._constant(factor)) is not None:
                    return self._scaled(values[str(other)], factor, constant)
        if step.op is Op.FROBENIUS:
            return F.frobenius(self._value(first, values), int(others[0]))
        x = [self._value(operand, values) for operand in step.operands]
        if step.op is Op.COPY:
            return x[0]
        if step.op is Op.SELECT and F.as_bit and first in self._traces:
            return F.select(F.as_bit(x[0]), x[2], x[1])
        if step.op is Op.HALF_TRACE and F.half_trace_vartime and current().variable_time:
            return F.half_trace_vartime(*x)
        if step.op is Op.SELECT:
            return F.select(F.is_zero(x[0]), x[1], x[2])
        if (kernel := getattr(F, _KERNELS[step.op], None)) is None:
            cause = f"a formula takes `{step.op.value}`, for which there is no code in {F.field}"
            raise InputError(cause, "write that step with powers")
        return kernel(*x)

    def _scaled(self, value: Value, name: Operand, constant: Element) -> Any:
        p = constant.field.p
        if int(constant) < p:
            multiple = min(int(constant), int(constant) - p, key=abs)
            if multiple == 0:
                return self.F.ZERO
            if multiple == 1:
                return value
            if abs(multiple) <= LARGEST_SMALL_MULTIPLE:
                return multiple * value
        return self.F.times_constant(value, _label(name), int(constant))

    def _constant(self, operand: Operand) -> Element | None:
        if isinstance(operand, int):
            literal: Element = self.F.field.integer(operand)
            return literal
        return self.constants.get(operand)

    def _value(self, operand: Operand, values: Mapping[str, Value]) -> Any:
        constant = self._constant(operand)
        if constant is None:
            return values[str(operand)]
        if int(constant) <= 1:
            return self.F.ONE if constant else self.F.ZERO
        return self.F.constant(_label(operand), int(constant))


def _read_only_by(products: list[str], steps: Sequence[Step], wanted: Sequence[str]) -> set[str]:
    """The sums and differences that may stay loose. Any other value is within the tight bound."""
    tight = {*wanted, *(x for step in steps if step.target not in products for x in step.reads)}
    return {step.target for step in steps if step.op in (Op.ADD, Op.SUB)} - tight


def _label(constant: Operand) -> str:
    is_named = isinstance(constant, str) and not is_anonymous(constant)
    return f"CURVE_{constant}" if is_named else "CONSTANT"
